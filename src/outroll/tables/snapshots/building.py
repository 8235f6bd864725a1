"""Tables in, and the past table and today's table out."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from outroll.frozen import Record
from outroll.machine.threads import in_threads
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.progress import progress
from outroll.tables.cells import arrow
from outroll.tables.names import name_key
from outroll.tables.snapshots.calendar import as_date, snapshot_days
from outroll.tables.snapshots.headings import AS_OF, BOUGHT, is_from_orders, prefixed
from outroll.tables.snapshots.hindsight import in_hindsight
from outroll.tables.snapshots.history import Events, History
from outroll.tables.snapshots.lines import Lines, OrderColumns, line_amounts, read_lines
from outroll.tables.snapshots.sorting import Index
from outroll.tables.snapshots.traits import Traits
from outroll.tables.snapshots.usual import Usual, describing
from outroll.tables.table import Table

_SAMPLE_LINES = 20_000


@dataclass(frozen=True)
class Period(Record):
    """One date of the past table."""

    as_of: datetime.date
    customers: int
    bought: int

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"as_of": str(self.as_of)}


@dataclass(frozen=True)
class Summary(Record):
    lines: int  # those that were used
    orders: int
    customers: int  # the rows of today's table
    within: int
    periods: tuple[Period, ...]
    rows: int  # of the past table
    share_bought: float
    today: datetime.date  # the day after the last order

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"today": str(self.today)}

    def sentences(self) -> list[Message]:
        first, last = (str(self.periods[end].as_of) for end in (0, -1))
        dates = Message(
            "snapshots.dates", count=len(self.periods), first_word=first, last_word=last
        )
        return [
            Message("snapshots.orders", orders=self.orders, customers=self.customers),
            Message("snapshots.one-date", date_word=last) if first == last else dates,
            Message("snapshots.bought", share=self.share_bought, within=self.within),
        ]


class Built(NamedTuple):
    past: pa.Table
    today: pa.Table
    summary: Summary
    findings: list[Finding]


def build_snapshots(
    orders: Table, columns: OrderColumns, within: int, traits: Table | None = None
) -> Built:
    """`columns` are as the user names them."""
    with progress("Describing the customers", 2) as advance:
        maker = _Maker(orders, _found(orders, columns), within, traits)
        advance(1)
        *tables, latest = in_threads(maker.snapshot, [*maker.days, maker.today])
    periods = tuple(
        Period(as_date(day), len(table), int(arrow.to_numpy(table[BOUGHT]).sum()))
        for day, table in zip(maker.days, tables, strict=True)
    )
    rows = sum(map(len, tables))
    share = sum(period.bought for period in periods) / rows
    counts = len(maker.lines.keys), maker.history.orders, len(latest)
    summary = Summary(*counts, within, periods, rows, share, as_date(maker.today))
    return Built(pa.concat_tables(tables), latest, summary, maker.findings)


class _Maker:
    def __init__(
        self, orders: Table, columns: OrderColumns, within: int, traits: Table | None
    ) -> None:
        self._id, self._within, self._style = columns.id, within, orders.style() or None
        self.findings = findings = [*orders.findings, *(traits.findings if traits else ())]
        self.lines = lines = read_lines(orders, columns, within, findings)
        days, self.today = _days(lines, within), lines.span.last + 1

        # Only the lines before all dates say what kind of column each is.
        is_early = lines.before(days[0])
        sample = np.flatnonzero(is_early & ~lines.is_return)[:_SAMPLE_LINES]
        amounts = line_amounts(lines, columns.amount, sample, findings)
        self.lines = lines = replace(lines, amounts=amounts)
        self._counts_returns = bool(lines.is_return[is_early].any())
        self.history = History(lines.without(lines.is_cancelled), within, self._counts_returns)
        self.days = _with_outcomes(days, self.history, columns.id, within, findings)
        latest = self._known_on(self.today)
        self._events, everyone = Events(lines.keys, lines), latest.customers(self.today)
        self._features_today = latest.features(everyone, self.today)

        taken = (*columns, *orders.hidden_columns, *lines.status_columns)
        others = [one for one in orders.columns if one not in taken]
        others = describing(orders, others, lines, sample, findings)
        usual = in_threads(lambda cells: Usual(cells, lines), list(map(orders.cells, others)))
        self._usual = {
            column: one
            for column, one in zip(others, usual, strict=True)
            if not self._knows_too_much(column, one, everyone)
        }
        self._traits = Traits(traits, columns.id, lines.ids) if traits else None
        if self._traits:
            past = {day: self._known_on(day).customers(day) for day in self.days}
            findings += self._traits.leave_out_hindsight(past, everyone, self._features_today)

    def _known_on(self, day: int) -> History:
        if not self.lines.is_cancelled.any():
            return self.history
        return History(self.lines.known_on(day), self._within, self._counts_returns)

    def _knows_too_much(self, column: str, usual: Usual, everyone: Index) -> bool:
        if not usual.never_changes:
            return False
        # With one order, a price is the customer's total and knows nothing more.
        regulars = np.flatnonzero(self._features_today["total_orders"] > 1)
        values = usual.before(self.today, everyone, self._events)
        if finding := in_hindsight(column, values, self._features_today, regulars):
            self.findings.append(finding)
        return finding is not None

    def snapshot(self, day: int) -> pa.Table:
        known = self._known_on(day)
        who, is_past = known.customers(day), day < self.today
        features = known.features(who, day) if is_past else self._features_today
        named = [
            (self._id, self.lines.ids.take(arrow.from_numpy(who))),
            (AS_OF, arrow.from_numpy(np.full(len(who), day, np.int32)).view(pa.date32())),
            *features.items(),
            *(
                (prefixed("usual", column), usual.before(day, who, self._events))
                for column, usual in self._usual.items()
            ),
            *(self._traits.as_of(day, who) if self._traits else ()),
        ]
        names, cells = zip(*named, strict=True)
        headings = _told_apart(names, own=range(1, 2 + len(features)))
        table = pa.Table.from_arrays(list(map(_as_arrow, cells)), headings)
        if is_past:
            bought = self.history.bought(who, day, self._within).astype(np.int8)
            table = table.append_column(BOUGHT, arrow.from_numpy(bought))
        return table.replace_schema_metadata(self._style)


def _found(orders: Table, columns: OrderColumns) -> OrderColumns:
    found: dict[str, str] = {}
    for role, name in columns._asdict().items():
        if name is None:
            continue
        column = orders.find(name)
        if (other := found.setdefault(column, role)) != role:
            raise InputError("one-column-twice", column=column, option=role, other_option=other)
    return OrderColumns(*found)


def _days(lines: Lines, within: int) -> list[int]:
    if days := snapshot_days(lines.span, within):
        return days
    first, last = lines.span
    raise InputError(
        "too-few-days",
        first_word=str(as_date(first)),
        last_word=str(as_date(last)),
        within=within,
        needed=2 * within + 1,
        shorter=(last - first) // 3 or None,  # It leaves room for two dates.
    )


def _with_outcomes(
    days: list[int], history: History, id_column: str, within: int, findings: list[Finding]
) -> list[int]:
    """Where nobody at all ordered, the list has a hole or the shop was closed."""
    if not history.has_repeats:
        raise InputError("no-orders.repeats", column=id_column)
    days = [day for day in days if len(history.customers(day))]
    kept = [day for day in days if history.has_orders(day, day + within)]
    if not kept:
        raise InputError("no-orders.outcomes", within=within)
    if empty := [str(as_date(day)) for day in days if day not in kept]:
        findings.append(Finding("empty-periods", date_words=empty, within=within))
    if len(kept) == 1:
        findings.append(Finding("one-snapshot", date_word=str(as_date(kept[0]))))
    return kept


def _as_arrow(values: Any) -> pa.Array:
    if not isinstance(values, np.ndarray):
        return values
    if values.dtype.kind != "f":
        return arrow.from_numpy(values.astype(np.int32, copy=False))
    is_known = ~np.isnan(values)
    cells = arrow.from_numpy(values)
    return cells if is_known.all() else arrow.only(cells, is_known)


def _told_apart(names: Sequence[str], own: range) -> list[str]:
    """A heading of the user's gets a number if it could be taken for one of those at `own`."""
    taken, distinct = {AS_OF, BOUGHT}, []
    for place, name in enumerate(names):
        heading, number = name, 1
        while place not in own and (
            name_key(heading) in taken or is_from_orders(name_key(heading))
        ):
            number += 1
            heading = f"{name} ({number})"
        taken.add(name_key(heading))
        distinct.append(heading)
    return distinct
