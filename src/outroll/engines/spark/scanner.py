"""A Spark frame as batches on its workers, so that the usual readers and checks run there."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.ml.functions import vector_to_array
from pyspark.sql import Column, DataFrame, functions, types

from outroll.core.fast.threads import Result
from outroll.engines.rescan import Scanner
from outroll.engines.spark.pieces import Parcel, collect, transform
from outroll.errors import InputError
from outroll.tables.formats.frames import NAME
from outroll.tables.limits import HEAD_ROWS
from outroll.tables.names import distinct_names, tidy
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.table import Table
from outroll.tables.values.conventions import new_conventions
from outroll.version import __version__

OUTCOME_KEY = -1
_BATCH_ROWS, _BATCH_BYTES = 1 << 19, 64 << 20
_PLAIN_TYPES = (
    *(types.NumericType, types.BooleanType, types.StringType),
    *(types.DateType, types.TimestampType, types.TimestampNTZType),
)
# A task cannot know how many rows come before its own. Users' text is quoted, so has no NUL.
_PLACE = re.compile("\0(\\d+):(\\d+)\0")

# Takes a partition's number and batches, yields any rows to be kept, and returns a summary.
Streaming = Callable[[int, Iterator[Table]], Generator[Parcel, None, Any]]


class _Outcome(NamedTuple):
    partition: int
    rows: int
    result: Any
    error: InputError | None


class SparkScanner(Scanner):
    name = NAME

    def __init__(self, frame: DataFrame, options: ReadOptions) -> None:
        self.columns, self.findings = distinct_names(list(map(tidy, frame.columns)), NAME)
        # The vectors that are scores. Any other column of that type is only shown, as text.
        self.vectors: set[str] = set()
        # By position, so that no name has to be quoted.
        self._frame = frame.toDF(*(f"c{place}" for place in range(len(self.columns))))
        self._types = dict(zip(self.columns, (f.dataType for f in frame.schema), strict=True))
        self._options = options
        self._starts = [0]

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
            raise InputError(f"The {NAME} has no rows.")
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

    def spell_places(self, text: str) -> str:
        return _PLACE.sub(lambda found: str(self._starts[int(found[1])] + int(found[2])), text)

    def _unwrap(self, outcome: _Outcome) -> Any:
        if outcome.error is not None:
            raise type(outcome.error)(self.spell_places(str(outcome.error)))
        return outcome.result

    def _reader(self, names: Sequence[str]) -> "_Reader":
        return _Reader(names, self._options, __version__)

    def _select(self, names: Sequence[str]) -> DataFrame:
        return self._frame.select([self._column(n).alias(f"c{i}") for i, n in enumerate(names)])

    def _column(self, name: str) -> Column:
        column, kind = functions.col(f"c{self.columns.index(name)}"), self._types[name]
        if name not in self.vectors:
            return column if isinstance(kind, _PLAIN_TYPES) else column.cast("string")
        if isinstance(kind, types.ArrayType):
            return column
        return functions.when(column.isNotNull(), vector_to_array(column))


@contextmanager
def _worker_errors() -> Iterator[None]:
    try:
        yield
    except PySparkException as error:
        if missing := re.search(r"ModuleNotFoundError: No module named '(\w+)", str(error)):
            raise InputError(f"Spark's workers cannot import {missing[1]}. {_install()}") from error
        raise


def _install(version: str = __version__) -> str:
    return (
        f"Install 'outroll[spark]=={version}' on every worker, and name that Python in the "
        "variable PYSPARK_PYTHON before Spark starts."
    )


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
    driver_version: str
    batch_rows: int = _BATCH_ROWS

    def head(
        self, work: Callable[[Table], Any], partition: int, batches: Iterable[pa.RecordBatch]
    ) -> Iterator[Parcel]:
        try:
            if __version__ != self.driver_version:
                remedy = _install(self.driver_version)
                raise InputError(f"Spark's workers have outroll {__version__}. {remedy}")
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

    def _tables(self, partition: int, batches: Iterable[pa.RecordBatch]) -> Iterator[Table]:
        conventions, start = new_conventions(self.options.decimal), 1
        place = f"row \0{partition}:{{}}\0".format
        for block in self._blocks(batches):
            cells = dict(zip(self.names, block.columns, strict=True))
            places = range(start, start + len(block))
            part = Part(self.names, cells.__getitem__, places, place, conventions)
            yield Table([part], NAME).without(self.options.missing)
            start = places.stop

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
