"""A table as the rest of the package sees it, whatever file or frame it came from."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.tables.cells.categories import Categories, category_name, join_categories
from outroll.tables.names import find_column

if TYPE_CHECKING:
    import pyarrow as pa

    from outroll.tables.part import ColumnKind, Part


class Table:
    """Rows from one or more files. A column is interpreted when it is first asked for.

    Arrays that come back may be shared with the table, and are then read-only.
    """

    def __init__(self, parts: Sequence[Part], name: str, paths: Sequence[Path] = ()) -> None:
        self.name = name
        self.paths = list(paths)
        self.columns = list(parts[0].columns)
        self.findings: list[Finding] = [finding for part in parts for finding in part.findings]
        self.reopen: Callable[[], Table] | None = None
        """For files whose columns are read on demand: a way to them that can be pickled."""
        self._parts = self._typed_parts = parts
        self._starts = np.cumsum([0, *map(len, parts)])
        self._rows: NDArray[np.intp] | None = None
        self._categories: dict[str, Categories] = {}

    def __len__(self) -> int:
        return int(self._starts[-1]) if self._rows is None else len(self._rows)

    @property
    def hidden_columns(self) -> list[str]:
        """Those that a sheet hides. They can be read, but are shown or written only on request."""
        hidden = {column for part in self._typed_parts for column in part.hidden_columns}
        return [column for column in self.columns if column in hidden]

    def find(self, name: str) -> str:
        """The column that the user means by `name`, letter case and spaces aside."""
        return find_column(name, self.columns, self.name, self.findings)

    def without(self, codes: tuple[str, ...]) -> Table:
        """The table in which these values mean an empty cell. They are still shown and written."""
        if not codes:
            return self
        table: Table = copy.copy(self)
        table._parts, table._categories = [part.without(codes) for part in self._parts], {}
        return table

    def kind(self, column: str) -> ColumnKind:
        """What the column holds. Numbers or dates with a stray word among them are refused."""
        from outroll.tables.kinds import kind_of

        column = self.find(column)
        if any(part.coded[column].are_categories for part in self._parts if column in part.coded):
            return "text"
        return kind_of(self._parts, column)

    def numbers(self, column: str, usual: int | None = None) -> NDArray[np.float64]:
        """NaN where missing. `usual` is the `notation` to assume where the file leaves it open."""
        return self._gather([part.numbers(self.find(column), usual) for part in self._parts])

    def is_vector(self, column: str) -> bool:
        """Whether each cell holds a number for each class."""
        return self._parts[0].is_vector(self.find(column))

    def elements(self, column: str, element: int) -> NDArray[np.float64]:
        """Element 0 or 1 of a vector column."""
        return self._gather([part.elements(self.find(column), element) for part in self._parts])

    def glance(self, column: str) -> NDArray[np.float64]:
        """A rough look at the first rows as numbers, to tell what a column is for."""
        return self._parts[0].glance(self.find(column))

    def dates(
        self, column: str, usual: int | None = None, as_written: bool = False
    ) -> NDArray[np.datetime64]:
        """In seconds; NaT where missing. A time with a zone is in UTC, unless `as_written`."""
        column = self.find(column)
        return self._gather([part.dates(column, usual, as_written) for part in self._parts])

    def durations(self, column: str) -> NDArray[np.float64]:
        """In seconds, for a time of day since midnight; NaN where missing."""
        return self._gather([part.durations(self.find(column)) for part in self._parts])

    def notation(self, column: str, kind: ColumnKind) -> int | None:
        """How a column that has been read is written, or None where it does not show.

        0 is a decimal point or day first; 1 is a decimal comma or month first.
        """
        ways = {part.notation(self.find(column), kind) for part in self._parts} - {None}
        return ways.pop() if len(ways) == 1 else None

    def remembered(self, column: str) -> Finding | None:
        """Once a column has been read: that only `usual` settled it, in its file's rows so far."""
        column = self.find(column)
        return next(filter(None, (part.remembered(column) for part in self._parts)), None)

    def categories(self, column: str) -> Categories:
        column = self.find(column)
        if column not in self._categories:
            pieces = [part.categories(column) for part in self._parts]
            self._categories[column] = join_categories(pieces)
            self._categories[column].codes.flags.writeable = False
        whole = self._categories[column]
        return whole if self._rows is None else whole.take(self._rows)

    def typed_categories(self, column: str) -> Categories:
        """Like `categories`, but a cell reads the same whatever else is in its column."""
        from outroll.tables.cells.arrow import categories_of

        column = self.find(column)
        return categories_of(self._joined([part.words(column) for part in self._parts]))

    def spellings(self, column: str) -> Categories:
        """`typed_categories`, but each spelling has a code of its own, and they are not sorted."""
        from outroll.tables.cells import arrow

        words = self._joined([part.words(self.find(column)) for part in self._parts])
        merged = arrow.categories_of(words)
        if not arrow.is_text(words.type):
            return merged
        codes, distinct = arrow.encode(words)
        names = [category_name(text or "") for text in distinct.to_pylist()]
        return Categories(np.where(merged.codes < 0, -1, codes), names)

    def cells(self, column: str) -> pa.ChunkedArray:
        """As stored, for readers that look at a column's type or spelling."""
        return self._joined([part.cells(self.find(column)) for part in self._parts])

    def as_typed(self, column: str) -> pa.ChunkedArray:
        """`cells`, with any codes for missing still in them."""
        return self._joined([part.cells(self.find(column)) for part in self._typed_parts])

    def texts(self, column: str) -> list[str | None]:
        """As typed; None where the cell is empty."""
        from outroll.tables.cells.arrow import as_text

        return as_text(self.cells(column)).to_pylist()

    def sampled_texts(self, column: str, rows: int) -> list[str | None]:
        return self.take(slice(None, None, 1 + len(self) // rows)).texts(column)

    def matches(self, column: str, pattern: str) -> NDArray[np.bool_]:
        """Which cells have the pattern in them. None has, unless they are stored as text."""
        from outroll.tables.cells import arrow

        if not arrow.is_text((cells := self.cells(column)).type):
            return np.zeros(len(cells), np.bool_)
        return arrow.matches(arrow.as_text(cells), pattern)

    def few_texts(self, column: str) -> list[str | None]:
        """A few rows, taken in ascending order, as they are shown. The others are not read."""
        assert self._rows is not None
        column, texts = self.find(column), []
        by_part = np.split(self._rows, np.searchsorted(self._rows, self._starts[1:-1]))
        for part, rows, start in zip(self._typed_parts, by_part, self._starts, strict=False):
            try:
                texts += part.few_texts(column, rows - start) if len(rows) else []
            except Exception:  # A column that is only shown may hold any object at all.
                texts += ["(cannot be shown)"] * len(rows)
        return texts

    def excerpt(self) -> Callable[[], dict[str, list[str | None]]]:
        """A way to `few_texts` of all columns that can be pickled, and holds no other row."""
        if self.reopen is None or all(part.is_loaded for part in self._typed_parts):
            return {column: self.few_texts(column) for column in self.columns}.copy
        return partial(_excerpt_later, self.reopen, self._rows)

    def where(self, row: int) -> Message:
        """Where the user finds this row, such as "line 17 of a.csv"."""
        row = int(row if self._rows is None else self._rows[row])
        index = int(np.searchsorted(self._starts, row, side="right")) - 1
        return self._parts[index].where(row - int(self._starts[index]))

    def take(self, rows: ArrayLike | slice) -> Table:
        """Some rows, by position, mask or slice. They read just as they do in the whole table."""
        current = np.arange(len(self)) if self._rows is None else self._rows
        if not isinstance(rows, slice):
            rows = np.asarray(rows)
            rows = rows if rows.dtype == np.bool_ else rows.astype(np.intp, copy=False)
        return self._at(current[rows])

    def first(self, rows: int) -> Table:
        """Like `take`, for a rough look: the first file's other rows are not consulted."""
        if self._rows is not None or len(self._parts[0]) <= rows:
            return self.take(slice(rows))
        return Table([self._parts[0].first(rows)], self.name, self.paths)

    def batches(self, rows: int) -> Iterator[Table]:
        for start in range(0, len(self), rows):
            stop, own = min(start + rows, len(self)), self._rows
            if len(self) > rows:
                own = np.arange(start, stop) if own is None else own[start:stop]
            batch = self._at(own)
            batch.findings = [] if start else self.findings
            yield batch

    def to_arrow(self, columns: Sequence[str] | None = None) -> pa.Table:
        """These columns, or all, as typed: text files give text, leading zeros included."""
        import pyarrow as pa

        names = list(self.columns if columns is None else columns)
        table = pa.Table.from_arrays(list(map(self.as_typed, names)), names=names)
        return table.replace_schema_metadata(self.style() or None)

    def style(self) -> dict[bytes, bytes]:
        """How all its files are written, so that an output can follow suit."""
        first, *others = (part.style() for part in self._parts)
        return {key: way for key, way in first.items() if all(o.get(key) == way for o in others)}

    def _at(self, rows: NDArray[np.intp] | None) -> Table:
        taken: Table = copy.copy(self)
        taken._rows = rows
        return taken

    def _joined(self, pieces: list[pa.ChunkedArray]) -> pa.ChunkedArray:
        from outroll.tables.cells.arrow import from_numpy, join_columns

        whole = join_columns(pieces)
        return whole if self._rows is None else whole.take(from_numpy(self._rows))

    def _gather(self, pieces: list[NDArray[Any]]) -> NDArray[Any]:
        whole = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
        return whole if self._rows is None else whole[self._rows]


def _excerpt_later(reopen: Callable[[], Table], rows: Any) -> dict[str, list[str | None]]:
    table = reopen().take(rows)
    return {column: table.few_texts(column) for column in table.columns}
