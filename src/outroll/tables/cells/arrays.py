"""One column given in Python: a list, or a NumPy, pandas, Polars or Arrow array."""

import numbers
from collections.abc import Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.tables.cells.categories import Categories, categories_of_numbers, merge_spellings

LARGEST_EXACT_INTEGER = 2**53

# What a refusal calls the column: an argument's name, such as "weights", or a phrase.
Called = str | Message


def as_numbers(values: Any, name: Called) -> NDArray[Any]:
    """Floats, with NaN for missing. A float32 or float64 array comes back as it is."""
    array = one_dimensional(values, name)
    kind = array.dtype.kind
    if array.dtype in (np.float64, np.float32):
        return array
    if kind in "iuf" and (row := first_inexact(array)) is not None:
        raise _too_precise(name, array[row], row)
    if kind in "biuf":
        return array.astype(np.float64)
    if kind in "mMc":
        raise InputError("not-numeric.type", argument_word=name, type_word=str(array.dtype))
    return np.array([_number(item, name, row) for row, item in enumerate(array.tolist())], float)


def as_categories(values: Any, name: Called) -> Categories:
    if isinstance(values, Categories):
        return values
    if _library(values) in ("pyarrow", "polars") and len(getattr(values, "shape", "1")) == 1:
        from outroll.tables.cells.arrow import as_arrow, categories_of

        return categories_of(as_arrow(values))
    if _library(values) == "pandas" and values.ndim == 1 and values.dtype.kind not in "biuf":
        try:
            codes, distinct = values.factorize()
        except TypeError:
            raise _nested(name) from None
        return merge_spellings(codes, list(distinct))
    array = one_dimensional(values, name)
    if array.dtype.kind in "biuf":
        return categories_of_numbers(array)
    if array.dtype.kind in "US" and (pair := _two_words(array)) is not None:
        return pair
    places: dict[Any, int] = {}
    try:
        codes = np.array([places.setdefault(item, len(places)) for item in array.tolist()], int)
    except TypeError:
        raise _nested(name) from None
    return merge_spellings(codes, [None if is_missing(item) else item for item in places])


def first_inexact(array: NDArray[Any]) -> int | None:
    """The first row whose value float64 would round, making ties that the data do not have."""
    if array.dtype.itemsize < 8 or not len(array):
        return None
    if array.dtype.kind == "f":
        rounded = np.flatnonzero((array.astype(np.float64) != array) & ~np.isnan(array))
        return int(rounded[0]) if len(rounded) else None
    if array.min() >= -LARGEST_EXACT_INTEGER and array.max() <= LARGEST_EXACT_INTEGER:
        return None
    return next((row for row, item in enumerate(array.tolist()) if float(item) != item), None)


def _library(values: Any) -> str:
    return type(values).__module__.partition(".")[0]


def one_dimensional(values: Any, name: Called) -> NDArray[Any]:
    array = values if type(values) is np.ndarray else _to_numpy(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        key = "not-one-column.pairs" if array.shape[1:] == (2,) else "not-one-column.shape"
        raise InputError(key, argument_word=name, shape_word=str(array.shape))
    return array


def _to_numpy(values: Any, name: Called) -> NDArray[Any]:
    if isinstance(values, str):
        raise InputError("not-one-column.name", argument_word=name, name=values)
    if isinstance(values, Mapping | Set) or not hasattr(values, "__len__"):
        raise InputError("not-one-column.type", argument_word=name, type_word=type(values).__name__)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data.astype(object))
    try:
        array = np.asarray(values)
    except (ValueError, TypeError):
        raise _nested(name) from None
    is_list = isinstance(values, list | tuple)
    if is_list and array.dtype.kind in "US":  # NumPy turns all of a mixed list into text.
        return np.array(values, dtype=object)
    # It also rounds large integers that stand beside floats or missing values.
    stored = str(values.dtype if hasattr(values, "dtype") else getattr(values, "type", ""))
    may_round = array.dtype.kind == "f" and (is_list or "int" in stored.lower())
    if may_round and (np.abs(array) >= LARGEST_EXACT_INTEGER).any():
        return np.array(
            values.to_pylist() if hasattr(values, "to_pylist") else list(values), object
        )
    return array


def _two_words(array: NDArray[Any]) -> Categories | None:
    """The usual text labels, without a Python object for each row."""
    if not len(array):
        return None
    differs = array != array[0]
    other = array[differs.argmax()]
    if not np.array_equal(array == other, differs):
        return None
    return merge_spellings(differs.view(np.int8), [array[0].item(), other.item()])


def is_missing(item: Any) -> bool:
    return item is None or type(item).__name__ in ("NAType", "NaTType")


def _number(item: Any, name: Called, row: int) -> float:
    if is_missing(item):
        return np.nan
    if not isinstance(item, numbers.Real | Decimal | np.bool_):
        raise InputError("not-numeric.cell", argument_word=name, row=row + 1, cell=str(item))
    if isinstance(item, int | np.integer) and (abs(int(item)) > 1e308 or float(item) != int(item)):
        raise _too_precise(name, item, row)
    return float(item)


def _too_precise(name: Called, value: object, row: int) -> InputError:
    return InputError("too-many-digits.array", argument_word=name, cell=str(value), row=row + 1)


def _nested(name: Called) -> InputError:
    return InputError("not-one-column.nested", argument_word=name)
