"""The corners of the ROC curve over one slice of the scores.

The curve turns only at a *hit*, a cell with a positive in it. Around the hits lie *flats*
of negatives alone, perhaps empty. Flat i leads to hit i.
"""

from dataclasses import dataclass

import numpy as np

from outroll.stats.tally.curves import area_between
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.placements import Moments
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Array, Tally, sums_from


@dataclass(frozen=True)
class Corners:
    """Masses are float64. The running ones begin with what lies above the slice."""

    # The positives at each hit.
    positives: Array
    # The true positives along each flat, and the false positives at its start and its end.
    tps: Array
    starts: Array
    ends: Array
    # The hits that hold negatives too.
    mixed: Array
    # Of the positives at each hit, and of the negatives in each flat and in each mixed hit.
    squares: tuple[Array, Array, Array]

    @staticmethod
    def of(tally: Tally, sums: Array) -> "Corners":
        """`sums` are the tally's running masses."""
        masses, squares = tally.amounts.mass, tally.amounts.squares
        hits = np.flatnonzero(masses[POSITIVE] != 0)
        firsts, lasts = np.append(0, hits + 1), np.append(hits, len(tally))
        mixed = np.flatnonzero(masses[NEGATIVE].take(hits) != 0)
        # Integers are summed before they are widened: that is exact, and several times as fast.
        tps, starts = sums.take(firsts, axis=1).astype(np.float64, copy=False)
        ends = sums[NEGATIVE].take(lasts).astype(np.float64, copy=False)
        positives = masses[POSITIVE].take(hits).astype(np.float64, copy=False)
        if not tally.amounts.is_weighted:
            return Corners.of_counts(positives, tps, starts, ends, mixed)
        turns = np.stack([firsts, lasts], axis=1).ravel()[:-1]
        in_flats = sums_from(turns, squares[NEGATIVE])[::2]
        own = squares[POSITIVE].take(hits), in_flats, squares[NEGATIVE].take(hits[mixed])
        return Corners(positives, tps, starts, ends, mixed, own)

    @staticmethod
    def of_counts(
        positives: Array, tps: Array, starts: Array, ends: Array, mixed: Array
    ) -> "Corners":
        squares = positives, ends - starts, starts[mixed + 1] - ends[mixed]
        return Corners(positives, tps, starts, ends, mixed, squares)

    def wins_and_placements(self, totals: Array) -> tuple[float, tuple[Moments, Moments]]:
        tps, mixed = self.tps, self.mixed
        outranked = totals[NEGATIVE] - self.ends[:-1]
        outranked[mixed] = totals[NEGATIVE] - (self.ends[mixed] + self.starts[mixed + 1]) / 2
        placed = (
            ratio(outranked, totals[NEGATIVE]),
            ratio(tps, totals[POSITIVE]),
            ratio(tps[mixed] + tps[mixed + 1], 2 * totals[POSITIVE]),
        )
        of_positives, *of_negatives = map(Moments.of, placed, self.squares)
        wins = float(np.einsum("i,i", self.positives, outranked))
        return wins, (of_positives, Moments.join(of_negatives) if len(mixed) else of_negatives[0])

    def precisions(self, scales: Array) -> float:
        """The sum of the precision at each positive."""
        tp, fp = self.tps[1:] * scales[POSITIVE], self.starts[1:] * scales[NEGATIVE]
        fp += tp
        tp /= fp
        return float(np.einsum("i,i", self.positives, tp))

    def largest_gap(self, totals: Array) -> float:
        """Between recall and fallout, either way."""
        recalls = ratio(self.tps, totals[POSITIVE])
        ahead = (recalls - ratio(self.starts, totals[NEGATIVE])).max()
        return float(np.maximum(ahead, (ratio(self.ends, totals[NEGATIVE]) - recalls).max()))

    def wins_between(self, low: float, high: float) -> float:
        """The area under the curve from `low` to `high` false positives."""
        if self.ends[-1] <= low or self.starts[0] >= high:
            return 0.0
        widths = self.ends.clip(low, high) - self.starts.clip(low, high)
        wins = float(np.einsum("i,i", widths, self.tps))
        if not len(mixed := self.mixed):
            return wins
        fps = np.array([self.ends[mixed], self.starts[mixed + 1]])
        tps = np.array([self.tps[mixed], self.tps[mixed + 1]])
        return wins + float(area_between(fps.T, tps.T, low, high).sum())
