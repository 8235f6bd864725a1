"""The few rows of a text column that decide how all of it is read.

Parts of a table that are read apart read as the whole does, if each has these rows before it.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.dates import THREE_PAIRS, read_dates
from outroll.tables.cells.spelling.interpretation import Interpretation, first_row
from outroll.tables.cells.spelling.numbers import read_numbers


def telling_numbers(texts: arrow.Column) -> set[int]:
    reading = read_numbers(texts)
    sizes, is_percentage = np.abs(reading.values), arrow.matches(texts, "%")
    is_certain = reading.other_values is None or reading.values == reading.other_values
    kinds = [is_certain & (sizes >= 10), is_percentage, ~is_percentage & (sizes > 1)]
    return {row for row in [*_firsts(reading), *map(first_row, kinds)] if row is not None}


def telling_dates(texts: arrow.Column) -> set[int]:
    rows = {row for row in _firsts(read_dates(texts)) if row is not None}
    # The range of each pair in 22-03-20 tells whether the year could be first.
    found = pc.extract_regex(texts, THREE_PAIRS)
    places = np.flatnonzero(arrow.to_numpy(found.is_valid()))
    for name in "abc" if len(places) else "":
        pairs = arrow.to_numpy(pc.struct_field(found.drop_null(), name).cast("int64"))
        rows.update(places[[pairs.argmin(), pairs.argmax()]].tolist())
    return rows


def _firsts(reading: Interpretation) -> Iterator[int | None]:
    yield reading.doubtful
    yield from reading.proofs.values()
    yield from reading.strays[:1].tolist()
