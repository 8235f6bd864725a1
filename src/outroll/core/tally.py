"""The tally: how much of each class lies at each score, highest score first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.core.amounts import Amounts, Array, combined

POSITIVE, NEGATIVE = 0, 1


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
