"""Compiled looks at the bytes of a long text column. Arrow gives the same answers, more slowly."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.machine.compiling import is_loaded, kernel, kernel_helper
from outroll.tables.cells.arrow import Column, as_arrow, to_numpy

_LEAST_CELLS = 2000
_MINUS, _PLUS, _POINT, _ZERO = b"-+.0"
# So many digits make an exact float, as does their power of ten, so the quotient rounds only once.
_EXACT_DIGITS = 15
_POWERS = np.array([float(10**power) for power in range(_EXACT_DIGITS + 1)])

_FIGURE, _OTHER, _OPENER, _SPECIAL = 0, 1, 2, 4
_SORTS = np.full(256, _OTHER, np.uint8)
_SORTS[list(b"0123456789.")] = _FIGURE
_SORTS[list(b"=+@- ")] = _OPENER
_SORTS[list(b'",;\t\r\n')] = _SPECIAL


class Decimals(NamedTuple):
    numbers: NDArray[np.float64] | None
    """None unless every cell is null or a short, bare number such as -12.5."""
    has_point: NDArray[np.bool_]
    reads_both_ways: NDArray[np.bool_]


def are_worthwhile(texts: Column) -> bool:
    """They save less than it costs to load Numba."""
    return is_loaded() and len(texts) >= _LEAST_CELLS and texts.type == pa.string()


def decimals_in(texts: Column) -> Decimals:
    numbers, marks = np.empty(len(texts)), np.empty((2, len(texts)), np.bool_)
    is_filled = filled_cells(texts)
    start, are_short = 0, True
    for chunk in filter(len, as_arrow(texts).chunks):
        rows = slice(start, start + len(chunk))
        are_short &= _read_decimals(
            *bytes_of(chunk), is_filled[rows], numbers[rows], *marks[:, rows]
        )
        start = rows.stop
    return Decimals(numbers if are_short else None, *marks)


def risky_cells(texts: pa.Array) -> NDArray[np.bool_]:
    """Among these are all that a CSV must put in quotes, or keep from being taken for a formula."""
    is_risky, (bounds, text) = np.zeros(len(texts), np.bool_), bytes_of(texts)
    if not _are_bare(bounds, text):
        _find_risky(bounds, text, is_risky)
    return is_risky


def filled_cells(texts: Column) -> NDArray[np.bool_]:
    return to_numpy(texts.is_valid()) if texts.null_count else np.ones(len(texts), np.bool_)


def bytes_of(texts: pa.Array) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Where each cell starts and the last ends, and the text."""
    _, offsets, text = texts.buffers()
    bounds = np.frombuffer(offsets, np.uint32, len(texts) + 1, 4 * texts.offset)
    return bounds, np.frombuffer(text or b"", np.uint8)


@kernel("const uint32[], const uint8[], const boolean[], float64[::1], boolean[::1], boolean[::1]")
def _read_decimals(
    bounds: NDArray[np.uint32],
    text: NDArray[np.uint8],
    is_filled: NDArray[np.bool_],
    numbers: NDArray[np.float64],
    has_point: NDArray[np.bool_],
    reads_both_ways: NDArray[np.bool_],
) -> bool:
    """Whether all of `numbers` hold."""
    are_short = True
    for row in range(len(numbers)):
        start, end = np.int64(bounds[row]), np.int64(bounds[row + 1])
        if start == end or not is_filled[row]:
            numbers[row], has_point[row], reads_both_ways[row] = np.nan, False, False
            are_short &= not is_filled[row]
            continue
        sign = text[np.uint64(start)]
        start += (sign == _MINUS) | (sign == _PLUS)
        whole, point, is_bare = 0, int(end), True
        for place in range(start, end):
            digit = text[np.uint64(place)] - _ZERO
            if 0 <= digit <= 9:
                whole = 10 * whole + digit
            elif digit == _POINT - _ZERO and point == end:
                point = place
            else:
                is_bare = False
        before, after = point - start, max(int(end) - point - 1, 0)
        has_point[row] = point < end
        reads_both_ways[row] = (
            after == 3 and is_bare and 1 <= before <= 3 and text[np.uint64(start)] != _ZERO
        )
        are_short &= is_bare & (before > 0) & (before + after <= _EXACT_DIGITS)
        size = whole / _POWERS[np.uint64(min(after, _EXACT_DIGITS))]
        numbers[row] = size * (1 - 2 * (sign == _MINUS))
    return are_short


@kernel("const uint32[], const uint8[]")
def _are_bare(bounds: NDArray[np.uint32], text: NDArray[np.uint8]) -> bool:
    """The cells' bytes are taken as one run, of which the processor looks at many at once."""
    run = text[bounds[0] : bounds[-1]]
    if not len(run):
        return True
    is_bare, signs = _is_figure(run[-1]), 0
    for place in range(len(run) - 1):
        is_sign = (run[place] == _MINUS) & _is_digit(run[place + 1])
        is_bare &= is_sign | _is_figure(run[place])
        signs += is_sign
    for row in range(len(bounds) - 1):
        if bounds[row] < bounds[row + 1]:
            signs -= text[bounds[row]] == _MINUS
    return is_bare and signs == 0


@kernel_helper
def _is_digit(byte: int) -> bool:
    return (byte >= _ZERO) & (byte <= _ZERO + 9)


@kernel_helper
def _is_figure(byte: int) -> bool:
    return _is_digit(byte) | (byte == _POINT)


@kernel("const uint32[], const uint8[], boolean[::1]")
def _find_risky(
    bounds: NDArray[np.uint32], text: NDArray[np.uint8], is_risky: NDArray[np.bool_]
) -> None:
    for row in range(len(is_risky)):
        start, end = np.int64(bounds[row]), np.int64(bounds[row + 1])
        if start == end:
            continue
        first, second = text[np.uint64(start)], text[np.uint64(min(start + 1, end - 1))]
        is_negative = (first == _MINUS) & _is_digit(second)
        sorts = 0
        for place in range(start + is_negative, end):
            sorts |= _SORTS[text[np.uint64(place)]]
        is_number = is_negative & (sorts == _FIGURE)
        is_risky[row] = (sorts >= _SPECIAL) | ((_SORTS[first] == _OPENER) & ~is_number)
