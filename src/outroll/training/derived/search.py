"""Looks for features worth deriving, and keeps those that a booster gains from on unseen rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.machine.threads import in_threads
from outroll.model.features import Floats
from outroll.model.predictors.derived import extended
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.derived.arithmetic import find_arithmetic
from outroll.training.derived.keys import find_keys
from outroll.training.derived.rates import PARTS, Key, Plan
from outroll.training.derived.scout import Report, scout
from outroll.training.effort import Effort
from outroll.training.learners.base import TrainingSet
from outroll.training.splits import Index, Split, enough_of_each_class, stratified_folds

_SEARCHED_ROWS = 20_000
_KEY_LINES, _NUMBERS = 24, 100
# Each round may build on what the earlier ones derived.
_ROUNDS = 3
_CROSSED, _MANY_VALUES = 9, 60
# In standard errors of the log loss.
_CONFIRMED = 2.5


def parts_of(rows: Rows, rng: np.random.Generator) -> Index:
    """Each row's part for the encodings. A cluster lies in one."""
    units = np.arange(len(rows))
    if rows.clusters is not None:
        units = np.unique(rows.clusters, return_inverse=True)[1]
    return rng.permutation(units.max() + 1)[units] % PARTS


def find_plan(
    rows: Rows,
    training: TrainingSet,
    splits: Sequence[Split],
    parts: Index,
    effort: Effort,
    rng: np.random.Generator,
) -> Plan:
    seed, sample = int(rng.integers(2**31)), rng.permutation(len(rows))[:_SEARCHED_ROWS]
    halves = stratified_folds(rows.take(sample), 2, rng)
    halves = [Split(sample[half.fit], sample[half.judge]) for half in halves]
    if not effort.derived or not all(enough_of_each_class(rows, half) for half in halves):
        return Plan()
    trials = _Trials(rows, training, parts, halves, seed)
    order = rng.permutation(len(sample))
    places = np.concatenate([half.judge for half in halves])[order]
    searched = training.take(places).with_unit_weights()

    def leads(plan: Plan) -> tuple[Floats, list[int]]:
        """What a booster with the plan gets wrong, and its features with the most useful first."""
        reports = trials.reports(plan)
        residuals: Floats = searched.is_positive - sigmoid(_log_odds(reports)[order])
        ranked = np.argsort(-(reports[0].gains + reports[1].gains), kind="stable").tolist()
        return residuals if searched.weights is None else residuals * searched.weights, ranked

    plan = Plan()
    for _ in range(_ROUNDS):
        residuals, ranked = leads(plan)
        values = extended(searched.values, [*plan.arithmetic])
        sizes = searched.sizes + [0] * len(plan.arithmetic)
        numbers = [n for n in ranked[:_NUMBERS] if not sizes[n] and _varies(values[n])]
        more = find_arithmetic(values, numbers, residuals, effort.derived, plan.arithmetic)
        if (better := trials.best(plan, [Plan((*plan.arithmetic, *more))])) == plan:
            break
        plan = better

    residuals, ranked = leads(Plan())
    units = None if rows.clusters is None else rows.clusters[places].astype(np.intp)
    clear = tuple(find_keys(searched.values, ranked[:_KEY_LINES], residuals, units, effort.derived))
    if clear:
        wider = tuple(dict.fromkeys([*clear, *_crossings(searched.sizes, ranked)]))
        plan = trials.best(plan, [replace(plan, keys=keys) for keys in (clear, wider)])
    # A lone split may look forward in time, where what held so far need not.
    if len(splits) == 1:
        return _Trials(rows, training, parts, splits, seed).best(Plan(), [plan])
    return plan


class _Trials:
    def __init__(
        self, rows: Rows, training: TrainingSet, parts: Index, splits: Sequence[Split], seed: int
    ) -> None:
        self._training, self._parts, self._splits, self._seed = training, parts, splits, seed
        self._judged = rows.take(np.concatenate([split.judge for split in splits]))
        self._reports: dict[tuple[Plan, int], Report] = {}

    def reports(self, plan: Plan) -> list[Report]:
        self._try([plan])
        return [self._reports[plan, number] for number in range(len(self._splits))]

    def best(self, present: Plan, others: Sequence[Plan]) -> Plan:
        """`present` stays unless another is clearly better."""
        gains = {present: 0.0}
        if others := [plan for plan in dict.fromkeys(others) if plan != present]:
            self._try([*others, present])
        for plan in others:
            gains[plan] = _gain(self.reports(present), self.reports(plan), self._judged)
        return max(gains, key=gains.__getitem__)

    def _try(self, plans: Sequence[Plan]) -> None:
        """Side by side, on every split that they have not been tried on."""

        def one(trial: tuple[Plan, int]) -> Report:
            plan, split = trial[0], self._splits[trial[1]]
            seen, derivations = plan.fitted(self._training.take(split.fit), self._parts[split.fit])
            unseen = extended(self._training.values.take(split.judge, axis=1), derivations)
            return scout(seen, unseen, self._seed)

        due = [new for new in product(plans, range(len(self._splits))) if new not in self._reports]
        self._reports.update(zip(due, in_threads(one, due), strict=True))


def _crossings(sizes: list[int], ranked: list[int]) -> list[Key]:
    """A category of many values may count in every pair, each too faint to show alone."""
    categories = sorted([line for line in ranked if sizes[line]][:_CROSSED])
    keys = *combinations(categories, 1), *combinations(categories, 2)
    return [key for key in keys if max(sizes[line] for line in key) > _MANY_VALUES]


def _varies(numbers: Floats) -> bool:
    return len(np.unique(numbers)) > 2


def _log_odds(reports: Sequence[Report]) -> Floats:
    return np.concatenate([report.log_odds for report in reports])


def _gain(before: Sequence[Report], after: Sequence[Report], judged: Rows) -> float:
    """The fall in log loss, or 0 if that may be luck."""
    signs = np.where(judged.is_positive, -1, 1)
    old, new = (np.logaddexp(0, signs * _log_odds(reports)) for reports in (before, after))
    lead = (old - new) * (1 if judged.weights is None else judged.weights / judged.weights.max())
    if judged.clusters is not None:
        lead = np.bincount(np.unique(judged.clusters, return_inverse=True)[1], lead)
    return float(lead.mean() * (lead.mean() > _CONFIRMED * lead.std() / np.sqrt(len(lead))))
