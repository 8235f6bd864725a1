"""Groups by an amount, such as an age, are a few bands. Codes and short scales stay as they are."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from outroll.engines.rows.checks import MOST_GROUPS, NO_GROUP
from outroll.messages.errors import InputError
from outroll.stats.tally.tally import Array
from outroll.tables.bands.cutting import FEW_VALUES, bands_of, round_cuts
from outroll.tables.bands.naming import between_cuts, in_full, in_percent
from outroll.tables.cells.arrays import as_categories, as_numbers
from outroll.tables.cells.categories import Categories
from outroll.tables.cells.missing_codes import missing_codes
from outroll.tables.names import looks_like_id, looks_like_postcode, name_words

if TYPE_CHECKING:
    from outroll.tables.table import Table

_MOST_BANDS = 5
_MOST_CELLS = 4096
_NAMES_A_CODE = re.compile(
    r"\b(code|number|num|store|shop|branch|site|cent(er|re)|clinic|hospital|school|region|district"
    r"|area|state|county|country|department|dept|team|agent|product|sku|segment|cluster|category"
    r"|type|group|fold)$"
)
_NAMES_AN_AMOUNT = re.compile(
    r"\b(age|tenure|years|months|weeks|days|hours|minutes|count|total|amount|score|points|percent"
    r"|duration|distance|recency|frequency|visits|orders|purchases|calls|(number|num|n) \w+)\b"
)


@dataclass(frozen=True)
class Spread:
    """A column's numbers in ascending cells. It is the same however the rows were parted."""

    lows: Array
    highs: Array
    rows: Array
    # A cell holds the numbers that differ only in this many last bits: the fewest that will do.
    blur: int = 0
    are_padded: bool = False  # as in 0042
    are_percentages: bool = False

    @staticmethod
    def of(numbers: Array) -> Spread:
        values, rows = np.unique(numbers[np.isfinite(numbers)] + 0.0, return_counts=True)
        return Spread(values, values, rows).merged()

    @staticmethod
    def join(parts: list[Spread]) -> Spread:
        lows, highs, rows = map(
            np.concatenate, zip(*((p.lows, p.highs, p.rows) for p in parts), strict=True)
        )
        order, blur = np.argsort(lows), max(part.blur for part in parts)
        marks = any(p.are_padded for p in parts), any(p.are_percentages for p in parts)
        return Spread(lows[order], highs[order], rows[order], blur, *marks).merged()

    def merged(self) -> Spread:
        if not len(self.lows):
            return self
        bits = self.lows.view(np.uint64)
        differences = bits[1:] ^ bits[:-1]
        blur = self.blur
        if len(differences) >= _MOST_CELLS:
            widest_inside = np.partition(differences, -_MOST_CELLS)[-_MOST_CELLS]
            blur = max(blur, int(widest_inside).bit_length())
        starts = np.append(0, np.flatnonzero(differences >> np.uint64(blur)) + 1)
        highs, rows = np.maximum.reduceat(self.highs, starts), np.add.reduceat(self.rows, starts)
        return replace(self, lows=self.lows[starts], highs=highs, rows=rows, blur=blur)


@dataclass(frozen=True)
class SpreadOf:
    """The `Question` how a column's numbers are spread. The answer is None if it holds others."""

    column: str

    @property
    def columns(self) -> list[str]:
        return [self.column]

    def measure(self, table: Table) -> Spread | None:
        try:
            if table.kind(self.column) != "number":
                return None
            spread = Spread.of(table.numbers(self.column))
        except InputError:
            return None
        padded, percent = (
            bool(table.matches(self.column, sign).any()) for sign in (r"^\s*0\d", "%")
        )
        return replace(spread, are_padded=padded, are_percentages=percent)

    def join(self, parts: list[Spread | None]) -> Spread | None:
        spreads = [part for part in parts if part is not None]
        return (
            Spread.join([Spread.of(np.empty(0)), *spreads]) if len(spreads) == len(parts) else None
        )


@dataclass(frozen=True)
class GroupBands:
    cuts: list[float]
    # Such as -9999. Each is a group of its own, since it would falsify a band.
    codes: list[float]
    names: list[str]  # of the bands, the empty cells and the codes

    @staticmethod
    def of(title: str, spread: Spread | None) -> GroupBands | None:
        """None where each value is to be a group."""
        if spread is None or len(spread.lows) <= FEW_VALUES:
            return None
        found = missing_codes(title, np.repeat(spread.lows, np.minimum(spread.rows, 3)), False)
        is_code = np.isin(spread.lows, found.values) & (spread.lows == spread.highs)
        lows, rows = spread.lows[~is_code], spread.rows[~is_code]
        seen = np.union1d(lows, spread.highs[~is_code])
        if len(lows) <= FEW_VALUES or spread.are_padded or _are_codes(title, seen):
            return None
        cuts, codes = round_cuts(lows, rows, _MOST_BANDS), spread.lows[is_code].tolist()
        if not cuts:
            return None
        name = between_cuts(cuts, seen, in_percent if spread.are_percentages else in_full)
        bands = [name(band, band) for band in range(len(cuts) + 1)]
        return GroupBands(cuts, codes, [*bands, NO_GROUP, *map(in_full, codes)])

    def groups(self, numbers: Array) -> Categories:
        bands = bands_of(numbers, self.cuts, "cuts")
        for band, code in enumerate(self.codes, len(self.cuts) + 2):
            bands[numbers == code] = band
        return Categories(bands.astype(np.int32), self.names)


def groups_of_array(values: Any, role: str) -> Categories:
    """Texts and pandas' categories are never amounts."""
    if str(getattr(values, "dtype", "")) != "category":
        with suppress(InputError):
            numbers = as_numbers(values, role).astype(np.float64, copy=False)
            if bands := GroupBands.of(str(getattr(values, "name", "")), Spread.of(numbers)):
                return bands.groups(numbers)
    return as_categories(values, role)


def _are_codes(title: str, seen: Array) -> bool:
    """Whole numbers that are named like codes, or that count off a few things from 0 or 1."""
    if (seen % 1).any():
        return False
    words = name_words(title)
    if looks_like_id(title) or looks_like_postcode(title) or _NAMES_A_CODE.search(words):
        return True
    is_numbering = seen[0] in (0, 1) and seen[-1] - seen[0] + 1 == len(seen) <= MOST_GROUPS
    return bool(is_numbering) and not _NAMES_AN_AMOUNT.search(words)
