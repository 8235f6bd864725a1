"""The threshold that earns most on the rows whose outcome is in.

It follows a smooth curve of outcome against score, so it does not chase the luck of a few rows. Nor
does it depend on the threshold in use, so advice to move there is given only once.
"""

from dataclasses import dataclass

import numpy as np

from outroll.monitoring.reference.chances import chances_at, expit
from outroll.monitoring.reference.reference import Reference
from outroll.stats.streams import Checking
from outroll.stats.tally.tally import Amounts, Array
from outroll.tables.bands.cutting import roundest

_DRAWS = 400
# A cell's mean value counts as much as so many rows that have the mean value of all.
_ROWS_FOR_A_MEAN = 10
# How likely the best threshold must be to beat doing without the model.
_LIKELY = 0.75


@dataclass(frozen=True)
class BestThreshold:
    """`threshold` is None where none is likely to beat flagging everybody, or nobody."""

    threshold: float | None
    is_everybody_better: bool
    # What it gains over doing without the model, and over the threshold in use.
    gain: float
    lead: float
    # How likely it is to lead at all.
    sureness: float


def best_threshold(reference: Reference, cells: Amounts, seed: int) -> BestThreshold:
    """`cells` has the sums of the rows with an outcome, among which are both classes."""
    scale, occupied = reference.scale, np.flatnonzero(cells.cases)
    assert scale is not None
    cells = cells.at(occupied)
    stakes = _stakes(cells, reference, seed)
    # What flagging each cell and all above it earns, and last what flagging nobody does.
    earned = np.pad(stakes[:, ::-1].cumsum(axis=1)[:, ::-1], [(0, 0), (0, 1)])
    now = int(np.count_nonzero(~scale.is_flagged[occupied]))
    lowest = now if reference.is_limited else 0
    best = lowest + int(earned[0, lowest:].argmax())
    is_everybody_better = bool(earned[0, 0] > 0) and not reference.is_limited
    plain = 0 if is_everybody_better else len(occupied)
    gains = earned[:, best] - earned[:, plain]
    threshold = None
    if best > 0 and (gains[1:] > 0).mean() >= _LIKELY:
        above = cells.channels["scores"][best] / cells.cases[best]
        threshold = roundest(float(scale.edges[occupied[best - 1]]), float(above))
    leads = earned[:, plain if threshold is None else best] - earned[:, now]
    sureness = float((leads[1:] > 0).mean())
    return BestThreshold(threshold, is_everybody_better, float(gains[0]), float(leads[0]), sureness)


def _stakes(cells: Amounts, reference: Reference, seed: int) -> Array:
    """What flagging each cell is expected to earn, and then draws of what it may."""
    rows, sums = cells.cases, cells.channels
    outcomes = np.array([sums["positives"], rows - sums["positives"]])
    places, rng = sums["place"] / rows, Checking.EXPECTED.rng(seed)
    central, drawn = chances_at(
        places, places, outcomes / reference.effect, reference.is_probability, rng, _DRAWS
    )
    chances = expit(np.vstack([central, drawn]))
    hit, false_alarm = (
        (total + _ROWS_FOR_A_MEAN * total.sum() / count.sum()) / (count + _ROWS_FOR_A_MEAN)
        for total, count in zip((sums["hits"], sums["false_alarms"]), outcomes, strict=True)
    )
    return rows * (chances * hit + (1 - chances) * false_alarm)
