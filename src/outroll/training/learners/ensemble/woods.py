"""Forests as members. Each fold grows its share of the trees, and together they are the forest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

import numpy as np

from outroll.machine.threads import usable_cores
from outroll.model.features import Floats
from outroll.model.platt import TINY_MARGIN, log_odds
from outroll.model.predictors.trees import in_a_row, onto
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.learners.base import FitOptions, Fitted, TrainingSet
from outroll.training.learners.ensemble.bagging import Member, Stage
from outroll.training.learners.ensemble.folds import Fold
from outroll.training.learners.forests import Forest, span_of

# Rows × trees beyond which there are fewer trees, down to this many.
_MOST_WORK, _FEWEST_TREES = 1_200_000, 30


@dataclass(frozen=True, eq=False)
class Wood(Member):
    """A stage is a place among the learners' settings, from the coarsest to the finest."""

    patience = 10
    memorises = True

    learners: Sequence[Forest]
    trees: int
    span: tuple[float, float] = (0.0, 1.0)
    folds: int = 1

    @property
    def _settings(self) -> list[tuple[Forest, int]]:
        return [(learner, least) for learner in self.learners for least in learner.split_rows]

    def most_rows(self, work: int) -> float:
        return self._settings[work][0].grain.rows_per_tree

    def prepared(self, training: TrainingSet, folds: int) -> Self:
        share = min(self.trees, 200) / self.trees
        trees = min(self.trees, max(round(_MOST_WORK / share / len(training)), _FEWEST_TREES))
        return replace(self, trees=-(-trees // folds), span=span_of(training), folds=folds)

    def stages(self, fold: Fold, options: FitOptions, only: int | None) -> Iterator[Stage]:
        stages = self._settings
        places = range(len(stages)) if only is None else [only]
        for learner, own in groupby(places, lambda place: stages[place][0]):
            settings = {place: stages[place][1] for place in own}
            if learner is not self.learners[0]:  # In a later heat it may have the cores to itself.
                options = replace(options, threads=usable_cores())
            grown = learner.grown(fold.seen, min(settings.values()), self.trees, options)
            each = np.array(list(grown.each_vote(fold.unseen, list(settings.values()))))
            chances, noises = onto(self.span, each.mean(axis=0)), each.var(axis=0) / len(each)
            for (place, least), chance, noise in zip(
                settings.items(), chances, noises, strict=True
            ):
                yield Stage(place, log_odds(chance, TINY_MARGIN), (grown, least), noise)

    def loss(self, stages: Sequence[Stage], rows: TrainingSet) -> float:
        """The squared error, less what comes of a fold having few of the trees."""
        errors = sigmoid(np.concatenate([one.log_odds for one in stages])) - rows.is_positive
        noise = np.concatenate([one.noise for one in stages])
        return float(np.average(errors**2 - noise * (1 - 1 / self.folds), weights=rows.weights))

    def joined(self, states: Sequence[Any], sizes: list[int]) -> Fitted:
        def original(values: Floats) -> Floats:
            votes = np.mean([grown.votes(values, [least])[0] for grown, least in states], axis=0)
            return log_odds(onto(self.span, votes), TINY_MARGIN)

        return Fitted(in_a_row([grown.copy(least, self.span) for grown, least in states]), original)
