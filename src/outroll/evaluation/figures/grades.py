"""A model's back-test by rating grade."""

import math
from dataclasses import dataclass

import numpy as np

from outroll.engines.passes.grade_sums import GradeSums
from outroll.engines.rows.checks import NO_GROUP
from outroll.evaluation.basis import Basis
from outroll.frozen import Record
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, defined
from outroll.stats.intervals.proportions import jeffreys_p_values, rates
from outroll.stats.tally.tally import POSITIVE, Array
from outroll.tables.cells.categories import category_key


@dataclass(frozen=True)
class Grade(Record):
    """`p_value` is Jeffreys' one-sided test: a small one says that `mean_score` is too low.

    It is None for scores that are not probabilities.
    """

    grade: str
    rows: int
    positives: int
    mean_score: float | None
    observed: Estimate
    p_value: float | None


def grades_of(basis: Basis, sums: GradeSums) -> tuple[Grade, ...]:
    count, scales, cases = len(sums.names), basis.plan.scales, sums.amounts.cases
    cells = Cells.of(sums.amounts, basis.sampling)
    if basis.clustered is not None and sums.codes is not None:
        cells = basis.clustered.clusters.cells(sums.codes, count, basis.sampling)
    means = scales @ sums.scores.channels[basis.name] / (scales @ cells.mass)
    # Summing leaves rounding error, by which a grade with one PD would seem to have another.
    means = np.array([float(f"{mean:.12g}") for mean in means])
    observed = rates(cells, scales, basis.options.level)
    p_values = jeffreys_p_values(cells, scales, means) if basis.is_probability else [None] * count
    return tuple(
        Grade(
            grade=sums.names[place],
            rows=int(cases[:, place].sum()),
            positives=int(cases[POSITIVE, place]),
            mean_score=defined(basis.as_given(means[place])),
            observed=observed[place],
            p_value=p_values[place],
        )
        for place in _in_order(sums.names, means)
    )


def _in_order(names: list[str], means: Array) -> list[int]:
    """Numbers ascend. Words go from the least likely up, as no alphabet puts AAA before A."""
    keys = list(map(category_key, names))
    named = [place for place, key in enumerate(keys) if key != NO_GROUP]
    numbers = {place: _number(keys[place]) for place in named}
    ranks = numbers if all(map(math.isfinite, numbers.values())) else dict(enumerate(means))
    blank = [place for place in range(len(keys)) if place not in numbers]
    return sorted(named, key=lambda place: (ranks[place], keys[place])) + blank


def _number(key: str) -> float:
    try:
        return float(key)
    except ValueError:
        return math.nan
