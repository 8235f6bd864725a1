"""Geometry of ROC curves, given as running masses or rates along the last axis."""

from typing import Any

import numpy as np

from outroll.frozen import Word
from outroll.stats.tally.tally import Array

# Fallouts, recalls, and which segments are known to be straight.
Roc = tuple[Array, Array, Array]


class Dominance(Word):
    A = "a"
    B = "b"
    SAME = "same"
    CROSS = "cross"


def area_between(x: Array, y: Array, low: float, high: float) -> Any:
    """The area under the straight lines through the points, from x = low to x = high."""
    x0, x1, y0, y1 = x[..., :-1], x[..., 1:], y[..., :-1], y[..., 1:]
    left, right = x0.clip(low, high), x1.clip(low, high)
    along = ((left + right) / 2 - x0) / np.where(x1 > x0, x1 - x0, 1)
    return ((right - left) * (y0 + along * (y1 - y0))).sum(axis=-1)


def height(x: Array, y: Array, at: Array) -> Array:
    """The curve's height at each place; on a vertical step, its top."""
    return np.interp(at, x, y)


def _ceiling(x: Array, y: Array, straight: Array, at: Array) -> Array:
    """The highest a curve can be, where only its `straight` segments are known between points."""
    segment = np.minimum(np.searchsorted(x, at, side="right") - 1, len(straight) - 1)
    return np.where(straight[segment], height(x, y, at), y[segment + 1])


def _surely_above(a: Roc, b: Roc) -> Array:
    """The fallouts at which curve a is certain to lie above curve b."""
    (ax, ay, _), (bx, by, _) = a, b
    margin = 1e-9
    corner_above = ay > _ceiling(*b, np.minimum(ax + margin / 1e3, 1)) + margin
    # A corner of b under a, seen in the picture turned by half a circle.
    turned = (1 - ax[::-1], 1 - ay[::-1], a[2][::-1])
    corner_below = 1 - by > _ceiling(*turned, np.minimum(1 - bx + margin / 1e3, 1)) + margin
    return np.concatenate([ax[corner_above] + margin / 1e3, bx[corner_below] - margin / 1e3])


def dominance(a: Roc, b: Roc) -> tuple[Dominance, list[float]]:
    """Which of two ROC curves lies above the other, and the fallouts at which they cross."""
    a_above, b_above = _surely_above(a, b), _surely_above(b, a)
    if not len(a_above) or not len(b_above):
        return Dominance.A if len(a_above) else Dominance.B if len(b_above) else Dominance.SAME, []
    places = np.concatenate([a_above, b_above]).clip(0, 1)
    order = np.argsort(places, kind="stable")
    places, leader = places[order], (order < len(a_above))
    change = np.flatnonzero(leader[1:] != leader[:-1])
    return Dominance.CROSS, _meetings(a, b, places[change], places[change + 1])


def _meetings(a: Roc, b: Roc, left: Array, right: Array) -> list[float]:
    """Where the lead that one curve has at each `left` is lost, by bisecting them all at once."""

    def gap(at: Array) -> Array:
        return height(a[0], a[1], at) - height(b[0], b[1], at)

    lead = np.sign(gap(left))
    while (is_open := right - left > 1e-7).any():
        middle = (left + right) / 2
        holds = gap(middle) * lead > 1e-12
        left, right = (
            np.where(is_open & holds, middle, left),
            np.where(is_open & ~holds, middle, right),
        )
    return [round(place, 6) for place in right.tolist()]
