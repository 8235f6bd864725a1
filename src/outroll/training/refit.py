"""The chosen learner, fitted again to the held-out rows too, with a threshold of its own."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.judge import settle_threshold
from outroll.evaluation.settings.options import Options
from outroll.model.features import DateFeature, Feature, Floats
from outroll.model.trained import Scorer
from outroll.stats.streams import Training
from outroll.training.design.holdout import HoldOut
from outroll.training.features.columns import choose_features
from outroll.training.features.texts import LearntText, encode_rows, learn_text
from outroll.training.fitting.recipe import Recipe
from outroll.training.fitting.selection import Selection, select
from outroll.training.profiling import FittedRows, profile_of
from outroll.training.splits import (
    Split,
    Timeline,
    joined,
    latest_share,
    stratified_folds,
    units_per_class,
    validation_splits,
)

# The latest rows are the first of these shares that has enough of each class to show a rate.
_LATEST_SHARES, _ENOUGH = (0.25, 0.5), 50
# No more folds are fitted than it takes to judge so many of each class, or to fit so many rows.
_PLENTY, _MOST_FITTED_ROWS = 2_000, 500_000


@dataclass(frozen=True)
class Refitted:
    scorer: Scorer
    threshold: float
    # Some of all rows, by their positions, with the scores of like fits that had not seen them.
    unseen: Rows
    training_auc: float  # on the very rows it was fitted to

    @property
    def flagged(self) -> float:
        """The share of rows that the threshold flags."""
        [scores] = self.unseen.scores.values()
        return float(np.average(scores >= self.threshold, weights=self.unseen.weights))


def refit(
    hold_out: HoldOut,
    features: Sequence[Feature],
    keep: Collection[str],
    categories: Collection[str],
    recipe: Recipe,
    options: Options,
    report: Callable[[float], None],
) -> Refitted:
    """Validation chooses among several learners. The columns stay those of `features`."""
    tables = hold_out.all_rows
    if len(tables) == 1:  # Their ranges and categories are then brought up to date.
        columns, [only] = [feature.column for feature in features], tables
        texts = {one.column: one for one in features if isinstance(one, LearntText)}
        declared = [*keep, *texts], categories, None, texts, only.clusters
        renewed = choose_features(only.as_table(), only.is_positive, columns, *declared)
        by_column = {feature.column: feature for feature in renewed.features}
        features = [_of_same_kind(old, by_column.get(old.column, old)) for old in features]
    features = [
        (one.kind == "text" and learn_text(tables, one.column, hold_out.timeline, recipe.seed))
        or one
        for one in features
    ]
    values: Floats = np.hstack([encode_rows(features, rows) for rows in tables])
    rows, rng = joined(tables), Training.VALIDATION.rng(recipe.seed)
    folds = recipe.effort.folds
    splits = _among_the_latest(rows, hold_out.timeline, rng, folds) if hold_out.timeline else []
    levels = bool(splits)
    if not splits:
        may_sample = recipe.may_sample(options.rule)
        splits, _ = validation_splits(rows, None, may_sample, rng, recipe.effort)
        splits = [replace(split, may_be_kept=False) for split in splits]
    selection = select(rows, features, values, splits, recipe, report, levels)

    name, tuning = selection.chosen, selection.tuning
    scorer, unseen = selection.scorers[name], replace(tuning, scores={name: tuning.scores[name]})
    fitted = FittedRows.of(scorer, rows, values, options.prevalence, is_unjudged=True)
    profile = profile_of(fitted, unseen, unseen.scores[name], options.prevalence)
    threshold = threshold_for_rows(selection, hold_out.judged, options)
    training_auc = selection.results[name].training_auc
    return Refitted(replace(scorer, profile=profile), threshold, unseen, training_auc)


def threshold_for_rows(selection: Selection, judged: Rows, options: Options) -> float:
    """The chosen learner's. A rule such as top=500 speaks of as many rows as are `judged`."""
    return settle_threshold(selection.tuning, selection.chosen, options, judged.mass)


def _among_the_latest(
    rows: Rows, timeline: Timeline, rng: np.random.Generator, count: int
) -> list[Split]:
    """Folds of all rows, of which only the latest are judged. None if those are too few.

    Each fit then has old and new rows in the same mix as the model that is kept. With another mix
    it would score on another scale.
    """
    for share in _LATEST_SHARES:
        is_latest = latest_share(timeline.times, share)
        if (fewest := min(units_per_class(rows.take(is_latest)))) >= _ENOUGH:
            break
    else:
        return []
    if timeline.is_panel and rows.clusters is not None:  # It will know its customers' past.
        rows = replace(rows, clusters=2 * rows.clusters + is_latest)
    needed = min(math.ceil(count * _PLENTY / fewest), math.ceil(_MOST_FITTED_ROWS / len(rows)))
    folds = stratified_folds(rows, count, rng)[:needed]
    return [Split(fold.fit, fold.judge[is_latest[fold.judge]]) for fold in folds]


def _of_same_kind(old: Feature, new: Feature) -> Feature:
    if isinstance(old, DateFeature) and isinstance(new, DateFeature):
        return replace(new, parts=old.parts)
    return new if new.kind == old.kind else old
