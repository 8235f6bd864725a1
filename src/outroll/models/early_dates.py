"""Stored models may know a workbook's durations as dates: 36:15:00 as 1900-01-01 12:15:00.

Workbooks are no longer read so. These functions give such a model the values that it learnt.
"""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from outroll.tables.formats.spans import clock_text
from outroll.tables.values.dates import DAY, is_date

_EARLY = re.compile(r"(1899|190\d)-\d\d-\d\d( ([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{3})?)?")
# Excel counts a 29 February 1900 that never was.
_LEAP_DAY = 60 * DAY


def _seconds(text: str) -> float:
    return int(np.datetime64(text, "ms").astype(np.int64)) / 1000


# A workbook counts from one of these.
_START, _START_ON_MACS = _seconds("1899-12-31"), _seconds("1904-01-01")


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
