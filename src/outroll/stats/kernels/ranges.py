"""Deal rows into score ranges that fit a processor's cache, so that threads can take one each."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.machine.chunks import chunks, shares
from outroll.machine.threads import in_threads
from outroll.stats.kernels import loops

RANGE_ROWS = 1 << 16
MOST_RANGES = 1024  # with more, the places being written no longer stay in the cache
SAMPLES_A_RANGE = 32
CUT_CELLS = 1 << 12, 1 << 15, 1 << 18  # the fewest that keep the cuts apart are the fastest


def for_kernel(values: NDArray[Any], dtype: Any = np.float64) -> NDArray[Any]:
    """The values as a kernel takes them: contiguous, aligned and native. Copies only if it must."""
    values = np.ascontiguousarray(values, dtype)
    return values if values.flags.aligned else values.copy()


def sample(scores: NDArray[np.floating], size: int) -> NDArray[np.floating]:
    """Some scores, ascending. They steer the speed only, never a result."""
    return np.sort(scores[np.random.default_rng(0).integers(len(scores), size=size)])


def guided(ordered: NDArray[np.floating], cells: int) -> tuple[loops.Floats, loops.Guide]:
    """Prepare ascending scores, at least one, for lookups by the kernels."""
    padded = np.empty(len(ordered) + loops.PADDING)
    padded[: len(ordered)] = ordered
    padded[len(ordered) :] = np.inf
    guide = np.zeros(cells + 2, np.uint32)
    loops.fill_guide(padded, guide)
    return padded, guide


class Ranges:
    """An order of the rows: negatives before positives, each by range, and within it as they came.

    Ranges ascend and never cut a tie. `negatives[r]` and `positives[r]` say where range r lies in
    what `deal` returns.
    """

    def __init__(self, scores: NDArray[np.floating], is_positive: NDArray[np.bool_]) -> None:
        wanted = min(max(len(scores) // RANGE_ROWS, 2), MOST_RANGES)
        sampled = sample(scores, wanted * SAMPLES_A_RANGE)
        cuts = np.unique(sampled[SAMPLES_A_RANGE::SAMPLES_A_RANGE])
        count = len(cuts) + 1
        for cells in CUT_CELLS:
            padded_cuts, guide = guided(cuts, cells)
            if np.count_nonzero(np.diff(guide)) >= 0.98 * len(cuts):
                break
        self._shares = shares(len(scores))
        self._bins = np.empty(len(scores), np.uint16)

        def find_bins(share: slice) -> NDArray[np.int64]:
            sizes = np.zeros(2 * count, np.int64)
            for rows in chunks(share):
                chunk = for_kernel(scores[rows]), for_kernel(is_positive[rows], np.bool_)
                loops.find_bins(padded_cuts, guide, *chunk, self._bins[rows], sizes)
            return sizes.reshape(count, 2)

        sizes = np.array(in_threads(find_bins, self._shares)).T  # by class, range and share
        starts = sizes.cumsum().reshape(sizes.shape) - sizes
        self._cursors = starts.T.reshape(len(self._shares), -1).astype(np.uint64)
        edges = [*starts[:, :, 0].ravel().tolist(), len(scores)]
        places = [slice(start, stop) for start, stop in pairwise(edges)]
        self.negatives, self.positives = places[:count], places[count:]

    def deal(self, values: NDArray[Any] | None = None) -> NDArray[Any]:
        """A column of 4- or 8-byte values in this order; by default, the row numbers."""
        dtype = np.dtype(np.intp) if values is None else values.dtype.newbyteorder("=")
        dealt = np.empty(len(self._bins), dtype)
        bits = f"u{dtype.itemsize}"

        def scatter(share: int) -> None:
            cursors = self._cursors[share].copy()
            for rows in chunks(self._shares[share]):
                chunk = np.arange(rows.start, rows.stop) if values is None else values[rows]
                source = for_kernel(chunk, dtype).view(bits)
                loops.scatter(source, self._bins[rows], cursors, dealt.view(bits))

        in_threads(scatter, range(len(self._shares)))
        return dealt
