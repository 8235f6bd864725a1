"""Platt scaling: a rising map from a learner's probabilities to ones that can be believed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.messages.errors import InputError
from outroll.model.container import stored_number
from outroll.model.features import Floats
from outroll.stats.calibration.logistic import sigmoid

# Keeps the log-odds of 0 and 1 finite, and hardly changes any other.
TINY_MARGIN = 1e-12


def log_odds(probabilities: Floats, margin: float) -> Floats:
    return np.log((probabilities + margin) / (1 - probabilities + margin))


@dataclass(frozen=True)
class PlattScaling:
    slope: float
    intercept: float
    margin: float  # keeps the log-odds of 0 and 1 finite

    def apply(self, probabilities: Floats) -> Floats:
        return sigmoid(self.slope * log_odds(probabilities, self.margin) + self.intercept)

    @staticmethod
    def load(entry: dict[str, Any]) -> "PlattScaling":
        slope, intercept, margin = (
            stored_number(entry[k]) for k in ("slope", "intercept", "margin")
        )
        if slope <= 0 or not 1e-100 <= margin <= 1:
            raise InputError("damaged-model.range")
        return PlattScaling(slope, intercept, margin)
