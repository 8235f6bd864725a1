"""Counts of rows by their hashes. They show if many rows were fitted to, and give none back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outroll.model.encoding import encoded_ranges, raw_values
from outroll.model.features import Feature, Floats

MOST_BUCKETS = 4096
# So that a bucket speaks for several rows, and never for one.
_ROWS_PER_BUCKET = 8
_CHUNK_ROWS = 32_768


def row_hashes(values: Iterable[Floats], rows: int) -> NDArray[np.uint64]:
    """Saved models depend on these very numbers. A NaN must hash as 0x7FF8000000000000."""
    hashes = np.zeros(rows, np.uint64)
    for column in values:
        # Adding zero turns −0.0 into 0.0.
        hashes ^= np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes


def count_in_buckets(features: Sequence[Feature], values: Floats, size: int) -> NDArray[np.int64]:
    return _in_buckets(_hashes_of(features, values), size)


@dataclass(frozen=True)
class Buckets:
    rows: tuple[int, ...]
    # How many pairs of the rows are alike in every column.
    twins: int

    @staticmethod
    def of(features: Sequence[Feature], values: Floats) -> "Buckets":
        hashes = _hashes_of(features, values)
        size = min(max(len(hashes) // _ROWS_PER_BUCKET, 1), MOST_BUCKETS)
        copies = np.unique(hashes, return_counts=True)[1]
        return Buckets(tuple(_in_buckets(hashes, size).tolist()), int(copies @ (copies - 1)) // 2)


def _hashes_of(features: Sequence[Feature], values: Floats) -> NDArray[np.uint64]:
    hashes, ranges = [], encoded_ranges(features)
    for start in range(0, values.shape[1], _CHUNK_ROWS):
        chunk = values[:, start : start + _CHUNK_ROWS]
        raws = (raw_values(f, chunk[encoded]) for f, encoded in zip(features, ranges, strict=True))
        # In 32 bits, since a number's last digit seldom survives being saved by another program.
        with np.errstate(over="ignore"):
            rounded = [raw.astype(np.float32).astype(np.float64) for raw in raws]
        hashes.append(row_hashes(rounded, chunk.shape[1]))
    return np.concatenate(hashes)


def _in_buckets(hashes: NDArray[np.uint64], size: int) -> NDArray[np.int64]:
    return np.bincount((hashes >> np.uint64(32)).astype(np.int64) % size, minlength=size)
