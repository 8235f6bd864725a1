"""One seeded bootstrap, on cells instead of rows, for every figure without a closed form."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from outroll.stats.distributions import quantile, two_sided_p
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.streams import Judging
from outroll.stats.tally.earnings import ValuedMatrix
from outroll.stats.tally.metrics import Matrix
from outroll.stats.tally.tally import Array

MATRIX_REPLICATES = 2000


@dataclass(frozen=True)
class Bootstrap:
    cells: Cells
    seed: int
    confidence: float

    def draw(self, count: int, open_cells: Array) -> Array:
        """Replicate masses with the sample's total, as (replicate, class, cell).

        Each class gets one unseen case, in any one of `open_cells`. Without it an empty cell could
        never fill, and one flagged row would look like certainty. For a proportion this gives the
        mid-p interval.
        """
        masses = self.cells.replicates(self.seed, count)
        self._add_unseen(masses, open_cells)
        masses *= self._to_total(masses)
        return masses

    def draw_with_money(self, count: int, open_cells: Array) -> tuple[Array, dict[str, Array]]:
        """The same masses, and each kind of money in them."""
        assert self.cells.earnings is not None
        masses = self.cells.replicates(self.seed, count)
        sums, unseen = self.cells.money_replicates(self.seed, masses), np.zeros_like(masses)
        self._add_unseen(unseen, open_cells)
        luck = Judging.UNSEEN_VALUES.rng(self.seed).random((count, 2, 1))
        worth = self.cells.earnings.unseen(
            self.cells.squares, self.cells.sampling.unseen_mass, luck
        )
        sums = {kind: own + unseen * worth[kind] for kind, own in sums.items()}
        masses += unseen
        scale = self._to_total(masses)
        return masses * scale, {kind: own * scale for kind, own in sums.items()}

    def _add_unseen(self, masses: Array, open_cells: Array) -> None:
        turns, rng = np.arange(len(masses)), Judging.UNSEEN_CASES.rng(self.seed)
        for kind, unseen_mass in enumerate(self.cells.sampling.unseen_mass):
            # Every pair of cells comes up equally often.
            places = open_cells[turns // len(open_cells) ** kind % len(open_cells)]
            masses[turns, kind, places] += unseen_mass * rng.standard_exponential(len(turns))

    def _to_total(self, masses: Array) -> Array:
        return (self.cells.mass.sum() / masses.sum(axis=(1, 2)))[:, None, None]

    @cached_property
    def reach(self) -> float:
        """Standard deviations to either side; more than usual where clusters are few."""
        degrees = self.cells.degrees
        if not self.cells.can_be_resampled:
            return math.nan
        shrinkage = math.sqrt(1 + 2 / degrees) if self.cells.is_clustered else 1
        return quantile(self.confidence, degrees) * shrinkage

    def ends(self, replicates: Array) -> Array:
        """The percentile interval along the first axis."""
        if math.isnan(self.reach):
            return np.full((2, *replicates.shape[1:]), np.nan)
        beyond = int(two_sided_p(self.reach) / 2 * (len(replicates) - 1) + 1e-9)
        ordered = np.sort(replicates, axis=0)
        return np.where(np.isnan(ordered[-1]), np.nan, ordered[[beyond, -1 - beyond]])

    def percentile(self, value: Any, replicates: Array) -> Estimate:
        low, high = self.ends(replicates)
        return estimate(value, low, high, self.cells.resampling)


@dataclass(frozen=True)
class MatrixBootstrap(Bootstrap):
    """For the figures of one confusion matrix. If `blind`, an empty column must stay empty."""

    blind: bool = False

    @cached_property
    def matrices(self) -> Matrix:
        possible = self.cells.mass.any(axis=0) | (not self.blind)
        # Some replicates must lie beyond either end.
        wanted = 10 / max(two_sided_p(self.reach), 1e-9) if self.reach > 0 else 0
        count = min(max(MATRIX_REPLICATES, int(wanted)), 4 * MATRIX_REPLICATES)
        return self._drawn(count, np.flatnonzero(possible))

    def _drawn(self, count: int, open_cells: Array) -> Matrix:
        return Matrix.of(self.draw(count, open_cells))

    def for_money(self) -> "MatrixBootstrap":
        """One whose matrices can be priced. Rates do not pay for drawing the rows' values."""
        if self.cells.earnings is None:
            return self
        return _ValuedBootstrap(self.cells, self.seed, self.confidence, self.blind)

    def interval(self, figure: Callable[[Matrix], Any]) -> Estimate:
        return self.percentile(figure(self.cells.matrix()), figure(self.matrices))

    def least_of(self, figures: Callable[[Matrix], list[Any]]) -> Estimate:
        """Each end is the least of the figures' ends. Replicates of the least would run low."""
        low, high = np.min([self.ends(one) for one in figures(self.matrices)], axis=0)
        value = np.min(figures(self.cells.matrix()))
        return estimate(value, low, high, self.cells.resampling)


class _ValuedBootstrap(MatrixBootstrap):
    def _drawn(self, count: int, open_cells: Array) -> Matrix:
        assert self.cells.earnings is not None
        masses, sums = self.draw_with_money(count, open_cells)
        by_cell = {kind: Matrix.of(own) for kind, own in sums.items()}
        return ValuedMatrix.beside(Matrix.of(masses), by_cell, self.cells.earnings.bound)
