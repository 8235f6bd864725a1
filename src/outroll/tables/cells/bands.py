"""Cuts numbers into a few bands with round edges, and names them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Fewer rows than this would tell of single customers, and nothing of a rate.
FEWEST_ROWS = 10
# So many can each be a band.
FEW_VALUES = 12


def roundest(low: float, high: float, steps: tuple[float, ...] = ()) -> float:
    power = math.ceil(math.log10(max(abs(low), abs(high))))
    decimal = (digit * 10.0**p for p in range(power, max(power - 16, -300), -1) for digit in (5, 1))
    for step in (*steps, *decimal):
        # The multiple nearest the middle is inside if any is, but for one on the very edge.
        for multiple in round((low + high) / 2 / step), math.floor(high / step):
            if low < (cut := float(f"{multiple * step:.15g}")) <= high:
                return cut
    return high


@dataclass(frozen=True)
class Scale:
    shown: Callable[[float], str]
    # Above the first value, and at most the second.
    roundest: Callable[[float, float], float] = roundest
    # The open bands at either end. None where a scale runs in a circle.
    ends: tuple[str, str] | None = ("under {}", "{} or more")

    def cuts(self, values: Floats, rows: NDArray[np.int64], most_bands: int) -> list[float]:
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
                wanted.append(self.roundest(values[first], values[last + 1]))
        cuts, passed, fewest = [], 0, max(FEWEST_ROWS, total // 200)
        for cut in sorted(wanted):
            before = int(below[np.searchsorted(values, cut) - 1])
            if min(before - passed, total - before) >= fewest:
                cuts.append(cut)
                passed = before
        return cuts

    def namer(self, cuts: list[float], seen: Floats) -> Callable[[int, int], str]:
        """What to call the bands from one to another, given the ascending values in them all."""
        are_whole = not (seen % 1).any()
        firsts, shown = np.searchsorted(seen, [-np.inf, *cuts, np.inf]), self.shown

        def stretch(first: int, last: int) -> str:
            lowest, highest = seen[firsts[first]], seen[firsts[last + 1] - 1]
            if lowest == highest:
                return shown(lowest)
            if self.ends is None:
                return f"{shown(lowest)} to {shown(highest)}"
            if first == 0:
                return self.ends[0].format(shown(cuts[last])) if cuts[last:] else "filled in"
            start = shown(cuts[first - 1])
            if last == len(cuts):
                return self.ends[1].format(start)
            end = shown(cuts[last] - 1) if are_whole else f"under {shown(cuts[last])}"
            return f"{start} to {end}"

        return stretch


def bands_of(numbers: Floats, cuts: list[float]) -> NDArray[np.intp]:
    """Empty cells get one band more."""
    return np.where(np.isnan(numbers), len(cuts) + 1, np.searchsorted(cuts, numbers, "right"))
