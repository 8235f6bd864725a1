"""Sorting by whole numbers, and the runs of equal ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Index = NDArray[np.intp]


def stable_sort(keys: NDArray[np.int64]) -> tuple[NDArray[np.int64], Index]:
    """The keys, none negative, in order, and where each was."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    # Several times as fast as argsort.
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    return packed >> bits, packed & ((1 << bits) - 1)


def run_starts(values: NDArray[Any]) -> Index:
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


def over_ranges(function: np.ufunc, values: NDArray[Any], starts: Index, stops: Index) -> Any:
    """Reduces each range by itself, so that not even its rounding depends on another.

    An empty range gives 0. `values` has a spare entry at its end, at which a range may stop.
    """
    filled = np.flatnonzero(stops > starts)
    results = np.zeros(len(starts), values.dtype)
    bounds = np.column_stack([starts[filled], stops[filled]]).ravel()
    results[filled] = function.reduceat(values, bounds)[::2]
    return results
