"""How far a sheet reaches. It is held as a full rectangle, so far-off cells are moved closer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

import numpy as np
from numpy.typing import NDArray

# A rectangle of up to this many cells is left as it is.
FEW_CELLS = 250_000
_PIECE_BYTES = 1 << 21


@dataclass
class Extent:
    rows: int = 0
    columns: int = 0
    # Bytes of text that the file holds once, and many cells repeat.
    text: int = 0
    # From each of these rows on, numbered as they are read, so many empty rows were taken out.
    shifts: dict[int, int] = field(default_factory=dict)
    # Where columns were moved closer: for each that holds anything, its number in the file.
    moved_columns: dict[int, int] = field(default_factory=dict)

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    def in_the_file(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """The numbers that the user sees."""
        shifts = np.array([0, *self.shifts.values()])
        return rows + shifts[np.searchsorted(list(self.shifts), rows, side="right")]

    def columns_in_the_file(self, columns: range) -> list[int]:
        numbers: list[int] = []
        for column in columns:
            numbers.append(self.moved_columns.get(column, numbers[-1] + 1 if numbers else column))
        return numbers


def pieces_of(stream: IO[bytes], ends: Sequence[bytes]) -> Iterator[bytes]:
    """XML in pieces that stop after one of `ends`, unless it has none for very long."""
    rest = b""
    while more := stream.read(_PIECE_BYTES):
        rest += more
        cut = max(rest.rfind(end) + len(end) if end in rest else 0 for end in ends)
        if cut or len(rest) > 8 * _PIECE_BYTES:
            yield rest[: cut or None]
            rest = rest[cut:] if cut else b""
    yield rest
