"""Boosted trees that stop when validation says so."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from outroll.model.features import Floats
from outroll.training.learners.base import FitOptions, Fitted, TrainingSet
from outroll.training.learners.ensemble.bagging import Member, Stage
from outroll.training.learners.ensemble.folds import Fold
from outroll.training.learners.lightgbm_trees import (
    Magnifier,
    copy_trees,
    grow,
    new_booster,
    sampled_bins,
)

_TREES_PER_STAGE = 10
_ROWS_A_BIN = 25
_KEPT_BYTES = 4_000_000


@dataclass(frozen=True, eq=False)
class Booster(Member):
    patience = 20

    most_trees: int
    parameters: Mapping[str, Any]
    magnifier: Magnifier | None = None

    @property
    def memorises(self) -> bool:
        return self.parameters["min_data_in_leaf"] == 1

    def prepared(self, training: TrainingSet, folds: int) -> Self:
        return replace(self, magnifier=Magnifier(training))

    def stages(self, fold: Fold, options: FitOptions, only: int | None) -> Iterator[Stage]:
        assert self.magnifier is not None
        leaf_rows = min(self.parameters["min_data_in_leaf"], max(1, len(fold.seen) // 10))
        # With few rows, the search among the bins is nearly all of the work.
        bins = min(self.parameters.get("max_bin", 255), max(len(fold.seen) // _ROWS_A_BIN, 31))
        parameters = {**self.parameters, "min_data_in_leaf": leaf_rows, "max_bin": bins}
        parameters |= sampled_bins(fold.seen)
        booster = new_booster(fold.seen, self.magnifier, parameters, options)
        rows, log_odds = np.ascontiguousarray(self.magnifier.matrix(fold.unseen)), np.zeros(1)
        step = only or _TREES_PER_STAGE
        try:
            for trees in range(step, self.most_trees + 1, step):
                log_odds = log_odds + grow(booster, step, rows)
                yield Stage(trees, log_odds, (booster, booster.current_iteration()))
        finally:  # Only a copy is rid of the rows and histograms, which may dwarf the trees.
            histograms = 16 * bins * parameters["num_leaves"]
            if len(fold.seen.sizes) * (histograms + 2 * len(fold.seen)) > _KEPT_BYTES:
                booster.model_from_string(booster.model_to_string()).free_dataset()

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
