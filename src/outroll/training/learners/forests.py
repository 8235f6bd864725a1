"""A random forest and a single tree, fitted by scikit-learn."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.model.features import Floats
from outroll.model.predictors.trees import MAX_DEPTH, Trees, onto
from outroll.training.learners.base import FitOptions, Fitted, ScikitLearner, TrainingSet
from outroll.training.learners.cuts import MOST_CUTS, cuts_between, places_among

# A category's positive rate counts this many imagined average rows besides its own.
_PRIOR_ROWS = 10
_ROWS_FOR_ALL_TRIAL_TREES = 3500
_OF_EVERY_TREE = (
    *("criterion", "max_depth", "max_features", "max_leaf_nodes", "class_weight", "ccp_alpha"),
    *("min_samples_split", "min_samples_leaf", "min_impurity_decrease"),
)


@dataclass(frozen=True, kw_only=True)
class Grain:
    """How much detail trees can show, which is also what they cost."""

    cuts: int
    rows_per_tree: int
    split_rows: int  # the fewest


# The first and the last are for large tables, which can spare their finest splits.
COARSE = Grain(cuts=127, rows_per_tree=10_000, split_rows=30)
USUAL = Grain(cuts=MOST_CUTS, rows_per_tree=20_000, split_rows=2)
FINE = Grain(cuts=MOST_CUTS, rows_per_tree=40_000, split_rows=10)


class _Ranks:
    """Turns encoded features into small whole numbers, which scikit-learn's float32 holds.

    Numbers become their place among the training values. Categories are ordered by their share
    of positives, so that one split can part any high group from any low one.
    """

    def __init__(self, training: TrainingSet, cuts: int) -> None:
        self.sizes = training.sizes
        self.tables = [
            self._order(column.astype(np.intp), size, training)
            if size
            else cuts_between(column, cuts)
            for column, size in zip(training.values, self.sizes, strict=True)
        ]

    @staticmethod
    def _order(codes: NDArray[np.intp], size: int, training: TrainingSet) -> Floats:
        weights = np.ones(len(codes)) if training.weights is None else training.weights
        rows = np.bincount(codes, weights, size)
        positives = np.bincount(codes, weights * training.is_positive, size)
        rates = (positives + _PRIOR_ROWS * positives.sum() / rows.sum()) / (rows + _PRIOR_ROWS)
        return np.argsort(np.argsort(rates, kind="stable")).astype(np.float64)

    def of(self, values: Floats) -> NDArray[np.float32]:
        ranks = np.empty(values.shape, np.float32)
        for index, (column, table) in enumerate(zip(values, self.tables, strict=True)):
            if self.sizes[index]:
                ranks[index] = table[column.astype(np.intp)]
            else:
                ranks[index] = places_among(table, column)
        return ranks.T


@dataclass(frozen=True, eq=False)
class Grown:
    """scikit-learn's trees. Cut back, they are what a larger `min_samples_split` would grow."""

    ranks: _Ranks
    trees: list[Any]

    def votes(self, values: Floats, settings: Sequence[int]) -> Floats:
        """The mean share of positives in the rows' leaves, under each setting."""
        return sum(self.each_vote(values, settings), np.zeros(1)) / len(self.trees)

    def each_vote(self, values: Floats, settings: Sequence[int]) -> Iterator[Floats]:
        rows = np.ascontiguousarray(self.ranks.of(values))
        for tree in self.trees:
            leaves, shares = tree.apply(rows), tree.value[:, 0, 1]
            yield np.array([shares[_stopping_nodes(tree, least)[leaves]] for least in settings])

    def copy(self, least: int, span: tuple[float, float]) -> Trees:
        """With each split put back in terms of the encoded values."""

        def joined(name: str) -> NDArray[Any]:
            return np.concatenate([getattr(tree, name) for tree in self.trees])

        counts = [tree.node_count for tree in self.trees]
        roots = np.cumsum([0, *counts[:-1]])
        left, right = (
            joined(f"children_{s}") + np.repeat(roots, counts) for s in ("left", "right")
        )
        is_split = (joined("children_left") >= 0) & (joined("n_node_samples") >= least)
        kept = np.sort(np.concatenate([roots, left[is_split], right[is_split]]))
        is_split = is_split[kept]
        split_on = np.where(is_split, joined("feature")[kept], -1)
        value, limit = joined("value")[kept, 0, 1], joined("threshold")[kept]
        members_at = np.full(len(split_on), -1)
        members = np.empty(0, np.uint8)
        for index, table in enumerate(self.ranks.tables):
            splits = np.flatnonzero(split_on == index)
            last_left = np.minimum(limit[splits], len(table) - 1).astype(np.intp)
            if self.ranks.sizes[index]:
                used, which = np.unique(last_left, return_inverse=True)
                value[splits] = 0
                members_at[splits] = len(members) + which * len(table)
                members = np.append(members, table <= used[:, np.newaxis])
            else:
                value[splits] = table[last_left]
        return Trees(
            span=span,
            roots=np.searchsorted(kept, roots).astype(np.int32),
            split_on=split_on.astype(np.int32),
            value=value,
            left=np.where(is_split, np.searchsorted(kept, left[kept]), -1).astype(np.int32),
            right=np.where(is_split, np.searchsorted(kept, right[kept]), -1).astype(np.int32),
            missing_left=(joined("missing_go_to_left")[kept] * is_split).astype(np.uint8),
            members_at=members_at.astype(np.int32),
            members=members,
        )


class _GrownTrees(ScikitLearner):
    """The setting is the fewest rows that a node needs to be split."""

    split_rows: tuple[int, ...]

    def __init__(self, grain: Grain = USUAL) -> None:
        super().__init__()
        self.grain = grain
        self.split_rows = tuple(rows for rows in self.split_rows if rows >= grain.split_rows)

    def estimator(self, rows: int, width: int, trees: int, options: FitOptions) -> Any:
        raise NotImplementedError

    def checked(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        own = super().checked(parameters)
        if own.get("max_depth") is None:  # "No limit" is the model file's limit.
            own.pop("max_depth", None)
        else:
            self.in_range("max_depth", own["max_depth"], int, 1, MAX_DEPTH)
        return own

    def settings(self, rows: int) -> list[int]:
        # These shape a tree as a whole, so that cutting it back equals no smaller tree.
        if self.parameters.keys() & {"min_samples_split", "max_leaf_nodes", "ccp_alpha"}:
            return [2]
        return [least for least in self.split_rows if least <= max(2, rows // 5)]

    def grown(self, training: TrainingSet, least: int, trees: int, options: FitOptions) -> Grown:
        ranks = _Ranks(training, self.grain.cuts)
        estimator = self.estimator(len(training), len(training.sizes), trees, options).set_params(
            criterion="entropy",
            min_samples_split=least,
            max_depth=MAX_DEPTH,
            random_state=options.seed,
        )
        self.fit_estimator(estimator, ranks.of(training.values), training)
        return Grown(ranks, [one.tree_ for one in getattr(estimator, "estimators_", [estimator])])

    def fit(self, training: TrainingSet, setting: int, options: FitOptions) -> Fitted:
        grown = self.grown(training, setting, options.effort.forest_trees, options)
        span = span_of(training)
        return Fitted(grown.copy(0, span), lambda values: onto(span, grown.votes(values, [0])[0]))

    def try_settings(
        self, training: TrainingSet, unseen: Floats, settings: list[int], options: FitOptions
    ) -> list[Floats]:
        trees = _trial_trees(options.effort.forest_trees, len(training))
        votes = self.grown(training, min(settings), trees, options).votes(unseen, settings)
        return list(onto(span_of(training), votes))


def span_of(training: TrainingSet) -> tuple[float, float]:
    """A pure leaf is no certainty: one vote in a hundred goes to the overall share of positives."""
    share = float(np.average(training.is_positive, weights=training.weights))
    return share / 100, 0.99 + share / 100


def _stopping_nodes(tree: Any, least: int) -> NDArray[np.intp]:
    """For each node, where its rows would have stopped had nodes under `least` rows been leaves."""
    stops = np.arange(tree.node_count)
    undone = np.flatnonzero((tree.children_left >= 0) & (tree.n_node_samples < least))
    stops[tree.children_left[undone]] = stops[tree.children_right[undone]] = undone
    while not np.array_equal(higher := stops[stops], stops):
        stops = higher
    return stops


def _trial_trees(final: int, rows: int) -> int:
    """More trees only ever help a little, so validation makes do with a half to a fifth."""
    share = np.clip(_ROWS_FOR_ALL_TRIAL_TREES / rows, 0.4, 1) / 2
    return max(round(final * share), min(final, 20))


class Forest(_GrownTrees):
    name = "forest"
    split_rows = (80, 30, 10, 2)
    settable = (*_OF_EVERY_TREE, "n_estimators", "max_samples")

    def estimator(self, rows: int, width: int, trees: int, options: FitOptions) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(
            trees,
            # Twice the usual number, for tables where few columns count. Extra trees suit the rest.
            max_features=min(2 * math.isqrt(width), (width + 1) * 2 // 3),
            max_samples=min(rows, self.grain.rows_per_tree),
            n_jobs=options.threads,
        )


class ExtraTrees(Forest):
    """A member of the ensemble. Its splits fall at random, which draws smoother borders."""

    name = "extra-trees"

    def estimator(self, rows: int, width: int, trees: int, options: FitOptions) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier

        is_large = rows > self.grain.rows_per_tree
        return ExtraTreesClassifier(
            trees,
            bootstrap=is_large,
            max_samples=self.grain.rows_per_tree if is_large else None,
            n_jobs=options.threads,
        )


class SingleTree(_GrownTrees):
    name = "tree"
    split_rows = (3000, 1000, 300, 100, 30, 2)
    settable = _OF_EVERY_TREE

    def estimator(self, rows: int, width: int, trees: int, options: FitOptions) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(min_samples_leaf=max(min(10, 1 + rows // 20), rows // 2000))
