"""A probability for each of two classes in one cell: an MLlib vector, or a list of two numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.tables.cells import arrow

_MLLIB_FIELDS = ["type", "size", "indices", "values"]


def is_vector(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return [field.name for field in kind] == _MLLIB_FIELDS
    lists = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
    return isinstance(kind, lists) and pa.types.is_floating(kind.value_type)


def pairs_of(column: arrow.Column) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The two elements of each row, NaN where it is empty, and its length, 2 if empty."""
    cells = arrow.in_one_piece(column)
    is_mllib = pa.types.is_struct(cells.type)
    lists = pc.struct_field(cells, "values") if is_mllib else cells
    counts = arrow.to_numpy(pc.list_value_length(lists))
    rows = np.repeat(np.arange(len(cells)), counts)
    places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    lengths = counts
    if is_mllib:  # A sparse vector states its size, and holds only the elements that are not 0.
        is_sparse = arrow.to_numpy(pc.struct_field(cells, "type"), 1) == 0
        lengths = np.where(is_sparse, arrow.to_numpy(pc.struct_field(cells, "size")), counts)
        places[is_sparse[rows]] = arrow.to_numpy(pc.struct_field(cells, "indices").flatten())
    is_pair = lengths == 2
    pairs = np.full((len(cells), 2), np.nan)
    pairs[is_pair] = 0
    kept = is_pair[rows]
    pairs[rows[kept], places[kept]] = arrow.to_numpy(lists.flatten(), np.nan)[kept]
    return pairs, np.where(arrow.to_numpy(cells.is_valid()), lengths, 2)
