"""Each test gets a message about judging or its outputs, and then does as it says."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.messages.checks import inside, refused
from tests.samples import codes, scored
from tests.training.commands import run_command
from tests.training.samples import customers, quick, trained

LABELS, SCORES = scored(1000)


@pytest.fixture
def evaluate(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"y": LABELS * 1, "p": SCORES, "w": 0.5 + SCORES}).to_csv("s.csv", index=False)
    command = "evaluate", "s.csv", "--label", "y", "--score", "p", "--json"
    return lambda *flags: run_command(capsys, *command, *flags)


@pytest.mark.parametrize(
    ("flags", "advice", "followed"),
    [
        ("--title Bikes", "--report", ""),
        ("--full", "--json", ""),
        ("--overwrite", "--report", ""),
        ("--no-rows", "--report", "--no-rows --report r.html"),
        ("--threshold precision", '"precision>=0.8"', "--threshold precision>=0.8"),
        ("--report r.pdf", "report.html", "--report report.html"),
        ("--value tp=30%*w", "--value", "--value tp=0.3*w"),
        ("--count w", "--weight", "--weight w"),
        ("--threshold top=0.01%", "top=0.01%", "--threshold top=0.1%"),
    ],
)
def test_a_refusal(evaluate, flags, advice, followed):
    status, _, errors = evaluate(*flags.split())
    assert (status, advice in errors) == (2, True), errors
    status, output, _ = evaluate(*followed.split())
    assert (status, json.loads(output)["rows"]) == (0, 1000)


@pytest.mark.parametrize(
    ("code", "options", "remedy", "followed"),
    [
        ("nothing-flagged", {"threshold": 1}, None, {"threshold": "f1"}),
        ("everything-flagged", {"threshold": 0}, None, {"threshold": 0.5}),
        ("inverted-scores", {"positive": False}, "positive", {"positive": True}),
        ("inverted-scores", {"positive": False}, "lower", None),
        ("loses-money", {"threshold": "top=60%", "value": "tp=1,fp=-2"}, "threshold", None),
    ],
)
def test_a_finding(code, options, remedy, followed):
    """Where `followed` is None, the remedy knows its own value."""
    [found] = (
        one for one in outroll.evaluate(LABELS, SCORES, **options).findings if one.code == code
    )
    offered = dict(found.remedies)
    assert remedy is None or remedy in offered
    followed = followed or {remedy: offered[remedy]}
    assert code not in codes(outroll.evaluate(LABELS, SCORES, **options | followed))


def test_predicted_classes_for_scores():
    assert "hard-labels" in codes(outroll.evaluate(LABELS, np.round(SCORES)))
    ev = outroll.evaluate(LABELS, SCORES)
    assert "hard-labels" not in codes(ev)
    assert ev.best.auc.value == pytest.approx(roc_auc_score(LABELS, SCORES))


def test_a_tables_name_for_a_model(tmp_path):
    with refused("wrong-ending.model"):
        quick(customers(), save=tmp_path / "rows.csv")
    quick(customers(), save=tmp_path / "model.outroll", scored=tmp_path / "rows.csv")
    assert len(pd.read_csv(tmp_path / "rows.csv")) == 120
    assert outroll.load(tmp_path / "model.outroll").learner == "logistic"


@pytest.mark.parametrize(("column", "flags"), [("p", []), ("y", ["--positive", ">=1"])])
def test_a_cell_that_ends_in_a_full_stop(evaluate, column, flags):
    table = pd.read_csv("s.csv", dtype=str)
    table.loc[7, column] = "n.d."
    table.to_csv("s.csv", index=False)
    errors = evaluate(*flags)[2]
    assert '--missing "n.d."' in errors and "--drop-missing" in errors
    status, output, _ = evaluate(*flags, "--missing", "n.d.", "--drop-missing")
    assert (status, json.loads(output)["rows"]) == (0, 999)


def test_saving_a_model_offers_no_keyword_that_it_lacks(tmp_path):
    with refused("wrong-ending.model") as caught:
        trained("logistic").model.save(tmp_path / "x.csv")
    assert not caught.value.remedies


def test_a_renamed_column_is_told_from_one_that_is_gone():
    model, rows = trained("logistic").model, customers(20)
    for table, key in (
        (rows.rename(columns={"age": "years"}), "columns-found.renamed"),
        (rows[list(model.columns)].drop(columns="age"), "columns-found"),
    ):
        with refused("features-absent", columns=["age"]) as caught:
            model.predict_proba(table)
        assert inside(caught.value, "instead").key == key
