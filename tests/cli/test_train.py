import json

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.training.commands import run_command
from tests.training.samples import customers, quick


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().rename(columns={"noise": "[red]\x1b[2J"}).to_csv("t.csv", index=False)
    start = ["train", "t.csv", "--label", "bought", "--learner", "logistic"]
    return lambda *arguments: run_command(capsys, *start, *arguments)


def test_json_is_what_python_gives(run):
    flags = "--learner tree --ignore plan --test-size 0.4 --normalize minmax --calibrate --seed 3"
    money = "--threshold profit --value tp=9,fp=-4 --by postcode --json"
    status, out, _ = run(*flags.split(), *money.split())
    expected = quick(
        "t.csv",
        learners=["logistic", "tree"],
        ignore=["plan"],
        test_size=0.4,
        normalize="minmax",
        calibrate=True,
        seed=3,
        threshold="profit",
        value="tp=9,fp=-4",
        by="postcode",
    )
    assert status == 0 and json.loads(out) == expected.evaluation.to_dict()
    assert json.loads(out)["rows"] == 160


def test_the_text_leads_with_the_verdict_and_fits_80_columns(run):
    status, out, _ = run("--folds", "3", "--threshold", "f1", "--full")
    assert status == 0 and out.startswith("The model is better than dice.")
    assert all(words in out for words in ("Folds", "Which columns matter", "customer_id (an ID)"))
    assert max(map(len, out.splitlines())) <= 80
    assert "[red]\\x1b[2J" in out and "\x1b" not in out


def test_a_failed_requirement_exits_1_and_still_names_the_files(run, tmp_path):
    status, _, err = run("--require", "auc>=0.999", "--save", "m.outroll", "--scored", "s.csv")
    assert status == 1 and all(words in err for words in ("auc>=0.999", "m.rejected", "s.csv"))
    assert outroll.load("m.rejected.outroll").learner == "logistic"
    assert len((tmp_path / "s.csv").read_text().splitlines()) == 121


@pytest.mark.parametrize(
    "arguments",
    [
        ["--save", "t.csv"],
        ["--scored", "t.csv"],
        ["--report", "t.csv"],
        ["--save", "x", "--report", "x"],
        ["--save", "m", "--scored", "absent/s.csv"],
        ["--learner", "magic"],
        ["--test", "absent.csv"],
    ],
)
def test_bad_input_exits_2_with_one_line_and_writes_nothing(run, tmp_path, arguments):
    before = (tmp_path / "t.csv").read_bytes()
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_saved_model_that_more_rows_would_help_names_the_refit(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    x = rng.random((2, 3000))
    bought = rng.normal(0, 3, (8, 8))[tuple((x * 8).astype(int))] > rng.logistic(size=3000)
    pd.DataFrame({"east": x[0], "north": x[1], "bought": bought}).to_csv("t.csv", index=False)
    start = ["train", "t.csv", "--label", "bought", "--learner", "tree"]
    assert "--refit" in run_command(capsys, *start, "--save", "part.outroll")[2]
    assert "--refit" not in run_command(capsys, *start, "--save", "all.outroll", "--refit")[2]
