"""The columns that say what became of an order, and the lines that came to nothing."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.labels.labels import YES_WORDS
from outroll.tables.snapshots.headings import CANCELLED, CANCELLED_FLAG, STATUS, named
from outroll.tables.table import Table

# A list does not say when a status was written. It counts as known so many days after the order.
DAYS_TO_SETTLE = 30

_OF_AN_ORDER = (
    rf"{CANCELLED}|completed?|delivered|shipped|(un)?fulfilled|paid|pending|processing"
    r"|abgeschlossen|geliefert|versendet|bezahlt"
)
# Beside these, "cancelled" is said of the customer, whose orders were real.
_OF_A_CUSTOMER = r"(in)?a[ck]tive?|churned|lapsed"


def statuses(table: Table, columns: Sequence[str]) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each such column, and the rows that it calls cancelled or refunded."""
    for column in named(STATUS, columns):
        is_of_a_customer, is_of_an_order, is_cancelled = _saying(
            table, column, _OF_A_CUSTOMER, _OF_AN_ORDER, CANCELLED
        )
        if is_of_an_order.any() and not is_of_a_customer.any():
            yield column, is_cancelled
    for column in named(CANCELLED_FLAG, columns):
        yield column, _saying(table, column, "|".join(YES_WORDS))[0]


def _saying(table: Table, column: str, *patterns: str) -> list[NDArray[np.bool_]]:
    codes, words = arrow.encode(arrow.as_text(table.cells(column)))
    return [
        np.append(arrow.matches(words, rf"(?i)^\s*(wc-)?({pattern})\s*$"), False)[codes]
        for pattern in patterns
    ]
