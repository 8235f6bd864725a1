import numpy as np
import pytest
from scipy import optimize, special
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

import outroll
from tests.samples import codes, scored


def bent(scores, slope, shift=0.0):
    return special.expit(special.logit(scores) * slope + shift)


@pytest.mark.parametrize("rows", [60, 100_000])
@pytest.mark.parametrize(("slope", "shift"), [(1, 0), (3, 1), (0.001, -4), (-1, 0)])
def test_slope_and_intercept_equal_a_fit_on_the_rows(rows, slope, shift):
    labels, true = scored(rows)
    scores = bent(true, slope, shift)
    x = special.logit(scores)
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    expected_slope = peer.fit(((x - x.mean()) / x.std())[:, None], labels).coef_[0, 0] / x.std()
    intercept = optimize.brentq(lambda a: (labels - special.expit(a + x)).sum(), -20, 20)
    calibration = outroll.evaluate(labels, scores).best.calibration
    assert calibration.slope.value == pytest.approx(expected_slope, rel=1e-8)
    assert calibration.intercept.value == pytest.approx(intercept, abs=1e-8)


def test_the_slopes_standard_error_is_the_usual_one_when_the_model_is_right():
    labels, scores = scored(20_000)
    design = np.column_stack([np.ones(20_000), special.logit(scores)])
    expected = np.sqrt(np.linalg.inv(design.T * scores * (1 - scores) @ design)[1, 1])
    found = outroll.evaluate(labels, scores).best.calibration.slope.se
    assert found == pytest.approx(expected, rel=0.04)


def test_reliability_curve_and_briers_parts():
    labels, scores = scored(30_000)
    calibration = outroll.evaluate(labels, scores, bins=7).best.calibration
    seen, said = calibration_curve(labels, scores, n_bins=7)
    assert [part.observed.value for part in calibration.bins] == pytest.approx(seen)
    assert [part.mean_score for part in calibration.bins] == pytest.approx(said)

    # With one score to a bin, Murphy's three parts are the whole Brier score.
    calibration = outroll.evaluate(labels, np.floor(scores * 10) / 10 + 0.05).best.calibration
    parts = calibration.brier_parts
    assert parts["within_bins"] == pytest.approx(0, abs=1e-12)
    assert parts["uncertainty"] == pytest.approx(labels.var())
    assert 0 < parts["reliability"] < parts["resolution"]


def test_only_bad_probabilities_are_called_miscalibrated():
    def flagged(labels, scores):
        return "miscalibrated" in codes(outroll.evaluate(labels, scores))

    labels, scores = scored(5000)
    wavy = (scores + 0.12 * np.sin(scores * 6 * np.pi) * (scores < 0.67)).clip(0.01, 0.99)
    assert all(flagged(labels, bad) for bad in (bent(scores, 2), bent(scores, 1, 0.5), wavy))
    assert sum(flagged(*scored(rows, seed)) for seed in range(40) for rows in (100, 3000)) <= 4
    assert not flagged(*(lambda y, s: (y, bent(s, 1.04)))(*scored(300_000)))


def test_certain_and_wrong_has_no_finite_log_loss():
    calibration = outroll.evaluate([1, 0, 1, 0, 1], [0, 0.3, 0.2, 0, 0.9]).best.calibration
    assert calibration.log_loss.value is None
    assert "infinite" in calibration.notes[0]
    right = outroll.evaluate([1, 0, 0], [1, 0, 0.5]).best
    assert right.log_loss.value == pytest.approx(np.log(2) / 3)


@pytest.mark.parametrize("scores", [[0.1, 0.2, 0.7, 0.8], [0.1, 0.5, 0.5, 0.8], [0.4] * 4])
def test_no_slope_without_overlap(scores):
    calibration = outroll.evaluate([0, 0, 1, 1], scores).best.calibration
    assert calibration.slope.value is None
    assert calibration.intercept.value is not None


def test_a_handful_of_positives_gives_no_narrow_slope():
    scores = np.random.default_rng(0).random(5000)
    assert outroll.evaluate(np.arange(5000) < 1, scores).best.calibration.slope.low is None
    alike = np.isin(scores, np.sort(scores)[3000:3002])
    assert outroll.evaluate(alike, scores).best.calibration.slope.se > 0.2
