"""Groups, rows, findings and charts, on awkward data."""

import csv
import re

import numpy as np
import pytest

import outroll
from outroll.messages.fields import FROM_ROWS
from tests.report.browsing import contents_of, number
from tests.samples import blurred, codes, scored


def first_line(text):
    return text.partition("\n")[0]


def test_the_worst_groups_are_listed_and_the_table_sorts(show):
    labels, scores = scored(6000)
    groups = np.array([f"shop {n % 50}" for n in range(6000)])
    groups[:60], scores[:60] = "upside", 1 - scores[:60]
    groups[60:120], scores[60:120] = "timid", scores[60:120] / 3
    groups[np.flatnonzero(~labels)[-130:]] = "lone"
    reader = show(outroll.evaluate(labels, scores, by=groups))
    assert "40 of 53 groups: the worst" in reader.text("#groups")

    def sorted_by(title):
        reader.page.locator("#group-rates").get_by_role("button", name=title).click()
        return reader.table("#group-rates")

    rows = sorted_by("AUC")
    areas = [number(first_line(row[3])) for row in rows]
    assert rows[0][0] == "upside" and areas == [*sorted(areas[:-1]), None]
    assert [row[0] for row in sorted_by("AUC")[-2:]] == ["upside", "lone"]
    shops = [int(row[0][5:]) for row in sorted_by("Group") if row[0].startswith("shop")]
    assert shops == sorted(shops)

    assert sorted_by("Recall")[0][0] == "timid"
    reader.type_threshold(0.1)
    rows = reader.table("#group-rates")[:-1]
    recalls = [(scores[labels & (groups == row[0])] >= 0.1).mean() for row in rows]
    assert recalls == sorted(recalls)
    assert [number(first_line(row[5])) for row in rows] == pytest.approx(recalls, abs=0.00051)


def test_it_says_why_the_groups_gains_do_not_add_up(show):
    labels, scores = scored(2000)
    groups = np.where(blurred(scores) > 0.4, "warm", "cold")
    reader = show(outroll.evaluate(labels, scores, by=groups, value="tp=10,fp=-4", threshold=0.5))
    worth = np.where(labels, 10, -4)

    def gain(rows):
        return worth[rows & (scores >= 0.5)].sum() - max(worth[rows].sum(), 0)

    rows = {row[0]: row for row in reader.table("#group-rates")}
    assert "over everybody" in rows["warm"][-1] and "over nobody" in rows["cold"][-1]
    assert sum(number(row[-2]) for row in rows.values()) == reader.sums()["profit"]
    parts, whole = gain(groups == "warm") + gain(groups == "cold"), gain(groups != "")
    said = reader.text("#groups").replace("−", "-")
    assert f"add up to {parts:+,}, not to the whole's {whole:+,}" in said


def test_mistakes_are_wrong_at_the_threshold_and_named_by_their_line(show, tmp_path):
    labels, scores = scored(80, separation=3)
    lines = ["Scores of May", "", "y,p", *map("{:d},{}".format, labels.tolist(), scores)]
    (path := tmp_path / "scores.csv").write_text("\n".join(lines) + "\n")
    reader = show(outroll.evaluate("y", "p", data=path))
    for threshold in (0.5, 0.2, 1):
        reader.type_threshold(threshold)
        wrong = (scores >= threshold) != labels
        for reason, side in (("highest negative", ~labels), ("lowest positive", labels)):
            marks = [row[4] for row in reader.table(f"[data-rows='{reason}']")]
            assert marks == ["✕ wrong"] * min((wrong & side).sum(), 10)
    assert reader.text("[data-rows='highest negative']") == "No mistake at this threshold."
    rows = reader.download("#download-rows")
    assert len(rows) == 40
    for row in rows:
        label, score = lines[int(row["id"].removeprefix("line ")) - 1].split(",")
        assert (label, float(score)) == (row["label"], float(row["score"]))


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_no_finding_quotes_a_rare_text_nor_without_rows_a_number(read, tmp_path):
    labels, scores = scored(300)
    header = ["y", "town", "income", "age", "visits", "status"]
    rows = [
        [
            int(y),
            f"T{n % 3}",
            31337 + 900 * round(p, 2),
            20 + n % 40,
            n % 60,
            "Vwon" if y else "open",
        ]
        for n, (y, p) in enumerate(zip(labels, scores, strict=True))
    ]
    training, test = [header, *rows[:200]], [header, *rows[200:]]
    for row in training[1:20]:
        row[3] = -9999
    for row in training[30:110]:
        row[4] = "Qword"
    for row in training[120:129]:
        row[1] = "Hamlet"  # too few rows to name a band
    test[1][1], test[2][2] = "Xanadu", 7e6
    evaluation = outroll.train(
        write(tmp_path / "a.csv", training),
        "y",
        test=write(tmp_path / "b.csv", [*test, [], ["Total for Mrs Zed"]]),
        learners=["logistic"],
    ).evaluation
    cells = ["Xanadu", "missing Qword", "Mrs Zed", "-9999", "31,3"]
    for with_rows in (True, False):
        evaluation.to_html(path := tmp_path / "page.html", rows=with_rows)
        assert [cell for cell in cells if cell in contents_of(path)] == cells[3:] * with_rows
    assert not any(cell in evaluation._repr_html_().partition("&quot;payload")[0] for cell in cells)

    assert "Hamlet" not in contents_of(path)

    shown = read(path).text("main")
    assert all(code in shown for code in codes(evaluation))
    assert all(
        " ".join(str(one.without(FROM_ROWS)).split()) in shown for one in evaluation.findings
    )
    assert "'town'" in shown and "'status'" in shown


def test_without_rows_no_id_is_quoted(tmp_path):
    labels, scores = scored(60)
    ids = [f"K{n}x" for n in range(60)]
    outcomes = {"id": ids[1:], "y": labels[1:]}
    evaluation = outroll.evaluate(
        "y", "p", data={"id": ids, "p": scores}, outcomes=outcomes, id="id"
    )
    assert "K0x" in str(evaluation.findings)
    evaluation.to_html(path := tmp_path / "page.html", rows=False)
    assert "outcomes-joined" in contents_of(path) and not re.search(r"K\d+x", contents_of(path))


@pytest.mark.parametrize(
    ("rows", "scale", "outlier"), [(60, 100, 1e6), (1000, 100, -400), (300, 0.02, 0.99)]
)
def test_an_outlier_leaves_the_score_charts_their_width(show, rows, scale, outlier):
    labels, scores = scored(rows)
    scores *= scale
    scores[0] = outlier
    reader = show(outroll.evaluate(labels, scores))
    places = []
    for threshold in np.quantile(scores, [0.05, 0.95]).tolist():
        reader.type_threshold(threshold)
        places.append(reader.marker("metrics")[0])
    assert places[1] - places[0] > 0.5
    assert "counted in the end bars" in reader.text("[data-figure=scores]")


_BROKEN_WORDS = """(selector) => {
  const broken = [];
  for (const element of document.querySelectorAll(selector)) {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        if (range.getClientRects().length > 1) broken.push(word[0]);
      }
    }
  }
  return broken;
}"""


def test_long_names_neither_break_nor_look_alike(read, tmp_path):
    from sklearn.linear_model import LogisticRegression

    def long(kind, word):
        return f"{kind}_of_the_second_quarter_in_the_{word}_region_as_agreed_with_the_head_office"

    labels, scores = scored(300)
    yes, no = long("outcome", "won"), long("outcome", "lost")
    columns = {long("sum", "north"): scores, long("sum", "south"): blurred(scores)}
    learners = [{long("model", f"no{n}"): LogisticRegression(C=n) for n in (1, 2)}]
    table = {"y": np.where(labels, yes, no), **columns}
    evaluation = outroll.train(table, "y", positive=yes, learners=learners).evaluation
    evaluation.to_html(tmp_path / "page.html")
    reader = read(tmp_path / "page.html", width=375)
    page = reader.page
    assert not reader.overflows()
    assert page.evaluate(_BROKEN_WORDS, "#matrix") == []

    options = page.locator("#model option:not(:first-child)").all_text_contents()
    options.append(evaluation.best.name)
    assert sorted(re.search(r"no\d", text)[0] for text in options) == ["no1", "no2"]
    assert page.locator("#model").bounding_box()["width"] > 280
    assert re.search("won.*lost", reader.text("header"))
    assert re.search(r"won.*lost", reader.text("#dice-verdict"))

    chart = page.locator("[data-chart=importance]")
    chart.scroll_into_view_if_needed()
    for word in ("north", "south"):
        assert chart.get_by_text(word).bounding_box()["x"] >= chart.bounding_box()["x"]


def test_on_a_phone_the_counts_are_beside_the_slider(read, tmp_path):
    labels, scores = scored(500)
    outroll.evaluate(labels, scores).to_html(tmp_path / "page.html")
    reader = read(tmp_path / "page.html", width=375)
    for place, threshold in (("h1", 0.2), ("#origin", 0.7)):
        reader.page.locator(place).scroll_into_view_if_needed()
        reader.type_threshold(threshold)
        tp, fp, fn, _ = map(int, reader.counts().values())
        assert tp == (scores[labels] >= threshold).sum()
        assert reader.text("#bar-counts") == f"{tp} found {fn} missed {fp} false alarms"
        box = reader.page.locator("#bar-counts").bounding_box()
        assert 0 <= box["y"] <= 900 - box["height"]
