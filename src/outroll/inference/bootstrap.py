"""One seeded bootstrap, on cells instead of rows, for every figure without a closed form."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from outroll.core.curves import area_between, height
from outroll.core.metrics import Matrix, fallout, precision, ratio, recall
from outroll.core.outline import first_best
from outroll.core.streams import Judging
from outroll.core.tally import Array, running
from outroll.inference.cells import Cells
from outroll.inference.distributions import logit_interval, quantile, two_sided_p
from outroll.inference.estimate import Estimate, estimate

MATRIX_REPLICATES = 2000
CURVE_REPLICATES = 1000


@dataclass(frozen=True)
class Bootstrap:
    cells: Cells
    seed: int
    confidence: float

    def draw(self, count: int, unseen: Array) -> Array:
        """Replicate masses with the sample's total, as (replicate, class, cell).

        `unseen` adds that many cases, on average, to each cell. Half a case is Jeffreys' prior:
        without it an empty cell could never fill, and one flagged row would look like certainty.
        """
        masses = self.cells.replicates(self.seed, count)
        totals = self.cells.mass.sum(axis=1)
        case_mass = np.nan_to_num(ratio(totals, self.cells.class_sizes))[:, None]
        padded = np.flatnonzero(unseen)
        extra = Judging.UNSEEN_CASES.rng(self.seed).standard_gamma(
            unseen[padded], (count, 2, len(padded))
        )
        masses[..., padded] += extra * case_mass
        masses *= (totals.sum() / masses.sum(axis=(1, 2)))[:, None, None]
        return masses

    @cached_property
    def reach(self) -> float:
        """Standard deviations to either side; more than usual where clusters are few."""
        degrees = self.cells.degrees
        if degrees < 1:
            return math.nan
        return quantile(self.confidence, degrees) * math.sqrt(1 + 2 / degrees)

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
        return Matrix.of(self.draw(MATRIX_REPLICATES, np.where(possible, 0.5, 0)))

    def interval(self, figure: Callable[[Matrix], Any]) -> Estimate:
        return self.percentile(figure(Matrix.of(self.cells.mass)), figure(self.matrices))


class CurveBootstrap(Bootstrap):
    """For the figures of whole curves. The first and last cells are empty, for unseen cases."""

    @cached_property
    def matrices(self) -> Matrix:
        unseen = np.zeros(self.cells.mass.shape[1])
        unseen[[0, -1]] = 0.25
        return Matrix.along(running(self.draw(CURVE_REPLICATES, unseen)))

    @cached_property
    def rates(self) -> tuple[Array, Array]:
        return fallout(self.matrices), recall(self.matrices)

    def around(self, value: float, replicates: Array, top: float = 1.0) -> Estimate:
        """An interval around an exact figure between 0 and `top`, from its replicates' spread."""
        if not math.isfinite(value) or self.cells.class_sizes.min() <= 1 + 1e-9:
            return estimate(value)
        share, shares = value / top, (replicates / top).clip(1e-15, 1 - 1e-15)
        if min(share, 1 - share) < 1e-12:
            return self.percentile(value, replicates)
        reach = self.reach * float(np.log(shares / (1 - shares)).std())
        low, high = logit_interval(share, reach)
        return estimate(value, low * top, high * top, f"{self.cells.resampling}, logit")

    def areas(self) -> Array:
        fallouts, recalls = self.rates
        return np.einsum("ri,ri->r", np.diff(fallouts), recalls[:, 1:] + recalls[:, :-1]) / 2

    def partial_areas(self, low: float, high: float) -> Array:
        fallouts, recalls = self.rates
        needed = np.count_nonzero(fallouts.min(axis=0) < high) + 1
        return area_between(fallouts[:, :needed], recalls[:, :needed], low, high)

    def average_precisions(self, prevalence: float | None) -> Array:
        precisions = np.nan_to_num(precision(self.matrices.restated(prevalence))[:, 1:], copy=False)
        return np.einsum("ri,ri->r", np.diff(self.rates[1]), precisions)

    def largest_gap(self, value: float) -> Estimate:
        """The interval of the KS statistic. It reaches further down, as a maximum flatters."""
        if self.cells.class_sizes.min() <= 1 + 1e-9:
            return estimate(value)
        fallouts, recalls = self.rates
        gaps, seen = recalls - fallouts, Matrix.along(running(self.cells.mass))
        largest = np.abs(gaps).max(axis=1)
        where_seen = np.abs(gaps[:, first_best(np.abs(recall(seen) - fallout(seen)))])
        # The excess grows with the noise's variance to the power 2/3. Replicates have twice the
        # sample's variance, so they show only what doubling adds.
        excess = (largest - where_seen).mean() / (2 ** (2 / 3) - 1)
        reach = self.reach * largest.std()
        low, high = max(value - excess - reach, 0), min(value + reach, 1)
        return estimate(value, low, high, f"{self.cells.resampling}, bias-corrected")

    def recall_band(self, at: Array) -> Array:
        """The interval of the recall at each fallout, as (2, len(at))."""
        return self.ends(np.array([height(x, y, at) for x, y in zip(*self.rates, strict=True)]))
