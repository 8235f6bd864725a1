"""The thresholds at which the page's slider stops.

They come from the model's outline alone, so the counts at each are exact, are the same on every
engine, and take no second look at the rows.
"""

import math
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from outroll.core.tally import Array
from outroll.results import sweep
from outroll.results.basis import HUNDREDTHS, Basis
from outroll.results.model_result import ModelResult

# Up to this many distinct scores, every one is a stop.
EVERY_SCORE_UP_TO = 160
# Stops at even steps of the cases; probabilities have their hundredths besides.
EVEN_STEPS, EVEN_STEPS_OF_PROBABILITIES = 100, 25
# Stops among the top tenth of the cases, ever closer towards the highest score.
TOP_STEPS = 24


def stops(model: ModelResult) -> Array:
    """Ascending, from flagging everybody to flagging nobody."""
    basis, outline = model.basis, model.basis.outline
    fixed = [model.threshold, *sweep.table_thresholds(basis)]
    fixed += list(HUNDREDTHS) if basis.is_probability else []
    if model.money is not None and model.money.best_threshold <= outline.scores[0]:
        fixed.append(model.money.best_threshold)
    cuts = np.setdiff1d(_spread_cuts(basis), outline.cut(np.array(fixed)))
    return np.unique([*fixed, *(_threshold_at(basis, cut) for cut in cuts.tolist())])


def _spread_cuts(basis: Basis) -> Array:
    cells, flagged = len(basis.outline), basis.matrices.flagged
    if cells <= EVERY_SCORE_UP_TO:
        return np.arange(cells + 1)
    steps = EVEN_STEPS_OF_PROBABILITIES if basis.is_probability else EVEN_STEPS
    shares = flagged / flagged[-1]
    top = np.geomspace(max(shares[1], 1e-12), max(shares[1], 0.1), TOP_STEPS)
    # The margin keeps rounding in sums of weights from picking another cut on another engine.
    return np.searchsorted(shares, np.append(np.arange(steps + 1) / steps, top) * (1 - 1e-9))


def _threshold_at(basis: Basis, cut: int) -> float:
    """A threshold with few digits that flags exactly so many cells."""
    outline = basis.outline
    if cut == 0:
        top, bottom = outline.scores[[0, -1]].tolist()
        room = (top / 20 - bottom / 20) or abs(top) / 20 or 1.0
        beyond = max(top + room, math.nextafter(top, math.inf))
        return _shortest(top, beyond) if math.isfinite(beyond) else top
    lowest_flagged = float(outline.scores[cut - 1])
    if cut == len(outline) or outline.distinct[cut] > 1 or len(repr(lowest_flagged)) <= 6:
        return lowest_flagged
    return _shortest(float(outline.scores[cut]), lowest_flagged)


def _shortest(above: float, up_to: float) -> float:
    exact = Decimal(repr(up_to))
    for digits in range(1, 16):
        unit = Decimal(1).scaleb(exact.adjusted() - digits)
        if (rounded := float(exact.quantize(unit, ROUND_FLOOR))) > above:
            return rounded
    return up_to
