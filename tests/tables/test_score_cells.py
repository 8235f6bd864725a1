"""Scores that are not plain numbers: ordered words, and values beyond a detection limit."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.messages.checks import refused
from tests.training.commands import run_command

RANDOM = np.random.default_rng(0)
LEVELS = ["none", "low", "unused", "medium", "high"]
RANKS = RANDOM.choice([0, 1, 3, 4], 200)
WORDS = np.array(LEVELS)[RANKS].tolist()
Y = (RANDOM.random(200) < (RANKS + 1) / 6) * 1
AUC = pytest.approx(roc_auc_score(Y, RANKS), abs=1e-12)
ORDERED = {
    "pandas": pd.Series(pd.Categorical(WORDS, LEVELS, ordered=True)),
    "polars": pl.Series(WORDS, dtype=pl.Enum(LEVELS)),
    "arrow": pa.DictionaryArray.from_arrays(RANKS, LEVELS, ordered=True),
}
FRAMES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}


def converted(evaluation):
    (finding,) = (one for one in evaluation.findings if one.code == "score-converted")
    return finding


@pytest.mark.parametrize("library", ORDERED)
def test_an_ordered_categorical(library, tmp_path):
    words = ORDERED[library]
    frame, path = FRAMES[library]({"y": Y, "risk": words}), tmp_path / "t.parquet"
    pq.write_table(pa.table(frame), path) if library != "polars" else frame.write_parquet(path)
    # Older releases of Polars write no order to the file.
    for data in (frame, path) if library != "polars" or words.to_arrow().type.ordered else (frame,):
        evaluation = outroll.evaluate("y", data=data)
        assert evaluation.best.auc.value == AUC
        assert converted(evaluation).fields["values"] == LEVELS
    assert outroll.evaluate(Y, words).best.auc.value == outroll.auc(Y, words) == AUC


def test_ordered_numbers_stay_numbers():
    scores = pd.Categorical((RANKS / 10).astype(str), ordered=True)
    evaluation = outroll.evaluate("y", "s", data={"y": Y, "s": scores}, threshold=0.3)
    assert evaluation.best.confusion["tp"] == np.count_nonzero(Y[RANKS >= 3])


@pytest.mark.parametrize(
    "column", [list, pd.Categorical, lambda w: pl.Series(w, dtype=pl.Categorical)]
)
def test_words_without_an_order_are_asked_for_one(column):
    data = {"y": Y, "risk": column(WORDS)}
    for score in (None, "risk"):
        with refused("stray-cell.words" if score else "unclear-scores", "order") as refusal:
            outroll.evaluate("y", score, data=data)
        assert "missing" not in dict(refusal.value.remedies)
        assert outroll.evaluate("y", score, data=data, order={"RISK": LEVELS}).best.auc.value == AUC


def test_order_on_the_command_line(tmp_path, capsys):
    bands = np.array(["(0, 1]", "(1, 2]", "", "(2, 5]", ">=5"])[RANKS]
    pd.DataFrame({"y": Y, "risk": WORDS, "band": bands}).to_csv(tmp_path / "t.csv", index=False)
    orders = [
        "--order",
        "risk=None, Low,medium,high",
        "--order",
        'band="(0, 1]","(1, 2]","(2, 5]",>=5',
    ]
    _, out, _ = run_command(
        capsys, "evaluate", tmp_path / "t.csv", "--label", "y", *orders, "--json"
    )
    assert [model["auc"]["value"] for model in json.loads(out)["models"]] == [AUC, AUC]


def test_order_beats_the_stored_one_and_reaches_arrays():
    data = {"y": 1 - Y, "risk": ORDERED["pandas"]}
    assert outroll.evaluate("y", data=data, order={"risk": LEVELS[::-1]}).best.auc.value == AUC
    assert outroll.evaluate(Y, {"risk": WORDS}, order={"risk": LEVELS}).best.auc.value == AUC


@pytest.mark.parametrize(
    ("options", "code", "mended"),
    [
        ({"order": "risk=low,medium,high"}, "unordered-word", {}),
        ({"order": "low,high"}, "bad-order.empty", {}),
        ({"order": "risk=low,LOW"}, "bad-order", {}),
        ({"order": ["risk=a,b", "risk=b,a"]}, "bad-order.twice", {}),
        ({"order": ["risk=a,b", "Risk=b,a"]}, "order-twice", {}),
        ({"order": {"risk": LEVELS}, "scores": "s"}, "order-unused", {"scores": ["s", "risk"]}),
    ],
)
def test_refused_orders(options, code, mended):
    data = {"y": Y, "risk": WORDS, "s": RANKS}
    with refused(code):
        outroll.evaluate("y", data=data, **options)
    evaluation = outroll.evaluate("y", data=data, order={"risk": LEVELS}, **mended)
    assert evaluation["risk"].auc.value == AUC


def test_blank_words_are_missing():
    data = {"y": [1, 0, *Y], "risk": [None, "NA", *WORDS]}
    with refused("missing-score", "drop_missing", row=1):
        outroll.evaluate("y", data=data, order={"risk": LEVELS})
    evaluation = outroll.evaluate("y", data=data, order={"risk": LEVELS}, drop_missing=True)
    assert evaluation.best.auc.value == AUC


def test_files_that_disagree_about_the_order(tmp_path):
    for name, levels in (("a", LEVELS), ("b", LEVELS[::-1])):
        frame = pd.DataFrame({"y": Y, "risk": pd.Categorical(WORDS, levels, ordered=True)})
        frame.to_parquet(tmp_path / f"{name}.parquet")
    with refused("orders-differ", "order"):
        outroll.evaluate("y", "risk", data=tmp_path / "*.parquet")
    mended = outroll.evaluate("y", data=tmp_path / "*.parquet", order={"risk": LEVELS})
    assert mended.best.auc.value == AUC


def scores_file(write, cells):
    rows = [f"{y};{cells[rank]}" for y, rank in zip(Y, RANKS, strict=True)]
    return write("\n".join(["y;s", *rows]))


@pytest.mark.parametrize(
    "cells",
    [
        ["<0.02", "0.02", "", "50", ">50"],
        ["< 0,02", "0,02", "", "50", "> 50"],
        ["≤2%", "2%", "", "50%", ">=50%"],
        ["<-1", "-1", "", "0", ">0"],
    ],
)
def test_a_limit_ranks_beyond_the_value_at_it(write, cells):
    evaluation = outroll.evaluate("y", "s", data=scores_file(write, cells))
    assert evaluation.best.auc.value == AUC
    assert converted(evaluation).key == "score-converted.limits"
    assert converted(evaluation).fields["count"] == np.isin(RANKS, [0, 4]).sum()


def test_values_beyond_a_limit_are_pointed_out(write):
    evaluation = outroll.evaluate("y", "s", data=scores_file(write, ["1", "<5", "", "6", "7"]))
    assert converted(evaluation).key == "score-converted.inner-limits"


def test_a_limit_that_reads_two_ways(write):
    path = scores_file(write, ["<1.000", "2.000", "", "3.000", "4.000"])
    with refused("ambiguous-cell", "decimal"):
        outroll.evaluate("y", "s", data=path)
    for decimal, limit in (",", "<1000"), (".", "<1"):
        evaluation = outroll.evaluate("y", "s", data=path, decimal=decimal)
        assert converted(evaluation).fields["values"] == [limit]


@pytest.mark.parametrize("word", ["ND", "<LOD", "<", "*", "<NA"])
def test_a_word_for_the_lowest_cells_is_not_to_be_emptied(write, word):
    with refused("stray-cell.score", cell=word):
        outroll.evaluate("y", "s", data=scores_file(write, [word, "1", "", "2", "3"]))
    path = scores_file(write, ["<0.02", "1", "NA", "2", "3"])
    assert outroll.evaluate("y", "s", data=path).best.auc.value == AUC


def test_a_scale_with_an_open_end_takes_an_order(write):
    path = scores_file(write, ["0", "1", "", "2", "3+"])
    with refused("stray-cell.score", "order", cell="3+"):
        outroll.evaluate("y", "s", data=path)
    assert outroll.evaluate("y", data=path, order="s=0,1,2,3+").best.auc.value == AUC


def test_the_shared_cases(shared):
    cases, order = shared / "cases", "risk=very low,low,medium,high,very high"
    found = [
        outroll.evaluate("y", "troponin", data=cases / "detection_limit.csv"),
        outroll.evaluate("outcome", "risk", data=cases / "ordered_words.parquet"),
        outroll.evaluate("outcome", data=cases / "ordered_words.csv", order=order),
    ]
    assert [round(one.best.auc.value, 4) for one in found] == [0.8462, 0.8335, 0.8335]
