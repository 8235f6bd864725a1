"""How far one scoring's AUC lies above another's on the same rows: the paired DeLong interval."""

import math

import numpy as np

from outroll.engines.passes.ranking import rank_for_placements
from outroll.engines.passes.rows import Rows
from outroll.model.features import Floats
from outroll.stats.intervals.clusters import Clusters
from outroll.stats.intervals.delong import difference_test
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.tally.entries import Entries


class AucGap:
    def __init__(self, rows: Rows) -> None:
        weights = {} if rows.weights is None else {"weight": rows.weights / rows.weights.max()}
        self._entries = Entries(rows.is_positive, weights)
        self._totals, amounts = self._entries.totals(), self._entries.amounts()
        units = np.arange(len(rows)) if rows.clusters is None else rows.clusters
        self._clusters = Clusters(units, int(units.max()) + 1, rows.is_positive, amounts)
        self._positive_mass = rows.is_positive * amounts.mass

    def placements(self, scores: Floats) -> Floats:
        return rank_for_placements(scores, self._entries).placements(self._totals)

    def between(self, first: Floats, second: Floats, confidence: float) -> Estimate:
        """Given each scoring's placements."""
        lead = first - second
        gap = float(np.average(lead, weights=self._positive_mass))
        variance, degrees, _ = self._clusters.spread(lead - gap)
        return difference_test(gap, math.sqrt(variance), degrees, confidence, "", 1.0)[0]
