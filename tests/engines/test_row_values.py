"""Values for each row: every engine's money is a sum over the rows."""

import numpy as np
import pytest

import outroll
from tests.engines.agreement import ROWS, assert_same, synthetic, with_cell
from tests.messages.checks import refused
from tests.row_sums import Ledger

_random = np.random.default_rng(1)
SPEND, DEBT = _random.lognormal(4, 1, ROWS).round(2), _random.integers(-3, 9, ROWS)
TABLE = synthetic(**{"Spend 2024": SPEND, "net-debt": DEBT})
BOUGHT = TABLE["bought"].to_numpy() == "yes"
TWO_CELLS = "tp=0.3*Spend 2024-10,fp=-4", {"tp": 0.3 * SPEND - 10, "fp": -4}
ALL_CELLS = (
    "tp=spend_2024*0.1,fp=-[net-debt]-2,fn=-0.2*Spend 2024,tn=1",
    {"tp": 0.1 * SPEND, "fp": -DEBT - 2, "fn": -0.2 * SPEND, "tn": 1},
)
QUESTIONS = {
    "plain": (TWO_CELLS, {"scores": ["smooth", "lumpy"], "threshold": "profit"}),
    "weights": (ALL_CELLS, {"scores": "smooth", "weight": "weight", "threshold": "top=5%"}),
    "all at once": (
        ALL_CELLS,
        {"scores": ["rounded", "lumpy"], "weight": "weight", "count": "copies", "by": "region"}
        | {"prevalence": 0.1, "threshold": "profit"},
    ),
}


def assert_sums(sample, ledger, room=np.inf):
    profits = []
    for model in sample.models:
        scores, money = TABLE[model.name].to_numpy(), model.money
        profits.append(ledger.profit(scores >= model.threshold))
        by_value = ledger.profit(ledger.worth_flagging(scores, room))
        found = money.profit, money.expected_value.profit, money.expected_value.adds
        assert list(map(float, found)) == close([profits[-1], by_value, by_value - profits[-1]])
        assert [money.everybody, money.nobody] == close([ledger.profit(True), ledger.profit(False)])
        assert money.gain.value == close(profits[-1] - money.baseline_profit)
        assert money.best_profit == close(ledger.best_profit(scores))
    for pair in sample.comparisons:
        optimism = sample[pair.a]._optimism - sample[pair.b]._optimism
        assert pair.profit.difference.value == close(profits[0] - profits[1] - optimism)


def close(expected):
    return pytest.approx(expected, rel=1e-10)


def check(evaluation, cells, question):
    weights = np.prod([TABLE[question[r]].to_numpy() for r in {"weight", "count"} & {*question}], 0)
    ledger, best = Ledger(BOUGHT, cells, weights), evaluation.best
    if "prevalence" in question:
        ledger = ledger.restated(question["prevalence"])
    scores, room = TABLE[best.name].to_numpy(), np.inf
    if question["threshold"] == "profit":
        assert best.money.profit.value == close(ledger.best_profit(scores))
    else:
        room = ledger.weights[scores >= best.threshold].sum()
    assert_sums(evaluation, ledger, room)
    assert best.at(0.31415).profit.value == close(ledger.profit(scores >= 0.31415))
    if "by" in question:
        is_north = TABLE["region"].to_numpy() == "North"
        assert_sums(evaluation.groups["North"], ledger.among(is_north))


@pytest.mark.parametrize("name", QUESTIONS)
def test_money_is_a_sum_over_the_rows(stage, name):
    (value, cells), question = QUESTIONS[name]
    large, in_memory = (evaluate("bought", value=value, **question) for evaluate in stage(TABLE))
    check(large, cells, question)
    assert_same(large.to_dict(), in_memory.to_dict())


@pytest.mark.parametrize("name", QUESTIONS)
def test_so_it_is_with_clusters(name):
    (value, cells), question = QUESTIONS[name]
    cluster = np.arange(ROWS) // 300
    evaluation = outroll.evaluate("bought", data=TABLE, value=value, cluster=cluster, **question)
    check(evaluation, cells, question)


def test_a_gap_is_refused_by_column_and_place(stage):
    messages = []
    for evaluate in stage(with_cell(TABLE, "Spend 2024", ROWS - 7, None)):
        with refused("bad-row-value.missing", column="Spend 2024") as refusal:
            evaluate("bought", "smooth", value=TWO_CELLS[0], drop_missing=True)
        messages.append(str(refusal.value))
    assert messages[0] == messages[1]
