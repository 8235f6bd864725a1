"""Whether some column tells of the outcomes what the scores do not. Far quicker than a fit."""

import math
from collections.abc import Sequence

import numpy as np

from outroll.monitoring.reference.chances import expit, logit
from outroll.monitoring.survey.known_rows import Known
from outroll.stats.distributions import boundary

# The variance of the log-odds that a column must explain. It is worth about 0.01 of AUC.
_MATTERS = 0.08
_BY_CHANCE = 0.01
_ROWS_TO_CUT_BY = 500


def has_pattern(known: Known, sizes: Sequence[int]) -> bool:
    """A score test for each encoded feature, in its codes or its quarters."""
    log_odds, positives = logit(known.scores), known.is_positive.sum()
    offset = boundary(lambda by: float(expit(log_odds + by).sum()) <= positives, -30, 30)
    chances = expit(log_odds + offset)
    residuals, variances = known.is_positive - chances, chances * (1 - chances)
    some = np.sort(known.values[:, :: 1 + len(chances) // _ROWS_TO_CUT_BY], axis=1)
    quartiles = some[:, some.shape[1] * np.arange(1, 4) // 4]
    surprise = math.log(len(sizes) / _BY_CHANCE)
    for values, size, cuts in zip(known.values, sizes, quartiles, strict=True):
        # Empty cells lie above no cut, and get a band of their own.
        bands = values if size else sum(values > cut for cut in cuts) + 4 * np.isnan(values)
        sums, weights = (np.bincount(bands.astype(np.intp), own) for own in (residuals, variances))
        degrees = np.count_nonzero(weights) - 1
        excess = float((sums**2 / (weights + 1)).sum()) - degrees
        # Laurent and Massart's bound on the tail of a chi-square.
        by_chance = 2 * math.sqrt(degrees * surprise) + 2 * surprise
        if excess > max(by_chance, _MATTERS * variances.sum()):
            return True
    return False
