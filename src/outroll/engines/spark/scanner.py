"""A Spark frame as batches on its workers, so that the usual readers and checks run there."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, functions, types
from pyspark.sql.pandas.types import from_arrow_schema

from outroll.engines.rescan import Scanner
from outroll.engines.spark.evidence import Doubts, TellingRows
from outroll.engines.spark.pieces import Parcel, collect, transform
from outroll.machine.threads import Result, single_threaded
from outroll.messages.errors import InputError
from outroll.messages.message import Message, Said
from outroll.messages.places import Locator, row_of
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.conventions import Conventions, new_conventions
from outroll.tables.limits import HEAD_ROWS
from outroll.tables.names import distinct_names, tidy
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.frames import NAME
from outroll.tables.table import Table
from outroll.version import __version__

OUTCOME_KEY = -1
_BATCH_ROWS, _BATCH_BYTES = 1 << 19, 64 << 20
_PLAIN_TYPES = (
    *(types.NumericType, types.BooleanType, types.StringType),
    *(types.DateType, types.TimestampType, types.TimestampNTZType),
    *(types.BinaryType, types.DayTimeIntervalType),
)

# Takes a partition's number and batches, yields any rows to be kept, and returns a summary.
Streaming = Callable[[int, Iterator[Table]], Generator[Parcel, None, Any]]


@dataclass(frozen=True)
class PartitionRow:
    """A row's number on a worker, which cannot know how many rows come before its own."""

    partition: int
    number: int


class _Outcome(NamedTuple):
    partition: int
    rows: int
    result: Any
    error: InputError | None


def plain_frame(data: Any) -> DataFrame:
    frame = data.to_spark() if hasattr(type(data), "to_spark") else data  # pandas on Spark
    if not isinstance(frame, DataFrame):
        raise InputError("bad-spark-frame.type", type_word=type(data).__name__)
    if frame.isStreaming:
        raise InputError("bad-spark-frame.streaming")
    return frame


class SparkScanner(Scanner):
    name = NAME

    def __init__(
        self, frame: DataFrame, options: ReadOptions, batch_rows: int = _BATCH_ROWS
    ) -> None:
        self.columns, self.findings = distinct_names(list(map(tidy, frame.columns)), NAME)
        # The vectors that are scores. Any other column of that type is only shown, as text.
        self.vectors: set[str] = set()
        # By position, so that no name has to be quoted.
        self._frame = frame.toDF(*(f"c{place}" for place in range(len(self.columns))))
        self._types = dict(zip(self.columns, (f.dataType for f in frame.schema), strict=True))
        self._options, self._batch_rows = options, batch_rows
        self._conventions = new_conventions(options.decimal, options.dates)
        self._telling: TellingRows | None = None
        self._starts = [0]

    def outline(self) -> Table:
        """The columns without any row."""
        nothing = pa.nulls(0, pa.float64())
        part = Part(
            self.columns, lambda _: nothing, range(0), row_of, self._conventions, self.findings
        )
        return Table([part], NAME)

    def settle(self, columns: Sequence[str], doubts: Doubts, read: Callable[[Table], Any]) -> None:
        """Fixes for all partitions what the likes of 1.234 mean, as `read` finds in a whole table.

        It takes a pass over the rows, but only if numbers or dates are stored as text.
        """
        texts = [c for c in self.columns if isinstance(self._types[c], types.StringType)]
        doubts = Doubts(
            [column for column in doubts.numbers if column in texts],
            [column for column in doubts.dates if column in texts],
            (*self._options.missing, *doubts.missing),
        )
        if not doubts.numbers and not doubts.dates:
            return
        parts = self.scan(columns, partial(_telling_rows, doubts))
        found = doubts.telling_among(
            part._replace(row_numbers=part.row_numbers + start)
            for part, start in zip(parts, self._starts, strict=False)
            if part is not None
        )
        if found is None or not len(found.cells):
            return
        # The first rows of the other columns have a say too.
        first = self._select(texts).limit(HEAD_ROWS).collect()
        head = pa.table(list(map(arrow.from_texts, zip(*first, strict=True))), texts)
        cells = pa.concat_tables([head, found.cells], promote_options="permissive")
        places = np.append(np.arange(len(head)) + 1, found.row_numbers)
        part = Part(cells.column_names, cells.column, places, row_of, self._conventions)
        read(Table([part], NAME).without(self._options.missing).take(slice(len(head), None)))
        self._telling = found

    def with_columns(
        self,
        carried: Sequence[str],
        columns: Sequence[str],
        added: pa.Schema,
        work: Callable[[Table], list[pa.Array]],
    ) -> DataFrame:
        """The `carried` columns as they are, and those that `work` makes of `columns`."""
        names = list(dict.fromkeys(columns))
        own = [self._stored(name).alias(f"own{place}") for place, name in enumerate(carried)]
        given = self._frame.select(*self._select_list(names), *own)
        schema = types.StructType([*given.schema.fields[len(names) :], *from_arrow_schema(added)])
        return given.mapInArrow(partial(self._reader(names).extended, work, schema.names), schema)

    def refuse_if_empty(self) -> None:
        """After a scan."""
        if not self._starts[-1]:
            raise InputError("bad-spark-frame.empty", file=NAME)

    def is_vector(self, column: str) -> bool:
        kind = self._types[column]
        if isinstance(kind, types.ArrayType):
            return isinstance(kind.elementType, types.FractionalType)
        return type(kind).__name__ == "VectorUDT"

    def on_head(self, work: Callable[[Table], Result]) -> Result:
        """Spark stops at the first partition that has rows."""
        reader = replace(self._reader(self.columns), batch_rows=HEAD_ROWS)
        with _worker_errors():
            first = transform(self._select(self.columns), partial(reader.head, work)).limit(1)
            outcomes = collect(first)
        if not outcomes:
            raise InputError("bad-spark-frame.empty", file=NAME)
        self._starts = [0] * (outcomes[0].partition + 1)
        result: Result = self._unwrap(outcomes[0])
        return result

    def scan(
        self, columns: Sequence[str] | None, work: Callable[[int, Iterator[Table]], Result]
    ) -> list[Result]:
        pieces = self.stream(columns, partial(_keeping_nothing, work))
        return self.results(pieces, lambda partition: work(partition, iter(())))

    def stream(self, columns: Sequence[str] | None, work: Streaming) -> DataFrame:
        names = list(dict.fromkeys(columns or self.columns))
        return transform(self._select(names), partial(self._reader(names).partition, work))

    def results(self, pieces: DataFrame, of_empty: Callable[[int], Result]) -> list[Result]:
        """Runs a stream. Refuses with the earliest partition that refuses."""
        with _worker_errors():
            found = {one.partition: one for one in collect(pieces.where(f"key = {OUTCOME_KEY}"))}
        outcomes = [
            found.get(partition) or _Outcome(partition, 0, of_empty(partition), None)
            for partition in range(max(found, default=0) + 1)
        ]
        self._starts = [0, *accumulate(outcome.rows for outcome in outcomes)]
        return list(map(self._unwrap, outcomes))

    def spell_places(self, message: Said) -> Said:
        def in_frame(row: PartitionRow | int) -> int:
            return (
                self._starts[row.partition] + row.number if isinstance(row, PartitionRow) else row
            )

        return message.mapped({"row"}, in_frame)

    def _unwrap(self, outcome: _Outcome) -> Any:
        if outcome.error is not None:
            raise type(outcome.error)(self.spell_places(outcome.error.reason))
        return outcome.result

    def _reader(self, names: Sequence[str]) -> "_Reader":
        telling = self._telling
        if telling is not None and telling.cells.column_names != list(names):
            telling = None  # The rows have been checked, and the conventions are enough.
        return _Reader(
            names, self._options, self._conventions, telling, __version__, self._batch_rows
        )

    def _select(self, names: Sequence[str]) -> DataFrame:
        return self._frame.select(self._select_list(names))

    def _select_list(self, names: Sequence[str]) -> list[Column]:
        return [self._column(name).alias(f"c{place}") for place, name in enumerate(names)]

    def _stored(self, name: str) -> Column:
        return functions.col(f"c{self.columns.index(name)}")

    def _column(self, name: str) -> Column:
        column, kind = self._stored(name), self._types[name]
        if _is_plain(kind):
            return column
        if name not in self.vectors:
            return column.cast("string")
        from pyspark.ml.functions import vector_to_array  # Not every platform has MLlib.

        return functions.when(column.isNotNull(), vector_to_array(column))


def _is_plain(kind: types.DataType) -> bool:
    """Whether Arrow carries it just as it would be in memory."""
    if isinstance(kind, types.ArrayType):
        return _is_plain(kind.elementType)
    if isinstance(kind, types.MapType):
        return _is_plain(kind.keyType) and _is_plain(kind.valueType)
    if isinstance(kind, types.StructType):
        are_distinct = 0 < len(set(kind.names)) == len(kind.names)
        return are_distinct and all(_is_plain(field.dataType) for field in kind)
    return isinstance(kind, _PLAIN_TYPES)


def _telling_rows(doubts: Doubts, _: int, batches: Iterator[Table]) -> TellingRows | None:
    """Numbered within their partition."""

    def numbered() -> Iterator[TellingRows]:
        start = 1
        for batch in batches:
            cells = pa.table({column: batch.as_typed(column) for column in batch.columns})
            yield TellingRows(cells, np.arange(start, start + len(batch)))
            start += len(batch)

    return doubts.telling_among(numbered())


@contextmanager
def _worker_errors() -> Iterator[None]:
    try:
        yield
    except PySparkException as error:
        if missing := re.search(r"ModuleNotFoundError: No module named '(\w+)", str(error)):
            raise InputError(
                "spark-workers.import", module_word=missing[1], install=_install()
            ) from error
        raise


def _install(version: str = __version__) -> Message:
    return Message("spark-workers.install", driver_number=version)


def _keeping_nothing(
    work: Callable[[int, Iterator[Table]], Any], partition: int, tables: Iterator[Table]
) -> Generator[Parcel, None, Any]:
    yield from ()
    return work(partition, tables)


@dataclass(frozen=True)
class _Reader:
    """The workers' side."""

    names: Sequence[str]
    options: ReadOptions
    conventions: Conventions
    telling: TellingRows | None
    driver_version: str
    batch_rows: int

    def head(
        self, work: Callable[[Table], Any], partition: int, batches: Iterable[pa.RecordBatch]
    ) -> Iterator[Parcel]:
        try:
            if (table := next(self._tables(partition, batches), None)) is None:
                return
            outcome = _Outcome(partition, len(table), work(table), None)
        except InputError as error:
            outcome = _Outcome(partition, 0, None, error)
        yield Parcel.of_object(OUTCOME_KEY, outcome)

    def partition(
        self, work: Streaming, partition: int, batches: Iterator[pa.RecordBatch]
    ) -> Iterator[Parcel]:
        sizes = []

        def counted() -> Iterator[pa.RecordBatch]:
            for batch in batches:
                sizes.append(len(batch))
                yield batch

        result = refusal = None
        try:
            result = yield from work(partition, self._tables(partition, counted()))
        except InputError as error:  # Raised, it would be retried and then buried in a traceback.
            refusal = error
        rows = sum(sizes) + sum(map(len, batches))
        yield Parcel.of_object(OUTCOME_KEY, _Outcome(partition, rows, result, refusal))

    def extended(
        self,
        work: Callable[[Table], list[pa.Array]],
        names: list[str],
        batches: Iterable[pa.RecordBatch],
    ) -> Iterator[pa.RecordBatch]:
        """The columns after those that are read, with the ones that `work` makes."""
        with single_threaded():  # Spark runs a task on every core already.
            for block, table in self._read(batches, lambda n: Message("row-of-partition", row=n)):
                columns = [*block.columns[len(self.names) :], *work(table)]
                yield from pa.table(columns, names).combine_chunks().to_batches()

    def _tables(self, partition: int, batches: Iterable[pa.RecordBatch]) -> Iterator[Table]:
        def place(number: int) -> Message:
            return Message("place.row", row=PartitionRow(partition, number))

        return (table for _, table in self._read(batches, place))

    def _read(
        self, batches: Iterable[pa.RecordBatch], place: Locator
    ) -> Iterator[tuple[pa.Table, Table]]:
        if __version__ != self.driver_version:
            install = _install(self.driver_version)
            raise InputError("spark-workers.version", version_number=__version__, install=install)

        def where(row: int) -> Message:  # A telling row has its number in the whole frame, negated.
            return place(row) if row > 0 else row_of(-row)

        conventions, telling, start = deepcopy(self.conventions), self.telling, 1
        for block in self._blocks(batches):
            cells = pa.table(list(map(_in_utc, block.columns[: len(self.names)])), self.names)
            places: Any = range(start, start + len(block))
            if telling is not None:
                cells = pa.concat_tables([telling.cells, cells])
                places = np.append(-telling.row_numbers, np.arange(start, places.stop))
            table = Table([Part(self.names, cells.column, places, where, conventions)], NAME)
            table = table.without(self.options.missing)
            yield block, table if telling is None else table.take(slice(-len(block), None))
            start += len(block)

    def _blocks(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
        waiting: list[pa.RecordBatch] = []
        rows = size = 0
        for batch in filter(len, batches):
            waiting.append(batch)
            rows, size = rows + len(batch), size + batch.nbytes
            if rows >= self.batch_rows or size >= _BATCH_BYTES:
                yield pa.Table.from_batches(waiting)
                waiting, rows, size = [], 0, 0
        if waiting:
            yield pa.Table.from_batches(waiting)


def _in_utc(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Workers get moments in the session's time zone, but `toArrow` and Parquet give UTC."""
    is_moment = pa.types.is_timestamp(column.type) and column.type.tz
    return column.cast(pa.timestamp(column.type.unit, "UTC")) if is_moment else column
