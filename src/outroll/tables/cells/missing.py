"""The values that the option `missing` declares to mean an empty cell."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.dates import read_dates
from outroll.tables.cells.spelling.numbers import read_number


def _numbers_among(codes: Sequence[str]) -> NDArray[np.float64]:
    """With a decimal point, unless only a comma makes sense."""
    readings = [read_number(code) for code in codes if code]
    values = np.array([comma if np.isnan(point) else point for point, comma in readings])
    return values[~np.isnan(values)]


def without_values(values: NDArray[Any], codes: Sequence[str]) -> NDArray[Any]:
    """Numbers or dates, once read, without those that the codes mean: -9,999 € is -9999 too."""
    if not codes:
        return values
    if values.dtype.kind == "M":
        dates = read_dates(arrow.from_texts(codes)).values
        return np.where(np.isin(values, dates), np.datetime64("NaT", "s"), values)
    return np.where(np.isin(values, _numbers_among(codes)), np.nan, values)


def without_codes(
    column: arrow.Column, codes: Sequence[str], twins: Sequence[arrow.Column] = ()
) -> pa.ChunkedArray:
    """The cells, with null where they have one of the codes, or another form of them has."""
    cells = arrow.as_arrow(column)
    is_code = np.any([_are_codes(form, codes) for form in (cells, *twins)], axis=0)
    if not is_code.any():
        return cells
    # Unlike a choice between columns, this keeps the order of an ordered categorical.
    return cells.take(arrow.only(arrow.from_numpy(np.arange(len(cells))), ~is_code))


def _are_codes(cells: arrow.Column, codes: Sequence[str]) -> NDArray[np.bool_]:
    kind = cells.type
    if pa.types.is_floating(kind):
        values = arrow.to_numpy(cells, np.nan)
        with np.errstate(over="ignore"):  # In the column's own precision, -999.9 is -999.9.
            return np.isin(values, _numbers_among(codes).astype(values.dtype))
    if pa.types.is_integer(kind):
        return np.isin(arrow.to_numpy(cells), _numbers_among(codes))
    if pa.types.is_decimal(kind):  # Its 0 may be spelled 0E-10.
        return _are_codes(cells.cast(pa.string()).cast(pa.float64()), codes)
    if arrow.is_text(kind):
        return _spelled_as(arrow.as_text(cells), codes)
    return np.zeros(len(cells), np.bool_)


def _spelled_as(texts: arrow.Column, codes: Sequence[str]) -> NDArray[np.bool_]:
    """Letter case, outer spaces and zeros after the decimal mark aside."""
    spellings = [re.escape(code) for code in codes]
    for number in _numbers_among(codes):
        whole, _, fraction = np.format_float_positional(number).partition(".")
        # Three zeros could make a thousand.
        zeros = "([.,]0*)?" if abs(number) >= 1000 or not number else r"([.,](0{0,2}|0{4,}))?"
        spellings.append(f"{whole}[.,]{fraction}0*" if fraction else whole + zeros)
    return arrow.matches(pc.utf8_trim_whitespace(texts), f"(?i)^({'|'.join(spellings)})$")
