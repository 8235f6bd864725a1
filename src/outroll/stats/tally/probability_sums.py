"""What one pass must collect to judge scores as probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from outroll.stats.tally.tally import POSITIVE, Array, sums_from

# Round scores that come ever closer towards 0: 0.5, 0.4, 0.3, 0.25 and so on, down to 0.000001.
_RUNGS = [
    float(f"{digits}e-{power}")
    for power in range(2, 8)
    for digits in (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)
    if power > 2 or digits <= 50
]
# Finding one step's start costs as much as working out the step of so many scores.
SEARCH_COST = 16


@cache
def step_edges(bins: int) -> Array:
    """The starts of the steps from which reliability bins are put together, even or not."""
    return np.unique([*np.arange(bins) / bins, *_RUNGS, *(round(1 - rung, 7) for rung in _RUNGS)])


@dataclass(frozen=True)
class LogitGrid:
    """Narrow steps in log-odds. Their means and spreads stand in for the rows in a logistic fit."""

    origin: float
    step: float

    @staticmethod
    def spanning(lowest: float, highest: float) -> "LogitGrid":
        low, high = (
            math.log(p / (1 - p)) for p in np.clip([lowest, highest], 1e-300, 1 - 2**-53).tolist()
        )
        if high - low >= 16:  # Such steps agree with a fit on the rows to about 1e-8.
            return LogitGrid(0.0, 1 / 256)
        return LogitGrid((low + high) / 2, max((high - low) / 4096, 1e-12))

    def steps_in(self, offsets: Array) -> tuple[Array, Array]:
        """The steps that ascending log-odds from the origin occupy, and where each starts."""
        if len(offsets) and offsets[-1] - offsets[0] < self.step * len(offsets) / SEARCH_COST:
            low, high = np.floor(offsets[[0, -1]] / self.step)
            # With a step to spare at either end, for rounding.
            steps = np.arange(low - 1, high + 2)
            starts = offsets.searchsorted(steps * self.step)
            is_new = starts < np.append(starts[1:], len(offsets))
            return steps[is_new], starts[is_new]
        steps = np.floor(offsets / self.step)
        steps += (steps + 1) * self.step <= offsets
        steps -= steps * self.step > offsets
        starts = np.flatnonzero(np.diff(steps, prepend=np.nan))
        return steps[starts], starts


@dataclass(frozen=True)
class ClassSums:
    """Sums over the cases of one class, each case counted by its weight."""

    # Mass and summed score from each of the `step_edges` to the next.
    binned: Array
    squared_error: float
    log_loss: float
    # The mass scored exactly 0 and exactly 1, which has no log-odds.
    certain: Array
    # The occupied steps of the logit grid, and the moments 0 to 2 of the log-odds within each.
    steps: Array
    moments: Array

    @staticmethod
    def of(
        kind: int, scores: Array, masses: Array | None, bins: int, grid: LogitGrid
    ) -> "ClassSums":
        """Sum one class over ascending scores. Without `masses`, each is one case."""

        def weighed(terms: Array, part: slice = slice(None)) -> Array:
            return terms if masses is None else masses[part] * terms

        def mass_from(starts: Array, part: slice = slice(None)) -> Array:
            if masses is None:
                return np.append(starts[1:], len(scores[part])) - starts.astype(np.float64)
            return sums_from(starts, masses[part])

        edges = np.searchsorted(scores, step_edges(bins))
        binned = np.stack([mass_from(edges), sums_from(edges, weighed(scores))])
        complements = 1 - scores
        errors = complements if kind == POSITIVE else scores
        squared_error = float(np.einsum("i,i", weighed(errors), errors))

        inner = slice(scores.searchsorted(0, "right"), scores.searchsorted(1))
        certain = mass_from(np.array([0, inner.start, inner.stop]))[::2]
        # Arrays that are done with are written over, which keeps the work in the cache.
        log_yes, log_no = np.log(scores[inner]), np.log(complements[inner], out=complements[inner])
        log_loss = -float(weighed(log_yes if kind == POSITIVE else log_no, inner).sum())
        offsets = np.subtract(log_yes, log_no, out=log_yes)
        if grid.origin:
            offsets -= grid.origin
        steps, starts = grid.steps_in(offsets)
        levers = weighed(offsets, inner)
        first = np.add.reduceat(levers, starts)
        second = np.add.reduceat(np.multiply(offsets, levers, out=offsets), starts)
        moments = np.stack([mass_from(starts, inner), first, second])
        return ClassSums(binned, squared_error, log_loss, certain, steps, moments)

    @staticmethod
    def join(parts: Sequence["ClassSums"]) -> "ClassSums":
        steps, step_of = np.unique(np.concatenate([p.steps for p in parts]), return_inverse=True)
        moments = np.concatenate([p.moments for p in parts], axis=1)
        return ClassSums(
            np.sum([p.binned for p in parts], axis=0),
            math.fsum(p.squared_error for p in parts),
            math.fsum(p.log_loss for p in parts),
            np.sum([p.certain for p in parts], axis=0),
            steps,
            np.stack([np.bincount(step_of, moment, len(steps)) for moment in moments]),
        )

    def stand_ins(self) -> tuple[Array, Array]:
        """Log-odds from the origin, and masses: two a step, which keep its mean and spread."""
        masses, first, second = self.moments
        mean = first / masses
        spread = np.sqrt(np.maximum(second / masses - mean**2, 0))
        return np.concatenate([mean - spread, mean + spread]), np.tile(masses / 2, 2)
