import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import outroll
from tests.samples import assert_same, codes, scored

LABELS, SCORES = scored(60, decimals=2)
WORDS = np.where(LABELS, "Yes", "No")
COLUMNS = {"bought": WORDS.tolist(), "score": SCORES.tolist()}
EXPECTED = outroll.evaluate(WORDS, SCORES).to_dict()


@pytest.mark.parametrize("column", [list, tuple, np.array, pd.Series, pl.Series, pa.array])
def test_every_kind_of_column(column):
    assert_same(outroll.evaluate(*map(column, COLUMNS.values())).to_dict(), EXPECTED)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_every_kind_of_table(frame):
    assert_same(outroll.evaluate("bought", "score", data=frame(COLUMNS)).to_dict(), EXPECTED)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_files(tmp_path, suffix):
    path = tmp_path / f"scores.{suffix}"
    getattr(pl.DataFrame(COLUMNS), f"write_{suffix}")(path)
    assert_same(outroll.evaluate("bought", ["score"], data=path).to_dict(), EXPECTED)


def test_columns_and_arrays_mix():
    ev = outroll.evaluate("bought", {"old": "score", "new": -SCORES}, data=COLUMNS, weight=[2] * 60)
    assert ev["old"].auc.value + ev["new"].auc.value == pytest.approx(1)
    with pytest.raises(KeyError, match="there are 'old', 'new'"):
        ev["newer"]


def test_the_order_of_rows_changes_nothing():
    assert outroll.evaluate(WORDS[::-1], SCORES[::-1]).to_dict() == EXPECTED


def test_results_are_plain_values_and_do_not_follow_later_changes():
    labels, scores = scored(30_000)
    ev = outroll.evaluate(labels, scores)
    expected = outroll.evaluate(labels.copy(), scores.copy())
    labels[:], scores[:] = False, 0
    assert ev.best.at(0.123456).confusion == expected.best.at(0.123456).confusion
    document = ev.to_dict()
    assert json.loads(json.dumps(document)) == document == expected.to_dict()
    document["models"][0]["confusion"]["tp"] = document["models"][0]["roc_band"]["low"][0] = -1
    assert ev.to_dict() == expected.to_dict()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"labels": [1, None, 1, 0]}, "'labels' has a missing label in row 2.*--drop-missing"),
        ({"labels": [1, 2, 1, 0]}, "3 classes"),
        ({"labels": ["a", "b", "a", "b"]}, "'a' and 'b'.*--positive"),
        ({"labels": [], "scores": []}, "no labels"),
        ({"scores": [0.1, 0.2, np.inf, 0.3], "drop_missing": True}, "infinite score in row 3"),
        ({"scores": [0.1, 0.2, 0.3]}, "4 labels but 3 rows in 'score'"),
        ({"scores": None}, "No scores"),
        ({"scores": "p"}, "data="),
        ({"scores": [np.nan, 0.2, np.nan, 0.3], "drop_missing": True}, "no positive rows"),
        ({"weight": [1, 0, 1, 0]}, "no negative rows"),
        ({"weight": [1, 1, np.nan, 1]}, "missing weight in row 3"),
        ({"weight": [1, 1, 1e200, 1]}, "outside .* row 3"),
        ({"count": [1, 1.5, 1, 1]}, "fraction in row 2.*--weight"),
        ({"count": [1, 1, 1, 1e19]}, "total past .* row 4"),
        ({"cluster": ["a", None, "b", "b"]}, "missing cluster in row 2"),
        ({"by": [1, 2]}, "2 rows in 'by'"),
        ({"confidence": 95}, "--confidence"),
        ({"prevalence": 1}, "--prevalence"),
        ({"seed": -1}, "--seed"),
        ({"fallout_range": (0.2, 0.1)}, "--fallout-range"),
        ({"auc_interval": "delong"}, "logit, normal, bootstrap"),
        ({"require": "auc.lo>=0.7"}, "not a condition"),
        ({"require": "worth-it"}, "--value"),
        ({"sheet": "Data"}, "need data="),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(outroll.InputError, match=message):
        outroll.evaluate(**{"labels": [1, 0, 1, 0], "scores": [0.9, 0.2, 0.6, 0.4]} | changes)


def test_an_unknown_column_lists_those_there_are():
    with pytest.raises(outroll.InputError, match=r"no column 'buyer'.*'bought', 'score'"):
        outroll.evaluate("buyer", "score", data=COLUMNS)


def test_dropping_says_how_many_and_keeps_all_models_on_the_same_rows():
    a, b = [0.9, 0.2, np.nan, 0.4, 0.5, 0.1], [0.9, 0.2, 0.6, np.nan, 0.5, 0.1]
    ev = outroll.evaluate([1, 0, 1, 0, None, 0], {"a": a, "b": b}, drop_missing=True)
    assert ev.rows == 3
    assert ev.findings[0].message.startswith("3 rows were dropped")


def test_a_sound_model_has_no_findings():
    assert codes(outroll.evaluate(*scored(2000, share=0.5))) == set()
    assert codes(outroll.evaluate(*scored(50, share=0.5, separation=2.5))) == {"few-cases"}
    assert "nothing-flagged" in codes(outroll.evaluate(*scored(2000), threshold=50))


def test_the_largest_float_is_a_score_like_any_other():
    scores = np.nan_to_num([-np.inf, np.inf, 3, 1])
    ev = outroll.evaluate([1, 0, 0, 1], scores, value="tp=1,fp=-9", threshold="profit")
    assert json.loads(json.dumps(ev.to_dict(), allow_nan=False))["models"][0]["threshold"] is None
    assert ev.best.confusion == {"tp": 0, "fp": 0, "fn": 2, "tn": 2}
