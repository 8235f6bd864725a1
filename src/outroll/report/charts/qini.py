"""The Qini curve: as data for `plot`, and in percent of a still page's chart."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outroll.evaluation.effects.effect import Effect
from outroll.report.charts import kinds
from outroll.report.charts.data import Drawing, Points
from outroll.report.charts.timeline import ticks_over
from outroll.stats.tally.tally import Array


@dataclass(frozen=True)
class QiniChart:
    effect: Effect

    @cached_property
    def _curve(self) -> dict[str, Array]:
        """Without the cuts at which a figure is undefined, since an arm is still empty."""
        curve = self.effect.curve
        keys = "flagged", "value", "low", "high", "dice"
        columns = np.array([curve[key] for key in keys], float)
        columns[2:4] = np.where(np.isnan(columns[2:4]), columns[1], columns[2:4])
        return dict(zip(keys, columns[:, ~np.isnan(columns).any(axis=0)], strict=True))

    @property
    def point(self) -> tuple[float, float]:
        """Where the threshold lies on the drawn curve."""
        share = self.effect.flagged_share
        return share, float(np.interp(share, self._curve["flagged"], self._curve["value"]))

    @cached_property
    def _span(self) -> tuple[float, float]:
        low, high = float(min(*self._curve["low"], 0)), float(max(*self._curve["high"], 0))
        room = 0.04 * (high - low) or 1.0
        return low - room, high + room

    @property
    def ticks(self) -> list[float]:
        low, high = self._span
        # As if it were shorter, since those beyond its ends are left out.
        first, second, *_ = ticks_over([0.0, (high - low) / 1.5])
        step = second - first
        return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]

    def y(self, value: float) -> float:
        low, high = self._span
        return round(100 * (high - value) / (high - low), 2)

    def line(self, key: str, step: int = 1) -> str:
        """As the `points` of an SVG shape."""
        pairs = zip(self._curve["flagged"][::step], self._curve[key][::step], strict=True)
        return " ".join(f"{100 * x:.2f},{self.y(y)}" for x, y in pairs)

    @property
    def band(self) -> str:
        return f"{self.line('high')} {self.line('low', -1)}"

    def drawing(self, whose: Points) -> Drawing:
        curve, (x, y) = self._curve, self.point
        along = {"x": curve["flagged"]}
        sets = {
            "lines": [whose | along | {"y": curve["value"]}],
            "band": [whose | along | {"y": curve["low"], "y2": curve["high"]}],
            "guides": [along | {"guide": kinds.DICE, "line": 0, "y": curve["dice"]}],
        }
        marker = whose | {"x": [x], "y": [y]}
        return Drawing(sets, {"marker": [marker]}, y_span=self._span)
