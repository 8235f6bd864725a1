"""Weighted logistic regression on a restricted cubic spline in one variable."""

import numpy as np

from outroll.stats.calibration.logistic import Step, newton, sigmoid
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Array


def spline_terms(x: Array, knots: Array) -> Array:
    """As (x, term): a constant, a line, and a bend for each inner knot.

    A bend is 1 at its own knot and 0 at the others, and straight beyond the outer two.
    """
    along, places = ((one - knots[0]) / (knots[-1] - knots[0]) for one in (x, knots))

    def cubics(at: Array) -> Array:
        rises = np.maximum(at[:, None] - places, 0)
        cubes = rises * rises * rises
        slopes = (cubes[:, :-1] - cubes[:, -1:]) / (1 - places[:-1])
        return np.column_stack([np.ones_like(at), at, slopes[:, :-1] - slopes[:, -1:]])

    bends = cubics(along) @ np.linalg.inv(cubics(places))[:, 1:-1]
    return np.column_stack([np.ones_like(along), along - 0.5, bends])


def fit_terms(terms: Array, masses: Array, penalty: Array) -> tuple[Array, Array] | None:
    """The coefficients and their information, for masses as (class, x) and a ridge on each term."""
    totals, positives = masses.sum(axis=0), masses.sum(axis=1)[POSITIVE]

    def loss(coefficients: Array) -> float:
        odds = terms @ coefficients
        surprise = totals @ np.logaddexp(0, odds) - masses[POSITIVE] @ odds
        return float(surprise + penalty @ coefficients**2 / 2)

    def step_from(coefficients: Array, current: float) -> Step | None:
        chances = sigmoid(terms @ coefficients)
        pull = (masses[POSITIVE] - totals * chances) @ terms - penalty * coefficients
        information = terms.T * (totals * chances * (1 - chances)) @ terms + np.diag(penalty)
        if not np.linalg.cond(information) < 1e13:
            return None
        step = np.linalg.solve(information, pull)
        return Step(step, pull @ step <= 1e-20 * current, information)

    start = np.zeros(terms.shape[1])
    start[0] = np.log(positives) - np.log(masses[NEGATIVE].sum())
    return newton(start, loss, step_from, rounding=1e-10)  # The loss is a difference of sums.
