"""The ranges of scores into which Spark's tasks deal the rows. They are fixed before any shuffle.

A stratum is all rows, or one group. Each range of each stratum has a key, highest scores first.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from outroll.engines.spark.pieces import Parcel, Records, entries_of
from outroll.stats.tally.tally import Amounts, Array, combined

SAMPLES_A_RANGE = 64


class ScoreRanges:
    # Both (class, key), once the rows have been counted.
    amounts: Amounts
    above: Amounts

    def __init__(self, samples: Sequence[Array]) -> None:
        """A sample of each stratum's scores steers the sizes of the ranges, never a result."""
        self._bounds, ties = zip(*map(_bounds, samples), strict=True)
        self._firsts = np.cumsum([0, *map(len, ties)])
        self.strata = np.repeat(np.arange(len(ties)), np.diff(self._firsts))
        # The one score of a range that may be too large for memory, and NaN for the others.
        self.ties = np.concatenate(ties)

    def __len__(self) -> int:
        return len(self.ties)

    def is_tie(self, key: int) -> bool:
        return not np.isnan(self.ties[key])

    def count(self, stratum: int, columns: Records, score: str) -> tuple[Array, Amounts]:
        """The keys that some rows belong under, and their amounts as (class, key)."""
        entries, size = entries_of(columns), len(self._bounds[stratum]) + 1
        amounts = entries.binned(self._places(stratum, columns[score]), size)
        occupied = np.flatnonzero(amounts.cases.any(axis=0))
        return self._firsts[stratum] + occupied, amounts.at(occupied)

    def set_amounts(self, amounts: Amounts) -> None:
        strata = [amounts.at(slice(*ends)) for ends in pairwise(self._firsts)]
        above = [stratum.running().at(slice(-1)) for stratum in strata]
        self.amounts, self.above = amounts, combined(np.concatenate, above, axis=-1)

    def deal(self, stratum: int, columns: Records, score: str, spread: int | None) -> Parcel:
        """The rows under their keys.

        A tie's key is raised by `spread` times the number of keys, so that no one task gets all its
        rows. With None, one row stands for it: reducing a tie takes only its amounts.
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
