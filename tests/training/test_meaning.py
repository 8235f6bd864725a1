"""Cells are learnt as what they are, and no rare one stays readable in the model."""

import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.samples import codes


def logistic(table, label="y", **options):
    return outroll.train(table, label, learners="logistic", **options)


def kinds(run):
    return {used.column: used.kind for used in run.evaluation.training.features}


def drawn(chances, seed=5):
    return np.random.default_rng(seed).random(len(chances)) < chances


@pytest.mark.parametrize(("name", "digits"), [("area", "{:05}"), ("plz", "{}"), ("Zip Code", "{}")])
def test_many_postcodes_are_a_category(tmp_path, name, digits):
    rng = np.random.default_rng(0)
    area = rng.integers(0, 240, 5000)
    chances = rng.choice([0.1, 0.7], 240)[area]
    cells = [digits.format(code) for code in rng.permutation(np.arange(1000, 99_000))[area]]
    pd.DataFrame({name: cells, "y": drawn(chances)}).to_csv(tmp_path / "t.csv", index=False)
    run = logistic(tmp_path / "t.csv")
    assert kinds(run) == {name: "category"} and "read-as-category" in codes(run.evaluation)
    assert float(run.evaluation.best.auc) > roc_auc_score(drawn(chances), chances) - 0.05


def test_padded_amounts_that_hardly_repeat_stay_numbers():
    amount = np.random.default_rng(0).integers(0, 99_999, 2000)
    table = {"amount": [f"{one:06}" for one in amount], "y": drawn(amount / 1e5)}
    assert kinds(logistic(table)) == {"amount": "number"}


def ages(rows=1200):
    age = np.random.default_rng(0).integers(18, 80, rows).astype(float)
    return pd.DataFrame({"age": age, "y": drawn((age - 10) / 80)})


@pytest.mark.parametrize("options", [{}, {"refit": True}, {"folds": 3}])
@pytest.mark.parametrize(("code", "step"), [(-9999, 20), (999, 20), (-99, 50), (-9999, 2000)])
def test_a_far_off_code_is_a_gap(tmp_path, code, step, options):
    coded, blank = ages(), ages()
    coded.loc[1::step, "age"], blank.loc[1::step, "age"] = code, np.nan
    run = logistic(coded, save=tmp_path / "m.outroll", **options)
    expected = logistic(blank, **options)
    assert run.evaluation.best.auc == expected.evaluation.best.auc
    scores = outroll.load(tmp_path / "m.outroll").predict_proba(coded)
    assert list(scores) == list(expected.model.predict_proba(blank))


def test_the_code_is_named_and_keep_takes_it_as_a_value():
    table = ages()
    table.loc[::20, "age"] = 999
    assert "missing-code" in codes(logistic(table).evaluation)
    kept = logistic(table, keep="age")
    assert "missing-code" not in codes(kept.evaluation)
    assert kept.model._scorer.features[0].high == 999


def test_a_code_that_only_new_rows_have_does_not_top_the_list():
    with pytest.warns(UserWarning, match="new-gaps"):
        young, coded, old = logistic(ages()).model.predict_proba({"age": [20, 9999, 79]})
    assert young < coded < old


def test_an_amount_that_only_looks_like_a_code_stays():
    price = np.random.default_rng(0).choice([19, 29, 49, 79, 999], 600)
    model = logistic({"price": price, "y": drawn(price / 1100)}).model
    assert model._scorer.features[0].high == 999


@pytest.mark.parametrize(
    ("others", "options"),
    [("345.1", {"category": "dx"}), ("250", {"category": "dx"}), ("V12.5", {})],
)
def test_the_zeros_of_a_code_count(tmp_path, others, options):
    dx = np.random.default_rng(0).choice(["250.0", "250.00", others, others], 2000)
    y = drawn(np.select([dx == "250.0", dx == "250.00"], [0.2, 0.85], 0.5))
    logistic({"dx": dx, "y": y}, save=tmp_path / "m.outroll", **options)
    scored = outroll.load(tmp_path / "m.outroll").score(
        pd.DataFrame({"dx": ["250.0", "250.00", " 250,00"]}), reasons=1
    )
    assert list(scored["Scored Probabilities"]) == pytest.approx([0.2, 0.85, 0.85], abs=0.05)
    assert scored["Reason 1"][1].endswith("250.00")


def test_one_and_one_point_zero_are_still_one_category():
    ward = np.random.default_rng(0).choice(["1", "1.0", "2", "2.0"], 400)
    model = logistic({"ward": ward, "y": drawn(np.full(400, 0.5))}, category="ward").model
    assert model._scorer.features[0].names == ("1", "2")


def calls():
    seconds = np.random.default_rng(0).integers(0, 300 * 86_400, 900)
    called = pd.Series(pd.Timestamp("2025-01-01") + pd.to_timedelta(seconds, "s"))
    return pd.DataFrame({"called": called, "y": drawn(called.dt.hour / 24)})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_time_with_a_zone_is_taken_as_written(tmp_path):
    table = calls()
    logistic(table, save=tmp_path / "m.outroll")
    model = outroll.load(tmp_path / "m.outroll")
    local = list(model.predict_proba(table))
    zoned = table.called.dt.tz_localize("Etc/GMT-2")
    for called in zoned, zoned.map(pd.Timestamp.isoformat):
        assert list(model.predict_proba({"called": called})) == local
        assert list(logistic(table.assign(called=called)).model.predict_proba(table)) == local


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_earlier_model_still_reads_it_in_utc():
    saved = Path(__file__).parents[1] / "model/saved"
    model, row = outroll.load(saved / "logistic.outroll"), pd.read_csv(saved / "rows.csv")[:1]
    east, utc, clock = (
        model.predict_proba(row.assign(joined=text))[0]
        for text in ("2021-03-01T01:00:00+02:00", "2021-02-28 23:00:00", "2021-03-01 01:00:00")
    )
    assert east == utc != clock


@pytest.mark.parametrize("rows", [1, 9])
@pytest.mark.parametrize("others", [[None], ["red", "green"], [f"c{n}" for n in range(40)]])
def test_no_text_of_fewer_than_ten_rows_is_in_the_file(tmp_path, others, rows):
    table = ages().assign(note=np.resize(np.array(others, object), 1200))
    table.loc[: rows - 1, "note"] = "MARKER"
    logistic(table, test=table, refit=False, save=tmp_path / "m.outroll")
    *head, packed = (tmp_path / "m.outroll").read_bytes().split(b"\n", 3)
    assert b"marker" not in (b"".join(head) + zlib.decompress(packed)).lower()


def test_a_rare_value_is_still_learnt_from_and_raises_no_alarm(tmp_path):
    table = ages().assign(title="none")
    table.loc[:8, ["title", "y", "age"]] = "Dr", True, 20
    model = logistic(table, test=table).model
    findings = model.score(table, tmp_path / "out.csv")
    assert [one.severity for one in findings if one.code == "unseen-category"] == ["note"]
    scores = pd.read_csv(tmp_path / "out.csv")["Scored Probabilities"]
    assert scores[0] > 2 * scores[9:][table.age[9:] == 20].max()


@pytest.mark.parametrize(
    ("name", "label", "auc"),
    [
        ("scoring/postcodes", "y", 0.78),
        ("shop/missing_code", "Bought", 0.75),
        ("sentinel", "y", 0.92),
    ],
)
def test_the_shared_cases_reach_their_auc(shared, name, label, auc):
    run = logistic(shared / f"cases/{name}.csv", label)
    assert float(run.evaluation.best.auc) == pytest.approx(auc, abs=0.015)


def test_the_shared_codes_with_letters_train_once_they_are_declared(shared):
    run = logistic(shared / "cases/scoring/codes_with_letters.csv", "bought", category="action")
    assert kinds(run)["action"] == "category"
