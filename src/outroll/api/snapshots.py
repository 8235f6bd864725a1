"""`outroll.snapshots`: from a list of orders to the table that `train` wants."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from outroll.api.arguments import Given, done_by
from outroll.api.inputs.databases import fetch_tables
from outroll.api.outputs.checks import check_outputs, files_named
from outroll.frozen import Frozen, to_json
from outroll.messages.errors import Finding, InputError
from outroll.tables.backends import backend_of, native_frame
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table
from outroll.tables.table import Table
from outroll.tables.write.output_kinds import AnyPath, table_kind
from outroll.tables.write.writing import guarding, together, write_table

if TYPE_CHECKING:
    from outroll.tables.snapshots.building import Summary


@dataclass(frozen=True, eq=False)
class Snapshots(Frozen):
    """What `snapshots` returns. Its tables are frames of the library that the orders came in."""

    summary: "Summary"
    findings: list[Finding]
    _past: Any = field(repr=False)
    _today: Any = field(repr=False)
    _backend: str | None = field(repr=False)

    @cached_property
    def past(self) -> Any:
        """A row for each customer and date, with `bought`: the table to train on."""
        return native_frame(self._past, self._backend)

    @cached_property
    def now(self) -> Any:
        """A row for each customer, after the last day: the table to score."""
        return native_frame(self._today, self._backend)

    def to_dict(self) -> dict[str, Any]:
        return {"schema": 1, **self.summary.to_dict(), "findings": to_json(self.findings)}


def _snapshots(given: Given) -> Snapshots:
    from outroll.tables.snapshots.building import build_snapshots
    from outroll.tables.snapshots.lines import OrderColumns

    for role in "id", "date":
        if getattr(given, role) is None:
            raise InputError("not-a-column-name", option=role)
    given.check_names(str | int, *OrderColumns._fields)
    inputs = list(files_named(given.orders, given.join))
    check_outputs({"out": given.out, "now": given.now}, inputs, given.overwrite)

    fetch_tables(given, "orders", "join")
    columns, reading = given.to(OrderColumns), given.to(ReadOptions)
    orders = open_table(given.orders, reading, needs=[c for c in columns if c is not None])
    built = build_snapshots(orders, columns, given.within, _traits(given, reading))
    findings = built.findings
    with together():
        for path, table in (given.out, built.past), (given.now, built.today):
            if path is not None:
                with guarding(path, table_kind(path), inputs, given.overwrite):
                    findings += write_table(path, [table], inputs)
    return Snapshots(built.summary, findings, built.past, built.today, backend_of(given.orders))


def _traits(given: Given, reading: ReadOptions) -> Table | None:
    if given.join is None and given.join_sheet is None:
        return None
    source = given.orders if given.join is None else given.join
    try:
        return open_table(source, replace(reading, sheet=given.join_sheet), needs=[given.id])
    except InputError as error:
        if error.code != "several-sheets":
            raise
        raise InputError("bad-traits.sheet", **error.fields) from None


@done_by(_snapshots)
def snapshots(  # type: ignore[empty-body]
    orders: Any,
    *,
    id: str,
    date: str,
    within: int,
    amount: str | None = None,
    join: Any = None,
    out: AnyPath | None = None,
    now: AnyPath | None = None,
    overwrite: bool = False,
    sheet: str | None = None,
    join_sheet: str | None = None,
    table: str | None = None,
    query: str | None = None,
    join_table: str | None = None,
    join_query: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    hidden: str | None = None,
    missing: str | float | Iterable[str | float] = (),
) -> Snapshots:
    """Turn a list of orders into a table of customers, like `outroll snapshots`.

    A row is a customer `as_of` a date, described only by what came before it. `bought` says whether
    an order followed. A customer's lines of one day are one order, and negative ones are returns.

    >>> import outroll
    >>> days = ["2024-01-01", "2024-01-20", "2024-02-10", "2024-03-01"]
    >>> orders = {"who": list("abab"), "day": days}
    >>> made = outroll.snapshots(orders, id="who", date="day", within=30)
    >>> made.summary.periods
    (Period(as_of=datetime.date(2024, 1, 31), customers=2, bought=1),)

    Args:
        orders: anything that `train` takes, with a row for each order or for each line of one.
        id, date, amount: the columns that say who ordered, when, and for how much.
        within: in how many days an order must follow.
        join: a table of traits, with a row for each `id`. `join_sheet` is its sheet, in its
            workbook or else in that of `orders`.
        table, query: the orders' rows in a database. `join_table` and `join_query` are those of
            the traits, in `join` or else in the same database.
        out, now: the files for the table to train on, and for the table to score.
        overwrite: replace whatever files are there, and not only earlier tables of their kind.
        sheet, delimiter, decimal, dates, encoding, no_header, hidden, missing: as in `train`.
    """
