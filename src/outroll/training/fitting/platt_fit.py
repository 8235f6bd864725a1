"""Fits Platt scaling to scores that a learner gave to rows it had not seen."""

import numpy as np

from outroll.model.features import Floats
from outroll.model.platt import PlattScaling, log_odds
from outroll.stats.calibration.logistic import fit_line
from outroll.training.splits import Mask

# Keeps the map rising on useless scores, so that calibration never flips or ties a ranking.
_LEAST_SLOPE = 1e-3


def fit_calibration(
    probabilities: Floats, is_positive: Mask, weights: Floats | None, level_only: bool = False
) -> PlattScaling:
    # A learner that counts votes means "hardly any" by 0, not "impossible".
    margin = 5e-3 if ((probabilities == 0) | (probabilities == 1)).any() else 1e-9
    # Targets just short of 0 and 1 keep the slope finite when the classes do not overlap.
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    # So each row counts partly as a positive and partly as a negative.
    masses = np.ravel(np.array([targets, 1 - targets]) * (1 if weights is None else weights))
    x, y = np.tile(log_odds(probabilities, margin), 2), np.repeat([1.0, 0.0], len(targets))
    masses /= masses.sum()
    line = fit_line(x, y, masses, not level_only, 0.0) if np.ptp(x) > 1e-9 else None
    if line is not None and line.slope >= _LEAST_SLOPE:
        return PlattScaling(line.slope, line.level, margin)
    line = fit_line(x * _LEAST_SLOPE, y, masses, False, 0.0)
    assert line is not None
    return PlattScaling(_LEAST_SLOPE, line.level, margin)
