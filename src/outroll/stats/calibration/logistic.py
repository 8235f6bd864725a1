"""Weighted logistic regression by Newton's method, and its fit to one variable."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from outroll.stats.tally.tally import Array


def sigmoid(log_odds: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def _chances(log_odds: Array) -> Array:
    return sigmoid(log_odds.clip(-700, 700))  # Never 0, so that every case keeps some pull.


class Step(NamedTuple):
    """Newton's step from a point, and the curvature there in whatever form the model keeps it."""

    change: Array
    is_last: bool
    curvature: Any


def newton(
    point: Array,
    loss: Callable[[Array], float],
    step_from: Callable[[Array, float], Step | None],
    rounding: float = 1e-12,
) -> tuple[Array, Any] | None:
    """The point of least loss with its curvature; None if there is none.

    `step_from` takes a point and its loss. A step is halved until it makes the loss no worse,
    up to that share of `rounding` error.
    """
    current = loss(point)
    for _ in range(200):
        if (step := step_from(point, current)) is None:
            return None
        change = step.change
        if step.is_last:
            return point + change, step.curvature
        for _ in range(1100):
            if (trial := loss(point + change)) <= current * (1 + rounding):
                break
            change = change / 2
        point, current = point + change, trial
    return None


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
    sign, tolerance = 1 - 2 * y, 1e-22 * masses.sum()

    def loss(point: Array) -> float:
        level, slope = point
        return float(np.einsum("i,i", masses, np.logaddexp(0, sign * (level + slope * x))))

    def step_from(point: Array, _: float) -> Step | None:
        level, slope = point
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
        return Step(np.array([level_step, slope_step]), promise <= tolerance, (information, pivot))

    if (found := newton(np.array([level, 0.0 if free_slope else 1.0]), loss, step_from)) is None:
        return None
    (level, slope), (information, pivot) = found
    return Line(float(level), float(slope), information, pivot)
