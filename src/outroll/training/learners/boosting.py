"""Boosted trees, fitted by LightGBM."""

import math
import os
import platform
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from outroll.machine.runtime import lend_runtime
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.model.features import Floats
from outroll.model.predictors.trees import MAX_DEPTH
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.learners.base import FitOptions, Fitted, Learner, TrainingSet
from outroll.training.learners.lightgbm_trees import Magnifier, copy_trees, grow, new_booster

_NO_OPENMP = {"Darwin": "no-openmp.macos", "Windows": "no-openmp.windows"}
_DEFAULTS = {"num_leaves": 20, "learning_rate": 0.2}
_SHARE, _AMOUNT = (float, 1e-6, 1), (float, 0, math.inf)
# What may be set, each with its kind and range. LightGBM passes over a misspelt name in silence.
RANGES: dict[str, tuple[type, float, float]] = {
    "num_iterations": (int, 1, 100_000),
    "num_leaves": (int, 2, 131_072),
    "max_depth": (int, -1, MAX_DEPTH),
    "min_data_in_leaf": (int, 0, 1e9),
    "min_data_per_group": (int, 1, 1e9),
    "max_cat_to_onehot": (int, 1, 1e9),
    "max_bin": (int, 2, 65_535),
    "bagging_freq": (int, 0, 1e9),
    "extra_trees": (bool, 0, 1),
    **dict.fromkeys(("learning_rate", "bagging_fraction"), _SHARE),
    **dict.fromkeys(("feature_fraction", "feature_fraction_bynode"), _SHARE),
    **dict.fromkeys(("lambda_l1", "lambda_l2", "cat_l2", "cat_smooth", "path_smooth"), _AMOUNT),
    **dict.fromkeys(("min_gain_to_split", "min_sum_hessian_in_leaf", "max_delta_step"), _AMOUNT),
    "scale_pos_weight": (float, 1e-6, 1e6),
}
# The names that LightGBM's scikit-learn classes give them.
_ALIASES = {
    "n_estimators": "num_iterations",
    "min_child_samples": "min_data_in_leaf",
    "min_child_weight": "min_sum_hessian_in_leaf",
    "min_split_gain": "min_gain_to_split",
    "subsample": "bagging_fraction",
    "subsample_freq": "bagging_freq",
    "colsample_bytree": "feature_fraction",
    "reg_alpha": "lambda_l1",
    "reg_lambda": "lambda_l2",
}


class BoostedTrees(Learner):
    """The setting is the number of trees."""

    name = "boosted-trees"

    def __init__(self, **defaults: Any) -> None:
        super().__init__()
        self.defaults = _DEFAULTS | defaults

    def obstacle(self) -> Message | None:
        # OpenMP reads this as it loads. Threads that spin while they wait make a fit dozens of
        # times slower as soon as another program wants the cores.
        is_unset = "OMP_WAIT_POLICY" not in os.environ
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        try:
            lend_runtime()
            import_module("lightgbm")
        except OSError:
            return Message(_NO_OPENMP.get(platform.system(), "no-openmp"), name=self.name)
        finally:
            if is_unset:
                os.environ.pop("OMP_WAIT_POLICY", None)
        return None

    def checked(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        self.refuse_unknown(parameters, [*RANGES, *_ALIASES])
        own: dict[str, Any] = {}
        for given, value in parameters.items():
            kind, least, most = RANGES[name := _ALIASES.get(given, given)]
            if name in own:
                raise InputError("bad-parameter.twice", name=self.name, parameter_name=name)
            own[name] = self.in_range(given, value, kind, least, most)
        if own.get("max_depth", 1) < 1:  # "No limit" is the model file's limit.
            del own["max_depth"]
        return own

    def settings(self, rows: int) -> list[int]:
        if "num_iterations" in self.parameters:
            return [self.parameters["num_iterations"]]
        # A lower rate needs that many times the trees.
        slower = np.clip(0.2 / self.parameters.get("learning_rate", 0.2), 1, 50)
        return [round(trees * slower) for trees in (15, 25, 40, 65, 100)]

    def fit(self, training: TrainingSet, setting: int, options: FitOptions) -> Fitted:
        magnifier = Magnifier(training)
        booster = new_booster(training, magnifier, {**self.defaults, **self.parameters}, options)
        grow(booster, setting, np.empty(0))
        return Fitted(
            magnifier.restore(copy_trees(booster.model_to_string(), training.sizes)),
            lambda values: booster.predict(magnifier.matrix(values), num_threads=1),
        )

    def try_settings(
        self, training: TrainingSet, unseen: Floats, settings: list[int], options: FitOptions
    ) -> list[Floats]:
        magnifier = Magnifier(training)
        booster = new_booster(training, magnifier, {**self.defaults, **self.parameters}, options)
        rows, steps = magnifier.matrix(unseen), np.diff(settings, prepend=0).tolist()
        added = [grow(booster, trees, rows) for trees in steps]
        return list(sigmoid(np.cumsum(added, axis=0)))
