"""The files in saved/ must load forever. Never write them again.

Those named after a learner are in format 1, from `customers()`; visits.outroll is in format 2, from
`visits()`. rows.csv and visits.csv hold new rows with the probability that each model gave.
watched.outroll has every part of a profile; see tests/monitoring/test_references.py.
ensemble.outroll is in format 2, from `customers()` with values for each row; see rows.csv.
The stays-* models are in format 1, from `write_stays()`, whose durations they know as dates.
contracts.outroll is from `write_contracts()`, and knows 9999-12-31 as a day in 1816. stays.csv and
contracts.csv have what they gave the first rows.
claims.outroll is in format 3, from `claims()`; claims.csv has new rows with its probabilities.
"""

import hashlib
import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outroll
from outroll.messages.errors import Finding
from outroll.messages.fields import FROM_ROWS
from outroll.messages.message import Message
from outroll.model import container
from outroll.model.file.upgrade import upgraded
from outroll.training.learners import boosting
from tests.messages.checks import refused
from tests.training.samples import (
    LEARNERS,
    customers,
    quick,
    trained,
    write_contracts,
    write_stays,
)

SAVED = Path(__file__).parent / "saved"


def parts(learner):
    rest = (SAVED / f"{learner}.outroll").read_bytes().partition(b"\n")[2]
    header, arrays = container.unpack(rest)
    del header["arrays"]
    return upgraded(header), arrays


def rows_for(name):
    return SAVED / (f"{name}.csv" if name in ("visits", "claims") else "rows.csv")


def sealed(text, packed, first_line=b"outroll model 1"):
    """A file with a correct checksum, whatever is in it."""
    body = text.encode() + b"\n" + zlib.compress(packed)
    return b"\n".join([first_line, hashlib.sha256(body).hexdigest().encode(), body])


def refusal(folder, data, code="damaged-model", **fields):
    (path := folder / "bad.outroll").write_bytes(data)
    with refused(code, file=str(path), **fields) as caught:
        outroll.load(path)
    return caught.value


def is_damaged(folder, data, cause):
    return str(Message(f"damaged-model.{cause}")) in str(refusal(folder, data))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("learner", LEARNERS)
def test_files_of_format_1_still_give_their_scores(learner):
    model = outroll.load(SAVED / f"{learner}.outroll")
    expected = pd.read_csv(SAVED / "rows.csv")[learner]
    np.testing.assert_allclose(
        model.predict_proba(SAVED / "rows.csv"), expected, rtol=0, atol=1e-12
    )
    assert (model.learner, model.label, model.positive, model.negative) == (
        learner,
        "bought",
        "yes",
        "no",
    )
    assert model.held_out["rows"] == 120 and model.held_out["dice"] == "better"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("year", ["1900", "1904"])
def test_a_model_that_knows_durations_as_dates_still_gives_its_scores(tmp_path, year):
    model = outroll.load(SAVED / f"stays-{year}.outroll")
    scores = model.predict_proba(write_stays(tmp_path / "t.xlsx", is_1904=year == "1904"))
    expected = pd.read_csv(SAVED / "stays.csv")[year]
    np.testing.assert_allclose(scores[: len(expected)], expected, rtol=0, atol=1e-12)
    with refused("stray-cell", cell="soon", row=1):
        model.predict_proba({"stay": ["soon"], "plan": ["12:00:00"]})


@pytest.mark.filterwarnings("error")
def test_a_model_that_knows_9999_as_1816_still_gives_its_scores(tmp_path):
    path = write_contracts(tmp_path / "t.parquet")
    outroll.load(SAVED / "contracts.outroll").score(path, tmp_path / "out.csv")
    out, expected = pd.read_csv(tmp_path / "out.csv"), pd.read_csv(SAVED / "contracts.csv").logistic
    np.testing.assert_allclose(out["Scored Probabilities"][:40], expected, rtol=0, atol=1e-12)
    assert out.ends.max().startswith("9999-12-31")


@pytest.mark.parametrize(
    ("name", "write"), [("stays-1900", write_stays), ("contracts", write_contracts)]
)
def test_a_model_of_misread_dates_keeps_them_when_it_is_saved_again(tmp_path, name, write):
    old = outroll.load(SAVED / f"{name}.outroll")
    new = outroll.load(old.save(tmp_path / "m"))
    rows = write(tmp_path / ("t.xlsx" if write is write_stays else "t.parquet"))
    assert list(new.predict_proba(rows)) == list(old.predict_proba(rows))


def test_a_stored_warning_keeps_its_code_but_no_cell_or_remedy(tmp_path):
    warning = Finding("not-numbers", column="age", cells=["Mrs Smith"]).changed(code="since-gone")
    model = replace(trained("logistic").model, warnings=(warning,))
    loaded = outroll.load(model.save(tmp_path / "m"))
    assert b"Smith" not in (tmp_path / "m").read_bytes()
    [stored] = loaded.warnings
    assert stored.code == "since-gone" and "age" in stored.message
    assert "missing" not in stored.message and "age" not in stored.without(FROM_ROWS).message
    fresh, later = (one.score(customers(), tmp_path / "out.csv") for one in (model, loaded))
    assert fresh == later and [one.code for one in later] == ["since-gone"]


def test_a_duration_is_no_date_for_other_models():
    with refused("stray-cell", cell="36:15:00", row=1):
        trained("logistic").model.predict_proba(customers(1).assign(joined="36:15:00"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_file_of_format_2_still_gives_its_scores():
    scores = outroll.load(SAVED / "visits.outroll").predict_proba(SAVED / "visits.csv")
    np.testing.assert_allclose(
        scores, pd.read_csv(SAVED / "visits.csv").logistic, rtol=0, atol=1e-12
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_saved_ensemble_opens_whole(tmp_path):
    model, rows = outroll.load(SAVED / "ensemble.outroll"), pd.read_csv(SAVED / "rows.csv")
    model.score(SAVED / "rows.csv", tmp_path / "out.csv", reasons=1, value="tp=1")
    out = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(out["Scored Probabilities"], rows.ensemble, rtol=0, atol=1e-12)
    assert list(out["Reason 1"]) == list(rows["ensemble reason"])
    assert str(model._values) == "tp=2*age,fp=-50"
    assert sum(model._scorer.profile.positives.rows) == model.held_out["positives"]


def test_the_profile_counts_the_training_rows(tmp_path):
    table = customers()
    quick(table, test=customers(seed=1), save=tmp_path / "m")
    model = outroll.load(tmp_path / "m")
    counts = dict(zip(model.columns, model._scorer.profile.columns, strict=True))
    spend = counts["spend"]
    assert list(np.cumsum(spend.rows[:-1])) == [(table.spend <= top).sum() for top in spend.tops]
    assert spend.rows[-1] == table.spend.isna().sum()
    assert sorted(counts["postcode"].rows[:3]) == sorted(table.postcode.value_counts())


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("0/knots", np.nan, "range"),
        ("0/heights", 0.5, "scores"),
        ("0/slot", 99, "feature"),
        ("0/knot_count", 1, "shapes"),
        ("0/0/bias_0", np.inf, "range"),
        ("1/left", 0, "trees"),
    ],
)
def test_wrong_arrays_in_an_ensemble_are_refused(tmp_path, name, value, cause):
    header, arrays = parts("ensemble")
    arrays[name][:] = value
    assert is_damaged(tmp_path, container.pack(header, arrays), cause)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [*LEARNERS, "ensemble", "visits", "watched"])
def test_an_earlier_model_is_saved_whole_in_the_newest_format(tmp_path, name):
    old, rows = outroll.load(SAVED / f"{name}.outroll"), rows_for(name)
    new = outroll.load(old.save(tmp_path / "m"))
    assert (tmp_path / "m").read_bytes().startswith(b"outroll model 3\n")
    assert list(new.predict_proba(rows)) == list(old.predict_proba(rows))
    for part in "features", "checks", "missing", "profile", "calibration":
        assert getattr(new._scorer, part) == getattr(old._scorer, part)
    for part in "threshold", "held_out", "_values", "_stated_values":
        assert str(getattr(new, part)) == str(getattr(old, part))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_file_of_format_3_gives_its_scores_settings_and_warnings():
    model = outroll.load(SAVED / "claims.outroll")
    expected = pd.read_csv(SAVED / "claims.csv").logistic
    np.testing.assert_allclose(model.predict_proba(rows_for("claims")), expected, atol=1e-12)
    assert (model.settings["category"], model.settings["threshold"]) == (["dx"], "f1")
    assert [one.code for one in model.warnings] == ["leaky-feature"]


def test_the_settings_hold_no_rows_and_train_the_same_model(tmp_path):
    options = {"ignore": ("noise",), "threshold": "f1", "seed": np.int64(3), "test_size": 0.25}
    first = outroll.load(quick(customers(), save=tmp_path / "m", **options).saved)
    again = outroll.train(customers(), first.label, **first.settings).model
    assert (again.threshold, again.held_out) == (first.threshold, first.held_out)
    for by_row in np.arange(400), list(range(400)):
        assert "value" not in quick(customers(), value={"tp": by_row, "fp": -1}).model.settings


@pytest.mark.parametrize("part", ["features", "predictor"])
def test_a_kind_of_a_later_release_asks_for_that_release(tmp_path, part):
    header, arrays = parts("logistic")
    (header[part][0] if part == "features" else header[part])["kind"] = "telepathy"
    refusal(tmp_path, container.pack(header, arrays), "newer-model", name="telepathy")


def test_a_loaded_model_is_the_saved_one(tmp_path):
    model, new = trained("tree", calibrate=True).model, customers()
    model.save(tmp_path / "a")
    loaded = outroll.load(tmp_path / "a")
    loaded.save(tmp_path / "b")
    assert (loaded.predict_proba(new) == model.predict_proba(new)).all()
    assert (loaded.threshold, loaded.held_out) == (model.threshold, model.held_out)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_wrong_copy_of_the_learner_is_caught(monkeypatch):
    copy_trees = boosting.copy_trees

    def careless(dump, sizes):
        trees = copy_trees(dump, sizes)
        trees.missing_left[:] ^= 1
        return trees

    monkeypatch.setattr(boosting, "copy_trees", careless)
    with refused("wrong-copy", name="boosted-trees"):
        quick(customers(), learners=["boosted-trees"])


def test_other_newer_and_absent_files_are_refused_by_name(tmp_path):
    good = (SAVED / "tree.outroll").read_bytes()
    refusal(tmp_path, b"a,b\n1,2\n", "not-a-model")
    refusal(tmp_path, good.replace(b"model 1", b"model 4", 1), "newer-model", version=4)
    for path in (tmp_path / "absent", tmp_path):
        with refused("unreadable-model"):
            outroll.load(path)


def test_every_cut_and_every_changed_byte_is_refused(tmp_path):
    good = (SAVED / "tree.outroll").read_bytes()
    for at in [*range(90), *range(90, len(good), 41), len(good) - 1]:
        refusal(tmp_path, good[:at])
        code = "not-a-model" if at < len(container.MAGIC) else "damaged-model"
        refusal(tmp_path, good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :], code)


@pytest.mark.parametrize(
    ("learner", "name", "place", "value", "cause"),
    [
        ("tree", "left", 0, 0, "trees"),
        ("tree", "right", 0, 10**6, "trees"),
        ("tree", "roots", 0, -1, "trees"),
        ("tree", "slot", 0, 99, "feature"),
        ("forest", "members_at", ..., 2**31 - 1, "feature"),
        ("forest", "members_at", ..., -1, "feature"),
        ("forest", "value", 0, np.nan, "range"),
        ("boosted-trees", "value", ..., 0.25, "scores"),
        ("logistic", "weights_0", 0, 3.0, "scores"),
        ("logistic", "scale", 0, 0.0, "range"),
        ("neural-net", "bias_1", 0, np.inf, "range"),
    ],
)
def test_wrong_arrays_under_a_correct_checksum_are_refused(
    tmp_path, learner, name, place, value, cause
):
    header, arrays = parts(learner)
    arrays[name][place] = value
    assert is_damaged(tmp_path, container.pack(header, arrays), cause)


def test_a_circle_of_nodes_is_refused(tmp_path):
    header, arrays = parts("tree")
    # The root's left child becomes the root, and the root its own left child.
    arrays["roots"][0], arrays["left"][0] = arrays["left"][0], 0
    assert is_damaged(tmp_path, container.pack(header, arrays), "depth")


def test_oversized_and_overnested_files_are_refused(tmp_path):
    def layout(length):
        return json.dumps({"arrays": [{"name": "a", "type": "uint8", "shape": [length]}]})

    assert is_damaged(tmp_path, sealed(layout(10**12), b""), "too-large")
    assert is_damaged(tmp_path, sealed(layout(8), bytes(10**7)), "size")
    assert is_damaged(tmp_path, sealed("[" * 100_000, b""), "part")


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300)
@given(
    learner=st.sampled_from(["tree", "logistic", "visits", "ensemble", "watched", "claims"]),
    steps=st.lists(st.integers(0, 99), min_size=1, max_size=5),
    value=st.sampled_from(
        [None, True, -1, 0, 1e308, 10**400, "", "\ud800", [], {}, [[]], [0, 10**30]]
    ),
)
def test_any_wrong_value_in_the_header_is_refused_or_harmless(
    tmp_path_factory, learner, steps, value
):
    first_line, _, text, packed = (SAVED / f"{learner}.outroll").read_bytes().split(b"\n", 3)
    inner = header = json.loads(text)
    for step in steps:
        if isinstance(inner, dict | list) and inner:
            keys = list(inner) if isinstance(inner, dict) else range(len(inner))
            outer, key = inner, keys[step % len(inner)]
            inner = outer[key]
    outer[key] = value
    path = tmp_path_factory.getbasetemp() / "changed.outroll"
    path.write_bytes(sealed(json.dumps(header), zlib.decompress(packed), first_line))
    try:
        probabilities = outroll.load(path).predict_proba(rows_for(learner))
    except outroll.InputError:
        return
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
