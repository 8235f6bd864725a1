"""Sorted runs on disk, read back as ranges of scores that each fit in memory.

Cuts are found in the sorted runs themselves, so no order or skew of the input can overfill a range.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from outroll.engines.disk.spill import SpillFile
from outroll.stats.tally.entries import QUANTITIES, Entries
from outroll.stats.tally.tally import Array

# Every so-manieth score stays in memory, so that finding a cut takes one small read.
FENCE_ROWS = 4096
# For the paired test, `rows` has each row's number within its run.
COLUMN_TYPES = {"scores": np.float64, "rows": np.uint32, "placements": np.float64} | QUANTITIES


class Segment:
    """One class of one run, by ascending score."""

    __slots__ = ("_fences", "_file", "_offsets", "is_positive", "size")

    def __init__(self, file: SpillFile, is_positive: bool, columns: Mapping[str, Array]) -> None:
        self.is_positive, self.size = is_positive, len(columns["scores"])
        self._file, self._fences = file, columns["scores"][::FENCE_ROWS].copy()
        self._offsets = {
            name: file.append(np.ascontiguousarray(values, COLUMN_TYPES[name]))
            for name, values in columns.items()
        }
        if "rows" in columns:
            size = self.size * np.dtype(COLUMN_TYPES["placements"]).itemsize
            self._offsets["placements"] = file.reserve(size)

    def has(self, column: str) -> bool:
        return column in self._offsets

    def read(self, column: str, start: int, stop: int) -> Array:
        values = np.empty(stop - start, COLUMN_TYPES[column])
        self.read_into(column, start, values)
        return values

    def read_into(self, column: str, start: int, values: Array) -> None:
        self._file.read_into(self._offsets[column] + start * values.itemsize, values)

    def write(self, column: str, start: int, values: Array) -> None:
        self._file.write(self._offsets[column] + start * values.itemsize, values)

    def locate(self, score: float, side: Literal["left", "right"]) -> int:
        """Like `np.searchsorted`."""
        fence = int(self._fences.searchsorted(score, side))
        if not fence:
            return 0
        start = (fence - 1) * FENCE_ROWS
        between = self.read("scores", start, min(start + FENCE_ROWS, self.size))
        return start + int(between.searchsorted(score, side))


class Extent(NamedTuple):
    segment: Segment
    start: int
    stop: int


@dataclass(frozen=True)
class Stretch:
    """Some rows of some segments. `tie` is their score if they are known to share one."""

    extents: Sequence[Extent]
    tie: float | None = None

    @staticmethod
    def of(segments: Sequence[Segment]) -> "Stretch":
        return Stretch([Extent(segment, 0, segment.size) for segment in segments])

    def __len__(self) -> int:
        return sum(self._sizes)

    @property
    def quantities(self) -> list[str]:
        return list(filter(self.extents[0].segment.has, QUANTITIES))

    def entries(self) -> Entries:
        is_positive = np.repeat([one.segment.is_positive for one in self.extents], self._sizes)
        return Entries(is_positive, {name: self.read(name) for name in self.quantities})

    def of_class(self, is_positive: bool) -> "Stretch":
        return Stretch([one for one in self.extents if one.segment.is_positive == is_positive])

    def read(self, column: str) -> Array:
        values, done = np.empty(len(self), COLUMN_TYPES[column]), 0
        for segment, start, stop in self.extents:
            segment.read_into(column, start, values[done : done + stop - start])
            done += stop - start
        return values

    def write(self, column: str, values: Array) -> None:
        done = 0
        for segment, start, stop in self.extents:
            segment.write(column, start, values[done : done + stop - start])
            done += stop - start

    def ranges(self, most_rows: int) -> Iterator["Stretch"]:
        """Disjoint ranges of scores, highest first. Only a tie has more than `most_rows` rows."""
        if self.tie is not None or len(self) <= most_rows:
            yield self
            return
        pivot = self._pivot()
        starts = [extent.start for extent in self.extents]
        stops = [extent.stop for extent in self.extents]
        lows = [extent.segment.locate(pivot, "left") for extent in self.extents]
        if 8 * (sum(lows) - sum(starts)) >= len(self):
            parts = [self._between(lows, stops), self._between(starts, lows)]
        else:
            # A quarter of the rows lie at or below the pivot, so an eighth are tied with it.
            highs = [extent.segment.locate(pivot, "right") for extent in self.extents]
            tie = self._between(lows, highs, pivot)
            parts = [self._between(highs, stops), tie, self._between(starts, lows)]
        for part in filter(len, parts):
            yield from part.ranges(most_rows)

    @property
    def _sizes(self) -> list[int]:
        return [stop - start for _, start, stop in self.extents]

    def _pivot(self) -> float:
        """The weighted median of the extents' medians."""
        middles = [(segment, (start + stop) // 2) for segment, start, stop in self.extents]
        medians = np.concatenate([segment.read("scores", at, at + 1) for segment, at in middles])
        order = np.argsort(medians)
        reached = np.cumsum(np.array(self._sizes)[order])
        return float(medians[order[np.searchsorted(reached, reached[-1] / 2)]]) + 0.0

    def _between(self, starts: list[int], stops: list[int], tie: float | None = None) -> "Stretch":
        bounds = zip(self.extents, starts, stops, strict=True)
        return Stretch([Extent(e.segment, a, b) for e, a, b in bounds if a < b], tie)
