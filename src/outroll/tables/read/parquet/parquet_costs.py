"""What a column of one row group takes in memory. The footer gives only its encoded size."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from outroll.tables.cells import arrow
from outroll.tables.read.parquet.parquet_pages import pages

# A cell of up to this many bytes is not worth a closer look.
SHORT_CELL = 256
# Nor is a column of a row group with up to this many.
_SMALL_CHUNK = 16 << 20
# A large dictionary of texts this long is not opened to find the longest.
_HUGE_CELL = 1 << 20
# How long each list is shows only when it is read.
_LIST_SKEW = 16


class Cost(NamedTuple):
    """In bytes, and rather too high than too low."""

    total: int = 0
    row: int = 0
    """For each row of a batch, where they are widest."""
    page: int = 0
    """The largest piece that is decoded at once, unless all are small."""
    is_coded: bool = True
    """Whether it can be read as a dictionary, which would otherwise grow with the row group."""


def side_by_side(costs: Iterable[Cost]) -> Cost:
    totals, rows, sizes, are_coded = zip(Cost(), *costs, strict=True)
    return Cost(sum(totals), sum(rows), sum(sizes), all(are_coded))


def one_after_another(costs: Iterable[Cost]) -> Cost:
    totals, rows, sizes, are_coded = zip(Cost(), *costs, strict=True)
    return Cost(sum(totals), max(rows), max(sizes), all(are_coded))


def cost_of(
    source: pa.NativeFile, chunk: Any, rows: int, length: int, first: Callable[[bool], pa.Array]
) -> Cost:
    """`length` is that of a cell, where the schema fixes it. `first` reads the first few rows,
    if asked as a dictionary.
    """
    stored, values, rows = chunk.total_uncompressed_size, chunk.num_values, max(rows, 1)
    is_text, is_nested = chunk.physical_type == "BYTE_ARRAY", values > rows
    is_large = stored > _SMALL_CHUNK or (is_nested and 8 * values > _SMALL_CHUNK)
    seen = list(islice(pages(source, chunk), None if is_large else is_text))
    data = [page for page in seen if not page.is_dictionary]
    is_delta = any(encoding.startswith("DELTA") for encoding in chunk.encodings)

    repeated = 0  # The longest text that takes next to nothing on disk.
    if is_text and seen and seen[0].is_dictionary:
        _, size, entries = seen[0]
        is_huge = size > max(_SMALL_CHUNK, entries * _HUGE_CELL)
        repeated = size if size <= SHORT_CELL or is_huge else _longest(first(True))
    elif is_text and "DELTA_BYTE_ARRAY" in chunk.encodings:
        repeated = _longest(first(False))
    width = max(8, length) + repeated
    total = values * width + stored * is_text
    densest = max([stored // max(values, 1), *(page.size // max(page.values, 1) for page in data)])
    row = (width + densest * is_text) * max(values, rows) // rows
    if is_nested and total > _SMALL_CHUNK:
        row *= _LIST_SKEW
    # A list is never cut apart, so a page of them may be a single row.
    sizes = [page.size + page.values * width * is_nested for page in seen] if is_large else []
    is_coded = not is_delta and stored <= max(_SMALL_CHUNK // 4, 3 * values)
    return Cost(total, min(row, total), max(sizes, default=0), is_coded)


def _longest(cells: pa.Array) -> int:
    """Of the texts in it at any depth, and in their dictionaries."""
    kind = cells.type
    if isinstance(cells, pa.ExtensionArray):
        return _longest(cells.storage)
    if pa.types.is_dictionary(kind):
        return _longest(cells.dictionary)
    if pa.types.is_struct(kind):
        return max(map(_longest, cells.flatten()), default=0)
    if pa.types.is_nested(kind):
        return _longest(cells.values)
    lengths = pc.binary_length(cells.cast(pa.large_binary())) if _has_length(kind) else None
    return 0 if lengths is None else int(arrow.to_numpy(lengths).max(initial=0))


def _has_length(kind: pa.DataType) -> bool:
    return not pa.types.is_decimal(kind) and not pa.types.is_null(kind)
