import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import outroll
from tests.messages.checks import refused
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
    with refused("unknown-model", all_names=["old", "new"]) as caught:
        ev["newer"]
    assert isinstance(caught.value, KeyError)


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
    ("changes", "code", "remedy", "fields"),
    [
        ({"labels": [1, None, 1, 0]}, "missing-label", "drop_missing", {"row": 2}),
        ({"labels": [1, 2, 1, 0]}, "too-many-classes", "positive", {"classes": 3}),
        ({"labels": ["a", "b", "a", "b"]}, "positive-not-given", "positive", {"names": ["a", "b"]}),
        ({"labels": [], "scores": []}, "no-labels", None, {}),
        ({"scores": [1, 2, np.inf, 3], "drop_missing": True}, "infinite-score", None, {"row": 3}),
        ({"scores": [0.1, 0.2, 0.3]}, "unequal-lengths", None, {"labels": 4, "rows": 3}),
        ({"scores": None}, "no-scores-given", None, {}),
        ({"scores": "p"}, "not-one-column.name", None, {"name": "p"}),
        (
            {"scores": [np.nan, 2, np.nan, 3], "drop_missing": True},
            "one-class-left",
            None,
            {"name": "1"},
        ),
        ({"weight": [1, 0, 1, 0]}, "one-class-left", None, {"name": "0"}),
        ({"weight": [1, 1, np.nan, 1]}, "bad-quantity.missing", None, {"row": 3}),
        ({"weight": [1, 1, 1e200, 1]}, "bad-quantity.extreme", None, {"row": 3}),
        ({"count": [1, 1.5, 1, 1]}, "bad-quantity.fraction", "weight", {"row": 2}),
        ({"count": [1, 1, 1, 1e19]}, "bad-quantity.total", "weight", {"row": 4}),
        ({"cluster": ["a", None, "b", "b"]}, "missing-cluster", None, {"row": 2}),
        ({"by": [1, 2]}, "unequal-lengths", None, {"name": "by", "rows": 2}),
        ({"confidence": 95}, "bad-value", None, {"option": "confidence"}),
        ({"prevalence": 1}, "bad-value", None, {"option": "prevalence"}),
        ({"seed": 0.5}, "bad-value", None, {"option": "seed"}),
        ({"fallout_range": (0.2, 0.1)}, "bad-value", None, {"option": "fallout_range"}),
        ({"auc_interval": "delong"}, "bad-value", None, {"option": "auc_interval"}),
        ({"require": "auc.lo>=0.7"}, "bad-condition", None, {"name": "auc.lo>=0.7"}),
        ({"require": "worth-it"}, "needs-value", "earns", {}),
        ({"sheet": "Data"}, "needs-data", None, {}),
    ],
)
def test_refusals(changes, code, remedy, fields):
    with refused(code, remedy, **fields):
        outroll.evaluate(**{"labels": [1, 0, 1, 0], "scores": [0.9, 0.2, 0.6, 0.4]} | changes)


def test_an_unknown_column_lists_those_there_are():
    with refused("unknown-column", name="buyer", columns=["bought", "score"]):
        outroll.evaluate("buyer", "score", data=COLUMNS)


def test_dropping_says_how_many_and_keeps_all_models_on_the_same_rows():
    a, b = [0.9, 0.2, np.nan, 0.4, 0.5, 0.1], [0.9, 0.2, 0.6, np.nan, 0.5, 0.1]
    ev = outroll.evaluate([1, 0, 1, 0, None, 0], {"a": a, "b": b}, drop_missing=True)
    assert ev.rows == 3
    assert (ev.findings[0].code, ev.findings[0].fields["rows"]) == ("rows-dropped", 3)


def test_a_sound_model_has_no_findings():
    assert codes(outroll.evaluate(*scored(2000, share=0.5))) == set()
    assert codes(outroll.evaluate(*scored(50, share=0.5, separation=2.5))) == {"few-cases"}
    assert "nothing-flagged" in codes(outroll.evaluate(*scored(2000), threshold=50))


def test_the_largest_float_is_a_score_like_any_other():
    scores = np.nan_to_num([-np.inf, np.inf, 3, 1])
    ev = outroll.evaluate([1, 0, 0, 1], scores, value="tp=1,fp=-9", threshold="profit")
    assert json.loads(json.dumps(ev.to_dict(), allow_nan=False))["models"][0]["threshold"] is None
    assert ev.best.confusion == {"tp": 0, "fp": 0, "fn": 2, "tn": 2}
