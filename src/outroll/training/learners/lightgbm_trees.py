"""The way into LightGBM and out of it: its data, and its trees as outroll's own."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.model.features import Floats
from outroll.model.predictors.trees import MAX_DEPTH, Trees
from outroll.training.learners.base import FitOptions, TrainingSet
from outroll.training.learners.cuts import cuts_between, places_among

# LightGBM takes anything within 1e-35 of zero for zero.
_TINY = 1e-30
_ROWS_FOR_BINS = (20_000, 200_000)
# Threads wake for every leaf. With fewer cells to each, one thread is up to five times as fast.
THREADED_CELLS_A_LEAF = 150_000


class Magnifier:
    """Shows LightGBM the tiny numbers of a feature as their places among the training values."""

    def __init__(self, training: TrainingSet) -> None:
        self.cuts = {
            index: cuts_between(column)
            for index, column in enumerate(training.values)
            if column[np.abs(column) < _TINY].any()
        }

    def matrix(self, values: Floats) -> Floats:
        shown = values.copy() if self.cuts else values
        for index, cuts in self.cuts.items():
            shown[index] = places_among(cuts, values[index])
        return shown.T

    def restore(self, trees: Trees) -> Trees:
        """The trees, with each split put back in terms of the encoded feature's own values."""
        value = trees.value.copy()
        for index, cuts in self.cuts.items():
            splits = trees.split_on == index
            value[splits] = cuts[np.minimum(value[splits], len(cuts) - 1).astype(np.intp)]
        return replace(trees, value=value)


def sampled_bins(training: TrainingSet) -> dict[str, int]:
    """Parameters for one fit among many. LightGBM would sort ten times the rows for its bins."""
    return {"bin_construct_sample_cnt": int(np.clip(len(training) // 10, *_ROWS_FOR_BINS))}


def rough_bins(training: TrainingSet) -> dict[str, int]:
    """Parameters for a fit that only assists. On a wide table its time goes by the bins."""
    return sampled_bins(training) | ({"max_bin": 15} if len(training.sizes) > 100 else {})


def new_booster(
    training: TrainingSet, magnifier: Magnifier, own: Mapping[str, Any], options: FitOptions
) -> Any:
    """Without a tree yet. Each `update` adds one, unless it finds no split to make."""
    import lightgbm

    leaf_rows = min(10, max(1, len(training) // 10))
    is_threaded = training.values.size >= THREADED_CELLS_A_LEAF * own.get("num_leaves", 31)
    threads = options.threads if is_threaded else 1
    parameters = {
        "objective": "binary",
        "metric": "None",
        "min_data_in_leaf": leaf_rows,
        "min_data_in_bin": min(3, leaf_rows),
        "max_depth": MAX_DEPTH,
        # With a rare class a leaf's Newton step can be huge, and boosting then never recovers.
        "max_delta_step": 5.0,
        "bagging_freq": 1,
        "histogram_pool_size": 128,  # MB; wide tables would take gigabytes
        "seed": options.seed,
        "num_threads": threads,
        "verbosity": -1,
        # These keep every sum in one order, whatever the number of threads. One thread has that
        # order by rows too, and is then twice as fast on columns that are mostly one value.
        "deterministic": True,
        "force_row_wise" if threads == 1 else "force_col_wise": True,
        "enable_bundle": False,
        "is_enable_sparse": False,
        "feature_pre_filter": False,
        **own,
    }
    if "bagging_fraction" in own:  # LightGBM fails where a share comes to no rows.
        parameters["bagging_fraction"] = min(max(own["bagging_fraction"], 20 / len(training)), 1)
    data = lightgbm.Dataset(
        magnifier.matrix(training.values),
        training.is_positive.astype(np.float32),
        weight=training.weights,
        categorical_feature=[index for index, size in enumerate(training.sizes) if size],
        params=parameters,
    )
    return lightgbm.Booster(parameters, data)


def grow(booster: Any, trees: int, unseen: Floats) -> Floats:
    """Adds up to that many trees, and gives what they add to the `unseen` rows' log-odds."""
    import lightgbm

    # LightGBM goes by the verbosity that this thread last gave it, and by the number of threads
    # that anyone did. Making something tells it the booster's own again.
    own = {name: booster.params[name] for name in ("num_threads", "verbosity")}
    lightgbm.Dataset(np.zeros((1, 1)), params=own).construct()
    start = booster.current_iteration()
    for _ in range(trees):
        booster.update()
    if booster.current_iteration() == start or not len(unseen):
        return np.zeros(len(unseen))
    return booster.predict(unseen, start, trees, raw_score=True, **own)


def copy_trees(text: str, sizes: list[int]) -> Trees:
    """From LightGBM's model text, or several in a row. All splits come first, then all leaves."""

    def field(name: str, dtype: type = np.int64) -> NDArray[Any]:
        return np.array(" ".join(re.findall(f"\n{name}=(.*)", text)).split(), dtype)

    leaves, split_on, kind = field("num_leaves"), field("split_feature"), field("decision_type")
    first_split, first_leaf = _starts(leaves - 1), len(split_on) + _starts(leaves)
    split_shift, leaf_shift = np.repeat([first_split, first_leaf], leaves - 1, axis=1)
    left, right = (
        np.where(child >= 0, child + split_shift, ~child + leaf_shift)
        for child in (field("left_child"), field("right_child"))
    )
    limit, codes = field("threshold", np.float64), np.array(sizes)[split_on]
    # Where LightGBM met no missing value, it reads one as zero.
    missing_left = np.where(kind >> 2 == 2, kind >> 1 & 1, limit >= 0) * (codes == 0)

    members, starts_at = _members(field("cat_boundaries"), field("cat_threshold"), codes[codes > 0])
    members_at = np.full(len(codes), -1)
    members_at[codes > 0] = starts_at

    def per_node(of_splits: NDArray[Any], of_leaves: int, dtype: type) -> NDArray[Any]:
        return np.concatenate([of_splits, np.full(leaves.sum(), of_leaves)]).astype(dtype)

    return Trees(
        span=None,
        roots=np.where(leaves > 1, first_split, first_leaf).astype(np.int32),
        split_on=per_node(split_on, -1, np.int32),
        value=np.concatenate([np.where(codes, 0, limit), field("leaf_value", np.float64)]),
        left=per_node(left, -1, np.int32),
        right=per_node(right, -1, np.int32),
        missing_left=per_node(missing_left, 0, np.uint8),
        members_at=per_node(members_at, -1, np.int32),
        members=members,
    )


def _starts(lengths: NDArray[Any]) -> NDArray[Any]:
    return np.cumsum(lengths) - lengths


def _members(
    boundaries: NDArray[Any], words: NDArray[Any], codes: NDArray[Any]
) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    """The codes that go left, and where each category split's start. Like splits share them."""
    if not len(codes):
        return np.empty(0, np.uint8), codes
    # LightGBM marks them in 32-bit words, and leaves out any last ones that are zero.
    lengths = np.diff(boundaries)
    marks = np.zeros((len(codes), 1 - (-codes.max() // 32)), "<u4")
    marks[np.arange(marks.shape[1]) < lengths[lengths > 0, np.newaxis]] = words
    marks[:, -1] = codes
    _, first, which = np.unique(marks.view(f"V{marks[0].nbytes}").ravel(), True, True)
    bits, codes = np.unpackbits(marks[first].view(np.uint8), 1, bitorder="little"), codes[first]
    return bits[np.arange(bits.shape[1]) < codes[:, np.newaxis]], _starts(codes)[which]
