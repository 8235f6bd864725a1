"""One suite for all engines: the same figures and the same refusals as in memory."""

import copy
import pickle

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, roc_auc_score

import outroll
from tests.engines.agreement import ROWS, assert_same, engine_of, synthetic, with_cell
from tests.messages.checks import obstacle_in, refused

MONEY = {"tp": 50, "fp": -8}
TABLE = synthetic()
QUESTIONS = {
    "one model": {"scores": "smooth"},
    "ties, paired": {"scores": ["lumpy", "narrow", "zeros"], "value": MONEY, "threshold": "f1"},
    "weights": {"scores": ["margin", "lumpy"], "weight": "weight", "prevalence": 0.05},
    "counts": {"scores": "rounded", "count": "copies", "threshold": "precision>=0.5"},
    "groups": {"scores": {"a": "smooth", "b": "lumpy"}, "by": "REGION", "value": MONEY},
    "all at once": {
        "scores": "margin",
        "by": "region",
        "weight": "weight",
        "count": "copies",
        "positive": "no",
        "auc_interval": "bootstrap",
    },
}


def agree(stage, table, **question):
    large, in_memory = (evaluate("bought", **question) for evaluate in stage(table))
    assert engine_of(in_memory) == "memory"
    assert_same(large.to_dict(), in_memory.to_dict())
    return large, in_memory


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_whole_result_is_that_of_memory(stage, question):
    agree(stage, TABLE, **QUESTIONS[question])


@pytest.mark.smoke
def test_figures_match_scikit_learn_and_the_textbook_delong(stage):
    evaluation = stage(TABLE)[0]("bought", ["smooth", "lumpy"])
    bought = TABLE["bought"].to_numpy() == "yes"
    sides = []
    for model in evaluation.models:
        scores = TABLE[model.name].to_numpy()
        assert model.auc.value == pytest.approx(roc_auc_score(bought, scores), abs=1e-12)
        expected = average_precision_score(bought, scores)
        assert model.average_precision.value == pytest.approx(expected, abs=1e-12)
        assert model.confusion["tp"] == np.count_nonzero(bought & (scores >= 0.5))
        ranks = rankdata(scores)
        sides.append([(ranks[s] - rankdata(scores[s])) / (~s).sum() for s in (bought, ~bought)])
    variance = sum((a - b).var(ddof=1) / len(a) for a, b in zip(*sides, strict=True))
    assert evaluation.comparisons[0].auc_difference.se == pytest.approx(variance**0.5, rel=1e-9)


def test_rows_sorted_by_class_and_score(stage):
    ordered = TABLE.sort_by([("bought", "ascending"), ("smooth", "descending")])
    agree(stage, ordered, scores=["smooth", "margin"])


def test_later_questions_read_the_rows_again(stage):
    table = with_cell(with_cell(TABLE, "smooth", 5, None), "bought", ROWS - 3, None)
    table = with_cell(table, "bought", 12_345, " YES")
    options = {"scores": ["smooth", "rounded"], "drop_missing": True, "by": "region"}
    large, in_memory = agree(stage, table, **options)
    assert [one.fields for one in large.findings if one.code == "rows-dropped"] == [{"rows": 2}]
    assert large["smooth"].at(0.123456).confusion == in_memory["smooth"].at(0.123456).confusion
    north = (ev.groups["North"]["smooth"].at(0.3141).confusion for ev in (large, in_memory))
    assert next(north) == next(north)
    for model in options["scores"]:
        assert_same(*(ev._provenance.examples(model, True) for ev in (large, in_memory)))


@pytest.mark.parametrize("id", [None, "id"])
@pytest.mark.smoke
def test_rows_are_named_by_a_column_only_on_request(stage, id):
    both = [evaluate("bought", "lumpy", count="copies", id=id) for evaluate in stage(TABLE)]
    large, in_memory = (evaluation._provenance.examples("lumpy", False) for evaluation in both)
    assert_same(large, in_memory)
    names = [id and str(TABLE["id"][one.row]) for one in large]
    assert [one.id for one in large] == names


def test_groups_with_one_class_or_one_row(stage):
    region = np.where(TABLE["bought"].to_numpy() == "yes", "buyers", "others").astype(object)
    region[::3], region[-1] = "mixed", "alone"
    agree(stage, synthetic(region=region), scores=["smooth", "rounded"], by="region")


def test_an_export_is_recognised_and_converted(stage):
    smooth = TABLE["smooth"].to_numpy()
    predicted = np.where(smooth >= 0.5, "yes", "no")
    export = {"prediction_label": predicted, "prediction_score": np.maximum(smooth, 1 - smooth)}
    large, _ = agree(stage, pa.table({"bought": TABLE["bought"], **export}))
    assert "score-converted" in [finding.code for finding in large.findings]


LATE = ROWS - 7
MANY_REGIONS = np.arange(ROWS) // 100
REFUSALS = {
    "missing score": (with_cell(TABLE, "smooth", LATE, None), {}),
    "infinite score": (with_cell(TABLE, "smooth", LATE, np.inf), {"drop_missing": True}),
    "missing label": (with_cell(TABLE, "bought", LATE, None), {}),
    "third class": (with_cell(TABLE, "bought", LATE, "maybe"), {}),
    "early third class": (with_cell(TABLE.sort_by("bought"), "bought", 3, "maybe"), {}),
    "one class": (synthetic(bought=["no"] * ROWS), {}),
    "unconventional": (synthetic(bought=np.arange(ROWS) % 2 + 1), {}),
    "negative weight": (with_cell(TABLE, "weight", LATE, -1.0), {"weight": "weight"}),
    "no weight left": (synthetic(weight=np.zeros(ROWS)), {"weight": "weight"}),
    "too many groups": (synthetic(region=MANY_REGIONS), {"by": "region"}),
    "no such column": (TABLE, {"weight": "wieght"}),
}


@pytest.mark.parametrize("fault", REFUSALS)
def test_bad_rows_are_refused_in_the_same_words(stage, fault):
    table, options = REFUSALS[fault]
    said = []
    for evaluate in stage(table):
        with pytest.raises(outroll.InputError) as refusal:
            evaluate("bought", "smooth", **options)
        error = pickle.loads(pickle.dumps(refusal.value))
        said.append((type(error), error.code, error.fields, str(error)))
    assert said[0] == said[1]


def test_what_needs_the_rows_in_memory_is_refused_by_name(stage, is_spark):
    evaluate = stage(TABLE)[0]
    for obstacle, options in ("cluster", {"cluster": "id"}), ("arrays", {"weight": np.ones(ROWS)}):
        with refused(f"not-on-spark.{obstacle}" if is_spark else "memory-not-free") as caught:
            evaluate("bought", "smooth", **options)
        assert is_spark or obstacle_in(caught.value) == f"memory-for.{obstacle}"
    with refused("rows-not-in-memory"):
        evaluate("bought", "smooth").best.curves(every_score=True)


def test_results_pickle_and_copy(stage, request, tmp_path):
    evaluation = stage(TABLE)[0]("bought", "smooth", by="region")
    twin, later = pickle.loads(pickle.dumps(evaluation)), evaluation.best.at(0.2345).confusion
    assert twin.to_dict() == evaluation.to_dict()
    assert copy.deepcopy(evaluation).best.at(0.3456).confusion["tp"] < later["tp"]
    if request.node.callspec.params["stage"] in ("parquet", "csv"):
        assert twin.best.at(0.2345).confusion == later
        return
    with refused("rows-not-pickled"):
        twin.to_html(tmp_path / "page.html")
    twin.to_html(tmp_path / "page.html", rows=False)
    assert pickle.loads(pickle.dumps(evaluation)).best.at(0.2345).confusion == later
