"""The area under the ROC curve of clean rows: finite scores, and both classes present.

Without weights it is a count of pairs, two for a win and one for a tie. That integer is the same
whichever way it is counted, so the fastest way is chosen from the size and from a sample.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from outroll.machine.chunks import CHUNK_ROWS, chunks, shares
from outroll.machine.threads import in_threads
from outroll.stats.kernels import loops
from outroll.stats.kernels.ranges import Ranges, for_kernel, guided, sample
from outroll.stats.kernels.sorting import (
    sort_by_class,
    sort_by_class_carrying,
    tie_ends,
    use_kernels,
)

Scores = NDArray[np.floating]
Flags = NDArray[np.bool_]
Check = Callable[[], None]

TIE_SAMPLE = 1 << 14
HASH_SLOTS = 1 << 17


def plain_auc(scores: Scores, is_positive: Flags, check: Check = lambda: None) -> float:
    """The share of positive-negative pairs that the positive wins, with half credit for a tie."""
    positives = int(np.count_nonzero(is_positive))
    return doubled_wins(scores, is_positive, check) / (2 * positives * (len(scores) - positives))


def doubled_wins(scores: Scores, is_positive: Flags, check: Check = lambda: None) -> int:
    """Two for each pair in which the positive scores higher, and one for each tied pair.

    `check` refuses scores that are not finite. The one-pass ways spare it its own trip through
    memory: they test each chunk while it is in the cache, and give up on a bad one.
    """
    is_large = use_kernels(len(scores))
    for shortcut in (wins_if_sorted, wins_if_few_distinct) if is_large else ():
        if (wins := shortcut(scores, is_positive)) is not None:
            return wins
    check()
    return (wins_by_ranges if is_large else wins_by_search)(scores, is_positive)


def weighted_auc(scores: Scores, is_positive: Flags, weights: NDArray[np.floating]) -> float:
    """The AUC in which a pair counts for the product of its weights, which are above zero.

    Every sum runs over the stable order in fixed chunks, so no path or thread changes a digit.
    """
    positives, negatives = sort_by_class_carrying(scores, is_positive, weights)
    positive_weights, negative_weights = _rescaled(positives.carried), _rescaled(negatives.carried)
    below = np.zeros(len(negative_weights) + 1)
    np.cumsum(negative_weights, out=below[1:])

    def wins_and_losses(rows: slice) -> tuple[float, float]:
        first, past = tie_ends(negatives.scores, positives.scores[rows])
        beaten = below.take(first) + below.take(past)
        weight = positive_weights[rows]
        return (weight * beaten).sum(), (weight * (2 * below[-1] - beaten)).sum()

    sums = in_threads(wins_and_losses, chunks(slice(0, len(positive_weights))))
    wins, losses = map(math.fsum, zip(*sums, strict=True))
    # Dividing by the product of the two totals instead could round a perfect model off 1.
    return wins / (wins + losses)


def _rescaled(weights: NDArray[np.floating]) -> NDArray[np.float64]:
    """Scale by a power of two, which is exact, so that no sum or product leaves float64's range."""
    widened = weights.astype(np.float64, copy=False)
    exponent = math.frexp(widened.max())[1]
    return np.ldexp(widened, -exponent) if abs(exponent) > 100 else widened


def wins_by_search(scores: Scores, is_positive: Flags) -> int:
    positives, negatives = sort_by_class(scores, is_positive)
    few, many = (
        (positives, negatives) if len(positives) < len(negatives) else (negatives, positives)
    )
    first, past = tie_ends(many, few)
    wins = int(first.sum()) + int(past.sum())
    return wins if few is positives else 2 * len(few) * len(many) - wins


def wins_if_sorted(scores: Scores, is_positive: Flags) -> int | None:
    """One pass, if the scores ascend or descend."""
    sign = 1.0 if scores[0] <= scores[-1] else -1.0
    spaced = sign * scores[:: len(scores) // 1000 + 1]
    if (spaced[1:] < spaced[:-1]).any():
        return None

    def signed(score: float) -> float:
        return sign * float(score)

    # Each thread's rows must begin with a step up, so that no tie is cut.
    firsts = [signed(scores[share.start]) for share in shares(len(scores))]
    edges = sorted({0, len(scores), *(bisect_left(scores, first, key=signed) for first in firsts)})
    if any(signed(scores[edge - 1]) >= signed(scores[edge]) for edge in edges[1:-1]):
        return None

    def count(share: slice) -> tuple[int, int, int] | None:
        total, previous, counts = 0, -math.inf, [0, 0, 0]
        for rows in chunks(share):
            chunk = for_kernel(scores[rows]), for_kernel(is_positive[rows], np.bool_)
            wins, *counts = loops.doubled_wins_ascending(*chunk, sign, previous, *counts)
            if wins < 0 or not np.isfinite(chunk[0]).all():
                return None
            total, previous = total + wins, signed(chunk[0][-1])
        return total, share.stop - share.start - counts[0], counts[0]

    total = all_positives = all_negatives = 0
    for part in in_threads(count, starmap(slice, pairwise(edges))):
        if part is None:
            return None
        wins, positives, negatives = part
        total += wins + 2 * positives * all_negatives
        all_positives, all_negatives = all_positives + positives, all_negatives + negatives
    return total if sign > 0 else 2 * all_positives * all_negatives - total


def wins_if_few_distinct(scores: Scores, is_positive: Flags) -> int | None:
    """One pass, if the distinct scores fit a small hash table."""
    sampled = sample(scores, TIE_SAMPLE)
    if np.count_nonzero(sampled[1:] != sampled[:-1]) > TIE_SAMPLE // 2:
        return None

    def count(share: slice) -> tuple[Scores, NDArray[np.int64]] | None:
        slots, counts = np.full(HASH_SLOTS, np.nan), np.zeros(2 * HASH_SLOTS, np.int64)
        for rows in chunks(share):
            chunk = for_kernel(scores[rows]), for_kernel(is_positive[rows], np.bool_)
            if not np.isfinite(chunk[0]).all() or not loops.count_by_hash(*chunk, slots, counts):
                return None
        used = np.flatnonzero(~np.isnan(slots))
        return slots[used], counts.reshape(-1, 2)[used]

    parts = shares(len(scores))
    tables = [table for table in in_threads(count, parts) if table is not None]
    if len(tables) < len(parts):
        return None
    found, found_counts = map(np.concatenate, zip(*tables, strict=True))
    distinct, places = np.unique(found, return_inverse=True)
    counts = np.zeros((len(distinct), 2), np.int64)
    np.add.at(counts, places, found_counts)
    negatives, positives = counts.T
    return int(positives @ (2 * negatives.cumsum() - negatives))


def wins_by_ranges(scores: Scores, is_positive: Flags) -> int:
    """Count the pairs across ranges from the ranges' sizes, and look only at those within one."""
    ranges = Ranges(scores, is_positive)
    dealt = ranges.deal(scores)

    def wins_of_range(index: int) -> int:
        positives, negatives = dealt[ranges.positives[index]], dealt[ranges.negatives[index]]
        wins = 2 * len(positives) * ranges.negatives[index].start
        if len(negatives) <= len(positives):
            return wins + _wins_over(negatives, positives)
        return wins + 2 * len(positives) * len(negatives) - _wins_over(positives, negatives)

    return sum(in_threads(wins_of_range, range(len(ranges.positives))))


def _wins_over(few: Scores, many: Scores) -> int:
    """The doubled wins of `many`, which need no sorting: each is looked up among `few`."""
    if len(few) == 0:
        return 0
    few.sort()
    ordered, guide = guided(few, min(4 * len(few), len(few) + len(many), 4 * CHUNK_ROWS))
    cells = np.empty(min(len(many), CHUNK_ROWS), np.uint32)
    return sum(
        loops.doubled_wins(ordered, guide, for_kernel(many[rows]), cells)
        for rows in chunks(slice(0, len(many)))
    )
