"""Fits every learner to the training rows, and chooses among them on those rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.trained.summary import LearnerResult, MemberShare
from outroll.messages.errors import InputError
from outroll.model.check_rows import CheckRows, agree, encode_columns, invent_columns
from outroll.model.features import Feature, Floats
from outroll.model.trained import Scorer
from outroll.stats.streams import Training
from outroll.training.auc_gap import AucGap
from outroll.training.fitting.platt_fit import fit_calibration
from outroll.training.fitting.recipe import Recipe, quiet_and_repeatable
from outroll.training.fitting.validation import Validation, auc_of
from outroll.training.learners.base import Fitted, TrainingSet
from outroll.training.learners.ensemble.members import Ensemble
from outroll.training.splits import Split, stratified_share

_COMPARED_ROWS = 500
_TRAINING_AUC_ROWS = 10_000
_VALIDATION_SHARE_OF_WORK = 0.8


@dataclass(frozen=True)
class Selection:
    scorers: dict[str, Scorer]
    results: dict[str, LearnerResult]
    chosen: str
    tuning: Rows  # training rows, each scored by fits that had not seen it
    members: tuple[MemberShare, ...]  # of the ensemble, largest first


def select(
    rows: Rows,
    features: Sequence[Feature],
    values: Floats,
    splits: Sequence[Split],
    recipe: Recipe,
    report: Callable[[float], None],
    levels: bool = False,
) -> Selection:
    """`report` is told the share of the work that each finished fit was.

    With `levels`, every model's probabilities average the rate of the rows that `splits` judge.
    """
    rows, features = replace(rows, groups=None), tuple(features)
    training = TrainingSet.of(features, values, rows)
    first = _VALIDATION_SHARE_OF_WORK
    validation = Validation(rows, training, splits, recipe, lambda done: report(done * first))
    fits, tuning = validation.fit(lambda done: report(done * (1 - first))), validation.judged

    share = _TRAINING_AUC_ROWS / len(rows)
    sample = training
    if share < 1:
        in_sample = stratified_share(
            replace(rows, clusters=None), share, Training.TRAINING_AUC_SAMPLE.rng(recipe.seed)
        )
        sample = training.take(np.flatnonzero(in_sample))
    check_columns = invent_columns(features)

    scorers, results = {}, {}
    with quiet_and_repeatable():
        for name, fitted in fits.items():
            training_auc = auc_of(_checked_scores(name, fitted, sample.values), sample)
            assert training_auc is not None
            results[name] = LearnerResult(name, validation.aucs[name], training_auc)
            # A pipeline may refuse made-up rows, and is never saved.
            invented = encode_columns(features, check_columns)
            expected = fitted.original(
                invented[:, : 0 if recipe.learners[name].takes_frame else None]
            )
            calibration = None
            if recipe.calibrates(name) or levels:
                unseen, level_only = validation.scores[name], not recipe.calibrates(name)
                calibration = fit_calibration(
                    unseen, tuning.is_positive, tuning.weights, level_only
                )
                expected = calibration.apply(expected)
            checks = CheckRows(check_columns, expected.tolist())
            scorers[name] = Scorer(features, fitted.predictor, calibration, checks, recipe.missing)

    weights = validation.weights
    members = [MemberShare(name, w / sum(weights.values())) for name, w in weights.items()]
    return Selection(
        scorers,
        results,
        _choose(validation),
        replace(tuning, scores={n: s.calibrated(validation.scores[n]) for n, s in scorers.items()}),
        tuple(sorted(members, key=lambda member: -member.share)),
    )


def _checked_scores(name: str, fitted: Fitted, values: Floats) -> Floats:
    scores, step = fitted.predictor.probabilities(values), 1 + values.shape[1] // _COMPARED_ROWS
    if fitted.original != fitted.predictor.probabilities and not agree(
        scores[::step], fitted.original(np.ascontiguousarray(values[:, ::step]))
    ):
        raise InputError("wrong-copy", name=name)
    return scores


def _choose(validation: Validation) -> str:
    """The highest AUC. The ensemble stays unless that is clearly higher than its own.

    The best of the others is flattered by being the best, and the ensemble's figure lacks what it
    gains from averaging its folds.
    """
    best = max(validation.aucs, key=validation.aucs.__getitem__)
    if not validation.weights or best == Ensemble.name:
        return best
    gap = AucGap(validation.judged)
    rival, own = (gap.placements(validation.scores[name]) for name in (best, Ensemble.name))
    lead = gap.between(rival, own, confidence=0.95)
    if lead.low is None:
        return Ensemble.name
    noise = float(lead) - lead.low
    return best if validation.aucs[best] - validation.aucs[Ensemble.name] > noise else Ensemble.name
