"""A table of the customers' traits. It was made today, so some of its columns may know too much."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.places import cell_in
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.names import looks_like_id, looks_like_postcode
from outroll.tables.snapshots.headings import prefixed
from outroll.tables.snapshots.hindsight import in_hindsight
from outroll.tables.snapshots.ids import places_among, read_ids
from outroll.tables.snapshots.sorting import Index
from outroll.tables.table import Table
from outroll.tables.write.lookalikes import is_named_as_code

# A date of joining or of birth may lie ahead in so many rows of the past, by a slip.
_SLIPS = 0.01


class Traits:
    def __init__(self, table: Table, id_column: str, ids: pa.Array) -> None:
        self._table, self._id = table, table.find(id_column)
        codes, distinct = read_ids(table, self._id)
        rows = np.flatnonzero(codes >= 0)
        row_of = np.full(len(distinct) + 1, -1)
        row_of[codes[rows[::-1]]] = rows[::-1]
        if len(repeats := rows[row_of[codes[rows]] != rows]):
            row, code = int(repeats[0]), int(codes[repeats[0]])
            first = cell_in(str(distinct[code]), table.where(int(row_of[code])))
            raise InputError("bad-traits.repeated", first=first, place=table.where(row))
        self._rows = row_of[places_among(ids, distinct)]
        if (self._rows < 0).all():
            raise InputError(
                "bad-traits.unmatched", column=self._id, file=table.name, cell=str(ids[0])
            )
        # By heading: a column's cells, or its numbers, or its days. Each has a row a customer.
        self._cells: dict[str, arrow.Column] = {}
        self._numbers: dict[str, NDArray[np.float64]] = {}
        self._days: dict[str, NDArray[np.float64]] = {}
        self._columns = [c for c in table.columns if c not in (self._id, *table.hidden_columns)]
        for column in self._columns:
            self._read(column)

    def _read(self, column: str) -> None:
        table, is_found = self._table, self._rows >= 0
        kind = table.kind(column)
        if kind == "date":
            moments = table.dates(column, as_written=True)[self._rows]
            is_known = is_found & ~np.isnat(moments)
            self._days[column] = np.where(is_known, moments.view(np.int64) // DAY, np.nan)
        elif kind == "number" and not _holds_codes(table, column):
            self._numbers[column] = np.where(is_found, table.numbers(column)[self._rows], np.nan)
        else:
            rows = arrow.only(arrow.from_numpy(self._rows), is_found)
            self._cells[column] = arrow.in_one_piece(table.cells(column).take(rows))

    def leave_out_hindsight(
        self, past: Mapping[int, Index], everyone: Index, today: Mapping[str, NDArray[Any]]
    ) -> list[Finding]:
        """`past` has the customers as of each day, and `today` the features of `everyone`."""
        findings, found = [], np.flatnonzero(self._rows[everyone] >= 0)
        if lacking := len(everyone) - len(found):
            file, total = self._table.name, len(everyone)
            findings.append(
                Finding("customers-without-traits", count=lacking, customers=total, file=file)
            )
        for column in list(self._columns):
            if column not in self._days:
                finding = in_hindsight(column, self._values(column, everyone), today, found)
            elif _lies_ahead(self._days[column], past):
                finding = Finding("trait-in-hindsight.date", column=column)
            else:
                finding = None
            if finding:
                findings.append(finding)
                self._columns.remove(column)
        return findings

    def _values(self, column: str, customers: Index) -> Any:
        if column in self._numbers:
            return self._numbers[column][customers]
        return self._cells[column].take(arrow.from_numpy(customers))

    def as_of(self, day: int, customers: Index) -> list[tuple[str, Any]]:
        """Headings and columns. A date becomes the days since, and is unknown until it comes."""
        columns = []
        for column in self._columns:
            if column in self._days:
                since = day - self._days[column][customers]
                columns.append((prefixed("days_since", column), np.where(since > 0, since, np.nan)))
            else:
                columns.append((column, self._values(column, customers)))
        return columns


def _holds_codes(table: Table, column: str) -> bool:
    is_named = looks_like_id(column) or looks_like_postcode(column) or is_named_as_code(column)
    return is_named or bool(table.matches(column, r"^\s*(0\d|\+\d)").any())


def _lies_ahead(days: NDArray[np.float64], past: Mapping[int, Index]) -> bool:
    """Such as the date of the last order, or of leaving. Even that it is empty would tell."""
    ahead = sum(np.count_nonzero(days[customers] >= day) for day, customers in past.items())
    known = sum(np.count_nonzero(~np.isnan(days[customers])) for customers in past.values())
    return bool(ahead > _SLIPS * known)
