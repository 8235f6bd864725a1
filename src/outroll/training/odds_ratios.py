"""Odds ratios of an ordinary logistic regression, in the columns' own units.

It is fitted apart from the learner `logistic`, whose penalty helps to predict but shifts effects
between columns that overlap.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from outroll.core.tally import Array
from outroll.inference.distributions import quantile
from outroll.inference.estimate import estimate
from outroll.models.features import CategoryFeature, Feature, Floats, NumberFeature, slot_ranges
from outroll.models.network import Network
from outroll.results.training_summary import OddsRatio
from outroll.text import quoted
from outroll.training.learners.base import TrainingSet
from outroll.training.learners.matrix import Design

# A covariance costs the square of the inputs for each row.
_MOST_INPUTS = 300
_UNITS_PER_BLOCK = 20_000
_FEWEST_ROWS = 10
# Just enough to give every fit an end. A ratio that it sways by more than this share is one that
# the rows do not settle: other columns fix its own, or its rows are all of one class.
_PENALTY, _MOST_SWAY = 1e-5, 0.001
_SECONDS = (86_400, 3600, 60, 1)

# Its words, and how much of each input it adds.
Term = tuple[str, dict[int, float]]


def odds_ratios(
    features: Sequence[Feature], training: TrainingSet, clusters: Array | None, confidence: float
) -> tuple[OddsRatio, ...]:
    training = training.with_unit_weights()
    design, degrees = Design(training, "zscore"), math.inf
    if design.width > _MOST_INPUTS:
        return ()
    if clusters is not None:
        clusters = np.unique(clusters, return_inverse=True)[1]
        degrees = int(clusters.max())
    network = _fit(design, training)
    covariances = _covariances(design, network, training, clusters)
    ratios = []
    for feature, slots in zip(features, slot_ranges(features), strict=True):
        for words, inputs in _terms(feature, slots.start, network, training.values[slots.start]):
            change = np.zeros(len(design.used))
            change[design.starts[slots.start] + np.array([*inputs])] = list(inputs.values())
            used = np.append(change[design.used], 0)
            pulled = covariances[0] @ used
            if not _PENALTY * (pulled[:-1] @ pulled[:-1]) < _MOST_SWAY * (pulled @ used):
                continue
            variance = max(used @ covariance @ used for covariance in covariances)
            log_ratio = change @ network.weights[0][:, 0]
            reach = quantile(confidence, degrees) * math.sqrt(variance)
            with np.errstate(over="ignore"):
                ratio, low, high = np.exp([log_ratio, log_ratio - reach, log_ratio + reach])
            ratios.append(OddsRatio(feature.column, words, estimate(ratio, low, high, "Wald")))
    return tuple(ratios)


def _fit(design: Design, training: TrainingSet) -> Network:
    from sklearn.linear_model import LogisticRegression

    fit = LogisticRegression(C=1 / _PENALTY, solver="newton-cholesky", tol=1e-10)
    fit.fit(design.matrix(training.values), training.is_positive, training.weights)
    return design.network([fit.coef_.T], [fit.intercept_])


def _terms(feature: Feature, slot: int, network: Network, column: Floats) -> Iterator[Term]:
    if isinstance(feature, CategoryFeature):
        rows = np.bincount(column.astype(np.intp), minlength=feature.sizes[0])
        names = [*map(quoted, feature.names), "any other value", "empty"]
        usual = int(rows.argmax())
        for code in np.flatnonzero(rows >= _FEWEST_ROWS).tolist():
            if code != usual:
                yield f"{names[code]} against {names[usual]}", {code: 1, usual: -1}
    elif feature.kind in ("number", "duration"):  # One ratio says nothing of a calendar or a dial.
        assert isinstance(feature, NumberFeature)
        present = column[~np.isnan(column)]
        if feature.high > feature.low:
            step = _step(feature, present)
            yield f"per {feature.shown_in_full(step)}", {0: step / network.scaling.scale[slot]}
        if len(column) - len(present) >= _FEWEST_ROWS:
            yield "empty against the mean", {1: 1}


def _step(feature: NumberFeature, numbers: Floats) -> float:
    """A round amount of at most a standard deviation."""
    width = feature.high - feature.low
    spread = float((numbers / width).std()) * width or width
    if feature.kind == "duration" and spread >= 1:
        return next(step for step in _SECONDS if step <= spread)
    return max(10.0 ** math.floor(math.log10(spread)), float(not (numbers % 1).any()))


def _covariances(
    design: Design, network: Network, training: TrainingSet, clusters: Array | None
) -> list[Floats]:
    """The model's own, and the sandwich that weights and clusters call for. The wider counts."""
    units = np.arange(len(training)) if clusters is None else clusters
    order, size = np.argsort(units, kind="stable"), design.width + 1
    information, pulls = np.diag([_PENALTY] * design.width + [0.0]), np.zeros((size, size))
    ends = np.searchsorted(units[order], np.arange(0, units.max() + 1, _UNITS_PER_BLOCK)[1:])
    is_plain = training.weights is None and clusters is None
    for block in np.split(order, ends):
        rows = training.take(block)
        matrix = design.matrix(rows.values)
        matrix = np.column_stack(
            [matrix.toarray() if design.sparse else matrix, np.ones(len(rows))]
        )
        chances, weights = (
            network.probabilities(rows.values),
            1 if rows.weights is None else rows.weights,
        )
        information += matrix.T @ (matrix * (weights * chances * (1 - chances))[:, np.newaxis])
        if not is_plain:
            matrix *= (weights * (rows.is_positive - chances))[:, np.newaxis]
            by_unit = np.add.reduceat(matrix, np.unique(units[block], return_index=True)[1])
            pulls += by_unit.T @ by_unit
    own, count = np.linalg.pinv(information, hermitian=True), units.max() + 1
    return [own] if is_plain else [own, own @ pulls @ own * count / (count - 1)]
