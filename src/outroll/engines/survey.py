"""What one pass learns about rows that it cannot keep."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from outroll.engines.base import Census
from outroll.engines.passes.grade_sums import GradeSums
from outroll.engines.passes.rows import Rows
from outroll.machine.chunks import chunks
from outroll.stats.tally.tally import Array
from outroll.tables.cells.categories import category_key

_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Survey:
    """The census of the rows kept, for each group's key and for all rows under None."""

    censuses: dict[str | None, Census] = field(default_factory=dict)
    checksum: int = 0
    # Likewise, where the rows have grades.
    grades: dict[str | None, GradeSums] = field(default_factory=dict)

    def rows(self, key: str | None = None) -> int:
        return self.censuses[key].rows if key in self.censuses else 0

    def add(self, rows: Rows) -> None:
        if not len(rows):
            return
        self.checksum += checksum(rows)
        for key, members in [(None, rows), *split_by_group(rows)]:
            self._include(key, Census.of(members.entries, members.scores))
            if members.grades is not None:
                self._include_grades(key, GradeSums.of(members))

    @staticmethod
    def join(parts: Iterable["Survey"]) -> "Survey":
        whole = Survey()
        for part in parts:
            whole.checksum += part.checksum
            for key, census in part.censuses.items():
                whole._include(key, census)
            for key, sums in part.grades.items():
                whole._include_grades(key, sums)
        return whole

    def _include_grades(self, key: str | None, sums: GradeSums) -> None:
        earlier = self.grades.get(key)
        self.grades[key] = sums if earlier is None else GradeSums.join([earlier, sums])

    def _include(self, key: str | None, census: Census) -> None:
        earlier = self.censuses.get(key)
        self.censuses[key] = census if earlier is None else Census.join([earlier, census])


def split_by_group(
    rows: Rows, key: Callable[[str], str] = category_key
) -> Iterator[tuple[str, Rows]]:
    """The key and the rows, in their order, of each group that has any."""
    if rows.groups is None:
        return
    codes, names = rows.groups.codes.astype(np.uint16), rows.groups.names
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(np.bincount(codes, minlength=len(names)))
    ungrouped = replace(rows, groups=None)
    for name, members in zip(names, np.split(order, ends[:-1]), strict=True):
        if len(members):
            yield key(name), ungrouped.take(members)


def checksum(rows: Rows) -> int:
    """The sum of a hash of each row. Modulo 2⁶⁴ it is the same in any order and any batches."""
    numbers = [*rows.scores.values(), *rows.quantities.values()]
    if rows.groups is not None:
        keys = [zlib.crc32(category_key(name).encode()) for name in rows.groups.names]
        numbers.append(np.array(keys, np.uint64)[rows.groups.codes])
    total = 0
    for chunk in chunks(slice(0, len(rows))):
        hashes: Array = rows.is_positive[chunk] * _ODD
        for column in numbers:
            hashes ^= column[chunk].view(np.uint64)
            hashes *= _ODD
            hashes ^= hashes >> 32
        total += int(hashes.sum())
    return total
