"""The bands in which a column's rows are counted, then and now.

Numbers have a band up to each edge, one above the last, and one for empty cells. A category has its
feature's codes: one for each name, one for any other value, and one for empty cells.
"""

from dataclasses import dataclass

import numpy as np

from outroll.model.features import CategoryFeature, Feature, Floats
from outroll.model.profile import Counts
from outroll.stats.tally.tally import Array
from outroll.tables.bands.cutting import bands_of, count_in_bands, tenths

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

    @staticmethod
    def of(
        feature: Feature,
        counts: Counts,
        effect: float = 1.0,
        edges: Floats | None = None,
    ) -> "Banded":
        if isinstance(feature, CategoryFeature):
            return Banded(feature, np.empty(0), np.array(counts.rows), effect)
        edges = tenths(counts.tops, counts.rows, feature.low) if edges is None else edges
        bands = bands_of(np.array([*counts.tops, np.nan]), edges, "edges")
        before = np.bincount(bands, counts.rows, len(edges) + 2).astype(np.int64)
        return Banded(feature, edges, before, effect)

    @property
    def is_category(self) -> bool:
        return isinstance(self.feature, CategoryFeature)

    def count(self, values: Array) -> Array:
        """`values` are numbers, or a category's codes."""
        if not self.is_category:
            return count_in_bands(values, self.edges)
        if len(self.before) <= _FEW_CODES:
            return np.array([np.count_nonzero(values == code) for code in range(len(self.before))])
        return np.bincount(values, minlength=len(self.before))
