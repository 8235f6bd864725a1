"""Rows that come in clusters, such as several readings of one patient (Obuchowski 1997)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outroll.stats.intervals.cells import Cells, ClusteredCells, in_clusters
from outroll.stats.intervals.delong import Spread, unseen_share, welch_degrees
from outroll.stats.intervals.sampling import Sampling
from outroll.stats.tally.earnings import sums_of
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import Amounts, Array


@dataclass(frozen=True)
class Clusters:
    """Each row's cluster, class and amounts. Groups keep the whole's `count`."""

    codes: Array
    count: int
    is_positive: Array
    amounts: Amounts

    def sums(self, per_row: Array | float) -> Array:
        """Weighted sums of a row's value, as (class, cluster)."""
        place = self.codes + self.count * ~self.is_positive
        return np.bincount(place, self.amounts.mass * per_row, 2 * self.count).reshape(2, -1)

    @cached_property
    def _masses(self) -> Array:
        return self.sums(1.0)

    @property
    def degrees(self) -> int:
        return int(np.count_nonzero(self._masses.sum(axis=0))) - 1

    def influence(self, per_row: Array) -> Array:
        """What each cluster adds to either class's mean of a value, as (class, cluster)."""
        return self.sums(per_row) / self._masses.sum(axis=1, keepdims=True)

    def spread(self, centred: Array) -> Spread:
        """The variance of an AUC, or a difference of two, from placements less their mean."""
        held = np.count_nonzero(self._masses, axis=1)
        if held.min() < 2:
            return Spread(math.nan, math.nan)
        parts = self.influence(centred)
        within = np.square(parts).sum(axis=1) * held / (held - 1)
        between = np.einsum("i,i", *parts) * (self.degrees + 1) / self.degrees
        degrees = min(welch_degrees(within, held), self.degrees)
        return Spread(
            max(float(within.sum() + 2 * between), 0.0), degrees, unseen_share(within, held)
        )

    def effective_sizes(self, per_row: Array) -> Array:
        """How many independent cases each class is worth, given how alike a value is in clusters.

        The likeness is measured over both classes, so a class that shows no spread borrows it.
        """
        side, row_squares = ~self.is_positive * 1, self.amounts.squares
        totals = self._masses.sum(axis=1)
        centred = per_row - ratio(self.sums(per_row).sum(axis=1), totals)[side]
        alone = np.bincount(side, row_squares, 2)
        together = np.square(self._masses).sum(axis=1) - alone
        spread = float((row_squares * centred**2).sum())
        likeness = 1.0
        if spread > 1e-20 * alone.sum() and together.sum() > 1e-9 * alone.sum():
            shared = np.square(self.sums(centred)).sum() - spread
            likeness = np.clip(shared / together.sum() / (spread / alone.sum()), 0, 1)
        return ratio(totals**2, alone + likeness * together)

    def sampling(self, of_rows: Sampling, per_row: Array) -> Sampling:
        return of_rows.in_clusters(self._masses, self.effective_sizes(per_row))

    def cells(self, cell_of_row: Array, cells: int, sampling: Sampling) -> ClusteredCells:
        from scipy.sparse import csr_array

        place = cell_of_row + cells * ~self.is_positive
        binned = self.amounts.binned(place, 2 * cells).map(lambda sums: sums.reshape(2, cells))

        def by_cluster(per_row: Array) -> csr_array:
            entries = per_row.astype(np.float64), (self.codes, place)
            return csr_array(entries, shape=(self.count, 2 * cells))

        earners = {kind: by_cluster(own) for kind, own in sums_of(self.amounts).items()}
        return in_clusters(Cells.of(binned, sampling), by_cluster(self.amounts.mass), earners)


@dataclass(frozen=True)
class ClusteredScores:
    """One model's score and placement for each row. With clusters, the tally is not enough."""

    clusters: Clusters
    scores: Array
    placements: Array
    # The expected gain from flagging, where rows have values of their own.
    gains: Array | None = None
