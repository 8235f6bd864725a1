"""Codes for missing, and numbers that are categories."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import outroll
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table
from tests.messages.checks import refused
from tests.training.commands import run_command
from tests.training.samples import customers, findings, quick

TABLE = customers()
GAPS = np.arange(400) % 10 == 3
rng = np.random.default_rng(0)


def with_code(column, code):
    return TABLE.assign(**{column: TABLE[column].astype(object).mask(GAPS, code)}).infer_objects()


@pytest.mark.parametrize(
    ("column", "code", "finding"),
    [
        ("noise", -9999, "missing-code"),
        ("noise", -999.25, "missing-code"),
        ("age", 999, "missing-code"),
        ("spend", -99, "missing-code"),
        ("joined", "9999-12-31", "missing-code"),
        ("joined", "1900-01-01", "missing-code"),
        ("noise", np.where(np.arange(400) % 20 == 3, -9998, -9999), "missing-code"),
        ("age", "not known", "not-numbers"),
    ],
)
def test_codes_make_the_cells_empty_by_themselves_or_by_the_flags_on_offer(
    tmp_path, capsys, column, code, finding
):
    table = with_code(column, code)
    if finding == "not-numbers":
        table.loc[::2, column] = code
    table.to_csv(path := tmp_path / "t.csv", index=False)
    [said] = findings(quick(path), finding)
    offers = [value for option, value in said.remedies if option == "missing"]
    assert bool(offers) == (finding == "not-numbers")
    flags = [f"--missing={value}" for value in offers]
    train = ["train", path, "--label", "bought", "--learner", "logistic", "--save", tmp_path / "m"]
    status, out, err = run_command(capsys, *train, *flags)
    assert status == 0 and "not-numbers" not in out + err

    is_code = table[column].astype(str) != TABLE[column].astype(table[column].dtype).astype(str)
    emptied = TABLE.assign(**{column: TABLE[column].mask(is_code)})
    scores = outroll.load(tmp_path / "m").predict_proba(path)
    assert_array_equal(scores, quick(emptied).model.predict_proba(emptied))


@pytest.mark.parametrize(
    "values",
    [
        rng.integers(18, 100, 400),
        rng.choice([-1, 0, 1], 400),
        rng.choice([199, 499, 799, 999], 400),
        rng.choice([0, 99], 400),
        np.where(GAPS, -1, rng.integers(1, 800, 400)),
        np.where(GAPS, 5000, rng.integers(1, 80, 400)),
    ],
)
def test_nines_among_their_like_are_no_code(values):
    assert not findings(quick(TABLE.assign(x=values)), "missing-code")


@pytest.mark.parametrize(
    ("cells", "missing", "expected"),
    [
        ([-9999, 5], "-9999.0", [np.nan, 5]),
        (np.array([-999.9, 5], np.float32), -999.9, [np.nan, 5]),
        (pa.array([Decimal("-9999.000"), Decimal("5.000")]), -9999, [np.nan, 5]),
        ([" -9999.00", "-9,999.0 €", "-99990"], -9999, [np.nan, np.nan, -99990]),
        (["-9.999", "1,5", "-999,9"], [-9999, "-999,9"], [np.nan, 1.5, np.nan]),
        (["-9.999", "1.5"], -9999, [-9.999, 1.5]),
        (["99.000", "1,5", "99"], 99, [99_000, 1.5, np.nan]),
        (
            pd.Series(["Not Known", "7", "(?)"], dtype="category"),
            ["not known", "(?)"],
            [np.nan, 7, np.nan],
        ),
    ],
)
def test_a_code_matches_however_it_is_stored(cells, missing, expected):
    assert_array_equal(
        open_table({"x": cells}, ReadOptions(missing=missing)).numbers("x"), expected
    )


@pytest.mark.parametrize(
    "cells", [["31.12.9999", "1.2.2024"], np.array(["9999-12-31", "2024-02-01"], "M8[s]")]
)
def test_a_date_matches_however_it_is_stored(cells):
    dates = open_table({"x": cells}).without(("9999-12-31",)).dates("x")
    assert_array_equal(dates, np.array(["NaT", "2024-02-01"], "M8[s]"))


def test_outputs_keep_the_codes_and_score_adds_its_own(tmp_path, capsys):
    table = with_code("age", -9999)
    run = quick(table, missing=-9999, save=tmp_path / "m", scored=tmp_path / "held.csv")
    assert -9999 in set(pd.read_csv(tmp_path / "held.csv").age)
    new = table[:3].assign(age=[-9999, 777, None])
    new.to_csv(tmp_path / "new.csv", index=False)
    arguments = tmp_path / "m", tmp_path / "new.csv", "--out", tmp_path / "out.csv"
    assert run_command(capsys, "score", *arguments, "--missing", "777")[0] == 0
    out, expected = pd.read_csv(tmp_path / "out.csv"), run.model.predict_proba(new.assign(age=None))
    assert_array_equal(out.age, new.age)
    np.testing.assert_allclose(out["Scored Probabilities"], expected)
    assert_array_equal(run.model.predict_proba(new, missing=777), expected)
    assert_array_equal(run.model.predict(new, missing=777), np.where(expected >= 0.5, "yes", "no"))


def test_codes_reach_a_test_file_and_the_folds():
    table, emptied = with_code("age", -9999), with_code("age", np.nan)
    for coded, plain in [({"test": table}, {"test": emptied}), ({"folds": 2}, {"folds": 2})]:
        run = quick(table, missing=-9999, **coded)
        assert run.evaluation.best.auc == quick(emptied, **plain).evaluation.best.auc


def test_evaluate_reads_codes_as_missing_scores(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text("y,s\n1,0.9\n0,0.6\n1,0.5\n0,0.1\n1,-9999\n0,ask\n")
    evaluate = ["evaluate", path, "--label", "y", "--score", "s", "--json"]
    assert "--missing" in run_command(capsys, *evaluate)[2]
    evaluate += ["--missing", "-9999", "--missing", "ask"]
    assert "--drop-missing" in run_command(capsys, *evaluate)[2]
    result = json.loads(run_command(capsys, *evaluate, "--drop-missing")[1])
    assert (result["rows"], result["models"][0]["auc"]["value"]) == (4, 0.75)


def test_an_ordered_categorical_keeps_its_order_without_a_code():
    risk = pd.Categorical.from_codes([2, 1, 1, 0, 3], ["low", "mid", "high", "ask"], ordered=True)
    table = pd.DataFrame({"y": [1, 1, 0, 0, 0], "risk": risk})
    evaluation = outroll.evaluate("y", "risk", data=table, missing="ask", drop_missing=True)
    assert evaluation.best.auc.value == 0.875


def test_an_id_that_equals_a_code_is_still_joined():
    scores = {"id": [99, 2, 3, 4, 5], "s": [0.9, 0.6, 0.5, 0.1, 0.3]}
    outcomes = {"id": [5, 4, 3, 2, 99], "y": [99, 0, 1, 0, 1]}
    evaluation = outroll.evaluate(
        "y", "s", data=scores, outcomes=outcomes, id="id", missing=99, drop_missing=True
    )
    assert (evaluation.rows, evaluation.best.auc.value) == (4, 0.75)


@pytest.mark.parametrize("data", [None, {"other": [1, 2, 3]}])
def test_missing_is_refused_for_arrays(data):
    with refused("needs-data"):
        outroll.evaluate([1, 0, 1], [0.9, 0.1, -9999], data=data, missing=-9999)
    assert outroll.evaluate([1, 0, 1], [0.9, 0.1, None], data=data, drop_missing=True).rows == 2


def test_missing_takes_values_only():
    with refused("bad-value.missing"):
        quick(TABLE, missing={"age": -9999})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["dept", "dept_id"])
def test_a_declared_category_is_learnt_as_its_names_would_be(tmp_path, capsys, name):
    codes = rng.integers(10, 22, 400) * 10
    table = pd.DataFrame({name: codes, "y": codes % 20 == 0})
    table.to_csv(tmp_path / "t.csv", index=False)
    train = ["train", tmp_path / "t.csv", "--label", "y", "--learner", "logistic", "--keep", name]
    assert run_command(capsys, *train, "--category", name, "--save", tmp_path / "m")[0] == 0
    named = pd.DataFrame({"d": [f"d{code}" for code in codes], "y": table.y})
    expected, model = (
        quick(named, "y", keep="d").model.predict_proba(named),
        outroll.load(tmp_path / "m"),
    )
    for new in table, table.astype({name: float}), tmp_path / "t.csv":
        assert_array_equal(model.predict_proba(new), expected)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"category": "agee"}, "unknown-column"),
        ({"category": "bought"}, "two-roles"),
        ({"category": "age", "ignore": "age"}, "two-roles"),
    ],
)
def test_a_category_that_cannot_be_one_is_refused(options, code):
    with refused(code):
        quick(TABLE, **options)


@pytest.mark.parametrize(
    ("file", "options", "auc"),
    [
        ("sentinel.csv", {"missing": -9999}, 0.92),
        ("category_codes.csv", {"category": "dept_code"}, 0.88),
    ],
)
def test_the_shared_cases(shared, file, options, auc):
    run = quick(shared / "cases" / file, "y", **options)
    assert run.evaluation.best.auc.value == pytest.approx(auc, abs=0.01)
