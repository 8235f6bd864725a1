"""`outroll.scorer`, against scikit-learn's own scorers."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import outroll
from outroll.stats.tally.metrics import METRICS
from outroll.tables.labels.labels import CONVENTIONS
from tests.messages.checks import refused

X, TRUTH = make_classification(300, 6, n_informative=4, weights=[0.7], flip_y=0.1, random_state=0)
Y = np.where(TRUTH, "Ja", "Nein")
WEIGHTS = np.random.default_rng(0).exponential(size=len(X))
FITTED = LogisticRegression().fit(X, Y)
CHANCES, FLAGGED = FITTED.predict_proba(X)[:, 0], FITTED.predict(X) == "Ja"
PAIRS = [(yes.title(), no.title()) for yes, no in CONVENTIONS]
PAIRS += [(1, 0), (1, -1), (True, False), (1.0, 0.0)]


def search(scoring, y=Y, **weights):
    tree, grid = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3, 12]}
    return GridSearchCV(tree, grid, scoring=scoring, cv=3, refit=False).fit(X, y, **weights)


@pytest.mark.parametrize(("yes", "no"), PAIRS)
def test_a_search_picks_what_roc_auc_picks(yes, no):
    ours, theirs = (search(s, np.where(TRUTH, yes, no)) for s in (outroll.scorer("auc"), "roc_auc"))
    assert ours.best_params_ == theirs.best_params_ == {"max_depth": 3}
    np.testing.assert_allclose(*(one.cv_results_["mean_test_score"] for one in (ours, theirs)))


def test_make_scorer_is_the_trap_that_the_docs_warn_of():
    naive = metrics.make_scorer(outroll.auc, response_method="predict_proba")(FITTED, X, Y)
    assert naive == pytest.approx(1 - outroll.scorer("auc")(FITTED, X, Y)) and naive < 0.5


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(
    ("metric", "peer", "given", "sign"),
    [
        ("auc", metrics.roc_auc_score, CHANCES, 1),
        ("average_precision", metrics.average_precision_score, CHANCES, 1),
        ("brier", metrics.brier_score_loss, CHANCES, -1),
        ("log_loss", metrics.log_loss, CHANCES, -1),
        ("f1", metrics.f1_score, FLAGGED, 1),
        ("precision", metrics.precision_score, FLAGGED, 1),
        ("recall", metrics.recall_score, FLAGGED, 1),
        ("mcc", metrics.matthews_corrcoef, FLAGGED, 1),
    ],
)
def test_the_figures_are_scikit_learn_s(metric, peer, given, sign, weights):
    ours = outroll.scorer(metric)(FITTED, X, Y, sample_weight=weights)
    assert ours == pytest.approx(sign * peer(TRUTH, given, sample_weight=weights))


@pytest.mark.parametrize("metric", sorted({*METRICS, "gini", "ks", "partial_auc"} - {"flagged"}))
def test_a_good_model_outscores_its_opposite(metric):
    tree = DecisionTreeClassifier(max_depth=5, random_state=0)
    taught = Y, np.where(TRUTH, "Nein", "Ja")
    good, bad = (outroll.scorer(metric)(tree.fit(X, y), X, Y) for y in taught)
    assert good == pytest.approx(bad) if metric == "ks" else good > bad


def test_profit_with_a_threshold_weights_and_a_column():
    frame = pd.DataFrame(X, columns=list("abcdef"))
    fitted, flagged = LogisticRegression().fit(frame, Y), CHANCES >= 0.2
    profit = outroll.scorer("profit", value="tp=10*a+50,fp=-8", threshold=0.2)
    expected = (WEIGHTS * flagged * np.where(TRUTH, 10 * frame.a + 50, -8)).sum()
    assert pickle.loads(pickle.dumps(profit))(fitted, frame, Y, WEIGHTS) == pytest.approx(expected)
    plain = outroll.scorer("profit", value={"tp": 50, "fp": -8})(FITTED, X, Y)
    assert plain == (FLAGGED * np.where(TRUTH, 50, -8)).sum()


def test_a_rule_is_not_judged_on_the_rows_that_settled_it():
    best = outroll.evaluate(Y, CHANCES, threshold="f1").best
    ours = outroll.scorer("f1", threshold="f1")(FITTED, X, Y)
    assert ours == best.cross_fitted.f1.value < best.metrics["f1"].value


def test_an_undefined_figure_is_nan():
    assert np.isnan(outroll.scorer("precision", threshold=1.0)(FITTED, X, Y))


@pytest.mark.filterwarnings("error")
def test_a_search_passes_its_weights_on():
    results = search({"ours": outroll.scorer("auc"), "theirs": "roc_auc"}, sample_weight=WEIGHTS)
    expected = results.cv_results_["mean_test_theirs"]
    np.testing.assert_allclose(results.cv_results_["mean_test_ours"], expected)
    alone = search(outroll.scorer("auc"), sample_weight=WEIGHTS).cv_results_["mean_test_score"]
    np.testing.assert_allclose(alone, expected)


def test_metadata_routing_brings_the_weights_unless_they_are_declined():
    with sklearn.config_context(enable_metadata_routing=True):
        scoring = {
            "ours": outroll.scorer("auc"),
            "plain": outroll.scorer("auc").set_score_request(sample_weight=False),
            "theirs": metrics.get_scorer("roc_auc").set_score_request(sample_weight=True),
        }
        model = LogisticRegression().set_fit_request(sample_weight=True)
        results = cross_validate(model, X, Y, scoring=scoring, params={"sample_weight": WEIGHTS})
    np.testing.assert_allclose(results["test_ours"], results["test_theirs"])
    assert not np.allclose(results["test_plain"], results["test_theirs"])


def test_a_margin_is_turned_to_the_positive_class():
    svm = LinearSVC().fit(X, Y)
    expected = metrics.average_precision_score(TRUTH, -svm.decision_function(X))
    assert outroll.scorer("average_precision")(svm, X, Y) == pytest.approx(expected)
    with refused("estimator-no-scores"):
        outroll.scorer("brier")(svm, X, Y)
    assert -0.2 < outroll.scorer("brier")(CalibratedClassifierCV(svm).fit(X, Y), X, Y) < 0


def test_a_pair_that_is_not_conventional_needs_its_positive_class():
    y = np.where(TRUTH, "gone", "stayed")
    fitted = LogisticRegression().fit(X, y)
    with refused("positive-not-given", "positive"):
        outroll.scorer("recall")(fitted, X, y)
    named = outroll.scorer("recall", positive="gone")(fitted, X, y)
    assert named == pytest.approx(metrics.recall_score(TRUTH, FLAGGED))


@pytest.mark.parametrize(
    ("metric", "options", "code"),
    [
        ("roc_auc", {}, "no-such-scorer"),
        ("profit", {}, "scorer-value.none"),
        ("auc", {"threshold": 0.3}, "idle-for-scorer"),
        ("f1", {"value": "tp=1"}, "idle-for-scorer"),
        ("profit", {"value": {"tp": WEIGHTS}}, "scorer-value.array"),
    ],
)
def test_bad_options_are_refused_before_the_search(metric, options, code):
    with refused(code):
        outroll.scorer(metric, **options)


def test_a_fold_of_one_class_is_refused():
    with refused("scorer-one-class"):
        outroll.scorer("auc")(FITTED, X[TRUTH == 1], Y[TRUTH == 1])


def test_a_classifier_s_own_positive_class_counts_in_any_wrapping():
    classifier = outroll.Classifier(["logistic"], positive="Nein")
    searched = GridSearchCV(make_pipeline(classifier), {}, cv=2)
    for estimator in classifier.fit(X, Y), searched.fit(X, Y):
        for named, positive in (None, "Nein"), ("Ja", "Ja"):
            expected = metrics.f1_score(Y, estimator.predict(X), pos_label=positive)
            assert outroll.scorer("f1", positive=named)(estimator, X, Y) == pytest.approx(expected)


def test_a_threshold_that_no_probability_reaches_is_refused():
    with refused("scorer-threshold"):
        outroll.scorer("f1", threshold=20)(FITTED, X, Y)


def test_tuning_a_threshold_points_to_what_works():
    with pytest.raises(AttributeError, match="Let outroll choose"):
        TunedThresholdClassifierCV(FITTED, scoring=outroll.scorer("f1")).fit(X, Y)
    tuned = outroll.Classifier([{"mine": LogisticRegression()}], threshold="f1").fit(X, Y)
    assert tuned.model_.threshold != 0.5
