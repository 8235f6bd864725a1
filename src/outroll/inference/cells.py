"""Cases sorted into cells by class and score, and how those cells vary from sample to sample.

Plain rows, weights and clusters have this one face. Intervals are written once, on top of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np

from outroll.core.metrics import ratio
from outroll.core.streams import Judging
from outroll.core.tally import Amounts, Array, sums_from
from outroll.inference.sampling import Sampling

# More clusters than this are pooled at random for the bootstrap, which keeps it quick.
MOST_RESAMPLED_CLUSTERS = 1000
# Replicates stay between the clusters' own figures, and so few do not span the truth.
FEWEST_RESAMPLED_CLUSTERS = 5


@dataclass(frozen=True)
class Cells:
    """Independent cases: the summed weights and squared weights in each (class, cell)."""

    mass: Array
    squares: Array
    sampling: Sampling
    is_clustered: ClassVar[bool] = False

    @staticmethod
    def of(amounts: Amounts, sampling: Sampling) -> "Cells":
        return Cells(amounts.mass.astype(np.float64), amounts.squares.astype(np.float64), sampling)

    @property
    def degrees(self) -> float:
        return self.sampling.degrees

    @property
    def resampling(self) -> str:
        return "bootstrap"

    @property
    def can_be_resampled(self) -> bool:
        return self.degrees >= 1

    @cached_property
    def class_sizes(self) -> Array:
        """How many equally weighted rows, or clusters, each class is worth, after Kish."""
        classes = np.eye(2)[:, :, None] * np.ones_like(self.mass)
        sizes = [ratio((self.mass * own).sum() ** 2, self.sum_of_squares(own)) for own in classes]
        return np.nan_to_num(sizes)

    def sum_of_squares(self, per_case: Array) -> float:
        return float((self.squares * per_case**2).sum())

    def variance(self, influence: Array) -> float:
        """The variance of a figure that moves by `influence` for each unit of mass in a cell."""
        return self.sum_of_squares(influence)

    def merge(self, ends: Array) -> "Cells":
        """Merge neighbouring cells. An end may repeat, which leaves a cell empty."""
        starts = np.append(0, ends[:-1])
        return Cells(sums_from(starts, self.mass), sums_from(starts, self.squares), self.sampling)

    def split(self, cut: int) -> "Cells":
        """The confusion matrix when the first `cut` cells are flagged."""
        return self.merge(np.array([cut, self.mass.shape[1]]))

    @cached_property
    def sizes(self) -> Array:
        """How many equally weighted rows each cell is worth; 1 for an empty one."""
        sizes = np.nan_to_num(ratio(self.mass**2, self.squares), nan=1)
        # Rounding error must not decide which way a random generator branches.
        return np.where(np.abs(sizes - np.rint(sizes)) < 1e-7, np.rint(sizes), sizes)

    def replicates(self, seed: int, count: int) -> Array:
        """Bootstrap masses as (replicate, class, cell).

        Giving each case a random exponential weight gives a cell of n cases a gamma(n) total,
        so no row is needed and no replicate loses a class.
        """
        filled = self.mass > 0
        sizes = self.sizes[filled]
        draws = Judging.CELL_BOOTSTRAP.rng(seed).standard_gamma(sizes, (count, len(sizes)))
        result = np.zeros((count, *self.mass.shape))
        result[:, filled] = draws * (self.mass[filled] / sizes)
        return result

    def folds(self, rng: np.random.Generator, count: int) -> Iterator["Cells"]:
        """Deal the cases into folds at random."""
        units = np.floor(self.sizes + 0.5 + 1e-7).clip(1).astype(np.int64)
        dealt = rng.multinomial(units * (self.mass > 0), np.full(count, 1 / count))
        for share in np.moveaxis(dealt, -1, 0) / units:
            yield Cells(self.mass * share, self.squares * share, self.sampling)

    def pool(self, parts: Sequence[Any], repeats: int) -> "Cells":
        """The average over repeats of parts that cover every case once in each repeat."""
        mass, squares = np.sum([(part.mass, part.squares) for part in parts], axis=0) / repeats
        return Cells(mass, squares, self.sampling)


@dataclass(frozen=True)
class ClusteredCells(Cells):
    """Cases that come in clusters. `members` is a sparse (cluster, class × cell) array of mass."""

    members: Any
    is_clustered: ClassVar[bool] = True

    @cached_property
    def _occupied(self) -> Array:
        return np.flatnonzero(self.members.sum(axis=1))

    @property
    def resampling(self) -> str:
        return "cluster bootstrap"

    @property
    def can_be_resampled(self) -> bool:
        return len(self._occupied) >= FEWEST_RESAMPLED_CLUSTERS

    def by_cluster(self, per_case: Array) -> Array:
        return self.members @ per_case.ravel()

    def sum_of_squares(self, per_case: Array) -> float:
        return float(np.square(self.by_cluster(per_case)).sum())

    def variance(self, influence: Array) -> float:
        count = len(self._occupied)
        return float(self.sum_of_squares(influence) * ratio(count, count - 1))

    def merge(self, ends: Array) -> "ClusteredCells":
        from scipy.sparse import csr_array

        cells = self.mass.shape[1]
        target = np.searchsorted(ends, np.arange(cells), side="right")
        mapping = csr_array(
            (np.ones(2 * cells), (np.arange(2 * cells), np.append(target, target + len(ends)))),
            shape=(2 * cells, 2 * len(ends)),
        )
        merged = super().merge(ends)
        return ClusteredCells(merged.mass, merged.squares, self.sampling, self.members @ mapping)

    def replicates(self, seed: int, count: int) -> Array:
        from scipy.sparse import csr_array

        pools = min(len(self._occupied), MOST_RESAMPLED_CLUSTERS)
        pool_of = Judging.CLUSTER_POOLS.rng(seed).permutation(len(self._occupied)) % pools
        pooling = csr_array(
            (np.ones(len(pool_of)), (pool_of, self._occupied)), shape=(pools, self.members.shape[0])
        )
        draws = (pooling @ self.members).T @ _multipliers(seed, pools, count)
        return draws.T.reshape(count, *self.mass.shape)

    def folds(self, rng: np.random.Generator, count: int) -> Iterator["Cells"]:
        fold_of = rng.permutation(self.members.shape[0]) % count
        for fold in range(count):
            members = self.members.multiply((fold_of == fold)[:, None]).tocsr()
            masses = members.sum(axis=0).reshape(self.mass.shape)
            share = np.nan_to_num(ratio(masses, self.mass))
            yield ClusteredCells(masses, self.squares * share, self.sampling, members)

    def pool(self, parts: Sequence[Any], repeats: int) -> "Cells":
        pooled, members = super().pool(parts, repeats), sum(part.members for part in parts)
        return ClusteredCells(pooled.mass, pooled.squares, self.sampling, members / repeats)


@lru_cache(maxsize=2)
def _multipliers(seed: int, pools: int, count: int) -> Array:
    return Judging.CLUSTER_BOOTSTRAP.rng(seed).standard_exponential((pools, count))
