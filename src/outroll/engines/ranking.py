"""Rows in the order of their scores, served as slices of a tally that fit the processor's cache.

Every engine ends here: with all the rows, or with one range of scores at a time.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from outroll.core import fold
from outroll.core.fast.sorting import (
    doubled_ranks,
    merge_classes,
    sort_by_class,
    sort_by_class_carrying,
    sort_rows,
    use_kernels,
)
from outroll.core.fast.threads import in_threads
from outroll.core.metrics import ratio
from outroll.core.placements import placements
from outroll.core.tally import Array, Tally, class_totals, mass, row_amounts, running

SLICE_ROWS = 1 << 16


class Ranking(ABC):
    @property
    @abstractmethod
    def slice_amounts(self) -> Array:
        """The amounts in each slice, as (channel, class, slice), highest scores first."""

    @abstractmethod
    def tally(self, number: int) -> Tally:
        """The tally of one slice."""

    @abstractmethod
    def split_at(self, threshold: float) -> Array:
        """The amounts at or above a threshold and below it, as (channel, class, 2)."""

    def whole_tally(self) -> Tally:
        return Tally.concatenate(in_threads(self.tally, range(self.slice_amounts.shape[-1])))

    def summarise(self, plan: fold.Plan, above: Array | int = 0) -> fold.Summary:
        """Fold these rows, of which there is at least one, given the amounts above them all."""
        starts = running(self.slice_amounts, above)

        def one(number: int) -> fold.Summary:
            return fold.summarise(self.tally(number), starts[..., number], plan)

        return fold.join(in_threads(one, range(starts.shape[-1] - 1)), plan)


def rank(scores: Array, is_positive: Array, weights: Array | None, counts: Array | None) -> Ranking:
    if weights is None and counts is None:
        return SortedClasses(scores, is_positive)
    return OrderedRows(scores, is_positive, weights, counts)


def rank_for_placements(
    scores: Array, is_positive: Array, weights: Array | None, counts: Array | None
) -> "NumberedClasses | OrderedRows":
    if weights is None and counts is None:
        return NumberedClasses(scores, is_positive)
    return OrderedRows(scores, is_positive, weights, counts)


class SortedClasses(Ranking):
    """Plain rows need no index sort: each class's scores are sorted alone."""

    def __init__(self, scores: Array, is_positive: Array) -> None:
        self._compiled = use_kernels(len(scores))
        self._classes = self._sort(scores, is_positive)
        lowest = min(side[0] for side in self._classes if len(side))
        pivots = np.concatenate([[lowest], *(s[SLICE_ROWS::SLICE_ROWS] for s in self._classes)])
        pivots = np.unique(pivots)[::-1]
        self._pivots = pivots
        self._bounds = np.array([[len(s), *np.searchsorted(s, pivots)] for s in self._classes])

    def _sort(self, scores: Array, is_positive: Array) -> tuple[Array, Array]:
        return sort_by_class(scores, is_positive)

    def _slice(self, classes: tuple[Array, Array], number: int) -> list[Array]:
        return [
            side[bounds[number + 1] : bounds[number]]
            for side, bounds in zip(classes, self._bounds, strict=True)
        ]

    @property
    def slice_amounts(self) -> Array:
        return -np.diff(self._bounds)[None]

    def tally(self, number: int) -> Tally:
        # Only the lowest score of a slice can be a huge tie: merge one copy, and count the rest.
        sides = self._slice(self._classes, number)
        tied = [side.searchsorted(self._pivots[number], "right") for side in sides]
        positives, negatives = (side[max(n - 1, 0) :] for side, n in zip(sides, tied, strict=True))
        scores, counts = merge_classes(positives, negatives, self._compiled)
        counts[:, -1] = tied
        return Tally(scores, counts[None])

    def split_at(self, threshold: float) -> Array:
        # `float` compares a float32 score as stored instead of rounding the threshold to it.
        below = [bisect_left(side, threshold, key=float) for side in self._classes]
        return np.array([[[len(s) - n, n] for s, n in zip(self._classes, below, strict=True)]])


class NumberedClasses(SortedClasses):
    """Plain rows that carry their row numbers through the sort, for placements."""

    def _sort(self, scores: Array, is_positive: Array) -> tuple[Array, Array]:
        positives, negatives = sort_by_class_carrying(scores, is_positive)
        self._rows = positives.carried, negatives.carried
        return positives.scores, negatives.scores

    def placements(self, totals: Array, above: Array | int = 0) -> Array:
        """Each row's placement, in the order the rows came in."""
        all_positives, all_negatives = mass(totals)
        # What lies at or above each slice's lowest score.
        ends = mass(running(self.slice_amounts, above))[:, 1:]
        result = np.empty(sum(map(len, self._rows)))

        def place(number: int) -> None:
            of_positives, of_negatives = doubled_ranks(*self._slice(self._classes, number))
            positives, negatives = self._slice(self._rows, number)
            tp, fp = ends[:, number]
            result[positives] = ratio(2 * (all_negatives - fp) + of_positives, 2 * all_negatives)
            result[negatives] = ratio(2 * tp - of_negatives, 2 * all_positives)

        in_threads(place, range(ends.shape[-1]))
        return result


class OrderedRows(Ranking):
    """Rows in one order, for weights and counts."""

    def __init__(
        self, scores: Array, is_positive: Array, weights: Array | None, counts: Array | None
    ) -> None:
        self._scores, self._order = sort_rows(scores)
        columns: list[Any] = in_threads(
            lambda column: None if column is None else column[self._order],
            [is_positive, weights, counts],
        )
        self._is_positive, self._weights, self._counts = columns
        starts = np.unique(np.searchsorted(self._scores, self._scores[::SLICE_ROWS]))
        self._slices = [slice(a, b) for a, b in pairwise([*starts, len(scores)])][::-1]

    def _columns(self, rows: slice) -> tuple[Array, Array | None, Array | None]:
        return (
            self._is_positive[rows],
            None if self._weights is None else self._weights[rows],
            None if self._counts is None else self._counts[rows],
        )

    @cached_property
    def slice_amounts(self) -> Array:
        totals = in_threads(lambda rows: class_totals(*self._columns(rows)), self._slices)
        return np.stack(totals, axis=-1)

    def _tie_starts(self, rows: slice) -> Array:
        scores = self._scores[rows]
        return np.flatnonzero(np.concatenate([[True], scores[1:] != scores[:-1]]))

    def tally(self, number: int) -> Tally:
        rows = self._slices[number]
        is_positive, weights, counts = self._columns(rows)
        scores = self._scores[rows]
        amounts = row_amounts(len(scores), weights, counts)[:, None] * [is_positive, ~is_positive]
        starts = self._tie_starts(rows)
        if len(starts) < len(scores):
            scores, amounts = scores[starts], np.add.reduceat(amounts, starts, axis=-1)
        # Adding zero turns -0.0 into 0.0.
        return Tally(scores[::-1].astype(np.float64) + 0.0, amounts[..., ::-1].copy())

    def split_at(self, threshold: float) -> Array:
        cut = bisect_left(self._scores, threshold, key=float)
        sides = (slice(cut, None), slice(cut))
        return np.stack([class_totals(*self._columns(side)) for side in sides], axis=-1)

    def placements(self, totals: Array, above: Array | int = 0) -> Array:
        """Each row's placement, in the order the rows came in."""
        starts = mass(running(self.slice_amounts, above))
        result = np.empty(len(self._scores))

        def place(number: int) -> None:
            rows = self._slices[number]
            sums = running(mass(self.tally(number).amounts), starts[:, number])
            placed = placements(sums, mass(totals))[:, ::-1]
            if placed.shape[1] < rows.stop - rows.start:
                ties = np.diff(self._tie_starts(rows), append=rows.stop - rows.start)
                placed = np.repeat(placed, ties, axis=1)
            result[self._order[rows]] = np.where(self._is_positive[rows], *placed)

        in_threads(place, range(len(self._slices)))
        return result
