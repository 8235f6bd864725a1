"""A table is described once, and both the terminal and the page show it."""

import html

import numpy as np
import pytest

import outroll
from outroll.messages.voices import Voice, speaking
from outroll.report.content import sections as described
from outroll.report.content.tables.table import Badge, Table
from outroll.report.content.thresholds import threshold_label
from outroll.report.content.wording import Tone
from outroll.report.page import report as page
from outroll.report.terminal import report as terminal
from tests.report.browsing import contents_of
from tests.samples import blurred, scored


@pytest.fixture(scope="module")
def evaluation():
    labels, scores = scored(300)
    models = {"new": scores, "old": blurred(scores)}
    return outroll.evaluate(labels, models, by=np.arange(300) % 2, value="tp=9,fp=-2")


def test_a_new_section_needs_only_its_description(evaluation, monkeypatch, tmp_path):
    def costs(report, model):
        row = f"<{model.name}>", "-1.5", "", Badge("fine", Tone.GOOD), "wide", "It is so."
        header = ["", "cost", "empty", "verdict", "aside", "why"]
        yield Table("Costs", header, [row] * 3, "tnitHs", "Noted.", "Led.", most=2)

    def sections(report):
        yield described.Section("costs", "What it costs", "for each model", of_model=[costs])

    for medium in page, terminal:
        monkeypatch.setattr(medium, "sections", sections)
    text = " ".join(evaluation.to_text(full=True).split())
    rows = "<new> -1.5 fine " * 2 + "It is so. " * 2
    assert f"Costs Led. cost verdict {rows}to_dict() lists 1 more. Noted." in text

    evaluation.to_html(tmp_path / "page.html")
    shown = contents_of(tmp_path / "page.html")
    for part in 'href="#costs"', html.escape("<old>"), "−1.5", 'good">fine', "wide", "All 3 rows":
        assert part in shown
    assert ">Empty<" not in shown


def test_a_page_names_no_option_that_its_front_lacks(evaluation, tmp_path):
    class App(Voice):
        front = "app"

    with speaking(App()):
        evaluation.to_html(tmp_path / "page.html")
    shown = contents_of(tmp_path / "page.html")
    assert "--threshold" not in shown and "--json" not in shown and "threshold='" not in shown


@pytest.mark.parametrize("rows", [300, 60_000])
def test_a_threshold_shows_one_way_and_the_full_text_has_one_to_type_back(rows, tmp_path):
    labels, scores = scored(rows)
    evaluation = outroll.evaluate(labels, scores, threshold="f1")
    label, full = threshold_label(evaluation.best), evaluation.to_text(full=True)
    evaluation.to_html(tmp_path / "page.html")
    assert f"at threshold {label}," in str(evaluation) and f"at threshold {label}\n" in full
    assert f"≥ {label}" in full and f'value="{label}"' in contents_of(tmp_path / "page.html")
    typed = full.partition("It is exactly ")[2].partition(". ")[0] if "≈" in label else label
    assert ((scores >= float(typed)) == (scores >= evaluation.best.threshold)).all()
