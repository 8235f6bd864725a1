"""A bounded sample of the encoded rows whose outcome is in, to try advice on."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from outroll.model.sample import Sample
from outroll.monitoring.survey.periods import Key
from outroll.stats.tally.tally import Array

# For each class.
_CELLS, _FEWEST_ROWS, _MOST_ROWS = 500_000, 1000, 10_000


class Known(NamedTuple):
    values: Array
    scores: Array
    is_positive: Array


class KnownRows:
    """Each class is sampled by itself, which spares a rare one and leaves an AUC as it is."""

    def __init__(self, width: int, seed: int) -> None:
        size = int(np.clip(_CELLS // max(width, 1), _FEWEST_ROWS, _MOST_ROWS))
        self._samples = {mark: Sample(size, seed) for mark in (1, 0)}
        self._numbers: dict[Key, int] = {}

    def add(
        self,
        values: Array,
        scores: Array,
        marks: Array,
        periods: Sequence[tuple[Key, Array | None]],
    ) -> None:
        numbers = np.empty(len(marks))
        for key, rows in periods:
            number = self._numbers.setdefault(key, len(self._numbers))
            numbers[slice(None) if rows is None else rows] = number
        for mark, sample in self._samples.items():
            own = np.flatnonzero(marks == mark)
            own = own[sample.offer(len(own))]
            sample.add([numbers[own], scores[own], *values.take(own, axis=1)])

    def of(self, keys: Collection[Key] | None) -> Known:
        """The rows of those periods, or of all."""
        wanted = [number for key, number in self._numbers.items() if keys is None or key in keys]
        sides = (np.array(sample.columns) for sample in self._samples.values())
        yes, no = (side.compress(np.isin(side[0], wanted), axis=1) for side in sides)
        both = np.hstack([yes, no])
        return Known(both[2:], both[1], np.repeat([True, False], [yes.shape[1], no.shape[1]]))
