import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from outroll.model.platt import log_odds
from outroll.training.fitting.platt_fit import fit_calibration

SHAPES = {
    "honest": lambda rng, y: expit(rng.normal(y, 1)),
    "overconfident": lambda rng, y: expit(rng.normal(y, 1) * 40),
    "timid": lambda rng, y: 0.3 + rng.normal(y, 1) * 1e-4,
    "apart": lambda rng, y: expit(rng.normal(20 * y - 10, 1)),
    "inverted": lambda rng, y: expit(rng.normal(-5 * y, 1)),
    "votes": lambda rng, y: (rng.random(len(y)) < 0.1 + 0.8 * y) * 1.0,
    "constant": lambda rng, y: np.full(len(y), 0.2),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rows", [4, 30, 2000])
@pytest.mark.parametrize("weight_spread", [0, 2, 12])
def test_no_rising_line_fits_better_than_ours(shape, rows, weight_spread, seed=0):
    rng = np.random.default_rng(seed)
    y = np.append([True, False], rng.random(rows - 2) < 0.1)
    scores, weights = SHAPES[shape](rng, y), rng.lognormal(0, weight_spread, rows)
    ours = fit_calibration(scores, y, weights if weight_spread else None)
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))

    def loss(line):
        fitted = line[0] * log_odds(scores, ours.margin) + line[1]
        return np.average(np.logaddexp(0, fitted) - targets * fitted, weights=weights)

    best = minimize(loss, [1, 0], bounds=[(1e-3, None), (None, None)], tol=1e-14)
    assert ours.slope >= 1e-3
    assert loss([ours.slope, ours.intercept]) <= best.fun + 1e-10
