from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.model.call_list import scoring
from outroll.model.predictors import network, trees
from outroll.tables.read.reading import open_table
from tests.messages.checks import refused
from tests.training.samples import customers, quick, trained, unwarned


@pytest.fixture
def model():
    return unwarned(trained("logistic").model)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(scoring, "CELLS_PER_BATCH", 16 * 7)


def as_typed(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_columns_stay_as_typed_and_in_order(model, tmp_path):
    typed = 'Noise,note,AGE,spend,postcode,plan,joined\n0.10,"a, b",041,1e2,01234,1,2022-03-04\n'
    (tmp_path / "new.csv").write_text(typed)
    assert model.score(tmp_path / "new.csv", tmp_path / "out.csv") == []
    out = as_typed(tmp_path / "out.csv")
    assert out.iloc[:, :-2].equals(as_typed(tmp_path / "new.csv"))
    assert list(out)[-2:] == ["Scored Labels", "Scored Probabilities"]
    assert float(out.iloc[0, -1]) == model.predict_proba(tmp_path / "new.csv")[0]


def test_batches_change_no_score(tmp_path, small_batches):
    model, new = trained("neural-net").model, customers(60, seed=1)
    new.to_csv(tmp_path / "new.csv", index=False)
    model.score(tmp_path / "new.csv", tmp_path / "out.parquet", threshold=0.2)
    out, expected = pd.read_parquet(tmp_path / "out.parquet"), model.predict_proba(new)
    assert (out["Scored Probabilities"] == expected).all()
    assert (out["Scored Labels"] == np.where(expected >= 0.2, "yes", "no")).all()
    assert list(out.customer_id) == list(new.customer_id)


@pytest.mark.filterwarnings("error")
def test_a_category_reads_as_in_training_whatever_its_column_looks_like(model):
    new = customers(40, seed=1)
    expected = model.predict_proba(new)
    assert (model.predict_proba(new.astype({"postcode": int})) == expected).all()
    ones = (new.plan == "1").to_numpy()
    assert (model.predict_proba(new[ones].astype({"plan": float})) == expected[ones]).all()
    # Beside digits alone, "None" could pass for a missing number.
    digits = new.plan.isin(["1", "2", "None"]).to_numpy()
    assert (model.predict_proba(new[digits]) == expected[digits]).all()
    assert (model.predict_proba(new.assign(plan=" " + new.plan.str.upper())) == expected).all()


def test_top_ranks_across_batches_and_tells_of_a_cut_tie(model, tmp_path, small_batches):
    new = pd.concat([customers(20, seed=1)] * 3, ignore_index=True).assign(customer_id=range(60))
    [finding] = model.score(new, tmp_path / "top.parquet", top=7)
    expected = np.argsort(-model.predict_proba(new), kind="stable")
    assert list(pd.read_parquet(tmp_path / "top.parquet").customer_id) == list(expected[:7])
    assert finding.code == "tie-at-top" and finding.fields["rows"] == 2
    assert model.score(new, tmp_path / "top.parquet", top=1000) == []
    assert list(pd.read_parquet(tmp_path / "top.parquet").customer_id) == list(expected)


def test_what_training_never_met_is_counted_over_all_batches(model, tmp_path, small_batches):
    new = customers(30, seed=1).assign(spend=50.0, noise=0.0).astype({"age": float})
    new.loc[[3, 20], "plan"] = ["gold", "tin"]
    new.loc[[9, 10, 29], "age"] = [400, np.inf, np.nan]
    findings = model.score(new, tmp_path / "out.csv")
    found = {one.code: one.fields for one in findings if "row" in one.fields}
    assert {code: (one["column"], one["rows"], one["row"]) for code, one in found.items()} == {
        "unseen-category": ("plan", 2, 4),
        "out-of-range": ("age", 2, 10),
        "new-gaps": ("age", 1, 30),
    }
    assert found["unseen-category"]["cells"] == ["gold", "tin"]
    assert (found["out-of-range"]["low_value"], found["out-of-range"]["high_value"]) == ("18", "79")
    with pytest.warns(UserWarning, match="unseen-category"):
        assert np.isfinite(model.predict_proba(new[:5])).all()


def test_scoring_a_scored_file_keeps_the_earlier_scores(model, tmp_path):
    model.score(customers(5), tmp_path / "once.csv")
    findings = model.score(tmp_path / "once.csv", tmp_path / "twice.csv")
    twice = as_typed(tmp_path / "twice.csv")
    assert twice["Scored Probabilities"].equals(twice["Scored Probabilities (earlier)"])
    assert [finding.code for finding in findings] == ["renamed-column"] * 2


def test_a_fault_in_a_late_batch_leaves_the_old_output(model, tmp_path, small_batches):
    new = customers(30).astype({"age": str})
    new.loc[28, "age"] = "old"
    new.to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "out.csv").write_text("a,b")
    with refused("stray-cell", cell="old", row=30):
        model.score(tmp_path / "new.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "a,b" and len(list(tmp_path.iterdir())) == 2


def test_no_input_is_overwritten(model, tmp_path):
    customers(5).to_csv(tmp_path / "a.csv", index=False)
    model.save(tmp_path / "m.outroll")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for out in before:
        with refused("unwritable.input"):
            outroll.load(tmp_path / "m.outroll").score(str(tmp_path / "*.csv"), out)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"top": 0}, "bad-top"),
        ({"threshold": 1.5}, "threshold-not-a-probability"),
        ({"threshold": "f1"}, "threshold-not-a-probability"),
    ],
)
def test_bad_options_are_refused(model, tmp_path, options, code):
    with refused(code):
        model.score(customers(5), tmp_path / "out.csv", **options)


@pytest.mark.parametrize(("factor", "code"), [(0.001, "out-of-range"), (0.2, "shifted-column")])
def test_a_column_in_another_unit_is_reported(model, tmp_path, factor, code):
    new = customers(30).assign(age=lambda t: t.age * factor)
    broken, finding = model.score(new, tmp_path / "out.csv", anyway=True)
    assert broken.code == "broken-column"
    assert (finding.code, finding.fields["column"], finding.fields["rows"]) == (code, "age", 30)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("words", [("WAHR", "FALSCH"), (1, 0), ("Yes", "No")])
def test_a_true_false_column_may_be_spelled_otherwise(words):
    table = customers().assign(age=lambda t: t.age > 50)
    model = quick(table).model
    respelled = table.assign(age=np.where(table.age, *words))
    assert (model.predict_proba(respelled) == model.predict_proba(table)).all()


@pytest.mark.parametrize("top", [None, 3])
def test_output_from_a_decimal_comma_file_reads_back_the_same(model, tmp_path, top):
    new = customers(9).assign(spend="1.100")
    new.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    model.score(tmp_path / "new.csv", tmp_path / "out.csv", top=top)
    texts = pd.read_csv(tmp_path / "out.csv", sep=";", dtype=str)["Scored Probabilities"]
    # Parsed here, since pandas 2 can miss a float's last digit.
    written = [float(text.replace(".", "").replace(",", ".")) for text in texts]
    assert (model.predict_proba(tmp_path / "out.csv") == written).all()


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y"])
def test_a_lone_ambiguous_date_is_read_as_in_training(tmp_path, pattern):
    def respelled(table):
        return table.assign(joined=pd.to_datetime(table.joined).dt.strftime(pattern))

    quick(respelled(customers()), save=tmp_path / "m.outroll")
    model, row = outroll.load(tmp_path / "m.outroll"), customers(1).assign(joined="2022-04-03")
    assert model.predict_proba(respelled(row)) == trained("logistic").model.predict_proba(row)


TRUTHS = [(1, 0), (1.0, 0.0), (True, False), ("true", "false"), ("TRUE", "FALSE"), ("1", "0")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("answers", [[0, 1], [0, 1, 2], [0, 2], [0, 1, 3]], ids=str)
@pytest.mark.parametrize("words", TRUTHS, ids=str)
def test_true_and_false_are_1_and_0(tmp_path, words, answers):
    """Also beside empty cells or a third answer, and where only one of them occurs."""
    drawn = np.random.default_rng(0).choice(answers, 200)

    def spelled(pair):
        return {"x": [[*pair, None, "unknown"][n] for n in drawn], "y": drawn == 0}

    quick(spelled(words), "y", keep="x", save=tmp_path / "m")
    model = outroll.load(tmp_path / "m")
    for other in TRUTHS:
        assert (model.predict(spelled(other)) == (drawn == 0)).all()
        assert (model.predict_proba(spelled(other)) == model.predict_proba(spelled(words))).all()


def test_true_is_no_amount(model):
    with refused("stray-cell", cell="true", row=1):
        model.predict_proba(customers(1).assign(age="true"))


@pytest.mark.parametrize("learner", ["boosted-trees", "logistic", "neural-net", "ensemble"])
def test_a_few_rows_score_to_the_bit_as_in_a_batch_without_numba(monkeypatch, learner):
    model = outroll.load(Path(__file__).with_name("saved") / f"{learner}.outroll")
    new = customers(40, seed=1)
    monkeypatch.setattr(trees, "is_loaded", lambda: True)
    expected = model.predict_proba(new)
    for module in trees, network:
        monkeypatch.setattr(module, "is_loaded", lambda: False)
    for size in 1, 4:
        pieces = [model.predict_proba(new[row : row + size]) for row in range(0, 40, size)]
        assert (np.concatenate(pieces) == expected).all()


def test_a_few_pandas_rows_read_as_they_do_among_many():
    numbers = np.arange(20)
    kinds = ("bool", "uint8", "int64", "float16", "float32", "Int64", "category", "m8[s]")
    frame = pd.DataFrame({kind: pd.Series(numbers).astype(kind) for kind in kinds})
    frame = frame.assign(long=numbers + 2**62, gaps=np.where(numbers % 2, np.nan, numbers / 10))
    for some in frame, frame[["long", "gaps"]], frame[["bool", "float32"]]:
        assert open_table(some[:3]).to_arrow().equals(open_table(some).to_arrow()[:3])
