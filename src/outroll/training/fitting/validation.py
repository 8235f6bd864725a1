"""Tries every learner inside the training rows, each row scored by fits that never saw it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.machine.threads import usable_cores
from outroll.model.features import Floats
from outroll.stats.calibration.logistic import sigmoid
from outroll.stats.streams import Training
from outroll.stats.tally.auc import plain_auc, weighted_auc
from outroll.training.fitting.race import FURTHER_HEATS, Race
from outroll.training.fitting.recipe import Recipe, Task, quiet_and_repeatable, run
from outroll.training.fitting.rivals import as_a_rival
from outroll.training.learners.base import FitOptions, Fitted, Learner, TrainingSet
from outroll.training.learners.ensemble.members import Ensemble
from outroll.training.learners.ensemble.weights import cross_fitted, fit_weights
from outroll.training.learners.forests import Forest
from outroll.training.splits import Split, stratified_folds

_PARTS_OF_ONE_SPLIT = 5
# Of the work, for the progress that is shown.
_HEAT_SHARE, _FOLLOWERS_SHARE = 0.05, 0.35
_PILOTS_SHARE = 1 - FURTHER_HEATS * _HEAT_SHARE - _FOLLOWERS_SHARE


def auc_of(scores: Floats, rows: Rows | TrainingSet, among: Any = slice(None)) -> float | None:
    is_positive = rows.is_positive[among]
    if is_positive.all() or not is_positive.any():
        return None
    if rows.weights is None:
        return plain_auc(scores[among], is_positive)
    return weighted_auc(scores[among], is_positive, rows.weights[among])


class Validation:
    """`scores` and `aucs` are by learner, and `weights` by member of the ensemble."""

    def __init__(
        self,
        rows: Rows,
        training: TrainingSet,
        splits: Sequence[Split],
        recipe: Recipe,
        report: Callable[[float], None],
    ) -> None:
        self._training, self._recipe = training, recipe
        places = np.concatenate([split.judge for split in splits])
        self.judged, self._answers = rows.take(places), training.answers(places)
        ends = np.cumsum([len(split.judge) for split in splits])
        self._folds = np.split(np.arange(len(places)), ends[:-1])

        learners = recipe.learners
        self._race = Race(rows, training, splits, recipe) if Ensemble.name in learners else None
        # The ensemble's forest serves as the learner of that name, unless that has parameters.
        has_forest = Forest.name in learners and not learners[Forest.name].parameters
        self._forest = Forest.name if self._race and has_forest else None
        plain: dict[Learner, Sequence[Split]] = {}
        for name, one in learners.items():
            if name not in (Ensemble.name, self._forest):
                own = splits
                if self._race:
                    one, own = as_a_rival(one, rows, training, splits, recipe.effort)
                plain[one] = own
        tasks = [
            Task(partial(self._try_on, one, split), one.thread_safe)
            for one, own in plain.items()
            for split in own
        ]
        first = self._race.pilots() if self._race else []
        cells = len(training.values) * max(len(s.fit) + len(s.judge) for s in splits)
        share = _PILOTS_SHARE if self._race else 1
        results = iter(run([*first, *tasks], recipe, cells, lambda done: report(done * share)))
        for _ in first:
            next(results)

        scores, self._settings = {}, {}
        for one, own in plain.items():
            by_setting = np.hstack([next(results) for _ in own])
            best = int(np.argmax([self._mean_auc(scores) for scores in by_setting]))
            scores[one.name], self._settings[one] = by_setting[best], one.settings(len(rows))[best]
        self.weights: dict[str, float] = {}
        self._fits: dict[str, Fitted] = {}
        if self._race:
            # The others' final fits run beside the later heats and folds, and keep the cores busy.
            for _ in range(FURTHER_HEATS):
                heat = self._race.next_heat()
                idle = max(usable_cores() - len(heat), 0) if heat else 0
                self._fit_beside(heat, cells, lambda done: report(done * _HEAT_SHARE), idle)
            if later := self._race.followers(self._forest):
                self._fit_beside(later, cells, lambda done: report(done * _FOLLOWERS_SHARE))
            else:
                report(_FOLLOWERS_SHARE)
            scores[Ensemble.name] = self._weigh(self._race)
            if self._forest:
                scores[self._forest] = sigmoid(self._race.bags[self._forest].log_odds)
        self.scores = {name: scores[name] for name in learners}
        self.aucs = {name: self._mean_auc(scores[name]) for name in learners}

    def fit(self, report: Callable[[float], None]) -> dict[str, Fitted]:
        """Every learner, as it is judged and kept."""
        race, kept = self._race, [*self.weights, self._forest]
        refits = race.refits([name for name in race.bags if name in kept]) if race else []
        self._fit_beside(refits, self._training.values.size, report)
        if race:
            self._fits[Ensemble.name] = race.joined(self.weights, self._intercept)
            if self._forest:
                self._fits[self._forest] = race.joined({self._forest: 1.0}, 0.0)
        return {name: self._fits[name] for name in self._recipe.learners}

    def _fit_beside(
        self,
        others: list[Task],
        cells: int,
        report: Callable[[float], None],
        most: int | None = None,
    ) -> None:
        """Runs those tasks, and fits to all rows up to `most` learners that are not fitted yet."""
        training = self._training.with_unit_weights()
        due = [one for one in self._settings if one.name not in self._fits][:most]
        tasks = [
            Task(partial(one.fit, training, self._settings[one]), one.thread_safe) for one in due
        ]
        results = run([*others, *tasks], self._recipe, cells, report)[len(others) :]
        self._fits |= {one.name: fitted for one, fitted in zip(due, results, strict=True)}

    def _try_on(self, learner: Learner, split: Split, options: FitOptions) -> list[Floats]:
        training = self._training
        seen, unseen = training.take(split.fit), training.values.take(split.judge, axis=1)
        settings = learner.settings(len(training))
        options = replace(options, table_rows=len(training))
        return learner.try_settings(seen.with_unit_weights(), unseen, settings, options)

    def _weigh(self, race: Race) -> Floats:
        """Sets the weights from all judged rows, and gives scores that no row's own answer has."""
        log_odds = np.array([bag.log_odds for bag in race.bags.values()])
        parts = self._folds
        if not race.is_bagged:
            rng = Training.VALIDATION.rng(self._recipe.seed)
            parts = [
                split.judge for split in stratified_folds(self.judged, _PARTS_OF_ONE_SPLIT, rng)
            ]
        with quiet_and_repeatable():
            found = fit_weights(log_odds, self._answers, race.is_bagged)
            scores = sigmoid(cross_fitted(log_odds, self._answers, parts, race.is_bagged))
        pairs = zip(race.bags, found.of_members.tolist(), strict=True)
        self.weights = {name: weight for name, weight in pairs if weight}
        self._intercept = found.intercept
        return scores

    def _mean_auc(self, scores: Floats) -> float:
        """The mean over folds. Pooling them would also rank one fit's scores against another's."""
        aucs = (auc_of(scores, self._answers, fold) for fold in self._folds)
        defined = [auc for auc in aucs if auc is not None]
        return float(np.mean(defined or [auc_of(scores, self._answers) or 0.0]))
