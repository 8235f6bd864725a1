"""The challenger is trained as the model was, and bad input is refused by name."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.messages.checks import refused
from tests.retraining.samples import changed, codes, live, shop, trained
from tests.training.samples import customers

SAVED = Path(__file__).parents[1] / "model" / "saved"


def test_the_model_s_settings_pass_on_and_given_ones_take_their_place():
    def table(rows):
        return rows.assign(w=1 + rows.index % 3, visits=rows.visits.mask(rows.index % 9 == 0, -99))

    own = {"weight": "w", "calibrate": True, "seed": 5, "missing": -99, "threshold": "recall>=0.9"}
    old = trained(table(shop()).assign(gone=1), ignore=["gone", "age"], confidence=0.9, **own)
    found = outroll.retrain(old, table(changed()), seed=6)
    new = found.run.model
    differences = {key: one for key, one in new.settings.items() if one != old.settings[key]}
    assert {key for key, one in differences.items() if one} == {
        "seed",
        "refit",
        "ignore",
        "positive",
    }
    assert (new.columns, found.confidence) == (["income", "visits"], 0.9)
    empty, coded = ({"income": [0.0], "visits": [cell]} for cell in (np.nan, -99))
    assert new.predict_proba(empty) == new.predict_proba(coded)


@pytest.mark.simulation
def test_a_number_to_call_stays_the_same_share():
    found = outroll.retrain(trained(shop(), threshold="top=36"), changed(1500))
    assert found.challenger.flagged == pytest.approx(36 / 180, abs=0.03)


@pytest.mark.simulation
def test_a_column_that_came_with_the_outcomes_is_learnt_only_on_request():
    old = trained(shop().assign(plan="basic"))
    new = changed().assign(called=lambda table: table.age * 2, plan=["basic", "plus"] * 300)
    found = outroll.retrain(old, new)
    assert found.model.columns == [*old.columns, "plan"] and "columns-not-learnt" in codes(found)
    assert "called" in outroll.retrain(old, new, earlier=shop(), keep="called").run.model.columns


def test_money_in_her_words_is_kept_and_restated_for_all_customers():
    old, new = trained(shop(), earns=10, costs=3, customers=6000), changed()
    earned = np.where(new.bought == "yes", 7, -3)[old.predict(new) == "yes"].sum()
    found = outroll.retrain(old, new)
    assert (found.customers, found.live.profit.value) == (6000, pytest.approx(10 * earned))
    gain = found.challenger.profit.value - found.live.profit.value
    assert found.profit_difference.value == pytest.approx(gain)
    assert outroll.retrain(old, new, costs=6).challenger.flagged < found.challenger.flagged


@pytest.mark.simulation
def test_a_model_of_a_trial_is_refused():
    trial = shop().assign(group=["treatment", "control"] * 300)
    with refused("retrain-uplift"):
        outroll.retrain(outroll.train(trial, "bought", treatment="group").model, trial)


def test_other_headings_and_classes_leave_the_successor_s_as_they_were():
    new = changed().rename(columns={"age": "AGE ", "bought": "result"})
    new["result"] = new.result == "yes"
    with refused("retrain-outcomes", "label", other_columns=["result"]):
        outroll.retrain(live(), new)
    model = outroll.retrain(live(), [new[:300], new[300:]], earlier=shop(), label="result").model
    assert model is not live() and model.columns == live().columns
    assert (model.label, model.positive, model.negative) == ("bought", "yes", "no")


@pytest.mark.parametrize(
    ("spelled", "settings"),
    [
        ({"yes": 8, "no": 3}, {"positive": ">=7"}),
        ({"yes": "x", "no": None}, {"negative": "blank"}),
        ({"yes": "won", "no": "lost"}, {"positive": "won", "negative": "rest"}),
        ({"yes": 0, "no": 1}, {"positive": 0}),
    ],
)
def test_every_rule_for_the_label_holds_for_the_new_rows(spelled, settings):
    old, new = (one.assign(bought=one.bought.map(spelled)) for one in (shop(200), changed(200)))
    model = trained(old, **settings)
    found = outroll.retrain(model, new)
    assert found.rows.positives == (changed(200).bought == "yes").sum()
    assert (found.run.model.positive, found.run.model.negative) == (model.positive, model.negative)


@pytest.mark.parametrize("name", ["logistic", "watched"])
def test_a_file_of_format_1_or_2_gives_what_it_knows(name):
    old = outroll.load(SAVED / f"{name}.outroll")
    new = customers(seed=7).assign(rumour=np.arange(400) % 7)
    found = outroll.retrain(SAVED / f"{name}.outroll", new, value="tp=5,fp=-1", effort="quick")
    assert "settings-unknown" in codes(found) and found.profit_difference is not None
    assert (found.run.model.learner, found.run.model.columns) == (old.learner, old.columns)


@pytest.mark.simulation
def test_the_money_in_a_file_of_format_2_prices_the_two():
    found = outroll.retrain(SAVED / "ensemble.outroll", customers(seed=7), learners="logistic")
    old, new = outroll.load(SAVED / "ensemble.outroll"), customers(seed=7)
    earned = np.where(new.bought == "yes", 2 * new.age, -50)[old.predict(new) == "yes"].sum()
    assert found.live.profit.value == pytest.approx(earned)


@pytest.mark.simulation
def test_both_tables_may_be_sheets_of_one_workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "shop.xlsx") as book:
        shop(200).to_excel(book, sheet_name="old", index=False)
        changed(150).to_excel(book, sheet_name="new", index=False)
    found = outroll.retrain(live(), tmp_path / "shop.xlsx", sheet="new", earlier_sheet="old")
    assert (found.rows.earlier, found.rows.new) == (200, 150)


def test_bad_input_is_refused_before_any_training():
    with refused("features-absent", columns=["income"]):
        outroll.retrain(live(), changed().rename(columns={"income": "salary"}))
    with refused("features-absent", columns=["age"]):
        outroll.retrain(live(), changed(), earlier=shop().drop(columns="age"))
    with refused("retrain-setting", column="w", option="weight"):
        outroll.retrain(trained(shop(100).assign(w=2), weight="w"), changed())
    with refused("other-outcomes"):
        outroll.retrain(live(), changed().assign(bought=["won", "lost"] * 300))
    with refused("empty-table"):
        outroll.retrain(live(), changed()[:0])
    with refused("model-as-table"):
        outroll.retrain(live(), SAVED / "tree.outroll")
    with refused("not-a-model"):
        outroll.retrain(SAVED / "rows.csv", changed())
    with refused("retrain-model"):
        outroll.retrain(shop(), changed())
    with refused("bad-retrain-condition"):
        outroll.retrain(live(), changed(), require="holds")
    with refused("retrain-values"):
        outroll.retrain(live(), changed(), value={"tp": np.ones(600), "fp": -1})
    with refused("unknown-column", name="absent"):
        outroll.retrain(live(), changed(), ignore="absent")
