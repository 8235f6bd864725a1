"""Choose a few thousand thresholds that outline a tally of any size.

The choice rests only on the classes' totals and running counts, so it comes out the same however
the scores were sliced. The counts at the chosen thresholds stay exact.
"""

import math
from functools import lru_cache

import numpy as np

from outroll.stats.tally.tally import Array, Tally, running

# Sums of weights differ in their last bits with the order of adding.
SLACK = 1e-12


@lru_cache(maxsize=64)
def ladder(total: int, steps: int) -> Array:
    """Ranks within a class: `steps` even ones, and ever closer ones towards either end."""
    if total <= steps:
        return np.arange(1, total + 1)
    even = -(-np.arange(1, steps + 1) * total // steps)
    reach, growth = max(total / 16, 1), 1 + 16 / steps
    near_end = np.rint(growth ** np.arange(math.log(reach, growth) + 1)).astype(np.int64)
    return np.unique(np.concatenate([even, near_end, total + 1 - near_end]).clip(1, total))


def crossings(sums: Array, levels: Array) -> Array:
    """For each level that running `sums` reach, the number of cells it takes."""
    return np.searchsorted(sums, levels[(levels > sums[0]) & (levels <= sums[-1])], side="left")


def ladder_cuts(running_cases: Array, total_cases: Array, steps: int) -> Array:
    """The cuts just after each cell in which either class reaches a rung of its ladder."""
    return np.concatenate(
        [
            crossings(sums, ladder(int(total), steps))
            for sums, total in zip(running_cases, total_cases, strict=True)
        ]
    )


def as_ends(cells: int, *cuts: Array) -> Array:
    """Cuts in any order, as `Tally.merge` takes them."""
    ends = np.unique(np.concatenate([*cuts, [cells]]).astype(np.intp))
    return ends[ends > 0]


def coarse_ends(tally: Tally, steps: int) -> Array:
    """Where to merge a whole tally down to a few times `steps` cells, keeping its ROC curve."""
    sums = running(tally.amounts.cases)
    cuts = ladder_cuts(sums, sums[:, -1], steps)
    # A rare class keeps each case in a cell of its own, so merging makes no new ties.
    return as_ends(len(tally), cuts, cuts - 1 if sums[:, -1].min() <= 4 * steps else cuts)


def first_best(objective: Array) -> Array:
    """Along the last axis, the first place that equals the maximum up to rounding."""
    return np.argmax(objective >= objective.max(axis=-1, keepdims=True) - SLACK, axis=-1)
