"""Put finite scores in order."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

COMPILE_FROM_ROWS = 1_000_000


def worth_compiling(rows: int) -> bool:
    """Whether this many rows pay for loading Numba."""
    return rows >= COMPILE_FROM_ROWS


def sort_by_class(
    scores: NDArray[np.floating], is_positive: NDArray[np.bool_]
) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """The scores of the positives and of the negatives, each ascending."""
    positives, negatives = scores.compress(is_positive), scores.compress(~is_positive)
    positives.sort()
    negatives.sort()
    return positives, negatives


def merge_classes(
    positives: NDArray[np.floating], negatives: NDArray[np.floating], compiled: bool = False
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The distinct scores, descending, and how many positives and negatives have each."""
    scores = np.unique(np.concatenate([positives, negatives]))
    counts = np.empty((2, len(scores)), np.int64)
    for row, members in zip(counts, (positives, negatives), strict=True):
        row[::-1] = np.diff(members.searchsorted(scores, "right"), prepend=0)
    return np.add(scores[::-1], 0.0, dtype=np.float64), counts


def stable_order(scores: NDArray[np.floating]) -> NDArray[np.intp]:
    """The rows by ascending score; tied rows keep their order."""
    return np.argsort(scores, kind="stable")
