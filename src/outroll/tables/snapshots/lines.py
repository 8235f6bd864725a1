"""The usable lines of a list of orders, by customer and day."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.places import cell_in
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.snapshots.calendar import Span, as_date, covered
from outroll.tables.snapshots.headings import AMOUNT, ORDER_TOTAL, PRICE, QUANTITY, named
from outroll.tables.snapshots.ids import read_ids
from outroll.tables.snapshots.placeholders import placeholders
from outroll.tables.snapshots.sorting import Index, stable_sort
from outroll.tables.snapshots.statuses import DAYS_TO_SETTLE, statuses
from outroll.tables.table import Table

Mask = NDArray[np.bool_]

# Of so many pairs of lines of one order, this share has one amount if that is the order's total.
_FEWEST_PAIRS, _MOSTLY = 10, 0.8


class OrderColumns(NamedTuple):
    id: str
    date: str
    amount: str | None = None


@dataclass(frozen=True)
class Lines:
    """In ascending order of their `keys`, which is by customer and then by day."""

    ids: pa.Array
    span: Span
    rows: Index  # in the table
    keys: NDArray[np.int64]
    is_return: Mask
    amounts: NDArray[np.float64] | None
    is_cancelled: Mask
    status_columns: list[str]

    @property
    def stride(self) -> int:
        """A key is the customer's place in `ids` times this, plus the days since the first day."""
        return self.span.last - self.span.first + 1

    def before(self, day: int) -> Mask:
        return self.keys % self.stride < day - self.span.first

    def without(self, is_dropped: Mask) -> "Lines":
        if not is_dropped.any():
            return self
        arrays = {name: one for name, one in vars(self).items() if isinstance(one, np.ndarray)}
        kept: dict[str, Any] = {name: one[~is_dropped] for name, one in arrays.items()}
        return replace(self, **kept)

    def known_on(self, day: int) -> "Lines":
        """To drop an order that was cancelled only later would tell the future."""
        return self.without(self.is_cancelled & self.before(day - DAYS_TO_SETTLE))


def read_lines(table: Table, columns: OrderColumns, within: int, findings: list[Finding]) -> Lines:
    customers, ids = read_ids(table, columns.id)
    # An evening's order belongs to the day on the shop's own clock.
    moments = table.dates(columns.date, as_written=True)
    is_used = np.ones(len(table), bool)
    for column, is_empty in (columns.id, customers < 0), (columns.date, np.isnat(moments)):
        if not (is_used & ~is_empty).any():
            raise InputError("no-orders.empty", column=column, file=table.name)
        if is_empty.any():
            findings.append(Finding("unusable-orders", column=column, **_about(table, is_empty)))
        is_used &= ~is_empty

    days = moments.view(np.int64) // DAY
    if len(nobody := placeholders(ids, customers[is_used], days[is_used])):
        is_nobody = is_used & np.isin(customers, nobody)
        if (is_nobody == is_used).all():
            raise InputError("no-orders.repeats", column=columns.id)
        values = arrow.as_text(ids.take(arrow.from_numpy(nobody))).to_pylist()
        count = np.count_nonzero(is_nobody)
        findings.append(Finding("placeholder-ids", column=columns.id, values=values, rows=count))
        is_used &= ~is_nobody
    span = covered(days[is_used], within)
    for key, is_odd, edge in (
        ("odd-order-dates.early", is_used & (days < span.first), span.first),
        ("odd-order-dates.late", is_used & (days > span.last), span.last),
    ):
        if is_odd.any():
            first = _first_cell(table, columns.date, is_odd)
            count, date = np.count_nonzero(is_odd), str(as_date(edge))
            findings.append(
                Finding(key, column=columns.date, first=first, rows=count, date_word=date)
            )
        is_used &= ~is_odd

    others = [column for column in table.columns if column not in columns]
    is_return = np.zeros(len(table), bool)
    for column, is_negative in _signs(table, columns, others):
        if 2 * np.count_nonzero(is_negative & is_used) > np.count_nonzero(is_used):
            raise InputError("no-orders.negative", column=column)
        if (is_new := is_negative & is_used & ~is_return).any():
            findings.append(Finding("returns", column=column, **_about(table, is_new)))
        is_return |= is_negative
    amounts = None
    if columns.amount is not None:
        amounts = _amounts(table, columns.amount, others, is_used, findings)

    is_cancelled, by_status = np.zeros(len(table), bool), dict(statuses(table, others))
    for column, is_marked in by_status.items():
        # A negative line takes back another, whatever it is called.
        if (is_new := is_marked & is_used & ~is_return & ~is_cancelled).any():
            about = {"column": column, "days": DAYS_TO_SETTLE, **_about(table, is_new)}
            findings.append(Finding("cancelled-orders", **about))
        is_cancelled |= is_new
        if not (is_used & ~is_return & ~is_cancelled).any():
            raise InputError("no-orders.cancelled", column=column)
    if by_status:
        findings.append(Finding("order-columns-left-out.status", columns=list(by_status)))

    keys = customers * np.int64(span.last - span.first + 1) + (days - span.first)
    keys, rows = stable_sort(keys if is_used.all() else keys[is_used])
    rows = rows if is_used.all() else np.flatnonzero(is_used)[rows]
    is_return = is_return[rows]
    if amounts is not None:
        amounts = amounts[rows]
        amounts[is_return] = -np.abs(amounts[is_return])
    return Lines(ids, span, rows, keys, is_return, amounts, is_cancelled[rows], list(by_status))


def _amounts(
    table: Table, column: str, others: list[str], is_used: Mask, findings: list[Finding]
) -> NDArray[np.float64]:
    """What each row came to. A price is for one unit, where there is a quantity."""
    factors = {column: table.numbers(column)}
    if named(PRICE, [column]) and (quantities := named(QUANTITY, others)):
        factors[quantities[0]] = np.abs(table.numbers(quantities[0]))
        findings.append(Finding("unit-prices", column=column, other_column=quantities[0]))
    amounts = np.ones(len(table))
    for name, numbers in factors.items():
        if (is_empty := is_used & ~np.isfinite(numbers)).any():
            findings.append(Finding("empty-amounts", column=name, **_about(table, is_empty)))
        amounts *= np.where(np.isfinite(numbers), numbers, 0)
    return amounts


def _signs(table: Table, columns: OrderColumns, others: list[str]) -> Iterator[tuple[str, Mask]]:
    """A return has a negative amount, or a negative quantity at the usual price."""
    if columns.amount is not None:
        yield columns.amount, table.numbers(columns.amount) < 0
    for pattern in [QUANTITY] if columns.amount else [QUANTITY, AMOUNT, PRICE]:
        for column in named(pattern, others):
            try:
                is_negative = table.numbers(column) < 0
            except InputError:  # Nobody has asked for this column as numbers.
                continue
            if is_negative.mean() <= 0.5:  # A ledger of stock counts every sale as negative.
                yield column, is_negative


def _about(table: Table, rows: Mask) -> dict[str, Any]:
    return {"rows": np.count_nonzero(rows), "place": table.where(int(rows.argmax()))}


def _first_cell(table: Table, column: str, rows: Mask) -> Message:
    row = int(rows.argmax())
    return cell_in(table.take([row]).few_texts(column)[0], table.where(row))


def line_amounts(
    lines: Lines, column: str | None, sample: Index, findings: list[Finding]
) -> NDArray[np.float64] | None:
    """What each line adds. Some shops print an order's total on every one of its lines."""
    if lines.amounts is None or column is None:
        return None
    are_together = np.diff(lines.keys[sample]) == 0
    are_equal = np.diff(lines.amounts[sample]) == 0
    if are_together.sum() < _FEWEST_PAIRS or are_equal[are_together].mean() < _MOSTLY:
        return lines.amounts
    if 2 * np.count_nonzero(are_equal & ~are_together) > np.count_nonzero(~are_together):
        return lines.amounts  # Nearly everything has one price.
    if not named(ORDER_TOTAL, [column]):
        findings.append(Finding("repeated-amounts.added", column=column))
        return lines.amounts
    findings.append(Finding("repeated-amounts.once", column=column))
    order = np.lexsort((lines.amounts, lines.keys))
    repeats = (np.diff(lines.keys[order]) == 0) & (np.diff(lines.amounts[order]) == 0)
    amounts = lines.amounts.copy()
    amounts[order[1:][repeats]] = 0
    return amounts
