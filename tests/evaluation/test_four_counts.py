"""A confusion matrix in place of rows, and predicted classes in place of scores."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import outroll
from tests.messages.checks import refused
from tests.training.commands import run_command

COUNTS = {"tp": 119, "fp": 112, "fn": 181, "tn": 2588}
LABELS, CLASSES = (np.repeat(own, list(COUNTS.values())) for own in ([1, 0, 1, 0], [1, 1, 0, 0]))
MONEY = {"earns": 120, "costs": 8}


def test_the_figures_are_those_of_the_rows():
    model = outroll.evaluate(matrix="tp=119, FN=181, fp=112, tn=2588", **MONEY).best
    rows = outroll.evaluate(LABELS, CLASSES, **MONEY).best
    assert model.confusion == rows.confusion == COUNTS and model.metrics == rows.metrics
    assert model.metrics["mcc"].value == pytest.approx(metrics.matthews_corrcoef(LABELS, CLASSES))
    assert (model.money.profit.value, model.money.gain) == (119 * 112 - 112 * 8, rows.money.gain)
    assert (model.dice.verdict, model.dice.p_value) == ("better", rows.dice.p_value)


def test_it_gives_nothing_that_takes_scores(capsys):
    status, out, _ = run_command(capsys, "evaluate", "--matrix", "tp=9,fn=3,fp=2,tn=30", "--json")
    [model] = json.loads(out)["models"]
    ranking = "auc", "gini", "average_precision", "partial_auc", "ks", "brier", "log_loss"
    assert status == 0 and [model[key]["value"] for key in ranking] == [None] * 7
    assert not any(model[key] for key in ("curves", "calibration", "thresholds", "deciles"))
    with refused("not-of-counts"):
        outroll.evaluate(matrix=COUNTS).best.at(0.3)


@pytest.mark.parametrize(
    "given",
    [
        {"matrix": COUNTS},
        {"labels": LABELS, "scores": {"a": CLASSES, "b": 1 + np.roll(CLASSES, 20)}},
    ],
)
def test_no_text_speaks_of_a_ranking(given):
    evaluation = outroll.evaluate(**given, **MONEY)
    text = " ".join((str(evaluation) + evaluation.to_text(full=True)).split())
    assert "39.7%" in text and not any(word in text for word in ("AUC", "right order", "ROC"))


@pytest.mark.parametrize("counts", [(0, 0, 30, 70), (30, 70, 0, 0), (30, 0, 0, 70), (0, 70, 30, 0)])
def test_an_empty_cell_is_no_trouble(counts):
    evaluation = outroll.evaluate(matrix=dict(zip(COUNTS, counts, strict=True)), **MONEY)
    assert tuple(evaluation.best.confusion.values()) == counts and evaluation.to_text(full=True)
    verdicts = {(30, 0, 0, 70): "better", (0, 70, 30, 0): "worse"}
    assert evaluation.to_dict()["models"][0]["dice"]["verdict"] == verdicts.get(counts, "undecided")


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"matrix": "tp=1,fn=2,fp=3"}, "bad-matrix"),
        ({"matrix": "tp=1,fn=2,fp=3,tn=2,588"}, "bad-matrix"),
        ({"matrix": COUNTS | {"tp": -1}}, "bad-matrix"),
        ({"matrix": COUNTS | {"tp": 0.4}}, "bad-matrix"),
        ({"matrix": COUNTS | {"tp": 0, "fn": 0}}, "bad-matrix.one-class"),
        ({"threshold": 0.3}, "beside-matrix"),
        ({"by": "region"}, "beside-matrix"),
        ({"labels": LABELS}, "beside-matrix.rows"),
        ({"earns": "Charges", "costs": 1}, "beside-matrix.values"),
        ({"require": "auc>0.5"}, "not-of-counts"),
    ],
)
def test_what_four_counts_cannot_serve_is_refused(options, code):
    with refused(code):
        outroll.evaluate(**{"matrix": COUNTS} | options)


@pytest.mark.parametrize(
    ("named", "memory"), [("Predicted", None), (None, None), ("Predicted", "100GB")]
)
def test_predicted_classes_may_be_the_label_s_own_words(tmp_path, named, memory):
    words, path = np.array(["Stays", "Leaves"]), tmp_path / "classes.csv"
    pd.DataFrame({"Truth": words[LABELS], "Predicted": words[CLASSES]}).to_csv(path, index=False)
    for positive, counts in ("Leaves", [119, 112, 181, 2588]), ("Stays", [2588, 181, 112, 119]):
        found = outroll.evaluate("Truth", named, data=path, positive=positive, memory=memory)
        assert found.best.confusion == dict(zip(COUNTS, counts, strict=True))
