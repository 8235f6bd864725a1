"""Decision trees as plain arrays, and how rows walk down them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from outroll.machine.compiling import is_loaded
from outroll.machine.threads import in_threads, usable_cores
from outroll.messages.errors import InputError
from outroll.model.baselines import Baselines
from outroll.model.container import Arrays, stored_array, stored_number
from outroll.model.features import Floats
from outroll.model.platt import TINY_MARGIN, log_odds
from outroll.model.predictors.shift_kernel import add_own_shifts, add_shared_shifts
from outroll.model.predictors.tree_kernel import add_leaves
from outroll.stats.calibration.logistic import sigmoid

MAX_DEPTH = 64
# By their names in the model file, in the order of the fields and of the kernels' arguments.
_ARRAYS = {
    "roots": "int32",
    "slot": "int32",
    "value": "float64",
    "left": "int32",
    "right": "int32",
    "missing_left": "uint8",
    "members_at": "int32",
    "members": "uint8",
}

# Rows × trees from which loading Numba pays for itself.
_COMPILE_FROM = 300_000
_WALKS_PER_BLOCK = 200_000
_ROWS_PER_TASK = 8192
_OWN_SHIFTS_PER_TASK = 256


def _rows_per_task(rows: int) -> int:
    return int(np.clip(-(-rows // usable_cores()), 1, _ROWS_PER_TASK))


def onto(span: tuple[float, float], shares: Floats) -> Floats:
    return span[0] + (span[1] - span[0]) * shares


@dataclass(frozen=True, eq=False)
class Trees:
    """Every array but `roots` and `members` has one entry a node. See docs/model-file.md."""

    kinds: ClassVar = ("boosted-trees", "averaged-trees")

    # None: leaves add up to log-odds. Else their mean, from 0 to 1, is mapped onto this range.
    span: tuple[float, float] | None
    roots: NDArray[np.int32]
    split_on: NDArray[np.int32]  # the index of an encoded feature, or −1 at a leaf
    value: Floats  # a leaf's output, or the largest number that goes left
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    missing_left: NDArray[np.uint8]
    members_at: NDArray[np.int32]  # where a category split's entries start in `members`, else −1
    members: NDArray[np.uint8]  # 1 for each code that goes left

    @property
    def _arrays(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)[1:]]

    def probabilities(self, values: Floats) -> Floats:
        totals = self._totals(values)
        return sigmoid(totals) if self.span is None else onto(self.span, totals / len(self.roots))

    def log_odds(self, values: Floats) -> Floats:
        return self._as_log_odds(self._totals(values))

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        count, columns = 1 if baselines.one_each else baselines.values.shape[1], baselines.columns
        column, shared_left = self._marks(baselines)
        rows, sums = values.shape[1], np.empty((len(columns), values.shape[1]))
        step = _OWN_SHIFTS_PER_TASK if baselines.one_each else _rows_per_task(rows)

        def walk(start: int) -> None:
            part = slice(start, start + step)
            own, found = values[:, part].copy(), np.zeros(sums[:, part].shape)
            rest: tuple[Any, ...] = column, found, MAX_DEPTH, *self._arrays
            if baselines.one_each:
                add_own_shifts(own, baselines.values[:, part].copy(), *rest)
            else:
                add_shared_shifts(own, shared_left, (1 << count) - 1, *rest)
            sums[:, part] = found / count

        in_threads(walk, range(0, rows, step))
        if self.span is None:
            return sums
        totals = self._totals(values)
        return self._as_log_odds(totals + sums) - self._as_log_odds(totals)

    @cached_property
    def _latest_marks(self) -> dict[Any, tuple[NDArray[np.int32], NDArray[np.int64]]]:
        return {}

    def _marks(self, baselines: Baselines) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Each node's column, and the shared baselines that go left there, as bits.

        They are kept, since they cost far more than the walk of one row.
        """
        widths = tuple(encoded.stop - encoded.start for encoded in baselines.columns)
        shared = baselines.values[:, : 0 if baselines.one_each else None]
        if known := self._latest_marks.get(key := (widths, shared.tobytes())):
            return known
        column = np.repeat(np.arange(len(widths), dtype=np.int32), widths)[self.split_on]
        shared_left = np.zeros(0 if baselines.one_each else len(self.split_on), np.int64)
        splits = np.flatnonzero(self.split_on >= 0)
        for bit, baseline in enumerate(shared.T):
            goes_left = self._goes_left(splits, baseline[self.split_on[splits]])
            shared_left[splits] |= goes_left.astype(np.int64) << bit
        if not baselines.one_each:
            self._latest_marks.clear()
            self._latest_marks[key] = column, shared_left
        return column, shared_left

    def _totals(self, values: Floats) -> Floats:
        compiled = is_loaded() or values.shape[1] * len(self.roots) >= _COMPILE_FROM
        return self.leaf_totals(values, compiled)

    def _as_log_odds(self, totals: Floats) -> Floats:
        if self.span is None:
            return totals
        return log_odds(onto(self.span, totals / len(self.roots)), TINY_MARGIN)

    def leaf_totals(self, values: Floats, compiled: bool) -> Floats:
        """Each row's leaves, added in the order of the trees so that both ways agree exactly."""
        totals = np.zeros(values.shape[1])
        if compiled:
            self._walk_compiled(values.ravel(), totals)
        else:
            step = max(1, _WALKS_PER_BLOCK // len(self.roots))
            for start in range(0, len(totals), step):
                leaves = self.value[self._leaves(values[:, start : start + step])]
                totals[start : start + step] += np.add.accumulate(leaves)[-1]
        return totals

    def _leaves(self, values: Floats) -> NDArray[np.int32]:
        """The leaf that each row reaches in each tree, as (trees, rows)."""
        rows = values.shape[1]
        nodes = np.repeat(self.roots, rows)
        walking = np.flatnonzero(self.split_on[nodes] >= 0)
        while len(walking):
            at = nodes[walking]
            goes_left = self._goes_left(at, values[self.split_on[at], walking % rows])
            nodes[walking] = at = np.where(goes_left, self.left[at], self.right[at])
            walking = walking[self.split_on[at] >= 0]
        return nodes.reshape(len(self.roots), rows)

    def _goes_left(self, nodes: NDArray[np.integer], seen: Floats) -> NDArray[np.uint8]:
        goes_left = np.where(np.isnan(seen), self.missing_left[nodes], seen <= self.value[nodes])
        by_code = np.flatnonzero(self.members_at[nodes] >= 0)
        entries = self.members_at[nodes[by_code]] + seen[by_code].astype(np.intp)
        goes_left[by_code] = self.members[entries]
        return goes_left

    def _walk_compiled(self, values: Floats, totals: Floats) -> None:
        step = _rows_per_task(len(totals))

        def walk(start: int) -> None:
            add_leaves(
                values, len(totals), start, totals[start : start + step], MAX_DEPTH, *self._arrays
            )

        in_threads(walk, range(0, len(totals), step))

    def save(self) -> tuple[dict[str, Any], Arrays]:
        arrays = dict(zip(_ARRAYS, self._arrays, strict=True))
        if self.span is None:
            return {"kind": self.kinds[0]}, arrays
        return {"kind": self.kinds[1], "low": self.span[0], "high": self.span[1]}, arrays

    @staticmethod
    def load(entry: dict[str, Any], arrays: Arrays, sizes: list[int]) -> "Trees":
        is_boosted = entry["kind"] == Trees.kinds[0]
        span = None if is_boosted else (stored_number(entry["low"]), stored_number(entry["high"]))
        return Trees(span, *(stored_array(arrays, name, dtype) for name, dtype in _ARRAYS.items()))

    def check(self, sizes: list[int]) -> None:
        """Refuses it unless every walk stays inside the arrays and ends at a leaf."""
        if self.span is not None and not 0 <= self.span[0] <= self.span[1] <= 1:
            raise InputError("damaged-model.range")
        count = len(self.split_on)
        per_node = (self.value, self.left, self.right, self.missing_left, self.members_at)
        if any(array.shape != (count,) for array in (self.split_on, *per_node)):
            raise InputError("damaged-model.shapes")
        if self.roots.ndim != 1 or self.members.ndim != 1 or not len(self.roots):
            raise InputError("damaged-model.part")
        if self.split_on.max(initial=-1) >= len(sizes):
            raise InputError("damaged-model.feature")
        if self.members.max(initial=0) > 1 or self.missing_left.max(initial=0) > 1:
            raise InputError("damaged-model.range")

        splits = self.split_on >= 0
        entered = np.concatenate([self.roots, self.left[splits], self.right[splits]])
        if not np.array_equal(np.sort(entered), np.arange(count)):
            raise InputError("damaged-model.trees")
        level, reached = self.roots, 0
        for _ in range(MAX_DEPTH + 1):
            reached += len(level)
            level = level[splits[level]]
            level = np.concatenate([self.left[level], self.right[level]])
        if reached != count:
            raise InputError("damaged-model.depth")

        size, start = np.array(sizes)[self.split_on[splits]], self.members_at[splits]
        if ((size > 0) != (start >= 0)).any() or (start + size > len(self.members)).any():
            raise InputError("damaged-model.feature")
        lowest, highest = (-1e30, 1e30) if self.span is None else (0, 1)
        leaves = self.value[~splits]
        if np.isnan(self.value).any() or (leaves < lowest).any() or (leaves > highest).any():
            raise InputError("damaged-model.range")


def in_a_row(parts: Sequence[Trees]) -> Trees:
    """The trees of all parts as one set, with the first part's span."""
    nodes, codes = (
        np.cumsum([0, *(len(getattr(part, name)) for part in parts)], dtype=np.int32)
        for name in ("value", "members")
    )
    starts = {"roots": nodes, "left": nodes, "right": nodes, "members_at": codes}

    def joined(name: str) -> NDArray[Any]:
        arrays = [getattr(part, name) for part in parts]
        if name in starts:
            arrays = [np.where(a < 0, a, a + n) for a, n in zip(arrays, starts[name], strict=False)]
        return np.concatenate(arrays)

    return Trees(parts[0].span, *(joined(field.name) for field in fields(Trees)[1:]))
