"""A leak is not learnt from unless it is asked for."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import outroll
from tests.messages.checks import refused
from tests.training.samples import customers, findings, quick

PLAIN = customers().drop(columns="joined")
YES = (PLAIN.bought == "yes").to_numpy()
LEAKY = PLAIN.assign(refund=YES * 50 + PLAIN.noise, status=np.where(YES, "won", "lost"))


def leaks(run):
    return [one.column for one in run.evaluation.training.left_out if "leak" in one.reason]


@pytest.mark.parametrize("options", [{}, {"folds": 3}, {"refit": True}])
def test_the_model_and_figures_are_those_of_the_table_without_its_leaks(options):
    run, plain = quick(LEAKY, **options), quick(PLAIN, **options)
    assert leaks(run) == ["refund", "status"]
    assert [one.remedies for one in findings(run, "leaky-feature")] == [
        [("keep", "refund")],
        [("keep", "status")],
    ]
    assert run.evaluation.best.auc == plain.evaluation.best.auc
    assert (run.model.predict_proba(PLAIN) == plain.model.predict_proba(PLAIN)).all()
    assert run.model.warnings == plain.model.warnings


def test_a_kept_leak_is_warned_of_and_its_verdict_stands():
    run = quick(LEAKY, keep="refund", require="better-than-dice")
    assert leaks(run) == ["status"] and "refund" in run.model.columns
    assert run.evaluation.passed and run.evaluation.best.auc.value == 1
    [warning] = (one for one in run.model.warnings if one.code == "leaky-feature")
    assert warning.fields["column"] == "refund"


def test_held_out_rows_have_no_say():
    test = customers(seed=1).assign(hint=lambda table: (table.bought == "yes") * 1.0)
    run = quick(PLAIN.assign(hint=test.noise), test=test)
    assert "hint" in run.model.columns and not findings(run, "leaky-feature")


def test_a_customers_rows_do_not_make_a_leak_of_her_traits():
    table = PLAIN[:60].loc[np.arange(60).repeat(30)]
    assert not leaks(quick(table, cluster="customer_id"))
    table = LEAKY.assign(site=np.arange(400) % 6)
    assert leaks(quick(table, cluster="site")) == ["refund", "status"]


def test_a_table_of_leaks_alone_is_refused_until_one_is_kept():
    table = LEAKY[["customer_id", "refund", "status", "bought"]]
    with refused("only-leaks", ("keep", "status")):
        quick(table)
    assert list(quick(table, keep="status").model.columns) == ["status"]


def test_a_classifier_keeps_leaks_but_not_ids():
    fitted = outroll.Classifier("logistic").fit(LEAKY.drop(columns="bought"), LEAKY.bought)
    assert {"refund", "status"} <= set(fitted.model_.columns)
    assert "customer_id" not in fitted.model_.columns
    assert "leaky-feature" in [one.code for one in fitted.evaluation_.findings]


@pytest.mark.parametrize("options", [{}, {"folds": 2}, {"refit": True}])
def test_a_pipeline_that_names_a_leak_learns_nothing_from_it(options):
    def mine(numbers, texts):
        steps = (StandardScaler(), numbers), (OneHotEncoder(), texts)
        learner = make_pipeline(make_column_transformer(*steps), LogisticRegression(tol=1e-8))
        return quick(LEAKY, learners=[{"mine": learner}], **options).model.predict_proba(PLAIN)

    named = mine(["age", "refund"], ["postcode", "status"])
    assert named == pytest.approx(mine(["age"], ["postcode"]), abs=1e-3)


@pytest.mark.parametrize("distance", [1.8, 2.3])
def test_an_honest_rating_stays_but_not_a_code_for_the_outcome(distance):
    rng = np.random.default_rng(0)
    y = rng.random(5000) < 0.4
    rating = np.round(distance * y + rng.normal(size=5000))
    stage = np.where(
        y & (rng.random(5000) < 0.6), rng.integers(4, 6, 5000), rng.integers(0, 4, 5000)
    )
    assert leaks(quick({"rating": rating, "stage": stage, "y": y}, "y")) == ["stage"]


@pytest.mark.parametrize("distance", [1.8, 2.2, 2.6])  # AUCs of 0.90, 0.94 and 0.967
def test_a_strong_honest_column_stays(distance):
    table = customers(2000).drop(columns="joined")
    marker = distance * (table.bought == "yes") + np.random.default_rng(1).normal(size=2000)
    assert "marker" in quick(table.assign(marker=marker)).model.columns


@pytest.mark.parametrize("options", [{}, {"folds": 2}])
def test_the_verdict_gives_the_auc_without_a_dominant_column(options):
    minutes = 2.2 * YES + np.random.default_rng(1).normal(size=400)
    table = PLAIN.assign(minutes=minutes).drop(columns="age")
    run = quick(table, **options)
    without = quick(table, ignore="minutes", **options).evaluation.best.auc.value
    found = run.evaluation.to_dict()["training"]["dominant"]
    assert found == {"column": "minutes", "auc_without": pytest.approx(without)}
    verdict = run.evaluation.to_text().split("\n\n")[0]
    assert f"{without:.3f}" in verdict
