"""What a column becomes in a workbook: numbers, dates or text, so that no value changes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling import durations
from outroll.tables.cells.spelling.dates import DAY, read_dates
from outroll.tables.cells.spelling.interpretation import Interpretation
from outroll.tables.cells.spelling.numbers import read_numbers, without_missing
from outroll.tables.table import Table
from outroll.tables.write.lookalikes import (
    Lookalikes,
    are_plain_whole_numbers,
    is_named_as_code,
)

TEXT, GENERAL, WHOLE = "@", "General", "0"

# Excel keeps fifteen digits.
_ROUNDED_FROM = 1e15
# Excel's number for 1970-01-01. It miscounts the days before March 1900, and stops after 9999.
_EPOCH, _FIRST_DAY, _LAST_MOMENT = 25_569, 61, 2_958_465.99999
_ALL_BUT_THE_UNIT = r"[eE][-+]?\d+|(?i:inf(inity)?)|[-+−–()\d.,'’\pZ]"
# 2024-03 would gain a day that nobody wrote.
_HAS_A_DAY = r"^[\pL\d]+[^\pL\d]+[\pL\d]+[^\pL\d]+[\pL\d]"
_HAS_A_ZONE = r":\d\d.*(Z|UTC|GMT|[-+]\d\d:?(\d\d)?)$"
_WITH_SECONDS = r"^\d+:\d\d:\d\d$"


class SheetColumn(NamedTuple):
    """A cell shows its number, or where that is NaN its text."""

    numbers: NDArray[np.float64]
    texts: arrow.Column
    format: str
    are_truths: bool = False


@dataclass
class _Spelling:
    """What the rows so far say of a column of text. Any disagreement leaves it text."""

    kinds: set[str] = field(default_factory=set)
    notations: set[int] = field(default_factory=set)
    units: set[str] = field(default_factory=set)
    signs: Lookalikes = field(default_factory=Lookalikes)

    @property
    def kind(self) -> str:
        is_uniform = len(self.kinds) == 1 and len(self.notations) < 2 and len(self.units) < 2
        return next(iter(self.kinds)) if is_uniform and not self.signs.are_codes else "text"

    def values(self, reading: Interpretation) -> NDArray[Any]:
        is_other = self.notations == {1} and reading.other_values is not None
        return np.asarray(reading.other_values if is_other else reading.values)


@dataclass(frozen=True)
class Spellings:
    """Learns from all of an input what its text means, though only some rows may be written."""

    columns: dict[str, _Spelling] = field(default_factory=dict)

    def learn(self, table: Table, columns: list[str], codes: Collection[str] = ()) -> None:
        """`codes` are columns of categories. They stay text unless they are plain whole numbers."""
        for column in columns:
            spelling = self.columns.setdefault(column, _Spelling())
            if "text" not in spelling.kinds and arrow.is_text(table.as_typed(column).type):
                try:
                    _learn(spelling, table, column, column in codes or is_named_as_code(column))
                except InputError:  # A stray word, or values that read two ways.
                    spelling.kinds.add("text")

    def renamed(self, names: Mapping[str, str]) -> "Spellings":
        return Spellings({names[old]: spelling for old, spelling in self.columns.items()})

    def cells(self, name: str, column: pa.ChunkedArray) -> SheetColumn:
        column = arrow.as_arrow(column)
        if not arrow.is_text(column.type):
            return _stored(column)
        texts, spelling = arrow.as_text(column), self.columns.get(name, _Spelling())
        # The rows that are written may come from several batches, which were judged apart.
        kind = spelling.kind if _keeps_apart(spelling, texts, spelling.kind) else "text"
        return _retyped(spelling, texts, kind)


def _retyped(spelling: _Spelling, texts: arrow.Column, kind: str) -> SheetColumn:
    match kind:
        case "number":
            numbers = spelling.values(read_numbers(texts))
            return _numbers(numbers, texts, min(spelling.units), spelling.signs.fixed_decimals)
        case "date":
            return _written_dates(spelling, texts)
        case "time":
            return _times(durations.read_durations(texts).values, texts)
    return _texts(texts)


def _keeps_apart(spelling: _Spelling, texts: arrow.Column, kind: str) -> bool:
    """Whether cells that differ still do once they are retyped, as 1.1 and 1.10 would not."""
    if kind == "text":
        return True
    numbers = _retyped(spelling, pc.unique(pc.utf8_trim_whitespace(texts)), kind).numbers
    numbers = numbers[~np.isnan(numbers)]
    return len(np.unique(numbers)) == len(numbers)


def _learn(spelling: _Spelling, table: Table, column: str, is_code: bool) -> None:
    texts = pc.unique(without_missing(arrow.as_text(table.cells(column)))).drop_null()
    if not len(texts):
        return
    kind: str = "text" if is_code and not are_plain_whole_numbers(texts) else table.kind(column)
    if kind == "number":
        sizes = np.abs(table.numbers(column))
        # A cell format may show a number as 123-4567, which no longer reads as one.
        if (sizes[np.isfinite(sizes)] >= _ROUNDED_FROM).any() or len(read_numbers(texts).strays):
            kind = "text"
        units = pc.unique(pc.replace_substring_regex(texts, _ALL_BUT_THE_UNIT, ""))
        spelling.units.update(units.to_pylist())
        spelling.signs.add_numbers(texts, ".,"[table.notation(column, "number") or 0])
    elif kind == "date" and arrow.matches(texts, _HAS_A_DAY).all():
        table.dates(column)  # This settles the order of day and month, or raises.
        spelling.units.update(np.where(arrow.matches(texts, _HAS_A_ZONE), "UTC", "").tolist())
        spelling.signs.add_dates(texts)
    else:
        is_time = kind in ("duration", "clock") and arrow.matches(texts, _WITH_SECONDS).all()
        kind = "time" if is_time else "text"
    if kind in ("number", "date"):
        notation = table.notation(column, "date" if kind == "date" else "number")
        spelling.notations.update([] if notation is None else [notation])
    spelling.kinds.add(kind if _keeps_apart(spelling, texts, kind) else "text")


def _stored(column: pa.ChunkedArray) -> SheetColumn:
    kind, texts = column.type, arrow.as_text(column)
    if pa.types.is_boolean(kind):
        return SheetColumn(_floats(column), texts, GENERAL, are_truths=True)
    if pa.types.is_floating(kind):
        # By way of text, a float32's 0.1 stays 0.1.
        numbers = _floats(column if pa.types.is_float64(kind) else texts)
        return _numbers(numbers, arrow.only(texts, ~np.isnan(numbers)))
    if arrow.is_number(kind):
        numbers = _floats(texts)
        is_exact = not (np.abs(numbers) >= _ROUNDED_FROM).any()
        return _numbers(numbers, texts) if is_exact else _texts(texts)
    if arrow.is_date(kind):
        stamps = column.cast(pa.timestamp("ms")) if pa.types.is_date(kind) else column
        seconds = _floats(stamps.cast(pa.int64())) / durations.TICKS[stamps.type.unit]
        return _dates(seconds, texts, "UTC" if stamps.type.tz else "")
    if pa.types.is_duration(kind) or pa.types.is_time(kind):
        return _times(durations.read_durations(column).values, texts)
    return _texts(texts)


def _floats(column: arrow.Column) -> NDArray[np.float64]:
    return arrow.to_numpy(column.cast(pa.float64(), safe=False), np.nan)


def _texts(texts: arrow.Column) -> SheetColumn:
    return SheetColumn(np.full(len(texts), np.nan), texts, TEXT)


def _numbers(
    numbers: NDArray[np.float64], texts: arrow.Column, unit: str = "", decimals: int = 0
) -> SheetColumn:
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    if unit:
        return SheetColumn(numbers, texts, "0.0#%" if unit == "%" else f'#,##0.00 "{unit}"')
    if decimals:
        return SheetColumn(numbers, texts, "0." + "0" * decimals)
    # Left to itself, Excel shows a twelve-digit ID as 1.23457E+11.
    present = numbers[~np.isnan(numbers)]
    is_whole = not (present % 1).any() and (np.abs(present) < _ROUNDED_FROM).all()
    return SheetColumn(numbers, texts, WHOLE if is_whole else GENERAL)


def _written_dates(spelling: _Spelling, texts: arrow.Column) -> SheetColumn:
    moments = spelling.values(read_dates(texts))
    seconds = np.where(np.isnat(moments), np.nan, moments.astype(np.int64))
    found = pc.extract_regex(texts, r":\d\d:\d\d[.,](?P<digits>\d+)")
    fractions = _floats(pc.binary_replace_slice(pc.struct_field(found, "digits"), 0, 0, "0."))
    return _dates(seconds + np.nan_to_num(fractions), texts, min(spelling.units))


def _dates(seconds: NDArray[np.float64], texts: arrow.Column, zone: str) -> SheetColumn:
    """Excel knows no time zones, so such times are in UTC, and each cell says so."""
    days = seconds / DAY + _EPOCH
    days[(days < _FIRST_DAY) | (days > _LAST_MOMENT)] = np.nan
    time = " hh:mm:ss" if zone or (np.nan_to_num(days) % 1).any() else ""
    return SheetColumn(days, texts, f"yyyy-mm-dd{time}" + f' "{zone}"' * bool(zone))


def _times(seconds: NDArray[np.float64], texts: arrow.Column) -> SheetColumn:
    """Excel shows a negative time as ####."""
    return SheetColumn(np.where(seconds >= 0, seconds / DAY, np.nan), texts, "[h]:mm:ss")
