"""Learners that take a matrix of scaled numbers and 0/1 columns for the categories."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.model.features import Floats
from outroll.model.predictors.network import MAX_LAYERS, Network, Scaling, input_starts
from outroll.training.learners.base import FitOptions, Fitted, ScikitLearner, TrainingSet

MOST_DENSE_CELLS = 20_000_000
# Up to here, dense arithmetic is quicker however many of the cells are zero.
_FEW_INPUTS = 300
# No solver copes with numbers beyond this or under its inverse, so even "none" rescales them.
_MOST_UNSCALED = 1e20


def _fit_scaling(training: TrainingSet, normalize: str) -> Scaling:
    center, fill = np.zeros((2, len(training.sizes)))
    scale = np.ones(len(training.sizes))
    for index, column in enumerate(training.values):
        present = ~np.isnan(column)
        if training.sizes[index] or not present.any():
            continue
        numbers = column[present]
        weights = None if training.weights is None else training.weights[present] + 1e-300
        fill[index] = np.average(numbers, weights=weights)
        width = np.ptp(numbers)
        if normalize == "zscore":
            # In a unit near the width, since the squares of tiny numbers are zero.
            unit = _power_of_two(width)
            deviations = (numbers - fill[index]) / unit
            spread = unit * np.sqrt(np.average(deviations**2, weights=weights))
            center[index], scale[index] = fill[index], spread if width and spread else 1
        elif normalize == "minmax":
            center[index], scale[index] = numbers.min(), width or 1
        elif not 1 / _MOST_UNSCALED < (largest := np.abs(numbers).max()) < _MOST_UNSCALED:
            scale[index] = _power_of_two(largest)
    return Scaling(center, scale, fill)


def _power_of_two(near: float) -> float:
    """Dividing by one changes no digit."""
    return math.ldexp(1, math.frexp(near)[1])


class DesignMatrix:
    """Builds the matrix. Inputs that are zero in every training row get no column."""

    def __init__(self, training: TrainingSet, normalize: str, prefers_dense: bool = False) -> None:
        self.sizes = training.sizes
        self.scaling = _fit_scaling(training, normalize)
        self.starts = input_starts(self.sizes)
        self.used = np.zeros(self.starts[-1], bool)
        for _, inputs, _ in self._entries(training.values):
            self.used[inputs] = True
        self.width = int(self.used.sum())
        mostly_zeros = self.width > 3 * len(self.sizes)
        self.sparse = mostly_zeros and self.width * len(training) > MOST_DENSE_CELLS
        self.sparse |= not prefers_dense and self.width > max(10 * len(self.sizes), _FEW_INPUTS)

    def _entries(self, values: Floats) -> Iterator[tuple[NDArray[np.intp], Any, Any]]:
        """Rows, inputs and values of the cells that may be other than zero."""
        every_row = np.arange(values.shape[1])
        for index, (column, start) in enumerate(zip(values, self.starts, strict=False)):
            if self.sizes[index]:
                yield every_row, start + column.astype(np.intp), 1.0
                continue
            yield every_row, start, self.scaling.apply(index, column)
            if len(gaps := np.flatnonzero(np.isnan(column))):
                yield gaps, start + 1, 1.0

    def matrix(self, values: Floats) -> Any:
        # Unused inputs share one last column, which is then cut off.
        column_of = np.where(self.used, np.cumsum(self.used) - 1, self.width).astype(np.int32)
        shape = (values.shape[1], self.width + 1)
        if self.sparse:
            from scipy.sparse import csr_array

            cells = [
                np.broadcast_arrays(rows.astype(np.int32), column_of[inputs], numbers)
                for rows, inputs, numbers in self._entries(values)
            ]
            rows, columns, numbers = map(np.concatenate, zip(*cells, strict=True))
            return csr_array((numbers, (rows, columns)), shape)[:, :-1]
        dense = np.zeros(shape, order="F")
        for rows, inputs, numbers in self._entries(values):
            dense[rows, column_of[inputs]] = numbers
        return dense[:, :-1]

    def network(self, weights: list[Floats], biases: list[Floats]) -> Network:
        first = np.zeros((len(self.used), weights[0].shape[1]))
        first[self.used] = weights[0]
        return Network(self.sizes, self.scaling, [first, *weights[1:]], biases)

    def fitted(self, estimator: Any, weights: list[Floats], biases: list[Floats]) -> Fitted:
        return Fitted(
            self.network(weights, biases),
            lambda values: estimator.predict_proba(self.matrix(values))[:, 1],
        )


def logistic_solver(width: int, most_for_newton: int) -> str:
    """Newton steps do not mind unscaled or lopsided columns, but cost the square of the width."""
    return "newton-cholesky" if width <= most_for_newton else "lbfgs"


class Logistic(ScikitLearner):
    name = "logistic"
    settable = ("C", "class_weight", "fit_intercept", "max_iter", "solver", "tol")

    def fit(self, training: TrainingSet, setting: int, options: FitOptions) -> Fitted:
        from sklearn.linear_model import LogisticRegression

        design = DesignMatrix(training, options.normalize)
        solver = logistic_solver(design.width, most_for_newton=300)
        estimator = LogisticRegression(
            solver=solver, max_iter=300, tol=1e-6, random_state=options.seed
        )
        self.fit_estimator(estimator, design.matrix(training.values), training)
        return design.fitted(estimator, [estimator.coef_.T], [estimator.intercept_])


class NeuralNet(ScikitLearner):
    """One hidden layer of 32 rectified units."""

    name = "neural-net"
    settable = ("hidden_layer_sizes", "alpha", "batch_size", "learning_rate_init", "max_iter")

    def __init__(self, pace: int = 1) -> None:
        """Its steps are `pace` times as large, and as many times fewer."""
        super().__init__()
        self.pace = pace

    def checked(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        if np.size(parameters.get("hidden_layer_sizes", 1)) >= MAX_LAYERS:
            raise InputError("bad-parameter.layers", name=self.name, most=MAX_LAYERS - 1)
        return super().checked(parameters)

    def fit(self, training: TrainingSet, setting: int, options: FitOptions) -> Fitted:
        from sklearn.neural_network import MLPClassifier

        design, rows = DesignMatrix(training, options.normalize), len(training)
        whole = options.table_rows or rows  # A fit to part of a table makes as many passes.
        batch = min(rows, max(200, min(1000, whole // 100)))
        # So many updates, but no fewer than a hundredth as many passes over the rows.
        updates = options.effort.network_updates // self.pace
        epochs = int(np.clip(updates * batch // whole, updates // 100, updates // 4))
        estimator = MLPClassifier(
            (32,),
            # scikit-learn weighs the penalty against one batch; this weighs it against all rows.
            alpha=min(5, rows / 100) * batch / rows,
            batch_size=batch,
            learning_rate_init=0.005 * self.pace,
            max_iter=epochs,
            n_iter_no_change=2**30,
            random_state=options.seed,
        )
        matrix = design.matrix(training.values)
        by_row = matrix if design.sparse else np.ascontiguousarray(matrix)
        del matrix
        self.fit_estimator(estimator, by_row, training)
        # Only Ctrl-C ends it early, which scikit-learn swallows.
        if estimator.n_iter_ < estimator.max_iter:
            raise KeyboardInterrupt
        return design.fitted(estimator, estimator.coefs_, estimator.intercepts_)
