"""The weights that join the members: a logistic fit to their out-of-fold log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outroll.model.features import Floats
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.learners.base import TrainingSet
from outroll.training.learners.ensemble.bagging import log_losses
from outroll.training.splits import Index

# Each is worth so many units of summed log loss: towards equal weights, and towards a sum of one.
_PULL_TO_EQUAL = 8.0
_PULL_TO_ONE = 1.0
# A member with less of the summed weights is not worth its place in the file.
_LEAST_SHARE = 0.04
# On fewer rows it is not known which members are missed, and their average is the safer bet.
_ROWS_TO_SPARE_MEMBERS, _HARDLY = 5_000, 0.001
# On useless members the best weights are zero, which would give every row the same score.
_LEAST_SUM = 0.01


@dataclass(frozen=True)
class Weights:
    of_members: Floats
    intercept: float

    def apply(self, log_odds: Floats) -> Floats:
        return self.intercept + self.of_members @ log_odds


def fit_weights(log_odds: Floats, rows: TrainingSet, is_bagged: bool = True) -> Weights:
    """From (members, rows). Being a logistic fit with an intercept, it also calibrates.

    A member that `is_bagged` has a fit for each fold, and is that many times as slow to score.
    """
    rows, members = rows.with_unit_weights(), len(log_odds)
    found = _fit(log_odds, rows, np.zeros(members), np.full(members, np.inf))
    if found.of_members.sum() < _LEAST_SUM:
        equal = np.full(members, _LEAST_SUM / members)
        return _fit(log_odds, rows, equal, equal)
    is_kept = found.of_members >= _LEAST_SHARE * found.of_members.sum()
    is_kept[found.of_members.argmax()] = True
    found = _fit(log_odds, rows, is_kept * found.of_members / 2, np.where(is_kept, np.inf, 0))
    may_spare = is_bagged and len(rows) >= _ROWS_TO_SPARE_MEMBERS
    return _fewest(found, log_odds, rows) if may_spare else found


def _fewest(found: Weights, log_odds: Floats, rows: TrainingSet) -> Weights:
    """Every member slows the scoring, so the lightest go for as long as they are hardly missed."""
    from scipy.special import entr

    def loss(weights: Weights) -> float:
        return float(np.average(log_losses(weights.apply(log_odds), rows), weights=rows.weights))

    # Where little can be told, a thousandth of the loss is much of what there is to gain.
    rate = np.average(rows.is_positive, weights=rows.weights)
    present, of_dice = loss(found), float(entr(rate) + entr(1 - rate))
    most = present + _HARDLY * min(present, 3 * (of_dice - present))
    for member in np.argsort(found.of_members)[np.count_nonzero(found.of_members == 0) : -1]:
        least = np.where(np.arange(len(log_odds)) == member, 0, found.of_members / 2)
        if loss(fewer := _fit(log_odds, rows, least, np.where(least, np.inf, 0))) > most:
            break
        found = fewer
    return found


def cross_fitted(
    log_odds: Floats, rows: TrainingSet, parts: Sequence[Index], is_bagged: bool = True
) -> Floats:
    """Each part's log-odds under the weights that the other parts give."""
    blended = np.empty(len(rows))
    for part in parts:
        others = np.setdiff1d(np.arange(len(rows)), part)
        others = others if len(others) else part  # One cluster is all that is judged.
        weights = fit_weights(log_odds[:, others], rows.take(others), is_bagged)
        blended[part] = weights.apply(log_odds[:, part])
    return blended


def _fit(log_odds: Floats, rows: TrainingSet, least: Floats, most: Floats) -> Weights:
    from scipy.optimize import minimize

    mass = np.ones(len(rows)) if rows.weights is None else rows.weights
    centre = np.average(log_odds, axis=1, weights=mass)
    centred = log_odds - centre[:, np.newaxis]
    # Half a row of either class keeps the intercept finite where a part has only one.
    share = (mass @ rows.is_positive + 0.5) / (mass.sum() + 1)

    def loss(point: Floats) -> tuple[float, Floats]:
        weights, blended = point[:-1], point[:-1] @ centred + point[-1]
        apart, excess = weights - weights.mean(), weights.sum() - 1
        total = mass @ np.logaddexp(0, np.where(rows.is_positive, -blended, blended))
        total += _PULL_TO_EQUAL * apart @ apart + _PULL_TO_ONE * excess**2
        errors = mass * (sigmoid(blended) - rows.is_positive)
        slopes = centred @ errors + 2 * (_PULL_TO_EQUAL * apart + _PULL_TO_ONE * excess)
        return float(total), np.append(slopes, errors.sum())

    start = np.append(np.clip(1 / len(centre), least, most), np.log(share / (1 - share)))
    bounds = [*zip(least, most, strict=True), (start[-1] - 30, start[-1] + 30)]
    point = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return Weights(point[:-1], float(point[-1] - point[:-1] @ centre))
