"""Compares the ways in validation, weighs them, and shrinks their sum to the average effect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.trained.summary import WayResult
from outroll.model.check_rows import CheckRows, encode_columns, invent_columns
from outroll.model.features import Feature, Floats
from outroll.model.predictors.uplift import Uplift
from outroll.model.trained import Predictor, Scorer
from outroll.stats.streams import Training
from outroll.stats.tally.arms import TREATMENT, Arms, side_by_side
from outroll.training.fitting.quick import quick_scores
from outroll.training.fitting.recipe import Recipe, Task, quiet_and_repeatable, run
from outroll.training.learners.base import FitOptions, TrainingSet
from outroll.training.splits import Mask, Split, stratified_folds
from outroll.training.uplift.ways import TrialSet, Way, ways_with

# Beyond so many rows, fewer of the folds are tried.
_VALIDATED_ROWS = 60_000
# Ways that say much the same share their weight, and do not fight over it.
_RIDGE = 0.2
# Where validation shows nothing, this much is kept, so that the rows still have an order.
_LEAST_KEPT = 1e-3
_VALIDATION_SHARE_OF_WORK = 0.8


@dataclass(frozen=True)
class UpliftFit:
    scorer: Scorer
    average: float
    ways: tuple[WayResult, ...]
    validation: str


def fit_uplift(
    rows: Rows,
    features: Sequence[Feature],
    values: Floats,
    recipe: Recipe,
    report: Callable[[float], None],
) -> UpliftFit:
    rows = replace(rows, groups=None)
    training, is_treated = TrainingSet.of(features, values, rows), rows.quantities[TREATMENT] > 0
    rng = Training.VALIDATION.rng(recipe.seed)
    folds = folds_by_arm(rows, recipe.effort.folds, rng)
    share = float(np.average(is_treated, weights=rows.weights))
    trial = TrialSet(
        training,
        is_treated,
        _effects(training, is_treated, share, folds_by_arm(rows, 2, rng), recipe),
    )
    splits = folds[: max(1, len(folds) * _VALIDATED_ROWS // len(rows))]
    ways = ways_with(list(recipe.learners.values()))
    first = _VALIDATION_SHARE_OF_WORK
    tried = _validated(ways, trial, splits, recipe, lambda done: report(done * first))

    judged = np.concatenate([split.judge for split in splits])
    stack = _Stack(trial.effects[judged], None if rows.weights is None else rows.weights[judged])
    best = [int(np.argmax(list(map(stack.merit, by_setting)))) for by_setting in tried]
    unseen = np.array([by_setting[place] for by_setting, place in zip(tried, best, strict=True)])
    weights = stack.weights(unseen)

    used = np.flatnonzero(weights).tolist()
    tasks = [
        Task(partial(ways[at].fit, trial, ways[at].settings(len(rows))[best[at]])) for at in used
    ]
    tasks.append(Task(partial(_outcome_model, ways[0], training)))
    *fitted, outcome = run(tasks, recipe, values.size, lambda done: report(done * (1 - first)))
    parts = [
        replace(part, weight=part.weight * float(weights[at]))
        for at, own in zip(used, fitted, strict=True)
        for part in own
    ]
    average = float(Arms.of(side_by_side(rows.entries.totals().at(None)).mass).effect[0])
    raw = sum((part.weight * part.probabilities(values) for part in parts), np.zeros(len(rows)))
    intercept = average - float(np.average(raw, weights=rows.weights))
    uplift = Uplift(intercept, parts, outcome, share, max(float(raw.std()), 1e-9))

    columns = invent_columns(features)
    checks = CheckRows(columns, uplift.probabilities(encode_columns(features, columns)).tolist())
    results = tuple(
        WayResult(
            way.name, way.learner.name + way.note, _qini(rows.take(judged), own), float(weight)
        )
        for way, own, weight in zip(ways, unseen, weights, strict=True)
    )
    words = f"{len(folds)}-fold cross-validation"
    if len(splits) < len(folds):
        words = f"validation on {len(judged):,} of the training rows"
    return UpliftFit(
        Scorer(tuple(features), uplift, None, checks, recipe.missing), average, results, words
    )


def folds_by_arm(rows: Rows, count: int, rng: np.random.Generator) -> list[Split]:
    """Each arm's positives are spread evenly, so that every fit has some of both."""
    if rows.clusters is not None:
        return stratified_folds(rows, count, rng)
    shuffled = rng.permutation(len(rows))
    strata = (2 * rows.quantities[TREATMENT] + rows.is_positive)[shuffled]
    fold_of_row = np.empty(len(rows), np.intp)
    fold_of_row[shuffled[np.argsort(strata, kind="stable")]] = np.arange(len(rows)) % count
    return [Split.at(fold_of_row == fold) for fold in range(count)]


def cross_fitted_scores(training: TrainingSet, folds: Sequence[Split], seed: int) -> Floats:
    """Each row's probability by a quick fit to the other folds."""
    scores = np.empty(len(training))
    for fold in folds:
        scores[fold.judge] = quick_scores(training, fold, seed, _VALIDATED_ROWS)
    return scores


def _effects(
    training: TrainingSet, is_treated: Mask, share: float, folds: Sequence[Split], recipe: Recipe
) -> Floats:
    """Taking off what each row would have done anyway leaves the mean, and much less noise."""
    surprise = training.is_positive - cross_fitted_scores(training, folds, recipe.learners_seed)
    return surprise * (is_treated - share) / (share * (1 - share))


def _validated(
    ways: Sequence[Way],
    trial: TrialSet,
    splits: Sequence[Split],
    recipe: Recipe,
    report: Callable[[float], None],
) -> list[Floats]:
    """For each way, the judged rows' uplifts as (setting, row), about the mean of their fold."""

    def tried(way: Way, split: Split, options: FitOptions) -> Floats:
        unseen = trial.training.values.take(split.judge, axis=1)
        settings = way.settings(len(trial.training))
        options = replace(options, table_rows=len(trial.training))
        found = way.try_settings(trial.take(split.fit), unseen, settings, options)
        return found - found.mean(axis=1, keepdims=True)

    tasks = [
        Task(partial(tried, way, split), way.learner.thread_safe)
        for way in ways
        for split in splits
    ]
    results = iter(run(tasks, recipe, trial.training.values.size, report))
    return [np.hstack([next(results) for _ in splits]) for _ in ways]


class _Stack:
    """Least squares of the transformed outcomes on uplifts that had not seen them."""

    def __init__(self, effects: Floats, weights: Floats | None) -> None:
        self._weights = np.ones(len(effects)) if weights is None else weights / weights.mean()
        self._effects = effects - np.average(effects, weights=self._weights)

    def merit(self, uplifts: Floats) -> float:
        """How many standard errors its slope lies above 0."""
        pulls = self._weights * self._effects * uplifts
        return float(pulls.sum() / max(np.sqrt(np.square(pulls).sum()), 1e-12))

    def weights(self, unseen: Floats) -> Floats:
        from scipy.optimize import nnls

        root = np.sqrt(self._weights)
        sizes = np.sqrt(np.square(unseen * root).sum(axis=1))
        design = np.vstack(
            [(unseen * root).T / sizes.clip(1e-9), np.sqrt(_RIDGE) * np.eye(len(unseen))]
        )
        with quiet_and_repeatable():
            found = nnls(design, np.append(self._effects * root, np.zeros(len(unseen))))[0]
        weights = found / sizes.clip(1e-9) * (sizes > 1e-9)
        if not weights.any():
            return _LEAST_KEPT * np.eye(len(unseen))[np.argmax(sizes > 1e-9)]
        summed = (weights[:, None] * unseen).sum(axis=0)
        slope = (self._weights * self._effects * summed).sum() / (self._weights * summed**2).sum()
        # James and Stein's factor. Picking the settings and the weights counts as two more means.
        kept = max(1 - 3 / self.merit(summed) ** 2, _LEAST_KEPT)
        return weights * slope * kept


def _outcome_model(way: Way, training: TrainingSet, options: FitOptions) -> Predictor:
    setting = way.settings(len(training))[-1]
    return way.learner.fit(training.with_unit_weights(), setting, options).predictor


def _qini(rows: Rows, uplifts: Floats) -> float | None:
    distinct, places = np.unique(-uplifts, return_inverse=True)
    along = Arms.of(side_by_side(rows.entries.binned(places, len(distinct))).mass).running()
    qini = float(along.qini(along.qini_area))
    return qini if np.isfinite(qini) else None
