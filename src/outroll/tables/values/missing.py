"""The values that `--missing` declares to mean an empty cell."""

import numbers
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.errors import InputError
from outroll.tables.values import arrow
from outroll.tables.values.categories import category_name
from outroll.tables.values.dates import read_dates
from outroll.tables.values.numbers import read_number

MissingValues = str | float | Iterable[str | float] | None


def missing_codes(given: MissingValues) -> tuple[str, ...]:
    """What the user passed, as the texts that a table takes and a model keeps."""
    if given is None:
        return ()
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if isinstance(given, dict) or not all(isinstance(v, str | numbers.Real) for v in values):
        raise InputError(
            f"--missing takes numbers or words that hold for every column, such as -9999 or "
            f"unknown, not {given!r}."
        )
    return tuple(
        dict.fromkeys(v.strip() if isinstance(v, str) else category_name(v) for v in values)
    )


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


def without_codes(column: arrow.Column, codes: Sequence[str]) -> pa.ChunkedArray:
    """The cells, with null for each that is one of the codes."""
    cells = arrow.as_arrow(column)
    kind = cells.type
    if pa.types.is_floating(kind):
        values = arrow.to_numpy(cells, np.nan)
        with np.errstate(over="ignore"):  # In the column's own precision, -999.9 is -999.9.
            coded = np.isin(values, _numbers_among(codes).astype(values.dtype))
    elif pa.types.is_integer(kind):
        coded = np.isin(arrow.to_numpy(cells), _numbers_among(codes))
    elif arrow.is_text(kind) or pa.types.is_decimal(kind):
        coded = _spelled_as(arrow.as_text(cells), codes)
    else:
        return cells
    if not coded.any():
        return cells
    return arrow.only(arrow.as_text(cells) if arrow.is_text(kind) else cells, ~coded)


def _spelled_as(texts: arrow.Column, codes: Sequence[str]) -> NDArray[np.bool_]:
    """Letter case, outer spaces and zeros after the decimal mark aside."""
    spellings = [re.escape(code) for code in codes]
    for number in _numbers_among(codes):
        whole, _, fraction = np.format_float_positional(number).partition(".")
        # Three zeros could make a thousand.
        zeros = "([.,]0*)?" if abs(number) >= 1000 or not number else r"([.,](0{0,2}|0{4,}))?"
        spellings.append(f"{whole}[.,]{fraction}0*" if fraction else whole + zeros)
    return arrow.matches(pc.utf8_trim_whitespace(texts), f"(?i)^({'|'.join(spellings)})$")
