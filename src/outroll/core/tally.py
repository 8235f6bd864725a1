"""The tally: how much of each class lies at each score, highest score first.

Amounts are arrays of shape (channel, class, ...). Without weights there is one channel of integer
counts. With weights there are three: cases, summed weights ("mass") and summed squared weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

POSITIVE, NEGATIVE = 0, 1


def cases(amounts: Array) -> Array:
    return amounts[0]


def mass(amounts: Array) -> Array:
    return amounts[len(amounts) // 2]


def squares(amounts: Array) -> Array:
    return amounts[-1]


def is_even(totals: Array) -> bool:
    """Whether all the cases behind some totals have the same weight."""
    count, weight, square = (float(part(totals).sum()) for part in (cases, mass, squares))
    return math.isclose(weight**2, square * count, rel_tol=1e-11)


def row_amounts(rows: int, weights: Array | None, counts: Array | None) -> Array:
    """What each row adds to a tally, as (channel, row)."""
    copies = np.ones(rows, dtype=np.int64) if counts is None else counts
    if weights is None:
        return copies[None]
    row_mass = np.multiply(weights, copies, dtype=np.float64)
    return np.stack([copies, row_mass, row_mass * weights])


def class_totals(is_positive: Array, weights: Array | None, counts: Array | None) -> Array:
    """The amounts of some rows, as (channel, class)."""
    if weights is None and counts is None:
        positives = np.count_nonzero(is_positive)
        return np.array([[positives, len(is_positive) - positives]], dtype=np.int64)
    amounts = row_amounts(len(is_positive), weights, counts)
    return np.stack([(amounts * side).sum(axis=1) for side in (is_positive, ~is_positive)], axis=1)


def running(amounts: Array, start: Array | int = 0) -> Array:
    """Cumulative sums along the last axis, with the starting value in front."""
    sums = np.empty((*amounts.shape[:-1], amounts.shape[-1] + 1), dtype=amounts.dtype)
    sums[..., 0] = start
    sums[..., 1:] = amounts
    return np.cumsum(sums, axis=-1, out=sums)


@dataclass(frozen=True)
class Tally:
    """Cell i holds the cases from `scores[i]` up to, but not including, `scores[i - 1]`.

    So the sums over cells 0 to i are the exact counts at the threshold `scores[i]`, also after
    neighbouring cells have been merged. `merged_scores` then says how many scores each cell holds.
    """

    scores: Array
    amounts: Array
    merged_scores: Array | None = None

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def distinct(self) -> Array:
        """The number of distinct scores in each cell."""
        if self.merged_scores is None:
            return np.ones(len(self), dtype=np.int64)
        return self.merged_scores

    @property
    def thresholds(self) -> Array:
        """The threshold that flags no cell, one cell, two cells and so on."""
        return np.append(math.nextafter(self.scores[0], math.inf), self.scores)

    def cut(self, thresholds: Array | float) -> Any:
        """How many cells have a score at or above each threshold."""
        return len(self) - np.searchsorted(self.scores[::-1], thresholds, side="left")

    def merge(self, ends: Array) -> "Tally":
        """Merge cells so that a new one stops before each of `ends`; the last is `len(self)`."""
        starts = np.concatenate([[0], ends[:-1]])
        distinct = (
            ends - starts
            if self.merged_scores is None
            else np.add.reduceat(self.merged_scores, starts)
        )
        return Tally(
            self.scores[ends - 1], np.add.reduceat(self.amounts, starts, axis=-1), distinct
        )

    @staticmethod
    def concatenate(parts: Sequence["Tally"]) -> "Tally":
        """Join the tallies of disjoint score ranges, highest first."""
        return Tally(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.amounts for part in parts], axis=-1),
            np.concatenate([part.distinct for part in parts]),
        )
