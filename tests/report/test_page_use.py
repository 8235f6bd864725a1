"""The page in a reader's hands: keyboard, screens, paper, notebooks and awkward names."""

import csv

import numpy as np
import pytest

import outroll
from outroll.api.synthetic import bike_shop
from tests.samples import confusion, scored

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """An evaluation that fills every section, and its page."""
    evaluation = outroll.train(
        bike_shop(900),
        "BikeBuyer",
        learners=["logistic", "tree"],
        folds=3,
        by="Region",
        value="tp=120,fp=-8",
        require="auc.low>=0.99",
    ).evaluation
    path = tmp_path_factory.mktemp("page") / "report.html"
    evaluation.to_html(path, features=True)
    return evaluation, path


def test_it_shows_how_the_model_was_trained(read, trained):
    evaluation, path = trained
    reader, training = read(path), evaluation.training
    assert [row[0] for row in reader.table("[aria-label='Which columns matter']")] == [
        i.column for i in training.importance
    ]
    assert training.importance[0].column in reader.text("[data-chart=importance]")
    assert [row[4] for row in reader.table("[aria-label='Folds']")] == [
        f"{f.auc:.3f}" for f in training.folds
    ]
    assert reader.table("[aria-label='Differences in AUC']")[0][:2] == ["logistic", "tree"]
    for finding in evaluation.findings:
        assert finding.message in reader.text(
            "#notes" if finding.severity == "note" else "#findings"
        )
    assert "failed Required: auc.low>=0.99" in reader.text("#findings")
    for fact in (training.split, "Positive class Yes", "Seed 0", outroll.__version__):
        assert fact in reader.text("#origin")


@pytest.mark.parametrize(("width", "scheme"), [(375, "dark"), (1440, "light")])
def test_it_fits_the_screen_and_the_controls_stay_in_view(read, trained, width, scheme):
    reader = read(trained[1], width=width, color_scheme=scheme)
    page = reader.page
    page.click("#pin")
    assert not reader.overflows()
    controls = page.get_by_label("Threshold", exact=True).all()
    assert [control.get_attribute("type") for control in controls] == ["text", "range"]
    for place in ("h1", "#curves", "#origin"):
        page.locator(place).scroll_into_view_if_needed()
        assert all(0 <= control.bounding_box()["y"] < 880 for control in controls)
    scrolled = page.evaluate("scrollY")
    controls[1].focus()
    assert page.evaluate("scrollY") == scrolled

    lettering, card = page.evaluate("""() => [
      getComputedStyle(document.querySelector(".chart text")).fill,
      getComputedStyle(document.querySelector(".card")).backgroundColor,
    ].map((colour) => colour.match(/\\d+/g).map(Number))""")
    darker, lighter = sorted([luminance(lettering), luminance(card)])
    assert (lighter + 0.05) / (darker + 0.05) >= 4.5
    # Playwright cannot turn Firefox dark.
    assert (luminance(card) == darker) == (scheme == "dark" and not reader.is_firefox)


def luminance(colour):
    return ((np.array(colour) / 255 + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]


def test_on_paper_it_is_light_and_keeps_the_threshold_but_no_buttons(read, trained):
    reader = read(trained[1], color_scheme="dark")
    if reader.is_firefox:
        pytest.skip("Playwright cannot show print styles in Firefox; its PDFs are tested")
    page = reader.page
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.is_visible("#threshold") and page.is_visible("[data-chart=lift] svg")
    assert not page.is_visible("#slider") and not page.is_visible("#roll")


@pytest.mark.smoke
def test_two_matrices_side_by_side_by_keyboard_alone(show):
    labels, scores = scored(100, decimals=2)
    reader = show(outroll.evaluate(labels, scores))
    keyboard = reader.page.keyboard

    def tab_to(name, key="Tab"):
        for _ in range(8):
            keyboard.press(key)
            if reader.page.evaluate("document.activeElement.id") == name:
                return
        pytest.fail(f"{name} cannot be reached")

    tab_to("threshold")
    keyboard.press("ArrowUp")
    assert reader.threshold == 0.51
    tab_to("slider")
    keyboard.press("ArrowLeft")
    tab_to("pin")
    keyboard.press("Enter")
    tab_to("slider", "Shift+Tab")
    keyboard.press("End")
    for _ in range(10):
        keyboard.press("ArrowLeft")
    assert reader.page.get_attribute("#slider", "aria-valuetext") == "0.9"
    assert reader.counts("#pinned") == confusion(labels, scores, 0.5)
    assert reader.counts() == confusion(labels, scores, 0.9)
    pinned, now = (reader.page.locator(name).bounding_box() for name in ("#pinned", "#matrix"))
    assert pinned["y"] == now["y"] and pinned["x"] < now["x"]


@pytest.mark.smoke
def test_names_stay_text_on_the_page_and_in_a_spreadsheet(show, tmp_path):
    labels, scores = scored(60)
    path = tmp_path / "<img src=x onerror=alert(1)>.csv"
    formula, odd = "=1+2", "a.b['c\"]\\ {{ 7 }}"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(
            [["id", f"{MARKUP} label", formula, MARKUP, odd, "<b>group</b>"]]
            + [
                [f"@{row}", MARKUP if label else "-no", score, score / 2, "+cmd", MARKUP[row % 2 :]]
                for row, (label, score) in enumerate(zip(labels, scores, strict=True))
            ]
        )
    evaluation = outroll.evaluate(
        f"{MARKUP} label", [formula, MARKUP], data=path, positive=MARKUP, by="<b>group</b>", id="id"
    )
    reader = show(evaluation, features=True)
    assert reader.page.locator("img").count() == 0
    assert reader.text("h1") == f"Predicting {MARKUP} label"
    assert path.name in reader.text("header") and odd in reader.text("#rows")
    for place in ("#story", "#model-table", "#groups", "#rows", "#origin"):
        assert MARKUP in reader.text(place)

    assert reader.download("#download-thresholds")[0]["model"] == f"'{formula}"
    reader.type_threshold(0)
    row = reader.download("#download-rows")[0]
    assert (row["id"][:2], row["label"], row[odd]) == ("'@", "'-no", "'+cmd")


def test_two_displays_in_one_notebook_keep_to_themselves(read, tmp_path):
    samples = [scored(50, seed, decimals=1) for seed in (1, 2)]
    notebook = tmp_path / "notebook.html"
    outputs = [outroll.evaluate(*sample)._repr_html_() for sample in samples]
    notebook.write_text(f'<meta charset="utf-8">{"".join(outputs)}', encoding="utf-8")
    page = read(notebook, ready="iframe").page
    frames = [frame.content_frame for frame in page.locator("iframe").all()]
    for frame in frames:
        frame.locator("body[data-ready]").wait_for()
    frames[0].locator("#threshold").fill("0.2")
    frames[0].get_by_text("Enter your figures").click()
    for frame, sample, threshold in zip(frames, samples, (0.2, 0.5), strict=True):
        found = frame.locator("#matrix [data-cell=tp]").inner_text()
        assert int(found) == confusion(*sample, threshold)["tp"]


@pytest.mark.parametrize(
    "scores",
    [[0.3] * 4, [0, 1, 0, 2], [-1e300, 1e300, 0, 5], [1e15, 1e15 + 2, 1e15 + 1, 1e15 + 1], [7] * 4],
)
def test_degenerate_scores_make_a_page_without_nonsense(show, scores):
    reader = show(outroll.evaluate([0, 1, 0, 1], scores, value="tp=1,fp=-1"))
    assert reader.at_stops()[0]["counts"] == {"tp": "2", "fp": "2", "fn": "0", "tn": "0"}
    drawn = reader.page.inner_html("main")
    assert not any(word in drawn for word in ("NaN", "Infinity", "undefined", "None", "null"))
