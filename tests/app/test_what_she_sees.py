"""The lists, the kept threshold and Side by side say what holds."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.api.synthetic import LABEL, bike_shop
from tests.report.browsing import number, spells

NEW = pd.DataFrame(bike_shop(120, 2)).drop(columns=LABEL)


@pytest.fixture(scope="module")
def shop(server, tmp_path_factory):
    """A trained run's address, the file of new customers, and their probabilities."""
    folder = tmp_path_factory.mktemp("shop")
    pd.DataFrame(bike_shop(1000)).to_csv(folder / "old.csv", index=False)
    NEW.to_csv(folder / "new.csv", index=False)
    choices = {"label": LABEL, "positive": "Yes", "earning": "120", "cost": "8", "effort": "quick"}
    run = server.run(server.upload(folder / "old.csv"), **choices)
    (folder / "model.outroll").write_bytes(server.get(f"{run}/download/model").body)
    model = outroll.load(folder / "model.outroll")
    return run, folder / "new.csv", model.predict_proba(NEW), model


def test_a_list_follows_the_kept_threshold_and_marks_it(user, server, shop):
    run, file, chances, model = shop
    first = server.run(server.upload(file, f"{run}/tables/score"))
    user.page.goto(server.address + first)
    assert user.text("h1") == f"{(chances >= model.threshold).sum()} to call"
    user.press("Update", then=".calls")
    assert user.run == first and "since chosen" not in user.text()

    server.post(f"{run}/threshold", threshold="0.2")
    flagged = int((chances >= 0.2).sum())
    assert 0 < flagged < (chances >= model.threshold).sum()
    user.page.reload()
    assert "You have since chosen 0.2." in user.text("#outdated")
    user.check_screen()
    user.press("Update", then=f"h1:text-is('{flagged} to call')")
    assert "reach the threshold 0.2" in user.text(".lead") and "since chosen" not in user.text()
    assert len(pd.read_excel(io.BytesIO(user.fetch("Download for Excel")))) == flagged

    user.press("List everyone", then="#threshold")
    assert user.page.locator("#threshold").evaluate("row => row.sectionRowIndex") == flagged
    assert f"{flagged} of 120" in user.text(".outlook")

    server.post(f"{run}/threshold", threshold="0.99")
    user.page.goto(server.address + first)
    user.press("Make it again with 0.99", then="[role=alert]:has-text('would call nobody')")
    assert "type '100%' under “How many to call”" in user.text("#questions")
    server.post(f"{run}/threshold", threshold="")


def test_side_by_side_gives_each_figure_under_its_own_heading(user, server, tmp_path):
    rng = np.random.default_rng(6)
    ill = rng.random(150) < 0.35
    grade = (2.5 + 1.3 * ill + rng.normal(0, 1.2, 150)).round().clip(1, 5)
    pd.DataFrame({"ill": ill.astype(int), "grade": grade}).to_csv(tmp_path / "m.csv", index=False)
    form = {"label": "ill", "positive": "1", "has_scores": "yes", "scores": "grade"}
    form |= {"earning": "30", "cost": "10"}
    rules = "youden", "top=50%"
    runs = [server.run(server.upload(tmp_path / "m.csv"), threshold=one, **form) for one in rules]
    user.page.goto(f"{server.address}/compare?" + "&".join(f"run={one[6:]}" for one in runs))

    def cells(part, title):
        row = user.page.locator(f"#{part} tr", has=user.page.locator("th", has_text=title))
        return [text.split()[0] for text in row.locator("td").all_inner_texts()]

    flagged = [grade >= float(text) for text in cells("as-judged", "Threshold")]
    for title, of_class in ("Recall", ill), ("Specificity", ~ill):
        for text, flags in zip(cells("as-judged", title), flagged, strict=True):
            assert spells(text, (flags == ill)[of_class].mean())
    earned = 30 * ill - 10
    over_none = earned[flagged[0]].sum() - max(earned.sum(), 0)
    over_dice = earned[flagged[1]].sum() - flagged[1].mean() * earned.sum()
    assert list(map(number, cells("as-judged", "over no model"))) == [over_none, None]
    nothing, gain = cells("as-judged", "by dice")
    assert nothing == "–" and spells(gain, over_dice)
    fair = outroll.evaluate(ill, grade, threshold="youden").best.cross_fitted.metrics["recall"]
    assert spells(cells("on-new-rows", "Recall")[0], fair.value)
    assert cells("on-new-rows", "Recall")[0] != cells("as-judged", "Recall")[0]
    own = cells("as-judged", "Threshold")[0]
    assert f"Threshold Chosen afresh not always {own}" in user.text("#on-new-rows")


def test_one_customer_takes_numbers_as_its_range_has_them_and_doubts_strangers(user, server, shop):
    run, _, _, model = shop
    user.page.goto(f"{server.address}{run}/customer")

    def answer_for(column, text):
        user.control(column).fill(text)
        user.settle()
        return user.text("#answer")

    def shows_probability_for(**numbers):
        row = {column: [user.control(column).input_value()] for column in model.columns}
        [chance] = model.predict_proba(pd.DataFrame(row).assign(**numbers))
        return spells(user.text("#probability"), chance)

    for text in "80,000", "80.000":
        said = answer_for("Yearly Income", text)
        assert shows_probability_for(**{"Yearly Income": 80_000})
        assert ("is read as 80,000" in said) == ("." in text)
    answer_for("Yearly Income", "80000")
    assert "Is that 40 or 40,000?" in answer_for("Age", "40,000")
    user.check_screen()
    user.page.get_by_role("button", name="40", exact=True).click()
    user.settle()
    assert user.control("Age").input_value() == "40" and shows_probability_for(Age=40)

    youngest, oldest = user.text("label:text-is('Age') ~ small").split(" to ")
    for age in youngest, oldest, "3", "150", str(int(oldest) + 1):
        said = answer_for("Age", age)
        assert said.count("outside the training range") == (age not in (youngest, oldest)), age


def test_an_amount_goes_by_her_language_or_is_asked_about_and_keeps_its_meaning(user, server):
    user.context.set_extra_http_headers({"accept-language": "de-DE,de;q=0.9,en;q=0.8"})
    draft = server.post("/counts").headers["location"]
    server.post(f"{draft}/settings", tp="119", fn="181", fp="112", tn="2588")
    user.page.goto(server.address + draft)
    user.control("A hit earns").fill("1.200")
    user.control("A contact costs").fill("40,000")
    user.press("Judge the counts", then="[role=alert]:has-text('Is that 40 or 40,000?')")
    user.check_screen()
    user.page.get_by_role("button", name="40", exact=True).click()
    user.settle()
    assert user.control("A contact costs").input_value() == "40"
    user.press("Judge the counts", then="iframe")
    # No language is sent with these.
    again = server.run(server.post(f"{draft}/repeat").headers["location"])
    for run in draft, again:
        [model] = json.loads(server.get(f"{run}/download/figures").text)["models"]
        assert model["money"]["profit"]["value"] == 119 * 1200 - (119 + 112) * 40


def test_a_lower_marker_keeps_its_threshold_in_its_own_units(user, server, tmp_path):
    rng = np.random.default_rng(0)
    ill = rng.random(200) < 0.4
    oxygen, pulse = (rng.normal(90, 4, 200) + shift * ill for shift in (-6, 2))
    table = pd.DataFrame({"ill": ill.astype(int), "oxygen": oxygen, "pulse": pulse}).round()
    table.to_csv(tmp_path / "ward.csv", index=False)
    form = {"label": "ill", "positive": "1", "has_scores": "yes", "scores": ["oxygen", "pulse"]}
    run = server.run(server.upload(tmp_path / "ward.csv"), lower="oxygen", **form)
    user.page.goto(server.address + run)
    own = user.report().locator("#threshold").input_value()
    user.sees(f"The threshold is {own} or lower.")
    user.report().locator("#threshold").fill("82")
    user.press("Keep this threshold")
    user.sees("Threshold 82 or lower is kept")
    user.page.reload()
    report = user.report()
    user.sees("Threshold 82 or lower is kept")
    found = report.locator("#matrix [data-cell=tp]").inner_text()
    assert int(found) == (table.oxygen[ill] <= 82).sum()
    report.locator("#model").select_option(label="pulse")
    user.sees("kept only for the best score")
    user.page.goto(f"{server.address}{run}/details")
    assert "Threshold kept 82 or lower" in user.text(".facts")

    again = server.run(server.post(f"{run}/repeat").headers["location"], not_scores="pulse")
    user.page.goto(f"{server.address}/compare?run={run[6:]}&run={again[6:]}")
    assert f"Threshold {own} or lower {own} or lower" in user.text("#as-judged")
    recall = user.text("#as-judged tr:has-text('Recall') td >> nth=0").split()[0]
    assert spells(recall, (table.oxygen[ill] <= float(own)).mean())


def test_a_list_ranked_by_value_marks_each_row_below_the_threshold(server, shop):
    _, file, _, _ = shop
    choices = {"label": LABEL, "positive": "Yes", "effort": "quick", "threshold": "top=10%"}
    choices |= {"earning": "0.002", "earning_column": "Yearly Income", "cost": "8"}
    run = server.run(server.upload(file.with_name("old.csv")), **choices)
    file.with_name("valued.outroll").write_bytes(server.get(f"{run}/download/model").body)
    model = outroll.load(file.with_name("valued.outroll"))
    chances = model.predict_proba(NEW)
    order = np.argsort(-chances * NEW["Yearly Income"].to_numpy(), kind="stable")
    calls = server.run(server.upload(file, f"{run}/tables/score"), top="100%")
    rows = server.get(calls).text.split('<th scope="row"')[1:]
    marked = ["Below the threshold" in row for row in rows]
    assert marked == (chances < model.threshold)[order].tolist() != sorted(marked)


def test_one_customer_keeps_no_old_answer_while_the_app_is_away(user, server, shop):
    user.page.goto(f"{server.address}{shop[0]}/customer")
    user.page.route("**/customer?*", lambda route: route.abort())
    user.control("Age").fill("61")
    user.sees("outroll is not answering")
    user.settle()
    assert user.text("#answer") == "There is no answer for these values."
    user.page.unroute("**/customer?*")
    user.control("Age").fill("62")
    user.settle()
    assert "%" in user.text("#probability") and "no answer" not in user.text()


def test_a_list_is_named_for_its_sheet_and_shows_its_reasons_whole(user, server, shop, tmp_path):
    people = {"First Name": "Carolyn", "Last Name": "Navarro", "Phone": "1 (11) 500 555-0145"}
    people["Email Address"] = "carolyn.navarro30@adventure-works.example.com"
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name in "North", "South":
            NEW.assign(**people).to_excel(book, sheet_name=name, index=False)
        NEW[["Age", "Cars"]].to_excel(book, sheet_name="Other", index=False)
    for name in "North", "South":
        user.page.goto(f"{server.address}{shop[0]}/lists")
        user.drop(tmp_path / "book.xlsx")
        user.press(name, then="#top")
        assert "lacks" not in user.text()
        user.press("Make the list", then=".calls")
    assert "555-0145" in user.text(".calls .who >> nth=0")
    for width in 1000, 1280:
        user.page.set_viewport_size({"width": width, "height": 900})
        frame, why = (user.page.locator(one).first.bounding_box() for one in (".scroll", ".why"))
        assert why["x"] + why["width"] <= frame["x"] + frame["width"]
    user.page.goto(f"{server.address}{shop[0]}/lists")
    assert user.page.locator(".runs .name").all_inner_texts()[:2] == ["book, South", "book, North"]
