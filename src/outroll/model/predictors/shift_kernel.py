"""A compiled walk: what each column's baseline values would change in a row's leaves."""

import numpy as np
from numpy.typing import NDArray

from outroll.machine.compiling import kernel, kernel_helper


@kernel_helper
def _goes_left(
    seen: float, limit: float, missing_left: int, table: int, members: NDArray[np.uint8]
) -> bool:
    if table >= 0:
        return members[np.uint64(table + np.int64(seen))] != 0
    return (seen <= limit) | ((missing_left != 0) & (seen != seen))


@kernel_helper
def _set_bits(mask: int) -> int:
    mask -= (mask >> 1) & 0x55555555
    mask = (mask & 0x33333333) + ((mask >> 2) & 0x33333333)
    return ((((mask + (mask >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24) & 0xFF


@kernel(
    "float64[:, ::1], float64[:, ::1], const int64[], int64, const int32[], float64[:, ::1], "
    "int64, const int32[], const int32[], const float64[], const int32[], const int32[], "
    "const uint8[], const int32[], const uint8[]"
)
def add_leaf_shifts(
    rows: NDArray[np.float64],
    own_baselines: NDArray[np.float64],
    shared_left: NDArray[np.int64],
    everyone: int,
    column: NDArray[np.int32],
    shifts: NDArray[np.float64],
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
    """Add to `shifts[row, column]`, for each baseline value, its leaf less the row's own leaf.

    A set of baselines is a mask of bits. `shared_left` has those that go left at each node, or is
    empty if each row has its own. Only the ones that leave the row's path are followed, so one
    walk serves all columns.
    """
    path = np.empty((max_depth + 1, 2), np.int32)
    pending = np.empty((max_depth + 2, 2), np.int64)
    following = np.empty(shifts.shape[1], np.int64)
    is_shared = len(shared_left) > 0
    for root in roots:
        for row in range(len(rows)):
            at, depth = np.uint32(root), 0
            while split_on[at] >= 0:
                seen = rows[row, np.uint32(split_on[at])]
                went = _goes_left(seen, value[at], missing_left[at], members_at[at], members)
                path[depth, 0], path[depth, 1] = at, went
                following[np.uint32(column[at])] = everyone
                to_left, to_right = left[at], right[at]
                at, depth = np.uint32(to_left if went else to_right), depth + 1
            own = value[at]
            for step in range(depth):
                at, went = np.uint32(path[step, 0]), path[step, 1] != 0
                replaced = np.uint32(column[at])
                if is_shared:
                    lefts = shared_left[at]
                else:
                    seen = own_baselines[row, np.uint32(split_on[at])]
                    lefts = _goes_left(seen, value[at], missing_left[at], members_at[at], members)
                leaving = following[replaced] & (~lefts if went else lefts)
                following[replaced] ^= leaving
                pending[0, 0], pending[0, 1] = right[at] if went else left[at], leaving
                waiting = np.int64(leaving != 0)
                while waiting:
                    waiting -= 1
                    at, mask = np.uint32(pending[waiting, 0]), pending[waiting, 1]
                    while split_on[at] >= 0:
                        to_left, to_right = left[at], right[at]
                        if is_shared and column[at] == replaced:
                            lefts = mask & shared_left[at]
                            went = lefts != 0
                            pending[waiting, 0], pending[waiting, 1] = to_right, mask ^ lefts
                            waiting += went & (lefts != mask)
                            mask = lefts if went else mask
                        else:
                            seen = rows[row, np.uint32(split_on[at])]
                            if column[at] == replaced:
                                seen = own_baselines[row, np.uint32(split_on[at])]
                            went = _goes_left(
                                seen, value[at], missing_left[at], members_at[at], members
                            )
                        at = np.uint32(to_left if went else to_right)
                    shifts[row, replaced] += _set_bits(mask) * (value[at] - own)
