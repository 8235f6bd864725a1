"""Tables given in Python: pandas, Polars and Arrow frames, DuckDB relations, dicts of columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.messages.places import row_of
from outroll.tables.cells import arrow
from outroll.tables.cells.arrays import is_missing, one_dimensional
from outroll.tables.cells.spelling.conventions import new_conventions
from outroll.tables.limits import check_width
from outroll.tables.names import distinct_names, tidy
from outroll.tables.options import Batching, ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.files import is_relation

NAME = "data"
_FEW_ROWS = 8
# Text and lists show their size only once they are read. DuckDB makes this many rows at a time.
_UNSIZED_ROWS = 2048


def read_frame(data: Any, options: ReadOptions) -> Part:
    headings, rows, load = _open_frame(data)
    check_width(len(headings), NAME)
    names, findings = distinct_names([tidy(str(heading)) for heading in headings], NAME)
    places = {name: place for place, name in enumerate(names)}
    return Part(
        names,
        lambda name: _column(load(places[name]), name),
        range(1, rows + 1),
        row_of,
        new_conventions(options.decimal, options.dates),
        findings,
        load_rows=lambda name, rows: _column(_few(load(places[name]), rows), name),
    )


def relation_batches(relation: Any, options: ReadOptions, batching: Batching) -> Iterator[Part]:
    names, findings = distinct_names(list(map(tidy, relation.columns)), NAME)
    conventions = new_conventions(options.decimal, options.dates)
    start = 1
    with query_errors():
        wanted = batching.chosen(names, NAME)
        # By position, so that no name becomes part of a query.
        relation = relation.project(", ".join(f"#{names.index(c) + 1}" for c in wanted))
        # Before DuckDB 1.5 it had the other name.
        reader = getattr(relation, "to_arrow_reader", None) or relation.fetch_arrow_reader
        rows = max(1, min(batching.rows, batching.size // (16 * len(wanted))))
        step = min(rows, _UNSIZED_ROWS) if unsized_columns(relation) else rows
        for batch in _gathered(reader(step), rows, batching.size):
            cells = dict(zip(wanted, batch.columns, strict=True))
            places = range(start, start + batch.num_rows)
            yield Part(wanted, cells.__getitem__, places, row_of, conventions, findings)
            start, findings = places.stop, []
    if start == 1:
        raise InputError("empty-table")


def _gathered(batches: Iterable[pa.RecordBatch], rows: int, size: int) -> Iterator[pa.Table]:
    """Small batches of equal length, put together up to about `rows` rows or `size` bytes."""
    waiting: list[pa.RecordBatch] = []
    count = held = 0
    for batch in batches:
        waiting.append(batch)
        count, held = count + len(batch), held + batch.get_total_buffer_size()
        if count + len(batch) > rows or 2 * held > size:
            yield pa.Table.from_batches(waiting)
            waiting, count, held = [], 0, 0
    if waiting:
        yield pa.Table.from_batches(waiting)


def unsized_columns(relation: Any) -> list[int]:
    """The positions, from 1, of those whose cells may have any length."""
    unsized = {"varchar", "blob", "list", "array", "struct", "map", "union"}
    return [place for place, kind in enumerate(relation.types, 1) if kind.id in unsized]


@contextmanager
def query_errors() -> Iterator[None]:
    import duckdb

    try:
        yield
    except (duckdb.Error, OSError) as error:
        raise InputError("relation-failed", error_text=str(error)) from None


def _open_frame(data: Any) -> tuple[list[Any], int, Callable[[int], Any]]:
    """The headings, the number of rows, and a way to get a column by position."""
    if is_relation(data):
        with query_errors():
            data = data.to_arrow_table()
    if isinstance(data, pa.Table | pa.RecordBatch):
        return data.column_names, data.num_rows, data.column
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        data = {key: [row.get(key) for row in data] for key in keys}
    if isinstance(data, Mapping):
        return list(data), _common_length(data), list(data.values()).__getitem__
    if hasattr(data, "iloc") and data.ndim == 2:  # Unlike Narwhals, this allows repeated names.
        named = [name for name in data.index.names if name is not None and name not in data]
        if named:
            data = data.reset_index(named)
        return list(data.columns), len(data), _pandas_columns(data)
    if hasattr(data, "iloc"):
        raise InputError("not-a-table.series")
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame) and frame.implementation.is_polars():
        frame = frame.collect()
    if isinstance(frame, narwhals.DataFrame):
        return frame.columns, len(frame), lambda place: frame[:, place].to_native()
    if hasattr(data, "__arrow_c_stream__") and not isinstance(
        frame, narwhals.Series | pa.ChunkedArray
    ):
        return _open_frame(pa.RecordBatchReader.from_stream(data).read_all())
    raise InputError("not-a-table", type_word=type(data).__name__)


def _pandas_columns(frame: Any) -> Callable[[int], Any]:
    """For a few rows, making a Series of each column would cost more than scoring them."""
    if len(frame) > _FEW_ROWS:
        return lambda place: frame.iloc[:, place]
    grid, kinds = frame.to_numpy(object), list(frame.dtypes)

    def column(place: int) -> Any:
        if isinstance(kinds[place], np.dtype) and kinds[place].kind in "biuf":
            return pa.array(grid[:, place].astype(kinds[place].type), from_pandas=True)
        return frame.iloc[:, place]

    return column


def _common_length(columns: Mapping[Any, Any]) -> int:
    lengths = {}
    for name, values in columns.items():
        if isinstance(values, str) or not hasattr(values, "__len__"):
            raise InputError("not-a-table.column", column=name)
        lengths[len(values)] = name
    if len(lengths) > 1:
        sizes = [Message("column-length", column=name, rows=rows) for rows, name in lengths.items()]
        raise InputError("not-a-table.lengths", lengths=sizes)
    return next(iter(lengths), 0)


def _few(values: Any, rows: np.ndarray) -> Any:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return arrow.few(values, rows)
    if hasattr(values, "dtype"):
        return getattr(values, "iloc", values)[rows]
    return [values[row] for row in rows.tolist()]


def _column(values: Any, name: str) -> arrow.Column:
    library = type(values).__module__.partition(".")[0]
    if library == "pyarrow":
        return values
    try:
        if library == "polars" and type(values.dtype).__name__ == "Enum":
            array = values.to_arrow()  # Older releases of Polars do not mark it as ordered.
            return pa.DictionaryArray.from_arrays(array.indices, array.dictionary, ordered=True)
        if library == "polars" and str(values.dtype) != "Object":
            return values.to_arrow()
        if library == "pandas":
            array = _array(values)
            stored = getattr(array.type, "value_type", array.type)
            if not isinstance(stored, pa.BaseExtensionType):
                return array
            # Intervals and periods mean what they print, not what they store.
            texts = zip(map(str, values), values.isna(), strict=True)
            return arrow.from_texts([None if missing else text for text, missing in texts])
        values = one_dimensional(values, Message("column-named", column=name))
        if values.dtype.kind in "biuf" and values.dtype.isnative:
            return arrow.from_numpy(values)
        return _array(values)
    except (pa.ArrowException, OverflowError, TypeError):  # Mixed types: each cell as it prints.
        return arrow.from_texts([None if is_missing(item) else str(item) for item in values])


def _array(values: Any) -> arrow.Column:
    """Arrow gives all moments the first one's zone, so those of several zones become text."""
    array = pa.array(values, from_pandas=True)
    if pa.types.is_timestamp(array.type) and values.dtype == object:
        moments = np.where(arrow.to_numpy(array.is_valid()), values, np.array(None))
        if len({str(getattr(moment, "tzinfo", None)) for moment in filter(None, moments)}) > 1:
            return arrow.from_texts([moment and str(moment) for moment in moments])
    return array
