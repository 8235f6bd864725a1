"""`--refit`: the chosen learner, fitted again to the held-out rows too."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from outroll.core.streams import Training
from outroll.engines.rows import Rows
from outroll.models.features import Feature, Floats, encode_table
from outroll.models.trained import Scorer
from outroll.training.columns import choose_features
from outroll.training.design.holdout import HoldOut
from outroll.training.design.splits import validation_splits
from outroll.training.fitting import Recipe
from outroll.training.selection import select


def refit(
    hold_out: HoldOut,
    features: Sequence[Feature],
    keep: Collection[str],
    categories: Collection[str],
    recipe: Recipe,
    report: Callable[[float], None],
) -> tuple[Scorer, Rows, Floats]:
    """With the rows that it was fitted to, and their slots.

    `recipe` has one learner. The columns stay those of the model that was judged.
    """
    tables = hold_out.all_rows
    if len(tables) == 1:  # Their ranges and categories are then brought up to date.
        columns, [only] = [feature.column for feature in features], tables
        renewed = choose_features(only.as_table(), only.is_positive, columns, keep, categories)
        by_column = {feature.column: feature for feature in renewed.features}
        features = [_of_same_kind(old, by_column.get(old.column, old)) for old in features]
    values: Floats = np.hstack([encode_table(features, rows.as_table()) for rows in tables])
    rows, rng = _joined(tables), Training.VALIDATION.rng(recipe.seed)
    may_sample = not any(map(recipe.calibrates, recipe.learners))
    splits, _ = validation_splits(rows, hold_out.timeline, may_sample, rng, recipe.effort.folds)
    [scorer] = select(rows, tuple(features), values, splits, recipe, report).scorers.values()
    return scorer, rows, values


def _of_same_kind(old: Feature, new: Feature) -> Feature:
    return new if new.kind == old.kind else old


def _joined(tables: Sequence[Rows]) -> Rows:
    """Only what fitting needs. Clusters of different tables count as different ones."""
    rows = Rows(np.concatenate([table.is_positive for table in tables]), {})
    if weights := [table.weights for table in tables if table.weights is not None]:
        rows = replace(rows, quantities={"weight": np.concatenate(weights)})
    if clusters := [table.clusters for table in tables if table.clusters is not None]:
        apart = [codes * np.int64(len(tables)) + number for number, codes in enumerate(clusters)]
        rows = replace(rows, clusters=np.unique(np.concatenate(apart), return_inverse=True)[1])
    return rows
