"""Checked rows in memory: nothing missing, and no weight or count of zero."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from outroll.core.tally import Array

if TYPE_CHECKING:
    from outroll.tables.table import Table
    from outroll.tables.values.categories import Categories


@dataclass(frozen=True)
class Rows:
    is_positive: Array
    scores: dict[str, Array]
    weights: Array | None = None
    counts: Array | None = None
    clusters: Array | None = None
    groups: "Categories | None" = None
    # Where the rows came from, for showing a sample of them. No `table_rows` means all, in order.
    table: "Table | None" = None
    table_rows: Array | None = None
    id_column: str | None = None

    def __len__(self) -> int:
        return len(self.is_positive)

    def take(self, index: Array) -> "Rows":
        """The rows at some positions, or where a mask is true."""
        if index.dtype == bool:
            index = np.flatnonzero(index)

        def pick(column: Array | None) -> Array | None:
            return None if column is None else column[index]

        return replace(
            self,
            is_positive=self.is_positive[index],
            scores={name: scores[index] for name, scores in self.scores.items()},
            weights=pick(self.weights),
            counts=pick(self.counts),
            clusters=pick(self.clusters),
            groups=self.groups and replace(self.groups, codes=self.groups.codes[index]),
            table_rows=index if self.table_rows is None else self.table_rows[index],
        )
