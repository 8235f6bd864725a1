"""Runs trials, and sums up what they found."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmarks.coverage.trials import POWER, Interval

# Sums over a population are not exact to the last bit.
_SLACK = 1e-9
CLOSER_LOOK = 5


def run_trial(trial, cell, runs):
    """For each title, its outcome in each of the numbered `runs`."""
    outcomes = defaultdict(list)
    for run in runs:
        for title, outcome in trial(cell, cell.draw(cell.rng(run))):
            outcomes[title].append(outcome)
    return outcomes


@dataclass(frozen=True)
class Coverage:
    """Shares of the samples. `width` is the median's ratio to that of the oracle, who knows how
    the figure errs in this population and spans the middle 95% of that."""

    too_low: float
    too_high: float
    withheld: float
    width: float
    runs: int

    @property
    def held(self):
        return 1 - self.too_low - self.too_high

    @staticmethod
    def of(intervals):
        value, low, high = np.array(intervals).T
        given = np.isfinite(low) & np.isfinite(value)
        oracle = np.ptp(np.quantile(value[given], [0.025, 0.975])) if given.any() else 0
        width = np.median((high - low)[given]) / oracle if oracle > _SLACK else np.nan
        misses = (high < -_SLACK).mean(), (low > _SLACK).mean()
        return Coverage(*misses, 1 - given.mean(), width, len(value))


@dataclass(frozen=True)
class Firing:
    rate: float
    runs: int


def summed_up(outcomes):
    if isinstance(outcomes[0], Interval):
        return Coverage.of(outcomes)
    return Firing(np.mean(outcomes), len(outcomes))


def shortfall(title, cell, found):
    """By how many of the simulation's standard errors a result misses its aim."""
    if title.startswith(POWER) or cell.positives < 20:
        return -np.inf
    errs, allowed = (found.rate, 0.06) if isinstance(found, Firing) else (1 - found.held, 0.08)
    if isinstance(found, Coverage) and cell.positives >= 100:
        allowed = 0.07
    return (errs - allowed) / np.sqrt(allowed * (1 - allowed) / found.runs)


def measure(trial, cell, runs):
    """The worst of many cells is mostly bad luck, so one that looks short gets new samples."""
    found = {title: summed_up(all_) for title, all_ in run_trial(trial, cell, range(runs)).items()}
    if any(shortfall(title, cell, one) > 0.5 for title, one in found.items()):
        again = run_trial(trial, cell, range(runs, (1 + CLOSER_LOOK) * runs))
        found = {title: summed_up(outcomes) for title, outcomes in again.items()}
    return found
