"""Compiled ways from lines without quotes to columns of text, and from such columns to lines.

Arrow gives the same bytes, but pays for a call to copy each cell. Here a short cell is one word of
eight bytes, whose surplus the next cell overwrites.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.machine.compiling import is_loaded, kernel
from outroll.tables.cells.arrow import from_texts
from outroll.tables.cells.text_kernels import bytes_of, filled_cells

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]
Places = NDArray[np.uint32]

_WORD, _LINE_FEED = 8, ord("\n")
# After the last cell, so that its word lies inside the buffer.
_SPARE = " " * _WORD
_LEAST_CHARACTERS = 1 << 16
_FROM_TO = "Array(uint64, 1, 'A', readonly=True), uint64[:]"


def split(text: str, lines: int, width: int, delimiter: str) -> list[pa.Array] | None:
    """The columns, with null for an empty cell. None where Arrow is needed, or is as good."""
    is_bare = (
        '"' not in text
        and "\r" not in text
        and not text.startswith("\ufeff")
        and delimiter.isascii()
    )
    if not (is_loaded() and is_bare and max(_LEAST_CHARACTERS, lines * width) <= len(text)):
        return None
    source = np.frombuffer((text + _SPARE).encode(), np.uint8)
    ends, bounds = np.empty(len(source), np.uint32), np.zeros((width, lines + 1), np.uint32)
    if not _find_cells(source[:-_WORD], ord(delimiter), ends, bounds):
        return None
    sizes = bounds[:, -1].astype(np.int64) + _WORD
    starts, cells = np.cumsum(sizes) - sizes, np.empty(sizes.sum(), np.uint8)
    _to_columns(_words(source), _words(cells), ends[: lines * width], starts.copy())
    are_filled = np.packbits(bounds[:, 1:] > bounds[:, :-1], axis=1, bitorder="little")
    # Copies, so that a column which is kept does not keep the others.
    return [
        pa.Array.from_buffers(pa.string(), lines, [pa.py_buffer(one.copy()) for one in buffers])
        for buffers in zip(are_filled, bounds, np.split(cells, starts[1:]), strict=True)
    ]


def join(columns: Sequence[pa.Array], delimiter: str) -> pa.Buffer:
    """The cells as they are, with nothing for a null."""
    cells = pa.concat_arrays([*columns, from_texts([_SPARE])])
    (bounds, source), is_filled = bytes_of(cells), filled_cells(cells)[:-1]
    lines, rows = np.empty(len(source) + len(cells), np.uint8), len(columns[0])
    size = _to_lines(_words(source), _words(lines), lines, bounds, is_filled, rows, ord(delimiter))
    return pa.py_buffer(lines[:size])


def _words(text: Bytes) -> Words:
    """The word that starts at each byte."""
    return np.ndarray(len(text) + 1 - _WORD, np.uint64, text, strides=(1,))


@kernel("const uint8[], uint8, uint32[::1], uint32[:, ::1]")
def _find_cells(text: Bytes, delimiter: int, ends: Places, bounds: Places) -> bool:
    """Where each cell ends in the text, and in its column. False unless the lines are alike."""
    count, is_end = np.uint64(0), np.zeros(256, np.uint64)
    is_end[delimiter] = is_end[_LINE_FEED] = 1
    for place in range(len(text)):
        ends[count] = place
        count += is_end[text[place]]
    start, width, rows = 0, len(bounds), bounds.shape[1] - 1
    if count != rows * width:
        return False
    for row in range(rows):
        for column in range(width):
            end = ends[np.uint64(row * width + column)]
            bounds[column, row + 1] = bounds[column, row] + end - start
            start = end + 1
        if text[start - 1] != _LINE_FEED:
            return False
    return True


@kernel(f"{_FROM_TO}, const uint32[], int64[::1]")
def _to_columns(source: Words, target: Words, ends: Places, cursors: NDArray[np.int64]) -> None:
    start = 0
    for first in range(0, len(ends), len(cursors)):
        for column in range(len(cursors)):
            end, to = ends[np.uint64(first + column)], cursors[column]
            cursors[column] = to + end - start
            while start < end:
                target[np.uint64(to)] = source[np.uint64(start)]
                start, to = start + _WORD, to + _WORD
            start = end + 1


@kernel(f"{_FROM_TO}, uint8[::1], const uint32[], const boolean[], int64, uint8")
def _to_lines(
    source: Words,
    target: Words,
    lines: Bytes,
    bounds: Places,
    is_filled: NDArray[np.bool_],
    rows: int,
    delimiter: int,
) -> int:
    """`source` holds column after column, and `target` is `lines`, whose size is returned."""
    size = np.int64(0)
    for row in range(rows):
        for cell in range(row, len(is_filled), rows):
            start, to = np.int64(bounds[np.uint64(cell)]), size
            end = np.int64(bounds[np.uint64(cell + 1)]) if is_filled[np.uint64(cell)] else start
            size += end - start + 1
            while start < end:
                target[np.uint64(to)] = source[np.uint64(start)]
                start, to = start + _WORD, to + _WORD
            lines[np.uint64(size - 1)] = delimiter
        lines[size - 1] = _LINE_FEED
    return int(size)
