"""How the money in each cell varies from sample to sample, when rows have values of their own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from outroll.core.earnings import (
    FLAGGED,
    POWERS,
    STAKE,
    is_earning,
    moment,
    sums_of,
    value_bound,
)
from outroll.core.metrics import ratio
from outroll.core.tally import Amounts, Array

# A sample of skewed values mostly lacks the largest, so an unseen case lies that much further out.
BEYOND_THE_TAIL = 2.0


class Shape(NamedTuple):
    """Of the values in each cell, with the squared weights that a variance gives them."""

    mean: Array
    spread: Array
    skew: Array

    @staticmethod
    def of(amounts: Amounts, kind: str, squares: Array) -> "Shape":
        mean, second, third = (
            np.nan_to_num(ratio(amounts.channels[moment(kind, power)], squares)) for power in POWERS
        )
        variance = second - mean**2
        # Rounding error, which differs between engines, must not pass for a spread.
        spread = np.sqrt(np.where(variance > 1e-10 * second, variance, 0))
        skew = ratio(third - 3 * mean * variance - mean**3, spread**3)
        return Shape(mean, spread, np.nan_to_num(skew))

    def low_and_high(self) -> Array:
        """The two values that have this mean, spread and skew, with the tail drawn out."""
        skew = self.skew * BEYOND_THE_TAIL
        reach = np.sqrt(skew**2 + 4)
        return self.mean + self.spread * np.array([skew - reach, skew + reach]) / 2


@dataclass(frozen=True)
class Earnings:
    """The channels of money, as (class, cell)."""

    amounts: Amounts
    bound: float
    # For each kind of money, what a case that the sample lacks may be worth, as (2, class).
    unseen: dict[str, Array]

    @staticmethod
    def of(cells: Amounts) -> "Earnings | None":
        if not (kinds := sums_of(cells)):
            return None
        totals = cells.total()
        return Earnings(
            Amounts({name: own for name, own in cells.channels.items() if is_earning(name)}),
            value_bound(totals),
            {kind: Shape.of(totals, kind, totals.squares).low_and_high() for kind in kinds},
        )

    @property
    def sums(self) -> dict[str, Array]:
        return sums_of(self.amounts)

    def map(self, function: Callable[[Array], Array]) -> "Earnings":
        return replace(self, amounts=self.amounts.map(function))

    def with_sums(self, sums: dict[str, Array]) -> "Earnings":
        return replace(self, amounts=Amounts(self.amounts.channels | sums))

    def replicates(
        self, mass: Array, squares: Array, drawn: Array, normals: Array
    ) -> dict[str, Array]:
        """The sums that go with the `drawn` masses, as (replicate, class, cell).

        A sum moves with its cell's mass, and with its mean value. Under exponential weights that
        mean has a known spread and skew, so no row is needed.
        """
        size = np.nan_to_num(ratio(mass**2, squares))
        result = {}
        for kind, total in self.sums.items():
            mean, spread, skew = Shape.of(self.amounts, kind, squares)
            skew = (2 * skew * np.sqrt(size + 1) / (size + 2)).clip(-2, 2)
            moved = spread / np.sqrt(size + 1) * _skewed(normals, skew)
            result[kind] = total + mean * (drawn - mass) + drawn * moved
        return result

    def dealt(self, squares: Array, shares: Array, rng: np.random.Generator) -> list["Earnings"]:
        """Into folds with `shares` of each cell. Those of a tie get unequal stakes, by chance."""
        spread = Shape.of(self.amounts, STAKE, squares).spread
        luck = spread * np.sqrt(shares * squares) * rng.standard_normal(shares.shape)
        luck -= shares * luck.sum(axis=0)
        folds = [self.map(share.__mul__) for share in shares]
        lucky = {STAKE, FLAGGED} & set(self.sums)
        return [
            fold.with_sums({kind: fold.sums[kind] + own for kind in lucky})
            for fold, own in zip(folds, luck, strict=True)
        ]


def _skewed(normals: Array, skew: Array) -> Array:
    """Standardised gamma variates, after Wilson and Hilferty. They are smooth in `skew`."""
    root = normals - skew / 6
    step = root * skew / 6
    return root * (1 + step + step**2 / 3)
