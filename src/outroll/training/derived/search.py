"""Looks for features worth deriving, and keeps those that a booster gains from on unseen rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.machine.threads import in_threads
from outroll.model.features import Floats
from outroll.model.predictors.derived import extended
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.derived.arithmetic import find_arithmetic
from outroll.training.derived.keys import find_keys
from outroll.training.derived.rates import PARTS, Plan
from outroll.training.derived.scout import Report, scout
from outroll.training.effort import Effort
from outroll.training.learners.base import TrainingSet
from outroll.training.splits import Index, Split, enough_of_each_class, stratified_folds

_SEARCHED_ROWS = 20_000
_KEY_LINES, _NUMBERS = 24, 100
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

    def tried(plan: Plan, on: Sequence[Split]) -> list[Report]:
        def one(split: Split) -> Report:
            seen, derivations = plan.fitted(training.take(split.fit), parts[split.fit])
            unseen = extended(training.values.take(split.judge, axis=1), derivations)
            return scout(seen, unseen, seed)

        return in_threads(one, on)

    reports = tried(Plan(), halves)
    order = rng.permutation(len(sample))
    places = np.concatenate([half.judge for half in halves])[order]
    searched = training.take(places).with_unit_weights()
    residuals = searched.is_positive - sigmoid(_log_odds(reports)[order])
    residuals *= 1 if searched.weights is None else searched.weights
    gains = sum(report.gains for report in reports)
    units = None if rows.clusters is None else rows.clusters[places].astype(np.intp)
    found = _candidates(
        searched, np.argsort(-gains, kind="stable"), residuals, units, effort.derived
    )

    # A lone split may look forward in time, where what held so far need not.
    if len(splits) == 1 and any(found):
        halves, reports = list(splits), tried(Plan(), splits)
    judged = rows.take(np.concatenate([half.judge for half in halves]))

    def best_of(plans: Sequence[Plan]) -> Plan:
        gains = [(_gain(reports, tried(plan, halves), judged), plan) for plan in plans if plan]
        gain, plan = max(gains, key=lambda pair: pair[0], default=(0.0, Plan()))
        return plan if gain else Plan()

    return replace(best_of(found[:1]), keys=best_of(found[1:]).keys)


def _candidates(
    training: TrainingSet, ranked: Index, residuals: Floats, units: Index | None, most: int
) -> list[Plan]:
    """The one with arithmetic, and then the choices of keys."""
    values, lines = training.values, ranked.tolist()
    numbers = [n for n in lines[:_NUMBERS] if not training.sizes[n] and _varies(values[n])]
    searches = (
        lambda: Plan(arithmetic=find_arithmetic(values, numbers, residuals, most)),
        lambda: Plan(keys=find_keys(values, lines[:_KEY_LINES], residuals, units, most)),
    )
    arithmetic, clear = in_threads(lambda search: search(), searches)
    # A category of many values may count in every pair, each too faint to show alone.
    categories = sorted([n for n in lines if training.sizes[n]][:_CROSSED])
    every = [
        key
        for key in (*combinations(categories, 1), *combinations(categories, 2))
        if max(training.sizes[n] for n in key) > _MANY_VALUES
    ]
    wider = Plan(keys=list(dict.fromkeys([*clear.keys, *every]))) if every and clear else Plan()
    return [arithmetic, clear, wider]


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
