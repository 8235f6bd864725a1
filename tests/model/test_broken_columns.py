"""No list comes from a rescaled, translated or emptied column. Other customers get theirs."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.model.call_list import scoring
from tests.messages.checks import refused
from tests.tables import sheets

SAVED = Path(__file__).parent / "saved"


def shop(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "income": rng.lognormal(10.8, 0.5, rows).round(-2),
            "share": rng.random(rows).round(2),
            "usage": rng.integers(0, 101, rows),
            "arrears": (rng.lognormal(5, 1, rows) * (rng.random(rows) < 0.2)).round(2),
            "fever": rng.normal(37.2, 0.7, rows).round(1),
            "idle_days": rng.integers(1, 400, rows),
            "member": rng.integers(0, 2, rows),
            "tenure": np.ceil(72 * rng.beta(0.5, 0.6, rows)),
            "paperless": rng.choice(["No", "No", "Yes"], rows),
            "region": rng.choice(["Nord", "Süd", "Ost", "West"], rows),
            "noise": rng.random(rows).round(3),
        }
    )
    measured = table.drop(columns=["paperless", "region", "noise"])
    odds = ((measured - measured.mean()) / measured.std()).sum(axis=1) * 0.7
    odds += 1.6 * table.region.isin(["Nord", "Ost"]) + 1.6 * (table.paperless == "Yes") - 2
    return table.assign(bought=rng.random(rows) < 1 / (1 + np.exp(-odds)))


@cache
def model_of(learner="logistic"):
    table = shop()
    table.loc[:4, "income"] = np.nan
    return outroll.train(table, "bought", learners=learner).model


def new(rows=400):
    return shop(rows, seed=1).drop(columns="bought")


def codes(findings):
    return {finding.code for finding in findings}


BROKEN = {
    "percent for a share": ("share", lambda share: share * 100),
    "a share for percent": ("usage", lambda usage: usage / 100),
    "a percent sign": ("usage", lambda usage: usage.astype(str) + "%"),
    "thousands": ("income", lambda income: (income / 1000).round()),
    "by the month": ("income", lambda income: income / 12),
    "cents among zeros": ("arrears", lambda arrears: arrears * 100),
    "debts below zero": ("arrears", lambda arrears: -arrears),
    "Fahrenheit": ("fever", lambda fever: fever * 1.8 + 32),
    "the year of birth": ("age", lambda age: 2026 - age),
    "standardised": ("age", lambda age: (age - age.mean()) / age.std()),
    "years for months": ("tenure", lambda tenure: tenure // 12),
    "years, with a decimal": ("tenure", lambda tenure: (tenure / 12).round(1)),
    "zeros, where a few were": ("usage", lambda usage: usage * 0),
    "one of two words translated": ("paperless", lambda said: said.replace("Yes", "Sí")),
    "zeros for gaps": ("income", lambda income: income * 0),
    "a code for gaps": ("age", lambda age: age * 0 - 9999),
    "yes as 2": ("member", lambda member: member * 0 + 2),
    "emptied": ("age", lambda age: age * np.nan),
    "emptied, after a few gaps": ("income", lambda income: income * np.nan),
    "mostly emptied": ("region", lambda region: region.where(region.index % 3 == 0)),
    "translated": (
        "region",
        lambda region: region.replace({"Nord": "North", "Süd": "South", "Ost": "East"}),
    ),
}


@pytest.mark.parametrize("learner", ["logistic", "boosted-trees"])
@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_column_is_refused_by_name_until_anyway(tmp_path, case, learner):
    (column, change), model, out = BROKEN[case], model_of(learner), tmp_path / "list.csv"
    rows = new().assign(**{column: lambda table: change(table[column])})
    out.write_text("a,b\n1,2\n")
    with refused("broken-table", ("anyway", True), column=column):
        model.score(rows, out)
    assert out.read_text() == "a,b\n1,2\n" and list(tmp_path.iterdir()) == [out]
    findings = model.score(rows, out, anyway=True)
    [broken] = [one for one in findings if one.code == "broken-column"]
    assert broken.fields["column"] == column and len(pd.read_csv(out)) == len(rows)


@pytest.mark.parametrize(
    ("column", "times", "factor"),
    [
        ("share", 100, 100),
        ("arrears", 100, 100),
        ("usage", 0.01, 100),
        ("income", 0.001, 1000),
        ("income", 1 / 12, 12),
        ("income", 40, None),
        ("arrears", -1, None),
    ],
)
def test_a_usual_change_of_unit_is_named(column, times, factor):
    with refused("broken-table", factor=factor, is_larger=factor and times > 1):
        model_of("logistic").score(new().assign(**{column: new()[column] * times}))


DIFFERENT = {
    "the same": lambda t: t,
    "older": lambda t: t.assign(age=t.age + 35),
    "richer": lambda t: t.assign(income=t.income * 1.8),
    "the richest": lambda t: t.nlargest(len(t) // 50, "income"),
    "the poorest": lambda t: t.nsmallest(len(t) // 50, "income"),
    "the deepest in debt": lambda t: t.nlargest(len(t) // 100, "arrears"),
    "without debts": lambda t: t[t.arrears == 0],
    "this week's buyers": lambda t: t[t.idle_days <= 7],
    "new customers": lambda t: t[t.tenure <= 6],
    "the longest idle, a quarter on": lambda t: t.assign(
        idle_days=t.idle_days.where(t.index % 3 == 0, 400 + t.index % 90)
    ),
    "a year on": lambda t: t.assign(idle_days=t.idle_days + 365),
    "one region": lambda t: t[t.region == "Süd"],
    "a new region": lambda t: t.assign(region=t.region.replace("Süd", "Mitte")),
    "some gaps": lambda t: t.assign(age=t.age.where(t.index % 3 > 0)),
    "an idle column emptied": lambda t: t.assign(noise=np.nan),
}


@pytest.mark.parametrize("case", DIFFERENT)
def test_customers_who_merely_differ_get_their_list(tmp_path, case):
    rows = DIFFERENT[case](new(3000))
    assert len(rows) > 20
    assert "broken-column" not in codes(model_of().score(rows, tmp_path / "list.csv"))


@pytest.mark.parametrize("case", ["older", "one region", "new customers", "the same"])
def test_and_are_told_that_they_differ(tmp_path, case):
    findings = model_of().score(DIFFERENT[case](new(3000)), tmp_path / "list.csv")
    assert ("other-customers" in codes(findings)) == (case != "the same")


@pytest.mark.parametrize(
    ("old", "label", "later", "group"),
    [
        ("campaigns/cdnow_panel", "buys", "campaigns/cdnow_next", "orders > 0"),
        ("campaigns/cdnow_panel", "buys", "campaigns/cdnow_next", "orders >= 10"),
        ("campaigns/cdnow_panel", "buys", "campaigns/cdnow_next", "revenue > 500"),
        ("campaigns/bank_past", "deposit", "campaigns/bank_later", "age > 0"),
        ("tables/hmeq", "BAD", "tables/hmeq", "VALUE > 300000"),
        ("tables/telco_churn", "Churn", "tables/telco_churn", "0 < tenure <= 6"),
        ("tables/telco_churn", "Churn", "tables/telco_churn", "0 < tenure <= 2"),
    ],
)
def test_real_groups_and_later_quarters_get_their_list(shared, tmp_path, old, label, later, group):
    model = outroll.train(shared / f"data/{old}.csv", label, learners="logistic").model
    rows = pd.read_csv(shared / f"data/{later}.csv").query(group)
    assert "broken-column" not in codes(model.score(rows, tmp_path / "list.csv"))


def test_a_list_repeats_what_training_warned_of(tmp_path):
    noise = shop().assign(bought=np.random.default_rng(2).random(1500) < 0.1)
    run = outroll.train(
        noise, "bought", learners="logistic", require="auc>0.9", save=tmp_path / "m"
    )
    model, out = outroll.load(run.saved), tmp_path / "list.xlsx"
    told = {"model-rejected", "no-better-than-dice", "nothing-flagged"}
    assert codes(model.score(new(), out)) >= told <= set(sheets.facts(out))
    assert "nothing-flagged" not in codes(model.score(new(), out, threshold=0.1))


def test_a_column_that_told_nothing_is_refused_once_it_swamps_the_others():
    with refused("broken-table", column="noise"):
        model_of().score(new().assign(noise=lambda table: table.noise * 1e4))


def test_columns_that_matter_only_together_are_refused():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(3000, 60))).add_prefix("x")
    bought = table.sum(axis=1) + rng.normal(size=3000) * 3 > 0
    model = outroll.train(table.assign(y=bought), "y", learners="logistic").model
    with pytest.warns(UserWarning, match="new-gaps"):
        model.score(table.assign(x0=np.nan))
    with refused("broken-table", "anyway"):
        model.score(table.assign(**{f"x{n}": np.nan for n in range(30)}))


@pytest.mark.parametrize(
    ("case", "code"),
    [
        ("percent for a share", "out-of-range"),
        ("a share for percent", "shifted-column"),
        ("a percent sign", "shifted-column"),
        ("emptied, after a few gaps", "new-gaps"),
    ],
)
@pytest.mark.parametrize("rows", [1, 10])
def test_a_few_rows_get_the_finding(tmp_path, case, code, rows):
    column, change = BROKEN[case]
    few = new()[:rows].assign(**{column: lambda table: change(table[column])})
    assert codes(model_of().score(few, tmp_path / "list.csv")) == {code}


@pytest.mark.parametrize("options", [{}, {"top": 10, "reasons": 2}])
@pytest.mark.parametrize("name", ["list.csv", "list.xlsx", "list.parquet"])
def test_all_batches_count_and_nothing_is_written(tmp_path, monkeypatch, name, options):
    monkeypatch.setattr(scoring, "batch_rows", lambda _: 300)
    rows = new(6000)
    rows.loc[2500:, "share"] *= 100
    with refused("broken-table", column="share", high_value="1", new_high_value="100"):
        model_of().score(rows, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["logistic", "ensemble"])
def test_models_of_earlier_formats_refuse_too(name):
    model, rows = outroll.load(SAVED / f"{name}.outroll"), pd.read_csv(SAVED / "rows.csv")
    for age in rows.age * 365, rows.age / 100, np.nan:
        with refused("broken-table", column="age"):
            model.score(rows.assign(age=age), value="tp=1")


def test_probabilities_and_checks_warn_of_it():
    rows = new().assign(usage=lambda table: table.usage / 100)
    with pytest.warns(UserWarning) as caught:
        model_of().predict_proba(rows)
    assert str(caught[0].message).startswith("broken-column")
    [found] = [f for f in outroll.check(model_of(), rows).findings if f.code == "broken-column"]
    assert found.severity == "warning"


@pytest.mark.parametrize(
    ("old", "label", "broken", "column"),
    [
        ("shop/plain", "Bought", "shop/new_percent", "Share"),
        ("shop/plain", "Bought", "shop/new_english", "Region"),
        ("shop/plain", "Bought", "shop/new_empty", "Income"),
        ("shop/three_gaps", "Bought", "shop/new_empty", "Income"),
        ("scoring/percent_old", "bought", "scoring/percent_sign", "utilisation"),
        ("checking/arrears_old", "bought", "checking/arrears_cents", "arrears"),
    ],
)
def test_the_shared_cases_are_refused(shared, tmp_path, old, label, broken, column):
    model = outroll.train(shared / f"cases/{old}.csv", label, learners="logistic").model
    with refused("broken-table", column=column):
        model.score(shared / f"cases/{broken}.csv", tmp_path / "list.csv")
