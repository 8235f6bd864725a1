import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import outroll
from outroll.messages.terms import Terms
from outroll.report.charts.kinds import KINDS
from tests.messages.checks import refused
from tests.samples import blurred, confusion, scored

LABELS, SCORES = scored(300, decimals=2)
ODD = "a.b[\"c'] </svg>"


@pytest.fixture(scope="module")
def evaluation():
    return outroll.evaluate(LABELS, {ODD: blurred(SCORES), "Dice": SCORES}, value="tp=12,fp=-5")


def rows_with(chart, *fields):
    sets = chart.to_dict()["datasets"].values()
    return max((rows for rows in sets if rows and set(rows[0]) == {*fields, "step"}), key=len)


def line(chart):
    return np.array(
        [(row["x"], row["y"]) for row in rows_with(chart, "series", "line", "x", "y")]
    ).T


def lettering(chart, path):
    chart.save(path)
    return [text.text for text in ElementTree.parse(path).findall(".//{*}text")]


def test_curves_agree_with_scikit_learn(evaluation):
    fallout, recall = line(evaluation.plot("roc", "Dice"))
    assert metrics.auc(fallout, recall) == pytest.approx(metrics.roc_auc_score(LABELS, SCORES))
    recall, precision = line(evaluation.plot("precision-recall", "Dice"))
    expected = metrics.average_precision_score(LABELS, SCORES)
    assert np.diff(recall) @ precision[1:] == pytest.approx(expected)
    seen, said = calibration_curve(LABELS, blurred(SCORES), n_bins=10)
    assert line(evaluation.plot("calibration", ODD)) == pytest.approx(np.array([said, seen]))


def test_the_profit_curve_passes_through_real_thresholds(evaluation):
    counted = [confusion(LABELS, SCORES, threshold) for threshold in [*SCORES, 2]]
    real = {(m["tp"] + m["fp"], 12 * m["tp"] - 5 * m["fp"]) for m in counted}
    drawn = {(round(x * 300), y) for x, y in line(evaluation.plot("profit", "Dice")).T}
    assert drawn <= real and len(drawn) > 50


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "importance"])
def test_every_kind_saves_with_its_axes_its_dice_and_names_as_text(evaluation, kind, tmp_path):
    texts = lettering(evaluation.plot(kind), tmp_path / "chart.svg")
    titles = (Terms.PLAIN.say(axis.title) for axis in (KINDS[kind].x, KINDS[kind].y))
    assert {*titles, *KINDS[kind].guides} <= set(texts)
    assert any(text.startswith(ODD) for text in texts) == (kind not in ("scores", "metrics"))


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_it_saves_for_a_paper(evaluation, tmp_path, suffix, start):
    evaluation.plot().save(path := tmp_path / f"roc.{suffix}")
    assert path.read_bytes().startswith(start) and path.stat().st_size > 5000


def test_charts_set_side_by_side_keep_their_own_data(evaluation):
    first, second = evaluation.plot("roc", ODD), evaluation.plot("lift", "Dice")
    apart = first.to_dict()["datasets"] | second.to_dict()["datasets"]
    assert (first | second).to_dict()["datasets"] == apart


def test_importance_names_the_columns(tmp_path):
    table = {"y": LABELS, ODD: SCORES, "noise": np.random.default_rng(3).random(300)}
    trained = outroll.train(table, "y", learners=["logistic"]).evaluation
    texts = lettering(trained.plot("importance"), tmp_path / "chart.svg")
    assert texts.index(ODD) < texts.index("noise")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["pie"], "unknown-chart"),
        (["profit"], "chart-lacks.values"),
        (["calibration"], "chart-lacks.probabilities"),
        (["net_benefit"], "chart-lacks.probabilities"),
        (["importance"], "chart-lacks.features"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_why(arguments, code):
    with refused(code):
        outroll.evaluate(LABELS, SCORES * 9).plot(*arguments)


def test_a_chart_of_an_unknown_model_is_refused():
    with refused("unknown-model", name="other"):
        outroll.evaluate(LABELS, SCORES).plot("roc", "other")
