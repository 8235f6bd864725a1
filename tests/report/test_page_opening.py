"""What the page opens with: on a screen, on paper and without JavaScript."""

import re

import pytest

import outroll
from outroll.api.synthetic import bike_shop as customers
from outroll.cli.main import main
from tests.report.browsing import spells
from tests.samples import bike_shop, scored

TITLE = "Spring <b>mailing</b>"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    run = outroll.train(
        customers(2000),
        "BikeBuyer",
        learners=["logistic", "tree"],
        by="Occupation",
        threshold="profit",
        value="tp=120,fp=-8",
        fixed_cost=99.5,
        report=path,
        title=TITLE,
        currency="€",
    )
    return run.evaluation, path


def test_the_opening_prints_on_one_sheet(read, trained, pdftotext):
    evaluation, path = trained
    (sheet,) = read(path, closed=True).printed(pdftotext)
    text, money = " ".join(sheet), evaluation.best.money
    for part in (TITLE, "than dice", "Worth its cost?", f"€{money.profit.value:,.0f}", "Made with"):
        assert part in text
    assert "Every figure" not in text


def test_no_heading_is_left_at_the_foot_of_a_sheet(read, trained, pdftotext):
    reader = read(trained[1])
    headings = [
        " ".join(t.split())
        for t in reader.page.locator(".topic :is(h2, h3, .lead)").all_inner_texts()
    ]
    for a4_letter_or_landscape in ((210, 297), (216, 279), (297, 210)):
        sheets = reader.printed(pdftotext, *a4_letter_or_landscape)
        assert len(sheets) > 3 and "Every figure" in str(sheets)
        for sheet in sheets:
            assert not [h for h in headings if h and sheet[-1].startswith(h[:40])], sheet[-3:]


def test_the_contents_open_the_sections(read, trained):
    page = read(trained[1], closed=True).page
    sections = [
        f"#{name}" for name in ("curves", "models", "groups", "training", "figures", "rows")
    ]
    assert not any(map(page.is_visible, sections))
    page.locator("#contents").get_by_text("By Occupation").click()
    assert list(filter(page.is_visible, sections)) == ["#groups"]
    assert 0 < page.locator("#groups").bounding_box()["y"] < 800
    page.click("#open-all")
    assert all(map(page.is_visible, sections))
    page.get_by_text("Close all").click()
    assert not any(map(page.is_visible, sections))


@pytest.mark.parametrize(
    "options",
    [
        {"value": "tp=0.3,fp=-0.07", "fixed_cost": 2, "currency": "CHF", "threshold": "top=400"},
        {"value": "tp=120,fp=-8", "prevalence": 0.02, "weight": [1, 2, 4] * 1000},
        {"threshold": 1},
    ],
)
def test_without_scripts_the_opening_figures_are_the_same(read, tmp_path, options):
    outroll.evaluate(*bike_shop(), report=tmp_path / "page.html", **options)
    # As a mail preview does it.
    bare = re.sub("(?s)<script.*?</script>", "", (tmp_path / "page.html").read_text("utf-8"))
    (tmp_path / "bare.html").write_text(bare, "utf-8")
    live, still = read(tmp_path / "page.html"), read(tmp_path / "bare.html", ready="body")
    for place in ("#dice-verdict", "#story", "#matrix", ".tiles", ".sums"):
        assert still.text(place) == live.text(place)
    assert sum(still.counts().values()) == sum(options.get("weight", [3000]))
    assert "need JavaScript" in still.text("main") and "JavaScript" not in live.text("main")
    assert still.page.is_disabled("#threshold") and still.page.is_disabled("#value-tp")


def test_only_warnings_are_things_to_know_first(show):
    labels, scores = scored(600)
    table = {"customer_id": range(600), "y": labels, "marker": scores}
    healthy = outroll.train(table, "y", learners=["logistic"], calibrate=True).evaluation
    reader = show(healthy)
    assert "know first" not in reader.text("main") and "customer_id" in reader.text("#notes")
    assert "inverted-scores" in show(outroll.evaluate(labels, 1 - scores)).text("#findings")


def test_every_sum_has_the_currency(read, trained):
    evaluation, path = trained
    reader = read(path)
    assert reader.page.title() == reader.text("h1") == TITLE
    assert "costs €99.50" in reader.text("#money-verdict")
    reader.type_threshold(0.3)
    assert re.search(r"earns €[\d,.]+ (more|less)", reader.text("#money-verdict"))
    profit = reader.text("[data-money=profit] [data-part=value]").replace("€", "")
    assert spells(profit, evaluation.best.at(0.3).profit.value)
    reader.page.click("#reset")
    for table, column in (("#model-table", -2), ("#group-rates", -1), ("#group-rates", -2)):
        assert all("€" in row[column] for row in reader.table(table))


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code


@pytest.mark.parametrize("command", [("evaluate", "--score", "p"), ("train", "--learner", "tree")])
def test_the_flags_set_the_theme_and_are_refused_without_one(command, tmp_path, capsys):
    labels, scores = scored(200)
    table, page = tmp_path / "a.csv", tmp_path / "page.html"
    table.write_text("y,p\n" + "".join(map("{:d},{}\n".format, labels.tolist(), scores)))
    start = *command, table, "--label", "y", "--value", "tp=120,fp=-8"
    for flag, text in (("--title", "May"), ("--currency", "kr.")):
        assert run(*start, flag, text) == 2
        assert "Add --report" in capsys.readouterr().err
    for flag, text in (("--title", " "), ("--currency", "1000"), ("--currency", "Swiss centimes")):
        assert run(*start, "--report", page, flag, text) == 2 and not page.exists()
        assert f"{flag} is {text!r}" in capsys.readouterr().err
    assert run(*start, "--report", page, "--title", "May", "--currency", "kr.") == 0
    assert "<h1>May</h1>" in page.read_text("utf-8") and "kr.\u00a00<" in page.read_text("utf-8")


def test_the_page_can_be_given_another_theme(tmp_path):
    theme = {"title": "May", "currency": "$"}
    evaluation = outroll.evaluate(*bike_shop(), value="tp=120,fp=-8", threshold=0.5, **theme)
    assert "$13,384" in evaluation._repr_html_()
    evaluation.to_html(page := tmp_path / "page.html", currency="£")
    assert "<h1>May</h1>" in page.read_text("utf-8") and "£13,384" in page.read_text("utf-8")
