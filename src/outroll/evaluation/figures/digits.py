"""Rounds a threshold as far as the scores on either side of it allow."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

# A score such as 0.22 or 205 is easier to recognise than the 0.2 or 200 that would cut alike.
_SHORT_ENOUGH = 6


def fewest_digits(threshold: float, highest_left: float, lowest_flagged: float) -> float:
    """The shortest rounding of `threshold` that still lies between these two scores."""
    if len(repr(abs(threshold)).removesuffix(".0")) <= _SHORT_ENOUGH or not math.isfinite(
        threshold
    ):
        return threshold
    exact = Decimal(repr(threshold))
    for digits in range(1, 16):
        unit = Decimal(1).scaleb(exact.adjusted() + 1 - digits)
        for way in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING):
            rounded = float(exact.quantize(unit, way))
            if highest_left < rounded <= lowest_flagged and math.isfinite(rounded):
                return rounded
    return threshold
