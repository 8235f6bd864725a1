"""What a column of text says when read as numbers or as dates.

Both have two conventions: point or comma for decimals, day or month first. Most values read one
way only, and so prove which convention their writer follows. A few read both ways.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Interpretation:
    values: NDArray[Any]
    """Missing where the cell is empty or stray; by the first convention where it is in doubt."""
    other_values: NDArray[Any] | None = None
    """The same with doubtful cells read by the second convention."""
    doubtful: int | None = None
    """The first row that reads both ways."""
    proofs: dict[int, int] = field(default_factory=dict)
    """For convention 0 and 1, the first row that reads that way only."""
    strays: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows that read neither way."""
    bare_percentage: int | None = None
    """The first row with a bare 40 among the likes of 39%."""


def first_row(mask: NDArray[np.bool_]) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def weigh(first: NDArray[Any], second: NDArray[Any], filled: NDArray[np.bool_]) -> Interpretation:
    """Combines each row's value under the two conventions, NaN or NaT where it has none."""
    by_first, by_second = ~np.isnan(first), ~np.isnan(second)
    doubtful = first_row(by_first & by_second & (first != second))
    proofs = enumerate([first_row(by_first & ~by_second), first_row(by_second & ~by_first)])
    return Interpretation(
        values=np.where(by_first, first, second),
        other_values=None if doubtful is None else np.where(by_second, second, first),
        doubtful=doubtful,
        proofs={convention: row for convention, row in proofs if row is not None},
        strays=np.flatnonzero(filled & ~by_first & ~by_second),
    )
