"""Results and scores as frames."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import f1_score, roc_auc_score, roc_curve

import outroll
from tests.messages.checks import refused
from tests.training.samples import customers, quick, trained

TABLE = customers().assign(chance=lambda t: t.age / 100)
KINDS = ("figures", "curves", "thresholds", "comparisons")
AS_FRAME = {
    pd.DataFrame: pd.DataFrame,
    pl.DataFrame: pl.from_pandas,
    pa.Table: pa.Table.from_pandas,
}


@pytest.fixture(scope="module")
def ev():
    options = {"by": "postcode", "value": "tp=9,fp=-4", "threshold": "f1"}
    return outroll.evaluate("bought", ["chance", "noise"], data=TABLE, **options)


def test_one_row_for_each_model_group_and_figure(ev):
    frame = ev.to_frame()
    assert list(frame) == ["model", "group", "figure", "value", "low", "high", "method"]
    figures = frame.fillna({"group": "all"}).set_index(["model", "group", "figure"])
    assert figures.index.is_unique
    for group, rows in [("all", TABLE), *TABLE.groupby("postcode")]:
        for model in "chance", "noise":
            is_yes, flagged = rows.bought == "yes", rows[model] >= ev[model].threshold
            own = figures.value[model][group]
            assert own["auc"] == pytest.approx(roc_auc_score(is_yes, rows[model]))
            assert own["f1"] == pytest.approx(f1_score(is_yes, flagged))
            assert own["profit"] == pytest.approx((flagged * np.where(is_yes, 9, -4)).sum())
    assert figures.loc["chance", "all", "auc"].to_dict() == {
        key: getattr(ev["chance"].auc, key) for key in figures
    }
    assert figures.value["chance", "all", "cross_fitted.f1"] == ev["chance"].cross_fitted.f1.value
    assert figures.loc["noise", "all", "brier"].isna().all()


def test_curves_thresholds_and_comparisons(ev):
    curve = ev.to_frame("curves").query("model == 'chance' and group == '04109'")
    rows = TABLE[TABLE.postcode == "04109"]
    fallout, recall, _ = roc_curve(rows.bought == "yes", rows.chance, drop_intermediate=False)
    np.testing.assert_allclose(curve[["fallout", "recall"]].T, [fallout, recall])
    for row in ev.to_frame("thresholds").query("group == '04109'").itertuples():
        assert row.tp == ((rows[row.model] >= row.threshold) & (rows.bought == "yes")).sum()
    pairs = ev.to_frame("comparisons").query("group.isna()").set_index("figure")
    gap = np.subtract(*(roc_auc_score(TABLE.bought, TABLE[m]) for m in ("chance", "noise")))
    assert pairs.value["auc"] == pytest.approx(gap) and pairs.verdict["auc"] == "a"
    assert pairs.p_value["profit"] == ev.comparisons[0].profit.p_value


@pytest.mark.parametrize("kind", KINDS)
def test_the_columns_and_types_never_depend_on_the_figures(ev, kind):
    bare = outroll.evaluate([0, 1, 1], [3, 2, 5]).to_frame(kind, backend="pyarrow")
    assert bare.schema == ev.to_frame(kind, backend="pyarrow").schema


@pytest.mark.parametrize("frame_type", AS_FRAME)
def test_the_frame_is_of_the_library_that_was_passed(frame_type):
    data = AS_FRAME[frame_type](TABLE)
    assert type(outroll.evaluate("bought", "chance", data=data).to_frame()) is frame_type
    assert type(outroll.evaluate(data["bought"], data["chance"]).to_frame()) is frame_type
    assert type(quick(data).evaluation.to_frame("curves")) is frame_type


def test_bad_names_list_the_choices(ev):
    with refused("unknown-frame", name="roc"):
        ev.to_frame("roc")
    with refused("bad-backend", name="arrow"):
        ev.to_frame(backend="arrow")


@pytest.mark.process
def test_without_pandas_and_polars_the_frames_are_arrow_s(tmp_path):
    trained("logistic").model.save(tmp_path / "m.outroll")
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    program = """
import sys
from importlib.machinery import PathFinder

class Without(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        return None if name in ("pandas", "polars") else super().find_spec(name, *rest)

sys.meta_path[sys.meta_path.index(PathFinder)] = Without
import outroll
ev = outroll.evaluate([0, 1, 1], [3, 2, 5])
for frame in ev.to_frame(), outroll.load("m.outroll").score("t.csv"):
    print(type(frame).__name__)
ev.to_frame(backend="pandas")
"""
    ran = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert ran.stdout.split() == [b"Table", b"Table"] and b"pandas is not installed" in ran.stderr


@pytest.mark.filterwarnings("ignore:tie-at-top")
@pytest.mark.parametrize("frame_type", AS_FRAME)
@pytest.mark.parametrize(
    "options",
    [{}, {"top": "10%", "reasons": 2, "value": "tp=age,fp=-9", "columns": "plan,age"}],
)
def test_a_scored_frame_holds_what_the_file_would(tmp_path, frame_type, options):
    model, data = trained("logistic").model, AS_FRAME[frame_type](TABLE)
    scored = model.score(data, **options)
    model.score(data, tmp_path / "out.parquet", **options)
    assert type(scored) is frame_type
    ours = scored.reset_index(drop=True) if frame_type is pd.DataFrame else scored.to_pandas()
    pd.testing.assert_frame_equal(ours, pd.read_parquet(tmp_path / "out.parquet"))


def test_a_pandas_frame_keeps_its_index_and_types_and_is_not_changed():
    table = TABLE.assign(bought=TABLE.bought == "yes", plan=TABLE.plan.astype("category"))
    model = quick(table).model
    data = table.assign(thing=object()).set_index("customer_id")[::-1]
    before, chances = data.copy(), model.predict_proba(data)
    scored = model.score(data)
    pd.testing.assert_frame_equal(data, before)
    pd.testing.assert_frame_equal(scored.iloc[:, :-2], data)
    assert (scored["Scored Probabilities"] == chances).all()
    assert scored["Scored Labels"].tolist() == (chances >= 0.5).tolist()
    assert list(model.score(data, top=3).index) == list(data.index[np.argsort(-chances)[:3]])


@pytest.mark.parametrize("frame_type", AS_FRAME)
def test_findings_are_warnings_and_earlier_scores_are_kept(frame_type):
    model = trained("logistic").model
    once = model.score(AS_FRAME[frame_type](TABLE))
    with pytest.warns(UserWarning, match="renamed-column") as caught:
        twice = model.score(once, threshold=0)
    assert caught[0].filename == __file__
    assert list(twice["Scored Labels (earlier)"]) == list(once["Scored Labels"])
    assert set(map(str, twice["Scored Labels"])) == {"yes"}


def test_a_file_is_scored_into_a_frame(tmp_path):
    model = trained("logistic").model
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    scored = model.score(tmp_path / "t.csv")
    assert list(scored.postcode) == list(TABLE.postcode)
    assert (scored["Scored Probabilities"] == model.predict_proba(TABLE)).all()
