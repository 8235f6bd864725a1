"""What a whole frame says about its numbers and dates in text, for each partition to go by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from outroll.stats.tally.tally import Array
from outroll.tables.cells import arrow, missing
from outroll.tables.cells.spelling.samples import telling_dates, telling_numbers


class TellingRows(NamedTuple):
    """The few rows that decide how all are read."""

    cells: pa.Table
    row_numbers: Array


@dataclass(frozen=True)
class Doubts:
    """The columns that are read as numbers and as dates, and the values that mean an empty cell."""

    numbers: Sequence[str]
    dates: Sequence[str] = ()
    missing: tuple[str, ...] = ()

    def telling_among(self, parts: Iterable[TellingRows]) -> TellingRows | None:
        """In the order of the rows. They are the same however the rows were parted."""
        found = None
        for part in parts:
            found = self._fewest(part if found is None else _joined(found, part))
        return found

    def _fewest(self, among: TellingRows) -> TellingRows:
        chosen: set[int] = set()
        for find, columns in (telling_numbers, self.numbers), (telling_dates, self.dates):
            for column in columns:
                cells = among.cells[column]
                chosen |= find(
                    missing.without_codes(cells, self.missing) if self.missing else cells
                )
        rows = np.array(sorted(chosen), np.int64)
        return TellingRows(among.cells.take(arrow.from_numpy(rows)), among.row_numbers[rows])


def _joined(earlier: TellingRows, later: TellingRows) -> TellingRows:
    cells = pa.concat_tables([earlier.cells, later.cells])
    return TellingRows(cells, np.append(earlier.row_numbers, later.row_numbers))
