"""The bands in which a column's rows are counted, then and now.

Numbers have a band up to each edge, one above the last, and one for empty cells. A category has its
feature's codes: one for each name, one for any other value, and one for empty cells.
"""

from dataclasses import dataclass

import numpy as np

from outroll.model.features import CategoryFeature, DateFeature, Floats, NumberFeature
from outroll.model.profile import Counts
from outroll.stats.tally.tally import Array

_PARTS = 10
# A value that this share of the rows have is a level, such as a rating, and no measurement.
_LEVEL = 0.1
_CHUNK_ROWS = 65_536
# Up to here, a pass over the bytes for each code beats `bincount`, which widens them first.
_FEW_CODES = 16


def tenths(counts: Counts, lowest: float | None = None) -> Floats:
    """Edges that part the counted rows in ten, as far as ties allow."""
    tops, rows = np.array(counts.tops), np.array(counts.rows[:-1], np.float64)
    if not rows.sum():
        return np.empty(0)
    shares = rows / rows.sum()
    cuts = np.searchsorted(shares.cumsum(), np.arange(1, _PARTS) / _PARTS - 1e-12)
    is_level = (shares > _LEVEL) & (rows > 1)
    # A level stands alone, or 97% of ones and 3% of zeros would be one band.
    levels = np.flatnonzero(is_level)
    edges = tops[np.unique(np.concatenate([cuts, levels, levels[levels > 0] - 1]))]
    if not is_level[-1]:
        edges = edges[edges < tops[-1]]
    if is_level[0] and tops[0] == lowest:
        edges = np.append(np.nextafter(tops[0], -np.inf), edges)
    return edges


def band_of_each(edges: Floats, numbers: Floats) -> Array:
    return np.where(np.isfinite(numbers), np.searchsorted(edges, numbers), len(edges) + 1)


def count_numbers(edges: Floats, numbers: Floats) -> Array:
    """Comparing with each edge, within the cache, is ten times as fast as looking each row up."""
    up_to = np.zeros(len(edges) + 1, np.int64)
    for start in range(0, len(numbers), _CHUNK_ROWS):
        chunk = np.ascontiguousarray(numbers[start : start + _CHUNK_ROWS])
        if not (is_filled := np.isfinite(chunk)).all():
            chunk = chunk[is_filled]
        up_to += np.array([*(np.count_nonzero(chunk <= edge) for edge in edges), len(chunk)])
    return np.diff(up_to, prepend=0, append=len(numbers))


@dataclass(frozen=True, eq=False)
class Banded:
    """A column or a score, and how many of the reference's rows lie in each of its bands."""

    feature: NumberFeature | DateFeature | CategoryFeature
    edges: Floats
    before: Array
    # How many times clusters raise the variance of its counts.
    effect: float = 1.0
    # The rows in each band, where `before` counts weighted cases.
    unweighted: Array | None = None

    @staticmethod
    def of(
        feature: NumberFeature | DateFeature | CategoryFeature,
        counts: Counts,
        effect: float = 1.0,
        edges: Floats | None = None,
    ) -> "Banded":
        if isinstance(feature, CategoryFeature):
            return Banded(feature, np.empty(0), np.array(counts.rows), effect)
        edges = tenths(counts, feature.low) if edges is None else edges
        bands = band_of_each(edges, np.array([*counts.tops, np.nan]))
        before = np.bincount(bands, counts.rows, len(edges) + 2).astype(np.int64)
        return Banded(feature, edges, before, effect)

    @property
    def is_category(self) -> bool:
        return isinstance(self.feature, CategoryFeature)

    def count(self, values: Array) -> Array:
        """`values` are numbers, or a category's codes."""
        if not self.is_category:
            return count_numbers(self.edges, values)
        if len(self.before) <= _FEW_CODES:
            return np.array([np.count_nonzero(values == code) for code in range(len(self.before))])
        return np.bincount(values, minlength=len(self.before))
