"""A network with dropout, a group lasso and averaged weights, none of which scikit-learn's has.

With averaging added, scikit-learn's serves the ensemble as well, but takes over twice as long.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from outroll.model.features import Floats
from outroll.model.predictors.curved import Curve, CurvedNetworks, through
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.learners.base import FitOptions, Fitted, TrainingSet
from outroll.training.learners.ensemble.bagging import Member, Stage
from outroll.training.learners.ensemble.curves import curved, fit_curves
from outroll.training.learners.ensemble.folds import Fold
from outroll.training.learners.matrix import DesignMatrix

Singles = NDArray[np.float32]

_MOST_ROWS = 200_000
_DROPOUT_PATTERNS = 1024
_AVERAGED_UPDATES = 50


@dataclass(frozen=True, eq=False)
class Perceptron(Member):
    patience = 80

    most_updates: int
    hidden: tuple[int, ...] = (128, 64)
    rate: float = 0.004
    decay: float = 0.02
    dropout: float = 0.1
    batch: int = 128
    ramps: int = 0
    waves: int = 0
    # Shuts out idle inputs, which a network would otherwise learn by heart.
    lasso: float = 0.0
    curves: list[Curve] = field(default_factory=list)

    def prepared(self, training: TrainingSet, folds: int) -> Self:
        return replace(
            self, curves=fit_curves(training, rank=True, ramps=self.ramps, waves=self.waves)
        )

    def stages(self, fold: Fold, options: FitOptions, only: int | None) -> Iterator[Stage]:
        training = curved(self.curves, fold.seen.thinned(_MOST_ROWS, options.seed))
        design = DesignMatrix(training, "none")
        rows = _singles(design.matrix(through(self.curves, fold.unseen)))
        course, due = (
            self._updates(_singles(design.matrix(training.values)), training, options),
            only or 10,
        )
        del training
        for updates, layers in enumerate(course, 1):
            if updates == due:
                kept = [layer.astype(np.float64) for layer in layers]
                yield Stage(updates, forward(layers, rows).astype(np.float64), (design, kept))
                if (due := due + max(10, due // 8)) > self.most_updates:
                    return

    def joined(self, states: Sequence[Any], sizes: list[int]) -> Fitted:
        def original(values: Floats) -> Floats:
            seen = through(self.curves, values)
            return np.mean([forward(kept, design.matrix(seen)) for design, kept in states], axis=0)

        networks = [design.network(kept[::2], kept[1::2]) for design, kept in states]
        return Fitted(CurvedNetworks(self.curves, networks), original)

    def _updates(
        self, matrix: Any, training: TrainingSet, options: FitOptions
    ) -> Iterator[list[Singles]]:
        """AdamW (Loshchilov and Hutter 2019). Yields the running average of the layers."""
        rng, widths = np.random.default_rng(options.seed), (matrix.shape[1], *self.hidden, 1)
        answers = training.is_positive.astype(np.float32)
        weights = _singles(np.ones(len(answers)) if training.weights is None else training.weights)
        del training
        batch = min(len(answers), max(self.batch, min(len(answers) // 100, 512)))
        weights /= batch
        # Each holds all layers in one array, so that an update is a few whole-array steps.
        (now, layers), (slope, slopes), (average, averages) = (_layers(widths) for _ in range(3))
        for layer in layers[::2]:
            layer[:] = rng.uniform(-1, 1, layer.shape) / math.sqrt(len(layer))
        share = np.average(answers, weights=weights).clip(1e-6, 1 - 1e-6)
        layers[-1][:] = math.log(share / (1 - share))
        patterns = [
            _singles(
                (rng.random((_DROPOUT_PATTERNS + batch, width)) > self.dropout) / (1 - self.dropout)
            )
            for width in self.hidden
        ]
        drift, spread, order = np.zeros_like(now), np.zeros_like(now), np.empty(0, np.intp)
        for step in count(1):
            if len(order) < batch:
                order = np.concatenate([order, rng.permutation(len(answers))])
            rows, order = order[:batch], order[batch:]
            start = int(rng.integers(_DROPOUT_PATTERNS))
            kept = [pattern[start : start + batch] for pattern in patterns]
            gradient(layers, matrix[rows], answers[rows], weights[rows], kept, slopes)
            if self.lasso:
                penalise(layers, self.lasso / math.sqrt(len(answers)), slopes)
            # The tiny terms keep idle weights out of the subnormal numbers, which are slow.
            drift += 0.1 * (slope + 1e-20 - drift)
            spread += 0.01 * (slope * slope + 1e-20 - spread)
            rate = self.rate * math.sqrt(1 - 0.99**step) / (1 - 0.9**step)
            now *= 1 - self.rate * self.decay
            now -= rate * drift / (np.sqrt(spread) + 1e-8)
            average += max(1 / _AVERAGED_UPDATES, 8 / (step + 7)) * (now - average)
            yield averages


def _singles(matrix: Any) -> Any:
    return matrix.astype(np.float32, **({"order": "C"} if isinstance(matrix, np.ndarray) else {}))


def _layers(widths: Sequence[int]) -> tuple[Singles, list[Singles]]:
    """An array of zeros, and its parts: each layer's weights, then its biases."""
    shapes = [shape for pair in pairwise(widths) for shape in (pair, pair[1:])]
    ends = np.cumsum([math.prod(shape) for shape in shapes])
    whole = np.zeros(ends[-1], np.float32)
    return whole, [
        part.reshape(s) for part, s in zip(np.split(whole, ends[:-1]), shapes, strict=True)
    ]


def forward(layers: Sequence[NDArray[Any]], signal: Any) -> NDArray[Any]:
    for weights, bias in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        signal = np.maximum(signal @ weights + bias, 0)
    return (signal @ layers[-2] + layers[-1])[:, 0]


def gradient(
    layers: list[Singles],
    inputs: Any,
    answers: Singles,
    weights: Singles,
    kept: list[Singles],
    slopes: list[Singles],
) -> None:
    """Writes the slopes of the weighted log loss. `kept` scales each hidden unit in each row."""
    signals, gates = [inputs], []
    for outgoing, bias, factors in zip(layers[:-2:2], layers[1:-2:2], kept, strict=True):
        units = signals[-1] @ outgoing + bias
        gates.append((units > 0) * factors)
        signals.append(units * gates[-1])
    log_odds = (signals[-1] @ layers[-2] + layers[-1])[:, 0].clip(-30, 30)
    error = ((sigmoid(log_odds) - answers) * weights)[:, np.newaxis]
    for depth in reversed(range(len(signals))):
        slopes[2 * depth][:], slopes[2 * depth + 1][:] = signals[depth].T @ error, error.sum(axis=0)
        if depth:
            error = np.dot(error, layers[2 * depth].T) * gates[depth - 1]


def penalise(layers: list[Singles], strength: float, slopes: list[Singles]) -> None:
    """Adds the slopes of a group lasso (Yuan and Lin 2006), whose groups are the inputs.

    A ridge on the later layers keeps them from growing to make up for it.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", layers[0], layers[0]) + 1e-6)
    slopes[0] += layers[0] * (strength / lengths)[:, np.newaxis]
    for layer, slope in zip(layers[2::2], slopes[2::2], strict=True):
        slope += strength / 2 * layer
