import subprocess
import sys

import pandas as pd
import pytest

from tests.training.commands import run_command
from tests.training.samples import LEARNERS, customers, quick, trained

SCORE_EACH = """
import sys
from outroll.cli.main import main

for name in sys.argv[1:]:
    try:
        main(["score", name + ".outroll", name + ".csv", "--out", name + ".parquet"])
    except SystemExit as ended:
        assert ended.code == 0
assert not {"sklearn", "lightgbm", "numba"} & set(sys.modules)
"""


@pytest.fixture
def score(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained("logistic").model.save("m.outroll")
    return lambda *arguments: run_command(capsys, "score", "m.outroll", "new.csv", *arguments)


@pytest.mark.process
def test_a_new_process_reproduces_the_hold_out_without_the_learning_libraries(tmp_path):
    for name in LEARNERS:
        files = {"save": tmp_path / f"{name}.outroll", "scored": tmp_path / f"{name}.csv"}
        quick(customers(200), learners=[name], calibrate=name == "tree", threshold="f1", **files)
    subprocess.run([sys.executable, "-c", SCORE_EACH, *LEARNERS], cwd=tmp_path, check=True)
    for name in LEARNERS:
        again = pd.read_parquet(tmp_path / f"{name}.parquet")
        earlier = again["Scored Probabilities (earlier)"].map(float)
        assert (again["Scored Probabilities"] == earlier).all()
        assert (again["Scored Labels"] == again["Scored Labels (earlier)"]).all()


def test_it_says_what_it_did_and_what_was_new(score):
    customers(30).assign(plan="gold").to_csv("new.csv", index=False)
    status, _, err = score("--out", "top.csv")
    assert status == 2 and "'plan'" in err and "'gold'" in err and "--anyway" in err
    status, out, err = score("--out", "top.csv", "--top", "5", "--threshold", "0", "--anyway")
    assert status == 0 and "Scored 30 rows with logistic: 30 'yes'" in out and "top 5" in out
    assert "unseen-category: 'plan'" in err and "30 rows" in err
    top = pd.read_csv("top.csv")["Scored Probabilities"]
    assert len(top) == 5 and top.is_monotonic_decreasing


def test_a_missing_column_is_named(score, tmp_path):
    customers(30).drop(columns="age").to_csv("new.csv", index=False)
    status, out, err = score("--out", "out.csv")
    assert (status, out) == (2, "") and "new.csv" in err and "'age'" in err
    assert not (tmp_path / "out.csv").exists()
