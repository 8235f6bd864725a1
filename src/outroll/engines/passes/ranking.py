"""Rows in the order of their scores, served as slices of a tally that fit the processor's cache.

Every engine ends here: with all the rows, or with one range of scores at a time.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise

import numpy as np

from outroll.machine.threads import in_threads
from outroll.stats.kernels import loops
from outroll.stats.kernels.ranges import for_kernel
from outroll.stats.kernels.sorting import (
    doubled_ranks,
    sort_by_class,
    sort_by_class_carrying,
    sort_rows,
    use_kernels,
)
from outroll.stats.tally import reduction
from outroll.stats.tally.classes import Classes
from outroll.stats.tally.entries import Entries
from outroll.stats.tally.placements import placements
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Amounts, Array, Tally, combined, running

SLICE_ROWS = 1 << 16
_LONG_SLICES_FROM_ROWS = 1_000_000


class Ranking(ABC):
    @property
    @abstractmethod
    def slice_amounts(self) -> Amounts:
        """The amounts in each slice, as (class, slice), highest scores first."""

    @abstractmethod
    def tally(self, number: int) -> Tally:
        """The tally of one slice."""

    @abstractmethod
    def split_at(self, threshold: float) -> Amounts:
        """The amounts at or above a threshold and below it, as (class, 2)."""

    def _reduce_slice(self, number: int, above: Amounts, plan: reduction.Plan) -> reduction.Summary:
        return reduction.summarise(self.tally(number), above, plan)

    def whole_tally(self) -> Tally:
        return Tally.concatenate(in_threads(self.tally, range(self.slice_amounts.cases.shape[-1])))

    def summarise(self, plan: reduction.Plan, above: Amounts | None = None) -> reduction.Summary:
        """Reduce these rows, of which there is at least one, given the amounts above them all."""
        return reduction.join(self.summaries(plan, above), plan)

    def summaries(self, plan: reduction.Plan, above: Amounts | None) -> list[reduction.Summary]:
        """One for each slice, still to be joined."""
        starts = self.slice_amounts.running(above)

        def one(number: int) -> reduction.Summary:
            return self._reduce_slice(number, starts.at(number), plan)

        return in_threads(one, range(starts.cases.shape[-1] - 1))


def rank(scores: Array, entries: Entries) -> Ranking:
    if entries.quantities:
        return OrderedRows(scores, entries)
    return SortedClasses(*sort_by_class(scores, entries.is_positive), *_ways(len(scores)))


def rank_for_placements(scores: Array, entries: Entries) -> "NumberedClasses | OrderedRows":
    if entries.quantities:
        return OrderedRows(scores, entries)
    return NumberedClasses(scores, entries.is_positive)


def _ways(rows: int) -> tuple[bool, int]:
    """Whether to use the kernels, and the stride. Long slices need many rows to fill the cores."""
    return use_kernels(rows), 2 if rows >= _LONG_SLICES_FROM_ROWS else 1


class SortedClasses(Ranking):
    """Plain rows need no index sort: each class's scores are sorted alone."""

    def __init__(self, positives: Array, negatives: Array, compiled: bool, stride: int = 1) -> None:
        """A slice has `stride` times the usual rows."""
        self._classes, self._compiled = (positives, negatives), compiled
        lowest = min(side[0] for side in self._classes if len(side))
        step = stride * SLICE_ROWS
        pivots = np.concatenate([[lowest], *(s[step::step] for s in self._classes)])
        pivots = np.unique(pivots)[::-1]
        self._bounds = np.array([[len(s), *np.searchsorted(s, pivots)] for s in self._classes])

    def _slice(self, classes: tuple[Array, Array], number: int) -> list[Array]:
        return [
            side[bounds[number + 1] : bounds[number]]
            for side, bounds in zip(classes, self._bounds, strict=True)
        ]

    def _members(self, number: int) -> Classes:
        positives, negatives = self._slice(self._classes, number)
        return Classes(positives, negatives, self._compiled)

    def _reduce_slice(self, number: int, above: Amounts, plan: reduction.Plan) -> reduction.Summary:
        return reduction.summarise_classes(self._members(number), above, plan)

    @property
    def slice_amounts(self) -> Amounts:
        return Amounts({"cases": -np.diff(self._bounds)})

    def tally(self, number: int) -> Tally:
        return self._members(number).tally()

    def split_at(self, threshold: float) -> Amounts:
        # `float` compares a float32 score as stored instead of rounding the threshold to it.
        below = [bisect_left(side, threshold, key=float) for side in self._classes]
        sides = [[len(side) - n, n] for side, n in zip(self._classes, below, strict=True)]
        return Amounts({"cases": np.array(sides)})


class NumberedClasses(SortedClasses):
    """Plain rows that carry their row numbers through the sort, for placements."""

    def __init__(self, scores: Array, is_positive: Array) -> None:
        positives, negatives = sort_by_class_carrying(scores, is_positive)
        super().__init__(positives.scores, negatives.scores, *_ways(len(scores)))
        self._rows = positives.carried, negatives.carried

    def placements(self, totals: Amounts, above: Amounts | None = None) -> Array:
        """Each row's placement, in the order the rows came in."""
        all_positives, all_negatives = totals.mass
        # What lies at or above each slice's lowest score.
        ends = self.slice_amounts.running(above).mass[:, 1:]
        result = np.empty(sum(map(len, self._rows)))
        signs, wholes = (1, -1), [2.0 * other or np.nan for other in (all_negatives, all_positives)]

        def place(number: int) -> None:
            sides, rows = self._slice(self._classes, number), self._slice(self._rows, number)
            tp, fp = ends[:, number]
            starts = 2 * (all_negatives - fp), 2 * tp
            if self._compiled:
                sides = list(map(for_kernel, sides))
                for own in POSITIVE, NEGATIVE:
                    line = starts[own], signs[own], wholes[own]
                    loops.place_rows(sides[own], sides[1 - own], rows[own], *line, result)
                return
            for own, ranks in enumerate(doubled_ranks(*sides)):
                result[rows[own]] = (starts[own] + signs[own] * ranks) / wholes[own]

        in_threads(place, range(ends.shape[-1]))
        return result


class OrderedRows(Ranking):
    """Rows in one order, with the quantities that they carry."""

    def __init__(self, scores: Array, entries: Entries) -> None:
        self._scores, self._order = sort_rows(scores)
        is_positive, *carried = in_threads(
            lambda column: column[self._order], [entries.is_positive, *entries.quantities.values()]
        )
        self._entries = Entries(is_positive, dict(zip(entries.quantities, carried, strict=True)))
        starts = np.unique(np.searchsorted(self._scores, self._scores[::SLICE_ROWS]))
        self._slices = [slice(a, b) for a, b in pairwise([*starts, len(scores)])][::-1]

    @cached_property
    def slice_amounts(self) -> Amounts:
        totals = in_threads(lambda rows: self._entries.take(rows).totals(), self._slices)
        return combined(np.stack, totals, axis=-1)

    def _tie_starts(self, rows: slice) -> Array:
        scores = self._scores[rows]
        return np.flatnonzero(np.concatenate([[True], scores[1:] != scores[:-1]]))

    def tally(self, number: int) -> Tally:
        rows = self._slices[number]
        scores, amounts = self._scores[rows], self._entries.take(rows).by_class()
        starts = self._tie_starts(rows)
        if len(starts) < len(scores):
            scores = scores[starts]
            amounts = amounts.map(lambda channel: np.add.reduceat(channel, starts, axis=-1))
        # Adding zero turns -0.0 into 0.0.
        return Tally(
            scores[::-1].astype(np.float64) + 0.0, amounts.map(lambda a: a[:, ::-1].copy())
        )

    def split_at(self, threshold: float) -> Amounts:
        cut = bisect_left(self._scores, threshold, key=float)
        return self._entries.totals_of(slice(cut, None), slice(cut))

    def placements(self, totals: Amounts, above: Amounts | None = None) -> Array:
        """Each row's placement, in the order the rows came in."""
        starts = self.slice_amounts.running(above).mass
        result = np.empty(len(self._scores))

        def place(number: int) -> None:
            rows = self._slices[number]
            sums = running(self.tally(number).amounts.mass, starts[:, number])
            placed = placements(sums, totals.mass)[:, ::-1]
            if placed.shape[1] < rows.stop - rows.start:
                ties = np.diff(self._tie_starts(rows), append=rows.stop - rows.start)
                placed = np.repeat(placed, ties, axis=1)
            result[self._order[rows]] = np.where(self._entries.is_positive[rows], *placed)

        in_threads(place, range(len(self._slices)))
        return result
