"""Each customer's commonest value in the other columns of a list of orders."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import Finding
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.dates import read_dates
from outroll.tables.snapshots.headings import ORDER_NUMBER, named
from outroll.tables.snapshots.history import Events
from outroll.tables.snapshots.lines import Lines
from outroll.tables.snapshots.sorting import Index, over_ranges, run_starts, stable_sort
from outroll.tables.table import Table

_GLANCE = 200
_SLIPS = 0.01
# A column names orders if, among so many or more, it has nearly as many values.
_FEWEST_ORDERS, _NEARLY_ALL = 50, 0.9


class Usual:
    """It counts lines, and no returns. A tie goes to the value seen last, then to the lowest."""

    def __init__(self, cells: pa.ChunkedArray, lines: Lines) -> None:
        codes, spellings = arrow.encode(
            arrow.as_text(cells) if pa.types.is_null(cells.type) else cells
        )
        codes = np.where(lines.is_return, -1, codes[lines.rows])
        customers, days = np.divmod(lines.keys, lines.stride)
        codes, self._values = _merged(codes, spellings, days)
        is_next = (np.diff(customers) == 0) & (np.diff(days) > 0) & (codes[1:] >= 0)
        changes = np.count_nonzero(is_next & (codes[:-1] >= 0) & (np.diff(codes) != 0))
        # Then it describes the customer, and may have been filled in when the list was made.
        self.never_changes = bool(changes <= _SLIPS * np.count_nonzero(is_next))
        size = len(self._values) + 1
        pairs, order = stable_sort(customers * size + (codes + 1))
        starts = run_starts(pairs)
        so_far = np.empty(len(pairs), np.int64)
        so_far[order] = np.arange(1, len(pairs) + 1) - np.repeat(
            starts, np.diff(starts, append=len(pairs))
        )
        # The line with the highest claim, of those before any day, has the commonest value.
        claims = (so_far * lines.stride + days) * size + (size - 1 - codes)
        self._claims = np.append(np.where(codes < 0, 0, claims), 0)

    def before(self, day: int, customers: Index, lines: Events) -> pa.Array:
        starts, stops = lines.starts[customers], lines.stops(customers, day)
        best = over_ranges(np.maximum, self._claims, starts, stops)
        size = len(self._values) + 1
        return self._values.take(arrow.only(arrow.from_numpy(size - 1 - best % size), best > 0))


def _merged(
    codes: NDArray[np.int32], spellings: pa.Array, days: NDArray[np.int64]
) -> tuple[NDArray[np.int32], pa.Array]:
    """Codes into ascending values, whatever their letter case and outer spaces.

    A value is spelled as it first was, since its commonest spelling depends on later orders.
    """
    keys = spellings
    if arrow.is_text(spellings.type):
        spellings = pc.utf8_trim_whitespace(spellings)
        keys = arrow.only(pc.utf8_lower(spellings), arrow.matches(spellings, "."))
    elif pa.types.is_floating(spellings.type):
        keys = arrow.only(spellings, ~np.isnan(arrow.to_numpy(spellings, np.nan)))
    first_days = np.full(len(spellings) + 1, np.iinfo(np.int64).max)
    if pc.count_distinct(keys).as_py() < len(keys) - keys.null_count:
        np.minimum.at(first_days, codes, days)
    ranking = pa.table({"key": keys, "day": arrow.from_numpy(first_days[:-1]), "as": spellings})
    order = pc.sort_indices(ranking, [(name, "ascending") for name in ranking.column_names])
    order = order[: len(keys) - keys.null_count]
    ranks = arrow.encode(keys.take(order))[0]
    places = np.full(len(spellings) + 1, -1, np.int32)
    places[arrow.to_numpy(order)] = ranks
    return places[codes], spellings.take(order.take(arrow.from_numpy(run_starts(ranks))))


def describing(
    table: Table, columns: Sequence[str], lines: Lines, sample: Index, findings: list[Finding]
) -> list[str]:
    """Those of the columns whose commonest value says something about a customer."""
    columns = [one for one in columns if not pa.types.is_nested(table.cells(one).type)]
    dated = [column for column in columns if _holds_dates(table.cells(column))]
    orders, rows = len(run_starts(lines.keys[sample])), arrow.from_numpy(lines.rows[sample])
    naming = [
        column
        for column in columns
        if column not in dated
        and (named(ORDER_NUMBER, [column]) or _names(table.cells(column).take(rows), orders))
    ]
    if dated:
        findings.append(Finding("order-columns-left-out.dates", columns=dated))
    if naming:
        findings.append(Finding("order-columns-left-out.naming", columns=naming))
    return [column for column in columns if column not in (*dated, *naming)]


def _holds_dates(cells: pa.ChunkedArray) -> bool:
    if not arrow.is_text(cells.type):
        return arrow.is_date(cells.type)
    some = arrow.as_text(cells.drop_null()[:_GLANCE])
    is_date = ~np.isnat(read_dates(some).values) & ~arrow.matches(some, r"^[\d\s]*$")
    return bool(2 * np.count_nonzero(is_date) > len(some))


def _names(cells: pa.ChunkedArray, orders: int) -> bool:
    texts = arrow.as_text(cells)
    if orders < _FEWEST_ORDERS or arrow.matches(texts, r"^-?\d+[.,]\d+$").any():
        return False
    distinct = pc.count_distinct(texts).as_py()
    # Products that come several to an order are many too, but they recur in other orders.
    runs = len(run_starts(arrow.encode(texts)[0]))
    return bool(distinct > _NEARLY_ALL * max(orders, runs))
