"""Fits every learner to the training rows, and chooses among them on those rows alone."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from outroll.core.auc import plain_auc, weighted_auc
from outroll.core.fast.threads import in_threads, usable_cores
from outroll.core.streams import Training
from outroll.engines.rows import Rows
from outroll.errors import InputError
from outroll.models.check_rows import CheckRows, agree, encode_columns, invent_columns
from outroll.models.features import Feature, Floats, slot_sizes
from outroll.models.trained import Scorer
from outroll.results.training_summary import LearnerResult
from outroll.training.learners.base import FitOptions, Learner, TrainingSet
from outroll.training.platt_fit import fit_calibration
from outroll.training.splits import Split, stratified_share

# Fits run side by side on one thread each. Past these many cells they take turns and use all
# threads: a lone fit as soon as that pays, several only to keep one copy of the data in memory.
_THREADED_CELLS_ALONE = 500_000
_THREADED_CELLS = 3_000_000
_COMPARED_ROWS = 500
_TRAINING_AUC_ROWS = 10_000


@dataclass(frozen=True)
class Recipe:
    learners: dict[str, Learner]
    normalize: str
    calibrate: bool
    seed: int
    missing: tuple[str, ...] = ()  # the values that mean an empty cell

    def calibrates(self, name: str) -> bool:
        return self.calibrate or not self.learners[name].gives_probabilities


@dataclass(frozen=True)
class Selection:
    scorers: dict[str, Scorer]
    results: dict[str, LearnerResult]
    chosen: str
    tuning: Rows  # training rows, each scored by fits that had not seen it


@dataclass(frozen=True)
class _Validated:
    """A learner at its best setting."""

    setting: int
    auc: float
    scores: Floats  # of the rows that each split judges


def auc_of(scores: Floats, rows: Rows | TrainingSet, among: Any = slice(None)) -> float | None:
    is_positive = rows.is_positive[among]
    if is_positive.all() or not is_positive.any():
        return None
    if rows.weights is None:
        return plain_auc(scores[among], is_positive)
    return weighted_auc(scores[among], is_positive, rows.weights[among])


def select(
    rows: Rows,
    features: tuple[Feature, ...],
    values: Floats,
    splits: Sequence[Split],
    recipe: Recipe,
    report: Callable[[float], None],
) -> Selection:
    """`report` is told the share of the work that each finished fit was."""
    training = TrainingSet(values, slot_sizes(features), rows.is_positive, rows.weights)
    learners = recipe.learners
    run = partial(
        _run, recipe, values.size, lambda: report(1 / (len(learners) * (len(splits) + 1)))
    )
    validated = _validate(training, splits, learners, run)
    tuning = rows.take(np.concatenate([split.judge for split in splits]))

    share = _TRAINING_AUC_ROWS / len(rows)
    sample = training
    if share < 1:
        in_sample = stratified_share(
            replace(rows, clusters=None), share, Training.TRAINING_AUC_SAMPLE.rng(recipe.seed)
        )
        sample = training.take(np.flatnonzero(in_sample))
    check_columns = invent_columns(features)

    def fit(name: str, _: int, options: FitOptions) -> tuple[Scorer, LearnerResult]:
        fitted = learners[name].fit(training.with_unit_weights(), validated[name].setting, options)
        own_scores = fitted.predictor.probabilities(sample.values)
        step = 1 + len(sample) // _COMPARED_ROWS
        if fitted.original != fitted.predictor.probabilities and not agree(
            own_scores[::step], fitted.original(np.ascontiguousarray(sample.values[:, ::step]))
        ):
            raise InputError(
                f"outroll's copy of the {name} model does not give the learner's own scores. "
                "Please report this, and meanwhile choose another with --learner."
            )
        expected, calibration = fitted.original(encode_columns(features, check_columns)), None
        if recipe.calibrates(name):
            calibration = fit_calibration(
                validated[name].scores, tuning.is_positive, tuning.weights
            )
            expected = calibration.apply(expected)
        checks = CheckRows(check_columns, expected.tolist())
        training_auc = auc_of(own_scores, sample)
        assert training_auc is not None
        result = LearnerResult(name, validated[name].auc, training_auc)
        return Scorer(features, fitted.predictor, calibration, checks, recipe.missing), result

    final = run(fit, [(name, 0) for name in learners])
    scorers = {name: final[name, 0][0] for name in learners}
    return Selection(
        scorers,
        {name: final[name, 0][1] for name in learners},
        max(learners, key=lambda name: validated[name].auc),
        replace(tuning, scores={n: s.calibrated(validated[n].scores) for n, s in scorers.items()}),
    )


def validation_auc(
    training: TrainingSet, splits: Sequence[Split], recipe: Recipe, name: str
) -> float:
    """What `select` would find for one learner, without the fit to all rows."""
    run = partial(_run, recipe, training.values.size, lambda: None)
    return _validate(training, splits, {name: recipe.learners[name]}, run)[name].auc


def _validate(
    training: TrainingSet,
    splits: Sequence[Split],
    learners: dict[str, Learner],
    run: Callable[..., dict[tuple[str, int], Any]],
) -> dict[str, _Validated]:
    settings = {name: learner.settings(len(training)) for name, learner in learners.items()}

    def try_on(name: str, fold: int, options: FitOptions) -> list[Floats]:
        seen = training.take(splits[fold].fit).with_unit_weights()
        unseen = training.values.take(splits[fold].judge, axis=1)
        return learners[name].try_settings(seen, unseen, settings[name], options)

    trials = run(try_on, list(product(learners, range(len(splits)))))
    answers = replace(training, values=training.values[:0])
    judged = answers.take(np.concatenate([split.judge for split in splits]))
    fold_ends = np.cumsum([len(split.judge) for split in splits])
    validated = {}
    for name in learners:
        by_setting = np.hstack([trials[name, fold] for fold in range(len(splits))])
        aucs = [_mean_auc(scores, judged, fold_ends) for scores in by_setting]
        best = int(np.argmax(aucs))
        validated[name] = _Validated(settings[name][best], aucs[best], by_setting[best])
    return validated


def _mean_auc(scores: Floats, rows: TrainingSet, fold_ends: Any) -> float:
    """The mean over folds. Pooling them would also rank one fit's scores against another's."""
    aucs = (auc_of(scores, rows, fold) for fold in np.split(np.arange(len(rows)), fold_ends[:-1]))
    defined = [auc for auc in aucs if auc is not None]
    return float(np.mean(defined or [auc_of(scores, rows) or 0.0]))


def _run(
    recipe: Recipe,
    cells: int,
    finished_one: Callable[[], None],
    work: Callable[[str, int, FitOptions], Any],
    tasks: list[tuple[str, int]],
) -> dict[tuple[str, int], Any]:
    """Runs fits so that the number of threads changes no result."""
    seed, lock = int(Training.LEARNERS.rng(recipe.seed).integers(2**31 - 1)), threading.Lock()
    large = cells > (_THREADED_CELLS if len(tasks) > 1 else _THREADED_CELLS_ALONE)
    options = FitOptions(seed, recipe.normalize, usable_cores() if large else 1)

    def one(task: tuple[str, int]) -> tuple[tuple[str, int], Any]:
        result = work(*task, options)
        with lock:
            finished_one()
        return task, result

    together = [task for task in tasks if recipe.learners[task[0]].thread_safe and not large]
    with _quiet_and_repeatable():
        results = dict(in_threads(one, together))
        return results | dict(one(task) for task in tasks if task not in results)


@contextmanager
def _quiet_and_repeatable() -> Iterator[None]:
    import scipy.linalg
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    # BLAS orders its sums by its number of threads. SciPy's copy must be loaded to be limited.
    with threadpool_limits(1, "blas"), warnings.catch_warnings():
        # Iterations are capped on purpose, and validation shows what a fit is worth.
        for category in ConvergenceWarning, scipy.linalg.LinAlgWarning:
            warnings.simplefilter("ignore", category)
        yield
