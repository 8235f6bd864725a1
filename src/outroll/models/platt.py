"""Platt scaling: a rising map from a learner's probabilities to ones that can be believed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outroll.models.features import Floats

# Keeps the map rising on useless scores, so that calibration never flips or ties a ranking.
_LEAST_SLOPE = 1e-3


def sigmoid(log_odds: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def _log_odds(probabilities: Floats, margin: float) -> Floats:
    return np.log((probabilities + margin) / (1 - probabilities + margin))


@dataclass(frozen=True)
class PlattScaling:
    slope: float
    intercept: float
    margin: float  # keeps the log-odds of 0 and 1 finite

    def apply(self, probabilities: Floats) -> Floats:
        return sigmoid(self.slope * _log_odds(probabilities, self.margin) + self.intercept)


def fit_calibration(
    probabilities: Floats, is_positive: NDArray[np.bool_], weights: Floats | None
) -> PlattScaling:
    """Fit to scores that the learner gave to rows it had not seen."""
    from scipy.optimize import minimize

    # A learner that counts votes means "hardly any" by 0, not "impossible".
    margin = 5e-3 if ((probabilities == 0) | (probabilities == 1)).any() else 1e-9
    log_odds = _log_odds(probabilities, margin)
    # Targets just short of 0 and 1 keep the slope finite when the classes do not overlap.
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss_and_gradient(line: Floats) -> tuple[float, Floats]:
        fitted = line[0] * log_odds + line[1]
        errors = sigmoid(fitted) - targets
        terms = np.logaddexp(0, fitted) - targets * fitted, errors * log_odds, errors
        loss, *gradient = (np.average(term, weights=weights) for term in terms)
        return float(loss), np.array(gradient)

    slope, intercept = minimize(
        loss_and_gradient,
        [1.0, 0.0],
        jac=True,
        method="L-BFGS-B",
        bounds=[(_LEAST_SLOPE, None), (None, None)],
        options={"ftol": 1e-14, "gtol": 1e-9},
    ).x
    return PlattScaling(float(slope), float(intercept), margin)
