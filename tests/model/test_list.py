"""The call list: shares, columns, values, reasons and the workbook."""

import datetime as dt
import shlex

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

import outroll
from outroll.model.call_list import scoring
from outroll.model.explain.reasons import Reasons
from outroll.model.trained import Scorer
from outroll.tables import limits
from tests.messages.checks import refused
from tests.samples import confusion
from tests.tables import sheets
from tests.training.commands import run_command
from tests.training.samples import customers, quick, trained, unwarned

REASONS = ["Reason 1", "Reason 2"]


@pytest.fixture
def model():
    return unwarned(trained("logistic").model)


@pytest.fixture(autouse=True)
def new(tmp_path, monkeypatch):
    """Sixty customers, also as new.csv, which is read seven rows at a time."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(scoring, "CELLS_PER_BATCH", 16 * 7)
    table = customers(60, seed=1).assign(charges=np.arange(60) % 13 * 10.0)
    table.to_csv("new.csv", index=False)
    return table


def listed(model, data="new.csv", **options):
    model.score(data, "list.parquet", **options)
    return pd.read_parquet("list.parquet")


def best_ids(table, keys, count):
    return list(table.customer_id[np.argsort(-keys, kind="stable")[:count]])


@pytest.mark.parametrize(
    ("top", "count"), [("10%", 6), ("12,5 %", 7), ("0.1%", 1), ("100%", 60), ("9", 9)]
)
def test_top_takes_a_share_and_rounds_it_down(model, new, top, count):
    expected = best_ids(new, model.predict_proba(new), count)
    assert list(listed(model, top=top).customer_id) == expected


def test_a_share_is_not_lost_to_rounding(model):
    assert len(listed(model, customers(100), top="29%")) == 29  # 0.29 * 100 < 29


@pytest.mark.parametrize(
    ("options", "code"),
    [
        *(({"top": top}, "bad-top") for top in ("0%", "101%", "-5", "ten", 0.1, "nan%")),
        ({"columns": "age,wage"}, "unknown-column"),
        ({"columns": []}, "no-columns-named"),
        ({"reasons": 0}, "bad-reasons"),
        ({"value": "tp=wage"}, "unknown-column"),
        ({"value": {"tp": np.ones(60)}}, "array-in-list-value"),
    ],
    ids=str,
)
def test_bad_options_are_refused(model, tmp_path, options, code):
    with refused(code):
        model.score("new.csv", "list.xlsx", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


@pytest.mark.parametrize("columns", ["Plan, last, first,AGE", ["plan", "last, first", "age,plan"]])
def test_columns_picks_and_orders_what_is_carried(model, new, columns):
    out = listed(model, new.assign(**{"last, first": "Doe, J"}), columns=columns)
    assert list(out) == ["plan", "last, first", "age", "Scored Labels", "Scored Probabilities"]
    assert (out["Scored Probabilities"] == model.predict_proba(new)).all()


def test_expected_value_is_what_acting_adds_and_ranks_the_list(model, new):
    value, chance = "tp=0.5*charges-10,fp=-10,fn=-3,tn=1", model.predict_proba(new)
    acting = chance * (0.5 * new.charges - 10) + (1 - chance) * -10
    expected = (acting - (chance * -3 + (1 - chance) * 1)).to_numpy()
    assert listed(model, value=value)["Expected Value"].to_numpy() == pytest.approx(expected)
    ranked = list(listed(model, value=value, top=9, columns="customer_id").customer_id)
    assert ranked == best_ids(new, expected, 9) != best_ids(new, chance, 9)


def test_values_for_each_row_come_with_the_model_and_constant_ones_do_not(new):
    quick(customers(), value="tp=2*age,fp=-50", save="m.outroll")
    model = outroll.load("m.outroll")
    chance = model.predict_proba(new)
    expected = chance * 2 * new.age.to_numpy() - (1 - chance) * 50
    assert listed(model)["Expected Value"].to_numpy() == pytest.approx(expected)
    assert listed(model, value="tp=1")["Expected Value"].to_numpy() == pytest.approx(chance)
    assert "Expected Value" not in listed(quick(customers(), value="tp=9,fp=-4").model)


def test_a_row_without_an_amount_is_refused_by_its_line(model, new):
    new.assign(charges=new.charges.mask(new.index == 40)).to_csv("gap.csv", index=False)
    with refused("no-expected-value", "earns", column="charges", row=42, file="gap.csv"):
        listed(model, "gap.csv", value="tp=charges")
    assert len(listed(model, "gap.csv", value="tp=60")) == 60


@pytest.mark.parametrize("source", ["file", "frame", "query"])
def test_the_best_rows_keep_their_own_reasons_and_no_other_row_gets_any(
    model, new, monkeypatch, source
):
    every = listed(model, reasons=2).set_index("customer_id")[REASONS]
    assert every["Reason 1"].nunique() > 10
    explained, of = [], Reasons.of
    monkeypatch.setattr(Reasons, "of", lambda self, t: explained.append(len(t)) or of(self, t))
    data = {"file": "new.csv", "frame": new}.get(source)
    if source == "query":
        data = duckdb.sql("select * from new order by random()")
    best = listed(model, data, reasons=2, top="20%").set_index("customer_id")[REASONS]
    assert best.equals(every.loc[best.index]) and sum(explained) == len(best) == 12


def test_an_early_row_settles_how_a_late_one_is_read_for_its_reasons(model, new):
    spend = ["1,5", *["7"] * 58, "1.200"]
    table = new.assign(spend=spend, age=[*[18] * 59, 79]).drop(columns="charges")
    table.assign(noise=0).to_csv("commas.csv", sep=";", index=False)
    meant = listed(model, table[59:].assign(spend=1200, noise=0), reasons=2)
    assert listed(model, "commas.csv", top=1, reasons=2)[REASONS].equals(meant[REASONS])


def test_a_file_that_changes_between_the_readings_is_refused(model, new, monkeypatch):
    highest = scoring.highest

    def then_change(*arguments):
        best = highest(*arguments)
        new[::-1].to_csv("new.csv", index=False)
        return best

    monkeypatch.setattr(scoring, "highest", then_change)
    with refused("changed-while-scored"):
        listed(model, top=5, reasons=1)


@pytest.mark.filterwarnings("error")
def test_the_workbook_is_ready_to_call_from(model, new):
    model.score("new.csv", "calls.xlsx", top="25%", reasons=2, value="tp=charges,fp=-20")
    chance = model.predict_proba(new)
    worth = chance * new.charges.to_numpy() - (1 - chance) * 20
    order = np.argsort(-worth)[:15]
    found = sheets.values("calls.xlsx")
    added = ["Outcome: bought", "Scored Probabilities", "Expected Value", *REASONS]
    assert list(found) == ["Rank", "customer_id", *added, *new.columns[1:], "Scored Labels"]
    assert found["Rank"] == list(range(1, 16))
    assert found["Scored Probabilities"] == list(chance[order])
    for column in ("customer_id", "postcode", "age", "noise"):
        assert found[column] == list(new[column][order])
    assert found["joined"] == [dt.datetime.fromisoformat(day) for day in new.joined[order]]

    sheet = openpyxl.load_workbook("calls.xlsx")["List"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)
    assert sheet["D2"].number_format == "0.0%"
    assert sheet.column_dimensions["F"].width > max(map(len, found["Reason 1"]))

    facts = sheets.facts("calls.xlsx")
    assert facts["Expected 'yes' on the list"] == pytest.approx(chance[order].sum())
    assert facts["Expected 'yes' if dice picked it"] == pytest.approx(chance.mean() * 15)
    assert facts["Expected value of the list"] == pytest.approx(worth[order].sum())
    assert facts["Expected 'yes' among these"] == pytest.approx(chance[chance >= 0.5].sum())
    assert (facts["Model"], facts["Threshold"]) == ("logistic", 0.5)
    assert facts["Values"] == "Each 'yes' earns its 'charges' plus 20, and each contact costs 20."


def test_without_top_a_workbook_keeps_the_order_and_can_be_scored_again(model, new):
    model.score("new.csv", "all.xlsx")
    found, chance = sheets.values("all.xlsx"), model.predict_proba(new)
    assert found["customer_id"] == list(new.customer_id)
    assert found["Rank"] == list(pd.Series(chance).rank(method="first", ascending=False))
    renamed = model.score("all.xlsx", "again.xlsx")
    again = sheets.values("again.xlsx")
    assert again["Scored Probabilities"] == again["Scored Probabilities (earlier)"] == list(chance)
    assert again["Rank"] == again["Rank (earlier)"] and len(renamed) == 4


def test_too_many_rows_are_refused_before_any_is_scored_and_the_remedies_work(model, monkeypatch):
    for module in (limits, scoring):
        monkeypatch.setattr(module, "SHEET_ROWS", 50)
    with monkeypatch.context() as patch:
        patch.delattr(Scorer, "score_table")
        for top in (None, 51, "90%"):
            with refused("too-large-for-excel", ("top", 50)):
                model.score("new.csv", "list.xlsx", top=top)
    model.score("new.csv", "list.xlsx", top=50)
    model.score("new.csv", "list.csv")
    assert len(sheets.values("list.xlsx")["Rank"]) == 50 and len(pd.read_csv("list.csv")) == 60


def test_too_many_columns_are_refused_and_the_remedy_works(model, monkeypatch):
    monkeypatch.setattr(limits, "SHEET_COLUMNS", 11)
    with refused("too-large-for-excel", "columns", count=13):
        model.score("new.csv", "list.xlsx")
    model.score("new.csv", "list.xlsx", columns="age")


def test_scored_writes_a_workbook_that_gives_the_same_figures():
    best = quick(customers(), scored="held.xlsx", threshold="f1").evaluation.best
    found, facts = sheets.values("held.xlsx"), sheets.facts("held.xlsx")
    labels, scores = np.array(found["bought"]) == "yes", np.array(found["Scored Probabilities"])
    assert confusion(labels, scores, facts["Threshold"]) == best.confusion
    assert sum(found["Correct"]) == best.confusion["tp"] + best.confusion["tn"]
    assert "01234" in found["postcode"] and isinstance(found["joined"][0], dt.datetime)
    assert outroll.evaluate("bought", data="held.xlsx").best.auc == best.auc


def test_too_many_held_out_rows_are_refused_before_training(monkeypatch):
    monkeypatch.setattr(limits, "SHEET_ROWS", 100)
    monkeypatch.setattr("outroll.api.train.Experiment", None)
    with refused("too-large-for-excel", count=120, top=None):
        quick(customers(), scored="held.xlsx")


def test_a_list_warns_where_the_probabilities_were_found_to_be_off(model):
    shifted = customers(seed=2).assign(bought=lambda t: t.bought.mask(t.index % 2 == 0, "yes"))
    quick(customers(), test=shifted, save="off.outroll")
    findings = outroll.load("off.outroll").score("new.csv", "list.xlsx")
    assert [finding.code for finding in findings].count("miscalibrated") == 1
    assert "miscalibrated" in sheets.facts("list.xlsx")
    assert model.score("new.csv", "list.xlsx") == []


def test_the_command_says_what_to_expect(model, new, capsys):
    model.save("m.outroll")
    flags = "--out l.csv --top 50% --value tp=10,fp=-20 --columns age --columns plan --reasons 1"
    status, out, _ = run_command(capsys, "score", "m.outroll", "new.csv", *flags.split())
    chance = np.sort(model.predict_proba(new))[30:]
    assert status == 0 and f"about {chance.sum():.1f} 'yes' among them" in out
    assert f"the last {np.sum(chance <= 2 / 3)} is not expected to pay" in out
    scores = ["Scored Labels", "Scored Probabilities", "Expected Value", "Reason 1"]
    assert list(pd.read_csv("l.csv")) == ["age", "plan", *scores]


def test_the_step_after_training_can_be_typed_as_it_stands(capsys):
    customers().to_csv("t.csv", index=False)
    train = shlex.split("train t.csv --label bought --learner logistic --save 'my model'")
    step = run_command(capsys, *train)[1].partition("Next: outroll ")[2].partition("--full")[0]
    assert run_command(capsys, *shlex.split(step.replace("TABLE", "new.csv")))[0] == 0
    assert len(sheets.values("calls.xlsx")["Reason 3"]) == 6


@pytest.mark.process
def test_two_commands_lead_from_microsofts_sample_to_the_calls(shared, tmp_path, capsys):
    sample = shared / "data/tables/DMAddins_SampleData.xlsx"
    train = ["--sheet", "Source Data", "--label", "BikeBuyer", "--learner", "boosted-trees"]
    assert run_command(capsys, "train", sample, *train, "--save", "bike.outroll")[0] == 0
    score = ["--sheet", "New Customers", "--out", "calls.xlsx", "--top", "10%", "--reasons", "3"]
    assert run_command(capsys, "score", "bike.outroll", sample, *score)[0] == 0

    rows = openpyxl.load_workbook(sample, read_only=True)["New Customers"].values
    header, *rows = (row for row in rows if sum(cell is not None for cell in row) > 5)
    chance = outroll.load("bike.outroll").predict_proba(sample, sheet="New Customers")
    order = np.argsort(-chance, kind="stable")[: len(rows) // 10]
    found = sheets.values("calls.xlsx")
    for place, name in enumerate(header):
        assert name is None or found[name] == [rows[row][place] for row in order]
    assert all("likely" in reason for reason in found["Reason 1"])

    shown = sheets.as_libreoffice_shows(tmp_path / "calls.xlsx")
    assert [row.pop("Scored Probabilities") for row in shown] == [f"{p:.1%}" for p in chance[order]]
    assert list(found)[:6] == ["Rank", "ID", "First Name", "Last Name", "Phone", "Email Address"]
    for name in shown[0].keys() - {"Scored Labels", "Outcome: BikeBuyer"}:
        assert [row[name] for row in shown] == [str(cell) for cell in found[name]]
