"""What values that all read two ways say as a whole about which way is meant.

Each function takes the distinct values under either convention, in the order of the rows.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outroll.messages.message import Message

Days = NDArray[np.datetime64]

_FEWEST_DAYS = 3
_FEWEST_NUMBERS = 5
# A pattern counts if dates at random would show it less often than this.
_BY_CHANCE = 0.02


class Leaning(NamedTuple):
    way: int
    # What the values are when they are read that way.
    pattern: Message


def leaning_of_dates(first: Days, second: Days) -> Leaning | None:
    """The first of the patterns that only one reading shows decides."""
    if len(first) < _FEWEST_DAYS:
        return None
    for pattern, shows in _DATE_PATTERNS.items():
        if shows(first) != shows(second):
            return Leaning(int(shows(second)), Message(f"value-pattern.{pattern}"))
    return None


def leaning_of_numbers(first: NDArray[Any], second: NDArray[Any]) -> Leaning | None:
    """Whoever writes 343 for 343.000 also writes 1.05 for 1.050, which would have settled it."""
    doubtful = first != second
    counts = np.count_nonzero(doubtful), np.count_nonzero(~doubtful & (np.abs(first) >= 10))
    as_thousands = {int(way) for way in np.abs(second[doubtful]) > np.abs(first[doubtful])}
    if min(counts) < _FEWEST_NUMBERS or len(as_thousands) > 1:
        return None
    return Leaning(as_thousands.pop(), Message("value-pattern.thousands"))


def _are_monthly(days: Days) -> bool:
    """The firsts of months, or another day at even steps all through a year."""
    months = np.sort(days).astype("M8[M]")
    into_month = np.unique(np.sort(days) - months).astype(int).tolist()
    steps = np.unique(np.diff(months)).astype(int).tolist()
    fill_a_year = len(steps) == 1 and steps[0] * len(days) >= 12
    return into_month == [0] or (len(into_month) == 1 and fill_a_year)


def _are_close(days: Days) -> bool:
    return bool(days.max() - days.min() < np.timedelta64(14, "D"))


def _keep_to_weekdays(days: Days) -> bool:
    used = len(np.unique(days.astype(int) % 7))
    return math.comb(7, used) * (used / 7) ** len(days) < _BY_CHANCE


def _are_sorted(days: Days) -> bool:
    is_sorted = len(np.unique(np.sign(np.diff(days).astype(int)))) == 1
    return is_sorted and math.factorial(len(days)) > 2 / _BY_CHANCE


_DATE_PATTERNS: dict[str, Callable[[Days], bool]] = {
    "monthly": _are_monthly,
    "close": _are_close,
    "weekdays": _keep_to_weekdays,
    "sorted": _are_sorted,
}
