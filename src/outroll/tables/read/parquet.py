"""Parquet files. Only the columns that are asked for are read."""

import sys
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.messages.places import row_of
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.conventions import DECIMAL_COMMAS, new_conventions
from outroll.tables.limits import HEAD_BYTES, HEAD_ROWS, check_width
from outroll.tables.names import distinct_names, matching, tidy
from outroll.tables.options import Batching, ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.files import File, damaged

# A cell of up to this many bytes is not worth a closer look.
SHORT_CELL = 256
_BUFFER_BYTES = 1 << 20
_SEARCHED_ROWS, _SAMPLED_ROWS = 1 << 17, 1024
# Text and lists show their size only once they are decoded. So a batch of them starts small and
# grows while it fits, but not so far that longer cells further down would come all at once.
_FIRST_STEP, _GROWTH, _LONGEST_STEP = 16, 8, 8192
# A dictionary grows as its row group is read. Up to this size on disk, that does not matter.
_SMALL_DICTIONARY = 4 << 20
# Most writers close a page that is full only after a multiple of this many values.
_LEAST_PAGE_ROWS = 1024


class Parquet:
    def __init__(self, file: File, options: ReadOptions) -> None:
        self._file = file
        self._unpacked = None
        if file.is_packed():
            weakref.finalize(self, (copy := file.seekable()).close)
            self._unpacked = pa.PythonFile(copy, "r")
        with self._open() as reader:
            self.metadata, self._schema = reader.metadata, reader.schema_arrow
            # A nested column is stored as one for each of its leaves.
            self._leaves: dict[str, list[int]] = defaultdict(list)
            for leaf, path in enumerate(reader.reader.column_paths):
                self._leaves[path[0]].append(leaf)
        groups = map(self.metadata.row_group, range(self.metadata.num_row_groups))
        self._starts = np.cumsum([0, *(group.num_rows for group in groups)]).tolist()
        self._groups = range(len(self._starts) - 1)
        commas = DECIMAL_COMMAS in (self._schema.metadata or {})
        self._conventions = new_conventions(
            options.decimal or ("," if commas else None), options.dates
        )
        stored = self._schema.names
        check_width(len(stored), file.name)
        if len(set(stored)) < len(stored):
            raise InputError("repeated-parquet-column", file=file.name)
        names, self._findings = distinct_names(list(map(tidy, stored)), file.name)
        self._stored = dict(zip(names, stored, strict=True))
        self.columns = names
        self.rows: int = self.metadata.num_rows

    def whole(self) -> Part:
        def load(column: str) -> pa.ChunkedArray:
            stored = self._stored[column]
            with self._open() as reader:
                return reader.read([stored], use_threads=self._unpacked is None).column(stored)

        places = range(1, self.rows + 1)
        return Part(
            self.columns,
            load,
            places,
            self._place,
            self._conventions,
            self._findings,
            self._head,
            self._few,
        )

    def batches(self, batching: Batching) -> Iterator[Part]:
        columns, rows, size = batching
        in_path = [name for name in self._file.partition if not matching(name, list(self._stored))]
        wanted = batching.chosen([*self._stored, *in_path], self._file.name)
        names = [name for name in wanted if name in self._stored]
        start = 1
        # Text labels stay codes into a dictionary, unless all columns are wanted as they are.
        for table in self._tables(names, rows, size, self._groups, as_codes=columns is not None):
            cells = {name: table.column(self._stored[name]) for name in names}
            places = range(start, start + table.num_rows)
            findings = self._findings if start == 1 else []
            yield Part(names, cells.__getitem__, places, self._place, self._conventions, findings)
            start = places.stop

    def row_bytes(self, column: str) -> int:
        """Decoded, on average. The footer has only the encoded size, so the first rows are read."""
        if not self.rows or pa.types.is_primitive(self._type(column)):
            return 8
        encoded = sum(self._encoded_bytes(group, column) for group in self._groups) // self.rows
        if self.page_bytes(column):
            return encoded
        first = self._first([column], _SAMPLED_ROWS)
        return max(encoded, sum(map(_decoded_bytes, first.to_batches())) // len(first))

    def page_bytes(self, column: str) -> int:
        """The largest piece that is decoded at once, or 0 if all are small."""
        # DuckDB makes one page of a column in a row group.
        is_one_page = "DuckDB" in (self.metadata.created_by or "")
        sizes = [0]
        for group, rows in enumerate(np.diff(self._starts).tolist()):
            pages = 1 if is_one_page else max(1, rows // _LEAST_PAGE_ROWS)
            sizes.append(self._encoded_bytes(group, column) // pages)
        return max(sizes) if max(sizes) > HEAD_BYTES else 0

    def head(self) -> Part:
        """The first rows, as many as can be held with all their columns."""
        long = sum(size for size in map(self.row_bytes, self.columns) if size > SHORT_CELL)
        rows = min(self.rows, HEAD_ROWS, HEAD_BYTES // max(1, long) + 1)

        def load(column: str) -> pa.ChunkedArray:
            return self._first([column], rows, sys.maxsize).column(0)

        return Part(self.columns, load, range(1, rows + 1), self._place, self._conventions)

    def _head(self, column: str, rows: int) -> pa.ChunkedArray:
        return self._first([column], rows).column(self._stored[column])

    def _first(self, columns: list[str], rows: int, size: int = HEAD_BYTES) -> pa.Table:
        """Fewer rows where they come to `size` bytes."""
        found, count, held = [], 0, 0
        for table in self._tables(columns, rows, HEAD_BYTES, self._groups):
            found.append(table[: rows - count])
            count, held = count + len(found[-1]), held + table.nbytes
            if count == rows or held >= size:
                break
        return pa.concat_tables(found)

    def _few(self, column: str, rows: NDArray[np.intp]) -> pa.ChunkedArray:
        """`rows` ascend. Row groups without any are not read."""
        found, groups = [], np.searchsorted(self._starts, rows, side="right") - 1
        for group in np.unique(groups).tolist():
            wanted = rows[groups == group] - self._starts[group]
            for table in self._tables([column], _SEARCHED_ROWS, HEAD_BYTES, [group]):
                if len(own := wanted[wanted < len(table)]):
                    found += table.column(0).take(arrow.from_numpy(own)).chunks
                if not len(wanted := wanted[len(own) :] - len(table)):
                    break
        return pa.chunked_array(found)

    def _tables(
        self,
        columns: list[str],
        rows: int,
        size: int,
        groups: Iterable[int],
        as_codes: bool = False,
    ) -> Iterator[pa.Table]:
        """Of at most `rows` rows and about `size` bytes, however the cells are encoded."""
        stored = [self._stored[column] for column in columns]
        texts = [c for c in columns if as_codes and arrow.is_text(self._type(c))]
        unsized = {c for c in columns if not pa.types.is_primitive(self._type(c))}
        step = _FIRST_STEP if unsized else max(1, size // (8 * len(columns) + 1))
        for stretch in self._stretches(groups, rows):
            coded = [c for c in texts if all(self._is_coded(group, c) for group in stretch)]
            longest = _LONGEST_STEP if unsized.difference(coded) else rows
            waiting, count, held = [], 0, 0
            with self._open([self._stored[column] for column in coded]) as reader:
                first, threads = min(step, longest, rows), self._unpacked is None
                for batch in reader.iter_batches(first, stretch, stored, threads):
                    taken = _decoded_bytes(batch)
                    waiting.append(batch)
                    count, held = count + len(batch), held + taken
                    if count >= rows or 2 * held > size:
                        yield pa.Table.from_batches(waiting)
                        waiting, count, held = [], 0, 0
                    step = max(1, min(_GROWTH * step, longest, size * len(batch) // (taken + 1)))
                    reader.reader.set_batch_size(min(step, rows - count))
            if waiting:
                yield pa.Table.from_batches(waiting)

    def _stretches(self, groups: Iterable[int], rows: int) -> Iterator[list[int]]:
        """Small row groups are read together."""
        stretch: list[int] = []
        for group in groups:
            if stretch and self._starts[group + 1] - self._starts[stretch[0]] > rows:
                yield stretch
                stretch = []
            if self._starts[group + 1] > self._starts[group]:
                stretch.append(group)
        if stretch:
            yield stretch

    def _type(self, column: str) -> pa.DataType:
        return self._schema.field(self._stored[column]).type

    def _chunks(self, group: int, column: str) -> list[pq.ColumnChunkMetaData]:
        return list(map(self.metadata.row_group(group).column, self._leaves[self._stored[column]]))

    def _encoded_bytes(self, group: int, column: str) -> int:
        return sum(chunk.total_uncompressed_size for chunk in self._chunks(group, column))

    def _is_coded(self, group: int, column: str) -> bool:
        """Whether the text can be read as a dictionary, and that stays small."""
        return all(
            chunk.total_uncompressed_size <= max(_SMALL_DICTIONARY, 3 * chunk.num_values)
            and not any(encoding.startswith("DELTA") for encoding in chunk.encodings)
            for chunk in self._chunks(group, column)
        )

    def _place(self, row: int) -> Message:
        return row_of(row, self._file.name)

    @contextmanager
    def _open(self, dictionaries: Sequence[str] | None = None) -> Iterator[pq.ParquetFile]:
        try:
            unpacked, path = self._unpacked, str(self._file.path)
            with pa.OSFile(path) if unpacked is None else nullcontext(unpacked) as source:
                yield pq.ParquetFile(
                    source,
                    metadata=getattr(self, "metadata", None),
                    read_dictionary=dictionaries,
                    buffer_size=_BUFFER_BYTES,
                    pre_buffer=False,
                    # Spark's timestamps. As nanoseconds, those past 2262 would wrap around.
                    coerce_int96_timestamp_unit="us",
                )
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError):
            raise damaged(self._file.name, "Parquet") from None


def _decoded_bytes(batch: pa.RecordBatch) -> int:
    """Codes count as their longest text, since they may be spelled out later."""
    size = 0
    for column in batch.columns:
        if pa.types.is_dictionary(column.type) and arrow.is_text(column.type):
            longest = pc.max(pc.binary_length(column.dictionary)).as_py() or 0
            size += len(column) * (4 + longest)
        else:
            size += column.nbytes
    return size
