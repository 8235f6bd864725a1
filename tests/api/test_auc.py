import json
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.messages.checks import refused
from tests.stats.score_shapes import take_path

LABELS, SCORES = [0, 1, 1, 0, 1], [7.0, 7.0, 4.0, 1.0, 9.0]
CONTAINERS = [
    list,
    tuple,
    np.array,
    pd.Series,
    pl.Series,
    pa.array,
    lambda x: pa.chunked_array([x]),
]
NAN, INF = float("nan"), float("inf")


@pytest.fixture(params=["one thread", "in chunks"], autouse=True)
def each_way_of_checking(request, monkeypatch):
    if request.param == "in chunks":
        monkeypatch.setattr("outroll.machine.chunks.THREADS_FROM_ROWS", 1)
        monkeypatch.setattr("outroll.machine.chunks.CHUNK_ROWS", 2)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("no, yes", [(0, 1), (0.0, 1.0), (-1, 1), (False, True), (" NO", "yes")])
def test_any_container_and_conventional_labels(container, no, yes):
    labels = container([yes if label else no for label in LABELS])
    result = outroll.auc(labels, container(SCORES))
    assert (result, type(result)) == (0.75, float)
    weighted = outroll.auc(labels, container(SCORES), weight=container([1, 2, 0, 3, 1]))
    assert (weighted, type(weighted)) == (11 / 12, float)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", ">i4", "u8", "f2", "f4", ">f8", object])
def test_any_numpy_type(dtype):
    scores = np.array(SCORES).astype(float if dtype == "?" else dtype)
    assert outroll.auc(np.array(LABELS, dtype), scores) == 0.75


def test_booleans_whose_bytes_are_not_one(monkeypatch):
    take_path(monkeypatch, 3)
    labels = (np.array(LABELS, np.uint8) * 255).view(bool)
    for rows in [0, 1, 2, 3, 4], [3, 2, 1, 0, 4]:
        assert outroll.auc(labels[rows], np.array(SCORES)[rows]) == 0.75


@pytest.mark.parametrize("container", [list, np.array])
def test_the_stated_positive_class_is_used_and_nothing_is_flipped(container):
    assert outroll.auc(container(LABELS), SCORES, positive=1) == 0.75
    assert outroll.auc(container(LABELS), SCORES, positive=0) == 0.25
    assert outroll.auc(container([label + 1 for label in LABELS]), SCORES, positive=1) == 0.25
    assert outroll.auc(container(list("baaba")), SCORES, "a") == 0.75


def test_equals_scikit_learn():
    random = np.random.default_rng(0)
    labels, weights = random.integers(2, size=500), random.poisson(1, 500) / 3
    scores = (labels + random.normal(size=500)).round(1)
    assert outroll.auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores), abs=1e-14)
    expected = roc_auc_score(labels, scores, sample_weight=weights)
    assert outroll.auc(labels, scores, weight=weights) == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("container", [list, np.array])
def test_a_row_of_weight_zero_is_absent_whatever_it_holds(container):
    labels, scores = container([2, NAN, *LABELS]), container([NAN, INF, *SCORES])
    assert outroll.auc(labels, scores, weight=[0, -0.0, 1, 1, 1, 1, 1]) == 0.75


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
@pytest.mark.parametrize(
    "labels, scores, weights, code, fields",
    [
        ([1, 0, 1], [1, NAN, NAN], None, "bad-array.score", {"row": 2, "is_nan": True}),
        ([1, 0, 1], [1, 2, None], None, "bad-array.score", {"row": 3, "is_nan": True}),
        ([1, 0, 1], [1, 2, -INF], None, "bad-array.score", {"row": 3, "is_nan": False}),
        ([1, 0, 1], [1, 2, "high"], None, "not-numeric", {}),
        ([1, 0, 1], [1, 2, 2**53 + 1], None, "too-many-digits", {"row": 3}),
        ([1, 0, NAN], [1, 2, 3], None, "bad-array.label", {"row": 3}),
        (["y", None, "n"], [1, 2, 3], None, "bad-array.label", {"row": 2}),
        ([0, 0, 0], [1, 2, 3], None, "one-class.negative", {}),
        ([True, True], [1, 2], None, "one-class.positive", {}),
        ([0, 1, 0, 1, 2], [1, 2, 3, 4, 5], None, "too-many-classes", {"classes": 3, "row": 5}),
        ([0, 1, 0, 1, 0.5], [1, 2, 3, 4, 5], None, "too-many-classes", {"classes": 3, "row": 5}),
        ([1, 2], [1, 2], None, "positive-not-given", {"names": ["1", "2"]}),
        ([1, 0, 1], [1, 2], None, "bad-array.labels-length", {"length": 3, "scores": 2}),
        ([], [], None, "bad-array.empty", {}),
        ([1, 0], [1, 2], [1], "bad-array.weights-length", {"length": 1, "scores": 2}),
        ([1, 0, 1], [1, 2, 3], [1, 0, -1], "bad-array.negative-weight", {"row": 3}),
        ([1, 0, 1], [1, 2, 3], [1, NAN, 1], "bad-array.weight", {"row": 2, "is_nan": True}),
        ([1, 0, 1], [1, 2, 3], [1, INF, 1], "bad-array.weight", {"row": 2, "is_nan": False}),
        ([1, 0, 1], [1, 2, 3], [0, 0, 0], "bad-array.zero-weights", {}),
        ([1, 0, 1], [1, 2, 3], [1, 0, 1], "one-class", {}),
        ([1, 0, 1], [1, 2, NAN], [0, 1, 1], "bad-array.score", {"row": 3}),
        ([1, 0, 1, NAN], [1, 2, 3, 4], [0, 1, 1, 1], "bad-array.label", {"row": 4}),
    ],
)
def test_refusals_name_the_cause_and_the_first_row(
    container, labels, scores, weights, code, fields
):
    with refused(code, **fields):
        outroll.auc(container(labels), container(scores), weight=weights)


def test_both_columns_of_predict_proba_are_refused():
    with refused("not-one-column.pairs"):
        outroll.auc([0, 1], np.array([[0.8, 0.2], [0.3, 0.7]]))


def test_masked_rows_are_missing():
    with refused("bad-array.score", row=2):
        outroll.auc(LABELS, np.ma.array(SCORES, mask=[0, 1, 0, 0, 0]))
    with refused("bad-array.label", row=2):
        outroll.auc(np.ma.array(LABELS, mask=[0, 1, 0, 0, 0]), SCORES)


def test_edge_cases_are_exact(shared):
    cases = json.loads((shared / "reference" / "edge_cases.json").read_text())
    cases = [case for case in cases if "auc" in case["expect"]]
    assert len(cases) > 10
    for case in cases:
        labels, scores = (
            np.repeat(case[key], case.get("repeat", 1)) for key in ("labels", "scores")
        )
        weights = (
            np.array(case["weights"], case.get("weights_dtype")) if "weights" in case else None
        )
        exact = Fraction(case.get("exact", {}).get("auc", case["expect"]["auc"]))
        assert outroll.auc(labels, scores, case.get("positive"), weights) == float(exact), case


def test_equals_proc(shared):
    for case in json.loads((shared / "reference" / "proc_values.json").read_text())["cases"]:
        table = pd.read_csv(shared / "data" / case["file"])
        for model in case["models"]:
            result = outroll.auc(table[case["label"]], table[model["name"]], case["positive"])
            assert result == pytest.approx(model["auc"], abs=1e-12), case["file"]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("row", [0, 77_777, 100_000, 199_999])
@pytest.mark.parametrize("shape", ["ascending", "descending", "few distinct"])
def test_the_one_pass_ways_refuse_scores_that_are_not_finite(monkeypatch, shape, row, bad):
    monkeypatch.setattr("outroll.stats.tally.auc.use_kernels", lambda rows: True)
    rows = np.arange(200_000, dtype=float)
    scores = {"ascending": rows, "descending": -rows, "few distinct": rows % 7}[shape]
    scores[row] = bad
    with refused("bad-array.score", row=row + 1):
        outroll.auc(np.arange(200_000) % 3 == 0, scores)
