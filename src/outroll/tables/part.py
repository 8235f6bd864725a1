"""The rows of one file, sheet or frame, or one batch of them, and what their cells mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.places import Locator, cell_in
from outroll.messages.text import LONGEST_QUOTED
from outroll.tables.cells import arrow, missing, vectors
from outroll.tables.cells.arrays import LARGEST_EXACT_INTEGER, first_inexact
from outroll.tables.cells.categories import Categories, is_missing_word, merge_spellings
from outroll.tables.cells.spelling import durations
from outroll.tables.cells.spelling.conventions import DECIMAL_COMMAS, Conventions
from outroll.tables.cells.spelling.dates import could_be_year_first, read_dates
from outroll.tables.cells.spelling.interpretation import Interpretation, first_row
from outroll.tables.cells.spelling.numbers import READS_BOTH_WAYS, is_number, read_numbers
from outroll.tables.cells.stored import dates_in, numbers_in, written_dates_in
from outroll.tables.limits import HEAD_ROWS
from outroll.tables.names import matching

ColumnKind = Literal["number", "date", "duration", "clock", "text"]


class Coded(NamedTuple):
    """A column with value labels: its codes are its numbers, and its labels its categories."""

    codes: arrow.Column
    words: arrow.Column
    """Each row's label, or its code where that has none."""
    aliases: Mapping[str, str]
    are_categories: bool

    def changed(self, change: Callable[[arrow.Column], arrow.Column]) -> "Coded":
        return self._replace(codes=change(self.codes), words=change(self.words))


class Part:
    """`places` holds each row's line or row number; `place` words it, as in "line {} of a.csv"."""

    def __init__(
        self,
        columns: Sequence[str],
        load: Callable[[str], pa.ChunkedArray],
        places: range | NDArray[np.int64],
        place: Locator,
        conventions: Conventions,
        findings: Sequence[Finding] = (),
        load_head: Callable[[str, int], arrow.Column] | None = None,
        load_rows: Callable[[str, NDArray[np.intp]], arrow.Column] | None = None,
        coded: Mapping[str, Coded] | None = None,
        hidden_columns: Sequence[str] = (),
    ) -> None:
        """Some sources have a cheaper way than `load` to a column's first rows, or to any few."""
        self.columns, self.findings = list(columns), list(findings)
        self._load, self.load_head, self._load_rows = load, load_head, load_rows
        self._places, self._place, self._conventions = places, place, conventions
        self.coded, self.hidden_columns = dict(coded or {}), list(hidden_columns)
        self._missing: tuple[str, ...] = ()
        self._cells: dict[str, pa.ChunkedArray] = {}
        self._readings: dict[tuple[object, str], Interpretation] = {}

    def __len__(self) -> int:
        return len(self._places)

    def rename(self, old_names: dict[str, str]) -> None:
        """Takes these names, in this order."""
        load, self._cells, self._readings = self._load, {}, {}
        self._load = lambda column: load(old_names[column])
        if load_head := self.load_head:
            self.load_head = lambda column, rows: load_head(old_names[column], rows)
        if load_rows := self._load_rows:
            self._load_rows = lambda column, rows: load_rows(old_names[column], rows)
        self.columns = list(old_names)
        self.coded = {new: self.coded[old] for new, old in old_names.items() if old in self.coded}
        self.hidden_columns = [new for new, old in old_names.items() if old in self.hidden_columns]

    def add_constants(self, values: Mapping[str, str | None]) -> None:
        """Adds columns with one text in all rows, unless the part has them already."""
        added = {name: text for name, text in values.items() if not matching(name, self.columns)}
        load, load_head, load_rows = self._load, self.load_head, self._load_rows

        def constant(column: str, rows: int) -> pa.Array:
            return pa.repeat(arrow.from_texts([added[column]])[0], min(rows, size))

        size = len(self)
        self.columns += added
        self._load = lambda c: constant(c, size) if c in added else load(c)
        if load_head:
            self.load_head = lambda c, rows: constant(c, rows) if c in added else load_head(c, rows)
        if load_rows:
            self._load_rows = lambda c, at: constant(c, len(at)) if c in added else load_rows(c, at)

    def only(self, rows: NDArray[np.intp]) -> "Part":
        """Some of its rows, which keep their places."""

        def taken(cells: arrow.Column) -> arrow.Column:
            return cells.take(arrow.from_numpy(rows))

        return Part(
            self.columns,
            lambda name: taken(self.cells(name)),
            np.asarray(self._places)[rows],
            self._place,
            self._conventions,
            self.findings,
            coded={name: old.changed(taken) for name, old in self.coded.items()},
            hidden_columns=self.hidden_columns,
        )

    def with_cells(self, column: str, cells: arrow.Column) -> "Part":
        """The same rows, with other cells in one column."""
        return Part(
            self.columns,
            lambda name: cells if name == column else self.cells(name),
            self._places,
            self._place,
            self._conventions,
            self.findings,
            coded={name: own for name, own in self.coded.items() if name != column},
            hidden_columns=self.hidden_columns,
        )

    def first(self, rows: int) -> "Part":
        """For a rough look that loads no further row, and settles nothing for the others."""
        return Part(
            self.columns,
            lambda column: self._head(column)[:rows],
            self._places[:rows],
            self._place,
            deepcopy(self._conventions),
            coded={name: old.changed(lambda own: own[:rows]) for name, old in self.coded.items()},
        )

    def without(self, codes: tuple[str, ...]) -> "Part":
        """The same rows, in which a cell with one of these values is empty."""
        if set(codes) <= set(self._missing):
            return self

        def blanked(column: str, cells: arrow.Column) -> pa.ChunkedArray:
            coded = self.coded.get(column)
            twins = (coded.codes[: len(cells)], coded.words[: len(cells)]) if coded else ()
            return missing.without_codes(cells, codes, twins)

        part = Part(
            self.columns,
            lambda column: blanked(column, self.cells(column)),
            self._places,
            self._place,
            self._conventions,
            load_head=lambda column, rows: blanked(column, self._head(column)[:rows]),
            coded={name: old.changed(partial(blanked, name)) for name, old in self.coded.items()},
        )
        part._missing = (*self._missing, *codes)
        return part

    @property
    def is_loaded(self) -> bool:
        return len(self._cells) == len(self.columns)

    def where(self, row: int) -> Message:
        return self._place(int(self._places[row]))

    def cells(self, column: str) -> pa.ChunkedArray:
        if column not in self._cells:
            self._cells[column] = arrow.as_arrow(self._load(column))
        return self._cells[column]

    def words(self, column: str) -> pa.ChunkedArray:
        """The cells, with value labels in place of their codes."""
        coded = self.coded.get(column)
        return arrow.as_arrow(coded.words) if coded else self.cells(column)

    def few_texts(self, column: str, rows: NDArray[np.intp]) -> list[str | None]:
        if self._load_rows is None or column in self._cells:
            return arrow.as_text(arrow.few(self.cells(column), rows)).to_pylist()
        return arrow.as_text(arrow.as_arrow(self._load_rows(column, rows))).to_pylist()

    def text(self, column: str, row: int) -> str:
        return self.few_texts(column, np.array([row]))[0] or ""

    def describe(self, column: str, row: int) -> Message:
        return cell_in(self.text(column, row).strip(), self.where(row))

    def as_numbers(self, column: str) -> Interpretation:
        return self._reading(numbers_in, column)

    def as_dates(self, column: str, as_written: bool = False) -> Interpretation:
        return self._reading(written_dates_in if as_written else dates_in, column)

    def as_durations(self, column: str) -> Interpretation:
        return self._reading(durations.read_durations, column)

    def numbers(self, column: str, usual: int | None = None) -> NDArray[np.float64]:
        reading = self.as_numbers(column)
        if len(reading.strays):
            raise self.stray(column, reading, "number")
        if (row := self.first_overlong_integer(column)) is not None:
            raise InputError("too-many-digits", column=column, cell=self.describe(column, row))
        if (row := reading.bare_percentage) is not None:
            raise InputError("bare-percentage", column=column, cell=self.describe(column, row))
        numbers = self._conventions.decimal.settle(
            column,
            reading,
            lambda row: self.describe(column, row),
            lambda: self._decimal_mark(column, reading),
            usual,
        )
        return missing.without_values(numbers, self._missing)

    def is_vector(self, column: str) -> bool:
        return vectors.is_vector(self._head(column).type)

    def elements(self, column: str, element: int) -> NDArray[np.float64]:
        if not vectors.is_vector(self.cells(column).type):
            raise InputError("bad-vector.absent", column=column, place=self.where(0))
        pairs, lengths = vectors.pairs_of(self.cells(column))
        if (row := first_row(lengths != 2)) is not None:
            raise InputError(
                "bad-vector.length", column=column, length=lengths[row], place=self.where(row)
            )
        return pairs[:, element].copy()

    def glance(self, column: str) -> NDArray[np.float64]:
        """Empty unless the column mostly holds numbers, or the two classes' probabilities."""
        cells = self._head(column)
        if vectors.is_vector(cells.type):
            pairs, _ = vectors.pairs_of(cells)
            pairs = pairs[~np.isnan(pairs[:, 1])]
            are_shares = np.allclose(pairs.sum(axis=1), 1) and (pairs >= 0).all()
            return pairs[:, 1] if are_shares else np.empty(0)
        reading = numbers_in(cells)
        mostly = np.count_nonzero(~np.isnan(reading.values)) > len(reading.strays)
        return reading.values if mostly and not pa.types.is_boolean(cells.type) else np.empty(0)

    def dates(
        self, column: str, usual: int | None = None, as_written: bool = False
    ) -> NDArray[np.datetime64]:
        reading = self.as_dates(column, as_written)
        if len(reading.strays):
            raise self.stray(column, reading, "date")
        cells = self.cells(column)
        if arrow.is_text(cells.type) and could_be_year_first(arrow.as_text(cells)):
            row = int(np.argmax(~np.isnan(reading.values)))
            raise InputError("ambiguous-cell.year", column=column, cell=self.describe(column, row))
        dates = self._conventions.date_order.settle(
            column,
            reading,
            lambda row: self.describe(column, row),
            lambda: self._date_order(column, reading),
            usual,
        )
        return missing.without_values(dates, self._missing)

    def durations(self, column: str) -> NDArray[np.float64]:
        reading = self.as_durations(column)
        if len(reading.strays):
            raise self.stray(column, reading, "duration")
        return reading.values

    def categories(self, column: str) -> Categories:
        if coded := self.coded.get(column):
            return replace(arrow.categories_of(coded.words), aliases=coded.aliases)
        cells = self.cells(column)
        if not arrow.is_text(cells.type):
            return arrow.categories_of(cells)
        codes, distinct = arrow.encode(cells)
        values = distinct.to_pylist()
        filled = (value for value in values if value and not is_missing_word(value))
        numeric = self._conventions.numeric
        if (first := next(filled, None)) is not None and numeric.get(column, True):
            numeric[column] = is_number(first.strip()) and not len(read_numbers(distinct).strays)
        if numeric.get(column):
            values = [None if is_missing_word(value or "") else value for value in values]
            self._spell_out_thousands(column, codes, distinct, values)
        return merge_spellings(codes, values)

    def notation(self, column: str, kind: str) -> int | None:
        conventions = self._conventions
        return (conventions.date_order if kind == "date" else conventions.decimal).way_of(column)

    def remembered(self, column: str) -> Finding | None:
        conventions = self._conventions
        return conventions.date_order.remembered(column) or conventions.decimal.remembered(column)

    def style(self) -> dict[bytes, bytes]:
        """How the input is written, so that an output can follow suit."""
        conventions = self._conventions
        if conventions.has_commas is None:
            stated = conventions.decimal.stated
            conventions.has_commas = stated == 1 or (
                stated is None
                and not conventions.point_is_usual
                and self._proven_elsewhere(read_numbers, "") == {1}
            )
        return conventions.layout | ({DECIMAL_COMMAS: b"yes"} if conventions.has_commas else {})

    def stray(self, column: str, reading: Interpretation, kind: ColumnKind) -> InputError:
        fields = about_strays(column, reading, partial(self.text, column), self.where)
        if kind == "number" and fields["cell"].startswith(tuple("<>≤≥")):
            return InputError("stray-cell.limit", **fields)
        return InputError("stray-cell", expected=Message(f"expected-cell.{kind}"), **fields)

    def first_overlong_integer(self, column: str) -> int | None:
        cells = self.cells(column)
        if pa.types.is_floating(cells.type):
            return None
        if pa.types.is_integer(cells.type):
            return first_inexact(arrow.to_numpy(cells))
        values = self.as_numbers(column).values
        is_large = (values >= LARGEST_EXACT_INTEGER) | (values <= -LARGEST_EXACT_INTEGER)
        if not is_large.any():
            return None
        rows = np.flatnonzero(is_large & np.isfinite(values))
        texts = arrow.as_text(cells.take(arrow.from_numpy(rows))).to_pylist()
        for row, text in zip(rows.tolist(), texts, strict=True):
            if re.fullmatch(r"\s*[-+]?\d{1,309}\s*", text) and int(text) != float(text):
                return row
        return None

    def _head(self, column: str) -> pa.ChunkedArray:
        if self.load_head is not None and column not in self._cells:
            return arrow.as_arrow(self.load_head(column, HEAD_ROWS))
        return self.cells(column)[:HEAD_ROWS]

    def _reading(
        self, read: Callable[[pa.ChunkedArray], Interpretation], column: str
    ) -> Interpretation:
        if (read, column) not in self._readings:
            coded = self.coded.get(column)
            cells = arrow.as_arrow(coded.codes) if coded else self.cells(column)
            reading = self._readings[read, column] = read(cells)
            for values in (reading.values, reading.other_values):
                if values is not None:
                    values.flags.writeable = False
        return self._readings[read, column]

    def _spell_out_thousands(
        self, column: str, codes: NDArray[np.int32], distinct: pa.Array, values: list[Any]
    ) -> None:
        """Keeps 1.000 apart from 1 where it means a thousand."""
        doubtful = np.flatnonzero(arrow.matches(distinct, READS_BOTH_WAYS))
        if len(doubtful):
            numbers = np.zeros(len(values) + 1)
            numbers[codes] = self.numbers(column)
            for code in doubtful:
                values[code] = numbers[code]

    def _decimal_mark(self, column: str, reading: Interpretation) -> int | None:
        proven = self._proven_elsewhere(read_numbers, column)
        doubtful = self.text(column, reading.doubtful or 0)
        as_fraction = 0 if "." in doubtful else 1
        # 1.057 beside 343, or 1.057 €, is more likely a thousand, whatever else the file holds.
        certain = reading.values[reading.values == reading.other_values]
        beside_whole = not self._conventions.is_json and (np.abs(certain) >= 10).any()
        if beside_whole or (as_fraction == 0 and "€" in doubtful):
            return 1 - as_fraction if proven == {1 - as_fraction} else None
        if self._conventions.point_is_usual and as_fraction == 0:
            return None if 1 in proven else 0
        return proven.pop() if len(proven) == 1 else None

    def _date_order(self, column: str, reading: Interpretation) -> int | None:
        if re.match(r"\s*\d+\.", self.text(column, reading.doubtful or 0)):
            return 0  # Those who write dates with dots put the day first.
        proven = self._proven_elsewhere(read_dates, column)
        return proven.pop() if len(proven) == 1 else None

    def _proven_elsewhere(self, read: Callable[[Any], Interpretation], column: str) -> set[int]:
        proven: set[int] = set()
        for other in self.columns:
            if other != column and arrow.is_text((cells := self._head(other)).type):
                texts = arrow.as_text(cells)
                # Most columns show at once that they hold something else.
                if not len(read(texts[:10]).strays) and not len((reading := read(texts)).strays):
                    proven.update(reading.proofs)
        return proven


def about_strays(
    column: str, reading: Interpretation, text: Callable[[int], str], where: Locator
) -> dict[str, Any]:
    """The fields that every refusal of a stray cell has."""
    row = int(reading.strays[0])
    cell, more = text(row).strip(), len(reading.strays) - 1
    about = {"column": column, "cell": cell, "place": where(row), "more": more or None}
    # A remedy spells its value in full.
    return about | {"missing_cell": cell if len(cell) <= LONGEST_QUOTED else None}
