"""A model that was fitted again has a threshold and probabilities that suit it."""

import re

import pandas as pd
import pytest

import outroll
from tests.training.commands import run_command
from tests.training.test_backtest import months, trained

# The rate and the relation both change in the months that are held out.
SLOPES, LEVELS = [0.3] * 7 + [1.5] * 3, [-2.0] * 7 + [0.0] * 3


@pytest.fixture(scope="module")
def table():
    return months(SLOPES, LEVELS).drop(columns="price")


@pytest.fixture(scope="module")
def later():
    return months(SLOPES[-1], LEVELS[-1], each=1000, seed=1).drop(columns="price")


def flags(model, rows):
    return model.predict_proba(rows) >= model.threshold


@pytest.mark.parametrize("learner", ["logistic", "boosted-trees", "ensemble"])
def test_its_probabilities_and_its_rule_suit_the_latest_rows(table, later, learner, tmp_path):
    path = tmp_path / "m.outroll"
    run = trained(table, learners=learner, effort="quick", threshold="top=20%", save=path)
    model = outroll.load(path)
    assert run.evaluation.training.refitted and model.held_out["refitted"]
    assert model.predict_proba(later).mean() == pytest.approx(later.bought.mean(), abs=0.04)
    assert flags(model, later).mean() == pytest.approx(0.2, abs=0.05)
    check = outroll.check(model, later).to_dict()
    assert check["reference"]["flagged_share"] == pytest.approx(0.2, abs=0.02)
    assert check["population"]["score"]["verdict"] != "changed"


def test_a_count_stays_a_share_of_the_held_out_rows(table, later):
    run = trained(table, threshold="top=90")
    assert flags(run.model, later).mean() == pytest.approx(90 / run.evaluation.rows, abs=0.03)


def test_a_number_that_was_given_stays(table):
    assert trained(table, threshold=0.3).model.threshold == 0.3


def test_a_rule_is_settled_again_without_time(table, later):
    old, new = (part.drop(columns="day") for part in (table[:600], later[:3000]))
    run = trained(old, split_by=None, test=new, refit=True, threshold="recall>=0.8")
    both = pd.concat([old, new])
    assert flags(run.model, both[both.bought]).mean() == pytest.approx(0.8, abs=0.02)


def test_the_command_tells_its_threshold_and_writes_the_rows_as_judged(table, tmp_path, capsys):
    source, saved, scored = (str(tmp_path / name) for name in ("t.csv", "m.outroll", "s.csv"))
    table.to_csv(source, index=False)
    given = "--label", "bought", "--learner", "logistic", "--split-by", "day", "--threshold", "f1"
    _, _, err = run_command(capsys, "train", source, *given, "--save", saved, "--scored", scored)
    model, rows = outroll.load(saved), pd.read_csv(scored)
    told = [float(number) for number in re.findall(r"0\.\d+", err.replace(str(tmp_path), ""))]
    assert told == [pytest.approx(model.threshold, rel=1e-3)]
    cells, is_flagged = model.held_out["confusion"], rows["Scored Labels"]
    assert is_flagged.sum() == cells["tp"] + cells["fp"]
    assert model.threshold > rows["Scored Probabilities"][is_flagged].min() + 0.1
