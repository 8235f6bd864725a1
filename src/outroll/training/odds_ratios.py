"""The logistic model's coefficients as odds ratios, in the columns' own units."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from outroll.core.tally import Array
from outroll.inference.distributions import quantile
from outroll.inference.estimate import estimate
from outroll.models.features import CategoryFeature, Feature, Floats, NumberFeature, slot_ranges
from outroll.models.network import Network, input_starts
from outroll.results.training_summary import OddsRatio
from outroll.text import quoted
from outroll.training.learners.base import TrainingSet
from outroll.training.learners.matrix import Design

# A covariance costs the square of the inputs for each row.
_MOST_INPUTS = 300
_UNITS_PER_BLOCK = 20_000
_FEWEST_ROWS = 10
_SECONDS = (86_400, 3600, 60, 1)

# Its words, and how much of each input it adds.
Term = tuple[str, dict[int, float]]


def odds_ratios(
    features: Sequence[Feature],
    network: Network,
    training: TrainingSet,
    clusters: Array | None,
    confidence: float | None,
) -> tuple[OddsRatio, ...]:
    """A `confidence` is for the default fit alone, whose penalty is known and slight."""
    design, starts = Design(training, "zscore"), input_starts(training.sizes)
    covariances, degrees = [], math.inf
    if clusters is not None:
        clusters = np.unique(clusters, return_inverse=True)[1]
        degrees = int(clusters.max())
    if confidence is not None and design.width <= _MOST_INPUTS:
        covariances = _covariances(design, network, training.with_unit_weights(), clusters)
    ratios = []
    for feature, slots in zip(features, slot_ranges(features), strict=True):
        for words, inputs in _terms(feature, slots.start, network, training.values[slots.start]):
            change = np.zeros(len(design.used))
            change[[starts[slots.start] + place for place in inputs]] = list(inputs.values())
            log_ratio, used = change @ network.weights[0][:, 0], np.append(change[design.used], 0)
            reach = math.nan
            if covariances and confidence is not None:
                variance = max(used @ covariance @ used for covariance in covariances)
                reach = quantile(confidence, degrees) * math.sqrt(variance)
            with np.errstate(over="ignore"):
                ratio, low, high = np.exp([log_ratio, log_ratio - reach, log_ratio + reach])
            ratios.append(OddsRatio(feature.column, words, estimate(ratio, low, high, "Wald")))
    return tuple(ratios)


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
    information, pulls = np.diag([1.0] * design.width + [0.0]), np.zeros((size, size))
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
