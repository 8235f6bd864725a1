import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as peer

import outroll
from tests.samples import leaves, scored


def test_proportions_carry_wilson_intervals():
    point = outroll.evaluate(*scored(200), confidence=0.9).best.at(0.8)
    for figure, hits, misses in [
        (point.recall, point.tp, point.fn),
        (point.precision, point.tp, point.fp),
        (point.fallout, point.fp, point.tn),
        (point.accuracy, point.tp + point.tn, point.fp + point.fn),
    ]:
        expected = stats.binomtest(hits, hits + misses).proportion_ci(0.9, "wilson")
        assert (figure.low, figure.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    "options",
    [{}, {"prevalence": 0.1}, {"cluster": np.arange(100) // 2}, {"weight": range(1, 101)}],
)
def test_one_flagged_row_is_no_certainty(options):
    labels = np.arange(100) >= 70
    model = outroll.evaluate(labels, np.arange(100) / 100, threshold=0.99, **options).best
    assert model.metrics["precision"].value == 1
    assert model.metrics["precision"].low < (0.4 if "weight" in options else 0.3)
    assert model.average_precision.low < model.average_precision.value == pytest.approx(1)
    assert model.roc_band["low"][5] < 1


def test_the_bootstrap_agrees_with_resampling_rows():
    labels, scores = scored(1500)
    rng, gain = np.random.default_rng(0), np.where(labels, 10, -3)
    figures = {
        "auc": lambda rows: outroll.auc(labels[rows], scores[rows]),
        "average_precision": lambda rows: peer.average_precision_score(labels[rows], scores[rows]),
        "mcc": lambda rows: np.corrcoef(labels[rows], scores[rows] >= 0.5)[0, 1],
        "profit": lambda rows: gain[rows][scores[rows] >= 0.5].sum(),
    }
    model = outroll.evaluate(labels, scores, auc_interval="bootstrap", value="tp=10,fp=-3").best
    resamples = rng.integers(1500, size=(800, 1500))
    for key, figure in figures.items():
        low, high = np.quantile([figure(rows) for rows in resamples], [0.025, 0.975])
        found = getattr(model, key, None) or getattr(model.at(0.5), key)
        assert (found.low, found.high) == pytest.approx((low, high), abs=0.1 * (high - low)), key


def test_the_seed_moves_only_bootstrap_intervals():
    first, again, other = (
        leaves(outroll.evaluate(*scored(300), seed=seed).best.to_dict()) for seed in (1, 1, 2)
    )
    assert first == again
    moved = {path for path in first if first[path] != other[path]}
    assert "/metrics/f1/low" in moved
    assert all("/low" in path or "/high" in path for path in moved)
    assert not moved & {"/auc/low", "/metrics/recall/low"}


def test_every_interval_names_its_method_and_holds_its_value():
    found = leaves(outroll.evaluate(*scored(80), value="tp=3,fp=-1", threshold="f1").to_dict())
    figures = [path.removesuffix("value") for path in found if path.endswith("/value")]
    assert len(figures) > 40
    for path in figures:
        if found[path + "low"] is not None:
            assert found[path + "low"] <= found[path + "value"] <= found[path + "high"]
            assert found[path + "method"]


def test_light_hits_do_not_rule_out_a_heavy_miss():
    # A case-control study of a disease with 1% prevalence.
    rng, labels = np.random.default_rng(0), np.arange(600) < 300
    recall, fallout = stats.norm.sf(2.6 - 2), stats.norm.sf(2.6)
    truth, covered = recall / (recall + 99 * fallout), 0
    for _ in range(200):
        marker = rng.normal(size=600) + 2 * labels
        model = outroll.evaluate(labels, marker, weight=np.where(labels, 1, 99), threshold=2.6).best
        covered += model.metrics["precision"].low <= truth <= model.metrics["precision"].high
    assert covered >= 184
    restated = outroll.evaluate(
        [1, 1, 0], [0.45, 0.01, 0.01], count=[30, 470, 500], prevalence=0.01
    )
    assert restated.best.calibration.bins[-1].observed.low < 0.1


def test_the_kind_of_auc_interval_reaches_the_gaps():
    gaps = [
        outroll.evaluate(*scored(200), by=np.arange(200) % 2, auc_interval=kind).gaps[0].difference
        for kind in ("logit", "normal", "bootstrap")
    ]
    assert len({gap.low for gap in gaps}) == 3
