"""Whether a column's new numbers are in another unit, or belong to other customers.

A unit moves all values by one factor, and keeps their shape. A group of customers, or the passing
of time, moves them less, or leaves them closer together.
"""

import numpy as np

from outroll.models.features import Floats, NumberFeature

# By how many times the median must have moved: out of the training range, with any shape and with
# its old one; and into either tail of the range, with its old shape.
_FAR_BEYOND, _BEYOND, _INTO_A_TAIL = 5, 2, 4
_TAIL = 0.025
# A shape is the logarithm of the upper quartile over the lower. The slack is for narrow columns.
_LIKE_SHAPES, _SLACK = 1.67, 0.1
_FEWEST_FOR_A_SHAPE = 5


def is_on_another_scale(feature: NumberFeature, then: Floats, now: Floats, few: int) -> bool:
    """`then` are evenly spaced among the training values. A `few` new ones prove nothing."""
    if feature.low <= 0 <= feature.high:  # Zero is the same in any unit.
        then, now = then[then != 0], now[now != 0]
    if not len(then) or len(now) <= few:
        return False
    is_beyond = _most((now < feature.low) | (now > feature.high))
    if is_beyond and _most(now < 0) != _most(then < 0):
        return True
    if is_beyond and feature.low == 0 and (then == 1).all():  # a yes/no column, coded otherwise
        return True
    then, now = np.abs(then), np.abs(now)
    with np.errstate(divide="ignore", invalid="ignore"):
        factor = np.exp(abs(np.log(np.median(now) / np.median(then))))
        is_alike = abs(np.log(_shape(now) / _shape(then))) < np.log(_LIKE_SHAPES)
    if is_beyond:
        return bool(factor >= (_BEYOND if is_alike else _FAR_BEYOND))
    if len(np.unique(then)) < _FEWEST_FOR_A_SHAPE or _are_the_smallest_counts(then, now):
        return False
    low, high = np.quantile(then, [_TAIL, 1 - _TAIL])
    return bool(is_alike and factor >= _INTO_A_TAIL and _most((now < low) | (now > high)))


def _most(rows: np.ndarray) -> bool:
    return bool(rows.mean() > 0.5)


def _shape(sizes: Floats) -> float:
    lower, upper = np.quantile(sizes, [0.25, 0.75])
    return np.log(upper / lower) + _SLACK


def _are_the_smallest_counts(then: Floats, now: Floats) -> bool:
    """Such as this week's buyers, whose last order is 1 to 7 days old."""
    return not (then % 1).any() and not (now % 1).any() and then.min() <= now.max() < then.max()
