"""The bands in which a column's rows are counted, then and now.

Numbers have a band up to each edge, one above the last, and one for empty cells. A category has its
feature's codes: one for each name, one for any other value, and one for empty cells.
"""

from dataclasses import dataclass, replace

import numpy as np

from outroll.model.features import CategoryFeature, Feature, Floats
from outroll.model.profile import Counts
from outroll.stats.tally.tally import Array
from outroll.tables.bands.cutting import bands_of, clear_of_ties, closed, count_in_bands, tenths

# Up to here, a pass over the bytes for each code beats `bincount`, which widens them first.
_FEW_CODES = 16


@dataclass(frozen=True, eq=False)
class Banded:
    """A column or a score, and how many of the reference's rows lie in each of its bands."""

    feature: Feature
    edges: Floats
    before: Array
    # How many times clusters raise the variance of its counts.
    effect: float = 1.0
    # The rows in each band, where `before` counts weighted cases.
    unweighted: Array | None = None
    # Where new rows are cut, if not on the edges themselves.
    bounds: Floats | None = None

    @staticmethod
    def of(feature: Feature, counts: Counts, effect: float = 1.0) -> "Banded":
        if isinstance(feature, CategoryFeature):
            return Banded(feature, np.empty(0), np.array(counts.rows), effect)
        edges = tenths(counts.tops, counts.rows, feature.low)
        if counts.tops and feature.kind != "date":
            edges = closed(edges, feature.low, counts.tops[-1])
        bounds = clear_of_ties(edges, counts.tops, counts.rows)
        return Banded(feature, edges, _in_bands(counts, edges), effect, bounds=bounds)

    def under_weights(self, counts: Counts) -> "Banded":
        """The same bands, so that new rows need counting only once."""
        before = np.array(counts.rows) if self.is_category else _in_bands(counts, self.edges)
        return replace(self, before=before, unweighted=self.before)

    def without_idle_ends(self, now: Array) -> tuple["Banded", Array]:
        """Less an outer band that no row lies in, then or now; and the new counts to match."""
        is_kept, edges = np.ones(len(now), np.bool_), self.edges
        if len(edges) > 1 and not self.before[0] + now[0]:
            is_kept[0], edges = False, edges[1:]
        if len(edges) > 1 and not self.before[-2] + now[-2]:
            is_kept[-2], edges = False, edges[:-1]
        return replace(self, edges=edges, before=self.before[is_kept]), now[is_kept]

    @property
    def is_category(self) -> bool:
        return isinstance(self.feature, CategoryFeature)

    def count(self, values: Array) -> Array:
        """`values` are numbers, or a category's codes."""
        if not self.is_category:
            return count_in_bands(values, self.edges if self.bounds is None else self.bounds)
        if len(self.before) <= _FEW_CODES:
            return np.array([np.count_nonzero(values == code) for code in range(len(self.before))])
        return np.bincount(values, minlength=len(self.before))


def _in_bands(counts: Counts, edges: Floats) -> Array:
    bands = bands_of(np.array([*counts.tops, np.nan]), edges, "edges")
    return np.bincount(bands, counts.rows, len(edges) + 2).astype(np.int64)
