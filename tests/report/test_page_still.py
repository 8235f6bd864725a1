"""The pages without scripts, of predicted classes and of a trial, and their charts and frames."""

import html
import re

import numpy as np
import pytest

import outroll
from outroll.report.page.amending import hosted, opening_at, without_rows
from tests.messages.checks import refused
from tests.report.browsing import spells
from tests.report.test_plot import line
from tests.samples import scored

COUNTS = {"tp": 119, "fn": 181, "fp": 112, "tn": 2588}


def synthetic_trial(rows=4000):
    rng = np.random.default_rng(0)
    score, is_treated = rng.integers(0, 20, rows) / 20, rng.random(rows) < 0.5
    bought = rng.random(rows) < 0.1 + 0.5 * is_treated * (score - 0.3).clip(0)
    group = np.where(is_treated, "treatment", "control")
    return {"bought": bought, "score": score, "group": group, "shop": np.arange(rows) % 2}


TRIAL = synthetic_trial()


@pytest.fixture(scope="module")
def trial():
    settings = {"treatment": "group", "earns": 10, "costs": 1, "threshold": 0.5, "by": "shop"}
    return outroll.evaluate("bought", "score", data=TRIAL, **settings)


@pytest.fixture(scope="module")
def matrix():
    return outroll.evaluate(matrix=COUNTS, earns=120, costs=8, require="worth-it")


def extra_positives(threshold):
    flagged, is_treated = TRIAL["score"] >= threshold, TRIAL["group"] == "treatment"
    treated, control = (TRIAL["bought"][flagged & arm] for arm in (is_treated, ~is_treated))
    return treated.sum() - len(treated) * control.mean()


def page_of(evaluation, folder, **options):
    evaluation.to_html(folder / "page.html", **options)
    return (folder / "page.html").read_text("utf-8")


def words_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page.partition("<body")[2])).split())


def test_four_counts_give_nothing_that_takes_scores(matrix, tmp_path):
    page = page_of(matrix, tmp_path)
    words = words_of(page)
    assert "<script" not in page and "A hit earns 120, acting costs 8" in words
    assert f"{119 * 112 - 112 * 8:,}" in words and "2,588" in words
    assert not re.search("AUC|ROC|right order|[Tt]hreshold", words)
    assert "<script" not in html.unescape(matrix._repr_html_())
    with refused("no-rows-on-page"):
        page_of(matrix, tmp_path, features=True)


def test_hard_labels_of_two_models_in_groups_have_the_same_page(tmp_path):
    labels, scores = scored(400)
    models = {"a": (scores > 0.5) * 1, "b": (scores > 0.7) * 1}
    page = page_of(outroll.evaluate(labels, models, by=np.arange(400) % 2), tmp_path)
    assert "<script" not in page and 'id="models"' in page and 'id="groups"' in page


def test_the_qini_curve_is_that_of_the_rows(trial, tmp_path):
    thresholds = np.unique(TRIAL["score"])[::-1]
    heights = np.array([0, *map(extra_positives, thresholds)])
    shares = [0, *((TRIAL["score"] >= one).mean() for one in thresholds)]
    assert line(trial.plot("qini")) == pytest.approx(np.array([shares, heights]))

    page = page_of(trial, tmp_path)
    drawn = re.search('<polyline class="centre" points="([^"]*)', page)[1]
    x, y = np.array([point.split(",") for point in drawn.split()], float).T
    ticks = re.findall(r'y="([\d.]+)%" dy="4" text-anchor="end">([^<]*)', page)
    places, values = np.array([(at, text.replace("−", "-")) for at, text in ticks], float).T
    assert x == pytest.approx(100 * np.array(shares), abs=0.01)
    scale = np.poly1d(np.polyfit(places, values, 1))
    assert scale(y) == pytest.approx(heights, abs=0.1)
    dot = re.search(r'<circle cx="[\d.]+%" cy="([\d.]+)%" r="6"', page)[1]
    assert scale(float(dot)) == pytest.approx(extra_positives(0.5), abs=0.1)


def test_the_app_can_amend_both(trial, matrix, tmp_path):
    few = outroll.evaluate(matrix={"tp": 2, "fn": 3, "fp": 9, "tn": 80})
    for evaluation in trial, matrix, few:
        page = page_of(evaluation, tmp_path)
        assert without_rows(page) == page_of(evaluation, tmp_path, rows=False)
        framed = words_of(hosted(opening_at(page, 0.3), evaluation.findings))
        assert all(one.message in framed for one in evaluation.findings)


def test_their_figures_come_as_frames(trial, matrix):
    def figures(evaluation):
        rows = evaluation.to_frame(backend="pyarrow").to_pylist()
        return {row["figure"]: row["value"] for row in rows if row["group"] is None}

    assert figures(matrix).items() >= (COUNTS | {"profit": 119 * 112 - 112 * 8}).items()
    assert not {"auc", "threshold", "brier"} & figures(matrix).keys()
    contacted = ((TRIAL["score"] >= 0.5) & (TRIAL["group"] == "treatment")).sum()
    assert figures(trial)["effect.flagged"] == pytest.approx(extra_positives(0.5) / contacted)
    assert figures(trial)["qini"] == trial.best.effect.qini.value


def test_what_they_lack_is_refused_by_name(trial, matrix):
    for evaluation, code in (trial, "chart-lacks.outcomes"), (matrix, "chart-lacks.counts"):
        for kind in "roc", "profit", "roc-print":
            with refused(code, kind_word=kind):
                evaluation.plot(kind)
        for kind in "curves", "thresholds", "deciles", "grades", "comparisons":
            with refused("frame-lacks", name=kind):
                evaluation.to_frame(kind)
    with refused("chart-lacks.control-group"):
        outroll.evaluate(*scored(100)).plot("qini")


def test_each_opening_prints_on_one_sheet_and_fits_a_phone(
    read, trial, matrix, tmp_path, pdftotext
):
    for evaluation in trial, matrix:
        page_of(evaluation, tmp_path)
        reader = read(tmp_path / "page.html", ready="body", width=360, closed=True)
        (sheet,) = reader.printed(pdftotext, 216, 279)
        assert "Worth its cost?" in " ".join(sheet) and not reader.overflows()
        assert spells(reader.table("#money")[0][1], evaluation.best.money.profit.value)
