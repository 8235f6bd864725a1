"""A workbook of calls comes back with its outcomes."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.messages.checks import refused
from tests.monitoring.samples import model, shoppers
from tests.tables import sheets
from tests.training.commands import run_command

CALLS, OUTCOME = "calls.xlsx", "Outcome: bought"
TABLE = shoppers(1000, 1).drop(columns="p")
TRUTH = TABLE.set_index("id").bought.to_dict()
NEW = TABLE.drop(columns="bought")
TOP = ("wait for outcomes", "top of a list")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def called(outcome_of=TRUTH.get, table=NEW, of=None, filled=("List",), **options):
    """The list as it comes back."""
    (of or model()).score(table, CALLS, overwrite=True, **options)
    sheets.fill_in(CALLS, outcome_of, sheets=filled)
    return pd.concat(pd.read_excel(CALLS, list(filled)).values())


def told(check):
    return check.advice.action, check.advice.reason


def counts(check):
    return check.performance.rows, check.performance.positives, check.pending


def counted(rows, positive="yes"):
    outcomes = rows[OUTCOME]
    return outcomes.notna().sum(), (outcomes == positive).sum(), outcomes.isna().sum()


def some_unreached(id):
    return TRUTH[id] if id % 4 else None


@pytest.mark.parametrize("outcome_of", [TRUTH.get, some_unreached], ids=["all", "some"])
@pytest.mark.parametrize("top", [20, 200, "flagged", "80%"])
def test_the_top_of_a_list_is_neither_drift_nor_decay(top, outcome_of):
    rows = called(outcome_of, top=top)
    check = outroll.check(model(), CALLS)
    assert counts(check) == counted(rows)
    known = rows.dropna(subset=OUTCOME)
    auc = roc_auc_score(known[OUTCOME] == "yes", known["Scored Probabilities"])
    assert check.performance.auc.value == pytest.approx(auc)
    assert (check.population.verdict, check.performance.verdict) == ("undecided", "undecided")
    assert told(check) == TOP and not check.population.changed and check.advice.cause is None
    assert "a change of" not in str(check) and "have changed" not in str(check)


def test_as_an_ordinary_table_the_same_rows_would_be_changed_customers():
    rows = called(top=200).rename(columns={OUTCOME: "bought"})
    assert outroll.check(model(), rows).population.verdict == "changed"


def test_a_list_still_shows_that_buyers_stay_away():
    called(lambda id: "no" if id % 2 else TRUTH[id], top=200)
    check = outroll.check(model(), CALLS)
    assert check.performance.parts.positives == "worse" and check.advice.odds < 1


def test_a_caller_who_notes_only_her_sales_breaks_nothing():
    called(lambda id: "yes" if TRUTH[id] == "yes" else None, top=300)
    check = outroll.check(model(), CALLS)
    assert (check.performance.verdict, check.advice.odds, told(check)) == ("undecided", None, TOP)
    assert "outcomes-pending" in [one.code for one in check.findings if one.severity == "warning"]


def test_a_workbook_of_all_rows_is_judged_in_full_unless_only_its_top_was_called():
    rows = called()
    check, plain = outroll.check(model(), CALLS), outroll.check(model(), TABLE)
    assert check.population == plain.population and check.performance == plain.performance
    best = set(rows.id[rows.Rank <= 25])
    called(lambda id: TRUTH[id] if id in best else None)
    check = outroll.check(model(), CALLS)
    assert check.population == plain.population and told(check) == TOP


def test_an_earlier_label_in_the_table_gives_way_once_an_outcome_is_noted():
    model().score(TABLE, CALLS)
    assert outroll.check(model(), CALLS).performance == outroll.check(model(), TABLE).performance
    rows = called(some_unreached, NEW.assign(bought="no"), top=100)
    for label in None, "bought", OUTCOME:
        assert counts(outroll.check(model(), CALLS, label=label)) == counted(rows)


@cache
def with_blanks():
    table = shoppers(3000, 100).drop(columns="p")
    table["bought"] = np.where(table.bought == "yes", "x", None)
    return outroll.train(table, "bought", positive="x", negative="blank", learners="logistic").model


def marked(id):
    return {"yes": "x", "no": "No", None: None}[some_unreached(id)]


def test_an_empty_cell_is_no_no_even_where_it_was_in_training():
    rows = called(marked, of=with_blanks(), top=400)
    assert counts(outroll.check(with_blanks(), CALLS)) == counted(rows, "x")
    learnt = outroll.retrain(with_blanks(), CALLS)
    assert learnt.rows.new == counted(rows)[0] < len(rows)


def test_a_word_that_is_no_answer_is_refused_and_the_remedy_works():
    called(lambda id: some_unreached(id) or "call back", top=100)
    with refused("third-class", ("missing", "call back"), column=OUTCOME):
        outroll.check(model(), CALLS)
    assert outroll.check(model(), CALLS, missing="call back").pending


def test_a_control_group_counts_once_it_is_filled_in():
    rows = called(top=200, control="20%")
    assert counts(outroll.check(model(), CALLS)) == counted(rows) and len(rows) == 160
    rows = called(filled=("List", "Control"), top=200, control="20%")
    assert counts(outroll.check(model(), CALLS)) == counted(rows) and len(rows) == 200
    assert outroll.check(model(), CALLS, sheet="Control").rows == 40
    trial = outroll.evaluate(OUTCOME, "Scored Probabilities", data=rows, treatment="Group")
    rates = (rows[OUTCOME] == "yes").groupby(rows.Group).mean()
    assert trial.best.effect.average.value == pytest.approx(rates.treatment - rates.control)


def test_a_column_that_made_room_for_one_of_the_list_is_found_again():
    def renamed(table):
        return table.rename(columns={"plan": "Group", "age": "Rank"})

    own = outroll.train(renamed(shoppers(2000, 100)), "bought", ignore="p", learners="logistic")
    rows = called(table=renamed(NEW), of=own.model, top=200, control="10%")
    auc = roc_auc_score(rows[OUTCOME] == "yes", rows["Scored Probabilities"])
    assert outroll.check(own.model, CALLS).performance.auc.value == pytest.approx(auc)


def test_the_best_rows_are_no_broken_column():
    def with_gaps(table):
        return table.assign(age=table.age.mask(table.age > 56))

    own = outroll.train(with_gaps(shoppers(2000, 100)), "bought", ignore="p", learners="logistic")
    rows = called(table=with_gaps(NEW), of=own.model, top=100)
    assert outroll.check(own.model, rows.drop(columns=OUTCOME)).advice.action == "mend the table"
    assert told(outroll.check(own.model, CALLS)) == TOP


def test_a_list_without_the_models_columns_is_joined_to_its_table():
    rows = called(some_unreached, top=100, columns="id")
    with refused("list-lacks-columns", "outcomes"):
        outroll.check(model(), CALLS)
    check = outroll.check(model(), NEW, outcomes=CALLS, id="id")
    assert counts(check)[:2] == counted(rows)[:2] and told(check) == TOP
    assert check.population == outroll.check(model(), NEW).population


def test_a_list_is_known_again_as_a_frame_and_as_text():
    rows = called(some_unreached, top=20)
    rows.to_csv("calls.csv", index=False)
    for data in rows, "calls.csv":
        check = outroll.check(model(), data)
        assert counts(check) == counted(rows) and told(check) == TOP


def test_a_list_does_not_replace_a_model_and_an_empty_one_is_refused():
    model().score(NEW, CALLS, top="80%")
    assert outroll.check(model(), CALLS).advice.reason == "no outcomes"
    with refused("retrain-outcomes.list"):
        outroll.retrain(model(), CALLS)
    idle = NEW.set_index("id").idle
    called(lambda id: "yes" if idle[id] + np.sin(id) > 0.5 else "no", top="80%")
    result = outroll.retrain(model(), CALLS)
    assert result.auc_difference.low > 0 and result.verdict == "undecided"
    assert "top-of-list" in [one.code for one in result.findings]
    assert outroll.retrain(model(), CALLS, anyway=True).verdict == "replace"


@pytest.mark.process
def test_a_list_that_libreoffice_saved_is_read_back_and_not_replaced(tmp_path, capsys):
    rows = called(some_unreached, top=200, control="10%", reasons=2)
    saved = sheets.by_libreoffice(tmp_path / CALLS, "xlsx")
    assert counts(outroll.check(model(), saved)) == counted(rows)
    status, out, _ = run_command(capsys, "check", model().save("m.outroll"), saved)
    assert status == 0 and "Positives: {1} of {0} outcomes".format(*counted(rows)) in out
    with refused("not-replaceable"):
        model().score(NEW, saved)
    called(earns=20, costs=5)  # with warnings above the facts
    whole = sheets.by_libreoffice(tmp_path / CALLS, "xlsx")
    assert outroll.check(model(), whole).performance.doubt is None


def test_a_list_of_the_rows_that_the_model_learnt_from_is_noticed():
    past = shoppers(3000, 7, weight=0.5).drop(columns="p")
    trees = outroll.train(past, "bought", ignore="id", learners="boosted-trees").model
    for table, is_known in (past, True), (shoppers(3000, 8, weight=0.5), False):
        truth = table.set_index("id").bought.get
        called(truth, table.drop(columns="bought"), trees, top=300)
        check = outroll.check(trees, CALLS)
        codes = [one.code for one in check.findings]
        assert ("training-rows" in codes) == is_known
