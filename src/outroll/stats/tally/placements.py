"""Placements, the one primitive of DeLong's interval and paired test.

A positive's placement is the share of negatives that it outranks; a negative's is the share of
positives that outrank it. Ties count half. Within either class the mean placement is the AUC.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from outroll.stats.tally.entries import Entries
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Amounts, Array, added


def placements(sums: Array, totals: Array) -> Array:
    """Each cell's placement as (class, cell), from the running masses around it."""
    middle = (sums[:, :-1] + sums[:, 1:]) / 2
    negatives, positives = totals[NEGATIVE], totals[POSITIVE]
    return np.stack(
        [ratio(negatives - middle[NEGATIVE], negatives), ratio(middle[POSITIVE], positives)]
    )


@dataclass(frozen=True)
class Moments:
    """Weight, mean and summed squared deviation, kept apart so that joining loses no digits."""

    weight: float = 0.0
    mean: float = 0.0
    deviation: float = 0.0

    @staticmethod
    def of(values: Array, weights: Array) -> "Moments":
        weight = float(weights.sum())
        if weight == 0:
            return Moments()
        mean = float(np.einsum("i,i", weights, values)) / weight
        centred = values - mean
        return Moments(weight, mean, float(np.einsum("i,i,i", weights, centred, centred)))

    @staticmethod
    def join(parts: Sequence["Moments"]) -> "Moments":
        between = Moments.of(np.array([p.mean for p in parts]), np.array([p.weight for p in parts]))
        within = sum(p.deviation for p in parts)
        return Moments(between.weight, between.mean, between.deviation + within)

    def around(self, centre: float) -> float:
        """The summed squared deviation from another centre."""
        return self.deviation + self.weight * (self.mean - centre) ** 2


@dataclass(frozen=True)
class PairSums:
    """Sums over rows for each pair of models, in the order of `itertools.combinations`."""

    # (pair, class): squared deviations of the difference in placement from the difference in AUC.
    deviations: Array
    # For each pair (class, 2): the amounts that only the first, and only the second, flags.
    disagreements: list[Amounts]

    @staticmethod
    def of(entries: Entries, centred: Sequence[Array], flags: Sequence[Array]) -> "PairSums":
        """Sum any set of rows, given each model's placements less its AUC, and any flags."""
        by_class = np.array([entries.is_positive, ~entries.is_positive], np.float64)
        if entries.quantities:
            by_class *= entries.amounts().squares
        deviations = []
        for a, b in combinations(centred, 2):
            squared = a - b
            squared *= squared
            deviations.append([np.einsum("i,i", squared, side) for side in by_class])
        apart = [_apart(entries, a, b) for a, b in combinations(flags, 2)]
        return PairSums(np.array(deviations), apart)

    @staticmethod
    def join(parts: Sequence["PairSums"]) -> "PairSums":
        apart = zip(*(part.disagreements for part in parts), strict=True)
        return PairSums(np.sum([p.deviations for p in parts], axis=0), list(map(added, apart)))


def _apart(entries: Entries, a: Array, b: Array) -> Amounts:
    """The amounts that only `a`, and only `b`, flags. Every comparison pays for this."""
    if entries.quantities:
        rows = np.flatnonzero(a != b)
        return entries.take(rows).binned(b[rows], 2)
    sides = a > b, b > a
    positives = np.array([np.count_nonzero(side & entries.is_positive) for side in sides])
    cases = np.array([np.count_nonzero(side) for side in sides])
    return Amounts({"cases": np.array([positives, cases - positives], np.int64)})
