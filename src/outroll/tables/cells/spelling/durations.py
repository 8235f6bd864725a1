"""Lengths of time and times of day, as seconds: 36:15:00, 2 days 03:00:00, PT90M and 2:30 PM."""

import math
import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.cells.arrow import Column
from outroll.tables.cells.spelling.dates import DAY, seconds_of_day
from outroll.tables.cells.spelling.interpretation import Interpretation
from outroll.tables.cells.spelling.numbers import without_missing

_YEAR = 365.25 * DAY
_UNIT_NAMES = {
    1e-9: "ns nanosecond nanoseconds",
    1e-6: "us µs μs microsecond microseconds",
    1e-3: "ms millisecond milliseconds",
    1: "s sec secs second seconds sek sekunde sekunden",
    60: "m min mins minute minutes minuten",
    3600: "h hr hrs hour hours std stunde stunden",
    DAY: "d day days tag tage",
    7 * DAY: "w wk wks week weeks woche wochen",
    _YEAR / 12: "mo mon mons month months monat monate",
    _YEAR: "y yr yrs year years jahr jahre",
}
_UNITS = {name: seconds for seconds, names in _UNIT_NAMES.items() for name in names.split()}
# In a second.
TICKS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}

_HOURS = r"(\d{1,9}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?"
_AMOUNT = r"([-+]?\d{1,19}(?:\.\d+)?) ?([a-zµμ]+)\.?,? ?"
_ISO_AMOUNT = r"(?:(-?\d{1,19}(?:[.,]\d+)?)%s)?"
_ISO_UNITS = [_UNITS[name] for name in ("y", "mo", "w", "d", "h", "m", "s")]

_iso = re.compile(
    "([-+]?)p(?=.*\\d){}{}{}{}(?:t{}{}{})?".format(*(_ISO_AMOUNT % unit for unit in "ymwdhms"))
).fullmatch
# With the days in front, as .NET and SQL write them: 1.02:30:00 and 1 02:30:00.
_hours = re.compile(rf"([-+]?)(?:(\d{{1,9}})[. ](?=\d\d:\d\d:))?{_HOURS}(?: ?h| uhr)?").fullmatch
_amounts = re.compile(rf"(?P<amounts>(?:{_AMOUNT}){{1,9}})(?P<hours>[-+]?{_HOURS})?").fullmatch
_each_amount = re.compile(_AMOUNT).findall
# A zone counts only after seconds, since 08:00-09:00 is a span.
_time_of_day = re.compile(
    r"(\d\d?)((?::\d\d){0,2})\s?([ap])\.?m\.?"
    r"|\d\d:\d\d:\d\d(?:\.\d+)? ?(?:z|utc|[-+]\d\d:?(?:\d\d)?)"
).fullmatch

_COULD_BE_DURATION = r"(?i)^[-+]?(p.*\d|\d.*[:a-z])|^0$"
# 5m could be metres and 3D a film, so a column needs a cell that says more.
_UNMISTAKABLE = r"(?i):|^[-+]?p|[a-zµμ]{2}|[a-z] ?-?\d|\d ?h$"
_CLOCK_FACE = r"(?i)^\d\d?:\d\d|[ap]\.?m\.?$"
_TWO_PLACES, _THREE_PLACES = r"^-?\d+:\d\d$", r"^-?\d+:\d\d:\d\d"


def is_stored(kind: pa.DataType) -> bool:
    return pa.types.is_duration(kind) or pa.types.is_time(kind) or pa.types.is_interval(kind)


def read_duration(text: str) -> float:
    """NaN where the text is none. A time of day counts from midnight."""
    text = text.lower()
    if found := _hours(text):
        sign, days, first, second, third, fraction = found.groups()
        # As in Excel, 1:23 is hours and minutes, but 1:23.4 is minutes and seconds.
        places = (0, first, second) if fraction and not third else (first, second, third or 0)
        hours, minutes, seconds = map(int, places)
        whole = int(days or 0) * DAY + hours * 3600 + minutes * 60 + seconds
        return float(f"{sign}{whole}.{(fraction or '.')[1:]}")
    if found := _time_of_day(text):
        hour, rest, half = found.groups()
        return seconds_of_day(f"{hour}{rest or ':00'}{half}m" if half else text) % DAY
    if found := _iso(text):
        sign, *amounts = found.groups("0")
        total = sum(
            float(n.replace(",", ".")) * u for n, u in zip(amounts, _ISO_UNITS, strict=True)
        )
        return round(-total if sign == "-" else total, 9)
    if found := _amounts(text):
        pairs = _each_amount(found["amounts"])
        terms = [float(amount) * _UNITS.get(unit, math.nan) for amount, unit in pairs]
        if found["hours"]:  # pandas writes minus one hour as -1 days +23:00:00.
            return round(sum(terms) + read_duration(found["hours"]), 9)
        # The one sign of -1h30m is for all of it.
        negated = text[0] == "-" and not any(amount[0] in "+-" for amount, _ in pairs[1:])
        return round(-sum(map(abs, terms)) if negated else sum(terms), 9)
    return 0.0 if text == "0" else math.nan


def read_durations(cells: Column) -> Interpretation:
    if is_stored(cells.type):
        return Interpretation(_stored_seconds(cells))
    codes, distinct = arrow.encode(arrow.as_text(cells))
    distinct = without_missing(distinct)
    candidates = arrow.matches(distinct, _COULD_BE_DURATION)
    seconds = np.full(len(distinct) + 1, np.nan)
    spellings = distinct.filter(arrow.from_numpy(candidates)).to_pylist()
    seconds[:-1][candidates] = list(map(read_duration, spellings))
    filled = np.append(arrow.to_numpy(distinct.is_valid()), False)
    return Interpretation(
        seconds[codes], strays=np.flatnonzero((filled & np.isnan(seconds))[codes])
    )


def are_unmistakable(cells: Column, seconds: NDArray[np.float64]) -> bool:
    return is_stored(cells.type) or bool(_spelled(cells, _UNMISTAKABLE)[~np.isnan(seconds)].any())


def are_times_of_day(cells: Column, seconds: NDArray[np.float64]) -> bool:
    if is_stored(cells.type):
        return pa.types.is_time(cells.type)
    present = ~np.isnan(seconds)
    # What never gets past six in the morning is more likely the length of a call or a race.
    within_a_day = 6 * 3600 <= seconds[present].max(initial=0) <= DAY
    return bool(within_a_day and _spelled(cells, _CLOCK_FACE)[present].all())


def first_without_hours(cells: Column) -> int | None:
    """The first row with the likes of 59:30 beside 1:02:10, where it may well mean minutes."""
    if is_stored(cells.type):
        return None
    short, long = _spelled(cells, _TWO_PLACES), _spelled(cells, _THREE_PLACES)
    # ISO 8601 lets a time of day drop its seconds: 08:15 beside 08:15:30.
    if (
        not short.any()
        or not long.any()
        or _spelled(cells, r"^([01]\d|2[0-3]):")[short | long].all()
    ):
        return None
    return int(short.argmax())


def _spelled(cells: Column, pattern: str) -> NDArray[np.bool_]:
    return arrow.matches(without_missing(arrow.as_text(cells)), pattern)


def _stored_seconds(cells: Column) -> NDArray[np.float64]:
    if pa.types.is_interval(cells.type):
        spans = cells.to_pylist()
        return np.array(
            [s and s.months * _YEAR / 12 + s.days * DAY + s.nanoseconds / 1e9 for s in spans], float
        )
    ticks = cells.cast(pa.int32() if pa.types.is_time32(cells.type) else pa.int64())
    return arrow.to_numpy(ticks.cast(pa.float64(), safe=False), np.nan) / TICKS[cells.type.unit]
