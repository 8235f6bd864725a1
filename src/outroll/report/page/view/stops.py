"""The thresholds at which the page's slider stops.

They come from the model's outline alone, so the counts at each are exact, are the same on every
engine, and take no second look at the rows. Like all that the page's scripts compare, they are
negated under `lower`.
"""

import math

import numpy as np

from outroll.evaluation.basis import HUNDREDTHS, Basis
from outroll.evaluation.figures import sweep
from outroll.evaluation.model_result import ModelResult
from outroll.report.content.thresholds import fewest_digits, plain_threshold
from outroll.report.page.view.limit import lowest_allowed
from outroll.stats.tally.tally import Array

# Up to this many distinct scores, every one is a stop.
EVERY_SCORE_UP_TO = 160
# Stops at even steps of the cases; probabilities have their hundredths besides.
EVEN_STEPS, EVEN_STEPS_OF_PROBABILITIES = 100, 25
# Stops among the top tenth of the cases, ever closer towards the highest score.
TOP_STEPS = 24


def stops(model: ModelResult) -> dict[float, float]:
    """Ascending, from flagging everybody to flagging nobody.

    Each is written with the fewest digits, and leads to the threshold that it stands for: the one
    at which the groups too have their counts.
    """
    basis, outline = model._basis, model._basis.outline
    fixed = [*sweep.table_thresholds(basis), *(HUNDREDTHS if basis.is_probability else ())]
    best = model.money.best_threshold if model.money else None
    if best is not None and basis.as_given(best) <= outline.scores[0]:
        fixed.append(basis.as_given(best))
    if (limit := lowest_allowed(model)) is not None and limit != model._cutoff:
        fixed.append(limit)
    cuts = np.setdiff1d(_spread_cuts(basis), outline.cut(np.array([*fixed, model._cutoff])))
    thresholds = [*(_threshold_at(basis, cut) for cut in cuts.tolist()), *map(float, fixed)]
    plain = {as_stop(model, threshold): threshold for threshold in [*thresholds, model._cutoff]}
    return dict(sorted(plain.items()))


def as_stop(model: ModelResult, threshold: float) -> float:
    turned = model._basis.as_given
    return turned(plain_threshold(model, None if threshold == model._cutoff else turned(threshold)))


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
    """A threshold that flags exactly so many cells."""
    if cut > 0:
        return float(basis.outline.scores[cut - 1])
    top, bottom = basis.outline.scores[[0, -1]].tolist()
    room = (top / 20 - bottom / 20) or abs(top) / 20 or 1.0
    beyond = max(top + room, math.nextafter(top, math.inf))
    return fewest_digits(beyond, top, beyond) if math.isfinite(beyond) else top
