"""Tells from a stored feature whether it was learnt from dates that an earlier release misread.

A workbook's duration 36:15:00 was 1900-01-01 12:15:00, and Spark's 9999-12-31 was a day in 1816.
"""

import re
from collections.abc import Sequence

import numpy as np

from outroll.model.features import NANOSECOND_CYCLE, workbook_moments, wrapped
from outroll.tables.cells.spelling.dates import DAY, is_date
from outroll.tables.read.grid.spans import clock_text

_EARLY = re.compile(r"(1899|190\d)-\d\d-\d\d( ([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{3})?)?")


def _seconds(text: str) -> float:
    return int(np.datetime64(text, "ms").astype(np.int64)) / 1000


# A workbook counts from one of these.
_START, _START_ON_MACS = _seconds("1899-12-31"), _seconds("1904-01-01")


def were_wrapped(low: float, high: float) -> bool:
    """Whether the earliest date is what wrapping round makes of an end of the calendar."""
    ends = wrapped(np.array([_seconds("0001-01-01"), _seconds("9999-12-31")]))
    return bool(high < NANOSECOND_CYCLE / 2 and (np.abs(ends - low) < 3 * DAY).any())


def duration_start(low: float, high: float) -> float | None:
    """None unless dates in this range were durations."""
    were_durations = _seconds("1899") <= low < _seconds("1905") and high < _seconds("1950")
    return _start_before(low) if were_durations else None


def durations_among(names: Sequence[str]) -> dict[str, int]:
    """The codes of the categories that are such dates, by the durations that they stand for."""
    found: dict[str, int] = {}
    for code, name in enumerate(names):
        if _EARLY.fullmatch(name) and is_date(name):
            moment = _seconds(name)
            durations = moment - np.array([_START, _START - DAY, _START_ON_MACS])
            fit = np.abs(workbook_moments(durations, _start_before(moment)) - moment) < 1
            found |= dict.fromkeys(map(clock_text, durations[fit].tolist()), code)
    return found


def _start_before(moment: float) -> float:
    return _START_ON_MACS if moment >= _START_ON_MACS else _START
