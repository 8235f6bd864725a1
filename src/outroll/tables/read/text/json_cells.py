"""The cells of JSON objects. A key takes room only in the rows that have it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.options import Batching


class SparseColumn(NamedTuple):
    texts: arrow.Column
    rows: NDArray[np.int32] | None = None
    """Where the texts stand, unless every row has one."""

    def between(self, start: int, stop: int) -> arrow.Column:
        if self.rows is None:
            return self.texts[start:stop]
        first, last = np.searchsorted(self.rows, [start, stop])
        which = np.full(stop - start, -1, np.int32)
        which[self.rows[first:last] - start] = np.arange(first, last)
        return self.texts.take(arrow.only(arrow.from_numpy(which), which >= 0))


class Objects(NamedTuple):
    """Those of one run of text. A column has several parts if its key is spelled several ways."""

    columns: dict[str, list[SparseColumn]]
    places: NDArray[np.int64]
    names: Sequence[str]
    """The columns of the file so far."""


class _Stretch(NamedTuple):
    objects: Objects
    start: int
    stop: int

    def column(self, name: str) -> pa.ChunkedArray:
        spellings = [
            one.between(self.start, self.stop) for one in self.objects.columns.get(name, ())
        ]
        cells = spellings.pop() if spellings else pa.nulls(self.stop - self.start, pa.string())
        for earlier in reversed(spellings):
            cells = cells.fill_null(earlier)
        return arrow.as_arrow(cells)


class JsonRows:
    """Consecutive rows. A column is filled out when it is asked for."""

    def __init__(self, stretches: Sequence[_Stretch]) -> None:
        self._stretches = stretches
        self.columns = stretches[-1].objects.names
        self.places = np.concatenate([one.places[start:stop] for one, start, stop in stretches])

    def column(self, name: str) -> pa.ChunkedArray:
        return arrow.join_columns([stretch.column(name) for stretch in self._stretches])

    def head(self, name: str, rows: int) -> pa.ChunkedArray:
        found = []
        for stretch in self._stretches:
            found.append(
                stretch._replace(stop=min(stretch.stop, stretch.start + rows)).column(name)
            )
            if not (rows := rows - len(found[-1])):
                break
        return arrow.join_columns(found)

    def few(self, name: str, rows: NDArray[np.intp]) -> pa.ChunkedArray:
        """`rows` ascend."""
        found, before = [], 0
        for stretch in self._stretches:
            after = before + stretch.stop - stretch.start
            if len(own := rows[(rows >= before) & (rows < after)] - before):
                found += stretch.column(name).take(arrow.from_numpy(own)).chunks
            before = after
        return pa.chunked_array(found, pa.string())


def in_batches(runs: Iterable[Objects], batching: Batching | None) -> Iterator[JsonRows]:
    """All rows at once without `batching`."""
    waiting: list[_Stretch] = []
    count = size = 0
    for objects in runs:
        start, end = 0, len(objects.places)
        if batching is None:
            waiting.append(_Stretch(objects, start, end))
            continue
        held = sum(one.texts.nbytes for cells in objects.columns.values() for one in cells)
        filled_out = 4 * len(batching.columns or objects.names)
        row_bytes = held // end + filled_out
        while start < end:
            fitting = min(batching.rows - count, (batching.size - size) // row_bytes + 1)
            stop = min(end, start + fitting)
            waiting.append(_Stretch(objects, start, stop))
            count, size, start = count + stop - start, size + (stop - start) * row_bytes, stop
            if count == batching.rows or size >= batching.size:
                yield JsonRows(waiting)
                waiting, count, size = [], 0, 0
    if waiting:
        yield JsonRows(waiting)
