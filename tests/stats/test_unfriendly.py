"""Samples on which a verdict or an interval easily goes wrong."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import outroll
from tests.samples import codes, confusion, scored


def width(figure):
    return figure.high - figure.low


def test_clusters_that_share_nothing_cost_little_width():
    labels, scores = scored(48_000)
    alone, clustered = (
        outroll.evaluate(labels, scores, value="tp=10,fp=-4", cluster=cluster).best.money.gain
        for cluster in (None, np.arange(48_000) % 12)
    )
    assert 0.6 < width(clustered) / width(alone) < 1.8


def test_a_tiny_group_does_not_hide_a_gap():
    strong, weak = scored(5000, separation=1.5), scored(5000, seed=1, separation=0.5)
    labels, scores = map(
        np.concatenate, zip(strong, weak, ([1, 0, 0], [0.9, 0.1, 0.2]), strict=True)
    )
    by = np.repeat(["strong", "weak", "tiny"], [5000, 5000, 3])
    gap = outroll.evaluate(labels, scores, by=by).gaps[0]
    assert (gap.metric, gap.a, gap.b, gap.verdict) == ("auc", "strong", "weak", "a")


def test_groups_keep_their_differences_under_a_stated_prevalence():
    labels, scores = map(
        np.concatenate, zip(scored(2000, share=0.2), scored(2000, 1, share=0.6), strict=True)
    )
    by = np.repeat(["a", "b"], 2000)
    weights = np.where(labels, 0.02 / labels.mean(), 0.98 / (1 - labels.mean()))
    ev = outroll.evaluate(labels, scores, by=by, prevalence=0.02, value="tp=9,fp=-1", threshold=0.5)
    for name, group in ev.groups.items():
        rows = by == name
        tp, fp, _, _ = confusion(labels[rows], scores[rows], 0.5, weights[rows]).values()
        assert group.best.metrics["precision"].value == pytest.approx(tp / (tp + fp))
        assert group.best.money.profit.value == pytest.approx(9 * tp - fp)


def test_one_decision_written_two_ways_has_one_range():
    labels, scores = scored(2000)
    first, second = (
        outroll.evaluate(labels, scores, threshold="profit", value=value).best.choice
        for value in ("tp=100,fp=-20", "tp=1100,fn=1000,fp=-20")
    )
    assert first == second


def test_the_dice_verdict_needs_the_interval_too(shared):
    table = pd.read_csv(shared / "data" / "scores/aSAH.csv")
    ev = outroll.evaluate(table.outcome, table.ndka, positive="Poor")
    model = ev.best
    assert "needs both" in " ".join(str(ev).split())
    poor = table.outcome == "Poor"
    expected = stats.mannwhitneyu(table.ndka[poor], table.ndka[~poor]).pvalue
    assert model.dice.p_value == pytest.approx(expected)
    assert (expected < 0.05, model.auc.low < 0.5, model.dice.verdict) == (True, True, "undecided")


def test_an_unstable_choice_is_pointed_out_until_the_threshold_is_given(shared):
    table = pd.read_csv(shared / "data" / "scores/aSAH.csv")
    chosen = outroll.evaluate(table.outcome, table.wfns, positive="Poor")
    (message,) = (one.message for one in chosen.findings if one.code == "unstable-threshold")
    assert "from 2 to 4" in message
    given = outroll.evaluate(table.outcome, table.wfns, positive="Poor", threshold=4)
    assert "unstable-threshold" not in codes(given)
    assert "unstable-threshold" not in codes(outroll.evaluate(*scored(5000), threshold="youden"))


def test_a_rule_that_flags_nobody_claims_no_certainty():
    scores = np.linspace(0, 1, 500)
    ev = outroll.evaluate(np.arange(500) < 10, scores, threshold="profit", value="tp=2,fp=-1")
    assert ev.best.money.cross_fitted_gain == outroll.Estimate(0)
    assert "no-better-threshold" in codes(ev)
    assert "likely 0 to" not in str(ev)


@pytest.mark.parametrize(("negatives", "is_thin"), [(200, True), (4000, False)])
def test_a_restatement_needs_enough_negatives(negatives, is_thin):
    labels = np.arange(200 + negatives) < 200
    scores = np.random.default_rng(0).normal(1.5 * labels)
    ev = outroll.evaluate(labels, scores, prevalence=0.001)
    assert ("thin-restatement" in codes(ev)) == is_thin
    cuts = stats.norm.ppf((np.arange(10_000) + 0.5) / 10_000, 1.5)
    tp, fp = 0.001 * stats.norm.sf(cuts, 1.5), 0.999 * stats.norm.sf(cuts)
    found = ev.best.average_precision
    assert found.low < (tp / (tp + fp)).mean() < found.high


def test_models_that_flag_the_same_rows_may_still_differ_on_others():
    labels, scores = scored(100)
    ev = outroll.evaluate(labels, {"a": scores, "b": scores.round(6)}, value="tp=5,fp=-1")
    difference = ev.comparisons[0].profit.difference
    assert difference.low < difference.value == 0 < difference.high


@pytest.mark.parametrize("seed", range(40))
def test_weights_of_any_size_give_a_result(seed):
    rng = np.random.default_rng(seed)
    weights = 10 ** rng.uniform(-15, 0, 8)
    options = {"value": "tp=3,fp=-1", "fixed_cost": 0.1, "by": np.arange(8) // 4}
    options["threshold"] = [0.5, "profit", "f1"][seed % 3]
    labels, scores = np.arange(8) % 2, rng.random(8)
    ev = outroll.evaluate(labels, scores, weight=weights, **options)
    tp, fp, _, _ = confusion(labels == 1, scores, ev.best.threshold, weights).values()
    assert ev.to_dict()["models"][0]["money"]["profit"]["value"] == pytest.approx(3 * tp - fp)
    assert str(ev)


@pytest.mark.parametrize("count", [2, 4, 5])
def test_a_handful_of_clusters_gets_no_bootstrap_interval(count):
    labels, scores = scored(2000)
    options = {"value": "tp=5,fp=-2", "cluster": np.arange(2000) % count, "threshold": "profit"}
    ev = outroll.evaluate(labels, {"a": scores, "b": 1 - scores}, **options)
    model = ev["a"]
    figures = model.money.gain, model.metrics["mcc"], model.average_precision, model.ks
    figures += (ev.comparisons[0].profit.difference,)
    assert [figure.low is None for figure in figures] == [count < 5] * 5
    assert model.money.verdict == ("undecided" if count < 5 else "worth it")
    assert ("need 5 clusters" in str(ev.findings)) == (count < 5)
    assert "no-better-threshold" not in codes(ev)


def test_a_group_of_one_class_has_no_money_verdict():
    labels, scores = scored(200)
    ev = outroll.evaluate(labels, scores, by=np.arange(200) < 2, value="tp=5,fp=-2", fixed_cost=9)
    (small,) = (group for group in ev.groups.values() if group.rows == 2)
    assert (small.best.money.verdict, small.best.money.gain.low) == ("undecided", None)
