"""Money for each row, as channels of the tally and as a matrix that knows what its cases earn.

A row earns one amount if it is `flagged` and another if it is `left`; its `stake` is the first
less the second. Where leaving earns nothing, the stake alone is kept.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from outroll.stats.tally.metrics import Matrix, Prevalence, class_scales, ratio
from outroll.stats.tally.tally import Amounts, Array

STAKE, FLAGGED, LEFT = KINDS = "stake", "flagged", "left"
POWERS = 1, 2, 3


def moment(kind: str, power: int) -> str:
    """The channel of Σw²vᵖ, which intervals rest on. That of the kind's own name is Σwv."""
    return f"{kind}^{power}"


def earning_channels(
    is_positive: Array, values: Mapping[str, Array], weights: Amounts
) -> dict[str, Array]:
    """`values` has each row's tp and fp, and its fn and tn unless both are always 0."""
    kinds = {STAKE: np.where(is_positive, values["tp"], values["fp"])}
    if "fn" in values:
        left = np.where(is_positive, values["fn"], values["tn"])
        kinds = {STAKE: kinds[STAKE] - left, FLAGGED: kinds[STAKE], LEFT: left}
    channels = {}
    for kind, value in kinds.items():
        channels[kind], product = weights.mass * value, weights.squares
        for power in POWERS:
            channels[moment(kind, power)] = product = product * value
    return channels


def foreseen(kind: str) -> str:
    """The name of that kind of money where each row counts in either class, by its probability."""
    return f"{kind}, foreseen"


def channel_count(quantities: int) -> int:
    """How many channels the values of two cells, or of all four, add."""
    return {0: 0, 2: 1, 4: len(KINDS)}[quantities] * (1 + len(POWERS))


def is_earning(channel: str) -> bool:
    return channel.startswith(KINDS)


def sums_of(amounts: Amounts) -> dict[str, Array]:
    """The summed money of each kind; empty where rows have no values of their own."""
    return {kind: amounts.channels[kind] for kind in KINDS if kind in amounts.channels}


def value_bound(totals: Amounts) -> float:
    """No class earns more than this a case, on average, whatever is flagged."""
    sizes = sum(np.sqrt(totals.channels[moment(kind, 2)]) for kind in sums_of(totals))
    return float(np.nan_to_num(ratio(sizes * np.sqrt(totals.cases), totals.mass)).max()) or 1.0


class ValuedMatrix(Matrix):
    """Beside the masses, what the cases in each cell have `earned`, and their `stakes`."""

    earned: Matrix
    stakes: Matrix
    bound: float

    @staticmethod
    def beside(masses: Matrix, sums: Mapping[str, Matrix], bound: float) -> "ValuedMatrix":
        """`sums` has each kind of money, summed over the cases of each cell."""
        flagged = sums.get(FLAGGED, sums[STAKE])
        left = sums.get(LEFT) or Matrix(*map(np.zeros_like, flagged))
        earned = Matrix(flagged.tp, flagged.fp, left.fn, left.tn)
        return ValuedMatrix._of(masses, earned, sums[STAKE], bound)

    @staticmethod
    def _of(masses: Matrix, earned: Matrix, stakes: Matrix, bound: float) -> "ValuedMatrix":
        valued = ValuedMatrix(*masses)
        valued.earned, valued.stakes, valued.bound = earned, stakes, bound
        return valued

    def at(self, cuts: Any) -> "ValuedMatrix":
        return self._of(super().at(cuts), self.earned.at(cuts), self.stakes.at(cuts), self.bound)

    def restated(self, prevalence: Prevalence) -> "ValuedMatrix":
        if prevalence is None:
            return self
        up, down = class_scales(self.positives, self.negatives, prevalence)
        masses, earned, stakes = (m.scaled(up, down) for m in (self, self.earned, self.stakes))
        return self._of(masses, earned, stakes, self.bound)


def valued_along(
    masses: Matrix, running: Mapping[str, Array], bound: float, totals: Amounts | None = None
) -> ValuedMatrix:
    """At every cut, from running sums of money as (class, cut), out of `totals` or their last."""
    sums = {}
    for kind, above in running.items():
        below = (above[:, -1] if totals is None else totals.channels[kind])[:, None] - above
        sums[kind] = Matrix(*above, *below)
    return ValuedMatrix.beside(masses, sums, bound)
