"""The compact model that stands in for one that SQL cannot hold."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import jaccard_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB

import outroll
from outroll import export
from outroll.machine import threads
from outroll.model.features import DateFeature, NumberFeature
from outroll.model.sql.reach import can_spell
from tests.messages.checks import refused
from tests.sql import engines
from tests.training.samples import customers, quick, trained

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def train(rows, **options):
    return outroll.train(rows, "bought", learners="ensemble", effort="quick", **options)


def train_own(rows, **options):
    """A learner of the user's own is quick, and just as far beyond SQL."""
    return quick(rows, learners=[{"bayes": GaussianNB()}], **options)


def in_sql(model, rows):
    exported = export(model, dialect="duckdb", table="customers")
    result = dict(engines.in_duckdb(exported.sql, pa.Table.from_pandas(rows[model.columns])))
    return exported, np.array(result["probability"]), np.array(result["label"]) == "yes"


@cache
def by_a_test_table():
    return train(customers(600), test=customers(600, seed=1), threshold="f1").model


@pytest.mark.simulation
def test_its_sql_has_the_auc_that_is_stated_and_flags_as_many(tmp_path):
    model, test = outroll.load(by_a_test_table().save(tmp_path / "m.outroll")), customers(600, 1)
    exported, probabilities, flagged = in_sql(model, test)
    assert np.array_equal(probabilities, in_sql(by_a_test_table(), test)[1])
    truth = test["bought"] == "yes"
    assert not exported.exact
    assert exported.auc == pytest.approx(roc_auc_score(truth, probabilities))
    assert exported.model_auc == pytest.approx(roc_auc_score(truth, model.predict_proba(test)))
    assert exported.auc > exported.model_auc - 0.03
    assert all(f"{auc:.4f}" in exported.sql for auc in (exported.auc, exported.model_auc))
    assert exported.threshold != model.threshold
    assert np.array_equal(flagged, probabilities >= exported.threshold)
    shared = jaccard_score(flagged, model.predict(test) == "yes")
    assert exported.disagreement == pytest.approx(1 - shared) and shared < 1
    assert "--learner boosted-trees" in " ".join(exported.sql.replace("\n--", "").split())
    assert flagged.mean() == pytest.approx((model.predict(test) == "yes").mean(), abs=0.05)


@pytest.mark.simulation
def test_neither_the_held_out_rows_nor_the_cores_change_it(monkeypatch):
    by_a_test_table()
    monkeypatch.setattr(threads, "visible_cores", lambda: 1)
    other = train(customers(600), test=customers(600, seed=2), threshold="f1").model
    first, second = (in_sql(one, customers(50, 3)) for one in (by_a_test_table(), other))
    assert first[0].threshold == second[0].threshold and np.array_equal(first[1], second[1])
    assert first[0].auc != second[0].auc


@pytest.mark.simulation
def test_one_that_loses_half_the_lead_over_dice_is_refused():
    model = by_a_test_table()
    lead = model.held_out["auc"]["value"] - 0.5

    def keeping(share):
        companion = replace(model._scorer.companion, auc=0.5 + share * lead)
        weaker = replace(model, _scorer=replace(model._scorer, companion=companion))
        return export(weaker, dialect="sqlite", table="t")

    assert not keeping(0.51).exact
    with refused("not-in-sql.weak"):
        keeping(0.49)
    assert export(trained("boosted-trees").model, dialect="sqlite", table="t").disagreement == 0


def noise(rows=500):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 5)), columns=list("abcde"))
    return frame.assign(bought=rng.choice(["yes", "no"], rows))


@pytest.mark.simulation
@pytest.mark.parametrize("options", [{"folds": 3}, {"refit": True}])
def test_one_that_is_fitted_to_all_rows_is_not_judged_on_them(options):
    rows = noise()
    exported, probabilities, _ = in_sql(train_own(rows, **options).model, rows)
    seen = np.array_split(np.arange(len(rows)), 2)
    assert all(roc_auc_score(rows["bought"][at] == "yes", probabilities[at]) > 0.95 for at in seen)
    assert exported.auc < 0.6


@pytest.mark.simulation
def test_weights_calibration_and_a_stated_threshold_reach_it():
    rows = noise(4000).assign(w=lambda rows: np.where(rows["bought"] == "yes", 1, 4))
    run = train_own(rows, weight="w", calibrate=True, threshold=0.25)
    exported, probabilities, _ = in_sql(run.model, noise(4500)[4000:])
    assert probabilities.mean() == pytest.approx(0.2, abs=0.04) and exported.threshold == 0.25


@pytest.mark.simulation
def test_in_time_it_has_the_level_of_the_latest_rows():
    rows, rng = noise(1500), np.random.default_rng(1)
    rows["month"] = np.repeat(pd.date_range("2024-01-01", periods=12, freq="MS"), 125)
    chance = np.where(rows.index < 1125, 0.1, 0.5) * np.where(rows["a"] > 0, 1.5, 0.5)
    rows["bought"] = np.where(rng.random(1500) < chance, "yes", "no")
    model = train_own(rows, split_by="month").model
    later = noise(2000)[1500:].assign(month=pd.Timestamp("2025-01-01"))
    assert model.held_out["refitted"]
    assert in_sql(model, later)[1].mean() == pytest.approx(
        model.predict_proba(later).mean(), abs=0.05
    )


def test_it_leaves_out_what_sql_cannot_compute(monkeypatch):
    assert not can_spell(type("Text", (), {"kind": "text"}))
    model = trained("logistic").model
    assert model._scorer.companion is None

    class Unknown(NumberFeature):
        kind = "unknown"

    alone = replace(model._scorer, features=(Unknown("notes", 0, 1, None),))
    with refused("not-in-sql.columns", columns=["notes"]):
        export(replace(model, _scorer=alone), dialect="sqlite", table="t")

    rows = customers()
    for module in (
        "outroll.model.sql.reach",
        "outroll.model.sql.script",
        "outroll.training.companion",
    ):
        monkeypatch.setattr(f"{module}.can_spell", lambda one: not isinstance(one, DateFeature))
    exported = export(quick(rows).model, dialect="sqlite", table="t")
    assert (exported.exact, exported.unusable_columns) == (False, ["joined"])
    assert "age" in exported.columns and "joined" not in exported.columns
