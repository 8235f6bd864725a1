"""Whether large numbers count the time since 1970. An ID or an amount can be just as large."""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from outroll.messages.errors import InputError
from outroll.model.features import DATE_PARTS, NO_MOMENT, read_seconds
from outroll.tables.cells.spelling.dates import DAY, unix_seconds
from outroll.tables.names import name_words
from outroll.tables.table import Table

_TIME_WORD = re.compile(
    r"(date|time|unix|epoch|stamp)+s?|ts|dt|utc|at|when|datum|zeit(punkt|stempel)?|since|until"
    r"|created|updated|modified|deleted|posted|published|opened|closed|started|ended|seen|login"
    r"|expires|deadline|[acm]time"
)
_OTHER_WORD = re.compile(
    r"elapsed|duration|latency|response|cpu|run|wait|total|amount|price|cost|value|revenue|sales"
    r"|balance|assets|cap|bytes|size|count|views|id|key|code|number|by|phone|account"
)
_SAMPLE_ROWS = 2000
_BY_CHANCE = 1e-5
# For the hour and the weekday: how many values it has, and the seconds until they come round.
_CYCLES = {"hour": (24, DAY), "weekday": (7, 7 * DAY)}


def holds_unix_time(table: Table, column: str, is_positive: NDArray[np.bool_]) -> bool:
    """The size of the numbers must fit, and their name or the calendar must speak for it."""
    first = table.glance(column)
    first = first[first > 0]
    if np.isnan(unix_seconds(first)).any() or _are_packed_digits(first):
        return False
    words = name_words(column).split()
    is_named = any(map(_TIME_WORD.fullmatch, words)) and not any(map(_OTHER_WORD.fullmatch, words))
    if not is_named and not len(first):
        return False
    try:
        seconds = read_seconds(table.without(NO_MOMENT), column)
    except InputError:
        return False
    rows = np.flatnonzero(~np.isnan(seconds))
    rows = rows[:: 1 + len(rows) // _SAMPLE_ROWS]
    if not len(rows):
        return False
    return is_named or _follow_the_calendar(seconds[rows].astype(np.int64), is_positive[rows])


def _are_packed_digits(numbers: NDArray[np.float64]) -> bool:
    """2024030114 is a date and an hour, and not a second in 2034."""
    return bool(
        len(numbers) and ((numbers > 1.99e9) & (numbers < 1e10) & (numbers % 100 < 60)).all()
    )


def _follow_the_calendar(seconds: NDArray[np.int64], is_positive: NDArray[np.bool_]) -> bool:
    """Whether either class favours some hours or weekdays, as no ID or amount would."""
    for side in is_positive, ~is_positive:
        for part, (values, period) in _CYCLES.items():
            # Neighbours count once, so that a block of serial numbers is no busy hour.
            step = period // values
            moments = np.unique(seconds[side] // step) * step
            if len(moments) < 20 or np.ptp(np.percentile(moments, [25, 75])) < 5 * period:
                continue
            counts = np.bincount(DATE_PARTS[part](moments).astype(np.intp), minlength=values)
            if chdtrc(values - 1, values * counts.var() / counts.mean()) < _BY_CHANCE:
                return True
    return False
