"""Which days a list of orders really covers, and the dates as of which to describe its customers.

Days are counted from 1970.
"""

import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_DATES = 12
# No shop pauses for so long, so what lies beyond is a slip or a stand-in such as 1900-01-01.
_ANOTHER_ERA = 5 * 365
# Lines are too early if they lie this long before a start that brings this many times as many.
_LONG_BEFORE, _TIMES_AS_MANY = 180, 10
# The list may end in this share of its lines, or in this few, that come at a trickle.
_TAIL_SHARE, _TAIL_LINES = 0.02, 3
_TRICKLE = 0.15  # of the usual pace
_WEEK, _MONTH, _MONTHS = 7, 28, 13


class Span(NamedTuple):
    first: int
    last: int


def as_date(day: int) -> datetime.date:
    return datetime.date(1970, 1, 1) + datetime.timedelta(int(day))


def covered(days: NDArray[np.integer], within: int) -> Span:
    """The first and the last day, but for dates that are plainly wrong and a trickle at the end."""
    lowest = int(days.min())
    counts = np.bincount(days - lowest)
    busy = np.flatnonzero(counts)
    busy = max(np.split(busy, np.flatnonzero(np.diff(busy) > _ANOTHER_ERA) + 1), key=len)
    busy = busy[_start(busy, counts[busy], within) :]
    return Span(lowest + int(busy[0]), lowest + int(busy[_end(busy, counts[busy])]))


def _start(days: NDArray[Any], counts: NDArray[Any], within: int) -> int:
    """It looks only `within` days ahead. So no order after a snapshot's date has a say in it."""
    before = np.append(0, np.cumsum(counts))
    starts = np.flatnonzero(np.diff(days) > _LONG_BEFORE) + 1
    following = before[np.searchsorted(days, days[starts] + within)] - before[starts]
    return int(starts[following >= _TIMES_AS_MANY * before[starts]].max(initial=0))


def _end(days: NDArray[Any], counts: NDArray[Any]) -> int:
    total = int(counts.sum())
    after = total - np.cumsum(counts)
    sure = int(np.argmax(after <= min(max(_TAIL_SHARE * total, _TAIL_LINES), total / 4)))
    months = np.bincount((days[sure] - days[: sure + 1]) // _MONTH, counts[: sure + 1])[:_MONTHS]
    pace = max(np.median(months), months.mean() / 4) / _MONTH
    left = days[-1] - days
    lacking = _TRICKLE * pace * left - after
    end = sure + int(np.argmax(lacking[sure:]))
    # A shop that has closed for a season before may do so again.
    pause = max(_WEEK, 2 * np.diff(days[: sure + 1]).max(initial=0))
    return end if lacking[end] >= 1 and left[end] > pause else len(days) - 1


def snapshot_days(span: Span, within: int) -> list[int]:
    """In order. Each has `within` days before it, and as many after it that no other one has.

    The last day is in no outcome, since the list may have been made before that day was over.
    """
    return list(range(span.last - within, span.first + within - 1, -within))[:MOST_DATES][::-1]
