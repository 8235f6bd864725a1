"""Files or a DuckDB relation as batches."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from outroll.engines.rescan import Scanner
from outroll.machine.threads import Result
from outroll.messages.errors import InputError
from outroll.messages.progress import progress
from outroll.tables.limits import HEAD_ROWS
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import read_batches
from outroll.tables.table import Table

# A batch is cut short where its rows are wider than this, on average.
_BYTES_A_ROW = 32 * 16


@dataclass(frozen=True)
class LocalScanner(Scanner):
    """One partition, read in this process."""

    name: str
    data: Any
    options: ReadOptions
    rows: int
    batch_rows: int
    too_wide: InputError | None = None
    can_be_pickled: bool = False

    def scan(
        self, columns: Sequence[str] | None, work: Callable[[int, Iterator[Table]], Result]
    ) -> list[Result]:
        # Closed at once, since a DuckDB connection takes no query while a result is open.
        with (
            progress(f"Reading {self.name}", self.rows) as advance,
            closing(self._batches(columns, advance)) as batches,
        ):
            return [work(0, batches)]

    def _batches(
        self, columns: Sequence[str] | None, advance: Callable[[int], None]
    ) -> Generator[Table, None, None]:
        memory = max(self.batch_rows, HEAD_ROWS) * _BYTES_A_ROW
        for batch in read_batches(
            self.data, self.options, columns=columns, rows=self.batch_rows, memory=memory
        ):
            advance(len(batch))
            yield batch
