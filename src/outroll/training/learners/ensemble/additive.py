"""A logistic model on splines: one free curve for each number, added up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Self

import numpy as np

from outroll.model.predictors.curved import Curve, CurvedNetworks, sizes_through, through
from outroll.model.predictors.network import Network, Scaling, input_starts
from outroll.training.learners.base import FitOptions, Fitted, TrainingSet
from outroll.training.learners.ensemble.bagging import Member, Stage
from outroll.training.learners.ensemble.curves import curved, fit_curves
from outroll.training.learners.ensemble.folds import Fold
from outroll.training.learners.matrix import DesignMatrix, logistic_solver

# scikit-learn's C, from the stiffest fit to the loosest.
_LOOSENESS = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
_MOST_ROWS = 30_000


@dataclass(frozen=True, eq=False)
class Additive(Member):
    patience = 0
    # Many faint effects add up, and a shortlist would lose them.
    is_screened = False

    ramps: int
    curves: list[Curve] = field(default_factory=list)

    def most_rows(self, work: int) -> float:
        return _MOST_ROWS

    def prepared(self, training: TrainingSet, folds: int) -> Self:
        return replace(self, curves=fit_curves(training, rank=False, ramps=self.ramps))

    def stages(self, fold: Fold, options: FitOptions, only: int | None) -> Iterator[Stage]:
        from sklearn.linear_model import LogisticRegression

        training = curved(self.curves, fold.seen.thinned(_MOST_ROWS, options.seed))
        design = DesignMatrix(training, "none")
        matrix, rows = map(design.matrix, (training.values, through(self.curves, fold.unseen)))
        solver = logistic_solver(design.width, most_for_newton=150)
        if solver == "lbfgs":  # Its time goes into reading the matrix.
            matrix = matrix.astype(np.float32)
        estimator = LogisticRegression(solver=solver, warm_start=True, max_iter=100)
        for number, looseness in enumerate(_LOOSENESS, 1):
            if only not in (None, number):
                continue
            estimator.set_params(C=looseness).fit(matrix, training.is_positive, training.weights)
            network = design.network([estimator.coef_.T], [estimator.intercept_.astype(np.float64)])
            yield Stage(number, estimator.decision_function(rows), network)

    def joined(self, states: Sequence[Any], sizes: list[int]) -> Fitted:
        """Each number's curves are added up into one, which is all that scoring then needs."""
        weights = np.mean([network.weights[0][:, 0] for network in states], axis=0)
        bias = np.mean([network.biases[0] for network in states], axis=0)
        inputs = np.split(weights, input_starts(sizes_through(self.curves, sizes))[1:-1])
        curves, first_layer = [], []
        for index, pairs in groupby(zip(self.curves, inputs, strict=True), lambda p: p[0].index):
            parts = list(pairs)
            knots = parts[0][0].knots
            if sizes[index]:
                curves.append(parts[0][0])
                first_layer += parts[0][1].tolist()
            else:
                heights = np.sum([own[0] * curve.of(knots) for curve, own in parts], axis=0)
                if_missing = sum(own[0] * curve.if_missing for curve, own in parts)
                curves.append(Curve(index, knots, heights, if_missing))
                first_layer += [1.0, 0.0]
        unscaled = Scaling(np.zeros(len(sizes)), np.ones(len(sizes)), np.zeros(len(sizes)))
        network = Network(sizes, unscaled, [np.array(first_layer)[:, np.newaxis]], [bias])
        apart = CurvedNetworks(self.curves, list(states))
        return Fitted(CurvedNetworks(curves, [network]), apart.log_odds)
