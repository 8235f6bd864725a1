"""One column of a table as it is stored, for readers that look at its type or its spelling."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

from outroll.tables.table import Table

if TYPE_CHECKING:
    import pyarrow as pa


def stored_cells(table: Table, column: str) -> pa.ChunkedArray:
    narrow = copy.copy(table)
    narrow.columns = [table.find(column)]
    return narrow.to_arrow().column(0)
