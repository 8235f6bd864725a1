"""The kinds of feature: how one column is read, and the numbers that stand for it."""

import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.model.words import Lexicon
from outroll.tables.cells import arrow
from outroll.tables.cells.categories import MISSING_WORDS, Categories, category_key, merge_spellings
from outroll.tables.cells.dotted_codes import exact_key, with_zeros
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.table import Table

Floats = NDArray[np.float64]

# Far beyond any measurement, yet sums of squares stay finite.
LARGEST = 1e100
# What programs write for "never" in a column of Unix time.
NO_MOMENT = ("0", "-1")
# A text that fewer rows share could point to one person, so no model holds it.
FEWEST_SHARING = 10
_HASHES = 2**20
# After this many seconds, a count of nanoseconds in 64 bits comes round.
NANOSECOND_CYCLE = 2**64 / 1e9
# Excel counts a 29 February 1900 that never was. These are its seconds since 1970.
_LEAP_DAY = -2_203_891_200
NOTATIONS = {"number": ("point", "comma"), "date": ("day-first", "month-first")}
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TRUTHS = (("true", "1", "yes", "wahr", "vrai"), ("false", "0", "no", "falsch", "faux"))
TRUTH_VALUES = dict.fromkeys((*_TRUTHS[0], "t"), 1.0) | dict.fromkeys((*_TRUTHS[1], "f"), 0.0)


def _months(seconds: NDArray[np.int64]) -> NDArray[np.datetime64]:
    return seconds.astype("datetime64[s]").astype("datetime64[M]")


DATE_PARTS: dict[str, Callable[[NDArray[np.int64]], NDArray[np.number]]] = {
    "time": lambda seconds: seconds / DAY,
    "month": lambda seconds: _months(seconds).astype(np.int64) % 12 + 1,
    "day": lambda seconds: (
        seconds // DAY - _months(seconds).astype("datetime64[D]").astype(np.int64) + 1
    ),
    "weekday": lambda seconds: (seconds // DAY + 3) % 7,  # 1 January 1970 was a Thursday
    "hour": lambda seconds: seconds % DAY // 3600,
}


def read_seconds(
    table: Table, column: str, usual: int | None = None, as_written: bool = False
) -> Floats:
    """A date column as seconds since 1970, NaN where it is empty."""
    dates = table.dates(column, usual, as_written)
    return np.where(np.isnat(dates), np.nan, dates.astype(np.int64))


def wrapped(moments: Floats) -> Floats:
    return np.floor(moments - NANOSECOND_CYCLE * np.round(moments / NANOSECOND_CYCLE))


def workbook_moments(durations: Floats, start: float) -> Floats:
    """The dates that a workbook which counts from `start` shows for these durations."""
    return start + durations - DAY * ((start < _LEAP_DAY) & (durations >= _LEAP_DAY - start))


@dataclass(frozen=True)
class _Measured:
    column: str
    low: float
    high: float
    # The training median if no training row was empty: learners then know nothing of gaps.
    fill: float | None
    # Values such as -9999 that stand for an empty cell. They all lie outside `low` to `high`.
    missing: tuple[float, ...] = field(default=(), kw_only=True)

    @property
    def complete(self) -> bool:
        return self.fill is not None

    @property
    def range_shown(self) -> dict[str, Any]:
        """As the fields of a message."""
        return {"low_value": self.shown(self.low), "high_value": self.shown(self.high)}

    def shown(self, value: float) -> str:
        raise NotImplementedError

    def without_codes(self, raw: Floats) -> Floats:
        if not self.missing or not (beyond := (raw < self.low) | (raw > self.high)).any():
            return raw
        beyond[beyond] = np.isin(raw[beyond], self.missing)
        return np.where(beyond, np.nan, raw)


@dataclass(frozen=True)
class NumberFeature(_Measured):
    kind: ClassVar[str] = "number"

    # Settles a value such as 1.234 where a new file does not: an index into NOTATIONS[kind].
    notation: int | None = None
    # Values are divided by this as they are read, where they would pass LARGEST.
    divisor: float = 1.0
    # Training wrote 0.2 as 20%, and so do sentences about the column.
    percent: bool = False

    @property
    def sizes(self) -> list[int]:
        return [0]

    def read(self, table: Table, column: str) -> Floats:
        try:
            numbers = table.numbers(column, usual=self.notation)
        except InputError:
            if {self.low, self.high} <= {0, 1}:
                truths = table.typed_categories(column).as_numbers(TRUTH_VALUES)
                if truths is not None:
                    return truths
            raise
        return self.without_codes(numbers) if self.divisor == 1 else numbers / self.divisor

    def shown(self, value: float) -> str:
        return f"{value * self.divisor * (100 if self.percent else 1):,.8g}" + "%" * self.percent

    def shown_in_full(self, value: float) -> str:
        """For a reader who has the row before them: years and large amounts as they are typed."""
        if self.percent:
            return self.shown(value)
        value *= self.divisor
        if not 10_000 <= abs(value) < 1e15:
            return f"{value:z.6g}"
        return f"{value:,.2f}".removesuffix(".00")

    def encode(self, raw: Floats) -> list[Floats]:
        if (np.abs(raw) <= LARGEST).all():
            return [raw]
        gap = np.nan if self.fill is None else self.fill
        return [np.where(np.isfinite(raw), np.clip(raw, -LARGEST, LARGEST), gap)]


@dataclass(frozen=True)
class DurationFeature(NumberFeature):
    """A number of seconds."""

    kind: ClassVar[str] = "duration"

    def read(self, table: Table, column: str) -> Floats:
        return table.durations(column)

    def shown(self, value: float) -> str:
        minutes, seconds = divmod(abs(value), 60)
        fraction = f"{seconds:09.6f}".rstrip("0").rstrip(".")
        return f"{'-' * (value < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{fraction}"

    shown_in_full = shown


@dataclass(frozen=True)
class ClockFeature(DurationFeature):
    """Seconds since midnight, and their place on a dial, where 23:59 lies next to 00:01."""

    kind: ClassVar[str] = "clock"

    @property
    def sizes(self) -> list[int]:
        return [0, 0, 0]

    def encode(self, raw: Floats) -> list[Floats]:
        [seconds] = super().encode(raw)
        angle = seconds * (2 * np.pi / DAY)
        # Rounded, so that no split between equal sines hangs on one machine's last digit.
        return [seconds, np.sin(angle).round(9), np.cos(angle).round(9)]


@dataclass(frozen=True)
class TextFeature(NumberFeature):
    """Free text, as the log-odds that its words add up to."""

    kind: ClassVar[str] = "text"

    lexicon: Lexicon = field(kw_only=True, repr=False)

    def read(self, table: Table, column: str) -> Floats:
        texts = texts_of(table, column)
        return np.where(arrow.to_numpy(texts.is_valid()), self.lexicon.scores(texts), np.nan)

    def shown(self, value: float) -> str:
        return f"a word score of {value:+z.2f}"

    shown_in_full = shown


def texts_of(table: Table, column: str) -> pa.Array:
    """Null where a cell is empty, or has only a word for that."""
    texts = arrow.in_one_piece(arrow.as_text(table.cells(column))).cast(pa.large_string())
    bare = pc.ascii_lower(pc.utf8_trim_whitespace(texts))
    is_gap = pc.is_in(bare, arrow.from_texts([*MISSING_WORDS]).cast(texts.type))
    return arrow.only(texts, ~arrow.to_numpy(is_gap) & (arrow.to_numpy(pc.binary_length(bare)) > 0))


@dataclass(frozen=True)
class DateFeature(_Measured):
    """Its values are seconds since 1970."""

    kind: ClassVar[str] = "date"

    parts: tuple[str, ...]
    notation: int | None = None
    unix_time: bool = False  # how training wrote it
    # A time with a zone keeps the clock that was written. Otherwise it is turned into UTC.
    as_written: bool = False
    # Dates wrap round where nanoseconds do.
    wraps: bool = False
    # If given, a duration is read too, as the date so long after this.
    duration_start: float | None = None

    @property
    def sizes(self) -> list[int]:
        return [0] * len(self.parts)

    @property
    def has_position(self) -> bool:
        """Otherwise only its place in the calendar counts, and no date is too late."""
        return "time" in self.parts

    def read(self, table: Table, column: str) -> Floats:
        try:
            cells = table.without(NO_MOMENT * self.unix_time)
            moments = read_seconds(cells, column, self.notation, self.as_written)
        except InputError:
            if self.duration_start is not None:
                with suppress(InputError):
                    return workbook_moments(table.durations(column), self.duration_start)
            raise
        return self.without_codes(wrapped(moments) if self.wraps else moments)

    def shown(self, value: float) -> str:
        return str(np.datetime64(int(value), "s").astype("datetime64[D]"))

    def shown_in_full(self, value: float) -> str:
        """With the weekday and the hour, where the model goes by them."""
        moment = np.array([value], np.int64)
        weekday = f"{WEEKDAYS[DATE_PARTS['weekday'](moment)[0]]} " * ("weekday" in self.parts)
        unit = "m" if "hour" in self.parts else "D"
        return weekday + str(moment.astype("M8[s]").astype(f"M8[{unit}]")[0]).replace("T", " ")

    def encode(self, raw: Floats) -> list[Floats]:
        if self.fill is not None:
            raw = np.where(np.isnan(raw), self.fill, raw)
        missing = np.isnan(raw)
        seconds = np.where(missing, 0, raw).astype(np.int64)
        return [np.where(missing, np.nan, DATE_PARTS[part](seconds)) for part in self.parts]


@dataclass(frozen=True)
class CategoryFeature:
    """Codes count through `names`; then comes one for any other value, then one for none."""

    kind: ClassVar[str] = "category"

    column: str
    names: tuple[str, ...]
    pooled: bool  # training had rare values that are not among the names
    complete: bool  # no training row was empty
    # True matches 1 and false matches 0 even though the names are not just a yes and a no.
    truths: bool = False
    # The names are codes whose zeros count: 250.0 is not 250.00.
    exact: bool = False
    # Other spellings, each with its code.
    aliases: tuple[tuple[str, int], ...] = ()
    # The code for any other value has that value's hash as its fraction. Learners drop it.
    hashed: bool = False

    @property
    def sizes(self) -> list[int]:
        return [len(self.names) + 2]

    @cached_property
    def _code_of_key(self) -> dict[str, int]:
        codes = {self.key(name): code for code, name in enumerate(self.names)}
        # Spreadsheets and pandas turn 01234 into 1234. That still counts, where it is unambiguous.
        bare = {key: key.lstrip("0") or "0" for key in codes if key.isdecimal()}
        claims = Counter(bare.values())
        alike = {short: codes[key] for key, short in bare.items() if claims[short] == 1}
        # They also spell a yes/no column in their own way.
        sides = [[key for key in codes if key in words] for words in _TRUTHS]
        if self.truths or (len(codes) == 2 and all(sides)):
            pairs = zip(sides, _TRUTHS, strict=True)
            alike = {word: codes[key] for keys, words in pairs for key in keys for word in words}
        if self.exact:  # A spreadsheet drops the zeros of 250.0.
            claims = Counter(map(category_key, codes))
            alike |= {category_key(k): codes[k] for k in codes if claims[category_key(k)] == 1}
        return dict(self.aliases) | alike | codes

    def key(self, name: str) -> str:
        return exact_key(name) if self.exact else category_key(name)

    def read(self, table: Table, column: str) -> Categories:
        raw, known = table.typed_categories(column), self._code_of_key
        # A cell that shows 01067 holds 1067, and training may have seen only that.
        stored = {
            name: code
            for code, name in raw.aliases.items()
            if code in known and category_key(name) not in known
        }
        if stored:
            return merge_spellings(raw.codes, [stored.get(name, name) for name in raw.names])
        return with_zeros(raw, table.cells(column)) if self.exact else raw

    def spellings(self, table: Table) -> Categories:
        """Each row's value in its own spelling, whatever the other rows use."""
        return self.read(table, self.column) if self.exact else table.spellings(self.column)

    def codes_of(self, names: Sequence[str]) -> Floats:
        other = len(self.names)
        return np.array([self._code_of_key.get(self.key(name), other) for name in names], float)

    def encode(self, raw: Categories) -> list[Floats]:
        codes = self.codes_of(raw.names)
        if self.hashed:
            others = np.flatnonzero(codes == len(self.names))
            keys = (self.key(raw.names[place]).lstrip("0").encode() for place in others.tolist())
            codes[others] += [zlib.crc32(key) % _HASHES / _HASHES for key in keys]
        # A missing value's code is −1, which picks the appended entry.
        return [np.append(codes, len(self.names) + 1)[raw.codes]]


Feature = NumberFeature | DateFeature | CategoryFeature
RawColumn = Floats | Categories
