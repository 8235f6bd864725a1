"""How the money in each cell varies from sample to sample, when rows have values of their own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from outroll.stats.tally.earnings import (
    FLAGGED,
    POWERS,
    STAKE,
    foreseen,
    is_earning,
    moment,
    sums_of,
    value_bound,
)
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import Amounts, Array

# A sample of skewed values mostly lacks the largest, so an unseen case lies at a larger skew.
STRETCH = 2.0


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

    def tail(self, luck: Array, stretch: float) -> Array:
        """For uniform `luck`, one of the two values that have this mean, spread and skew.

        The skew is multiplied by `stretch`, and the rarer value is made the commoner.
        """
        skew = self.skew * stretch
        reach = np.sqrt(skew**2 + 4)
        side = np.where(luck < (1 + skew / reach) / 2, 1, -1)
        return self.mean + self.spread * (skew + side * reach) / 2


@dataclass(frozen=True)
class Earnings:
    """The channels of money, as (class, cell)."""

    amounts: Amounts
    bound: float
    stretch: float = STRETCH

    @staticmethod
    def of(cells: Amounts) -> "Earnings | None":
        if not sums_of(cells):
            return None
        return Earnings(
            Amounts({name: own for name, own in cells.channels.items() if is_earning(name)}),
            value_bound(cells.total()),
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

    def unseen(self, squares: Array, mass: Array, luck: Array) -> dict[str, Array]:
        """What a case of that `mass`, which the sample lacks, is worth in each replicate and cell.

        It lies in the tail of its class, of its cell or of what was foreseen: the furthest out.
        """
        whole, result = self.amounts.total().at(None), {}
        for kind in self.sums:
            of_class = Shape.of(whole, kind, squares.sum(axis=-1, keepdims=True))
            of_cell = Shape.of(self.amounts, kind, squares).tail(luck, self.stretch)
            worth = of_class.tail(luck, self.stretch)
            for other in np.where(squares > 0, of_cell, np.nan), self._foreseen(kind, mass, luck):
                is_further = np.abs(other - of_class.mean) > np.abs(worth - of_class.mean)
                worth = np.where(is_further, other, worth)
            result[kind] = worth
        return result

    def _foreseen(self, kind: str, mass: Array, luck: Array) -> Array:
        """A case that makes up the squares that the probabilities promised; NaN where none does."""
        channels, name = self.amounts.channels, foreseen(kind)
        if moment(name, 0) not in channels:
            return np.array(np.nan)
        shape = Shape.of(self.amounts, name, channels[moment(name, 0)])
        lacking = channels[moment(name, 2)] - channels[moment(kind, 2)]
        limit = ratio(np.sqrt(lacking.clip(0)), mass[:, None])
        return np.where(limit > np.abs(shape.mean), shape.tail(luck, 1).clip(-limit, limit), np.nan)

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
