"""The analyst's way through the app. Its figures are those of the commands that it shows."""

import io
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import outroll
from tests.app.serving import run_command
from tests.report.browsing import payload_of


@pytest.fixture(params=["synthetic", "public"])
def workbook(request, tmp_path):
    if request.param == "synthetic":
        return request.getfixturevalue("synthetic_workbook")
    public = request.getfixturevalue("shared") / "data/tables/DMAddins_SampleData.xlsx"
    return tmp_path / shutil.copy(public, tmp_path)


def same_as_its_command(user, folder):
    stored = json.loads(user.server.get(f"{user.run}/download/figures").text)
    line = user.command()
    user.check_screen()
    assert json.loads(run_command(line, folder, "--json")) == stored
    return stored


def verdicts_of(user, path):
    with user.context.new_page() as page:
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page.locator(".verdict").all_text_contents()


def test_from_a_workbook_to_a_call_list_and_a_check(user, workbook, tmp_path):
    user.check_screen()
    user.drop(workbook)
    user.sees("Which sheet holds your table?")
    user.check_screen()
    user.press("Source Data", then="#columns")
    assert user.control("Column to predict").input_value() == "BikeBuyer"
    assert user.control("Counts as yes").input_value() == "Yes"
    assert not user.control("ID").is_checked()
    source = pd.read_excel(workbook, "Source Data", header=None).dropna(thresh=5)
    first_row = source.iloc[1].dropna()
    assert user.text("table.cells tbody tr:first-child") == " ".join(map(str, first_row))
    user.control("Gender").uncheck()
    user.control("A hit earns").fill("120")
    user.control("A contact costs").fill("8")
    user.check_screen()
    user.train_quickly()
    report, trained = user.report(), user.run
    assert "better than dice" in report.locator("#dice-verdict").inner_text()
    user.check_screen()

    figures = same_as_its_command(user, tmp_path)
    assert "--earns 120 --costs 8" in user.command()
    assert "Gender" not in [one["column"] for one in figures["training"]["features"]]
    # The two pages differ only in how they word a remedy.
    (tmp_path / "app.html").write_bytes(user.server.get(f"{trained}/download/page").body)
    ours, theirs = (payload_of(tmp_path / name) for name in ("app.html", "report.html"))
    assert ours | {"hints": None} == theirs | {"hints": None}
    ours, theirs = (verdicts_of(user, tmp_path / name) for name in ("app.html", "report.html"))
    assert len(ours) >= 3 and ours == theirs

    keep_a_threshold(user, tmp_path)
    model = outroll.load(tmp_path / "model.outroll")
    make_a_list(user, workbook, tmp_path)
    try_one_customer(user, model)
    check_the_model(user, workbook, tmp_path)

    user.press("Runs", then=".runs")
    listed = user.text(f"li:has(a[href='{trained}'])")
    assert "Better than dice" in listed and "2 call lists · 1 check" in listed
    user.check_screen()


def keep_a_threshold(user, folder):
    user.press("Report")
    user.report().locator("#threshold").fill("0.2")
    user.press("Keep this threshold")
    user.sees("Threshold 0.2 is kept")
    user.page.reload()
    report = user.report()
    assert report.locator("#threshold").input_value() == "0.2"
    counts = {
        cell: int(report.locator(f"#matrix [data-cell={cell}]").inner_text().replace(",", ""))
        for cell in ("tp", "fp", "fn", "tn")
    }
    rows = pd.read_excel(io.BytesIO(user.fetch("The scored rows")))
    flagged, real = rows["Scored Labels"] == "Yes", rows["BikeBuyer"] == "Yes"
    assert flagged.equals(rows["Scored Probabilities"] >= 0.2)
    assert rows["Correct"].equals(flagged == real)
    assert [(flagged & real).sum(), (flagged & ~real).sum()] == [counts["tp"], counts["fp"]]
    (folder / "kept.outroll").write_bytes(user.fetch("The model"))
    model = outroll.load(folder / "kept.outroll")
    assert (model.threshold, model.held_out["confusion"]) == (0.2, counts)
    assert b'<meta name="threshold" content="0.2">' in user.fetch("The page")


def make_a_list(user, workbook, folder):
    user.press("Make a call list", then=".drop")
    user.check_screen()
    user.drop(workbook)
    user.sees("Which sheet holds the customers?")
    user.press("New Customers", then="#top")
    user.control("How many to call").fill("10%")
    user.check_screen()
    user.press("Make the list", then=".calls")
    assert user.text("h1") == "7 to call"
    user.control("How many to call").fill("20")
    user.press("Update")
    user.sees("20 to call")
    user.check_screen()
    calls = pd.read_excel(io.BytesIO(user.fetch("Download for Excel")))
    best, shown = calls.iloc[0], user.text(".calls tbody tr:first-child")
    assert shown.startswith(f"1 {best['ID']} ")
    assert f"{best['Scored Probabilities']:.1%}" in shown and best["Reason 1"] in shown
    expected = float(user.text(".outlook").partition("about ")[2].split()[0])
    assert expected == pytest.approx(calls["Scored Probabilities"].sum(), abs=0.05)
    run_command(user.command(), folder)
    pd.testing.assert_frame_equal(calls, pd.read_excel(folder / "calls.xlsx"))


def try_one_customer(user, model):
    user.press("One customer", then="#probability")
    user.check_screen()
    seen = set()
    for age in "36", "70":
        user.control("Age").fill(age)
        user.settle()
        row = {column: [user.control(column).input_value()] for column in model.columns}
        scored = model.score(pd.DataFrame(row), reasons=3).iloc[0]
        assert user.text("#probability") == f"{scored['Scored Probabilities']:.1%}"
        assert user.text("#answer .reasons li:first-child") == scored["Reason 1"]
        seen.add(user.text("#probability"))
    assert len(seen) == 2
    user.page.reload()
    assert user.control("Age").input_value() == "70"


def check_the_model(user, workbook, folder):
    user.press("Check", then=".drop")
    user.press("Use another sheet of the same workbook", then=".sheets")
    user.press("Testing Data", then="#period")
    user.check_screen()
    user.press("Check the model")
    frame = user.page.frame_locator("iframe")
    frame.locator("footer").wait_for(state="attached")
    page = frame.locator("main").inner_text()
    assert "The threshold 0.2 flags" in page and not re.search("--[a-z]", page)
    assert same_as_its_command(user, folder)["performance"] is not None


def test_one_click_leads_from_the_drop_to_the_verdict(user, customers):
    user.drop(customers)
    user.sees("1,000 rows and 13 columns")
    user.press("Train and judge")
    assert "than dice" in user.report().locator("#dice-verdict").inner_text()
    assert user.clicks == 1


def test_the_bike_shop_by_keyboard(user):
    for words in "Try the bike shop", "Train and judge":
        user.sees(words)
        for _ in range(20):
            user.page.keyboard.press("Tab")
            if user.page.evaluate("document.activeElement.textContent") == words:
                break
        user.page.keyboard.press("Enter")
    user.page.wait_for_selector("#running")
    assert "Synthetic bike shop" in user.text()
    user.press("Cancel", then="#draft")


@pytest.mark.smoke
def test_a_file_of_scores_is_judged_without_training(user, tmp_path):
    rng = np.random.default_rng(0)
    good = rng.random(400) < 0.3
    score = np.clip(0.35 + 0.3 * good + rng.normal(0, 0.2, 400), 0.01, 0.99)
    frame = {".pred_poor": 1 - score, ".pred_good": score, "Class": np.where(good, "good", "poor")}
    pd.DataFrame(frame).to_csv(tmp_path / "scores.csv", index=False)
    user.drop(tmp_path / "scores.csv")
    user.sees("This file holds scores")
    assert user.control("Counts as yes").input_value() == ""  # It is never guessed.
    for answer, other in ("poor", "good"), ("good", "poor"):
        user.choose("Counts as yes", answer)
        assert user.control(f".pred_{answer}").is_checked()
        assert not user.control(f".pred_{other}").is_checked()
    user.check_screen()
    user.press("Judge the scores")
    assert "better than dice" in user.report().locator("#dice-verdict").inner_text()
    assert "Call list" not in user.text("body")
    [model] = same_as_its_command(user, tmp_path)["models"]
    assert model["auc"]["value"] == pytest.approx(roc_auc_score(good, score))


def test_runs_are_repeated_renamed_compared_and_deleted(start, visit, customers, tmp_path):
    user = visit(start())
    user.drop(customers)
    user.train_quickly()
    money = user.report().locator("#money")
    money.get_by_label("A hit earns").fill("120")
    money.get_by_label("Acting costs").fill("30")
    user.sees("Amounts typed in the report are not saved")
    user.press("Change and run again", then="#draft")
    assert [user.control(c).input_value() for c in ("A hit earns", "A contact costs")] == [
        "120",
        "30",
    ]
    assert user.control("Effort").input_value() == "quick"
    user.control("Age").uncheck()
    user.choose("Kind of Cars", "category")
    user.choose("Hold out", "0.5")
    user.choose("Compare groups", "Region")
    user.choose("Multiply what a hit earns by", "Yearly Income")
    user.control("A hit earns").fill("0,002")
    user.control("A contact costs").fill("8")
    user.press("Train and judge")
    assert not re.search("--[a-z]", user.report().locator("main").inner_text())
    figures = same_as_its_command(user, tmp_path)
    assert (figures["rows"], len(figures["groups"])) == (500, 3)
    assert {"column": "Cars", "kind": "category"} in figures["training"]["features"]
    assert '--earns "0.002*Yearly Income" --costs 8' in user.command()
    user.control("Name").fill("Without age")
    user.press("Rename", then="h1:has-text('Without age')")

    user.press("Runs", then=".runs")
    user.control("Compare customers").check()
    user.control("Compare Without age").check()
    user.press("Set the ticked side by side", then=".beside")
    user.check_screen()
    auc = next(one for one in figures["models"] if one["name"] == figures["best"])["auc"]
    assert user.text("tr:has-text('AUC') td:last-child") == (
        f"{auc['value']:.3f} {auc['low']:.3f} to {auc['high']:.3f}"
    )
    assert user.text("tr:has-text('Columns unticked')") == "Columns unticked – Age"
    assert user.text("tr:has-text('Share held out')") == "Share held out – 0.5"

    user.press("Runs", then=".runs")
    user.press("Delete customers")
    user.sees("go for good")
    user.press("Delete", then=".runs")
    assert "Without age" in user.text(".runs") and len(user.server.runs()) == 1
    # The two shared their table.
    [left] = user.server.runs()
    assert user.server.get(f"/runs/{left.name}/download/table").body == customers.read_bytes()
