"""A model's cases in tenths, from the likeliest down."""

from dataclasses import dataclass

import numpy as np

from outroll.evaluation.basis import Basis
from outroll.frozen import Record
from outroll.stats.intervals.estimate import Estimate, defined
from outroll.stats.intervals.proportions import rates
from outroll.stats.tally.metrics import fallout, ratio, recall
from outroll.stats.tally.outline import SLACK, as_ends
from outroll.stats.tally.reduction import flagged_mass
from outroll.stats.tally.tally import POSITIVE, running


@dataclass(frozen=True)
class Decile(Record):
    """The cases scored from `lowest` to `highest`. A tie goes whole to the tenth of its middle.

    `rate` and `lift` are their own. `recall`, and `ks`, which is recall less fallout, are those of
    flagging them and all before them.
    """

    decile: int
    lowest: float
    highest: float
    rows: int
    positives: int
    share: float
    rate: Estimate
    lift: float | None
    recall: float | None
    ks: float | None


def deciles_of(basis: Basis) -> tuple[Decile, ...]:
    outline, scales = basis.outline, basis.plan.scales
    flagged = flagged_mass(running(outline.amounts.mass), basis.plan)
    middles = (flagged[:-1] + flagged[1:]) / 2
    tenth_of = np.searchsorted(np.arange(1, 10) / 10 + SLACK, middles / flagged[-1])
    ends = as_ends(len(outline), np.flatnonzero(np.diff(tenth_of)) + 1)
    starts = np.append(0, ends[:-1])
    spans = np.sort([basis.as_given(outline.scores[at]) for at in (ends - 1, starts)], axis=0)
    cases, down_to = outline.merge(ends).amounts.cases, basis.matrices.at(ends)
    found = rates(basis.cells.merge(ends), scales, basis.options.level)
    recalls, gaps = recall(down_to), recall(down_to) - fallout(down_to)
    return tuple(
        Decile(
            decile=1 + int(tenth_of[start]),
            lowest=float(spans[0, place]),
            highest=float(spans[1, place]),
            rows=int(cases[:, place].sum()),
            positives=int(cases[POSITIVE, place]),
            share=float((flagged[end] - flagged[start]) / flagged[-1]),
            rate=found[place],
            lift=defined(ratio(float(found[place]), basis.prevalence)),
            recall=defined(recalls[place]),
            ks=defined(gaps[place]),
        )
        for place, (start, end) in enumerate(zip(starts, ends, strict=True))
    )
