"""Stretching an interval that cannot be made afresh, for another level or for clusters."""

import math
from dataclasses import replace

from outroll.stats.intervals.estimate import Estimate


def stretched(figure: Estimate, times: float, is_share: bool = True) -> Estimate:
    """Each end lies `times` as far from the value; for a share, on the log-odds scale."""
    if times == 1 or figure.value is None or figure.low is None or figure.high is None:
        return figure
    value = figure.value

    def moved(end: float) -> float:
        if not is_share:
            return value + (end - value) * times
        if not (0 < value < 1 and 0 < end < 1):  # Such an end grows with the quantile's square.
            return min(max(value + (end - value) * times**2, 0), 1)
        middle, side = (math.log(share / (1 - share)) for share in (value, end))
        return 0.5 + math.tanh((middle + (side - middle) * times) / 2) / 2

    return replace(figure, low=moved(figure.low), high=moved(figure.high))
