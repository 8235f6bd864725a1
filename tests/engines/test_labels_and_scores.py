"""What labels and scores mean is the same on every engine, whatever the first rows show."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.engines.agreement import ROWS, assert_same, synthetic
from tests.messages.checks import obstacle_in, refused

TABLE = synthetic()
BOUGHT, P = TABLE["bought"].to_numpy() == "yes", TABLE["smooth"].to_numpy()
PLACES = np.arange(ROWS)
LATE = PLACES > ROWS - 500
SAID = np.where(P >= 0.5, "yes", "no")
LEVELS = ["low", "medium", "high"]
RANKS = np.digitize(P, [0.2, 0.5])
CLIPPED = np.where(P < 0.05, "<0.05", P.astype(str))


def agree(stage, columns, score="s", **options):
    table = pa.table({"y": BOUGHT, "s": P} | columns)
    large, in_memory = (evaluate("y", score, **options) for evaluate in stage(table))
    assert_same(large.to_dict(), in_memory.to_dict())
    return large


LABELS = {
    "comparison": (BOUGHT + P, {"positive": ">=1"}, BOUGHT),
    "spelled late": (np.where(LATE, ">=7", "8"), {"positive": ">=7"}, LATE),
    "rest": (np.where(LATE, "a", PLACES.astype(str)), {"positive": "a", "negative": "rest"}, LATE),
    "blank": (np.where(BOUGHT, "x", None), {"negative": "blank"}, BOUGHT),
    "late no": (np.where(BOUGHT, "1", np.where(LATE, "0", None)), {"negative": "blank"}, BOUGHT),
}


@pytest.mark.parametrize("kind", LABELS)
def test_labels(stage, kind):
    values, options, flags = LABELS[kind]
    large = agree(stage, {"y": values}, **options)
    assert large.best.auc.value == pytest.approx(roc_auc_score(flags, P))


def test_codes_for_missing(stage):
    no_score, no_label = PLACES % 7 == 0, LATE & (PLACES % 2 == 0)
    columns = {"y": np.where(no_label, "open", TABLE["bought"]), "s": np.where(no_score, -9999, P)}
    large = agree(stage, columns, missing=[-9999, "Open"], drop_missing=True)
    kept = ~no_score & ~no_label
    assert large.rows == kept.sum()
    assert large.best.auc.value == pytest.approx(roc_auc_score(BOUGHT[kept], P[kept]))


def test_the_refusal_counts_all_blanks(stage):
    table = pa.table({"y": np.where(BOUGHT, "x", None), "s": P})
    for evaluate in stage(table):
        with refused("one-class", ("negative", "blank"), rows=(~BOUGHT).sum()):
            evaluate("y", "s")


def test_a_label_of_amounts_is_offered_a_comparison(stage):
    evaluate = stage(pa.table({"y": PLACES, "s": P}))[0]
    with refused("too-many-labels", ("positive", ">=5000")):
        evaluate("y", "s")
    assert evaluate("y", "s", positive=">=5000").negatives == 5000


def test_limits_and_ordered_words(stage):
    large = agree(stage, {"s": CLIPPED})
    (limits,) = (one for one in large.findings if one.key == "score-converted.limits")
    assert limits.fields["count"] == (P < 0.05).sum()
    large = agree(stage, {"s": np.array(LEVELS)[RANKS]}, order={"s": LEVELS})
    assert large.best.auc.value == pytest.approx(roc_auc_score(BOUGHT, RANKS))


def test_an_ordered_categorical_on_disk(on_disk, tmp_path):
    words = pd.Categorical.from_codes(RANKS, LEVELS, ordered=True)
    frame = pd.DataFrame({"y": BOUGHT, "s": words}).sort_values("s", ascending=False)
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=3000, index=False)
    large = on_disk("y", data=tmp_path / "a.parquet")
    assert large.best.auc.value == pytest.approx(roc_auc_score(BOUGHT, RANKS))
    frame["s"] = frame["s"].cat.reorder_categories(LEVELS[::-1])
    frame.to_parquet(tmp_path / "b.parquet", index=False)
    with refused("orders-differ"):
        on_disk("y", data=tmp_path / "*.parquet")


def test_a_confidence_whose_first_rows_are_all_positive(stage):
    scores = np.linspace(1, 0, ROWS).round(6)
    columns = {"confidence": np.maximum(scores, 1 - scores).round(6), "pred": scores >= 0.5}
    large = agree(stage, columns, "confidence")
    assert large.best.auc.value == pytest.approx(roc_auc_score(BOUGHT, scores))


def test_a_probability_whose_first_rows_are_all_high(stage):
    scores = np.linspace(1, 0, ROWS)
    large = agree(stage, {"s": scores, "pred": P >= 0.5, "married": PLACES % 2 == 0})
    assert large.best.auc.value == pytest.approx(roc_auc_score(BOUGHT, scores))


def test_a_predicted_label(stage):
    assert "predicted-label" in [one.code for one in agree(stage, {"y": SAID}).findings]


def test_outcomes_are_refused_beyond_memory(stage, is_spark):
    with refused("not-on-spark.outcomes" if is_spark else "memory-not-free") as caught:
        stage(TABLE)[0]("bought", "smooth", outcomes=TABLE.select(["bought"]))
    assert is_spark or obstacle_in(caught.value) == "memory-for.outcomes"


def test_outcomes_that_fit_run_under_a_bound():
    outcomes = TABLE.select(["bought"])
    evaluation = outroll.evaluate("bought", "smooth", data=TABLE, outcomes=outcomes, memory="1TB")
    assert evaluation.best.auc.value == pytest.approx(roc_auc_score(BOUGHT, P))


def test_spark_joins_for_itself(spark, on_spark):
    scores, outcomes = (
        spark.createDataFrame(TABLE.select(["id", c])) for c in ("smooth", "bought")
    )
    large = on_spark("bought", "smooth", data=scores.join(outcomes, "id"))
    assert large.best.auc.value == pytest.approx(roc_auc_score(BOUGHT, P))
