"""Dividing rows between fitting and judging. A cluster always stays in one piece."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from outroll.engines.passes.rows import Rows
from outroll.model.features import Floats
from outroll.training.effort import NORMAL, Effort

Index = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Folds are fitted until they have judged this many rows of the rarer class.
_JUDGED_RARE_ROWS = 300
_SAMPLE_ROWS = 125_000
# A sample grows until it has this many rows of the rarer class.
_SAMPLE_RARE_ROWS = 5_000


@dataclass(frozen=True)
class Split:
    fit: Index
    judge: Index
    # A fit to it lacks so few rows, and those at random, that a sample of them is as good as any.
    may_be_kept: bool = False

    @staticmethod
    def at(judged: Mask) -> "Split":
        return Split(np.flatnonzero(~judged), np.flatnonzero(judged))


def _shuffled_units(rows: Rows, rng: np.random.Generator) -> tuple[Index, list[Index]]:
    """Each row's unit, which is its cluster or itself, and the units shuffled within strata.

    The strata are all-positive, mixed and all-negative, so the units of either class are adjacent.
    """
    if rows.clusters is None:
        unit_of_row, stratum = np.arange(len(rows)), 2 * ~rows.is_positive
    else:
        unit_of_row = np.unique(rows.clusters, return_inverse=True)[1]
        share = np.bincount(unit_of_row, rows.is_positive) / np.bincount(unit_of_row)
        stratum = (share < 1).astype(int) + (share == 0)
    return unit_of_row, [rng.permutation(np.flatnonzero(stratum == s)) for s in range(3)]


def stratified_share(rows: Rows, share: float, rng: np.random.Generator) -> Mask:
    """Marks about `share` of each class, and leaves some of it on both sides where it can."""
    unit_of_row, strata = _shuffled_units(rows, rng)
    sizes = np.bincount(unit_of_row)
    marked = np.zeros(len(sizes), bool)
    for units in strata:
        if len(units) > 1:
            middles = np.cumsum(sizes[units]) - sizes[units] / 2
            count = np.searchsorted(middles, share * sizes[units].sum(), side="right")
            marked[units[: np.clip(count, 1, len(units) - 1)]] = True
    return marked[unit_of_row]


def stratified_folds(rows: Rows, folds: int, rng: np.random.Generator) -> list[Split]:
    """Deals the units out in turn, so that each class is spread as evenly as it can be."""
    unit_of_row, strata = _shuffled_units(rows, rng)
    dealt = np.concatenate(strata)
    fold_of_unit = np.empty(len(dealt), np.intp)
    fold_of_unit[dealt] = np.arange(len(dealt)) % folds
    return [Split.at(fold_of_unit[unit_of_row] == fold) for fold in range(folds)]


def latest_share(times: Floats, share: float) -> Mask:
    """Marks the latest rows, as near to `share` as can be without parting equal times."""
    distinct, counts = np.unique(times, return_counts=True)
    if len(distinct) < 2:
        return np.zeros(len(times), bool)
    from_here_on = len(times) - np.cumsum(counts[:-1])
    return times >= distinct[1 + np.abs(from_here_on - share * len(times)).argmin()]


def without_judged_clusters(rows: Rows, split: Split) -> Split:
    """Drops from the fitting side the rows of clusters that also occur on the judging side."""
    if rows.clusters is None:
        return split
    shared = np.isin(rows.clusters[split.fit], rows.clusters[split.judge])
    return Split(split.fit[~shared], split.judge)


@dataclass(frozen=True, eq=False)
class Timeline:
    """When each row happened. A row without a time counts as the earliest, with −∞."""

    column: str
    times: Floats  # seconds since 1970 if `are_dates`, and else the column's own numbers
    are_dates: bool
    # How long an outcome takes to come in. Rows that close before the judged ones fit nothing.
    gap: float = 0.0
    # The same customers come back, so a cluster's earlier rows may serve to judge its later ones.
    is_panel: bool = False

    def take(self, index: Index) -> "Timeline":
        return replace(self, times=self.times[index])

    def latest(self, rows: Rows, share: float) -> Split:
        return self.judging(rows, latest_share(self.times, share))

    def successive(self, rows: Rows, count: int, share: float) -> list[Split]:
        """Up to `count` periods of about equal size, which together are the latest `share`."""
        later = [latest_share(self.times, share * left / count) for left in range(count, 0, -1)]
        periods = [*(one & ~after for one, after in pairwise(later)), later[-1]]
        return [self.judging(rows, period) for period in periods if period.any()]

    def judging(self, rows: Rows, period: Mask) -> Split:
        """Those rows, and the ones that were known before them."""
        start = self.times[period].min(initial=np.inf)
        is_known = (self.times < start) & (self.times <= start - self.gap)
        split = Split(np.flatnonzero(is_known), np.flatnonzero(period))
        return split if self.is_panel else without_judged_clusters(rows, split)


def joined(tables: Sequence[Rows]) -> Rows:
    """Only what fitting and a rule need. Clusters of different tables count as different ones."""
    quantities = {
        name: np.concatenate([table.quantities[name] for table in tables])
        for name in tables[0].quantities
    }
    rows = Rows(np.concatenate([table.is_positive for table in tables]), {}, quantities)
    if clusters := [table.clusters for table in tables if table.clusters is not None]:
        apart = [codes * np.int64(len(tables)) + number for number, codes in enumerate(clusters)]
        rows = replace(rows, clusters=np.unique(np.concatenate(apart), return_inverse=True)[1])
    return rows


def units_per_class(rows: Rows) -> tuple[int, int]:
    """How many rows, or clusters, hold positives and how many negatives."""
    if rows.clusters is None:
        return int(rows.is_positive.sum()), int((~rows.is_positive).sum())
    positives, negatives = rows.clusters[rows.is_positive], rows.clusters[~rows.is_positive]
    return len(np.unique(positives)), len(np.unique(negatives))


def validation_splits(
    rows: Rows,
    timeline: Timeline | None,
    may_sample: bool,
    rng: np.random.Generator,
    effort: Effort = NORMAL,
) -> tuple[list[Split], str]:
    """How learners are compared inside the training rows, and those words for it."""
    if timeline is not None:
        split = timeline.latest(rows, 0.25)
        if enough_of_each_class(rows, split):
            return [split], f"validation on the latest {len(split.judge):,} training rows"
    rare = min(rows.is_positive.sum(), (~rows.is_positive).sum())
    folds = min(effort.folds, *units_per_class(rows))
    needed = max(round(effort.fitted_rows / len(rows)), math.ceil(folds * _JUDGED_RARE_ROWS / rare))
    if needed == 1:
        share = max(_SAMPLE_ROWS / len(rows), _SAMPLE_RARE_ROWS / rare)
        sample = np.arange(len(rows))
        if may_sample and share < 1:
            sample = sample[stratified_share(rows, share, rng)]
        is_whole = len(sample) == len(rows)
        judged = stratified_share(rows.take(sample), 0.15 if is_whole else 0.2, rng)
        split = Split(sample[~judged], sample[judged], may_be_kept=is_whole)
        if enough_of_each_class(rows, split):
            words = f"validation on {len(split.judge):,} of the training rows"
            if not is_whole:
                words += f", after fitting to a sample of {len(split.fit):,}"
            return [split], words
    splits = stratified_folds(rows, folds, rng)[: max(needed, 2)]
    if len(splits) < folds:
        return splits, f"cross-validation on {len(splits)} of {folds} folds"
    return splits, f"{folds}-fold cross-validation"


def enough_of_each_class(rows: Rows, split: Split, fewest: int = 20) -> bool:
    sides = rows.is_positive[split.fit], rows.is_positive[split.judge]
    return all(min(side.sum(), (~side).sum()) >= fewest for side in sides)
