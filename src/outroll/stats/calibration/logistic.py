"""Weighted logistic regression on one variable, by Newton's method."""

import math
from dataclasses import dataclass

import numpy as np

from outroll.stats.tally.tally import Array


def sigmoid(log_odds: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def _chances(log_odds: Array) -> Array:
    return sigmoid(log_odds.clip(-700, 700))  # Never 0, so that every case keeps some pull.


@dataclass(frozen=True)
class Line:
    """Log-odds = level + slope × x. The figure of interest is the slope if free, else the level."""

    level: float
    slope: float
    information: float
    # The point the fitted line turns about; None if the slope was held.
    pivot: float | None

    def chances(self, x: Array) -> Array:
        return _chances(self.level + self.slope * x)

    def lever(self, x: Array) -> Array:
        """How much a residual at x pulls on the figure of interest."""
        return np.ones_like(x) if self.pivot is None else x - self.pivot


def fit_line(x: Array, y: Array, masses: Array, free_slope: bool, level: float) -> Line | None:
    """The best line, starting from `level`; None if there is none. A held slope is 1."""
    slope = 0.0 if free_slope else 1.0
    sign, tolerance = 1 - 2 * y, 1e-22 * masses.sum()

    def loss(level: float, slope: float) -> float:
        return float(np.einsum("i,i", masses, np.logaddexp(0, sign * (level + slope * x))))

    current = loss(level, slope)
    for _ in range(200):
        chances = _chances(level + slope * x)
        residuals, curvatures = masses * (y - chances), masses * chances * (1 - chances)
        pull, information = float(residuals.sum()), float(curvatures.sum())
        if not information > 0:
            return None
        level_step, slope_step, pivot = pull / information, 0.0, None
        promise = pull * level_step
        if free_slope:
            pivot = float(np.einsum("i,i", curvatures, x)) / information
            information = float(np.einsum("i,i", curvatures, (x - pivot) ** 2))
            if not information > 0:
                return None
            slope_step = float(np.einsum("i,i", residuals, x - pivot)) / information
            level_step -= pivot * slope_step
            promise += information * slope_step * slope_step
        if not math.isfinite(promise):
            return None
        if promise <= tolerance:
            return Line(level + level_step, slope + slope_step, information, pivot)
        for _ in range(1100):
            trial = loss(level + level_step, slope + slope_step)
            if trial <= current * (1 + 1e-12):
                break
            level_step, slope_step = level_step / 2, slope_step / 2
        level, slope, current = level + level_step, slope + slope_step, trial
    return None
