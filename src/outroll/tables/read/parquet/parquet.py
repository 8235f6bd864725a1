"""Parquet files. Only the columns that are asked for are read."""

import sys
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

import numpy as np
import pyarrow as pa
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
from outroll.tables.read.grid.blocks import gathered
from outroll.tables.read.parquet.parquet_costs import (
    SHORT_CELL,
    Cost,
    cost_of,
    one_after_another,
    side_by_side,
)

_BUFFER_BYTES = 1 << 20
_SEARCHED_ROWS, _SAMPLED_ROWS = 1 << 17, 16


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
        self._costs: dict[tuple[int, str], Cost] = {}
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

    def cost(self, column: str) -> Cost:
        return one_after_another(self._cost(group, column) for group in self._groups)

    def decoded_bytes(self, column: str) -> int:
        """Measured where it may matter: one long text in a dictionary need not be a common one."""
        bound = self.cost(column).total
        if bound <= max(HEAD_BYTES, self.rows * SHORT_CELL) or self.cost(column).page > HEAD_BYTES:
            return bound
        tables = self._tables([column], _SEARCHED_ROWS, HEAD_BYTES, self._groups)
        return sum(table.nbytes for table in tables)

    def head(self) -> Part:
        """The first rows, as many as can be held with all their columns."""
        groups = [group for group in self._groups if self._starts[group] < HEAD_ROWS]
        long = [c for c in self.columns if self._row_bytes(groups, c) > SHORT_CELL]
        rows = len(self._first(long, HEAD_ROWS)) if long else min(self.rows, HEAD_ROWS)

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
        for stretch in self._stretches(groups, rows):
            row_bytes = sum(self._row_bytes(stretch, column) for column in columns)
            step = max(1, min(rows, size // max(1, row_bytes)))
            coded = [c for c in texts if all(self._cost(group, c).is_coded for group in stretch)]
            with self._open([self._stored[column] for column in coded]) as reader:
                batches = reader.iter_batches(step, stretch, stored, self._unpacked is None)
                yield from gathered(batches, rows, size)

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

    def _row_bytes(self, groups: Sequence[int], column: str) -> int:
        if pa.types.is_primitive(self._type(column)):
            return 8
        return max(self._cost(group, column).row for group in groups)

    def _cost(self, group: int, column: str) -> Cost:
        if (group, column) not in self._costs:
            chunks = self.metadata.row_group(group)
            with self._source() as source:
                self._costs[group, column] = side_by_side(
                    cost_of(
                        source,
                        chunks.column(leaf),
                        chunks.num_rows,
                        self.metadata.schema.column(leaf).length,
                        partial(self._sample, group, leaf),
                    )
                    for leaf in self._leaves[self._stored[column]]
                )
        return self._costs[group, column]

    def _sample(self, group: int, leaf: int, as_dictionary: bool) -> pa.Array:
        with self._open([leaf] if as_dictionary else None) as reader:
            rows = 1 if as_dictionary else _SAMPLED_ROWS
            batches = reader.reader.iter_batches(rows, [group], [leaf], use_threads=False)
            return next((batch.column(0) for batch in batches), pa.nulls(0))

    def _place(self, row: int) -> Message:
        return row_of(row, self._file.name)

    @contextmanager
    def _source(self) -> Iterator[pa.NativeFile]:
        try:
            unpacked, path = self._unpacked, str(self._file.path)
            with pa.OSFile(path) if unpacked is None else nullcontext(unpacked) as source:
                yield source
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError):
            raise damaged(self._file.name, "Parquet") from None

    @contextmanager
    def _open(self, dictionaries: Sequence[str | int] | None = None) -> Iterator[pq.ParquetFile]:
        with self._source() as source:
            yield pq.ParquetFile(
                source,
                metadata=getattr(self, "metadata", None),
                read_dictionary=dictionaries,
                buffer_size=_BUFFER_BYTES,
                pre_buffer=False,
                # Spark's timestamps. As nanoseconds, those past 2262 would wrap around.
                coerce_int96_timestamp_unit="us",
            )
