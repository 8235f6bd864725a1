import numpy as np
import pytest

import outroll
from tests.samples import bike_shop, blurred, codes, confusion, scored


def test_gain_break_even_and_verdict():
    labels, scores = bike_shop()
    options = {"value": {"tp": 120, "fp": -30, "fn": -5}, "threshold": 0.5}
    profit, nobody = 119 * 120 - 112 * 30 - 181 * 5, -1500
    money = outroll.evaluate(labels, scores, fixed_cost=2000, **options).best.money
    assert (money.profit.value, money.baseline, money.nobody) == (profit, "nobody", nobody)
    assert (money.gain.value, money.verdict) == (profit - nobody - 2000, "worth it")
    assert money.break_even == np.ceil(2000 / ((profit - nobody) / 3000))
    assert outroll.evaluate(labels, scores, fixed_cost=2e4, **options).best.money.verdict == (
        "not worth it"
    )
    losing = outroll.evaluate(
        labels, scores, fixed_cost=1, value="tp=120,fp=-8", threshold=0.5
    ).best.money
    assert losing.break_even is None


def test_under_a_top_rule_the_rival_is_dice():
    labels, scores = bike_shop()
    money = outroll.evaluate(labels, scores, value="tp=120,fp=-8", threshold="top=231").best.money
    assert (money.profit.value, money.baseline) == (13_384, "dice")
    assert money.gain.value == pytest.approx(13_384 - 14_400 * 231 / 3000)
    assert money.verdict == "worth it"


def test_noise_is_rarely_worth_it():
    # Flagging everybody and nobody earn the same here, so luck has the most room.
    rng, worth_it, flattered = np.random.default_rng(0), 0, 0
    for _ in range(200):
        labels = rng.random(400) < 0.2
        ev = outroll.evaluate(labels, rng.random(400), threshold="profit", value="tp=4,fp=-1")
        worth_it += ev.best.money.verdict == "worth it"
        flattered += ev.best.money.gain.value > 0
    assert flattered > 150
    assert worth_it <= 10


def test_profit_curve_and_net_benefit():
    labels, scores = scored(300, decimals=2)
    model = outroll.evaluate(labels, scores, value="tp=5,fp=-2,tn=1").best
    curves = model.curves()
    matrices = [confusion(labels, scores, threshold) for threshold in curves.threshold]
    assert list(curves.profit) == [5 * m["tp"] - 2 * m["fp"] + m["tn"] for m in matrices]
    assert model.money.best_profit == curves.profit.max()
    at = confusion(labels, scores, 0.2)
    assert {key: curve[20] for key, curve in model.net_benefit.items()} == pytest.approx(
        {
            "threshold": 0.2,
            "model": (at["tp"] - at["fp"] / 4) / 300,
            "treat_all": labels.mean() - (1 - labels.mean()) / 4,
            "treat_none": 0,
        }
    )


@pytest.mark.parametrize("clustered", [False, True])
def test_profits_are_compared_row_by_row(clustered):
    labels, scores = scored(4000)
    models = {"good": scores, "weak": blurred(scores), "copy": scores}
    cluster = np.arange(4000) // 8 if clustered else None
    ev = outroll.evaluate(labels, models, value="tp=6,fp=-4,fn=-1", threshold=0.4, cluster=cluster)
    leads = np.where(labels, 7, -4) * ((scores >= 0.4) * 1 - (models["weak"] >= 0.4))
    units = np.bincount(cluster, leads) if clustered else leads
    test = ev.comparisons[0].profit
    assert test.difference.value == pytest.approx(leads.sum())
    assert test.difference.se == pytest.approx(units.std() * np.sqrt(len(units)), rel=0.05)
    assert test.verdict == "a"
    copies = ev.comparisons[1].profit
    assert (copies.difference.value, copies.p_value) == (0, 1)


def test_prevalence_restates_as_if_the_classes_had_been_drawn_so():
    labels, scores = scored(600)
    options = {"value": "tp=9,fp=-1", "threshold": "f1"}
    model = outroll.evaluate(labels, scores, prevalence=0.05, **options).best
    weight = np.where(labels, 0.05 / labels.mean(), 0.95 / (1 - labels.mean()))
    reweighted = outroll.evaluate(labels, scores, weight=weight, **options).best

    def figures(m):
        overall = m.average_precision, m.auc, m.brier, m.calibration.intercept, m.calibration.ece
        return [e.value for e in (*m.metrics.values(), m.money.profit, m.money.gain, *overall)]

    assert model.threshold == reweighted.threshold
    assert figures(model) == pytest.approx(figures(reweighted))
    assert model.confusion == confusion(labels, scores, model.threshold)
    recall, fallout = model.metrics["recall"].value, model.metrics["fallout"].value
    assert model.metrics["precision"].value == pytest.approx(recall / (recall + 19 * fallout))


@pytest.mark.parametrize(
    "options",
    [
        {"value": "tp=1,tp=2"},
        {"value": "hit=1"},
        {"value": "tp=1,5"},
        {"value": "tp=inf"},
        {"value": {"tp": None}},
        {"value": "tp=0"},
        {"fixed_cost": 5},
        {"value": "tp=1", "fixed_cost": -5},
    ],
)
def test_bad_values_are_refused(options):
    with pytest.raises(outroll.InputError) as caught:
        outroll.evaluate([0, 1], [0, 1], **options)
    assert caught.value.code in ("bad-earnings", "needs-value", "bad-value", "needs-data")


@pytest.mark.parametrize(
    ("threshold", "value"),
    [(2, "tp=1,fp=-200"), (0, "tp=200,fp=-1"), ("top=5000", "tp=9,fp=-1"), ("profit", "fp=-1")],
)
@pytest.mark.parametrize("cost", [0, 50])
def test_a_threshold_that_ignores_the_scores_gains_exactly_nothing(threshold, value, cost):
    money = outroll.evaluate(
        *scored(100), threshold=threshold, value=value, fixed_cost=cost
    ).best.money
    gain = money.cross_fitted_gain or money.gain
    assert (gain.value, gain.low, gain.high, money.verdict) == (-cost, -cost, -cost, "not worth it")


def test_beating_dice_at_a_loss_is_pointed_out():
    ev = outroll.evaluate(
        [1, 1, 0, 0],
        [0.9, 0.1, 0.9, 0.1],
        count=[150, 50, 850, 950],
        threshold="top=50%",
        value="tp=10,fp=-8",
        require="worth-it",
    )
    assert ev.best.money.gain.low > 0 > ev.best.money.profit.high
    assert "loses-money" in codes(ev)
    assert "flagging nobody earns more" in str(ev)
    assert not ev.passed


def test_the_verdict_names_a_rival_that_earns_more():
    labels, scores = scored(2000)
    ev = outroll.evaluate(
        labels, {"a": scores / 10, "b": blurred(scores)}, value="tp=10,fp=-1", threshold=0.5
    )
    assert "'a' ranks best, but earns less." in str(ev)
