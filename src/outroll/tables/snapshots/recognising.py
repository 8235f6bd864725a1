"""Whether a table is a list of orders, and which of its columns say who, when and how much."""

import re

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.tables.cells import arrow
from outroll.tables.labels.labels import NO_WORDS, YES_WORDS
from outroll.tables.names import looks_like_id
from outroll.tables.snapshots import headings
from outroll.tables.snapshots.headings import named
from outroll.tables.snapshots.lines import OrderColumns
from outroll.tables.table import Table

_HEAD_ROWS = 200
_MOST_TRIED = 3
_FEWEST_CUSTOMERS, _FEWEST_DAYS = 10, 14
# The share of customers who come back on another day.
_COME_BACK = 0.05
# In a panel, this share of a customer's rows are followed by one at the very next date.
_IN_STEP = 0.8
_SNAPSHOT = re.compile(r"(as ?of|snapshot|report(ing)?|reference|stichtag)( date)?")
_OUTCOME = re.compile(r"(has |will )?(bought|buys?|buyer|purchased|churn(ed)?|label|target|y)")


def order_columns(table: Table) -> OrderColumns | None:
    """None for any other table. That takes only its first rows, unless it has an ID and a date."""
    head = table.first(_HEAD_ROWS)
    try:
        ids, dates = _candidates(head)
        for date in dates[:_MOST_TRIED]:
            days = table.dates(date, usual=0, as_written=True).astype("datetime64[D]")
            for column in ids[:_MOST_TRIED]:
                if _are_orders(arrow.encode(table.cells(column))[0], days):
                    return OrderColumns(column, date, _amount(head))
    except InputError:  # Whatever is done with the table next will say what is wrong with it.
        pass
    return None


def may_be_orders(table: Table) -> bool:
    """By its first rows alone. If not, the others need not be read."""
    try:
        return all(_candidates(table.first(_HEAD_ROWS)))
    except InputError:
        return False


def _candidates(head: Table) -> tuple[list[str], list[str]]:
    """The columns that may say who ordered, and those that may say when."""
    ids = _ids(head)
    dates = _dates(head, ids) if ids else []
    if not dates or named(_SNAPSHOT, dates) or _has_an_outcome(head):
        return [], []
    return ids, dates


def _ids(head: Table) -> list[str]:
    things = (headings.ORDER_NUMBER, headings.PRODUCT)
    of_things = [column for pattern in things for column in named(pattern, head.columns)]
    people = sorted(named(headings.CUSTOMER, head.columns), key=lambda c: not looks_like_id(c))
    return people or [c for c in head.columns if looks_like_id(c) and c not in of_things]


def _dates(head: Table, ids: list[str]) -> list[str]:
    dates = [c for c in head.columns if c not in ids and _kind(head, c) == "date"]
    return sorted(dates, key=lambda column: not named(headings.ORDER_DATE, [column]))


def _kind(head: Table, column: str) -> str | None:
    try:
        return head.kind(column)
    except InputError:
        return None


def _has_an_outcome(head: Table) -> bool:
    """An order too may have a yes or a no, for a gift. Then other headings must speak of orders."""
    answers = [
        column
        for column in head.columns
        if len(values := {text.strip().lower() for text in head.texts(column) if text}) == 2
        and values & YES_WORDS
        and values & NO_WORDS
    ]
    signs = headings.ORDER_NUMBER, headings.QUANTITY, headings.PRODUCT, headings.ORDER_TOTAL
    is_of_orders = any(named(pattern, head.columns) for pattern in signs)
    return bool(named(_OUTCOME, answers) or (answers and not is_of_orders))


def _are_orders(customers: NDArray[np.int32], days: NDArray[np.datetime64]) -> bool:
    is_known = (customers >= 0) & ~np.isnat(days)
    calendar, places = np.unique(days[is_known], return_inverse=True)
    if len(calendar) < _FEWEST_DAYS:
        return False
    visits = np.unique(customers[is_known] * np.int64(len(calendar)) + places)
    counts = np.unique(visits // len(calendar), return_counts=True)[1]
    steps = np.diff(visits)[np.diff(visits // len(calendar)) == 0]
    come_back = len(counts) >= _FEWEST_CUSTOMERS and (counts > 1).mean() >= _COME_BACK
    return bool(come_back and (steps == 1).mean() < _IN_STEP)


def _amount(head: Table) -> str | None:
    amounts = named(headings.AMOUNT, head.columns) + named(headings.PRICE, head.columns)
    return next((column for column in amounts if _kind(head, column) == "number"), None)
