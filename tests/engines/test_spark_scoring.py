"""A saved model on a Spark frame, against the same model on the same rows in memory."""

import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import outroll
from tests.engines.spark_sessions import in_partitions
from tests.messages.checks import refused

SAVED = Path(__file__).parents[1] / "model" / "saved"
COLUMNS = ["customer_id", "age", "spend", "postcode", "plan", "joined", "noise", "bought"]


def new_rows(rows=None, **replaced):
    types = pa.csv.ConvertOptions(include_columns=COLUMNS, column_types={"postcode": pa.string()})
    table = pa.csv.read_csv(SAVED / "rows.csv", convert_options=types)[:rows]
    return pa.table(dict(zip(COLUMNS, table.columns, strict=True)) | replaced)


def outcome(method, data, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = method(data, **options)
    return result, [str(one.message) for one in caught if one.filename == __file__]


def assert_scored_as_locally(frame, model="logistic", **options):
    score = outroll.load(SAVED / f"{model}.outroll").score
    scored, findings = outcome(score, frame, **options)
    expected, expected_findings = outcome(score, frame.toArrow(), **options)
    assert type(scored) is type(frame)
    assert scored.columns == expected.column_names
    assert scored.toArrow().to_pylist() == expected.to_pylist()
    assert findings == expected_findings
    return scored, findings


def test_every_kind_of_learner_with_reasons_and_values(spark):
    plans = ["Zeta", "b", "FAMILY", "B", "family", "family", "a", "B", "c", "d", "e", "f"]
    table = new_rows(12, plan=plans, age=[40] * 7 + [900] * 5)
    frame = in_partitions(spark, table[:3], table[3:]).withColumnRenamed("bought", "Reason 1")
    scored, findings = assert_scored_as_locally(
        frame, "ensemble", reasons=6, value="tp=2*age,fp=-5", threshold=0.3
    )
    assert scored.columns[7:9] == ["Reason 1 (earlier)", "Scored Labels"]
    assert "'a', 'B', 'c', 'd', 'e' and more" in str(findings) and "first is row 8" in str(findings)


@pytest.mark.parametrize(
    "written",
    [
        {
            "spend": ["1.200", "1.100", "20,5", "7"],
            "joined": ["01/02/2022", None, "12/25/2022", "03/04/2022"],
        },
        {"spend": ["1,200", "1,100", "2", "7"], "other": ["1", "2", "3", "0,5"]},
        {"joined": ["22-03-20", "22-03-21", "01-03-21", "28-03-22"], "dates": "day-first"},
    ],
    ids=["later in the column", "in another column", "only in the range of all"],
)
def test_what_settles_a_number_or_date_may_lie_in_another_partition(spark, written):
    options = {"dates": written["dates"]} if "dates" in written else {}
    table = new_rows(4, **{name: cells for name, cells in written.items() if name != "dates"})
    assert_scored_as_locally(in_partitions(spark, table[:2], table[2:]), **options)


@pytest.mark.parametrize("spend", [["1.200", "0.5", "3", "20,5"], ["4%", "5%", "30", "40"]])
def test_what_only_the_whole_shows_to_be_wrong_is_refused_at_once(spark, spend):
    model, table = outroll.load(SAVED / "logistic.outroll"), new_rows(4, spend=spend)
    with pytest.raises(outroll.InputError) as locally:
        model.score(table)
    with pytest.raises(outroll.InputError) as on_spark:
        model.score(in_partitions(spark, table[:2], table[2:]))
    assert str(on_spark.value) == str(locally.value)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_array_lines_up_with_the_rows_of_a_shuffled_frame(spark):
    model, table = outroll.load(SAVED / "logistic.outroll"), new_rows()
    frame = in_partitions(spark, table[:5], table[5:]).repartition(3)
    frame = frame.selectExpr("*", "array(noise) as list", "null as nothing")
    assert np.array_equal(model.predict_proba(frame), model.predict_proba(frame.toArrow()))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_other_columns_stay_as_they_are_and_refusals_have_remedies(spark, tmp_path):
    from pyspark.ml.feature import VectorAssembler

    model, table = outroll.load(SAVED / "boosted-trees.outroll"), new_rows()
    frame = in_partitions(spark, table[:5], table[5:]).selectExpr("*", "map('a', age) as `a.b`")
    frame = VectorAssembler(inputCols=["noise"], outputCol="vector").transform(frame)
    expected = model.predict_proba(table)
    assert np.array_equal(model.predict_proba(frame), expected)
    with refused("scoring-on-spark.top", key_word="Scored Probabilities"):
        model.score(frame, top=3)
    with refused("scoring-on-spark.out"):
        model.score(frame, tmp_path / "out.csv")
    with refused("features-absent", columns=["age"]):
        model.score(frame.drop("age"))
    with refused("bad-spark-frame.empty"):
        model.score(frame.where("noise > 99"))

    scored = model.score(frame, columns=["vector", "a.b", "bought"])
    assert scored.schema.fields[:3] == frame.select("vector", "`a.b`", "bought").schema.fields
    best = scored.orderBy("Scored Probabilities", ascending=False).limit(1).collect()[0]
    assert (best[0][0], best[-1]) == (table["noise"][expected.argmax()].as_py(), expected.max())
    scored.write.parquet(str(tmp_path / "scored"))
    auc = outroll.auc(table["bought"], expected)
    for data in tmp_path / "scored", scored:
        assert outroll.evaluate("bought", data=data).best.auc.value == pytest.approx(auc)
