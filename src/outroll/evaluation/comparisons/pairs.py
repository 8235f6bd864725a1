"""Two models on the same rows, and verdicts that hold for several such pairs at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from outroll.engines.base import Engine
from outroll.evaluation.basis import Basis
from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.settings.options import AucInterval, Options
from outroll.frozen import Record
from outroll.stats.distributions import holm, widened_p
from outroll.stats.intervals import delong
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, Side, side_of_zero
from outroll.stats.intervals.sample_size import rows_needed
from outroll.stats.tally.earnings import is_earning
from outroll.stats.tally.tally import Amounts, added, combined

# A difference and its two-sided p-value.
Test = tuple[Estimate, float | None]


@dataclass(frozen=True)
class Difference(Record):
    """`verdict` needs the Holm-adjusted p-value and the interval.

    Where it is undecided, `rows_needed` would settle it if the estimate is true.
    """

    difference: Estimate
    p_value: float | None
    p_adjusted: float | None
    verdict: Side
    rows_needed: int | None

    def doubting(self, flattered: Collection[Side]) -> Self:
        """A flattered model may be behind, but not ahead."""
        if not flattered:
            return self
        verdict = Side.UNDECIDED if self.verdict in flattered else self.verdict
        return replace(self, verdict=verdict, rows_needed=None)


@dataclass(frozen=True, eq=False)
class Pair:
    a: ModelResult
    b: ModelResult
    # Of the difference in AUC.
    spread: delong.Spread
    # What only a, and only b, flags. With clusters it is found when it is asked for.
    apart: Amounts | None

    @cached_property
    def options(self) -> Options:
        options = self.a._basis.options
        # Between two learners the noise that each has learnt is much of the difference.
        return replace(options, inflation=FOR_NOISE) if options.inflation > 1 else options

    def cells(self) -> Cells:
        """What only a flags, what only b flags, and where they agree."""
        basis = self.a._basis
        if self.apart is not None:
            return _with_the_rest(self.apart, basis)
        first, second = basis.clustered, self.b._basis.clustered
        assert first is not None and second is not None
        a, b = first.scores >= self.a._cutoff, second.scores >= self.b._cutoff
        return first.clusters.cells(np.where(a == b, 2, b), 3, basis.sampling)

    def aucs(self, against: float = 0.0) -> Test:
        """The p-value is for a true difference of `against`."""
        a, b, first = self.a, self.b, self.a._basis
        as_proc, level = self.options.auc_interval is AucInterval.NORMAL, self.options.level
        difference, p_value = delong.paired_test(
            first.auc,
            b._basis.auc,
            self.spread,
            first.cells,
            level,
            as_proc,
            first.delong_name,
            against,
        )
        if not as_proc:
            difference = delong.allowing_for_few_errors(difference, a.auc, b.auc, first.cells)
        return difference, p_value


def paired(engine: Engine, models: Sequence[ModelResult]) -> list[Pair]:
    first, aucs = models[0]._basis, [model._basis.auc for model in models]
    if len(models) < 2 or not first.has_both_classes:
        return []
    if first.clustered is None:
        sums = engine.pair_sums(aucs, [model._cutoff for model in models])
        each = zip(combinations(models, 2), sums.deviations, sums.disagreements, strict=True)
        return [
            Pair(a, b, delong.independent_spread(deviations, first.totals), apart)
            for (a, b), deviations, apart in each
        ]
    rows = [model._basis.clustered for model in models if model._basis.clustered]
    centred = [own.placements - auc for own, auc in zip(rows, aucs, strict=True)]
    return [
        Pair(a, b, first.clustered.clusters.spread(of_a - of_b), None)
        for (a, of_a), (b, of_b) in combinations(zip(models, centred, strict=True), 2)
    ]


def decided(tests: Sequence[Test], pair: Pair) -> list[Difference]:
    """One figure's tests for all pairs, of which `pair` is any."""
    options, rows = pair.options, pair.a._basis.cases
    p_values = [p and widened_p(p, options.inflation) for _, p in tests]
    adjusted = holm(p_values)
    verdicts = [
        side_of_zero(difference) if p is not None and p < 1 - options.confidence else Side.UNDECIDED
        for (difference, _), p in zip(tests, adjusted, strict=True)
    ]
    found = []
    for (difference, _), p, holms, verdict in zip(tests, p_values, adjusted, verdicts, strict=True):
        needed = None
        if verdict is Side.UNDECIDED:
            still_open = verdicts.count(Side.UNDECIDED)
            needed = rows_needed(difference, rows, options.confidence, tests=still_open)
        found.append(Difference(difference, p, holms, verdict, needed))
    return found


def _with_the_rest(apart: Amounts, basis: Basis) -> Cells:
    rest = added([basis.totals, apart.total().map(np.negative)])
    # Subtracting sums of weights leaves rounding errors.
    rest = Amounts(
        {
            name: np.where(rest.cases > 0, own if is_earning(name) else np.maximum(own, 0), 0)
            for name, own in rest.channels.items()
        }
    )
    return Cells.of(combined(np.concatenate, [apart, rest.at(None)], axis=-1), basis.sampling)
