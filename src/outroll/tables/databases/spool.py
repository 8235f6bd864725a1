"""Rows on their way from or to a database, as Parquet in a temporary file that has no name."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import groupby
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from outroll.tables.databases.columns import common_type, widened
from outroll.tables.limits import HELD_BYTES, no_room_for


class Spool:
    """A column that changes its type from batch to batch gets one that holds all its cells."""

    def __init__(self, batches: Iterable[pa.Table], name: str) -> None:
        """There must be at least one batch."""
        self._turn = threading.Lock()
        pieces: list[tuple[pa.Schema, IO[bytes]]] = []
        weakref.finalize(self, _close, pieces)
        try:
            for schema, alike in groupby(batches, lambda batch: batch.schema):
                _write(pieces, schema, alike)
            if len(pieces) > 1:
                _join(pieces)
        except OSError as error:
            if error.errno is None:  # Arrow passes on a driver's errors as this.
                raise
            raise no_room_for(name, error) from None
        self.schema, self._file = pieces[0]
        self.size = self._file.seek(0, io.SEEK_END)

    def open(self) -> IO[bytes]:
        """Each reader has a position of its own."""
        return io.BufferedReader(_View(self))

    def read_at(self, position: int, size: int) -> bytes:
        with self._turn:
            self._file.seek(position)
            return self._file.read(size)

    def batches(self) -> Iterator[pa.Table]:
        return _read(self.open())


def _write(
    pieces: list[tuple[pa.Schema, IO[bytes]]], schema: pa.Schema, batches: Iterable[pa.Table]
) -> None:
    pieces.append((schema, file := tempfile.SpooledTemporaryFile(HELD_BYTES)))  # noqa: SIM115
    plain: dict[str, Any] = {"compression": "none", "use_dictionary": False}
    with pq.ParquetWriter(file, schema, write_statistics=False, **plain) as writer:
        for batch in filter(len, batches):
            writer.write_table(batch)


def _read(file: IO[bytes]) -> Iterator[pa.Table]:
    stored = pq.ParquetFile(file)
    for group in range(stored.num_row_groups):
        yield stored.read_row_group(group, use_threads=False)


def _join(pieces: list[tuple[pa.Schema, IO[bytes]]]) -> None:
    apart = pieces.copy()
    kinds = [reduce(common_type, own) for own in zip(*(s.types for s, _ in apart), strict=True)]
    schema = pa.schema(zip(apart[0][0].names, kinds, strict=True))
    batches = (
        pa.Table.from_arrays(list(map(widened, batch.columns, kinds)), schema=schema)
        for _, file in apart
        for batch in _read(file)
    )
    _write(pieces, schema, batches)
    _close(apart)
    del pieces[:-1]


def _close(pieces: list[tuple[pa.Schema, IO[bytes]]]) -> None:
    for _, file in pieces:
        file.close()


class _View(io.RawIOBase):
    def __init__(self, spool: Spool) -> None:
        self._spool, self._position = spool, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._spool.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._spool.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
