"""What is learnt from one division's training rows, and how it scores the rows that judge it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from outroll.evaluation.comparisons.against_rule import Applied
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.summary import (
    LeftOut,
    Unfit,
)
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.model.encoding import encode_table, encoded_ranges
from outroll.model.features import Feature, Floats
from outroll.model.trained import Scorer
from outroll.stats.streams import Training
from outroll.training.design.holdout import Division
from outroll.training.features import leaks
from outroll.training.features.columns import Candidates, ColumnChoice, choose_features
from outroll.training.features.texts import encode_rows, learn_texts
from outroll.training.fitting.recipe import Recipe
from outroll.training.fitting.selection import Selection, select
from outroll.training.splits import Index, Mask, Split, validation_splits


@dataclass(frozen=True)
class Fit:
    columns: ColumnChoice
    selection: Selection
    splits: Sequence[Split]
    validation: str
    leaks: dict[str, Message]  # the evidence against each, whether it was left out or kept

    @property
    def chosen(self) -> str:
        return self.selection.chosen

    @property
    def scorer(self) -> Scorer:
        return self.selection.scorers[self.chosen]


@dataclass(frozen=True)
class Trial:
    """A fit, and the judged rows that it has not seen."""

    fit: Fit
    division: Division
    places: Index  # among all judged rows
    values: Floats
    scores: dict[str, Floats]
    is_twin: Mask
    novelties: list[Finding]
    rule: Applied


def pooled(trials: Sequence[Trial], by_trial: Sequence[np.ndarray]) -> np.ndarray:
    """What each trial has for its own rows, in the order of all judged rows."""
    joined = np.concatenate(by_trial)
    ordered = np.empty_like(joined)
    ordered[np.concatenate([trial.places for trial in trials])] = joined
    return ordered


def fit_division(
    division: Division,
    candidates: Candidates,
    recipe: Recipe,
    options: Options,
    report: Callable[[float], None],
) -> tuple[Fit, Floats]:
    """The fit, and its encoded training rows."""
    rows = division.training
    columns, values, leaky = columns_for(division, candidates, recipe)
    if division.judged.table is not rows.table:
        # A test file that cannot be read should say so before the slow part, not after.
        encode_table(columns.features, division.judged.as_table().take(slice(1)))
    rng, may_sample = Training.VALIDATION.rng(recipe.seed), recipe.may_sample(options.rule)
    splits, words = validation_splits(rows, division.timeline, may_sample, rng, recipe.effort)
    selection = select(rows, columns.features, values, splits, recipe, report)
    return Fit(columns, selection, splits, words, leaky), values


def columns_for(
    division: Division, wanted: Candidates, recipe: Recipe
) -> tuple[ColumnChoice, Floats, dict[str, Message]]:
    """What is learnt from its training rows, their encoded features, and the evidence of leaks."""
    rows, free = division.training, [c for c in wanted.columns if c not in wanted.categories]
    texts = learn_texts(rows, free, wanted.keep, division.timeline, recipe.seed)
    table, declared = (
        rows.as_table(),
        (wanted.keep, wanted.categories, wanted.time, texts, rows.clusters),
    )
    columns = choose_features(table, rows.is_positive, wanted.columns, *declared)
    values, rng = encode_rows(columns.features, rows), Training.LEAK_SAMPLE.rng(recipe.seed)
    leaky = leaks.leaky_features(columns.features, values, rows, rng)
    out = [name for name in leaky if not wanted.keeps_leaks and name not in wanted.keep]
    if not out:
        return columns, values, leaky
    if len(out) == len(columns.features):
        raise InputError("only-leaks", columns=out, evidence=leaky[out[0]])
    values = without(out, columns.features, values, recipe)[1]
    # Chosen anew, so that no finding speaks of a column that is gone.
    rest = [name for name in wanted.columns if name not in out]
    columns = choose_features(table, rows.is_positive, rest, *declared)
    columns.left_out += [LeftOut(name, Unfit.A_LEAK) for name in out]
    return columns, values, leaky


def without(
    columns: Collection[str], features: Sequence[Feature], values: Floats, recipe: Recipe
) -> tuple[list[Feature], Floats]:
    is_used = np.ones(len(values), bool)
    for feature, encoded in zip(features, encoded_ranges(features), strict=True):
        if feature.column in columns:
            is_used[encoded] = False
            for learner in recipe.learners.values():
                learner.blank(feature, values[encoded])
    return [one for one in features if one.column not in columns], values[is_used]
