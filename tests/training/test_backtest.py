"""Successive periods, and intervals that hold for one more of them."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from outroll.evaluation.trained.drift import METHOD, variance_between
from outroll.report.content.wording import best_model_verdict
from tests.retraining.samples import dated, shop
from tests.training.commands import run_command

MONEY = {"value": "tp=30,fp=-10", "threshold": "profit"}


def months(slopes, levels=-1.0, each=300, seed=0):
    """Ten months, in which `x` has these slopes. `price` rises with time and tells nothing."""
    rng, month = np.random.default_rng(seed), np.repeat(np.arange(10), each)
    x, price = rng.normal(size=(2, len(month)))
    leaning = np.broadcast_to(slopes, 10)[month] * x + np.broadcast_to(levels, 10)[month]
    bought = rng.random(len(x)) < 1 / (1 + np.exp(-leaning))
    day = (np.datetime64("2024-01") + month).astype("M8[D]")
    return pd.DataFrame({"day": day, "x": x, "price": month + price / 4, "bought": bought})


def trained(table, **options):
    return outroll.train(table, "bought", **{"learners": "logistic", "split_by": "day"} | options)


def as_if_steady(run, **options):
    """The same held-out scores, judged as rows that have no time."""
    scored, best = run.saved.with_suffix(".csv"), run.evaluation.best
    return outroll.evaluate(
        "bought", "Scored Probabilities", data=scored, threshold=best.threshold, **options
    ).best


@pytest.fixture
def files(tmp_path):
    return {"save": tmp_path / "m.outroll", "scored": tmp_path / "m.csv"}


def test_equal_periods_leave_their_sample_variance_less_their_own():
    values, own = np.array([0.6, 0.7, 0.65, 0.8]), np.array([1, 2, 3, 2]) / 1000
    expected = values.var(ddof=1) - own.mean()
    assert variance_between(values, own, np.ones(4)) == pytest.approx(expected)
    assert variance_between(values, 10 * own, np.ones(4)) == 0


def test_each_period_is_judged_by_a_model_of_the_earlier_ones():
    table = months([3] * 9 + [-3])
    periods = trained(table).evaluation.to_dict()["training"]["backtest"]
    assert [one["period"] for one in periods] == [f"2024-{m:02}-01" for m in range(4, 11)]
    for one in periods:
        own = table[table.day == one["period"]]
        assert (one["rows"], one["positives"]) == (len(own), own.bought.sum())
        assert one["auc"]["value"] == pytest.approx(roc_auc_score(own.bought, own.x), abs=0.04)


def test_without_time_there_is_no_backtest():
    evaluation = trained(months(1).drop(columns="day"), split_by=None).evaluation
    assert evaluation.to_dict()["training"]["backtest"] == []
    assert METHOD not in evaluation.best.auc.method


@pytest.mark.parametrize(
    ("day", "last"),
    [
        (np.arange(3000) // 100, "day 27 to 29"),
        (pd.date_range("2024-05-01", periods=3000, freq="h"), "2024-08-21 to 2024-09-02"),
        (
            pd.date_range("2024-05-01", periods=3000, freq="10s"),
            "2024-05-01 07:30 to 2024-05-01 08:19",
        ),
    ],
    ids=["numbers", "days", "minutes"],
)
def test_periods_are_named_by_their_ends(day, last):
    assert trained(months(1).assign(day=day)).evaluation.training.backtest[-1].period == last


def test_a_relation_that_comes_and_goes_is_not_better_than_dice(files):
    run = trained(months([2, 2, 2, 2, -1, 2, -1, 2, -1, 2]), **files)
    best, plain = run.evaluation.best, as_if_steady(run)
    assert plain.dice.verdict == "better" and best.auc.value == pytest.approx(plain.auc.value)
    assert best.dice.verdict == "undecided" and best.auc.low < 0.5 and best.dice.p_value > 0.05
    assert METHOD in best.auc.method and best.dice.rows_needed is None
    # A check compares one period with another, so it goes by the rows alone.
    checked = outroll.check(run.saved, months(2, seed=1)).performance
    assert checked.reference_auc.low == pytest.approx(plain.auc.low)


def test_a_steady_table_keeps_its_verdicts(files):
    run = trained(months(1.2), **MONEY, **files)
    best, plain = run.evaluation.best, as_if_steady(run)
    assert (best.dice.verdict, best.money.verdict) == ("better", "worth it")
    assert best.auc.high - best.auc.low < 1.5 * (plain.auc.high - plain.auc.low)


def test_a_rate_that_swings_unsettles_the_gain_and_not_the_ranking(files):
    money = {"value": "tp=20,fp=-10", "threshold": 0.33}
    run = trained(months(1.2, [-2.5, 0.5] * 5, 1000), **money, ignore="price", **files)
    best = run.evaluation.best
    assert as_if_steady(run, value=money["value"]).money.verdict == "worth it"
    assert (best.dice.verdict, best.money.verdict) == ("better", "undecided")
    assert best.money.gain.low < 0 and best.money.rows_needed is None


def test_telling_good_months_from_bad_ones_is_no_skill(files):
    table = months(0, np.linspace(-5, 2, 10), each=1000)
    run = trained(table, value="tp=10,fp=-10", threshold=0.7, **files)
    assert as_if_steady(run).dice.verdict == "better"
    assert run.evaluation.best.dice.verdict == "undecided"
    assert run.evaluation.best.money.verdict != "worth it"


def test_nor_does_it_beat_dice_that_flag_as_many():
    table = months(0, [-3, -3, -3, -3, 1, -3, 1, -3, 1, -3], each=1000)
    table["price"] = table.groupby("day").bought.transform("mean").round(1) + table.x / 50
    best = trained(table, value="tp=10,fp=-10", threshold="top=30%").evaluation.best
    assert best.money.gain.value > 2000 and best.money.verdict == "undecided"


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.1}, {"folds": 3}], ids=str)
def test_a_period_of_one_class_has_no_auc(options):
    table = months(1.5).assign(w=np.arange(3000) % 3 + 1, worth=np.arange(3000) % 40 + 10)
    table = table.drop(columns="price")
    table.loc[table.day == "2024-05-01", "bought"] = False
    run = trained(table, weight="w", value="tp=worth,fp=-10", threshold="profit", **options)
    aucs = {one.period: one.auc.value for one in run.evaluation.training.backtest}
    assert aucs.pop("2024-05-01") is None and min(aucs.values()) > 0.7
    assert run.evaluation.best.dice.verdict == "better"
    assert METHOD in run.evaluation.best.money.gain.method
    json.dumps(run.evaluation.to_dict(), allow_nan=False)


@pytest.mark.parametrize("dates", [2, 4])
def test_a_panel_has_a_period_for_each_date_but_the_first(dates):
    table = months(1.5)[: 300 * dates].assign(customer_id=np.arange(300 * dates) % 300)
    evaluation = trained(table, cluster="customer_id", **MONEY).evaluation
    periods = evaluation.training.backtest
    assert [one.rows for one in periods] == [300] * (dates - 1)
    assert all(one.auc.method.startswith("Obuchowski") for one in periods)
    assert evaluation.best.dice.verdict == "better"
    assert (METHOD in evaluation.best.auc.method) == (dates > 2)


@pytest.mark.process
def test_the_full_text_and_the_page_list_the_periods(tmp_path, capsys):
    months(1).to_csv(tmp_path / "t.csv", index=False)
    flags = "--label", "bought", "--learner", "logistic", "--split-by", "day", "--full"
    page = tmp_path / "r.html"
    _, out, _ = run_command(capsys, "train", str(tmp_path / "t.csv"), *flags, "--report", str(page))
    card = page.read_text().partition('id="backtest"')[2].partition("</table>")[0]
    assert card.count("<circle") == 7
    assert all(f"2024-{m:02}-01" in text for m in range(4, 11) for text in (out, card))


def test_the_best_learner_is_named_for_the_held_out_period_alone():
    learners = ["logistic", "tree"]
    in_time, at_random = (
        outroll.train(table, "bought", learners=learners, effort="quick").evaluation
        for table in (dated(shop(3000), "2024-01-01", 700), shop(3000))
    )
    assert best_model_verdict(in_time).detail.endswith("'tree' in the held-out period.")
    assert best_model_verdict(at_random).detail.endswith("ahead of 'tree'.")
