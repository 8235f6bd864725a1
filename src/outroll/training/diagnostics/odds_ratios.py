"""Odds ratios of an ordinary logistic regression, in the columns' own units.

It is fitted apart from the learner `logistic`, whose penalty helps to predict but shifts effects
between columns that overlap.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from outroll.evaluation.trained.summary import OddsRatio
from outroll.messages.text import quoted
from outroll.model.encoding import encoded_ranges
from outroll.model.features import CategoryFeature, Feature, Floats, NumberFeature
from outroll.model.predictors.network import Network
from outroll.stats.distributions import quantile
from outroll.stats.intervals.estimate import estimate
from outroll.stats.tally.tally import Array
from outroll.training.learners.base import TrainingSet
from outroll.training.learners.matrix import DesignMatrix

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
    design = DesignMatrix(training, "zscore")
    if design.width > _MOST_INPUTS:
        return ()
    network = _fit(design, training)
    regression = _Regression(design, network, training, clusters)
    ratios = []
    for feature, encoded in zip(features, encoded_ranges(features), strict=True):
        for words, inputs in _terms(
            feature, encoded.start, network, training.values[encoded.start]
        ):
            change = np.zeros(len(design.used))
            change[design.starts[encoded.start] + np.array([*inputs])] = list(inputs.values())
            used = np.append(change[design.used], 0)
            pulled = regression.covariance @ used
            if _PENALTY * (pulled[:-1] @ pulled[:-1]) < _MOST_SWAY * (pulled @ used):
                ratios.append((feature.column, words, change @ network.weights[0][:, 0], used))
    if not ratios:
        return ()
    columns, terms, log_ratios, changes = zip(*ratios, strict=True)
    reaches = regression.reaches(np.column_stack(changes), confidence)
    with np.errstate(over="ignore"):
        figures = np.exp(np.array(log_ratios) + np.outer([0, -1, 1], reaches)).T
    return tuple(
        OddsRatio(column, term, estimate(value, low, high, "Wald"))
        for column, term, (value, low, high) in zip(columns, terms, figures, strict=True)
    )


def _fit(design: DesignMatrix, training: TrainingSet) -> Network:
    from sklearn.linear_model import LogisticRegression

    fit = LogisticRegression(C=1 / _PENALTY, solver="newton-cholesky", tol=1e-10)
    fit.fit(design.matrix(training.values), training.is_positive, training.weights)
    return design.network([fit.coef_.T], [fit.intercept_])


def _terms(feature: Feature, index: int, network: Network, column: Floats) -> Iterator[Term]:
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
            yield f"per {feature.shown_in_full(step)}", {0: step / network.scaling.scale[index]}
        if len(column) - len(present) >= _FEWEST_ROWS:
            yield "empty against the mean", {1: 1}


def _step(feature: NumberFeature, numbers: Floats) -> float:
    """A round amount of at most a standard deviation."""
    width = feature.high - feature.low
    spread = float((numbers / width).std()) * width or width
    if feature.kind == "duration" and spread >= 1:
        return next(step for step in _SECONDS if step <= spread)
    return max(10.0 ** math.floor(math.log10(spread)), float(not (numbers % 1).any()))


class _Regression:
    """How far the fit may err. A unit is a cluster, or else a row."""

    def __init__(
        self, design: DesignMatrix, network: Network, training: TrainingSet, clusters: Array | None
    ) -> None:
        self._design, self._network, self._training = design, network, training
        self._is_plain = training.weights is None and clusters is None
        self._units = np.arange(len(training))
        if clusters is not None:
            self._units = np.unique(clusters, return_inverse=True)[1]
        information = np.diag([_PENALTY] * design.width + [0.0])
        for _, matrix, curvatures, _ in self._blocks():
            information += matrix.T @ (matrix * curvatures[:, np.newaxis])
        self.covariance = np.linalg.pinv(information, hermitian=True)

    def _blocks(self) -> Iterator[tuple[Array, Floats, Floats, Floats]]:
        """Of whole units: each row's unit, inputs, weighted variance and weighted residual."""
        design, units = self._design, self._units
        order = np.argsort(units, kind="stable")
        ends = np.searchsorted(units[order], np.arange(0, units.max() + 1, _UNITS_PER_BLOCK)[1:])
        for block in np.split(order, ends):
            rows = self._training.take(block)
            matrix, chances = design.matrix(rows.values), self._network.probabilities(rows.values)
            weights = 1 if rows.weights is None else rows.weights
            yield (
                units[block],
                np.column_stack(
                    [matrix.toarray() if design.sparse else matrix, np.ones(len(rows))]
                ),
                weights * chances * (1 - chances),
                weights * (rows.is_positive - chances),
            )

    def reaches(self, changes: Floats, confidence: float) -> Floats:
        """Half an interval for each column: the model's own, or the sandwich's if that is wider."""
        pulled = self.covariance @ changes
        own = np.sqrt((changes * pulled).sum(axis=0))
        if self._is_plain:
            return quantile(confidence, math.inf) * own
        squares, fourths = np.zeros((2, len(own)))
        for units, matrix, curvatures, residuals in self._blocks():
            # A heavy row draws the fit to itself, and so hides part of its own residual.
            leverages = curvatures * ((matrix @ self.covariance) * matrix).sum(axis=1)
            pulls = matrix @ pulled * (residuals / np.maximum(1 - leverages, 1e-9))[:, np.newaxis]
            by_unit = np.add.reduceat(pulls, np.unique(units, return_index=True)[1])
            squares += (by_unit**2).sum(axis=0)
            fourths += (by_unit**4).sum(axis=0)
        # Where a few units make most of the variance, it is known as poorly as from a few.
        count = int(self._units.max()) + 1
        degrees = np.minimum(3 * squares**2 / np.maximum(fourths, 1e-300), count - 1)
        errors = np.maximum(own, np.sqrt(squares * count / (count - 1)))
        return errors * [quantile(confidence, max(float(one), 1)) for one in degrees]
