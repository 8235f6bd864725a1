"""How far the interval of a lead must reach, where its rows were not one plain hold-out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.trained.drift import Allowance, variance_between
from outroll.stats.distributions import quantile
from outroll.stats.intervals.estimate import Estimate

# Where the models tie, half of a lead's variance is the live model's, which no row helped to fit.
FOR_A_LEAD = (1 + FOR_NOISE) / 2


def over_folds(figure: Estimate, inflation: float) -> Estimate:
    """Each row helped to fit the challengers that the other rows judge."""
    if figure.value is None or figure.low is None or figure.high is None:
        return figure
    value, times = figure.value, math.sqrt(inflation)
    low, high = (value + times * (end - value) for end in (figure.low, figure.high))
    return Estimate(value, low, high, f"{figure.method}, allowing for folds")


def over_periods(
    figure: Estimate, each: Sequence[Estimate], sizes: Sequence[float], confidence: float
) -> Estimate:
    """A lead that comes and goes from period to period says less about those to come.

    A model is used for many of them, so the interval is for their mean. `each` is every period's
    figure, on the scale of the whole.
    """
    if figure.low is None:
        return figure
    known = [
        (one.value, one.low, one.high, size)
        for one, size in zip(each, sizes, strict=True)
        if one.low is not None
    ]
    values, lows, highs, weights = np.array(known, float).reshape(-1, 4).T
    variances = np.square((highs - lows) / (2 * quantile(confidence)))
    between = variance_between(values, variances, weights)
    error = math.sqrt(between * np.square(weights / weights.sum()).sum())
    widened = Allowance(error, len(known)).widened(figure, confidence)
    return replace(widened, method=f"{figure.method}, allowing for periods", se=None)
