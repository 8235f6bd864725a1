"""The bootstrap for the figures of whole curves."""

import math
from functools import cached_property

import numpy as np

from outroll.stats.distributions import logit_interval
from outroll.stats.intervals.bootstrap import Bootstrap
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.tally.curves import area_between, height
from outroll.stats.tally.metrics import Matrix, Prevalence, class_scales
from outroll.stats.tally.outline import first_best
from outroll.stats.tally.tally import Array, running

CURVE_REPLICATES = 1000


class CurveBootstrap(Bootstrap):
    """The first and last cells are empty, for unseen cases.

    A figure comes as an array: first its value on the cells as they are, then its replicates.
    """

    @cached_property
    def _sums(self) -> Array:
        drawn = self.draw(CURVE_REPLICATES, np.array([0, -1]))
        return running(np.concatenate([self.cells.mass[None], drawn]))

    @property
    def matrices(self) -> Matrix:
        """Of the replicates alone."""
        return Matrix.along(self._sums[1:])

    @cached_property
    def _rates(self) -> tuple[Array, Array]:
        recalls, fallouts = np.moveaxis(self._sums / self._sums[..., -1:], 1, 0)
        return fallouts, recalls

    @property
    def _has_spread(self) -> bool:
        return bool(self.cells.class_sizes.min() > 1 + 1e-9)

    def around(self, value: float, figure: Array, top: float = 1.0) -> Estimate:
        """An interval around an exact figure between 0 and `top`."""
        if not math.isfinite(value) or not self._has_spread:
            return estimate(value)
        # Merging cells moves the figure a little, and its replicates with it.
        low, high = (self.ends(figure[1:]) + value - figure[0]).clip(0, top)
        return estimate(value, low, high, self.cells.resampling)

    def on_logit_scale(self, value: float, figure: Array) -> Estimate:
        shares = figure[1:].clip(1e-15, 1 - 1e-15)
        reach = self.reach * float(np.log(shares / (1 - shares)).std())
        return estimate(value, *logit_interval(value, reach), f"{self.cells.resampling}, logit")

    def areas(self) -> Array:
        fallouts, recalls = self._rates
        return np.einsum("ri,ri->r", np.diff(fallouts), recalls[:, 1:] + recalls[:, :-1]) / 2

    def partial_areas(self, low: float, high: float) -> Array:
        fallouts, recalls = self._rates
        needed = np.count_nonzero(fallouts.min(axis=0) < high) + 1
        return area_between(fallouts[:, :needed], recalls[:, :needed], low, high)

    def average_precisions(self, prevalence: Prevalence) -> Array:
        tp, fp = self._sums[:, 0], self._sums[:, 1]
        up, down = class_scales(tp[:, -1:], fp[:, -1:], prevalence)
        # In a replicate a positive's own weight lifts its precision, on top of the sample's bias.
        gained = np.diff(tp)
        hits = tp[:, 1:] - gained / self.cells.sizes[0].clip(1)
        hits[0] = tp[0, 1:]
        flagged = hits + fp[:, 1:] * (down / up)
        precisions = np.divide(hits, flagged, out=np.ones_like(hits), where=fp[:, 1:] > 0)
        return np.einsum("ri,ri->r", gained, precisions) / tp[:, -1]

    def largest_gap(self, value: float, by_luck: float) -> Estimate:
        """The KS statistic. A maximum flatters, and one under `by_luck` may be all flattery."""
        if not self._has_spread:
            return estimate(value)
        fallouts, recalls = self._rates
        gaps = recalls - fallouts
        cut = first_best(np.abs(gaps[0]))
        where_seen = gaps[:, cut] * (np.sign(gaps[0, cut]) or 1)
        # The excess grows with the noise's variance to the power 2/3. Replicates have twice the
        # sample's variance, so they show only what doubling adds.
        excess = (np.abs(gaps[1:]).max(axis=1) - where_seen[1:]).mean() / (2 ** (2 / 3) - 1)
        low, high = self.ends(where_seen[1:]) + value - where_seen[0]
        low = max(low - excess, 0) if value > by_luck else 0
        return estimate(
            value, low, min(high - 0.75 * excess, 1), f"{self.cells.resampling}, bias-corrected"
        )

    def recall_band(self, at: Array) -> Array:
        """The interval of the recall at each fallout, as (2, len(at))."""
        heights = [height(x, y, at) for x, y in zip(*self._rates, strict=True)]
        return self.ends(np.array(heights[1:]))
