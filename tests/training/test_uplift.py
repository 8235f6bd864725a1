"""Learning whom a contact changes, and the lists that follow."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import outroll
from benchmarks import uplift as synthetic
from outroll.report.content.next_step import next_step
from outroll.server.answers import answer
from outroll.server.rows import read_csv
from outroll.tables.options import ReadOptions
from tests.evaluation.test_effects import trial
from tests.messages.checks import refused
from tests.samples import codes
from tests.training.commands import run_command

COLUMNS, MONEY = ["open", "sure", "noise"], {"earns": 10, "costs": 1.5}
TABLE, NEW = trial(4000)[[*COLUMNS, "y", "group"]], trial(500, seed=1)[COLUMNS].clip(-2.5, 2.5)


@pytest.fixture(scope="module")
def run():
    return outroll.train(TABLE, "y", treatment="group", effort="quick", **MONEY)


def test_it_learns_whom_a_contact_changes_and_not_who_buys(run):
    uplift, true = run.model.predict_uplift(NEW), 0.3 * (NEW.open > 0)
    assert np.abs(uplift - true).mean() < 0.06 and run.model.threshold == 0.15
    assert (
        np.abs(run.model.predict_proba(NEW) - (0.1 + 0.3 * (NEW.sure > 0.5) + true)).mean() < 0.07
    )
    best, training = run.evaluation.best, run.evaluation.training
    assert (best.dice.verdict, best.money.verdict) == ("better", "worth it")
    assert {way.name for way in training.ways} == {"two models", "one model", "transformed outcome"}
    assert training.rule.column == "open" and run.model.columns == COLUMNS
    lead = best.money.profit.value - training.rule.profit.value
    assert training.rule.profit_difference.value == pytest.approx(lead)
    assert json.loads(json.dumps(run.evaluation.to_dict(), allow_nan=False))["models"][0]["effect"]


def test_where_nothing_differs_the_uplift_shrinks_to_the_average():
    table = trial(3000, effect=0)[[*COLUMNS, "y", "t"]]
    model = outroll.train(table, "y", treatment="t", learners="logistic", effort="quick").model
    average = table.y[table.t].mean() - table.y[~table.t].mean()
    assert model.predict_uplift(NEW) == pytest.approx(average, abs=0.02)


def test_the_list_has_the_uplift_and_is_ranked_by_the_contact_s_value(run, tmp_path):
    model = outroll.load(run.model.save(tmp_path / "m.outroll"))
    listed = model.score(NEW, top=100, reasons=1)
    assert np.array_equal(listed.Uplift, np.sort(run.model.predict_uplift(NEW))[::-1][:100])
    assert np.allclose(listed["Expected Value"], 10 * listed.Uplift - 1.5)
    assert listed["Reason 1"].str.startswith("More effect: open").mean() > 0.9
    every = model.score(NEW.assign(margin=np.arange(500.0)), earns="margin", costs=1)
    assert np.allclose(every["Expected Value"], every.margin * every.Uplift - 1)
    assert np.array_equal(every["Scored Labels"], every.Uplift >= 0.15)
    assert np.array_equal(every["Scored Probabilities"], model.predict_proba(NEW))


def test_a_saved_model_and_its_scored_file_are_judged_against_the_control_group(run):
    later = trial(2000, seed=2)[list(TABLE)]
    by_model = outroll.evaluate(data=later, model=run.model).best
    scored = later.assign(Uplift=run.model.predict_uplift(later))
    by_file = outroll.evaluate("y", data=scored, treatment="group", threshold=0.15, **MONEY).best
    assert by_model.effect == by_file.effect and by_model.money.verdict == "worth it"
    own = outroll.evaluate(data=TABLE, model=run.model, **MONEY)
    assert "training-rows" in codes(own) and own.best.money.verdict == "undecided"


def test_the_endpoint_gives_the_uplift_and_labels_by_it(run):
    rows = read_csv(NEW.to_csv(index=False).encode(), ReadOptions())
    found = pd.DataFrame(json.loads(b"".join(answer(run.model, rows, None, False)))["rows"])
    assert list(found.uplift) == list(run.model.predict_uplift(NEW))
    assert list(found.probability) == list(run.model.predict_proba(NEW))
    assert list(found.label == run.model.positive) == list(found.uplift >= 0.15)


def test_a_check_judges_its_rows_and_never_its_outcomes(run, tmp_path):
    later = trial(2000, seed=2)[list(TABLE)]
    same = outroll.check(run.model, later, report=tmp_path / "check.html")
    assert (same.population.verdict, same.performance, same.expected) == ("same", None, None)
    assert same.advice.reason == "only a trial can judge an uplift"
    moved = outroll.check(run.model, later.assign(sure=later.sure**4))
    assert [one.column for one in moved.population.changed] == ["sure"]
    for asked in ({"require": "holds"}, {"require": "worth-it"}, {"label": "y"}, MONEY):
        with pytest.raises(outroll.InputError) as refusal:
            outroll.check(run.model, later, **asked)
        assert refusal.value.code == "check-of-uplift"


def test_an_unfair_trial_has_no_verdict():
    table = trial(3000, effect=0)[[*COLUMNS, "y"]]
    table["t"] = np.random.default_rng(1).random(3000) < np.where(table.sure > 0.5, 0.7, 0.45)
    evaluation = outroll.train(
        table, "y", treatment="t", learners="logistic", effort="quick", **MONEY
    ).evaluation
    [finding] = (one for one in evaluation.findings if one.code == "unfair-trial")
    assert finding.fields["telling_column"] == "sure"
    assert (evaluation.best.money.verdict, evaluation.training.rule.verdict) == ("undecided",) * 2


@pytest.mark.parametrize(
    "values", [("treatment", "control"), ("E-Mail", "No E-Mail"), ("Test", "Hold-out")]
)
def test_a_control_group_is_never_a_feature_without_a_word(values):
    table = TABLE[:600].assign(group=np.where(TABLE.group[:600] == "control", *values[::-1]))
    with refused("control-group.unsettled", column="group") as caught:
        outroll.train(table, "y", learners="logistic", **MONEY)
    assert caught.value.remedies == [("treatment", "group"), ("keep", "group")]
    run = outroll.train(table, "y", learners="logistic")
    assert "control-group" in codes(run.evaluation) and run.model.columns == COLUMNS
    assert (
        "group"
        in outroll.train(table, "y", learners="logistic", keep="group", **MONEY).model.columns
    )


def test_a_department_or_a_kind_of_treatment_is_no_control_group():
    table = TABLE[:600].drop(columns="group")
    table["department"] = np.resize(["Quality Control", "Sales"], 600)
    table["treatment"] = np.resize(["surgery", "drug", "rest"], 600)
    assert len(outroll.train(table, "y", learners="logistic", **MONEY).model.columns) == 5


@pytest.mark.parametrize(
    "options",
    [{"folds": 2, "threshold": "top=10%"}, {"weight": "w", "cluster": "shop", "learners": "tree"}],
)
def test_other_designs_and_learners(options):
    table = trial(2000).assign(shop=np.arange(2000) // 2).drop(columns=["t", "margin"])
    options = {"learners": "logistic", "effort": "quick", "earns": 10, "costs": 0.5} | options
    run = outroll.train(table, "y", treatment="group", **options)
    assert run.evaluation.best.effect.flagged.low > 0 and run.evaluation.to_text(full=True)


def test_too_small_a_control_group_is_refused():
    with refused("small-arm"):
        outroll.train(TABLE[:80], "y", treatment="group")


@pytest.mark.parametrize("out", ["calls.xlsx", "calls.csv", "calls.parquet"])
@pytest.mark.parametrize("top", [["--top", "200"], []])
def test_a_control_group_is_kept_off_the_list(run, tmp_path, capsys, out, top):
    model, new, out = run.model.save(tmp_path / "m.outroll"), tmp_path / "new.csv", tmp_path / out
    NEW.rename_axis("id").to_csv(new)

    def groups(*options):
        assert run_command(capsys, "score", model, new, "--out", out, *top, *options)[0] == 0
        if out.suffix == ".xlsx":
            assert openpyxl.load_workbook(out).sheetnames[:2] == ["List", "Control"]
            return [pd.read_excel(out, sheet) for sheet in (0, 1)]
        read = pd.read_csv if out.suffix == ".csv" else pd.read_parquet
        return [read(path).astype({"id": int}) for path in (out, out.with_stem("calls.control"))]

    listed, control = groups("--control", "10%")
    best = NEW.index[np.argsort(-run.model.predict_uplift(NEW), kind="stable")][
        : 200 if top else 500
    ]
    assert len(control) == len(best) // 10 and sorted([*listed.id, *control.id]) == sorted(best)
    assert (set(listed.Group), set(control.Group)) == ({"treatment"}, {"control"})
    assert list(groups("--control", "0.1", "--overwrite")[1].id) == list(control.id)
    assert list(groups("--control", "10%", "--seed", "1", "--overwrite")[1].id) != list(control.id)


def test_an_earlier_list_s_control_group_is_not_lost(run, tmp_path):
    run.model.score(NEW, tmp_path / "calls.csv", control="10%")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with refused("control-in-the-way", "overwrite"):
        run.model.score(NEW[:100], tmp_path / "calls.csv", control="10%")
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_the_next_list_is_the_one_that_was_judged(run):
    step = next_step(run.evaluation, Path("m.outroll"))
    share = float(step.fields["top_name"].removesuffix("%")) / 100
    assert share == pytest.approx(run.evaluation.best.effect.flagged_share, abs=0.005)


def test_a_model_is_not_condemned_on_its_own_list(run):
    later = trial(4000, seed=3)[list(TABLE)]
    listed = later[run.model.predict(later)]
    assert outroll.evaluate(data=listed, model=run.model).best.money.verdict == "undecided"
    dear = outroll.evaluate(data=listed, model=run.model, earns=10, costs=8)
    assert dear.best.money.verdict == "not worth it"


def test_a_contact_that_pays_for_everybody_is_recommended():
    found = outroll.evaluate("y", "noise", data=TABLE, treatment="group", earns=10, costs=0.1)
    assert found.best.money.verdict != "worth it" and next_step(found).key == "next.everybody"
    assert found.origin["treated"] == "treatment"


@pytest.mark.parametrize(
    ("control", "code"),
    [("10", "bad-control"), ("100%", "bad-control"), ("1%", "control-too-small")],
)
def test_a_share_that_makes_no_control_group_is_refused(run, control, code):
    with refused(code):
        run.model.score(NEW, top=20, control=control)


@pytest.mark.simulation
@pytest.mark.filterwarnings("ignore:out-of-range")
def test_the_list_earns_most_of_what_an_oracle_would():
    assert synthetic.share_of_oracle(synthetic.by_degrees, seed=7) > 0.9


@pytest.mark.simulation
def test_hillstrom_s_mailing(shared):
    past, new = (
        shared / "data/campaigns/hillstrom.csv",
        shared / "data/campaigns/hillstrom_next.csv",
    )
    dear, cheap = (
        outroll.train(past, "visit", treatment="group", earns=10, costs=c) for c in (1, 0.45)
    )
    assert dear.evaluation.best.money.verdict != "worth it"
    effect = outroll.evaluate(data=new, model=cheap.model, earns=10, costs=0.45).best.effect
    # scikit-uplift's two logistic models reach 0.0716, and its class transformation 0.0584.
    assert min(effect.over_nobody.low, effect.over_everybody.low) > 0 and effect.qini.value > 0.07
