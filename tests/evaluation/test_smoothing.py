import numpy as np
import pytest
from scipy import interpolate, optimize, special

import outroll
from outroll.stats.calibration.smoothing import LIKELY_BEND
from tests.samples import assert_same, scored

FIGURES = ("observed_over_expected", "ici", "e50", "e90")


def fitted_on_rows(labels, scores, knots):
    """The same curve from SciPy's natural spline, by its log-odds at the knots."""
    knots = special.logit(knots)
    chord = (knots - knots[0]) / np.ptp(knots)

    def odds(heights, at):
        spline, x = interpolate.CubicSpline(knots, heights, bc_type="natural"), special.logit(at)
        inside = x.clip(knots[0], knots[-1])
        return spline(inside) + (x - inside) * spline(inside, 1)

    terms = np.column_stack([odds(unit, scores) for unit in np.eye(len(knots))])
    bends = np.eye(len(knots))
    bends[:, 0] -= 1 - chord
    bends[:, -1] -= chord
    penalty = bends.T @ bends / LIKELY_BEND**2
    found = optimize.root(
        lambda h: (labels - special.expit(terms @ h)) @ terms - penalty @ h, knots
    )
    return lambda at: special.expit(odds(found.x, np.array(at)))


@pytest.mark.parametrize(("rows", "knots"), [(61, 3), (201, 4), (1001, 5), (60_001, 7)])
def test_the_curve_and_its_distances_equal_a_fit_on_the_rows(rows, knots):
    labels, true = scored(rows)
    scores = 0.8 * true**0.6
    found = outroll.evaluate(labels, scores).best.calibration
    assert len(found.curve["knots"]) == knots
    curve = fitted_on_rows(labels, scores, found.curve["knots"])
    gaps = np.abs(curve(scores) - scores)
    slack = 1e-7 if rows < 10_000 else 2e-4
    assert found.curve["observed"] == pytest.approx(curve(found.curve["score"]), abs=slack)
    assert found.ici.value == pytest.approx(gaps.mean(), abs=slack / 20)
    percentiles = np.quantile(gaps, [0.5, 0.9], method="inverted_cdf")
    assert [found.e50.value, found.e90.value] == pytest.approx(percentiles, abs=slack)
    assert found.observed_over_expected.value == pytest.approx(labels.sum() / scores.sum())


def test_azures_export_is_near_rs_loess(shared):
    path = shared / "data/exports/azureml_score_model_pima.csv"
    found = outroll.evaluate("class", data=path).best.calibration
    assert found.observed_over_expected.value == pytest.approx(1.036847, abs=5e-7)
    # Of abs(predict(loess(y ~ p)) - p) in R.
    loess = [0.04092455, 0.02631287, 0.10224596]
    assert [found.ici.value, found.e50.value, found.e90.value] == pytest.approx(loess, abs=0.004)
    assert found.e90.low is None and found.ici.low <= loess[0] <= found.ici.high


def test_only_a_real_fault_lifts_the_interval_off_zero():
    labels, scores = scored(5000)
    assert outroll.evaluate(labels, scores).best.calibration.ici.low == 0
    ici = outroll.evaluate(labels, scores**0.7).best.calibration.ici
    assert 0 < ici.low < (scores**0.7 - scores).mean() < ici.high < ici.low + 0.04


def test_counts_are_rows_and_the_scale_of_weights_is_nothing():
    labels, scores = scored(300, decimals=2)
    copies = np.arange(300) % 3 + 1

    def of(*arguments, **options):
        return outroll.evaluate(*arguments, **options).best.calibration.to_dict()

    assert_same(of(labels, scores, count=copies), of(labels.repeat(copies), scores.repeat(copies)))
    assert_same(of(labels, scores, weight=copies), of(labels, scores, weight=copies * 1e-60))


def test_a_prevalence_undoes_case_control_sampling():
    labels, scores = scored(200_000, share=0.02)
    kept = labels | (np.arange(200_000) % 40 == 0)
    found = outroll.evaluate(labels[kept], scores[kept], prevalence=0.02).best.calibration
    assert found.observed_over_expected.low < 1 < found.observed_over_expected.high
    assert found.ici.low == 0 and found.ici.high < 0.004
    assert outroll.evaluate(labels[kept], scores[kept]).best.calibration.ici.low > 0.3


def test_copies_within_clusters_add_no_certainty():
    labels, scores = scored(600)
    alone = outroll.evaluate(labels, scores).best.calibration
    copied = labels.repeat(4), scores.repeat(4)
    found = outroll.evaluate(*copied, cluster=np.arange(600).repeat(4)).best.calibration
    widths = [np.subtract(one.curve["high"], one.curve["low"]).mean() for one in (found, alone)]
    assert widths[0] == pytest.approx(widths[1], rel=0.1)
    assert found.ici.high == pytest.approx(alone.ici.high, rel=0.2)


def test_scores_of_exactly_0_and_1_count():
    labels, scores = scored(4000)
    labels = np.append(labels, np.arange(4000) % 10 == 0)
    ici = outroll.evaluate(labels, np.append(scores, np.zeros(4000))).best.calibration.ici
    assert ici.value == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("scores", [[0.1, 0.2, 0.7, 0.8], [0.4] * 4, [0.0] * 4, [0, 0, 0.5, 1]])
def test_no_curve_without_overlap(scores):
    evaluation = outroll.evaluate([0, 0, 1, 1], scores)
    found = evaluation.best.calibration
    assert found.curve is None and found.ici.value is None
    assert found.observed_over_expected.value == (2 / sum(scores) if any(scores) else None)
    assert "There is no curve" in evaluation.to_text(full=True)


def test_a_group_without_positives_has_a_ratio_of_zero_and_room_above():
    labels, scores = scored(200)
    by = ~labels & (np.arange(200) < 30)
    ratio = outroll.evaluate(labels, scores, by=by).groups["True"].best.calibration
    assert ratio.observed_over_expected.value == 0 < ratio.observed_over_expected.high


@pytest.mark.parametrize("seed", range(20))
def test_awkward_scores_give_ordered_ends_and_no_warning(seed):
    rng = np.random.default_rng(seed)
    pool = [0, 1e-300, 1e-9, 0.001, 0.5, 0.5 + 1e-13, 0.9, 1 - 1e-16, 1]
    rows = rng.choice([5, 12, 300])
    scores = rng.choice(rng.choice(pool, rng.integers(2, 7)), rows)
    labels = np.append([True, False], rng.random(rows - 2) < scores[2:].clip(0.05, 0.95))
    options = [{}, {"weight": rng.lognormal(0, 3, rows)}, {"prevalence": 1e-9}]
    options += [{"cluster": np.arange(rows) % 6}, {"count": 10 ** rng.integers(0, 10, rows)}]
    evaluation = outroll.evaluate(labels, scores, grade=scores, **options[seed % 5])
    with np.errstate(divide="raise", invalid="raise"):
        found = evaluation.to_dict()["models"][0]["calibration"]
    for figure in map(found.get, FIGURES[1:]):
        assert figure["low"] is None or 0 <= figure["low"] <= figure["value"] <= figure["high"] <= 1
    assert "By decile" in evaluation.to_text(full=True)
