"""Checked rows in memory: nothing missing, and no weight or count of zero."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from outroll.stats.tally.entries import Entries
from outroll.stats.tally.tally import Array
from outroll.tables.cells.categories import Categories
from outroll.tables.table import Table


@dataclass(frozen=True)
class Rows:
    """The arrays may be the caller's own, so no result may keep them."""

    is_positive: Array
    scores: dict[str, Array]
    quantities: Mapping[str, Array] = field(default_factory=dict)
    clusters: Array | None = None
    groups: Categories | None = None
    # Where the rows came from, for showing a sample of them. No `taken` means all, in order.
    table: Table | None = None
    taken: Array | None = None
    id_column: str | None = None
    grades: Categories | None = None

    def __len__(self) -> int:
        return len(self.is_positive)

    @property
    def entries(self) -> Entries:
        return Entries(self.is_positive, self.quantities)

    @property
    def weights(self) -> Array | None:
        return self.quantities.get("weight")

    @property
    def mass(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    @property
    def places(self) -> Array:
        """Each row's position in the input."""
        return np.arange(len(self)) if self.taken is None else self.taken

    def as_table(self) -> Table:
        assert self.table is not None
        return self.table.take(self.places)

    def take(self, index: Array) -> "Rows":
        """The rows at some positions, or where a mask is true."""
        if index.dtype == bool:
            index = np.flatnonzero(index)
        return replace(
            self,
            **vars(self.entries.take(index)),
            scores={name: scores[index] for name, scores in self.scores.items()},
            clusters=None if self.clusters is None else self.clusters[index],
            groups=self.groups and replace(self.groups, codes=self.groups.codes[index]),
            grades=self.grades and replace(self.grades, codes=self.grades.codes[index]),
            taken=index if self.taken is None else self.taken[index],
        )
