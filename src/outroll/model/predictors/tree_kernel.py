"""The compiled tree walker."""

import numpy as np
from numpy.typing import NDArray

from outroll.machine.compiling import kernel


@kernel(
    "const float64[], int64, int64, float64[::1], int64, const int32[], const int32[], "
    "const float64[], const int32[], const int32[], const uint8[], const int32[], const uint8[]"
)
def add_leaves(
    values: NDArray[np.float64],
    stride: int,
    first_row: int,
    totals: NDArray[np.float64],
    max_depth: int,
    roots: NDArray[np.int32],
    split_on: NDArray[np.int32],
    value: NDArray[np.float64],
    left: NDArray[np.int32],
    right: NDArray[np.int32],
    missing_left: NDArray[np.uint8],
    members_at: NDArray[np.int32],
    members: NDArray[np.uint8],
) -> None:
    """Add to `totals` the leaves of as many rows, starting at `first_row`.

    `values` holds one encoded feature after the other, each `stride` long.

    Rows go down a tree together: each node partitions its rows without a branch, which avoids
    the mispredicted jump at every step of a row-by-row walk.
    """
    count = len(totals)
    rows = np.arange(count).astype(np.uint32)
    pending = np.empty((max_depth + 2, 3), np.int64)
    for root in roots:
        pending[0, 0], pending[0, 1], pending[0, 2] = root, 0, count
        waiting = 1
        while waiting:
            waiting -= 1
            node, start, end = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
            here = value[node]
            if split_on[node] < 0:
                for i in range(np.uint64(start), np.uint64(end)):
                    totals[rows[i]] += here
                continue
            column = values[split_on[node] * stride + first_row :]
            table, gaps_left = members_at[node], missing_left[node] != 0
            middle = np.uint64(start)
            for i in range(np.uint64(start), np.uint64(end)):
                row = rows[i]
                seen = column[row]
                if table >= 0:
                    goes_left = members[np.uint64(table + np.int64(seen))] != 0
                else:
                    goes_left = (seen <= here) | (gaps_left & (seen != seen))
                rows[i] = rows[middle]
                rows[middle] = row
                middle += np.uint64(goes_left)
            cut = np.int64(middle)
            if cut < end:
                pending[waiting] = np.int64(right[node]), cut, end
                waiting += 1
            if cut > start:
                pending[waiting] = np.int64(left[node]), start, cut
                waiting += 1
