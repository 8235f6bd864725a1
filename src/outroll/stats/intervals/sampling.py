"""What weights and clusters do to a sample's worth, beyond the variances that it shows."""

import math
from dataclasses import dataclass

import numpy as np

from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import Amounts, Array

# A variance that rests on one heavy row is still one of many rows.
FEWEST_DEGREES = 3


@dataclass(frozen=True)
class Sampling:
    # Degrees of freedom of a variance.
    degrees: float
    # For each class, how many independent cases of equal weight it is worth ...
    sizes: Array
    # ... and the mass of a case that the sample happens to lack.
    unseen_mass: Array

    @staticmethod
    def of_rows(cells: Amounts) -> "Sampling":
        """From a tally's amounts, as (class, cell)."""
        totals = cells.total()
        masses = totals.mass.astype(np.float64)
        sizes = np.nan_to_num(ratio(masses**2, totals.squares))
        unseen_mass = np.nan_to_num(ratio(masses, sizes))
        if totals.is_even:
            return Sampling(math.inf, sizes, unseen_mass)
        shares = np.nan_to_num(ratio(cells.squares, totals.squares[:, None]))
        unevenness = (shares**2 * _fourth_powers(cells)).sum(axis=1) - 1 / totals.cases.clip(1)
        return Sampling(_degrees(math.inf, unevenness.max()), sizes, unseen_mass)

    def in_clusters(self, masses: Array, sizes: Array) -> "Sampling":
        """Given each cluster's mass as (class, cluster), and what the classes are then worth."""
        count, sizes = int(np.count_nonzero(masses.sum(axis=0))), np.nan_to_num(sizes)
        squares = [np.square(side[side > 0] / side.sum()) for side in masses if side.any()]
        unevenness = max(np.square(one).sum() / one.sum() ** 2 - 1 / len(one) for one in squares)
        unseen_mass = self.unseen_mass * np.nan_to_num(ratio(self.sizes, sizes))
        return Sampling(min(_degrees(count - 1, unevenness), self.degrees), sizes, unseen_mass)


def _fourth_powers(cells: Amounts) -> Array:
    """Each cell's Σw⁴/(Σw²)²: exact for one case, and for more as if w were gamma."""
    cases = cells.cases.clip(1)
    spread = np.nan_to_num(ratio(cells.squares * cases, cells.mass**2), nan=1) - 1
    return np.minimum((1 + 2 * spread) * (1 + 3 * spread) / (1 + spread) / cases, 1)


def _degrees(if_even: float, unevenness: float) -> float:
    """Satterthwaite's, for a variance that a few heavy units dominate."""
    if unevenness < 1e-12 or if_even <= FEWEST_DEGREES:
        return if_even
    return max(1 / (1 / if_even + float(unevenness) / 2), FEWEST_DEGREES)
