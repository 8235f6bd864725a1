"""Put finite scores in order: with NumPy alone when they are few, with kernels and threads when
they are many. The results are the same either way.

NumPy sorts plain values several times as fast as it sorts an index, so no index is ever sorted.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outroll.machine import compiling
from outroll.machine.threads import in_threads
from outroll.stats.kernels import loops
from outroll.stats.kernels.ranges import Ranges, for_kernel

COMPILE_FROM_ROWS = 1_000_000
LOADING_PAYS_AFTER = 8  # times that many rows
PACK_FROM_ROWS = 1_000  # below this, packing costs more in calls than it saves

rows_sorted_slowly = 0


class SortedRows(NamedTuple):
    """Scores, ascending, and the value that each row carried along."""

    scores: NDArray[np.floating]
    carried: NDArray[Any]


def worth_compiling(rows: int) -> bool:
    """Whether calls on this many rows can come to load Numba. Kernels number rows in 32 bits."""
    return COMPILE_FROM_ROWS <= rows < 2**32


def use_kernels(rows: int) -> bool:
    """Whether to use the kernels now.

    Loading Numba takes most of a second. One call on a million rows never earns that back, but a
    loop of them does, so the rows that large calls have already sorted without it count too.
    """
    pays = rows + rows_sorted_slowly >= LOADING_PAYS_AFTER * COMPILE_FROM_ROWS
    return worth_compiling(rows) and (pays or compiling.is_loaded())


def sort_by_class(
    scores: NDArray[np.floating], is_positive: NDArray[np.bool_]
) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """The scores of the positives and of the negatives, each ascending."""
    if not use_kernels(len(scores)):
        _count_slow_rows(len(scores))
        scores = _native(scores)
        positives, negatives = scores.compress(is_positive), scores.compress(~is_positive)
        positives.sort()
        negatives.sort()
        return positives, negatives
    ranges = Ranges(scores, is_positive)
    dealt = ranges.deal(scores)
    in_threads(lambda place: dealt[place].sort(), ranges.negatives + ranges.positives)
    first_positive = ranges.positives[0].start
    return dealt[first_positive:], dealt[:first_positive]


def split_by_class(
    scores: NDArray[np.floating], is_positive: NDArray[np.bool_], out: NDArray[np.float64]
) -> int:
    """Put the negatives at the front of `out` and the positives at its back; count the positives.

    They lose their order, so that most stay where one plain copy puts them.
    """
    positives = np.flatnonzero(is_positive)
    negatives = len(scores) - len(positives)
    out[:negatives] = scores[:negatives]
    late_negatives = scores[negatives:].compress(~is_positive[negatives:])
    out[positives[: len(late_negatives)]] = late_negatives
    out[len(out) - len(positives) :] = scores.take(positives)
    return len(positives)


def sort_by_class_carrying(
    scores: NDArray[np.floating], is_positive: NDArray[np.bool_], values: NDArray[Any] | None = None
) -> tuple[SortedRows, SortedRows]:
    """The positives and the negatives by ascending score; tied rows keep their order.

    Each row carries its 4- or 8-byte value, by default its row number. That is much faster than
    indexing the values afterwards, which reads memory at random.
    """
    if use_kernels(len(scores)):
        ranges = Ranges(scores, is_positive)
        dealt, carried = ranges.deal(scores), ranges.deal(values)
        places, first_positive = ranges.negatives + ranges.positives, ranges.positives[0].start
        in_threads(lambda place: _sort_by_kernels(dealt[place], carried[place]), places)
    else:
        _count_slow_rows(len(scores))
        rows = np.concatenate([np.flatnonzero(~is_positive), np.flatnonzero(is_positive)])
        dealt, carried = _native(scores[rows]), rows if values is None else _native(values[rows])
        first_positive = len(rows) - int(np.count_nonzero(is_positive))
        for place in slice(first_positive), slice(first_positive, None):
            _sort_both(dealt[place], carried[place])
    return (
        SortedRows(dealt[first_positive:], carried[first_positive:]),
        SortedRows(dealt[:first_positive], carried[:first_positive]),
    )


def sort_rows(scores: NDArray[np.floating]) -> SortedRows:
    """The scores ascending, carrying their row numbers; tied rows keep their order."""
    if use_kernels(len(scores)):
        return sort_by_class_carrying(scores, np.broadcast_to(False, len(scores)))[1]
    _count_slow_rows(len(scores))
    order, ordered = _order(_native(scores))
    return SortedRows(ordered, order)


def tie_ends(
    ordered: NDArray[np.floating], scores: NDArray[np.floating]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """How many of `ordered` lie below each of the ascending scores, and how many at or below."""
    first = ordered.searchsorted(scores)
    if not len(ordered) or not np.count_nonzero(tied := ordered.take(first, mode="clip") == scores):
        return first, first
    past = first.copy()
    past[tied] = ordered.searchsorted(scores[tied], "right")
    return first, past


def distinct_ends(
    ordered: NDArray[np.float64], scores: NDArray[np.float64], compiled: bool
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """`tie_ends`, where no two of `ordered` are equal."""
    if not compiled:
        return tie_ends(ordered, scores)
    first, past = np.empty((2, len(scores)), np.int64)
    loops.count_below(for_kernel(ordered), for_kernel(scores), first, past)
    return first, past


def doubled_ranks(
    one: NDArray[np.floating], other: NDArray[np.floating]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each score of two ascending arrays: 2 for each lower score of the other, 1 for a tie."""
    if len(one) > len(other):
        return doubled_ranks(other, one)[::-1]
    first, past = tie_ends(other, one)
    steps = np.bincount(np.concatenate([first, past]), minlength=len(other) + 1)
    return first + past, steps[:-1].cumsum()


def _count_slow_rows(rows: int) -> None:
    global rows_sorted_slowly
    if worth_compiling(rows):
        rows_sorted_slowly += rows


def _native(values: NDArray[Any]) -> NDArray[Any]:
    return values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))


def _sort_both(scores: NDArray[np.floating], carried: NDArray[Any]) -> None:
    order, scores[:] = _order(scores)
    carried[:] = carried.take(order)


def _sort_by_kernels(scores: NDArray[np.floating], carried: NDArray[Any]) -> None:
    """`_sort_both` in fewer passes."""
    if len(scores) < 2:
        return
    packed, row_bits = np.empty(len(scores), np.uint64), (len(scores) - 1).bit_length()
    loops.pack(for_kernel(scores), row_bits, packed)
    packed.sort()
    for column in scores, carried:
        bits = column.view(f"u{column.itemsize}")
        loops.unpack(bits.copy(), packed, row_bits, bits)
    if (scores[1:] < scores[:-1]).any():
        mended = scores.argsort(kind="stable")
        scores[:], carried[:] = scores.take(mended), carried.take(mended)


def _order(scores: NDArray[np.floating]) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    """The stable order and the scores in it, by sorting integers that hold a score and its row."""
    if len(scores) < PACK_FROM_ROWS:
        order = scores.argsort(kind="stable")
        return order, scores.take(order)

    bits = np.add(scores, 0.0, dtype=np.float64).view(np.int64)
    if bits.min() < 0:
        bits ^= (bits >> 63) & np.iinfo(np.int64).max  # negative floats sort backwards
    bits -= bits.min()
    packed = bits.view(np.uint64)
    row_bits = (len(scores) - 1).bit_length()
    lost_bits = max(int(packed.max()).bit_length() + row_bits - 64, 0)
    if lost_bits:
        packed >>= lost_bits
    packed <<= row_bits
    packed |= np.arange(len(scores), dtype=np.uint64)
    packed.sort()
    packed &= (1 << row_bits) - 1
    order = bits.astype(np.intp, copy=False)
    ordered = scores.take(order)
    if lost_bits and (ordered[1:] < ordered[:-1]).any():
        # Scores that differ only in the lost bits are still in row order. A merge sort mends that
        # in about one pass, as everything else is in place.
        mended = ordered.argsort(kind="stable")
        return order.take(mended), ordered.take(mended)
    return order, ordered
