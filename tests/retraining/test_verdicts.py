"""What `retrain` says, and that its figures are those of brute force."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from benchmarks.coverage.retraining import examine
from outroll import Estimate
from outroll.training.retraining.leads import over_periods
from outroll.training.retraining.verdict import Contender, Reason, reason_for, verdict_for
from tests.retraining.samples import changed, codes, dated, live, shop, trained

UP, DOWN, OPEN = Estimate(0.1, 0.05, 0.2), Estimate(-0.1, -0.2, -0.05), Estimate(0.0, -0.1, 0.1)
TIGHT = Estimate(0.0, -0.005, 0.005)
LIVE = Contender("logistic", 0.5, Estimate(0.8, 0.7, 0.9), 0.2, Estimate(1.0))


@pytest.mark.parametrize(
    ("auc", "profit", "doubt", "verdict"),
    [
        (UP, None, None, "replace"),
        (UP, OPEN, None, "replace"),
        (OPEN, UP, None, "replace"),
        (UP, DOWN, None, "undecided"),
        (DOWN, UP, None, "undecided"),
        (DOWN, OPEN, None, "keep"),
        (OPEN, DOWN, None, "keep"),
        (OPEN, None, None, "undecided"),
        (TIGHT, TIGHT, None, "keep"),
        (TIGHT, OPEN, None, "undecided"),
        (Estimate(0.0), None, None, "undecided"),
        (UP, UP, Reason.NOT_BETTER_THAN_DICE, "undecided"),
        (DOWN, DOWN, Reason.NOT_BETTER_THAN_DICE, "keep"),
        (UP, UP, Reason.CHALLENGER_FLATTERED, "undecided"),
        (UP, UP, Reason.LIVE_FLATTERED, "replace"),
        (DOWN, DOWN, Reason.LIVE_FLATTERED, "undecided"),
    ],
)
def test_the_verdict_follows_from_both_leads_and_the_doubts(auc, profit, doubt, verdict):
    assert verdict_for(reason_for(auc, profit, LIVE, [doubt])) == verdict


def test_a_model_is_not_confirmed_where_neither_is_better_than_dice():
    lost = replace(LIVE, auc=Estimate(0.51, 0.48, 0.54))
    assert verdict_for(reason_for(TIGHT, None, lost, [Reason.NOT_BETTER_THAN_DICE])) == "undecided"


def test_the_figures_are_those_of_brute_force_at_each_model_s_own_threshold():
    money = {"value": "tp=10,fp=-3", "threshold": "profit"}
    old, new = trained(shop(), **money), dated(changed(4000), "2024-01-01", 10)
    new["date"] = np.where(new.index < 2800, "2024-01-01", "2024-02-01")
    found = outroll.retrain(old, new)

    known, judged = new[:2800], new[2800:]
    rival = trained(known.drop(columns="date"), refit=True, **money)
    bought = judged.bought == "yes"
    aucs, profits = np.array(
        [
            (roc_auc_score(bought, p), np.where(bought, 10, -3)[p >= model.threshold].sum())
            for model in (rival, old)
            for p in [model.predict_proba(judged)]
        ]
    ).T
    assert (found.verdict, found.design.kind, found.rows.judged) == ("replace", "time", 1200)
    assert rival.threshold != old.threshold
    assert [found.challenger.auc.value, found.live.auc.value] == pytest.approx(aucs)
    assert found.auc_difference.value == pytest.approx(aucs[0] - aucs[1])
    assert found.profit_difference.value == pytest.approx(profits[0] - profits[1])
    assert found.live.profit.value == pytest.approx(profits[1])
    assert found.without_model.profit == max(np.where(bought, 10, -3).sum(), 0)
    assert found.model is found.run.model and found.rows.fitted == 4000

    document = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert (document["schema"], document["verdict"]) == (1, "replace")
    for key in "auc_difference", "profit_difference":
        assert {"value", "low", "high", "method"} <= document[key].keys()
    assert f"{aucs[0]:.3f}" in str(found)


def test_an_unchanged_model_stays():
    found = outroll.retrain(live(), shop(2500, seed=1), require="replace")
    assert (found.verdict, found.passed, found.profit_difference) == ("keep", False, None)
    assert found.model is live()


def test_a_tie_is_undecided_where_the_earlier_rows_might_have_broken_it():
    assert reason_for(TIGHT, None, LIVE, []) == "no-gain"
    assert verdict_for(reason_for(TIGHT, None, LIVE, [Reason.NEW_ROWS_ALONE])) == "undecided"


def test_a_challenger_that_lacked_the_earlier_rows_does_not_speak_against_training_again():
    earlier, new = shop(3000), shop(150, seed=1)
    model = trained(earlier)
    alone, joined = (outroll.retrain(model, new, earlier=rows) for rows in (None, earlier))
    assert alone.verdict != "replace" and "`earlier`" in alone.to_text()
    assert "only the new rows" in " ".join(alone.to_text().split())
    assert "new-rows-alone" in alone.to_dict()["reason"]
    assert "only the new rows" not in " ".join(joined.to_text().split())
    assert joined.auc_difference.low > alone.auc_difference.low


def test_a_challenger_of_shuffled_outcomes_replaces_nothing_even_if_it_earns_more():
    old = trained(shop(), value="tp=1,fp=-5", threshold="profit")
    found = outroll.retrain(old, shop(seed=1, cause=None))
    assert found.profit_difference.low > 0
    assert (found.verdict, found.reason) == ("undecided", "not-better-than-dice")


def test_a_better_ranking_that_earns_less_is_undecided_and_the_remedy_settles_it():
    old, new = trained(shop(), value="tp=10,fp=-1", threshold=0.05), changed()
    found = outroll.retrain(old, new, threshold=0.9)
    assert (found.verdict, found.reason) == ("undecided", "ranks-better-earns-less")
    assert outroll.retrain(old, new, threshold="profit").verdict == "replace"


@pytest.mark.simulation
def test_the_challenger_must_meet_what_the_model_had_to():
    old = replace(live(), settings=live().settings | {"require": ["auc.low>=0.97"]})
    found = outroll.retrain(old, changed())
    assert (found.verdict, found.reason) == ("undecided", "requirement")
    assert "model-rejected" in codes(found)


@pytest.mark.parametrize("fault", ["broken-column", "classes-swapped"])
def test_a_broken_export_replaces_nothing_unless_she_says_so(fault):
    old, new = trained(shop(shift=-2)), shop(seed=1, shift=-2)
    if fault == "broken-column":
        new = changed().assign(age=lambda table: 1000 + 100 * table.age)
    else:
        new["bought"] = np.where(new.bought == "yes", "no", "yes")
    found = outroll.retrain(old, new)
    assert (found.verdict, found.reason) == ("undecided", "broken-rows") and fault in codes(found)
    assert outroll.retrain(old, new, anyway=True).verdict == "replace"


def test_a_lead_that_differs_between_periods_has_a_wider_interval():
    whole = Estimate(0.03, 0.01, 0.05, "paired")

    def widened(*leads):
        each = [Estimate(lead, lead - 0.04, lead + 0.04) for lead in leads]
        return over_periods(whole, each, [100] * 4, 0.95)

    assert 0 < widened(0.03, 0.02, 0.04, 0.03).low < whole.low
    assert widened(0.15, -0.01, -0.01, -0.01).low < 0


def test_every_verdict_has_its_words():
    found = outroll.retrain(live(), changed(200))
    headlines = {replace(found, reason=one).to_text(full=True).split("\n")[0] for one in Reason}
    assert len(headlines) == len(Reason)


@pytest.mark.simulation
@pytest.mark.parametrize("world", ["noise", "months waver", "0.05 lost", "0.05 lost, dated"])
def test_in_the_benchmark_s_worlds(world):
    outcomes = [examine(world, seed) for seed in range(8)]
    replaced = [one.is_better for one in outcomes if one.verdict == "replace"]
    assert all(replaced) and (len(replaced) >= 7 or "lost" not in world)


def test_no_model_is_replaced_on_the_top_of_its_own_list():
    new = changed(8000)
    scores = live().predict_proba(new)
    found = outroll.retrain(live(), new[scores > np.quantile(scores, 0.7)])
    assert found.reason == "broken-rows" and "top-of-list" in codes(found)


def test_no_model_is_replaced_where_one_of_its_columns_now_gives_the_outcome_away():
    new, column = changed(4000), live().columns[0]
    new[column] = new[column].where((new.bought == "no") | (new.index % 3 > 0))
    found = outroll.retrain(live(), new)
    assert found.reason == "broken-rows" and "leaky-feature" in codes(found)


def test_a_change_of_behaviour_in_a_panel_does_not_count_against_the_challenger(shared):
    past, new = (pd.read_csv(shared / f"data/campaigns/cdnow_{n}.csv") for n in ("panel", "next"))
    luck = np.random.default_rng(0).random(len(new))
    new["buys"] = 1 * (luck < 0.6 * new.basket.rank(pct=True) ** 2)
    old = outroll.train(past, "buys", learners="boosted-trees", effort="quick").model
    found = outroll.retrain(old, new, earlier=past)
    assert found.auc_difference.low > 0.05 and found.verdict == "replace"
