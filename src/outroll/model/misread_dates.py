"""Stored models may know dates that earlier releases misread. They get the values that they learnt.

A workbook's duration 36:15:00 was 1900-01-01 12:15:00, and Spark's 9999-12-31 was a day in 1816.
"""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from outroll.tables.cells.spelling.dates import DAY, is_date
from outroll.tables.read.grid.spans import clock_text

_EARLY = re.compile(r"(1899|190\d)-\d\d-\d\d( ([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{3})?)?")
# Excel counts a 29 February 1900 that never was.
_LEAP_DAY = 60 * DAY
# After this many seconds, a count of nanoseconds in 64 bits comes round.
_TURN = 2**64 / 1e9


def _seconds(text: str) -> float:
    return int(np.datetime64(text, "ms").astype(np.int64)) / 1000


# A workbook counts from one of these.
_START, _START_ON_MACS = _seconds("1899-12-31"), _seconds("1904-01-01")


def as_learnt(moments: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    """Wrapped round, if the model's earliest date is what that makes of the calendar's end."""
    ends = _wrapped(np.array([_seconds("0001-01-01"), _seconds("9999-12-31")]))
    is_wrapped = high < _TURN / 2 and (np.abs(ends - low) < 3 * DAY).any()
    return _wrapped(moments) if is_wrapped else moments


def _wrapped(moments: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.floor(moments - _TURN * np.round(moments / _TURN))


def were_durations(low: float, high: float) -> bool:
    return _seconds("1899") <= low < _seconds("1905") and high < _seconds("1950")


def as_moments(durations: NDArray[np.float64], low: float) -> NDArray[np.float64]:
    """Seconds since 1970. `low` is the earliest that the model learnt."""
    if low >= _START_ON_MACS:
        return _START_ON_MACS + durations
    return _START + durations - DAY * (durations >= _LEAP_DAY)


def respelled(codes: Mapping[str, int]) -> dict[str, int]:
    """The codes of the categories that are such dates, by the durations that they stand for."""
    found = {}
    for name in filter(is_date, filter(_EARLY.fullmatch, codes)):
        moment = _seconds(name)
        durations = moment - np.array([_START, _START - DAY, _START_ON_MACS])
        for duration in durations[np.abs(as_moments(durations, moment) - moment) < 1].tolist():
            found[clock_text(duration)] = codes[name]
    return found
