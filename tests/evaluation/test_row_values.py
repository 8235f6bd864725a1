"""Values for each row, in memory: intervals, rules, gates, refusals and training."""

import pickle

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.engines.agreement import assert_same
from tests.messages.checks import refused
from tests.row_sums import Ledger
from tests.samples import blurred


def customers(rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    chance = rng.beta(1, 4, rows)
    bought, spend = rng.random(rows) < chance, rng.lognormal(3, 0.8, rows)
    return pd.DataFrame({"bought": bought, "chance": chance, "spend": spend})


TABLE = customers()
BOUGHT, CHANCE, SPEND = (TABLE[name].to_numpy() for name in TABLE)
MODELS = {"good": CHANCE, "weak": blurred(CHANCE)}
DESIGNS = {
    "plain": {},
    "weights": {"weight": np.random.default_rng(1).gamma(2, size=len(TABLE)), "prevalence": 0.1},
    "clusters": {"cluster": np.arange(len(TABLE)) // 5, "by": np.arange(len(TABLE)) % 2},
}


def without(document, *keys):
    if isinstance(document, list):
        return [without(part, *keys) for part in document]
    if not isinstance(document, dict):
        return document
    return {key: without(part, *keys) for key, part in document.items() if key not in keys}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("threshold", [0.2, "profit", "top=300"])
def test_a_column_of_one_number_gives_what_the_number_gives(design, threshold):
    found, expected = (
        outroll.evaluate(
            BOUGHT,
            MODELS,
            value={"tp": tp, "fp": -8, "fn": -2, "tn": 1},
            threshold=threshold,
            fixed_cost=50,
            **DESIGNS[design],
        ).to_dict()
        for tp in (np.full(len(TABLE), 30), 30)
    )
    own = "values", "row_values", "expected_value", "methods"
    assert_same(without(found, *own), without(expected, *own))


@pytest.mark.parametrize("design", DESIGNS)
def test_values_change_no_other_figure(design):
    valued, bare = (
        outroll.evaluate(BOUGHT, MODELS, value=value, threshold="f1", **DESIGNS[design]).to_dict()
        for value in ({"tp": SPEND, "fp": -8}, None)
    )
    assert_same(
        *(without(one, "money", "profit", "findings", "publication") for one in (valued, bare))
    )


def test_counts_give_what_the_expanded_rows_give():
    counts = np.random.default_rng(2).integers(0, 4, len(TABLE))
    options = {"value": "tp=spend,fp=-8,fn=-0.1*spend", "threshold": "profit"}
    counted = outroll.evaluate("bought", "chance", data=TABLE, count=counts, **options)
    expanded = TABLE.loc[TABLE.index.repeat(counts)]
    expected = outroll.evaluate("bought", "chance", data=expanded, **options)
    assert_same(counted.best.money.to_dict(), expected.best.money.to_dict())


@pytest.mark.parametrize("design", ["plain", "tied", "weights", "clusters"])
def test_intervals_are_those_of_a_bootstrap_of_the_rows(design):
    rng, options = np.random.default_rng(3), DESIGNS.get(design, {})
    scores = CHANCE.round(1) if design == "tied" else CHANCE
    cells = {"tp": np.sqrt(SPEND) * 8 - 20, "fp": -3, "fn": -SPEND.clip(max=30)}
    money = outroll.evaluate(BOUGHT, scores, value=cells, threshold=0.3, **options).best.money
    units = options.get("cluster", np.arange(len(TABLE)))
    flags, by_value, draws = scores >= 0.3, Ledger(BOUGHT, cells).worth_flagging(scores), []
    for _ in range(1000):
        weights = rng.standard_exponential(len(TABLE))[units] * options.get("weight", 1)
        weights *= np.sum(options.get("weight", len(TABLE))) / weights.sum()
        ledger = Ledger(BOUGHT, cells, weights)
        ledger = ledger.restated(0.1) if "prevalence" in options else ledger
        own, rival, policy = (ledger.by_row(f).sum() for f in (flags, True, by_value))
        draws.append([own, own - rival, policy, policy - own])
    found = money.profit, money.gain, money.expected_value.profit, money.expected_value.adds
    assert money.baseline == "everybody"
    for figure, ends in zip(found, np.quantile(draws, [0.025, 0.975], axis=0).T, strict=True):
        assert [figure.low, figure.high] == pytest.approx(ends, abs=0.1 * np.ptp(ends))


def test_the_policy_pays_with_true_probabilities_and_not_with_false_ones():
    value = {"tp": SPEND, "fp": -8}
    ev = outroll.evaluate(BOUGHT, {"true": CHANCE, "low": CHANCE / 20}, value=value, threshold="f1")
    assert [model.money.expected_value.verdict for model in ev.models] == ["better", "worse"]
    flags = CHANCE * SPEND > (1 - CHANCE) * 8
    assert ev["true"].money.expected_value.confusion["tp"] == np.count_nonzero(flags & BOUGHT)


@pytest.mark.parametrize("calls", [2, 40, 300, 2900])
def test_under_a_top_rule_the_policy_flags_no_more(calls):
    cells, scores = {"tp": SPEND.round(-1), "fp": -2}, CHANCE.round(2)
    model = outroll.evaluate(BOUGHT, scores, value=cells, threshold=f"top={calls}").best
    flags = Ledger(BOUGHT, cells).worth_flagging(scores, room=(scores >= model.threshold).sum())
    found = model.money.expected_value.confusion
    assert (found["tp"], found["fp"]) == ((flags & BOUGHT).sum(), (flags & ~BOUGHT).sum())


@pytest.mark.parametrize(
    ("scores", "value", "reason"),
    [
        (CHANCE * 100, {"tp": SPEND, "fp": -8}, "not probabilities"),
        (CHANCE, {"tp": SPEND * BOUGHT, "fp": -8}, "tp is the same for every negative"),
        (CHANCE, {"tp": 9, "fp": -SPEND * ~BOUGHT}, "fp is the same for every positive"),
    ],
)
def test_no_policy_where_it_would_mislead(scores, value, reason):
    model = outroll.evaluate(BOUGHT, scores, value=value).best
    assert model.money.expected_value is None
    assert reason in model.money.expected_value_left_out
    expected = Ledger(BOUGHT, value).profit(scores >= model.threshold)
    assert model.money.profit.value == pytest.approx(expected)


@pytest.mark.parametrize("decimals", [1, 9])
def test_luck_in_the_values_is_not_taken_for_gain(decimals):
    rng, seen, expected = np.random.default_rng(4), [], []
    for _ in range(60):
        value = {"tp": rng.normal(0, 10, 400), "fp": rng.normal(0, 10, 400)}
        labels, scores = rng.random(400) < 0.5, rng.random(400).round(decimals)
        money = outroll.evaluate(labels, scores, value=value, threshold="profit").best.money
        seen.append(money.profit.value)
        expected.append(money.cross_fitted_gain.value + money.baseline_profit)
    # Every policy earns 0 in the long run.
    assert abs(np.mean(expected)) < 0.45 * np.mean(seen)


def test_gates_json_and_pickling():
    values = Ledger(BOUGHT, {"tp": SPEND - 1, "fp": -8})
    profit = values.profit(CHANCE >= 0.25)
    conditions = [f"profit>{profit - 0.01}", f"profit>{profit + 0.01}", "worth-it"]
    ev = outroll.evaluate(
        "bought",
        data=TABLE,
        scores="chance",
        value="tp=spend-1,fp=-8",
        threshold=0.25,
        require=conditions,
    )
    assert [one.met for one in ev.requirements] == [True, False, True]
    money = ev.to_dict()["models"][0]["money"]
    assert money["values"] == {"tp": None, "fp": -8, "fn": 0, "tn": 0}
    assert money["row_values"] == "tp=spend-1,fp=-8"
    curves = ev.best.curves()
    assert curves.profit[::100] == pytest.approx(
        [values.profit(cut <= CHANCE) for cut in curves.threshold[::100]]
    )
    assert pickle.loads(pickle.dumps(ev)).best.at(0.4).profit == ev.best.at(0.4).profit


def test_a_value_may_come_with_the_outcomes():
    table = TABLE.assign(id=TABLE.index)
    ev = outroll.evaluate(
        "bought",
        "chance",
        data=table[["id", "chance"]],
        id="id",
        value="tp=spend,fp=-8",
        threshold=0.5,
        outcomes=table[["id", "bought", "spend"]][::-1],
    )
    expected = Ledger(BOUGHT, {"tp": SPEND, "fp": -8}).profit(CHANCE >= 0.5)
    assert ev.best.money.profit.value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cell", "code"),
    [("", "bad-row-value.missing"), ("lots", "stray-cell"), ("1e31", "bad-row-value.vast")],
)
def test_a_bad_cell_is_refused_by_column_and_line(tmp_path, cell, code):
    (path := tmp_path / "t.csv").write_text(f"y,p,spend,w\n1,.9,5,1\n0,.2,{cell},0\n0,.1,7,1\n")
    with refused(code, column="spend", row=3):
        outroll.evaluate("y", "p", data=path, value="tp=spend,fp=-1")
    if cell != "lots":  # A row without weight is absent.
        ev = outroll.evaluate("y", "p", data=path, value="tp=spend,fp=-1", weight="w")
        assert ev.best.money.profit.value == 5


@pytest.mark.parametrize(
    ("value", "code", "remedy"),
    [
        ("tp=spent,fp=-1", "value-column-unknown", "tp=spend,fp=-1"),
        ("tp=spend-2024,fp=-1", "ambiguous-value", "tp=[spend-2024],fp=-1"),
        ("tp=net-spend,fp=-1", "ambiguous-value", "tp=[net-spend],fp=-1"),
        (SPEND, "bad-earnings.array", {"tp": SPEND, "fp": -1}),
        ({"tp": SPEND[1:]}, "unequal-lengths", {"tp": SPEND, "fp": -1}),
        ({"tp": [None, *SPEND[1:]]}, "bad-row-value.missing", {"tp": list(SPEND), "fp": -1}),
    ],
)
def test_refusals_and_their_remedies(value, code, remedy):
    table = TABLE.assign(**{"spend-2024": SPEND, "net-spend": SPEND})
    with refused(code):
        outroll.evaluate("bought", "chance", data=table, value=value)
    money = outroll.evaluate("bought", "chance", data=table, value=remedy).best.money
    assert money.everybody == pytest.approx(SPEND[BOUGHT].sum() - (~BOUGHT).sum())


def test_a_column_needs_a_table_and_an_array_one_table():
    with refused("needs-data", column="spend"):
        outroll.evaluate(BOUGHT, CHANCE, value="tp=spend")
    with refused("array-in-value"):
        outroll.train(TABLE, "bought", test=TABLE, value={"tp": SPEND})


@pytest.mark.parametrize(
    "options",
    [{}, {"folds": 3}, {"test": customers(1000, seed=1)}, {"value": {"tp": SPEND, "fp": -8}}],
    ids=["held out", "folds", "test", "array"],
)
def test_training_judges_by_the_held_out_rows_values(tmp_path, options):
    options = {"value": "tp=spend,fp=-8", "scored": tmp_path / "scored.parquet", **options}
    run = outroll.train(TABLE, "bought", learners="logistic", threshold="profit", **options)
    held_out, best = pd.read_parquet(options["scored"]), run.evaluation.best
    ledger = Ledger(held_out["bought"].to_numpy(), {"tp": held_out["spend"].to_numpy(), "fp": -8})
    scores = held_out["Scored Probabilities"].to_numpy()
    assert best.money.profit.value == pytest.approx(ledger.profit(scores >= best.threshold))
    by_value = ledger.profit(ledger.worth_flagging(scores))
    assert best.money.expected_value.profit.value == pytest.approx(by_value)
    assert best.money.profit.value > 0.7 * ledger.best_profit(scores)
    assert "spend" in run.model.columns
