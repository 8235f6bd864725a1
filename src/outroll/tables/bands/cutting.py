"""Where bands are cut, and which band each number lies in.

A *cut* is a round number at which a band starts, for people to read. An *edge* is a value of the
column at which a band ends, so that counts which a model has stored by value add up to bands.
"""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Fewer rows than this would tell of single customers, and nothing of a rate.
FEWEST_ROWS = 10
# So many can each be a band.
FEW_VALUES = 12
_ROUND_SECONDS = (86_400, 21_600, 3600, 900, 60)
# A value that this share of the rows have is a level, such as a rating, and no measurement.
_LEVEL = 0.1
# Where one value has this share of the rows, tenths of all rows tell next to nothing of the others.
DOMINANT = 0.8
# A percentile that this share of the rows reach up to has a tie at its top.
_TIED = 0.015
# How far, as a share of itself, a number moves in 32 bits, and when cut to two digits.
_IN_32_BITS, _IN_TWO_DIGITS = 2e-7, 0.05
_CHUNK_ROWS = 65_536


def roundest(low: float, high: float, steps: tuple[float, ...] = ()) -> float:
    """Above `low`, and at most `high`."""
    power = math.ceil(math.log10(max(abs(low), abs(high))))
    decimal = (digit * 10.0**p for p in range(power, max(power - 16, -300), -1) for digit in (5, 1))
    for step in (*steps, *decimal):
        # The multiple nearest the middle is inside if any is, but for one on the very edge.
        for multiple in round((low + high) / 2 / step), math.floor(high / step):
            if low < (cut := float(f"{multiple * step:.15g}")) <= high:
                return cut
    return high


def roundest_time(low: float, high: float) -> float:
    return roundest(low, high, _ROUND_SECONDS)


def roundest_day(low: float, high: float) -> float:
    starts = (np.datetime64(int(high), "D").astype(f"M8[{unit}]").astype("M8[D]") for unit in "YMD")
    return next(float(day) for day in (start.astype(np.int64) for start in starts) if day > low)


def round_cuts(
    values: Floats,
    rows: NDArray[np.int64],
    most_bands: int,
    between: Callable[[float, float], float] = roundest,
) -> list[float]:
    """Where each band but the first starts, given the ascending values and their rows."""
    total, below = int(rows.sum()), np.cumsum(rows)[:-1]  # at each place between two values
    if len(values) <= FEW_VALUES:
        wanted = values[1:].tolist()
    else:
        count = int(np.clip(total // 100, 3, most_bands))
        wanted = []
        for band in range(1, count):
            targets = np.array([[band - 0.3], [band + 0.3]]) * total / count
            first, last = np.abs(below - targets).argmin(axis=1)
            wanted.append(between(values[first], values[last + 1]))
    cuts, passed, fewest = [], 0, max(FEWEST_ROWS, total // 200)
    for cut in sorted(wanted):
        before = int(below[np.searchsorted(values, cut) - 1])
        if min(before - passed, total - before) >= fewest:
            cuts.append(cut)
            passed = before
    return cuts


def tenths(values: Sequence[float], counts: Sequence[int], lowest: float | None = None) -> Floats:
    """Edges that part the rows in ten, as far as ties allow. The last count is of empty cells."""
    tops, rows = np.array(values), np.array(counts[:-1], np.float64)
    if not rows.sum():
        return np.empty(0)
    shares = rows / rows.sum()
    places = np.searchsorted(shares.cumsum(), np.arange(1, 10) / 10 - 1e-12)
    if DOMINANT < shares.max() < 1:
        others = np.where(shares > DOMINANT, 0, rows).cumsum()
        places = np.append(places, np.searchsorted(others, others[-1] * np.arange(1, 5) / 5))
    is_level = (shares > _LEVEL) & (rows > 1)
    # A level stands alone, or 97% of ones and 3% of zeros would be one band.
    levels = np.flatnonzero(is_level)
    edges = tops[np.unique(np.concatenate([places, levels, levels[levels > 0] - 1]))]
    if not is_level[-1]:
        edges = edges[edges < tops[-1]]
    if is_level[0] and tops[0] == lowest:
        edges = np.append(np.nextafter(tops[0], -np.inf), edges)
    return edges


def closed(edges: Floats, lowest: float, highest: float) -> Floats:
    """With a band at each open end for values far beyond all that were seen."""
    width = highest - lowest
    if not len(edges) or not 0 < width < 1e300:
        return edges
    below = [-roundest(width / 4 - lowest, width / 2 - lowest)] * bool(edges[0] >= lowest)
    above = [roundest(highest + width / 4, highest + width / 2)] * bool(edges[-1] < highest)
    return np.unique([*below, *edges, *above])


def clear_of_ties(edges: Floats, values: Sequence[float], counts: Sequence[int]) -> Floats:
    """The edges, moved off the values that many rows share.

    Stored with more digits or fewer, those rows would otherwise all land in the next band.
    """
    tops, rows = np.array(values), np.array(counts[:-1])
    if not len(edges):
        return edges
    gaps = np.diff(tops / 2, prepend=-np.inf, append=np.inf)
    slack = np.abs(tops) * np.where(tops % 1, _IN_TWO_DIGITS, _IN_32_BITS)
    slack *= rows > max(_TIED * rows.sum(), 1)
    at = np.searchsorted(tops, edges).clip(max=len(tops) - 1)
    bounds = edges + np.minimum(slack, gaps[1:])[at] * (tops[at] == edges)
    if edges[0] == np.nextafter(tops[0], -np.inf):
        bounds[0] -= slack[0]
    return np.maximum.accumulate(bounds)


def bands_of(
    numbers: Floats, bounds: Floats | list[float], kind: Literal["cuts", "edges"]
) -> NDArray[np.intp]:
    """Empty cells get one band more, and so do infinite ones."""
    bands = np.searchsorted(bounds, numbers, "right" if kind == "cuts" else "left")
    return np.where(np.isfinite(numbers), bands, len(bounds) + 1)


def count_in_bands(numbers: Floats, edges: Floats) -> NDArray[np.int64]:
    """Comparing with each edge, within the cache, is ten times as fast as looking each row up."""
    up_to = np.zeros(len(edges) + 1, np.int64)
    for start in range(0, len(numbers), _CHUNK_ROWS):
        chunk = np.ascontiguousarray(numbers[start : start + _CHUNK_ROWS])
        if not (is_filled := np.isfinite(chunk)).all():
            chunk = chunk[is_filled]
        up_to += np.array([*(np.count_nonzero(chunk <= edge) for edge in edges), len(chunk)])
    return np.diff(up_to, prepend=0, append=len(numbers))
