"""Which period each row belongs to, and the order of the periods."""

import calendar
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from outroll.messages.errors import InputError
from outroll.stats.tally.tally import Array
from outroll.tables.cells.arrow import as_text
from outroll.tables.cells.categories import category_key, is_missing_word
from outroll.tables.cells.spelling.numbers import without_missing
from outroll.tables.names import matching
from outroll.tables.scores.levels import stored_levels
from outroll.tables.table import Table

MOST_PERIODS = 200
NO_PERIOD = "(no period)"
# In months, with the most periods of that length that are shown unasked.
_LENGTHS = {"month": (1, 24), "quarter": (3, 40), "year": (12, MOST_PERIODS)}
_MONTHS = {name.lower(): f"{n}" for n, name in enumerate(calendar.month_abbr) if name}

# A month's number since 1970 or a category's key. None is for rows that have neither.
Key = int | str | None


class Periods:
    """Dates are gathered by month. Whether those become quarters is known only at the end."""

    def __init__(self, given: str, first: Table) -> None:
        name, _, length = given.rpartition(":")
        is_suffix = length.strip().lower() in _LENGTHS and not matching(given, first.columns)
        self.column = first.find(name if is_suffix else given)
        self._length = length.strip().lower() if is_suffix else None
        self._are_dates: bool | None = None
        self._names: dict[Key, str] = {None: NO_PERIOD}
        self._order: dict[str, int] = {}

    def split(self, batch: Table) -> Iterator[tuple[Key, Array]]:
        """Each period in the batch, with its rows, in the order of their first rows."""
        codes, keys = self._codes(batch)
        order = np.argsort(codes, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
        for rows in sorted(groups, key=lambda rows: rows[0]):
            yield keys[codes[rows[0]]], rows

    def _codes(self, batch: Table) -> tuple[Array, list[Key]]:
        column = batch.find(self.column)
        if self._are_dates is None:
            if _is_empty(batch, column):
                return np.zeros(len(batch), np.intp), [None]
            self._settle(batch, column)
        keys: list[Key]
        if self._are_dates:
            months, codes = np.unique(
                batch.dates(column, as_written=True).astype("M8[M]"), return_inverse=True
            )
            keys = [None if np.isnat(month) else int(month.astype(np.int64)) for month in months]
            self._names |= {key: "" for key in keys if key is not None}
        else:
            categories = batch.typed_categories(column)
            keys = [None if is_missing_word(n) else category_key(n) for n in categories.names]
            self._names = dict(zip(keys, categories.names, strict=True)) | self._names
            codes = np.array([*(-1 if key is None else c for c, key in enumerate(keys)), -1])
            codes, keys = codes[categories.codes], [*keys, None]
        self._check_count((len(self._names) - 1) / (12 if self._are_dates else 1))
        return codes, keys

    def _settle(self, batch: Table, column: str) -> None:
        self._are_dates = batch.kind(column) == "date"
        if self._length and not self._are_dates:
            raise InputError("period-without-dates", column=column, length_word=self._length)
        if levels := stored_levels(batch, column):
            self._order = {category_key(word): rank for rank, word in enumerate(levels.words)}

    def _check_count(self, count: float) -> None:
        if count > MOST_PERIODS:
            raise InputError("too-many-periods", column=self.column, most=MOST_PERIODS)

    def named(self, keys: Iterable[Key]) -> dict[str, list[Key]]:
        """The periods in order. `keys` come in the order in which they first occurred."""
        keys = list(keys)
        known = [key for key in keys if key is not None]
        periods = self._of_months(sorted(known)) if self._are_dates else self._of_values(known)
        self._check_count(len(periods))
        return periods | ({NO_PERIOD: [None]} if None in keys else {})

    def _of_months(self, months: list[Any]) -> dict[str, list[Key]]:
        fitting = (
            length
            for length, (size, most) in _LENGTHS.items()
            if len({month // size for month in months}) <= most
        )
        length = self._length or next(fitting, "year")
        periods: dict[str, list[Key]] = {}
        for key in months:
            year, month = divmod(key, 12)
            part = {"month": f"-{month + 1:02d}", "quarter": f" Q{month // 3 + 1}", "year": ""}
            periods.setdefault(f"{1970 + year}{part[length]}", []).append(key)
        return periods

    def _of_values(self, keys: list[Any]) -> dict[str, list[Key]]:
        """Words that tell no order, such as "before" and "after", keep that of the table."""
        if self._order:
            keys.sort(key=lambda key: self._order.get(key, len(self._order)))
        elif all(map(_numbers_in, keys)):
            keys.sort(key=_numbers_in)
        return {self._names[key]: [key] for key in keys}


def _is_empty(batch: Table, column: str) -> bool:
    cells = batch.cells(column)
    parts = cells[:100], cells  # The first rows mostly settle it.
    return all(without_missing(as_text(part)).null_count == len(part) for part in parts)


def _numbers_in(key: str) -> list[float]:
    """With any year first, so that Q4 2024 comes before Q1 2025, and week 9 before week 10."""
    if re.fullmatch(r"-?\d+(\.\d+)?", key):
        return [float(key)]
    text = re.sub(r"[a-z]+", lambda word: f" {_MONTHS.get(word[0][:3], '')} ", key)
    found = re.findall(r"\d+", text)
    return [float(digits) for digits in sorted(found, key=lambda digits: len(digits) != 4)]
