"""A few boosted trees that imitate a model which SQL cannot hold.

Scoring rows with a large model would cost more than fitting its companion. So the trees learn from
the scores that validation has already given, and from the outcomes, which the final model has
seen and those scores have not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.settings.options import Options
from outroll.model.encoding import encode_table, encoded_ranges, encoded_sizes
from outroll.model.features import Feature, Floats
from outroll.model.predictors.trees import Trees
from outroll.model.sql.reach import can_spell, is_exact
from outroll.model.trained import Companion, Scorer
from outroll.stats.streams import Training
from outroll.training.design.holdout import HoldOut
from outroll.training.fitting.validation import auc_of
from outroll.training.learners.base import FitOptions, TrainingSet
from outroll.training.learners.boosting import BoostedTrees
from outroll.training.learners.lightgbm_trees import (
    Magnifier,
    copy_trees,
    grow,
    new_booster,
    rough_bins,
)
from outroll.training.refit import Refitted
from outroll.training.splits import Index, joined
from outroll.training.trial import Fit, Trial, pooled

_TREES = 100
_PARAMETERS = {"objective": "cross_entropy", "num_leaves": 20, "learning_rate": 0.2}
_PARAMETERS |= {"feature_fraction": 0.6, "lambda_l2": 5, "min_data_in_leaf": 5, "max_bin": 63}
_PARAMETERS |= {"max_cat_to_onehot": 300}
# The outcome's share in a row's target, and the weight of a row that has only its outcome.
_OUTCOME = 0.3
# It is fitted to about one row in twenty, within these bounds.
_FITTED_ROWS = (8_000, 50_000)
_MOST_ROWS_FOR_THRESHOLD = 100_000


@dataclass(frozen=True)
class _Teacher:
    """A model, the rows that it was fitted to, and its scores `at` those that validated it."""

    features: Sequence[Feature]
    tables: Sequence[Rows]
    at: Index
    scores: Floats

    @staticmethod
    def of(fit: Fit, training: Rows) -> "_Teacher":
        tuning, order = fit.selection.tuning, np.argsort(training.places)
        at = order[np.searchsorted(training.places, tuning.places, sorter=order)]
        return _Teacher(fit.scorer.features, [training], at, tuning.scores[fit.chosen])

    def encoded(self, rows: Index) -> Floats:
        """Of rows in ascending order. What SQL cannot compute is left at 0, so no tree asks it."""
        values = np.zeros((len(encoded_sizes(self.features)), len(rows)))
        usable = [one for one in self.features if can_spell(one)]
        ranges = zip(self.features, encoded_ranges(self.features), strict=True)
        slots = [at for one, own in ranges if can_spell(one) for at in range(own.start, own.stop)]
        first = 0
        for table in self.tables:
            low, high = np.searchsorted(rows, [first, first + len(table)])
            if high > low:
                part = table.take(rows[low:high] - first).as_table()
                values[slots, low:high] = encode_table(usable, part)
            first += len(table)
        return values


def companion_of(
    kept: Scorer,
    threshold: float,
    final: Fit,
    refitted: Refitted | None,
    trials: Sequence[Trial],
    hold_out: HoldOut,
    options: Options,
) -> Companion | None:
    """It is made and judged as the `kept` model was: once for each trial, and again if that was."""
    fits = [final, *(trial.fit for trial in trials)]
    is_usable = all(any(map(can_spell, fit.scorer.features)) for fit in fits)
    if is_exact(kept) or not is_usable or BoostedTrees().obstacle():
        return None
    teachers = [_Teacher.of(trial.fit, trial.division.training) for trial in trials]
    judged = [_imitate(teacher, options.seed) for teacher in teachers]
    scores = [one.probabilities(trial.values) for one, trial in zip(judged, trials, strict=True)]
    auc = auc_of(pooled(trials, scores), hold_out.judged)
    assert auc is not None

    def own_threshold(trees: Trees, teacher: _Teacher) -> float:
        is_stated = isinstance(options.threshold, float)
        return threshold if is_stated else _flagging_as_many(trees, teacher, threshold)

    cuts = list(map(own_threshold, judged, teachers))
    ours = np.concatenate([own >= cut for own, cut in zip(scores, cuts, strict=True)])
    theirs = np.concatenate([trial.scores[final.chosen] >= threshold for trial in trials])
    # Among all rows, even a short list that had changed altogether would look like few.
    disagreement = (ours != theirs).sum() / max((ours | theirs).sum(), 1)

    teacher, trees, cut = teachers[0], judged[0], cuts[0]
    if refitted is not None:
        unseen = refitted.unseen
        teacher = _Teacher(
            kept.features, hold_out.all_rows, unseen.places, unseen.scores[final.chosen]
        )
    elif final is not trials[0].fit:
        teacher = _Teacher.of(final, hold_out.all_rows[0])
    if teacher is not teachers[0]:
        trees = _imitate(teacher, options.seed)
        cut = own_threshold(trees, teacher)
    return Companion(trees, cut, auc, float(disagreement))


def _imitate(teacher: _Teacher, seed: int) -> Trees:
    targets, weights = _targets(teacher)
    rng = Training.COMPANION.rng(seed)
    chances = _chances(targets, weights, int(np.clip(len(targets) // 20, *_FITTED_ROWS)))
    sample = np.flatnonzero(rng.random(len(targets)) < chances)
    weights, values = weights[sample] / chances[sample], teacher.encoded(sample)
    sizes = encoded_sizes(teacher.features)
    # Under this objective, LightGBM takes probabilities in place of classes.
    training = TrainingSet(values, sizes, targets[sample], weights).with_unit_weights()  # type: ignore[arg-type]
    magnifier, options = Magnifier(training), FitOptions(int(rng.integers(2**31 - 1)), "none")
    booster = new_booster(training, magnifier, _PARAMETERS | rough_bins(training), options)
    grow(booster, _TREES, np.empty(0))
    return magnifier.restore(copy_trees(booster.model_to_string(), sizes))


def _targets(teacher: _Teacher) -> tuple[Floats, Floats]:
    """Each row's probability to learn, and its weight."""
    rows, at = joined(teacher.tables), teacher.at
    targets = rows.is_positive.astype(np.float64)
    targets[at] = teacher.scores + _OUTCOME * (targets[at] - teacher.scores)
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights.astype(np.float64)
    rate, is_unscored = np.average(targets[at], weights=weights[at]), np.ones(len(rows), bool)
    is_unscored[at] = False
    # In time, only the latest rows have scores. The others are weighted down to the same rate.
    sides = is_unscored & rows.is_positive, is_unscored & ~rows.is_positive
    masses = np.array([weights[side].sum() for side in sides])
    factors = np.array([rate, 1 - rate]) / masses if masses.all() else np.ones(2)
    for side, factor in zip(sides, factors / factors.max(), strict=True):
        weights[side] *= _OUTCOME * factor
    return targets, weights


def _chances(targets: Floats, weights: Floats, count: int) -> Floats:
    """Of each row to be in a sample of up to about `count`, which spares the rarer class."""
    if len(targets) <= count:
        return np.ones(len(targets))
    positive, negative = weights * targets, weights * (1 - targets)
    return np.minimum((positive / positive.sum() + negative / negative.sum()) * count / 2, 1)


def _flagging_as_many(trees: Trees, teacher: _Teacher, threshold: float) -> float:
    """The threshold at which they flag the same share of the validated rows as the teacher."""
    some = np.argsort(teacher.at)[:: 1 + len(teacher.at) // _MOST_ROWS_FOR_THRESHOLD]
    rows, weights = teacher.at[some], joined(teacher.tables).weights
    weights = np.ones(len(rows)) if weights is None else weights[rows]
    is_flagged = teacher.scores[some] >= threshold
    distinct, codes = np.unique(trees.probabilities(teacher.encoded(rows)), return_inverse=True)
    if is_flagged.all() or not is_flagged.any() or len(distinct) < 2:
        return threshold
    left = np.cumsum(np.bincount(codes, weights))[:-1]
    last = np.abs(left - weights[~is_flagged].sum()).argmin()
    # Between two scores, so that no database's last digit decides.
    return float(distinct[last : last + 2].mean())
