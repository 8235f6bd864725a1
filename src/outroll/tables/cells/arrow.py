"""Between Arrow, NumPy and Python.

`pa.array`, `pa.scalar` and `to_numpy` import pandas where it is installed, which takes longer
than all the rest of a small run. These go by the buffers instead.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.tables.cells.categories import Categories, categories_of_numbers, merge_spellings

Column: TypeAlias = pa.Array | pa.ChunkedArray


def as_arrow(values: Any) -> pa.ChunkedArray:
    """An Arrow or Polars column in a layout that Arrow's functions accept."""
    column = pa.chunked_array([values] if isinstance(values, pa.Array) else values)
    kind = column.type
    if pa.types.is_string_view(kind):
        return column.cast(pa.large_string())
    if pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        return column.cast(pa.dictionary(pa.int32(), pa.large_string()))
    if pa.types.is_dictionary(kind) and not is_text(kind):
        return column.cast(kind.value_type)
    return column


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def is_date(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def in_one_piece(column: Column) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    if column.num_chunks == 0:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def few(column: Column, rows: NDArray[np.intp]) -> pa.ChunkedArray:
    """Some cells. `take` would first join a long column's chunks."""
    cells = [in_one_piece(column[row : row + 1]) for row in rows.tolist()]
    return pa.chunked_array(cells, column.type)


def to_numpy(column: Column, missing: Any = 0) -> NDArray[Any]:
    """Booleans, integers or floats; not copied where they lie in one piece with none missing."""
    array = in_one_piece(column)
    size, start = len(array), array.offset
    if pa.types.is_boolean(array.type):
        values = _bits(array.buffers()[1], start, size)
    else:
        letter = "f" if pa.types.is_floating(array.type) else str(array.type)[0]
        dtype = np.dtype(f"{letter}{array.type.byte_width}")
        values = np.frombuffer(array.buffers()[1] or b"", dtype, size, start * dtype.itemsize)
    if array.null_count:
        return np.where(_bits(array.buffers()[0], start, size), values, values.dtype.type(missing))
    return values


def from_numpy(values: NDArray[Any]) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else values
    buffer = pa.py_buffer(np.ascontiguousarray(data))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def from_texts(texts: Sequence[str | None]) -> pa.Array:
    """Empty texts become null."""
    encoded = [text.encode(errors="replace") if text else b"" for text in texts]
    lengths = np.fromiter(map(len, encoded), np.int32, len(encoded))
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    buffers = [np.packbits(lengths > 0, bitorder="little"), offsets, b"".join(encoded)]
    return pa.Array.from_buffers(pa.string(), len(encoded), list(map(pa.py_buffer, buffers)))


def matches(texts: Column, pattern: str) -> NDArray[np.bool_]:
    return to_numpy(pc.match_substring_regex(texts, pattern), False)


def only(column: Column, keep: NDArray[np.bool_]) -> Column:
    """The column with null in the other rows."""
    return pc.if_else(from_numpy(keep), column, pa.nulls(1, column.type)[0])


def encode(column: Column) -> tuple[NDArray[np.int32], pa.Array]:
    """Each row's place among the distinct values (-1 for null), and those values."""
    if not pa.types.is_dictionary(column.type):
        column = pc.dictionary_encode(column)
    array = in_one_piece(column)
    return to_numpy(array.indices.cast(pa.int32()), -1), array.dictionary


def as_text(column: Column) -> Column:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return as_text(column.cast(kind.value_type))
    if is_text(kind):
        return column
    if pa.types.is_boolean(kind):
        return pc.utf8_capitalize(column.cast(pa.string()))
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(column.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
    if not pa.types.is_duration(kind):
        with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, records, raw bytes.
            return column.cast(pa.string())
    return from_texts([None if item is None else str(item) for item in column.to_pylist()])


def categories_of(column: Column) -> Categories:
    kind = column.type
    if pa.types.is_floating(kind):
        return categories_of_numbers(to_numpy(column, np.nan))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        if not column.null_count:
            return categories_of_numbers(to_numpy(column))
        present = categories_of_numbers(to_numpy(column.drop_null()))
        codes = np.full(len(column), -1, np.int32)
        codes[to_numpy(column.is_valid())] = present.codes
        return Categories(codes, present.names)
    codes, distinct = encode(column if is_text(kind) else as_text(column))
    return merge_spellings(codes, distinct.to_pylist())


def join_columns(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One after the other; as text where the files disagree about the type."""
    if len({column.type for column in columns}) > 1:
        columns = [as_arrow(as_text(column)).cast(pa.large_string()) for column in columns]
    chunks = [chunk for column in columns for chunk in column.chunks]
    return pa.chunked_array(chunks, columns[0].type)


def _bits(buffer: pa.Buffer | None, start: int, size: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(buffer or b"", np.uint8)[start // 8 : (start + size + 7) // 8]
    return np.unpackbits(packed, bitorder="little")[start % 8 :][:size].view(np.bool_)
