import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import outroll
from tests.training.commands import run_command
from tests.training.samples import customers, quick

COLUMNS = ["age", "noise", "bought"]


def fitted_to(table):
    peer = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-10))
    return peer.fit(table[COLUMNS[:2]], table.bought)


@pytest.mark.parametrize("how", ["shuffled", "test"])
def test_the_model_learns_from_all_rows_and_the_figures_stay(how):
    every = customers()
    table, options = every[COLUMNS], {}
    if how == "test":
        table, options = table[:300], {"test": table[300:]}
    plain, refitted = (quick(table, threshold="f1", refit=on, **options) for on in (False, True))
    expected = fitted_to(every).predict_proba(every[COLUMNS[:2]])[:, 1]
    np.testing.assert_allclose(refitted.model.predict_proba(every), expected, atol=1e-5)
    assert not np.allclose(plain.model.predict_proba(every), expected, atol=1e-3)
    before, after = plain.evaluation.to_dict(), refitted.evaluation.to_dict()
    assert (before["training"].pop("refitted"), after["training"].pop("refitted")) == (False, True)
    said = [document["publication"].pop("methods") for document in (before, after)]
    assert ["refitted to all rows" in text for text in said] == [False, True]
    assert before == after


@pytest.mark.filterwarnings("error")
def test_a_category_of_the_newest_rows_is_learnt():
    table = customers().assign(day=range(400))
    table.loc[360:, ["plan", "bought"]] = "launch", "yes"
    model = quick(table, refit=True, split_by="day").model
    launch, other = (model.predict_proba(table.assign(plan=plan)) for plan in ("launch", "1"))
    assert launch.mean() > other.mean() + 0.3


def test_the_command_says_so_and_scores_the_held_out_rows_as_judged(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("t.csv", index=False)
    command = shlex.split("train t.csv --label bought --learner ensemble --effort quick --refit")
    status, _, err = run_command(capsys, *command)
    assert status == 2 and "Add --save" in err
    status, out, _ = run_command(capsys, *command, "--save", "m", "--scored", "s.csv")
    assert status == 0 and "fitted again to all rows" in " ".join(out.split())
    model, scored = outroll.load("m"), pd.read_csv("s.csv")
    judged = outroll.auc(scored.bought, scored["Scored Probabilities"])
    assert judged == pytest.approx(model.held_out["auc"]["value"])
    assert outroll.auc(scored.bought, model.predict_proba("s.csv")) > judged + 0.02


@pytest.mark.parametrize("refit", [False, True])
def test_a_workbook_says_whether_its_model_is_the_one_that_was_judged(tmp_path, refit):
    quick(customers(), refit=refit).model.score(customers(20, 1), tmp_path / "calls.xlsx")
    about = pd.read_excel(tmp_path / "calls.xlsx", "About", header=None).to_csv()
    assert ("learnt from those rows too" in about) is refit
