"""One seeded bootstrap, on cells instead of rows, for every figure without a closed form."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from outroll.core.metrics import Matrix
from outroll.core.streams import Judging
from outroll.core.tally import Array
from outroll.inference.cells import Cells
from outroll.inference.distributions import quantile, two_sided_p
from outroll.inference.estimate import Estimate, estimate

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
        masses, rng = self.cells.replicates(self.seed, count), Judging.UNSEEN_CASES.rng(self.seed)
        turns = np.arange(count)
        for kind, unseen_mass in enumerate(self.cells.sampling.unseen_mass):
            # Every pair of cells comes up equally often.
            places = open_cells[turns // len(open_cells) ** kind % len(open_cells)]
            masses[turns, kind, places] += unseen_mass * rng.standard_exponential(count)
        masses *= (self.cells.mass.sum() / masses.sum(axis=(1, 2)))[:, None, None]
        return masses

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
        return Matrix.of(self.draw(count, np.flatnonzero(possible)))

    def interval(self, figure: Callable[[Matrix], Any]) -> Estimate:
        return self.percentile(figure(Matrix.of(self.cells.mass)), figure(self.matrices))

    def least_of(self, figures: Callable[[Matrix], list[Any]]) -> Estimate:
        """Each end is the least of the figures' ends. Replicates of the least would run low."""
        low, high = np.min([self.ends(one) for one in figures(self.matrices)], axis=0)
        value = np.min(figures(Matrix.of(self.cells.mass)))
        return estimate(value, low, high, self.cells.resampling)
