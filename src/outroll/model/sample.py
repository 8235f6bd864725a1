"""A random sample of bounded size, from rows that come in batches."""

import numpy as np

from outroll.stats.streams import Checking
from outroll.stats.tally.tally import Array


class Sample:
    """Each row draws a number, and the lowest stay. So it is the same however rows are batched."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._rng = size, Checking.SAMPLE.rng(seed)
        self.keys = np.empty(0)
        self._kept = np.empty(0, np.bool_)
        self.columns: list[Array] = []

    def offer(self, rows: int) -> Array:
        """Which of the next rows are wanted. `add` must then be given just those."""
        return self._keep_lowest(self._rng.random(rows))

    def add(self, columns: list[Array]) -> None:
        if self.columns:
            pairs = zip(self.columns, columns, strict=True)
            columns = [np.append(old[self._kept], new) for old, new in pairs]
        self.columns = columns

    def absorb(self, other: "Sample") -> None:
        """Takes in the sample of other rows."""
        if other.columns:
            wanted = self._keep_lowest(other.keys)
            self.add([column[wanted] for column in other.columns])

    def _keep_lowest(self, more: Array) -> Array:
        earlier, keys = len(self.keys), np.append(self.keys, more)
        limit = np.partition(keys, self._size)[self._size] if len(keys) > self._size else np.inf
        is_kept = keys < limit
        self.keys, self._kept = keys[is_kept], is_kept[:earlier]
        return np.flatnonzero(is_kept[earlier:])
