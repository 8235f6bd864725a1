"""Rows as they enter a tally: the one place that says what a row carries and what it adds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from outroll.stats.tally.arms import TREATMENT, treated_channels
from outroll.stats.tally.earnings import earning_channels
from outroll.stats.tally.metrics import Matrix
from outroll.stats.tally.tally import Amounts, Array, combined

# The numbers that a row may carry beside its class and scores. Every engine moves those given.
QUANTITIES: dict[str, type[np.number]] = {"weight": np.float64, "count": np.int64}
# What the row would earn in each cell of the matrix.
VALUES = Matrix._fields
QUANTITIES |= dict.fromkeys(VALUES, np.float64)
# 1 for a row that was contacted, and 0 for one of the control group.
QUANTITIES[TREATMENT] = np.int64


@dataclass(frozen=True)
class Entries:
    is_positive: Array
    quantities: Mapping[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.is_positive)

    def take(self, index: Array | slice) -> "Entries":
        return Entries(self.is_positive[index], {n: q[index] for n, q in self.quantities.items()})

    @property
    def has_values(self) -> bool:
        return "tp" in self.quantities

    def without_values(self) -> "Entries":
        others = {name: own for name, own in self.quantities.items() if name not in VALUES}
        return Entries(self.is_positive, others)

    def amounts(self) -> Amounts:
        """What each row adds to each channel."""
        given = self.quantities
        channels = {"cases": given["count"] if "count" in given else np.ones(len(self), np.int64)}
        if "weight" in given:
            channels["mass"] = np.multiply(given["weight"], channels["cases"], dtype=np.float64)
            channels["squares"] = channels["mass"] * given["weight"]
        if self.has_values:
            channels |= earning_channels(self.is_positive, self._values(), Amounts(channels))
        if TREATMENT in given:
            channels |= treated_channels(Amounts(channels), given[TREATMENT])
        return Amounts(channels)

    def _values(self) -> Mapping[str, Array]:
        """The control group bore no cost."""
        given = self.quantities
        if TREATMENT not in given:
            return given
        spared = given["fp"] * (1 - given[TREATMENT])
        return {"tp": given["tp"] - spared, "fp": given["fp"] - spared}

    def binned(self, places: Array, size: int) -> Amounts:
        """The amounts at each of `size` places, as (class, place), given each row's."""
        amounts = self.amounts().binned(places + size * ~self.is_positive, 2 * size)
        return amounts.map(lambda sums: sums.reshape(2, size))

    def by_class(self) -> Amounts:
        """The amounts as (class, row)."""
        sides = np.stack([self.is_positive, ~self.is_positive])
        return self.amounts().map(lambda channel: channel * sides)

    def totals(self) -> Amounts:
        """The amounts of each class."""
        if self.quantities:
            return self.by_class().total()
        positives = np.count_nonzero(self.is_positive)
        return Amounts({"cases": np.array([positives, len(self) - positives], np.int64)})

    def totals_of(self, *parts: Array | slice) -> Amounts:
        """The amounts of some sets of the rows, as (class, set)."""
        return combined(np.stack, [self.take(part).totals() for part in parts], axis=-1)


def concatenated(parts: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """Named columns, one part after the other."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
