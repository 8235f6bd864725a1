"""The ranges of scores into which Spark's tasks deal the rows. They are fixed before any shuffle.

A stratum is all rows, or one group. Each range of each stratum has a key, highest scores first.
"""

from collections.abc import Sequence

import numpy as np

from outroll.core.tally import Array, row_amounts, running
from outroll.engines.spark.pieces import Columns, Parcel, amount_columns

SAMPLES_A_RANGE = 64


class ScoreRanges:
    def __init__(self, samples: Sequence[Array]) -> None:
        """A sample of each stratum's scores steers the sizes of the ranges, never a result."""
        self._bounds, ties = zip(*map(_bounds, samples), strict=True)
        self._firsts = np.cumsum([0, *map(len, ties)])
        self.strata = np.repeat(np.arange(len(ties)), np.diff(self._firsts))
        # The one score of a range that may be too large for memory, and NaN for the others.
        self.ties = np.concatenate(ties)
        # Both (key, channel, class), once the rows have been counted.
        self.amounts = self.above = np.empty(0)

    def __len__(self) -> int:
        return len(self.ties)

    def is_tie(self, key: int) -> bool:
        return not np.isnan(self.ties[key])

    def count(self, stratum: int, columns: Columns, score: str) -> tuple[Array, Array]:
        """The keys that some rows belong under, and their amounts as (key, channel, class)."""
        is_positive, weights, counts = amount_columns(columns)
        cells = 2 * self._places(stratum, columns[score]) + ~is_positive
        size = 2 * (len(self._bounds[stratum]) + 1)
        channels = row_amounts(len(cells), weights, counts)
        amounts = np.stack([np.bincount(cells, c, size).reshape(-1, 2) for c in channels], axis=1)
        occupied = np.flatnonzero(amounts[:, 0].any(axis=1))
        return self._firsts[stratum] + occupied, amounts[occupied].astype(channels.dtype)

    def set_amounts(self, amounts: Array) -> None:
        parts = np.split(np.moveaxis(amounts, 0, -1), self._firsts[1:-1], axis=-1)
        above = np.concatenate([running(part)[..., :-1] for part in parts], axis=-1)
        self.amounts, self.above = amounts, np.moveaxis(above, -1, 0)

    def deal(self, stratum: int, columns: Columns, score: str, spread: int | None) -> Parcel:
        """The rows under their keys.

        A tie's key is raised by `spread` times the number of keys, so that no one task gets all its
        rows. With None, one row stands for it: folding a tie takes only its amounts.
        """
        places = self._places(stratum, columns[score])
        keys = np.arange(self._firsts[stratum], self._firsts[stratum + 1])
        order = np.argsort(places.astype(np.min_scalar_type(len(keys))), kind="stable")
        sizes, is_tie = np.bincount(places, minlength=len(keys)), ~np.isnan(self.ties[keys])
        if spread is not None:
            keys = keys + is_tie * spread * len(self)
        elif is_tie.any():
            kept = ~np.repeat(is_tie, sizes)
            kept[(np.cumsum(sizes) - 1)[sizes > 0]] = True
            order, sizes = order[kept], np.where(is_tie, sizes.clip(max=1), sizes)
        return Parcel.of_rows(keys, sizes, {name: c[order] for name, c in columns.items()})

    def _places(self, stratum: int, scores: Array) -> Array:
        bounds = self._bounds[stratum]
        return len(bounds) - np.searchsorted(bounds, scores, side="right")


def _bounds(sample: Array) -> tuple[Array, Array]:
    """Each range's lowest possible score, ascending; and from the top, each range's tied score."""
    ordered = np.sort(sample) + 0.0
    scores, counts = np.unique(ordered, return_counts=True)
    tied = scores[counts >= SAMPLES_A_RANGE // 4]
    with np.errstate(over="ignore"):
        after_ties = np.nextafter(tied, np.inf)
    bounds = np.unique([*ordered[SAMPLES_A_RANGE::SAMPLES_A_RANGE], *tied, *after_ties])
    ties = np.where(np.isin(bounds, tied), bounds, np.nan)
    return bounds, np.append(ties[::-1], np.nan)
