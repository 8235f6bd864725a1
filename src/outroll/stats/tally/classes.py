"""A slice of plain rows as two sorted classes.

Most of what the reduction wants of a tally follows from where the positives fall among the
negatives, which costs much less than to merge the two.
"""

import numpy as np

from outroll.stats.kernels.sorting import distinct_ends
from outroll.stats.tally.corners import Corners
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Amounts, Array, Tally


class Side:
    """One class. A *place* is a position among its distinct scores, which ascend."""

    def __init__(self, rows: Array) -> None:
        """`rows` has each row's score, ascending."""
        self.rows = rows
        is_new = np.ones(len(rows) + 1, np.bool_)
        np.not_equal(rows[1:], rows[:-1], out=is_new[1:-1])
        self._below = None if is_new.all() else np.flatnonzero(is_new)
        distinct = rows if self._below is None else rows.take(self._below[:-1])
        self.scores: Array = distinct.astype(np.float64, copy=False)
        # The rows at each place, unless all have one.
        self.sizes = None if self._below is None else np.diff(self._below)

    def below(self, places: Array) -> Array:
        """How many rows lie below each place."""
        return places if self._below is None else self._below.take(places)

    def at(self, places: Array) -> Array:
        return self.below(places + 1) - self.below(places)

    def ranked(self, ranks: Array) -> Array:
        """The scores of the rows with these ranks from the top, where there are such rows."""
        return self.rows[-ranks[(ranks > 0) & (ranks <= len(self.rows))]]

    def around(self, scores: Array) -> Array:
        """The class's own scores at, just above and just below some others."""
        places = (self.scores.searchsorted(scores)[:, None] + np.arange(-2, 2)).ravel()
        return self.scores[places[(places >= 0) & (places < len(self.scores))]]


class Classes:
    def __init__(self, positives: Array, negatives: Array, compiled: bool = False) -> None:
        """Each class's scores, ascending."""
        self.sides = yes, no = Side(positives), Side(negatives)
        # For each place of the positives, the negatives' places below it, and at or below it.
        self._first, self._past = distinct_ends(no.scores, yes.scores, compiled)
        # The places of the positives whose score a negative has too.
        self._mixed = np.flatnonzero(self._first != self._past)

    def __len__(self) -> int:
        """The number of distinct scores."""
        return sum(len(side.scores) for side in self.sides) - len(self._mixed)

    def corners(self, above: Array) -> Corners:
        """`above` has each class's cases at higher scores."""
        yes, no = self.sides
        hits = len(yes.scores)
        if yes.sizes is None:
            positives = np.ones(hits)
            tps = np.arange(above[POSITIVE], above[POSITIVE] + hits + 1, dtype=np.float64)
        else:
            positives = yes.sizes[::-1].astype(np.float64)
            tps = np.append(0, yes.sizes[::-1]).cumsum() + float(above[POSITIVE])
        last = float(above[NEGATIVE] + len(no.rows))
        starts, ends = np.empty((2, hits + 1))
        starts[0], ends[-1] = above[NEGATIVE], last
        np.subtract(last, no.below(self._first[::-1]), out=starts[1:])
        mixed = hits - 1 - self._mixed[::-1]
        ends[:-1] = starts[1:]
        ends[mixed] -= no.at(self._first[self._mixed[::-1]])
        return Corners.of_counts(positives, tps, starts, ends, mixed)

    def tie_cubes(self) -> float:
        """The sum of t³ − t over ties."""
        yes, no = self.sides
        a, b = yes.at(self._mixed) * 1.0, no.at(self._first[self._mixed]) * 1.0
        within = sum(cubes(side.sizes) for side in self.sides if side.sizes is not None)
        return within + 3 * float((a * b * (a + b)).sum())

    def tally(self) -> Tally:
        yes, no = self.sides
        is_alone = self._first == self._past
        hits = self._first + is_alone.cumsum() - is_alone
        has_negatives = np.ones(len(self), np.bool_)
        has_negatives[hits[is_alone]] = False
        others = np.flatnonzero(has_negatives)
        scores, counts = np.empty(len(self)), np.zeros((2, len(self)), np.int64)
        for side, cells, own in zip((yes, no), (hits, others), counts, strict=True):
            scores[::-1][cells] = side.scores
            own[::-1][cells] = 1 if side.sizes is None else side.sizes
        scores += 0.0  # Turns -0.0 into 0.0.
        return Tally(scores, Amounts({"cases": counts}))

    def merged(self, alone: Array, thresholds: Array) -> Tally:
        """The tally, cut only at `thresholds` and on either side of the scores to stay `alone`."""
        yes, no = self.sides
        cuts = np.concatenate([[-np.inf, np.inf], thresholds, alone])
        # Both classes' places fall with the cut, so they stay in step when each is sorted alone.
        of_yes, of_no = (
            np.sort(np.append(own.searchsorted(cuts), own.searchsorted(alone, "right")))[::-1]
            for own in (yes.scores, no.scores)
        )
        distinct = -np.diff(of_yes + of_no - self._mixed.searchsorted(of_yes))
        kept = np.flatnonzero(distinct)
        lowest = np.full(len(kept), np.inf)
        counts = np.empty((2, len(kept)), np.int64)
        for side, places, own in zip((yes, no), (of_yes, of_no), counts, strict=True):
            own[:] = side.below(places[kept]) - side.below(places[kept + 1])
            filled = own > 0
            lowest[filled] = np.minimum(lowest[filled], side.scores[places[kept + 1][filled]])
        return Tally(lowest + 0.0, Amounts({"cases": counts}), distinct[kept])


def cubes(sizes: Array) -> float:
    """The sum of t³ − t."""
    ties = sizes[sizes > 1].astype(np.float64)
    return float((ties * ties * ties - ties).sum())
