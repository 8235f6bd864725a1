"""The tally: how much of each class lies at each score, highest score first.

Its amounts come in named channels. `cases` is always there, in integers. Weights bring `mass` and
`squares`, the sums of the weights and of their squares, and values for each row bring those of
`earnings`. Engines treat all channels alike.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

POSITIVE, NEGATIVE = 0, 1
# Each class as a number, to go with an array of (class, cell).
OUTCOME = np.array([[1.0], [0.0]])


@dataclass(frozen=True)
class Amounts:
    """The channels have one shape, usually (class, ...)."""

    channels: dict[str, Array]

    @property
    def cases(self) -> Array:
        return self.channels["cases"]

    @property
    def mass(self) -> Array:
        return self.channels.get("mass", self.cases)

    @property
    def squares(self) -> Array:
        return self.channels.get("squares", self.cases)

    @property
    def is_weighted(self) -> bool:
        return "mass" in self.channels

    @property
    def is_even(self) -> bool:
        """Whether all the cases have the same weight."""
        count, weight, square = (float(one.sum()) for one in (self.cases, self.mass, self.squares))
        return math.isclose(weight**2, square * count, rel_tol=1e-11)

    def map(self, function: Callable[[Array], Array]) -> "Amounts":
        return Amounts({name: function(channel) for name, channel in self.channels.items()})

    def at(self, index: Any) -> "Amounts":
        """Index the last axis, along which `total`, `running` and `binned` work too."""
        return self.map(lambda channel: channel[..., index])

    def total(self) -> "Amounts":
        return self.map(lambda channel: channel.sum(axis=-1))

    def running(self, start: "Amounts | None" = None) -> "Amounts":
        if start is None:
            return self.map(running)
        return combined(lambda both: running(*both), [self, start])

    def binned(self, places: Array, size: int) -> "Amounts":
        """Add each entry to its place among `size`. Counts stay exact, being far under 2⁵³."""

        def sums(line: Array) -> Array:
            return np.bincount(places, line, size).astype(line.dtype)

        return self.map(lambda channel: np.apply_along_axis(sums, -1, channel))


def combined(function: Callable[..., Array], parts: Sequence[Amounts], **options: Any) -> Amounts:
    """Apply a function of a list of arrays, such as `np.stack`, to each channel."""
    names = parts[0].channels
    return Amounts({n: function([part.channels[n] for part in parts], **options) for n in names})


def added(parts: Sequence[Amounts]) -> Amounts:
    return combined(np.sum, parts, axis=0)


def running(values: Array, start: Array | int = 0) -> Array:
    """Cumulative sums along the last axis, with the starting value in front."""
    sums = np.empty((*values.shape[:-1], values.shape[-1] + 1), dtype=values.dtype)
    sums[..., 0] = start
    sums[..., 1:] = values
    return np.cumsum(sums, axis=-1, out=sums)


def sums_from(starts: Array, values: Array) -> Array:
    """The sums from each start to the next. Unlike `reduceat`, an empty stretch gives zero."""
    sums = np.zeros((*values.shape[:-1], len(starts)))
    filled = starts < np.append(starts[1:], values.shape[-1])
    sums[..., filled] = np.add.reduceat(values, starts[filled], axis=-1)
    return sums


@dataclass(frozen=True)
class Tally:
    """Cell i holds the cases from `scores[i]` up to, but not including, `scores[i - 1]`.

    So the sums over cells 0 to i are the exact counts at the threshold `scores[i]`, also after
    neighbouring cells have been merged. `merged_scores` then says how many scores each cell holds.
    """

    scores: Array
    amounts: Amounts
    merged_scores: Array | None = None

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def distinct(self) -> Array:
        """The number of distinct scores in each cell."""
        if self.merged_scores is None:
            return np.ones(len(self), dtype=np.int64)
        return self.merged_scores

    @property
    def thresholds(self) -> Array:
        """The threshold that flags no cell, one cell, two cells and so on."""
        return np.append(math.nextafter(self.scores[0], math.inf), self.scores)

    def cut(self, thresholds: Array | float) -> Any:
        """How many cells have a score at or above each threshold."""
        return len(self) - np.searchsorted(self.scores[::-1], thresholds, side="left")

    def merge(self, ends: Array) -> "Tally":
        """Merge cells so that a new one stops before each of `ends`; the last is `len(self)`."""
        starts = np.concatenate([[0], ends[:-1]])
        distinct = (
            ends - starts
            if self.merged_scores is None
            else np.add.reduceat(self.merged_scores, starts)
        )
        amounts = self.amounts.map(lambda channel: np.add.reduceat(channel, starts, axis=-1))
        return Tally(self.scores[ends - 1], amounts, distinct)

    @staticmethod
    def concatenate(parts: Sequence["Tally"]) -> "Tally":
        """Join the tallies of disjoint score ranges, highest first."""
        return Tally(
            np.concatenate([part.scores for part in parts]),
            combined(np.concatenate, [part.amounts for part in parts], axis=-1),
            np.concatenate([part.distinct for part in parts]),
        )
