"""What a whole frame says about its numbers and dates in text, for each partition to go by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from outroll.stats.tally.tally import Array
from outroll.tables.cells import arrow, missing
from outroll.tables.cells.spelling.samples import date_witnesses, number_witnesses


class Witnesses(NamedTuple):
    cells: pa.Table
    row_numbers: Array


@dataclass(frozen=True)
class Doubts:
    """The columns that are read as numbers and as dates, and the values that mean an empty cell."""

    numbers: Sequence[str]
    dates: Sequence[str] = ()
    missing: tuple[str, ...] = ()

    def witnesses_among(self, parts: Iterable[Witnesses]) -> Witnesses | None:
        """In the order of the rows. They are the same however the rows were parted."""
        found = None
        for part in parts:
            found = self._fewest(part if found is None else _joined(found, part))
        return found

    def _fewest(self, among: Witnesses) -> Witnesses:
        chosen: set[int] = set()
        for find, columns in (number_witnesses, self.numbers), (date_witnesses, self.dates):
            for column in columns:
                cells = among.cells[column]
                chosen |= find(
                    missing.without_codes(cells, self.missing) if self.missing else cells
                )
        rows = np.array(sorted(chosen), np.int64)
        return Witnesses(among.cells.take(arrow.from_numpy(rows)), among.row_numbers[rows])


def _joined(earlier: Witnesses, later: Witnesses) -> Witnesses:
    cells = pa.concat_tables([earlier.cells, later.cells])
    return Witnesses(cells, np.append(earlier.row_numbers, later.row_numbers))
