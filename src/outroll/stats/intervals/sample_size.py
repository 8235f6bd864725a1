"""How many rows would settle an undecided verdict, if its estimate is the truth."""

import math
from statistics import NormalDist

from outroll.stats.distributions import quantile
from outroll.stats.intervals.estimate import Estimate

POWER = 0.8
# An estimate that asks for more than this many times the rows says nothing of its own size.
MOST_TIMES = 100


def rows_needed(
    figure: Estimate, rows: int, confidence: float, bar: float = 0.0, tests: int = 1
) -> int | None:
    """Rows in all, for the interval to clear `bar` in `POWER` of samples, as one of some `tests`.

    The standard error is read off the interval's side towards the bar, so that whatever widened
    the interval counts. None without an interval, or for an estimate all but on the bar.
    """
    if figure.value is None or figure.low is None or figure.high is None:
        return None
    lead = figure.value - bar
    reach = figure.value - figure.low if lead > 0 else figure.high - figure.value
    if not lead or not reach:
        return None
    critical = quantile(1 - (1 - confidence) / tests)
    # The verdict is undecided, even if the interval alone would pass.
    seen = min(abs(lead) / reach * quantile(confidence), critical)
    wanted = critical + NormalDist().inv_cdf(POWER)
    if wanted > seen * math.sqrt(MOST_TIMES):
        return None
    needed = rows * (wanted / seen) ** 2
    step = 10 ** max(int(math.log10(needed)) - 1, 0)
    return math.ceil(needed / step) * step
