"""Results cannot be changed, keep nothing of the caller's, and can be pickled and copied."""

import copy
import gc
import json
import pickle
import weakref
from dataclasses import FrozenInstanceError
from functools import partial

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import outroll
from tests.messages.checks import refused
from tests.released import surface
from tests.report.browsing import payload_of
from tests.samples import blurred, scored
from tests.training.samples import LEARNERS, customers

ROLES = {"weight": "w", "count": "n", "cluster": "shop", "by": "region"}
# Each case draws the bootstraps of several pages, so the quick tier has only some.
slow = partial(pytest.param, marks=pytest.mark.simulation)
MONEY = {"value": "tp=9,fp=-2", "threshold": "profit"}


def columns(rows=12_000):
    """More distinct scores than an outline keeps, so that later questions need the rows."""
    labels, scores = scored(rows)
    numbers = np.arange(rows)
    others = {"w": 1.0 + numbers % 3, "n": 1 + numbers % 2, "shop": numbers % 40}
    return {"id": numbers + 500, "y": labels, "a": scores, "b": blurred(scores)} | (
        others | {"region": numbers % 2}
    )


def everything(evaluation, folder, **page):
    evaluation.to_html(folder / "page.html", **page)
    best = evaluation.best
    later = best.at(0.123456).to_dict(), best.curves(every_score=True).to_dict()
    return evaluation.to_dict(), later, payload_of(folder / "page.html")


def test_no_attribute_of_any_result_can_be_set():
    found = surface.objects()
    for title, names in surface.attributes().items():
        for name in names:
            with pytest.raises(FrozenInstanceError):
                setattr(found[title], name, 0.9)


def test_changing_what_a_result_hands_out_does_not_change_the_result():
    def wreck(value):
        if isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                wreck(part)
            value.clear()
        elif isinstance(value, np.ndarray):
            value[:] = 0

    run, found = surface.runs()[0], surface.objects()
    before = json.dumps([run.evaluation.to_dict(), run.model.held_out])
    for title, names in surface.attributes().items():
        for name in names:
            wreck(getattr(found[title], name))
    assert json.dumps([run.evaluation.to_dict(), run.model.held_out]) == before


def test_verdicts_are_their_json_words():
    evaluation = surface.runs()[0].evaluation
    verdict = evaluation.best.dice.verdict
    assert (verdict, f"{verdict}", repr(verdict)) == ("better", "better", "'better'")
    kinds = {type(leaf) for leaf in surface.leaves(evaluation.to_dict()).values()}
    assert kinds == {str, int, float, bool, type(None)}


@pytest.mark.parametrize(
    ("models", "roles"),
    [
        *(("a", list(ROLES)), slow("a", []), slow("a", ["cluster"])),
        *(("ab", []), slow("ab", ["cluster"]), slow("ab", list(ROLES))),
    ],
    ids=str,
)
def test_overwriting_the_callers_arrays_changes_nothing(tmp_path, roles, models):
    def evaluate(given):
        named = {role: given[ROLES[role]] for role in roles}
        return outroll.evaluate(given["y"], {name: given[name] for name in models}, **named)

    given = columns()
    evaluation = evaluate(given)
    for array in given.values():
        array[:] = np.random.default_rng(0).permutation(array)
    assert everything(evaluation, tmp_path) == everything(evaluate(columns()), tmp_path)


@pytest.mark.parametrize("frame", [slow(dict), slow(pa.table), partial(pd.DataFrame, copy=False)])
def test_overwriting_the_callers_table_changes_no_row_on_the_page(tmp_path, frame):
    given = columns()
    both = [outroll.evaluate("y", "a", data=frame(one), id="id") for one in (given, columns())]
    for array in given.values():
        array[:] = 0
    found, expected = (everything(evaluation, tmp_path, features=True) for evaluation in both)
    assert found == expected
    assert found[2]["models"][0]["rows"][-1]["id"] == "12100"


def test_the_callers_arrays_are_let_go():
    given = columns()
    watched = [weakref.ref(array) for array in given.values()]
    kept = [
        outroll.evaluate("y", ["a", "b"], data=given, **ROLES, **MONEY),
        outroll.train(given, "y", learners="logistic", weight="w"),
    ]
    del given
    gc.collect()
    assert [one() for one in watched] == [None] * len(watched) and all(map(str, kept))


def stored(frame, folder, kind):
    if kind in ("csv", "parquet"):
        getattr(frame, f"to_{kind}")(folder / f"rows.{kind}", index=False)
        return folder / f"rows.{kind}"
    if kind == "xlsx":
        frame.to_excel(folder / "rows.xlsx", index=False)
        return folder / "rows.xlsx"
    table = pa.Table.from_pandas(frame)
    others = {"pandas": frame, "arrow": table, "dict": table.to_pydict()}
    return (others | {"polars": pl.from_arrow(table), "duckdb": duckdb.from_arrow(table)})[kind]


@pytest.mark.parametrize(
    "kind", ["parquet", "pandas", "duckdb", *map(slow, ["csv", "xlsx", "polars", "arrow", "dict"])]
)
def test_an_evaluation_pickles_and_copies_before_and_after_use(tmp_path, kind):
    data = stored(pd.DataFrame(columns(100)).round(1), tmp_path, kind)
    evaluation = outroll.evaluate("y", ["a", "b"], data=data, cluster="shop", **MONEY)
    early = pickle.loads(pickle.dumps(evaluation))
    expected = everything(evaluation, tmp_path, features=True)
    assert ["region", "0"] in expected[2]["models"][0]["rows"][20]["features"]
    for twin in early, copy.deepcopy(pickle.loads(pickle.dumps(evaluation))):
        assert everything(twin, tmp_path, features=True) == expected


def test_a_run_pickles_and_copies_with_its_model(tmp_path):
    table = customers()
    for learner in LEARNERS:
        run = outroll.train(table, "bought", learners=learner, effort="quick")
        for twin in pickle.loads(pickle.dumps(run)), copy.deepcopy(run):
            assert twin.evaluation.to_dict() == run.evaluation.to_dict()
            assert (twin.model.predict_proba(table) == run.model.predict_proba(table)).all()
    assert everything(twin.evaluation, tmp_path) == everything(run.evaluation, tmp_path)


def test_a_parquet_file_is_read_again_only_for_features_and_only_if_unchanged(tmp_path):
    path = stored(pd.DataFrame(columns(100)), tmp_path, "parquet")
    evaluation = outroll.evaluate("y", "a", data=path)
    expected = everything(evaluation, tmp_path)
    for change in lambda: pd.DataFrame(columns(99)).to_parquet(path), path.unlink:
        change()
        with refused("file-changed"):
            evaluation.to_html(tmp_path / "page.html", features=True)
        assert everything(evaluation, tmp_path) == expected


def test_a_column_that_is_only_shown_may_hold_anything():
    given = {"y": [0, 1, 0, 1], "s": [0.1, 0.9, 0.4, 0.3]}
    odd = given | {"picture": np.zeros((4, 3)), "thing": [object()] * 4, "set": set("abcd")}
    objects = pl.DataFrame(given).with_columns(pl.Series("thing", [object()] * 4, pl.Object))
    for data in odd, objects, pd.DataFrame(given).assign(thing=[lambda: 0, {}, [1], 10**30]):
        evaluation = pickle.loads(pickle.dumps(outroll.evaluate("y", "s", data=data)))
        assert evaluation.best.auc.value == 0.75
        assert all(evaluation._provenance.examples("s", True)[0].features.values())
