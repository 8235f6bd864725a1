"""The usual ways to learn an uplift with a classifier."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from outroll.model.features import Floats
from outroll.model.predictors.uplift import Part, with_arm
from outroll.training.learners.base import FitOptions, Learner, TrainingSet
from outroll.training.learners.boosting import BoostedTrees
from outroll.training.learners.matrix import Logistic
from outroll.training.splits import Index, Mask

_TREES = [5, 10, 20, 40, 80]


@dataclass(frozen=True)
class TrialSet:
    training: TrainingSet
    is_treated: Mask
    # Each row's transformed outcome, which averages to the uplift of rows like it.
    effects: Floats

    def take(self, rows: Index) -> "TrialSet":
        return TrialSet(self.training.take(rows), self.is_treated[rows], self.effects[rows])


@dataclass(frozen=True)
class Way(ABC):
    """Up to a constant, the uplift is a weighted sum of its classifiers' probabilities."""

    name: ClassVar[str]
    learner: Learner
    note: str = ""

    @abstractmethod
    def tasks(self, trial: TrialSet) -> list[tuple[TrainingSet, list[tuple[float, int | None]]]]:
        """What each classifier is fitted to, and for each use of it the weight and the arm."""

    def settings(self, rows: int) -> list[int]:
        # An uplift is faint, so it may be best to stop far sooner than for an outcome.
        is_free = (
            isinstance(self.learner, BoostedTrees)
            and "num_iterations" not in self.learner.parameters
        )
        return _TREES if is_free else self.learner.settings(rows)

    def try_settings(
        self, trial: TrialSet, unseen: Floats, settings: list[int], options: FitOptions
    ) -> Floats:
        """The uplifts of the `unseen` rows, as (setting, row)."""
        total = np.zeros((len(settings), unseen.shape[1]))
        for training, uses in self.tasks(trial):
            asked = np.hstack([with_arm(unseen, arm) for _, arm in uses])
            found = self.learner.try_settings(
                training.with_unit_weights(), asked, settings, options
            )
            for (weight, _), own in zip(uses, np.hsplit(np.array(found), len(uses)), strict=True):
                total += weight * own
        return total

    def fit(self, trial: TrialSet, setting: int, options: FitOptions) -> list[Part]:
        parts, options = [], replace(options, table_rows=len(trial.training))
        for training, uses in self.tasks(trial):
            predictor = self.learner.fit(training.with_unit_weights(), setting, options).predictor
            parts += [Part(weight, predictor, arm) for weight, arm in uses]
        return parts


class TwoModels(Way):
    name = "two models"

    def tasks(self, trial: TrialSet) -> Any:
        arms = (1.0, trial.is_treated), (-1.0, ~trial.is_treated)
        return [(trial.training.take(np.flatnonzero(arm)), [(sign, None)]) for sign, arm in arms]


class OneModel(Way):
    name = "one model"

    def tasks(self, trial: TrialSet) -> Any:
        own = trial.training
        values = with_arm(own.values, trial.is_treated)
        return [(replace(own, values=values, sizes=[*own.sizes, 0]), [(1.0, 1), (-1.0, 0)])]


class TransformedOutcome(Way):
    """Each row counts partly as a positive and partly as a negative, by its transformed outcome."""

    name = "transformed outcome"

    def tasks(self, trial: TrialSet) -> Any:
        own, reach = trial.training, 2.002 * np.abs(trial.effects).max()
        shares = 0.5 + np.array([[1.0], [-1.0]]) * trial.effects / reach
        weights = (shares if own.weights is None else shares * own.weights).ravel()
        twice = own.take(np.tile(np.arange(len(own)), 2))
        answers = np.repeat([True, False], len(own))
        return [(replace(twice, is_positive=answers, weights=weights), [(reach, None)])]


def ways_with(learners: Sequence[Learner]) -> list[Way]:
    """Where the user has set none of their parameters, they are made cautious."""
    ways, extra = list[Way](), list[Way]()
    for learner in learners:
        if isinstance(learner, BoostedTrees) and not learner.parameters:
            cautious = {"learning_rate": 0.15, "min_data_in_leaf": 60, "min_data_per_group": 200}
            stumps = learner.with_parameters(cautious | {"num_leaves": 2, "learning_rate": 0.3})
            extra.append(TransformedOutcome(stumps, ", one split each"))
            learner = learner.with_parameters(cautious | {"num_leaves": 6})
        elif isinstance(learner, Logistic) and not learner.parameters:
            learner = learner.with_parameters({"C": 0.05, "tol": 1e-4})
        ways += [way(learner) for way in (TwoModels, OneModel, TransformedOutcome)]
    return ways + extra
