"""How far the interval of a lead must reach, where its rows were not one plain hold-out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.trained.drift import variance_between
from outroll.stats.distributions import quantile
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.intervals.sampling import FEWEST_DEGREES


def over_folds(figure: Estimate) -> Estimate:
    """Each row helped to fit the challengers that the other rows judge."""
    return _reaching(figure, math.sqrt(FOR_NOISE), 0.0, "allowing for folds")


def over_periods(
    figure: Estimate, each: Sequence[Estimate], sizes: Sequence[float], confidence: float
) -> Estimate:
    """A lead that comes and goes from period to period says less about those to come.

    `each` is every period's figure, on the scale of the whole.
    """
    known = [(one, size) for one, size in zip(each, sizes, strict=True) if one.low is not None]
    if len(known) < 2:
        return figure
    values, lows, highs = np.array([(one.value, one.low, one.high) for one, _ in known], float).T
    weights = np.array([size for _, size in known], float)
    variances = np.square((highs - lows) / (2 * quantile(confidence)))
    between = variance_between(values, variances, weights)
    error = math.sqrt(between * np.square(weights / weights.sum()).sum())
    reach = error * quantile(confidence, max(len(known) - 1, FEWEST_DEGREES))
    return _reaching(figure, 1.0, reach, "allowing for periods")


def _reaching(figure: Estimate, times: float, besides: float, words: str) -> Estimate:
    if figure.value is None or figure.low is None or figure.high is None:
        return figure
    low = figure.value - math.hypot(times * (figure.value - figure.low), besides)
    high = figure.value + math.hypot(times * (figure.high - figure.value), besides)
    return replace(figure, low=low, high=high, method=f"{figure.method}, {words}", se=None)
