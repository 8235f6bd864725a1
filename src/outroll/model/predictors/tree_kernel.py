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
    # A node reads its rows from one line and writes them to the next. The roots' line stays.
    lines = np.empty((3, count), np.uint32)
    lines[2] = np.arange(count)
    pending = np.empty((max_depth + 2, 4), np.int64)
    for root in roots:
        pending[0] = np.int64(root), 0, count, 2
        waiting = 1
        while waiting:
            waiting -= 1
            node, line = np.uint32(pending[waiting, 0]), pending[waiting, 3]
            start, end = np.uint64(pending[waiting, 1]), np.uint64(pending[waiting, 2])
            here = value[node]
            if split_on[node] < 0:
                for i in range(start, end):
                    totals[lines[line, i]] += here
                continue
            first, onto = np.uint64(split_on[node] * stride + first_row), (line + 1) & 1
            table, gaps_left = members_at[node], missing_left[node] != 0
            low, high = start, end
            for i in range(start, end):
                row = lines[line, i]
                seen = values[first + row]
                if table >= 0:
                    goes_left = members[np.uint64(table + np.int64(seen))] != 0
                elif gaps_left:
                    goes_left = not seen > here
                else:
                    goes_left = seen <= here
                lines[onto, low] = lines[onto, high - np.uint64(1)] = row
                low += np.uint64(goes_left)
                high -= np.uint64(not goes_left)
            if low < end:
                pending[waiting] = np.int64(right[node]), np.int64(low), np.int64(end), onto
                waiting += 1
            if low > start:
                pending[waiting] = np.int64(left[node]), np.int64(start), np.int64(low), onto
                waiting += 1
