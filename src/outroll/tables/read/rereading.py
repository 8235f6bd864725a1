"""An input's batches, for work that goes through them more than once."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import at_hand, estimate_rows, files_in, read_batches
from outroll.tables.table import Table


class Batches:
    """Text, Parquet and a database's extract are read anew each time. Of anything else the rows
    are kept if `repeats` is set: a workbook is in memory anyway, and a relation may change.
    """

    def __init__(
        self, data: Any, options: ReadOptions, rows: int, needs: Sequence[str], repeats: bool
    ) -> None:
        data, options = at_hand(data, options)
        files = files_in(data)
        self._data, self._options, self._rows, self._needs = files or data, options, rows, needs
        self._formats = {file.format() for file in files}
        self._kept: list[Table] | None = None
        if repeats and not (files and self._formats <= {"text", "parquet"}):
            self._kept = list(self)

    def __iter__(self) -> Iterator[Table]:
        if self._kept is not None:
            return iter(self._kept)
        batches = read_batches(self._data, self._options, rows=self._rows, needs=self._needs)
        return _one_ahead(batches) if self._formats == {"text"} else batches

    def estimate(self) -> int | None:
        return self.count() if self._kept else estimate_rows(self._data, self._options)

    def count(self) -> int:
        is_stated = self._formats == {"parquet"}
        return (is_stated and estimate_rows(self._data, self._options)) or sum(map(len, self))


def _one_ahead(batches: Iterator[Table]) -> Iterator[Table]:
    """The next is parsed while the caller works. A refusal still comes in its turn."""
    batch = next(batches, None)
    with ThreadPoolExecutor(1) as reader:
        while batch is not None:
            reading = reader.submit(lambda: next(batches, None))
            yield batch
            batch = reading.result()
