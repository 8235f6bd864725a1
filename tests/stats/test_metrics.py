import numpy as np
import pytest
from hypothesis import given
from sklearn import metrics as peer

import outroll
from outroll.stats.tally.metrics import METRICS, Matrix
from tests.samples import confusion, pair_credits, scored, tied_samples


@pytest.mark.parametrize("metric", METRICS.values(), ids=list(METRICS))
def test_a_metric_knows_its_range_and_direction(metric):
    values = metric.compute(Matrix(*np.indices((5, 5, 5, 5), float).reshape(4, -1)[:, 1:]))
    assert metric.range[0] == np.nanmin(values) and np.nanmax(values) <= metric.range[1]
    good, poor = metric.compute(Matrix(9, 1, 1, 9)), metric.compute(Matrix(6, 4, 4, 6))
    assert (good < poor) == metric.lower_is_better


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("rows", "decimals"), [(400, 2), (400, None), (150_000, 5)])
def test_figures_equal_scikit_learn(rows, decimals, weighted):
    y, scores = scored(rows, decimals=decimals)
    weight = np.random.default_rng(1).exponential(size=rows) if weighted else None
    model = outroll.evaluate(y, scores, weight=weight, threshold=0.4, beta=0.5).best
    said, given = scores >= 0.4, {"sample_weight": weight}
    lr_positive, lr_negative = peer.class_likelihood_ratios(y, said, **given)
    expected = {
        "accuracy": peer.accuracy_score(y, said, **given),
        "precision": peer.precision_score(y, said, **given),
        "recall": peer.recall_score(y, said, **given),
        "fallout": 1 - peer.recall_score(~y, ~said, **given),
        "specificity": peer.recall_score(~y, ~said, **given),
        "npv": peer.precision_score(~y, ~said, **given),
        "flagged": np.average(said, weights=weight),
        "f1": peer.f1_score(y, said, **given),
        "f_beta": peer.fbeta_score(y, said, beta=0.5, **given),
        "balanced_accuracy": peer.balanced_accuracy_score(y, said, **given),
        "mcc": peer.matthews_corrcoef(y, said, **given),
        "kappa": peer.cohen_kappa_score(y, said, **given),
        "lift": peer.precision_score(y, said, **given) / np.average(y, weights=weight),
        "lr_positive": lr_positive,
        "lr_negative": lr_negative,
    }
    assert {key: e.value for key, e in model.metrics.items()} == pytest.approx(expected, rel=1e-10)

    fallout, recall, _ = peer.roc_curve(y, scores, drop_intermediate=False, **given)
    expected = {
        "auc": peer.roc_auc_score(y, scores, **given),
        "gini": 2 * peer.roc_auc_score(y, scores, **given) - 1,
        "average_precision": peer.average_precision_score(y, scores, **given),
        "ks": np.abs(recall - fallout).max(),
        "brier": peer.brier_score_loss(y, scores, **given),
        "log_loss": peer.log_loss(y, scores, **given),
        # scikit-learn gives McClish's standardised area.
        "partial_auc": 0.005
        + (2 * peer.roc_auc_score(y, scores, max_fpr=0.1, **given) - 1) * 0.095,
    }
    assert {key: getattr(model, key).value for key in expected} == pytest.approx(
        expected, rel=1e-10
    )
    curves = model.curves(every_score=True)
    np.testing.assert_allclose([curves.fallout, curves.recall], [fallout, recall], atol=1e-11)
    precision = peer.precision_recall_curve(y, scores, **given)[0]
    np.testing.assert_allclose(curves.precision[1:], precision[-2::-1])
    np.testing.assert_allclose(curves.lift[1:], (curves.recall[1:] / curves.flagged[1:]))


@given(tied_samples())
def test_auc_and_every_matrix_equal_brute_force(sample):
    labels, scores = sample
    model = outroll.evaluate(labels, scores).best
    assert model.auc.value == pytest.approx(pair_credits(labels, scores).mean(), abs=1e-15)
    for row in model.thresholds:
        expected = confusion(labels, scores, row["threshold"])
        assert expected.items() <= row.items()
        assert model.at(row["threshold"]).confusion == expected


@given(tied_samples())
def test_partial_areas_add_up_to_the_auc(sample):
    ranges = [(0, 0.07), (0.07, 0.5), (0.5, 1)]
    models = [outroll.evaluate(*sample, fallout_range=span).best for span in ranges]
    assert sum(m.partial_auc.value for m in models) == pytest.approx(models[0].auc.value)


def test_undefined_figures_are_none_and_not_zero():
    point = outroll.evaluate([1, 0, 1, 0], [0.4, 0.3, 0.2, 0.1]).best.at(0.9)
    undefined = {key for key, figure in point.metrics.items() if figure.value is None}
    assert undefined == {"precision", "mcc", "lift", "lr_positive"}
    assert (point.f1.value, str(point.precision)) == (0, "–")


def test_scores_are_compared_as_stored():
    scores = np.float32([0.7, 0.7, 0.1, 0.0, -0.0])
    model = outroll.evaluate([1, 0, 0, 1, 0], scores, threshold=0.7).best
    assert model.confusion["tp"] == 0, "float32(0.7) is a little under 0.7"
    assert model.at(float(scores[0])).tp == 1
    assert model.at(0.0).confusion == {"tp": 2, "fp": 3, "fn": 0, "tn": 0}
    assert model.auc.value == pytest.approx(3 / 6)


def test_counts_of_a_hundred_billion_do_not_overflow():
    counts = np.array([6, 2, 2, 6]) * 10**10
    model = outroll.evaluate([1, 1, 0, 0], [0.9, 0.1, 0.9, 0.1], count=counts).best
    assert (model.auc.value, model.confusion["tp"]) == (0.75, 6 * 10**10)
    assert model.metrics["mcc"].value == pytest.approx(0.5)
    assert model.dice.verdict == "better"
    assert 0 < model.average_precision.high - model.average_precision.low < 1e-4


def test_other_scores_get_deciles_and_dice_that_flag_as_many():
    labels, scores = scored(50_000)
    model = outroll.evaluate(labels, scores * 100).best
    flagged = [row["tp"] + row["fp"] for row in model.thresholds]
    assert flagged == [*range(50_000, 0, -5000), 1]
    assert [row["tp"] + row["fp"] for row in model.dice.thresholds] == pytest.approx(flagged)
    assert (model.choice.rule, model.calibration, model.brier.value) == ("youden", None, None)
    assert "not probabilities" in model.to_dict()["calibration_left_out"]


def test_a_rating_scale_gets_a_row_for_every_rating():
    model = outroll.evaluate([0, 1] * 3, [1, 2, 3, 4, 5, 5], count=[90, 5, 1, 1, 1, 2]).best
    assert [row["threshold"] for row in model.thresholds] == [1, 2, 3, 4, 5]
