"""Tries every learner inside the training rows, each row scored by fits that never saw it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.model.features import Floats
from outroll.stats.calibration.logistic import sigmoid
from outroll.stats.streams import Training
from outroll.stats.tally.auc import plain_auc, weighted_auc
from outroll.training.fitting.recipe import Recipe, Task, quiet_and_repeatable, run
from outroll.training.learners.base import FitOptions, Fitted, Learner, TrainingSet
from outroll.training.learners.ensemble import bagging
from outroll.training.learners.ensemble.members import (
    Ensemble,
    Member,
    Weighed,
    as_log_odds,
    members_at,
)
from outroll.training.learners.ensemble.weights import cross_fitted, fit_weights
from outroll.training.learners.forests import Forest
from outroll.training.splits import Split, stratified_folds

_PARTS_OF_ONE_SPLIT = 5


def auc_of(scores: Floats, rows: Rows | TrainingSet, among: Any = slice(None)) -> float | None:
    is_positive = rows.is_positive[among]
    if is_positive.all() or not is_positive.any():
        return None
    if rows.weights is None:
        return plain_auc(scores[among], is_positive)
    return weighted_auc(scores[among], is_positive, rows.weights[among])


@dataclass(frozen=True)
class _Tried:
    """A learner or a member at its best setting."""

    scores: Floats  # of the rows that each split judges
    fit: Callable[[FitOptions], Fitted]  # to all training rows


class Validation:
    """`scores` and `aucs` are by learner. `weighed` is None without the ensemble."""

    def __init__(
        self,
        rows: Rows,
        training: TrainingSet,
        splits: Sequence[Split],
        recipe: Recipe,
        report: Callable[[float], None],
    ) -> None:
        self._training, self._splits, self._recipe = training, splits, recipe
        places = np.concatenate([split.judge for split in splits])
        self.judged, self._answers = rows.take(places), training.answers(places)
        ends = np.cumsum([len(split.judge) for split in splits])
        self._folds = np.split(np.arange(len(places)), ends[:-1])

        learners, members = recipe.learners, []
        self._plain = [one for one in learners.values() if not isinstance(one, Ensemble)]
        if Ensemble.name in learners:
            members = members_at(recipe.effort, learners.get(Forest.name), recipe.learners_seed)
        self._tried = self._try(list(dict.fromkeys([*members, *self._plain])), report)
        scores = {one.name: self._tried[one].scores for one in self._plain}
        self.weighed = None
        if members:
            self.weighed, scores[Ensemble.name] = self._weigh(members)
        self.scores = {name: scores[name] for name in learners}
        self.aucs = {name: self._mean_auc(scores[name]) for name in learners}

    def fit(self, report: Callable[[float], None]) -> dict[str, Fitted]:
        """Every learner, as it is judged and kept."""
        wanted = list(
            dict.fromkeys([*(self.weighed.weights if self.weighed else ()), *self._plain])
        )
        tasks = [Task(self._tried[one].fit, one.thread_safe) for one in wanted]
        results = run(tasks, self._recipe, self._training.values.size, report)
        fits = dict(zip(wanted, results, strict=True))
        return {
            name: fits[one] if one in fits or not self.weighed else self.weighed.joined(fits)
            for name, one in self._recipe.learners.items()
        }

    def _try(self, entrants: list[Member], report: Callable[[float], None]) -> dict[Member, _Tried]:
        training, splits, tasks = self._training, self._splits, []
        for one in entrants:
            if isinstance(one, Learner):
                tasks += [Task(partial(self._try_on, one, s), one.thread_safe) for s in splits]
            else:
                tasks += [Task(partial(bagging.validate, one, training, splits), fits=len(splits))]
        cells = len(training.values) * max(len(s.fit) + len(s.judge) for s in splits)
        results = iter(run(tasks, self._recipe, cells, report))
        return {
            one: self._at_best_setting(one, np.hstack([next(results) for _ in splits]))
            if isinstance(one, Learner)
            else _Tried(*next(results))
            for one in entrants
        }

    def _try_on(self, learner: Learner, split: Split, options: FitOptions) -> list[Floats]:
        training = self._training
        seen, unseen = training.take(split.fit), training.values.take(split.judge, axis=1)
        settings = learner.settings(len(training))
        return learner.try_settings(seen.with_unit_weights(), unseen, settings, options)

    def _at_best_setting(self, learner: Learner, by_setting: Floats) -> _Tried:
        best = int(np.argmax([self._mean_auc(scores) for scores in by_setting]))
        training = self._training
        setting = learner.settings(len(training))[best]
        return _Tried(by_setting[best], partial(learner.fit, training.with_unit_weights(), setting))

    def _weigh(self, members: list[Member]) -> tuple[Weighed, Floats]:
        """The weights from all judged rows, and scores that no row's own answer has weighted."""
        log_odds = np.array([as_log_odds(one, self._tried[one].scores) for one in members])
        parts = self._folds
        if len(parts) == 1:
            rng = Training.VALIDATION.rng(self._recipe.seed)
            parts = [
                split.judge for split in stratified_folds(self.judged, _PARTS_OF_ONE_SPLIT, rng)
            ]
        with quiet_and_repeatable():
            found = fit_weights(log_odds, self._answers)
            scores = sigmoid(cross_fitted(log_odds, self._answers, parts))
        pairs = zip(members, found.of_members.tolist(), strict=True)
        return Weighed({one: weight for one, weight in pairs if weight}, found.intercept), scores

    def _mean_auc(self, scores: Floats) -> float:
        """The mean over folds. Pooling them would also rank one fit's scores against another's."""
        aucs = (auc_of(scores, self._answers, fold) for fold in self._folds)
        defined = [auc for auc in aucs if auc is not None]
        return float(np.mean(defined or [auc_of(scores, self._answers) or 0.0]))
