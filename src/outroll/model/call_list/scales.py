"""Whether a column's new numbers are in another unit, or belong to other customers.

A unit moves all values by one factor, and keeps their shape. The passing of time moves the highest
values little, and a group of customers looks like a stretch of the training rows.
"""

from typing import Literal

import numpy as np

from outroll.model.features import Floats, NumberFeature

# By how many times the values must have moved: out of the training range, with any shape and with
# their old one; and towards one of its ends.
_FAR_BEYOND, _BEYOND, _TO_AN_END = 5, 2, 4
# No group of customers has this share of its rows above all of training's.
_ABOVE_ALL = 0.1
# A shape is the logarithm of the upper quartile over the lower. The slack is for narrow columns.
_LIKE_SHAPES, _SLACK = 1.67, 0.1
_FEWEST_FOR_A_SHAPE = 5
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
# A stretch with this share of the training rows has a known distribution. A group keeps near it.
_KNOWN_STRETCH, _UNLIKE = 0.05, 0.2


def is_on_another_scale(
    feature: NumberFeature, then: Floats, now: Floats, few: int, is_a_group: bool
) -> bool:
    """`then` are evenly spaced among the training values. A `few` new ones prove nothing.

    Where other columns show that the rows are a group, small values may come with it.
    """
    with_zeros = then, now
    if feature.low <= 0 <= feature.high:  # Zero is the same in any unit.
        then, now = then[then != 0], now[now != 0]
    if not len(then) or len(now) <= few:
        return False
    beyond = ((now < feature.low) | (now > feature.high)).mean()
    is_flipped = ((now < 0).mean() > 0.5) != ((then < 0).mean() > 0.5)
    is_yes_or_no = feature.low == 0 and (then == 1).all()
    if beyond > 0.5 and (is_flipped or is_yes_or_no):
        return True
    then, now = np.abs(then), np.abs(now)
    with np.errstate(divide="ignore", invalid="ignore"):
        middle, top = np.quantile(now, [0.5, 0.95]) / np.quantile(then, [0.5, 0.95])
        up, down = min(middle, top), 1 / max(middle, top)
        is_alike = abs(np.log(_shape(now) / _shape(then))) < np.log(_LIKE_SHAPES)
        if beyond > 0.5:
            return bool(max(up, 1 / middle) >= (_BEYOND if is_alike else _FAR_BEYOND))
    if max(up, down) < _TO_AN_END or len(np.unique(then)) < _FEWEST_FOR_A_SHAPE:
        return False
    if up > down:
        return bool(is_alike and beyond >= _ABOVE_ALL)
    if (then <= now.max()).mean() >= _KNOWN_STRETCH:
        unlike = max(_unlike_stretch(then, now), _unlike_stretch(*with_zeros))
        return unlike > _UNLIKE and not is_a_group
    return bool(is_alike and not _are_the_smallest_counts(then, now))


def distance(then: Floats, now: Floats) -> float:
    """The widest gap between two distributions (Kolmogorov-Smirnov), less what chance makes."""
    then, now = np.sort(then), np.sort(now)
    places = np.unique(then)
    gaps = (
        np.searchsorted(then, places, side) / len(then)
        - np.searchsorted(now, places, side) / len(now)
        for side in _SIDES
    )
    return max(float(np.abs(gap).max()) for gap in gaps) - len(now) ** -0.5


def _unlike_stretch(then: Floats, now: Floats) -> float:
    stretch = then[(then >= now.min()) & (then <= now.max())]
    return distance(stretch, now) if len(stretch) else 1.0


def _shape(sizes: Floats) -> float:
    lower, upper = np.quantile(sizes, [0.25, 0.75])
    return np.log(upper / lower) + _SLACK


def _are_the_smallest_counts(then: Floats, now: Floats) -> bool:
    """Such as this week's buyers, whose last order is 1 to 7 days old."""
    return not (then % 1).any() and not (now % 1).any() and then.min() <= now.max()
