"""The compiled loops behind sorting and the AUC. They check no bounds: callers size the arrays.

Scores arrive as contiguous float64, a cache-sized chunk at a time, so one compilation serves every
input type. Branches that would depend on the data are written as arithmetic, since a processor
cannot predict them, and indexes are unsigned, which spares Numba's test for negative ones.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from outroll.machine.compiling import kernel, kernel_helper

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]
Guide = NDArray[np.uint32]

# A guided array ends with this many infinities, so that a lookup may read past its last score.
PADDING = 3


@kernel_helper
def _key(score: Any) -> Any:
    """An integer that sorts as the score does, and is the same for 0.0 and -0.0."""
    bits = np.float64(score + 0.0).view(np.int64)
    return uint64(bits) ^ (uint64(bits >> 63) | uint64(1 << 63))


@kernel_helper
def _cell(score: Any, lowest: Any, highest: Any, shift: Any) -> Any:
    return (min(max(_key(score), lowest), highest) - lowest) >> shift


@kernel_helper
def _grid(ordered: Floats, guide: Guide) -> tuple[Any, Any, Any]:
    """Cut the keys from the first score to the last into as many equal cells as fit the guide."""
    lowest, highest = _key(ordered[0]), _key(ordered[len(ordered) - PADDING - 1])
    shift = uint64(0)
    while (highest - lowest) >> shift >= uint64(len(guide) - 1):
        shift += uint64(1)
    return lowest, highest, shift


@kernel_helper
def _bisect(ordered: Floats, start: Any, stop: Any, score: Any, past_ties: bool) -> Any:
    """Where the score belongs in ordered[start:stop], which is not empty."""
    size = stop - start
    while size > 1:
        half = size >> uint64(1)
        other = ordered[start + half]
        start += half * uint64(other <= score if past_ties else other < score)
        size -= half
    return start + uint64(ordered[start] <= score if past_ties else ordered[start] < score)


@kernel_helper
def _credit(score: Any, other: Any) -> Any:
    return uint64(score > other) + uint64(score >= other)


@kernel("const float64[], uint32[::1]")
def fill_guide(ordered: Floats, guide: Guide) -> None:
    """Turn zeros into the number of scores below each cell, which is where a lookup starts."""
    lowest, highest, shift = _grid(ordered, guide)
    for row in range(len(ordered) - PADDING):
        guide[_cell(ordered[row], lowest, highest, shift) + uint64(1)] += 1
    below = uint64(0)
    for cell in range(len(guide)):
        below += guide[cell]
        guide[cell] = below


@kernel(
    "const float64[], const uint32[], const float64[], const boolean[], uint16[::1], int64[::1]"
)
def find_bins(
    cuts: Floats,
    guide: Guide,
    scores: Floats,
    is_positive: Flags,
    bins: NDArray[np.uint16],
    sizes: Counts,
) -> None:
    """Give each row the bin 2 × (cuts at or below its score) + its class, and count the bins."""
    lowest, highest, shift = _grid(cuts, guide)
    for row in range(len(scores)):
        score = scores[row]
        cell = _cell(score, lowest, highest, shift)
        start, stop = uint64(guide[cell]), uint64(guide[cell + uint64(1)])
        if stop - start <= 1:
            place = start + uint64(cuts[start] <= score)
        else:
            place = _bisect(cuts, start, stop, score, True)
        place += place + uint64(is_positive[row])
        bins[row] = place
        sizes[place] += 1


@kernel(
    "const uint64[], const uint16[], uint64[::1], uint64[::1]",
    "const uint32[], const uint16[], uint64[::1], uint32[::1]",
)
def scatter(
    values: NDArray[Any], bins: NDArray[np.uint16], cursors: NDArray[np.uint64], out: NDArray[Any]
) -> None:
    """Append each value to its bin."""
    for row in range(len(values)):
        place = cursors[bins[row]]
        cursors[bins[row]] = place + uint64(1)
        out[place] = values[row]


@kernel("const float64[], uint64, uint64[::1]")
def pack(scores: Floats, row_bits: int, packed: NDArray[np.uint64]) -> None:
    """Integers that hold as much of each score as fits, and below it the row's number."""
    lowest, highest = _key(np.inf), _key(-np.inf)
    for row in range(len(scores)):
        packed[row] = key = _key(scores[row])
        lowest, highest = min(lowest, key), max(highest, key)
    lost_bits = uint64(0)
    while (highest - lowest) >> lost_bits >> (uint64(64) - row_bits):
        lost_bits += uint64(1)
    for row in range(len(scores)):
        packed[row] = (packed[row] - lowest) >> lost_bits << row_bits | uint64(row)


@kernel(
    "const uint64[], const uint64[], uint64, uint64[::1]",
    "const uint32[], const uint64[], uint64, uint32[::1]",
)
def unpack(
    values: NDArray[Any], packed: NDArray[np.uint64], row_bits: int, out: NDArray[Any]
) -> None:
    """The values of the packed rows, in their order."""
    mask = (uint64(1) << row_bits) - uint64(1)
    for place in range(len(packed)):
        out[place] = values[packed[place] & mask]


@kernel("const float64[], const uint32[], const float64[], uint32[::1]")
def doubled_wins(ordered: Floats, guide: Guide, scores: Floats, cells: Guide) -> int:
    """Two for each pair in which one of `scores` beats one of `ordered`, and one for each tie.

    `cells` is working space: finding them in a loop of their own lets that loop be vectorised.
    """
    lowest, highest, shift = _grid(ordered, guide)
    for row in range(len(scores)):
        cells[row] = _cell(scores[row], lowest, highest, shift)
    total = uint64(0)
    for row in range(len(scores)):
        score, start = scores[row], uint64(guide[cells[row]])
        if ordered[start + uint64(2)] > score:
            total += start + start
            total += _credit(score, ordered[start]) + _credit(score, ordered[start + uint64(1)])
            continue
        stop = uint64(guide[uint64(cells[row]) + uint64(1)])
        if ordered[start] == ordered[stop - uint64(1)]:
            total += start + start + (stop - start) * _credit(score, ordered[start])
        else:
            total += _bisect(ordered, start, stop, score, False)
            total += _bisect(ordered, start, stop, score, True)
    return int(total)


@kernel("const float64[], const boolean[], float64, float64, int64, int64, int64")
def doubled_wins_ascending(
    scores: Floats,
    is_positive: Flags,
    sign: float,
    previous: float,
    negatives: int,
    tied_negatives: int,
    tied_positives: int,
) -> tuple[int, int, int, int]:
    """The positives' doubled wins in the pairs that these rows complete, or -1 at a descent.

    Scores are multiplied by `sign`. The three counts, of all earlier negatives and of the rows tied
    with `previous`, are returned for the next chunk.
    """
    total = 0
    for row in range(len(scores)):
        score, positive = sign * scores[row], int(is_positive[row])
        if score < previous:
            return -1, 0, 0, 0
        still_tied = -int(score == previous)
        tied_negatives &= still_tied
        tied_positives &= still_tied
        total += (-positive & (2 * negatives - tied_negatives)) | ((positive - 1) & tied_positives)
        negatives += 1 - positive
        tied_negatives += 1 - positive
        tied_positives += positive
        previous = score
    return total, negatives, tied_negatives, tied_positives


@kernel("const float64[], const boolean[], float64[::1], int64[::1]")
def count_by_hash(scores: Floats, is_positive: Flags, slots: Floats, counts: Counts) -> bool:
    """Count each score's negatives and positives in a hash table; False when it gets crowded.

    `slots` has a power of two of entries, NaN where free, and `counts` two entries for each.
    """
    mask = uint64(len(slots) - 1)
    for row in range(len(scores)):
        score = scores[row]
        bits = np.float64(score + 0.0).view(np.uint64)
        slot = ((bits ^ (bits >> uint64(29))) * uint64(0x9E3779B97F4A7C15)) >> uint64(40) & mask
        probes = 0
        while slots[slot] != score:
            if slots[slot] != slots[slot]:
                slots[slot] = score
            elif probes == 16:
                return False
            else:
                slot = (slot + uint64(1)) & mask
                probes += 1
        counts[slot + slot + uint64(is_positive[row])] += 1
    return True


@kernel("const float64[], const float64[], int64[::1], int64[::1]")
def count_below(ordered: Floats, scores: Floats, below: Counts, up_to: Counts) -> None:
    """How many of `ordered`, which are distinct, lie below each score, and how many at or below.

    Both arrays ascend. The lookups within a block do not wait for each other, as a merge's would.
    """
    block, size = uint64(0), uint64(len(ordered))
    for row in range(len(scores)):
        score = scores[row]
        while block + uint64(16) < size and ordered[block + uint64(16)] < score:
            block += uint64(16)
        place = block
        if block + uint64(16) < size:
            for step in 8, 4, 2, 1:
                place += uint64(step) * uint64(ordered[place + uint64(step)] < score)
            place += uint64(ordered[place] < score)
        else:
            while place < size and ordered[place] < score:
                place += uint64(1)
        below[row] = place
        up_to[row] = place + uint64(place < size and ordered[place] == score)


@kernel("const float64[], const float64[], const int64[], int64, int64, float64, float64[::1]")
def place_rows(
    scores: Floats, others: Floats, rows: Counts, start: int, sign: int, whole: float, out: Floats
) -> None:
    """Give each row (start + sign × its doubled rank among `others`) / whole. Both ascend."""
    below, up_to, size = uint64(0), uint64(0), uint64(len(others))
    for place in range(len(scores)):
        score = scores[place]
        while below < size and others[below] < score:
            below += uint64(1)
        up_to = max(up_to, below)
        while up_to < size and others[up_to] == score:
            up_to += uint64(1)
        out[uint64(rows[place])] = (start + sign * np.int64(below + up_to)) / whole
