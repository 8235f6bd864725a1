"""A column as numbers or as dates, whatever type it is stored in."""

import numpy as np
import pyarrow as pa

from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.dates import read_dates, stored_dates
from outroll.tables.cells.spelling.interpretation import Interpretation
from outroll.tables.cells.spelling.numbers import read_numbers


def numbers_in(cells: pa.ChunkedArray) -> Interpretation:
    kind = cells.type
    if pa.types.is_floating(kind):
        return Interpretation(arrow.to_numpy(cells, np.nan).astype(np.float64, copy=False))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return Interpretation(arrow.to_numpy(cells.cast(pa.float64(), safe=False), np.nan))
    if pa.types.is_decimal(kind):  # By way of text, which rounds correctly.
        return Interpretation(arrow.to_numpy(cells.cast(pa.string()).cast(pa.float64()), np.nan))
    return read_numbers(arrow.as_text(cells))


def dates_in(cells: pa.ChunkedArray, as_written: bool = False) -> Interpretation:
    if arrow.is_date(cells.type):
        return Interpretation(stored_dates(cells, as_written))
    return read_dates(arrow.as_text(cells), as_written)


def written_dates_in(cells: pa.ChunkedArray) -> Interpretation:
    return dates_in(cells, as_written=True)
