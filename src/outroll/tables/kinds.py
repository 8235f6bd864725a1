"""Whether a column holds numbers, dates, durations, times of day or text."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling import durations
from outroll.tables.cells.spelling.dates import read_dates
from outroll.tables.cells.spelling.interpretation import Interpretation
from outroll.tables.cells.spelling.numbers import read_numbers, without_missing
from outroll.tables.part import ColumnKind, Part

_FEW_WORDS = 3
_MANY_VALUES = 20
_ROWS_PER_CATEGORY = 5
_SAMPLE_ROWS = 1000
_LETTER_CODE = re.compile(r"[A-Z]\d*")
_DATE_IN_DIGITS = r"^([01]?\d\.|[0-3]\d[0-3]\d)(19|20)\d\d$"
_MOMENT_IN_DIGITS = r"^(19|20)\d{12}$"


def kind_of(parts: Sequence[Part], column: str) -> ColumnKind:
    types = [part.cells(column).type for part in parts]
    if all(map(arrow.is_date, types)):
        return "date"
    if any(pa.types.is_boolean(kind) or pa.types.is_nested(kind) for kind in types):
        return "text"
    if all(map(durations.is_stored, types)):
        return _kind_of_time(parts, column)
    if all(_plainly_text(part.cells(column)) for part in parts):
        return "text"
    if all(_dates_in_digits(part, column) for part in parts):
        return "date"
    if _holds("number", parts, column, [part.as_numbers(column) for part in parts]):
        # Integers too long for a float are card or account numbers, not amounts.
        overlong = any(part.first_overlong_integer(column) is not None for part in parts)
        return "text" if overlong else "number"
    if _holds("date", parts, column, [part.as_dates(column) for part in parts]):
        return "date"
    return _kind_of_time(parts, column)


def _kind_of_time(parts: Sequence[Part], column: str) -> ColumnKind:
    readings = [part.as_durations(column) for part in parts]
    read = [(p.cells(column), reading.values) for p, reading in zip(parts, readings, strict=True)]
    if not any(durations.are_unmistakable(*each) for each in read):
        return "text"
    # A few answers such as "1 year" and "10+ years", or a few slots, are a set of categories.
    some = readings[0].values[:100_000]
    distinct = len(np.unique(some))
    repeats = np.count_nonzero(~np.isnan(some)) >= _ROWS_PER_CATEGORY * distinct
    is_set = repeats or any(len(reading.strays) for reading in readings)
    if distinct <= _MANY_VALUES and is_set and not durations.is_stored(read[0][0].type):
        return "text"
    if not _holds("duration", parts, column, readings):
        return "text"
    for part in parts:
        if (row := durations.first_without_hours(part.cells(column))) is not None:
            raise InputError("ambiguous-cell.hours", column=column, cell=part.describe(column, row))
    return "clock" if all(durations.are_times_of_day(*each) for each in read) else "duration"


def _plainly_text(cells: pa.ChunkedArray) -> bool:
    """Spares reading a long column of words over and over, as numbers, dates and durations."""
    if len(cells) <= 10 * _SAMPLE_ROWS or not arrow.is_text(cells.type):
        return False
    rows = np.linspace(0, len(cells) - 1, _SAMPLE_ROWS).astype(np.intp)
    sample = arrow.as_text(cells.take(arrow.from_numpy(rows)))
    readers = read_numbers, read_dates, durations.read_durations
    return all(len(read(sample).strays) > 0.6 * _SAMPLE_ROWS for read in readers)


def _dates_in_digits(part: Part, column: str) -> bool:
    """09.2023, 21042023 and 20230421143000 also read as numbers, which hide the calendar."""
    cells = part.cells(column)
    if arrow.is_text(cells.type):
        pattern = f"{_DATE_IN_DIGITS}|{_MOMENT_IN_DIGITS}"
    elif pa.types.is_integer(cells.type):
        pattern = _MOMENT_IN_DIGITS
    else:
        return False
    for some in (cells[:_SAMPLE_ROWS], cells):
        texts = without_missing(arrow.as_text(some)).drop_null()
        if not arrow.matches(texts, pattern).all():
            return False
    return len(texts) > 0 and not len(part.as_dates(column).strays)


def _has_codes(parts: Sequence[Part], column: str) -> bool:
    """Leading zeros mark postcodes and the like, among which letters are no slip."""
    texts = (arrow.as_text(part.cells(column)) for part in parts)
    return any(arrow.matches(each, r"^0\d{3,}$").any() for each in texts)


def _are_codes_with_letters(numbers: NDArray[np.float64], words: set[str]) -> bool:
    """A and B beside a few whole numbers. One letter alone may be a slip, or stand for missing."""
    letters = {word.strip().upper() for word in words}
    are_whole = bool((numbers >= 0).all() and (numbers == np.floor(numbers)).all())
    return are_whole and len(letters) > 1 and all(map(_LETTER_CODE.fullmatch, letters))


def _holds(
    kind: ColumnKind, parts: Sequence[Part], column: str, readings: list[Interpretation]
) -> bool:
    """Whether every cell reads as `kind`. Where the few that do not look like slips, it raises."""
    strays = sum(len(reading.strays) for reading in readings)
    if not strays:
        return True
    values = np.concatenate([reading.values[~np.isnan(reading.values)] for reading in readings])
    if len(values) <= 2 * strays:
        return False
    words: set[str] = set()
    for part, reading in zip(parts, readings, strict=True):
        cells = part.cells(column).take(arrow.from_numpy(reading.strays[:1000]))
        words.update(arrow.as_text(cells).to_pylist())
    rare = strays <= max(1, len(values) // 100)
    if len(np.unique(values[:100_000])) > _MANY_VALUES:
        is_slip = rare or len(words) <= _FEW_WORDS
    elif kind == "number" and _are_codes_with_letters(values, words):
        return False
    else:  # A scale such as 0, 1, 2, 3+ is a set of categories.
        is_slip = rare and not all(word.strip(" <>=≤≥+").isdecimal() for word in words)
    if not is_slip or (kind == "number" and _has_codes(parts, column)):
        return False
    part, reading = next(pair for pair in zip(parts, readings, strict=True) if len(pair[1].strays))
    raise part.stray(column, reading, kind)
