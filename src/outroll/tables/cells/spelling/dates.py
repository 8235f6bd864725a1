"""Dates as people write them: 2024-03-01, 1.3.2024, 03/01/24 2:30 PM, 1 March 2024, Unix time."""

import datetime
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.tables.cells.arrow import Column, encode, from_numpy, matches, only, to_numpy
from outroll.tables.cells.spelling.interpretation import Interpretation, weigh
from outroll.tables.cells.spelling.numbers import without_missing

DAY = 86_400
THREE_PAIRS = r"^\s*(?P<a>\d\d)[-/](?P<b>\d\d)[-/](?P<c>\d\d)(?:[ T]|$)"

_MONTH_NAMES = [
    "january januar jänner",
    "february februar",
    "march märz mrz maerz",
    "april",
    "may mai",
    "june juni",
    "july juli",
    "august",
    "september sept",
    "october oktober",
    "november",
    "december dezember",
]
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun|die|mit|don|fre|sam|son)[a-z]*\.?,? +")
_ZONE = r"Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?"
_CLOCK = rf"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?[ \x{{202f}}]?(?:[AaPp][Mm])? ?(?:{_ZONE})?"
_BETWEEN = r"[Tt]|,? +| +(?:at|um) +| *[-–_@:;,/|] *"
_IN_DIGITS = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_PACKED = r"((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)"
_TAIL = rf"((?:[.,]\d+)? ?(?:[AaPp][Mm])? ?(?:{_ZONE})?)$"
# Rarer ways to write a moment, each with a usual one.
_RESPELLINGS = {
    " Uhr$": "",
    rf"^{_PACKED}[-Tt_ ]?(\d\d)(\d\d)(\d\d){_TAIL}": r"\1-\2-\3 \4:\5:\6\7",  # 20240301T143000
    rf"^{_PACKED}[Tt_ ]?(\d\d)(\d\d)(Z?)$": r"\1-\2-\3 \4:\5\6",
    rf"^({_IN_DIGITS})(?:{_BETWEEN})(\d\d?)[-._](\d\d)[-._](\d\d){_TAIL}": r"\1 \2:\3:\4\5",
    rf"^({_IN_DIGITS})(?:{_BETWEEN})(\d\d?)[-.h](\d\d)$": r"\1 \2:\3",  # 1.3.2024 14.30
    r"^(\d{4}):(\d\d):(\d\d) ": r"\1-\2-\3 ",  # Cameras.
    r"^(\d\d)([A-Za-z]{3})(\d{4}|\d\d:)": r"\1 \2 \3",  # 01MAR2024, from SAS and Stata.
    rf"^([A-Za-z ]+\d\d?) (\d\d:\d\d:\d\d(?: (?:{_ZONE}))?) (\d{{4}})$": r"\1 \3 \2",  # C's ctime.
}
_COULD_BE_UNIX_TIME = r"^\d{9,19}([.,]\d+)?$|^\d(\.\d+)?[eE]\+?\d\d?$"
# From 1980 to 2100 the size of a number tells its unit, and no packed date is as large.
_UNIX_SECONDS = (315_532_800, 4_102_444_800)
_MONTH = "(?i:" + "|".join(sorted({name[:3] for name in _MONTHS})) + ")"
_COULD_BE_DATE = (
    rf"^\d{{1,4}}[-/.] ?\d\d?(?:[-/.] ?\d{{1,4}}|$)|^\d\d?[/.]\d{{4}}$|^\d{{8}}$|{_MONTH}.*\d\d"
)
_TIME = re.compile(r"(\d+):(\d+)(?::(\d+))?[.,\d]*\s?([ap]m)? ?(?:([-+])(\d\d):?(\d\d)?)?")
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_NAT = np.iinfo(np.int64).min


def read_day(text: str) -> tuple[float, float]:
    """Days since 1970 with the day first and with the month first; NaN where there is none."""
    text = _WEEKDAY.sub("", text.lower())
    match re.split(r"[-/., ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text).strip("., ")):
        case [digits] if len(digits) == 8 and digits[4:6] in ("19", "20"):
            first, second, year = digits[:2], digits[2:4], digits[4:]
            return _day(year, second, first), _day(year, first, second)
        case [digits] if len(digits) == 8:
            both = _day(digits[:4], digits[4:6], digits[6:])
        case [year, month, day] if len(year) == 4 and year.isdecimal():
            both = _day(year, month, day)
        case [month, day, year] if month in _MONTHS:
            both = _day(year, month, day)
        case [day, month, year] if month in _MONTHS:
            both = _day(year, month, day)
        case [first, second, year] if len(year) == 4 or "." not in text or len(text) == 8:
            return _day(year, second, first), _day(year, first, second)
        case [year, month] if len(year) == 4 and len(month) == 2 and "-" in text:
            both = _day(year, month, "1")
        case [month, year] if len(year) == 4 and (month in _MONTHS or "-" not in text):
            both = _day(year, month, "1")
        case [month, year] if month in _MONTHS and "-" in text:  # Excel's Mar-22.
            both = _day(year, month, "1")
        case _:
            both = np.nan
    return both, both


def is_date(text: str) -> bool:
    day = re.sub(r"[T ]+\d\d?:\d\d.*", "", text)
    return len(day) < 40 and not np.isnan(read_day(day)).all()


def read_dates(texts: Column, as_written: bool = False) -> Interpretation:
    """A time with a zone is in UTC, unless it is wanted `as_written`."""
    if (reading := _iso_dates(texts)) is not None:
        return reading
    codes, distinct = encode(texts)
    distinct = without_missing(distinct)
    usual = distinct
    for rare, spelling in _RESPELLINGS.items():
        usual = pc.replace_substring_regex(usual, rare, spelling)
    candidates = only(usual, matches(usual, _COULD_BE_DATE))
    # Timestamps are mostly distinct, but their days and times of day are few.
    halves = pc.extract_regex(
        candidates, rf"^(?P<day>.{{6,40}}?)(?:(?:{_BETWEEN})(?P<time>{_CLOCK}))?$"
    )
    day_codes, days = encode(pc.struct_field(halves, "day"))
    time_codes, times = encode(pc.struct_field(halves, "time"))
    day_numbers = np.array([*map(read_day, days.to_pylist()), (np.nan, np.nan)])
    seconds = np.array([*(seconds_of_day(t, as_written) for t in times.to_pylist()), np.nan])
    moments = day_numbers[day_codes] * DAY + seconds[time_codes, None]
    if (counted := matches(usual, _COULD_BE_UNIX_TIME)).any():
        numbers = pc.replace_substring(usual.filter(from_numpy(counted)), ",", ".")
        moments[counted] = unix_seconds(to_numpy(numbers.cast(pa.float64())))[:, None]
    moments = np.append(moments, [[np.nan, np.nan]], axis=0)
    stamps = np.where(np.isnan(moments), _NAT, moments).astype(np.int64).view("datetime64[s]")
    filled = np.append(to_numpy(distinct.is_valid()), False)
    return weigh(stamps[codes, 0], stamps[codes, 1], filled[codes])


def unix_seconds(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """Whole seconds from seconds, milli-, micro- or nanoseconds; NaN where none of them fits."""
    seconds = np.full(len(numbers), np.nan)
    for ticks in 1, 1e3, 1e6, 1e9:
        fits = (numbers >= _UNIX_SECONDS[0] * ticks) & (numbers < _UNIX_SECONDS[1] * ticks)
        seconds[fits] = numbers[fits] // ticks
    return seconds


def could_be_year_first(texts: Column) -> bool:
    """Whether the likes of 22-03-20 make better sense with the year in front."""
    if not matches(texts[:1000], THREE_PAIRS).any():
        return False
    found = pc.extract_regex(texts, THREE_PAIRS).drop_null()
    first, middle, last = (to_numpy(pc.struct_field(found, n).cast(pa.int64())) for n in "abc")
    valid = middle.max() <= 12 and last.min() >= 1 and last.max() <= 31
    return bool(valid and np.ptp(first) < np.ptp(last))


def stored_dates(column: Column, as_written: bool = False) -> np.ndarray:
    """From Arrow's date and timestamp types. `as_written` is by the clock of the column's zone."""
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    if as_written and (zone := column.type.tz):
        # Older releases of Arrow know zones only by name.
        if zone == "UTC" or zone[0] in "+-":
            return stored_dates(column) - np.timedelta64(int(seconds_of_day(f"0:00{zone}")), "s")
        column = pc.local_timestamp(column)
    ticks = to_numpy(column.cast(pa.int64()), _NAT)
    return ticks.view(f"datetime64[{column.type.unit}]").astype("datetime64[s]")


def _iso_dates(texts: Column) -> Interpretation | None:
    try:
        texts[:100].cast(pa.timestamp("us"))
        return Interpretation(stored_dates(texts.cast(pa.timestamp("us"))))
    except pa.ArrowInvalid:
        return None


def _day(year: str, month: str, day: str) -> float:
    if len(year) not in (2, 4) or len(day) > 2:
        return np.nan
    try:
        # Two-digit years turn at 1930, as they do in Excel.
        century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900
        date = datetime.date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except (ValueError, OverflowError):
        return np.nan
    return date.toordinal() - _EPOCH


def seconds_of_day(text: str, as_written: bool = False) -> float:
    found = _TIME.match(text.lower())
    if found is None:
        return 0
    hour, minute, second = (int(number or 0) for number in found.group(1, 2, 3))
    half, sign, zone_hours, zone_minutes = found.group(4, 5, 6, 7)
    if hour > (12 if half else 24) or minute > 59 or second > 60:
        return np.nan
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    zone = 0 if as_written else int(zone_hours or 0) * 3600 + int(zone_minutes or 0) * 60
    return hour * 3600 + minute * 60 + second + (zone if sign == "-" else -zone)
