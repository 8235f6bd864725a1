"""Which rows are one customer's, in the list of orders and in a table of traits."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.cells.arrays import LARGEST_EXACT_INTEGER
from outroll.tables.cells.spelling.numbers import without_missing
from outroll.tables.table import Table


class Ids(NamedTuple):
    codes: NDArray[np.int32]  # each row's place in `distinct`, or −1
    distinct: pa.Array  # in ascending order


def read_ids(table: Table, column: str) -> Ids:
    """Spaces around an ID do not count. Leading zeros do, and letter case outside of addresses."""
    codes, spellings = arrow.encode(table.cells(column))
    merged, distinct = arrow.encode(_tidied(spellings))
    keys = {"id": distinct}
    if arrow.is_text(distinct.type) and pc.all(pc.ascii_is_decimal(distinct)).as_py():
        keys = {"digits": pc.binary_length(distinct), **keys}
    order = arrow.to_numpy(pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]))
    places = np.full(len(order) + 1, -1, np.int32)
    places[order] = np.arange(len(order))
    return Ids(places[np.append(merged, -1)][codes], distinct.take(arrow.from_numpy(order)))


def _tidied(ids: pa.Array) -> pa.Array:
    if pa.types.is_integer(ids.type):
        return ids
    if pa.types.is_floating(ids.type):  # As text, a long one would have an exponent.
        numbers = arrow.to_numpy(ids, np.nan)
        is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < LARGEST_EXACT_INTEGER)
        if (is_whole | np.isnan(numbers)).all():
            return arrow.only(ids, is_whole).cast(pa.int64())
    texts = without_missing(arrow.as_text(ids))
    return pc.if_else(pc.match_substring(texts, "@"), pc.utf8_lower(texts), texts)


def places_among(ours: pa.Array, theirs: pa.Array) -> NDArray[np.int32]:
    """Where each distinct ID is among `theirs`, or −1.

    A spreadsheet drops leading zeros. They are passed over if no two IDs become alike by that.
    """
    texts = [arrow.as_text(ids).cast(pa.large_string()) for ids in (ours, theirs)]
    bare = [pc.replace_substring_regex(ids, r"^0*(\d+)(\.0)?$", r"\1") for ids in texts]
    are_apart = all(pc.count_distinct(ids).as_py() == len(ids) for ids in bare)
    return arrow.to_numpy(pc.index_in(*(bare if are_apart else texts)), -1)
