"""Boosted trees that stop when validation says so."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from outroll.model.features import Floats
from outroll.training.learners.base import FitOptions, Fitted, TrainingSet
from outroll.training.learners.ensemble.bagging import Stage, StagedMember
from outroll.training.learners.lightgbm_trees import Magnifier, copy_trees, grow, new_booster

_TREES_PER_STAGE = 10


@dataclass(frozen=True, eq=False)
class Booster(StagedMember):
    patience = 20

    most_trees: int
    parameters: Mapping[str, Any]
    magnifier: Magnifier | None = None

    def prepared(self, training: TrainingSet) -> Self:
        return replace(self, magnifier=Magnifier(training))

    def stages(self, training: TrainingSet, unseen: Floats, options: FitOptions) -> Iterator[Stage]:
        assert self.magnifier is not None
        leaf_rows = min(self.parameters["min_data_in_leaf"], max(1, len(training) // 10))
        parameters = {**self.parameters, "min_data_in_leaf": leaf_rows}
        booster = new_booster(training, self.magnifier, parameters, options)
        rows, log_odds = np.ascontiguousarray(self.magnifier.matrix(unseen)), np.zeros(1)
        del training, unseen
        for trees in range(_TREES_PER_STAGE, self.most_trees + 1, _TREES_PER_STAGE):
            log_odds = log_odds + grow(booster, _TREES_PER_STAGE, rows, options.threads)
            yield Stage(trees, log_odds, (booster, booster.current_iteration()))

    def joined(self, states: Sequence[Any], sizes: list[int]) -> Fitted:
        magnifier = self.magnifier
        assert magnifier is not None
        text = "".join(booster.model_to_string(trees) for booster, trees in states)
        trees = magnifier.restore(copy_trees(text, sizes))

        def original(values: Floats) -> Floats:
            rows, how = magnifier.matrix(values), {"raw_score": True, "num_threads": 1}
            return np.mean([one.predict(rows, 0, count, **how) for one, count in states], axis=0)

        value = np.where(trees.split_on < 0, trees.value / len(states), trees.value)
        return Fitted(replace(trees, value=value), original)
