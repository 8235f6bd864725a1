"""Compiled walks: what each column's baseline values would change in a row's leaves.

Only the baselines that leave a row's path are followed, so one walk serves all columns.
"""

import numpy as np
from numpy.typing import NDArray

from outroll.machine.compiling import kernel, kernel_helper

_TREES = (
    "int64, const int32[], const int32[], const float64[], const int32[], const int32[], "
    "const uint8[], const int32[], const uint8[]"
)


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


@kernel(f"float64[:, ::1], float64[:, ::1], const int32[], float64[:, ::1], {_TREES}")
def add_own_shifts(
    values: NDArray[np.float64],
    baselines: NDArray[np.float64],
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
    """Add to `shifts[column, row]` the leaf under the row's own baseline, less the row's leaf.

    All walks take one step at a time, so that none waits for its own last step.
    """
    rows = values.shape[1]
    # A walk is a row, a node and the column that is replaced. Finished ones gather in `ends`.
    walks = np.empty((rows, 3), np.uint32)
    forks = np.empty((rows * min(max_depth, len(shifts)) + 1, 3), np.uint32)
    ends, own = np.empty_like(forks), np.empty(rows)
    # The latest tree in which a row's baseline in a column has left the row's path.
    left_in = np.full(shifts.shape, -1, np.int32)
    for tree, root in enumerate(roots):
        if split_on[root] < 0:
            continue
        walks[:, 0], walks[:, 1] = np.arange(rows), root
        walking, forked, ended = np.uint64(rows), np.uint64(0), np.uint64(0)
        while walking:
            count, walking = walking, np.uint64(0)
            for i in range(count):
                row, at = walks[i, 0], walks[i, 1]
                line, replaced = np.uint32(split_on[at]), np.uint32(column[at])
                limit, gaps, table = value[at], missing_left[at], members_at[at]
                went = _goes_left(values[line, row], limit, gaps, table, members)
                goes = _goes_left(baselines[line, row], limit, gaps, table, members)
                to = np.uint32(right[at] + went * (left[at] - right[at]))
                other = np.uint32(right[at] + left[at] - to)
                leaves = (goes != went) & (left_in[replaced, row] != tree)
                left_in[replaced, row] += leaves * (tree - left_in[replaced, row])
                forks[forked, 0], forks[forked, 1], forks[forked, 2] = row, other, replaced
                ends[ended, 0], ends[ended, 1], ends[ended, 2] = row, other, replaced
                forked += np.uint64(leaves & (split_on[other] >= 0))
                ended += np.uint64(leaves & (split_on[other] < 0))
                walks[walking, 0], walks[walking, 1], own[row] = row, to, value[to]
                walking += np.uint64(split_on[to] >= 0)
        while forked:
            count, forked = forked, np.uint64(0)
            for i in range(count):
                row, at, replaced = forks[i, 0], forks[i, 1], forks[i, 2]
                line = np.uint32(split_on[at])
                seen, instead = values[line, row], baselines[line, row]
                seen = instead if column[at] == replaced else seen
                went = _goes_left(seen, value[at], missing_left[at], members_at[at], members)
                to = np.uint32(right[at] + went * (left[at] - right[at]))
                forks[forked, 0], forks[forked, 1], forks[forked, 2] = row, to, replaced
                ends[ended, 0], ends[ended, 1], ends[ended, 2] = row, to, replaced
                forked += np.uint64(split_on[to] >= 0)
                ended += np.uint64(split_on[to] < 0)
        for i in range(ended):
            shifts[ends[i, 2], ends[i, 0]] += value[ends[i, 1]] - own[ends[i, 0]]


@kernel(f"float64[:, ::1], const int64[], int64, const int32[], float64[:, ::1], {_TREES}")
def add_shared_shifts(
    values: NDArray[np.float64],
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
    """Add to `shifts[column, row]`, for each shared baseline, its leaf less the row's own leaf.

    A set of baselines is a mask of bits, and `shared_left` has those that go left at each node.
    The same ones leave all rows on a path, so rows go down together, as in `add_leaves`.
    """
    rows = np.arange(values.shape[1]).astype(np.uint32)
    # A walk is a node, a stretch of `rows`, and either a replaced column with its baselines, or
    # the rows' own depth (as ~depth) with the baselines that have just left, and their column.
    pending = np.empty((4 * max_depth + 8, 6), np.int64)
    # At each depth of the rows' own path: the column, and the baselines that left there.
    path = np.empty((max_depth + 1, 2), np.int64)
    for root in roots:
        pending[0] = np.int64(root), 0, len(rows), -1, 0, 0
        waiting = 1
        while waiting:
            waiting -= 1
            walk = pending[waiting]
            node, start, end = np.uint32(walk[0]), np.uint64(walk[1]), np.uint64(walk[2])
            replaced, mask, depth = walk[3], walk[4], ~walk[3]
            if depth > 0:
                path[depth - 1, 0], path[depth - 1, 1] = walk[5], mask
            here = value[node]
            if split_on[node] < 0:
                for step in range(1 if replaced >= 0 else depth):
                    line = shifts[replaced if replaced >= 0 else path[step, 0]]
                    count = _set_bits(mask) if replaced >= 0 else -_set_bits(path[step, 1])
                    if count:
                        for i in range(start, end):
                            line[rows[i]] += count * here
                continue
            own, lefts = np.int64(column[node]), shared_left[node]
            first, last, middle = np.int64(start), np.int64(end), start
            to_left, to_right = np.int64(left[node]), np.int64(right[node])
            if own == replaced:
                if mask & lefts:
                    pending[waiting] = to_left, first, last, own, mask & lefts, 0
                    waiting += 1
                if mask & ~lefts:
                    pending[waiting] = to_right, first, last, own, mask & ~lefts, 0
                    waiting += 1
                continue
            line, table, gaps = values[split_on[node]], members_at[node], missing_left[node]
            for i in range(start, end):
                row = rows[i]
                goes_left = _goes_left(line[row], here, gaps, table, members)
                rows[i] = rows[middle]
                rows[middle] = row
                middle += np.uint64(goes_left)
            cut, following = np.int64(middle), everyone
            for step in range(depth):
                if path[step, 0] == own:
                    following &= ~path[step, 1]
            for to, other, low, high, leaving in (
                (to_left, to_right, first, cut, following & ~lefts),
                (to_right, to_left, cut, last, following & lefts),
            ):
                if low == high:
                    continue
                if replaced >= 0:
                    pending[waiting] = to, low, high, replaced, mask, 0
                else:
                    pending[waiting] = to, low, high, ~(depth + 1), leaving, own
                    if leaving:
                        waiting += 1
                        pending[waiting] = other, low, high, own, leaving, 0
                waiting += 1
