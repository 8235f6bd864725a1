"""Cases sorted into cells by class and score, and how those cells vary from sample to sample.

Plain rows, weights and clusters have this one face. Intervals are written once, on top of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any, ClassVar

import numpy as np

from outroll.stats.intervals.earnings import Earnings
from outroll.stats.intervals.sampling import Sampling
from outroll.stats.streams import Judging
from outroll.stats.tally.earnings import ValuedMatrix, valued_along
from outroll.stats.tally.metrics import Matrix, ratio
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Amounts, Array, added, running, sums_from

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
    # Only where rows have values of their own.
    earnings: Earnings | None = None
    is_clustered: ClassVar[bool] = False
    # The names of its methods.
    resampling: ClassVar[str] = "bootstrap"
    sandwich: ClassVar[str] = "sandwich"

    @staticmethod
    def of(amounts: Amounts, sampling: Sampling) -> "Cells":
        mass, squares = amounts.mass.astype(np.float64), amounts.squares.astype(np.float64)
        return Cells(mass, squares, sampling, Earnings.of(amounts))

    def matrix(self) -> Matrix:
        """Of two cells, the flagged and the others."""
        masses, money = Matrix.of(self.mass), self.earnings
        if money is None:
            return masses
        sums = {kind: Matrix.of(own) for kind, own in money.sums.items()}
        return ValuedMatrix.beside(masses, sums, money.bound)

    def matrices(self) -> Matrix:
        """The confusion matrix at every cut."""
        masses, money = Matrix.along(running(self.mass)), self.earnings
        if money is None:
            return masses
        return valued_along(masses, {k: running(own) for k, own in money.sums.items()}, money.bound)

    @property
    def degrees(self) -> float:
        return self.sampling.degrees

    @property
    def can_be_resampled(self) -> bool:
        return self.degrees >= 1

    @cached_property
    def class_sizes(self) -> Array:
        """How many equally weighted rows, or clusters, each class is worth, after Kish."""
        classes = np.eye(2)[:, :, None] * np.ones_like(self.mass)
        sizes = [ratio((self.mass * own).sum() ** 2, self.sum_of_squares(own)) for own in classes]
        return np.nan_to_num(sizes)

    def unclustered_squares(self, per_case: Array) -> float:
        return float((self.squares * per_case**2).sum())

    def sum_of_squares(self, per_case: Array) -> float:
        return self.unclustered_squares(per_case)

    def expected_squares(self, scales: Array, chances: Array) -> Array:
        """Each cell's weighted squared errors, restated by `scales`, if its chance is true."""
        weights = scales * ratio(self.squares.sum(axis=1), self.mass.sum(axis=1))
        weight = weights[POSITIVE] * (1 - chances) + weights[NEGATIVE] * chances
        return scales @ self.mass * weight * chances * (1 - chances)

    def variance(self, influence: Array) -> float:
        """The variance of a figure that moves by `influence` for each unit of mass in a cell."""
        return self.sum_of_squares(influence)

    def covariance(self, influences: Array) -> Array:
        """The same for several figures, from influences as (class, cell, figure)."""
        flat = influences.reshape(self.mass.size, -1)
        return flat.T * self.squares.ravel() @ flat

    def merge(self, ends: Array) -> "Cells":
        """Merge neighbouring cells. An end may repeat, which leaves a cell empty."""
        summed = partial(sums_from, np.append(0, ends[:-1]))
        earnings = self.earnings and self.earnings.map(summed)
        return Cells(summed(self.mass), summed(self.squares), self.sampling, earnings)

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

    def money_replicates(self, seed: int, masses: Array) -> dict[str, Array]:
        """Each kind of money in the replicates that have these masses."""
        assert self.earnings is not None
        normals = Judging.ROW_VALUES.rng(seed).standard_normal(masses.shape)
        return self.earnings.replicates(self.mass, self.squares, masses, normals)

    def folds(self, rng: np.random.Generator, count: int) -> Iterator["Cells"]:
        """Deal the cases into folds at random."""
        units = np.floor(self.sizes + 0.5 + 1e-7).clip(1).astype(np.int64)
        dealt = rng.multinomial(units * (self.mass > 0), np.full(count, 1 / count))
        shares = np.moveaxis(dealt, -1, 0) / units
        money: Sequence[Earnings | None] = [None] * count
        if self.earnings is not None:
            # From a stream of its own, so that values change nobody's fold.
            aside = np.random.Generator(rng.bit_generator.jumped())  # type: ignore[attr-defined]
            money = self.earnings.dealt(self.squares, shares, aside)
        for share, earnings in zip(shares, money, strict=True):
            yield Cells(self.mass * share, self.squares * share, self.sampling, earnings)

    def without(self, fold: "Cells") -> "Cells":
        """The masses and sums of money of the other folds, for a rule to choose by."""
        mass, earnings = self.mass - fold.mass, self.earnings
        mass[mass < 1e-12 * self.mass] = 0
        if earnings is not None and fold.earnings is not None:
            own, taken = earnings.sums, fold.earnings.sums
            earnings = earnings.with_sums({k: (own[k] - taken[k]) * (mass > 0) for k in own})
        return Cells(mass, self.squares - fold.squares, self.sampling, earnings)

    def pool(self, parts: Sequence[Any], repeats: int) -> "Cells":
        """The average over repeats of parts that cover every case once in each repeat."""
        mass, squares = np.sum([(part.mass, part.squares) for part in parts], axis=0) / repeats
        earnings = self.earnings
        if earnings is not None:
            summed = added([part.earnings.amounts for part in parts])
            earnings = replace(earnings, amounts=summed.map(lambda channel: channel / repeats))
        return Cells(mass, squares, self.sampling, earnings)


@dataclass(frozen=True)
class ClusteredCells(Cells):
    """Cases that come in clusters. `members` is a sparse (cluster, class × cell) array of mass."""

    members: Any = field(kw_only=True)
    # The same for each kind of money, where rows have values of their own.
    earners: dict[str, Any] = field(kw_only=True)
    is_clustered: ClassVar[bool] = True
    resampling: ClassVar[str] = "cluster bootstrap"
    sandwich: ClassVar[str] = "cluster-robust sandwich"

    @cached_property
    def _occupied(self) -> Array:
        return np.flatnonzero(self.members.sum(axis=1))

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

    def covariance(self, influences: Array) -> Array:
        count, sums = len(self._occupied), self.members @ influences.reshape(self.mass.size, -1)
        return sums.T @ sums * ratio(count, count - 1)

    def merge(self, ends: Array) -> "ClusteredCells":
        from scipy.sparse import csr_array

        cells = self.mass.shape[1]
        target = np.searchsorted(ends, np.arange(cells), side="right")
        mapping = csr_array(
            (np.ones(2 * cells), (np.arange(2 * cells), np.append(target, target + len(ends)))),
            shape=(2 * cells, 2 * len(ends)),
        )
        earners = {kind: own @ mapping for kind, own in self.earners.items()}
        return in_clusters(super().merge(ends), self.members @ mapping, earners)

    def replicates(self, seed: int, count: int) -> Array:
        return self._resampled(self.members, seed, count)

    def money_replicates(self, seed: int, masses: Array) -> dict[str, Array]:
        return {kind: self._resampled(own, seed, len(masses)) for kind, own in self.earners.items()}

    def _resampled(self, by_cluster: Any, seed: int, count: int) -> Array:
        from scipy.sparse import csr_array

        pools = min(len(self._occupied), MOST_RESAMPLED_CLUSTERS)
        pool_of = Judging.CLUSTER_POOLS.rng(seed).permutation(len(self._occupied)) % pools
        pooling = csr_array(
            (np.ones(len(pool_of)), (pool_of, self._occupied)), shape=(pools, self.members.shape[0])
        )
        draws = (pooling @ by_cluster).T @ _multipliers(seed, pools, count)
        return draws.T.reshape(count, *self.mass.shape)

    def folds(self, rng: np.random.Generator, count: int) -> Iterator["Cells"]:
        fold_of = rng.permutation(self.members.shape[0]) % count
        for fold in range(count):
            is_in = (fold_of == fold)[:, None]
            members = self.members.multiply(is_in).tocsr()
            earners = {kind: own.multiply(is_in).tocsr() for kind, own in self.earners.items()}
            masses = self._summed(members)
            share = np.nan_to_num(ratio(masses, self.mass))
            sums = {kind: self._summed(own) for kind, own in earners.items()}
            earnings = self.earnings and self.earnings.map(share.__mul__).with_sums(sums)
            cells = Cells(masses, self.squares * share, self.sampling, earnings)
            yield in_clusters(cells, members, earners)

    def _summed(self, by_cluster: Any) -> Array:
        return by_cluster.sum(axis=0).reshape(self.mass.shape)

    def pool(self, parts: Sequence[Any], repeats: int) -> "Cells":
        members = sum(part.members for part in parts) / repeats
        earners = {k: sum(part.earners[k] for part in parts) / repeats for k in self.earners}
        return in_clusters(super().pool(parts, repeats), members, earners)


def in_clusters(cells: Cells, members: Any, earners: dict[str, Any]) -> ClusteredCells:
    plain = cells.mass, cells.squares, cells.sampling, cells.earnings
    return ClusteredCells(*plain, members=members, earners=earners)


@lru_cache(maxsize=2)
def _multipliers(seed: int, pools: int, count: int) -> Array:
    return Judging.CLUSTER_BOOTSTRAP.rng(seed).standard_exponential((pools, count))
