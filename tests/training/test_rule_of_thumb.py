"""The best rule on one column, and the learning curve."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import outroll

MONEY = {"earns": 35, "costs": 10}


def shop(log_odds, rows=2400, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "orders": rng.poisson(2.5, rows),
            "age": rng.normal(45, 12, rows).round(),
            "region": rng.choice(["North", "South", "East", "West", "Isles"], rows),
            "code": rng.choice([f"k{number}" for number in range(120)], rows),
            "income": np.where(rng.random(rows) < 0.3, np.nan, rng.gamma(5, 10, rows)),
        }
    )
    table["bought"] = rng.random(rows) < expit(log_odds(table))
    return table[: rows * 2 // 3], table[rows * 2 // 3 :]


def trained(past, new, **options):
    return outroll.train(past, "bought", test=new, **{"learners": "logistic"} | options).evaluation


def most_by_one_cut(table, columns, stakes):
    """Brute force."""
    cuts = [
        (sign * table[name], cut)
        for name in columns
        for sign in (1, -1)
        for cut in np.unique(sign * table[name])
    ]
    return max(stakes[keys >= cut].sum() for keys, cut in cuts)


def test_a_cut_and_its_figures_equal_brute_force():
    past, new = shop(lambda t: 0.9 * t.orders - 3.5)
    evaluation = trained(past, new, **MONEY)
    rule = evaluation.training.rule
    least = int(re.fullmatch(r"'orders' is (\d) or more", rule.words)[1])
    stakes = 35 * past.bought - 10
    assert stakes[past.orders >= least].sum() == most_by_one_cut(past, ["orders", "age"], stakes)
    assert rule.profit.value == (35 * new.bought - 10)[new.orders >= least].sum()
    assert rule.auc.value == pytest.approx(roc_auc_score(new.bought, new.orders))
    assert rule.auc_difference.value == pytest.approx(evaluation.best.auc.value - rule.auc.value)
    assert rule.profit_difference.value == evaluation.best.money.profit.value - rule.profit.value
    assert rule.verdict != "model" and rule.words in " ".join(str(evaluation).split())


@pytest.mark.parametrize(
    ("log_odds", "words", "flags"),
    [
        (lambda t: 4 * (t.age < 35) - 3, "'age' is under 35", lambda t: t.age < 35),
        (lambda t: 4 * t.income.isna() - 3, "'income' is empty", lambda t: t.income.isna()),
        (lambda t: 4 * t.income.notna() - 3, "'income' is not empty", lambda t: t.income.notna()),
        (
            lambda t: 3 * (t.region == "East") + 5 * (t.region == "Isles") - 3,
            "'region' is 'Isles' or 'East'",
            lambda t: t.region.isin(["East", "Isles"]),
        ),
        (lambda t: 0 * t.age - 4, "nobody", lambda t: t.age < -99),
        (lambda t: 0 * t.age + 2.5, "everybody", lambda t: t.age > -99),
    ],
)
def test_the_words_flag_just_the_rows_that_were_judged(log_odds, words, flags):
    past, new = shop(log_odds)
    rule = trained(
        past, new, ignore="code", keep=["income", "age", "region"], **MONEY
    ).training.rule
    assert (rule.words, rule.profit.value) == (words, (35 * new.bought - 10)[flags(new)].sum())


def test_a_column_of_many_values_does_not_win_by_luck():
    assert trained(*shop(lambda t: 0.3 * t.orders - 1.5)).training.rule.column == "orders"


def test_a_budget_holds_for_the_rule_too():
    past, new = shop(lambda t: 0.1 * t.age - 5)
    assert 0.05 < trained(past, new, threshold="top=10%", **MONEY).training.rule.flagged < 0.13


@pytest.mark.parametrize(
    ("log_odds", "verdict"),
    [
        (lambda t: 0.8 * t.orders + 0.1 * t.age + 2 * (t.region == "East") - 7.5, "model"),
        (lambda t: 8 * (t.age >= 55) - 4, "undecided"),
    ],
)
def test_the_gate_follows_the_verdict(log_odds, verdict):
    evaluation = trained(*shop(log_odds), require="better-than-rule", keep="age", ignore="code")
    assert (evaluation.training.rule.verdict, evaluation.passed) == (verdict, verdict == "model")


def test_with_folds_no_row_is_judged_by_a_rule_that_saw_it():
    past, _ = shop(lambda t: 0 * t.age, rows=450)
    rule = outroll.train(past, "bought", learners="logistic", folds=5).evaluation.training.rule
    assert rule.auc.low < 0.5 < rule.auc.high


def test_the_rule_on_cdnow_equals_brute_force(shared):
    path = shared / "data/campaigns/cdnow_panel.csv"
    options = {"learners": "logistic", "earns": 35, "costs": 5}
    rule = outroll.train(path, "buys", **options).evaluation.training.rule
    table = pd.read_csv(path)
    is_last = table.snapshot_date == table.snapshot_date.max()
    past, new = table[~is_last], table[is_last]
    cut = float(re.fullmatch(r"'recency' is under (\d+)", rule.words)[1])
    stakes, columns = 35 * past.buys - 5, ["recency", "tenure", "orders", "orders_last_q"]
    assert stakes[past.recency < cut].sum() == most_by_one_cut(past, columns, stakes)
    assert rule.profit.value == (35 * new.buys - 5)[new.recency < cut].sum()
    assert rule.auc.value == pytest.approx(roc_auc_score(new.buys, -new.recency))


def test_the_learning_curve_rises_only_while_there_is_more_to_learn():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30, 3000))
    table = {f"x{number}": column for number, column in enumerate(x)}
    for log_odds, verdict in (x.sum(axis=0), "rising"), (8.0 * (x[0] > 0) - 4, "level"):
        data = table | {"y": rng.random(3000) < expit(log_odds)}
        training = outroll.train(data, "y", learners="logistic", keep="x0").evaluation.training
        assert [point.rows for point in training.learning_curve] == pytest.approx(
            [262, 525, 1050, 2100], abs=3
        )
        assert training.more_rows.verdict == verdict
