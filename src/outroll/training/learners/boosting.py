"""Boosted trees, fitted by LightGBM."""

import os
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from outroll.core.logistic import sigmoid
from outroll.models.features import Floats
from outroll.models.trees import Trees
from outroll.training.learners.base import FitOptions, Fitted, Learner, TrainingSet
from outroll.training.learners.cuts import cuts_between, places_among

# LightGBM takes anything within 1e-35 of zero for zero.
_TINY = 1e-30


class _Magnifier:
    """Shows LightGBM a slot with tiny numbers as their places among the training values."""

    def __init__(self, training: TrainingSet) -> None:
        self.cuts = {
            slot: cuts_between(column)
            for slot, column in enumerate(training.values)
            if column[np.abs(column) < _TINY].any()
        }

    def matrix(self, values: Floats) -> Floats:
        shown = values.copy() if self.cuts else values
        for slot, cuts in self.cuts.items():
            shown[slot] = places_among(cuts, values[slot])
        return shown.T

    def restore(self, trees: Trees) -> Trees:
        """The trees, with each split put back in terms of the slot's own values."""
        value = trees.value.copy()
        for slot, cuts in self.cuts.items():
            splits = trees.slot == slot
            value[splits] = cuts[np.minimum(value[splits], len(cuts) - 1).astype(np.intp)]
        return replace(trees, value=value)


class BoostedTrees(Learner):
    """The setting is the number of trees."""

    name = "boosted-trees"

    def obstacle(self) -> str | None:
        # OpenMP reads this as it loads. Threads that spin while they wait make a fit dozens of
        # times slower as soon as another program wants the cores.
        is_unset = "OMP_WAIT_POLICY" not in os.environ
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        try:
            import_module("lightgbm")
        except OSError:
            return (
                f"{self.name} cannot run, because LightGBM did not find its OpenMP library. Install"
                " it with `brew install libomp` on macOS or `apt install libgomp1` on Debian."
            )
        finally:
            if is_unset:
                os.environ.pop("OMP_WAIT_POLICY", None)
        return None

    def settings(self, rows: int) -> list[int]:
        return [15, 25, 40, 65, 100]

    def fit(self, training: TrainingSet, setting: int, options: FitOptions) -> Fitted:
        magnifier = _Magnifier(training)
        booster = _boost(training, magnifier, setting, options)
        return Fitted(
            magnifier.restore(_copy_trees(booster.dump_model(), training.sizes)),
            lambda values: booster.predict(magnifier.matrix(values), num_threads=1),
        )

    def try_settings(
        self, training: TrainingSet, unseen: Floats, settings: list[int], options: FitOptions
    ) -> list[Floats]:
        magnifier = _Magnifier(training)
        booster = _boost(training, magnifier, settings[-1], options)
        rows, log_odds, staged = magnifier.matrix(unseen), np.zeros(unseen.shape[1]), []
        for start, end in zip([0, *settings], settings, strict=False):
            # Boosting ends early when no split is left to make.
            if start < booster.num_trees():
                log_odds += booster.predict(
                    rows, start, end - start, raw_score=True, num_threads=options.threads
                )
            staged.append(sigmoid(log_odds))
        return staged


def _boost(training: TrainingSet, magnifier: _Magnifier, trees: int, options: FitOptions) -> Any:
    import lightgbm

    leaf_rows = min(10, max(1, len(training) // 10))
    parameters = {
        "objective": "binary",
        "num_leaves": 20,
        "learning_rate": 0.2,
        "min_data_in_leaf": leaf_rows,
        "min_data_in_bin": min(3, leaf_rows),
        # With a rare class a leaf's Newton step can be huge, and boosting then never recovers.
        "max_delta_step": 5.0,
        "seed": options.seed,
        "num_threads": options.threads,
        "verbosity": -1,
        # These four keep every sum in one order, whatever the number of threads.
        "deterministic": True,
        "force_col_wise": True,
        "enable_bundle": False,
        "is_enable_sparse": False,
        "feature_pre_filter": False,
    }
    data = lightgbm.Dataset(
        magnifier.matrix(training.values),
        training.is_positive.astype(np.float32),
        weight=training.weights,
        categorical_feature=[slot for slot, size in enumerate(training.sizes) if size],
    )
    return lightgbm.train(parameters, data, num_boost_round=trees)


def _copy_trees(dump: dict[str, Any], sizes: list[int]) -> Trees:
    nodes: list[tuple[int, float, int, int, bool, int]] = []
    members: list[bool] = []

    def add(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            nodes.append((-1, node["leaf_value"], -1, -1, False, -1))
            return len(nodes) - 1
        left, right = add(node["left_child"]), add(node["right_child"])
        slot = node["split_feature"]
        if sizes[slot]:
            chosen = {int(code) for code in str(node["threshold"]).split("||")}
            nodes.append((slot, 0.0, left, right, False, len(members)))
            members.extend(code in chosen for code in range(sizes[slot]))
        else:
            # Where LightGBM met no missing value, it reads one as zero.
            met_missing = node["missing_type"] == "NaN"
            missing_left = node["default_left"] if met_missing else node["threshold"] >= 0
            nodes.append((slot, node["threshold"], left, right, missing_left, -1))
        return len(nodes) - 1

    roots = [add(tree["tree_structure"]) for tree in dump["tree_info"]]
    slot, value, left, right, missing_left, members_at = zip(*nodes, strict=True)
    return Trees(
        span=None,
        roots=np.array(roots, np.int32),
        slot=np.array(slot, np.int32),
        value=np.array(value, np.float64),
        left=np.array(left, np.int32),
        right=np.array(right, np.int32),
        missing_left=np.array(missing_left, np.uint8),
        members_at=np.array(members_at, np.int32),
        members=np.array(members, np.uint8),
    )
