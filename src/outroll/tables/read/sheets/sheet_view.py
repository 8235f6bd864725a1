"""A sheet's table as its user sees it: hidden rows, merged cells, codes, and empty formulas."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.messages.places import row_of
from outroll.tables.cells import arrow
from outroll.tables.cells.categories import category_name
from outroll.tables.cells.spelling.numbers import is_number
from outroll.tables.part import Coded
from outroll.tables.read.grid.header import Header
from outroll.tables.read.grid.summaries import STATISTIC
from outroll.tables.read.sheets.display.sheet_display import Area, Display

Rows = NDArray[np.int64]

_MOST_TIERS = 4


@dataclass(frozen=True)
class View:
    """A position counts the columns as they were loaded. A row is the sheet's own number."""

    name: Message
    display: Display
    rows: Rows
    """Of the loaded grid, ascending."""
    columns: list[int]
    """The sheet's number of the column at each position."""

    def place(self, row: int) -> Message:
        return row_of(row, self.name)

    def index(self, rows: Rows) -> Rows:
        return np.searchsorted(self.rows, rows)

    def with_tall_headings(self, head: list[list[str]], header: Header) -> list[list[str]]:
        """Makes one row of a header in tiers, as headings that are merged downwards show it."""
        if not header.headings:
            return head
        row = self.rows[header.first_row - 1]
        tall = [a for a in self.display.merged if a.left == a.right and a.top <= row <= a.bottom]
        first = int(self.rows.searchsorted(min((area.top for area in tall), default=row)))
        last = int(self.rows.searchsorted(max((area.bottom for area in tall), default=row)))
        if last >= min(len(head) - 1, first + _MOST_TIERS):
            return head
        tiers = zip(*reversed(head[first : last + 1]), strict=True)
        lowest = [next(filter(None, headings), "") for headings in tiers]
        return [*head[:first], *[[""] * len(lowest)] * (last - first), lowest, *head[last + 1 :]]

    def between_the_cases(self, texts: Sequence[pa.Array], header: Header) -> list[int]:
        """The rows that formulas total, and those that are one cell across most of the table."""
        used = [self.columns[position] for position in header.columns]
        bands = [
            area.top
            for area in self.display.merged
            if area.right > area.left
            and 2 * sum(area.left <= column <= area.right for column in used) > len(used) > 1
        ]
        rows = np.array(sorted(filter(self._is_loaded, set(bands))), np.int64)
        filled = sum(arrow.to_numpy(each.is_valid())[self.index(rows)] * 1 for each in texts)
        statistics = [row for row in self.display.statistics if self._sums_up(texts, header, row)]
        return [*self.display.total_rows, *statistics, *rows[filled == 1].tolist()]

    def _sums_up(self, texts: Sequence[pa.Array], header: Header, row: int) -> bool:
        """A case may have its column's average too, to fill a gap. It then holds more than that."""
        if not self._is_loaded(row):
            return True
        at, first = int(self.rows.searchsorted(row)), self.display.statistics[row]
        cells = {self.columns[position]: texts[position][at].as_py() for position in header.columns}
        before = [text for column, text in cells.items() if text and column < first]
        after = [text for column, text in cells.items() if text and column >= first]
        if before:
            is_named = len(before) == 1 and re.match(STATISTIC, before[0])
            return bool(is_named) and all(map(is_number, after))
        return (first > min(cells) or 2 * len(after) <= len(cells)) and all(map(is_number, after))

    def chosen(self, rows: Rows, hidden: str | None) -> Rows:
        """The table's rows, with or without the hidden ones."""
        is_hidden = np.zeros(len(rows), bool)
        bounds = [(each.start, each.stop) for each in self.display.hidden_rows]
        for start, stop in np.searchsorted(rows, bounds).tolist():
            is_hidden[start:stop] = True
        if hidden == "include" or not is_hidden.any():
            return rows
        if is_hidden.all():
            raise InputError("hidden-rows.all", file=self.name, rows=len(rows))
        if hidden is None:
            raise InputError(
                "hidden-rows.some",
                file=self.name,
                rows=len(rows),
                hidden=is_hidden.sum(),
                row=rows[is_hidden][0],
            )
        return rows[~is_hidden]

    def hidden_columns(self, header: Header) -> list[str]:
        hidden = self.display.hidden_columns
        return [
            name
            for position, name in header.columns.items()
            if any(self.columns[position] in columns for columns in hidden)
        ]

    def cells(self, grid: Sequence[pa.Array], position: int, rows: Rows, top: int) -> pa.Array:
        """A column's cells. From row `top` on, a merged cell stands in each place it covers."""
        if position not in self._merged and (run := self._run(rows)):
            return grid[position][run]
        index, filled = self.index(rows), defaultdict(list)
        for area in self._merged.get(position, ()):
            if area.top >= top and area.left in self._positions and self._is_loaded(area.top):
                covered = slice(*rows.searchsorted([area.top, area.bottom + 1]))
                index[covered] = self.rows.searchsorted(area.top)
                filled[self._positions[area.left]].append(covered)
        sources = [position, *(filled.keys() - {position})]
        for count, source in enumerate(sources):
            for covered in filled[source]:
                index[covered] += count * len(self.rows)
        cells = pa.chunked_array([grid[source] for source in sources])
        return arrow.in_one_piece(cells).take(arrow.from_numpy(index))

    def codes(self) -> list[pa.Array] | None:
        """A grid of the numbers that are shown as codes, if there are any."""
        if not self.display.codes:
            return None
        empty, rows = pa.nulls(len(self.rows), pa.string()), self.rows.tolist()
        return [
            arrow.from_texts(list(map(shown.get, rows))) if shown else empty
            for shown in map(self.display.codes.get, self.columns)
        ]

    def uncalculated(self, header: Header, rows: Rows, others: Rows) -> dict[str, int]:
        """For each column, the first row with a formula that has no value.

        Beside `rows`, that may be one that seemed empty. `others` are rows that were left out.
        """
        top, found = self.top(header), {}
        for position, name in header.columns.items():
            if cells := self.display.uncalculated.get(self.columns[position]):
                lacking = np.setdiff1d(cells, others)
                if top - 1 in lacking:
                    raise self.without_value(top - 1)
                if len(lacking := lacking[lacking >= top]):
                    found[name] = int(lacking[0])
        if found and not len(rows):
            raise self.without_value(min(found.values()))
        return found

    def top(self, header: Header) -> int:
        """The row below the header."""
        return int(self.rows[header.first_row - 1]) + 1 if header.first_row else 1

    def without_value(self, row: int, column: str | None = None) -> InputError:
        return InputError(
            "uncalculated-formula.column" if column else "uncalculated-formula",
            place=self.place(row),
            column=column,
        )

    def _run(self, rows: Rows) -> slice | None:
        """Where the rows were loaded, if none is left out between them."""
        start = int(self.index(rows[:1]).sum())
        run = slice(start, start + len(rows))
        return run if np.array_equal(self.rows[run], rows) else None

    def _is_loaded(self, row: int) -> bool:
        return row in self.rows[self.rows.searchsorted(row) :][:1]

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {column: position for position, column in enumerate(self.columns)}

    @cached_property
    def _merged(self) -> dict[int, list[Area]]:
        merged = defaultdict(list)
        for area in self.display.merged:
            for position in range(*np.searchsorted(self.columns, [area.left, area.right + 1])):
                merged[position].append(area)
        return merged


def as_coded(stored: pa.Array, shown: pa.Array) -> Coded | None:
    """A column that reads as it shows, but is the same numbers. None if the two are alike."""
    plain = arrow.as_text(stored)
    differs = arrow.from_numpy(arrow.to_numpy(pc.not_equal(plain, shown), False))
    if not differs.true_count:
        return None
    pairs = zip(plain.filter(differs).to_pylist(), shown.filter(differs).to_pylist(), strict=True)
    aliases = {number: category_name(code) for number, code in dict(pairs).items()}
    return Coded(stored, pc.coalesce(shown, plain), aliases, are_categories=False)
