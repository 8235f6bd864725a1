"""Money as what a hit earns and what acting costs."""

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.messages.checks import refused
from tests.samples import scored

LABELS, SCORES = scored(1500)
_rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "y": LABELS,
        "s": SCORES,
        "Charges": _rng.gamma(4, 20, 1500),
        "Postage": _rng.gamma(9, 1, 1500),
    }
)


def money(**options):
    return outroll.evaluate("y", "s", data=TABLE, **options).best.money


def test_a_hit_bears_the_cost_too():
    assert money(earns=120, costs=8) == money(value="tp=112,fp=-8")
    assert money(earns="0.3", costs=0.1).values.to_dict() == {
        "tp": 0.2,
        "fp": -0.1,
        "fn": 0,
        "tn": 0,
    }


@pytest.mark.parametrize(
    ("earns", "costs", "earned", "spent"),
    [
        (30, 9, 30, 9),
        ("0.5*Charges", 9, 0.5 * TABLE.Charges, 9),
        (30, "Postage+1", 30, TABLE.Postage + 1),
        ("0.5*Charges", "Postage", 0.5 * TABLE.Charges, TABLE.Postage),
        ("Charges", "0.2*Charges", TABLE.Charges, 0.2 * TABLE.Charges),
    ],
)
def test_profit_and_its_assumption_equal_brute_force(earns, costs, earned, spent):
    flagged = SCORES >= 0.4
    revenue, outlay = (flagged * LABELS * earned).sum(), (flagged * spent).sum()
    found = money(earns=earns, costs=costs, threshold=0.4, fixed_cost=100)
    assert found.profit.value == pytest.approx(revenue - outlay)
    assert found.least_share_caused == pytest.approx((outlay + 100) / revenue)


def test_the_verdict_states_its_assumption():
    evaluation = outroll.evaluate(LABELS, SCORES, earns=30, costs=9, threshold=0.4)
    share = np.ceil(100 * evaluation.best.money.least_share_caused)
    assert f"at least {share:.0f}%" in " ".join(str(evaluation).split())
    assert money(value="tp=21,fp=-9,fn=-5").least_share_caused is None


def test_with_money_profit_chooses_the_threshold():
    model = outroll.evaluate(LABELS, SCORES, earns=120, costs=8).best
    best = max((120 * LABELS - 8)[cut <= SCORES].sum() for cut in SCORES)
    assert (model.choice.rule, model.money.profit.value) == ("profit", best)
    run = outroll.train(TABLE, "y", learners="logistic", earns=120, costs=8)
    assert run.evaluation.best.choice.rule == "profit" and run.model.threshold < 0.2


@pytest.mark.parametrize("earns", [30, "0.5*Charges"])
def test_the_money_is_restated_for_all_customers_but_the_fixed_cost_is_not(earns):
    options = {"earns": earns, "costs": 9, "threshold": 0.4}
    judged, restated = money(**options), money(**options, customers=15_000, fixed_cost=8000)
    for end in "value", "low", "high":
        assert getattr(restated.profit, end) == pytest.approx(10 * getattr(judged.profit, end))
        assert getattr(restated.gain, end) == pytest.approx(10 * getattr(judged.gain, end) - 8000)
    assert restated.everybody == pytest.approx(10 * judged.everybody)
    assert restated.break_even == money(**options, fixed_cost=8000).break_even
    assert (restated.verdict, money(**options, fixed_cost=8000).verdict) == (
        "worth it",
        "not worth it",
    )


def test_a_budget_is_among_all_customers():
    model = outroll.evaluate(
        LABELS, SCORES, earns=30, costs=9, customers=15_000, threshold="top=1000"
    ).best
    assert model.confusion["tp"] + model.confusion["fp"] == 100


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"earns": 120}, "half-the-money.costs"),
        ({"costs": 8}, "half-the-money.earns"),
        ({"earns": 120, "costs": 8, "value": "tp=1"}, "money-stated-twice"),
        ({"earns": 120, "costs": -8}, "bad-earnings.negative"),
        ({"earns": 120, "costs": "-Postage"}, "bad-earnings.negative"),
        ({"earns": "120 €", "costs": 8}, "bad-earnings.amount"),
        ({"earns": SCORES, "costs": 8}, "bad-earnings.amount"),
        ({"earns": 8, "costs": 8}, "cannot-pay"),
        ({"earns": "Price", "costs": 8}, "value-column-unknown"),
        ({"value": "tp=120,fp=8"}, "mistake-earns.fp"),
        ({"value": "fn=50,fp=-1"}, "mistake-earns.fn"),
        ({"value": "tp=Charges,fp=Postage"}, "mistake-earns.by-row"),
        ({"customers": 100}, "needs-value.option"),
    ],
)
def test_money_that_makes_no_sense_is_refused(options, code):
    with refused(code):
        money(**options)


def test_a_list_is_ranked_by_two_columns_that_the_model_file_keeps(tmp_path):
    run = outroll.train(TABLE, "y", learners="logistic", earns="0.5*Charges", costs="Postage")
    listed = outroll.load(run.model.save(tmp_path / "m.outroll")).score(TABLE)
    expected = listed["Scored Probabilities"] * 0.5 * TABLE.Charges - TABLE.Postage
    assert np.allclose(listed["Expected Value"], expected)
