"""`outroll.Classifier`, against scikit-learn's own checks and estimators."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import outroll
from tests.messages.checks import refused
from tests.training.samples import customers

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Weights are sampling weights and no counts: folds are drawn by row, and a weight's scale "
        "does not change the penalty. The check's table also leaves one row of a class."
    ),
}


def logistic(**options):
    return outroll.Classifier(learners=["logistic"], **options)


@parametrize_with_checks(
    [logistic(effort="quick")], expected_failed_checks=lambda _: EXPECTED_FAILURES
)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def shop():
    table = customers()
    return table.drop(columns="bought"), table.bought.map({"yes": "Ja", "no": "Nein"})


@pytest.mark.parametrize("weighted", [False, True])
def test_it_fits_all_rows(shop, weighted):
    X, y = shop[0][["age", "noise"]], shop[1]
    weights = np.where(X.age > 50, 3.0, 0.5) if weighted else np.ones(len(X))
    weights /= weights.mean()
    scaled = StandardScaler().fit(X, sample_weight=weights).transform(X)
    peer = LogisticRegression(solver="newton-cg", tol=1e-10).fit(scaled, y, weights)
    ours = logistic().fit(X, y, sample_weight=weights if weighted else None)
    assert list(ours.classes_) == ["Ja", "Nein"] and ours.model_.positive == "Ja"
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(scaled), atol=1e-5)
    assert (ours.predict(X) == peer.predict(scaled)).all()


@pytest.mark.parametrize("convert", [lambda X: X, pl.from_pandas, pa.Table.from_pandas])
def test_frames_with_text_and_gaps_give_the_model_of_train(shop, convert):
    X, y = shop
    fitted = logistic().fit(convert(X), y)
    run = outroll.train(X.assign(bought=y), "bought", learners="logistic", refit=True)
    assert list(fitted.feature_names_in_) == list(X.columns)
    expected = run.model.predict_proba(X)
    assert (fitted.predict_proba(convert(X[X.columns[::-1]]))[:, 0] == expected).all()
    assert fitted.evaluation_.best.auc == run.evaluation.best.auc


def test_the_threshold_is_for_the_positive_class(shop):
    X, y = shop
    fitted = logistic(threshold=0.2).fit(X, y)
    assert ((fitted.predict(X) == "Ja") == (fitted.predict_proba(X)[:, 0] >= 0.2)).all()
    other = y.map({"Ja": "gone", "Nein": "stayed"})
    with refused("positive-not-given", ("positive", "gone")):
        logistic(threshold=0.2).fit(X, other)
    named = logistic(threshold=0.2, positive="gone").fit(X, other)
    assert ((named.predict(X) == "gone") == (fitted.predict(X) == "Ja")).all()


def test_neither_the_index_nor_a_namesake_of_y_is_mistaken(shop):
    X = pd.DataFrame({"label": shop[0].age, "weight": shop[0].noise})
    X.index = pd.Index(np.where(shop[1] == "Ja", 5, 7), name="answer")
    fitted = logistic().fit(X, shop[1].to_numpy(), sample_weight=np.ones(len(X)))
    assert fitted.model_.columns == ["label", "weight"]


def test_a_matrix_keeps_a_column_of_distinct_whole_numbers():
    X = np.random.default_rng(0).permutation(200).reshape(-1, 1)
    assert logistic().fit(X, X[:, 0] >= 100).score(X, X[:, 0] >= 100) > 0.95


def test_it_is_searched_in_a_pipeline_and_its_model_is_saved(shop, tmp_path):
    X, y = shop[0][["age", "noise"]], shop[1]
    grid = {"classifier__learners": [[{"logistic": {"C": c}}] for c in (1e-6, 1)]}
    pipeline = make_pipeline(StandardScaler(), outroll.Classifier())
    search = GridSearchCV(pipeline, grid, scoring=outroll.scorer("brier"), cv=2).fit(X, y)
    assert search.best_index_ == 1
    search.best_estimator_[-1].model_.save(tmp_path / "m.outroll")
    scaled = dict(zip(["x0", "x1"], search.best_estimator_[0].transform(X).T, strict=True))
    loaded = outroll.load(tmp_path / "m.outroll")
    assert (loaded.predict_proba(scaled) == search.predict_proba(X)[:, 0]).all()


def test_a_missing_label_is_refused_by_row(shop):
    with refused("missing-label", row=3):
        logistic().fit(shop[0], shop[1].mask(shop[1].index == 2))
