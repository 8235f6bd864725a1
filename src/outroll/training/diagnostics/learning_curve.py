"""Would more rows help? A quick learner is given ever more of the training rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.rows import Rows
from outroll.evaluation.basis import Basis
from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.settings.options import AucInterval, Options
from outroll.evaluation.trained.summary import CurvePoint, MoreRows, Rise
from outroll.machine.threads import in_threads
from outroll.model.features import Floats
from outroll.stats.distributions import quantile
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.streams import Training
from outroll.training.auc_gap import AucGap
from outroll.training.features.texts import encode_rows
from outroll.training.fitting.quick import quick_scores
from outroll.training.fitting.recipe import quiet_and_repeatable
from outroll.training.fitting.validation import auc_of
from outroll.training.learners.base import TrainingSet
from outroll.training.splits import Split, stratified_folds
from outroll.training.trial import Trial, pooled

_PARTS = 8
# Which of those parts each fit learns from. Both halves do, to show how much luck there is in that.
_FITS = (range(1), range(2), range(4), range(4, 8), range(8))
_HALF, _OTHER_HALF = 2, 3
_FEWEST_OF_A_CLASS = 5
# Less AUC than this for twice the rows is not worth collecting them.
_NOTABLE_RISE = 0.01
_ROWS_A_LEAF, _LEAVES = 150, (4, 64)


def learning_curve(
    trials: Sequence[Trial], judged: Rows, options: Options
) -> tuple[tuple[CurvePoint, ...], MoreRows | None]:
    by_trial = [_fits(trial, options.seed) for trial in trials]
    usable = [place for place in range(len(_FITS)) if all(place in fits for fits in by_trial)]
    if not {_HALF, _OTHER_HALF} <= set(usable):
        return (), None
    scores = {at: pooled(trials, [fits[at][1] for fits in by_trial]) for at in usable}
    inflation = FOR_NOISE if len(trials) > 1 else 1.0
    options = replace(
        options, threshold=None, values=None, auc_interval=AucInterval.LOGIT, inflation=inflation
    )
    judged = replace(judged, groups=None)

    def point(place: int) -> CurvePoint:
        engine = MemoryEngine(replace(judged, scores={"quick": scores[place]}))
        rows = round(np.mean([fits[place][0] for fits in by_trial]))
        return CurvePoint(rows, Basis(engine, "quick", options, 0.5).auc_estimate())

    rise = _rise(scores[usable[-1]], [scores[_HALF], scores[_OTHER_HALF]], judged, options.level)
    verdict = Rise.UNDECIDED
    if rise.low is not None and rise.high is not None:
        verdict = (
            Rise.RISING if rise.low > 0 else Rise.LEVEL if rise.high < _NOTABLE_RISE else verdict
        )
    return tuple(point(place) for place in usable if place != _OTHER_HALF), MoreRows(verdict, rise)


def _fits(trial: Trial, seed: int) -> dict[int, tuple[int, Floats]]:
    """For each fit that has enough of both classes, its rows and its scores of the judged ones."""
    rows, features = trial.division.training, trial.fit.columns.features
    own = TrainingSet.of(features, encode_rows(features, rows), rows)
    unseen = trial.values.shape[1]
    both = replace(
        own,
        values=np.hstack([own.values, trial.values]),
        is_positive=np.append(own.is_positive, np.zeros(unseen, bool)),
        weights=None if own.weights is None else np.append(own.weights, np.ones(unseen)),
    )
    parts = stratified_folds(rows, _PARTS, Training.LEARNING_CURVE.rng(seed))

    def fitted(place: int) -> tuple[int, Floats] | None:
        fit = np.sort(np.concatenate([parts[number].judge for number in _FITS[place]]))
        if np.bincount(own.is_positive[fit], minlength=2).min() < _FEWEST_OF_A_CLASS:
            return None
        # It grows with its rows, or it would level off for want of leaves.
        leaves = int(np.clip(len(fit) // _ROWS_A_LEAF, *_LEAVES))
        split = Split(fit, np.arange(len(rows), len(both)))
        return len(fit), quick_scores(both, split, seed, leaves=leaves)

    places = range(len(_FITS))[::-1]  # The largest goes first.
    with quiet_and_repeatable():
        found = in_threads(fitted, places)
    return {place: one for place, one in zip(places, found, strict=True) if one}


def _rise(whole: Floats, halves: list[Floats], judged: Rows, level: float) -> Estimate:
    gap = AucGap(judged)
    before = np.mean([gap.placements(half) for half in halves], axis=0)
    rise = gap.between(gap.placements(whole), before, level)
    if rise.low is None:
        return rise
    first, second = (auc_of(half, judged) or 0.0 for half in halves)
    value = float(rise)
    reach = math.hypot(value - rise.low, quantile(level) * (first - second) / 2)
    return estimate(value, value - reach, value + reach, "paired DeLong, with the halves' spread")
