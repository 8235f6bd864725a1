"""A campaign with a control group, from the question about its column to the next such campaign."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.app.routes.questions import questions_of
from outroll.app.runs.commands import call_for
from outroll.app.runs.run import Command, Run
from outroll.app.runs.settings import Settings
from outroll.app.work.setup import setup_of
from tests.app.serving import run_command
from tests.app.test_way import same_as_its_command


def campaign(rows, seed=0):
    """Synthetic: the rich buy anyway, and a contact wins only the young."""
    rng = np.random.default_rng(seed)
    age, income = rng.integers(18, 80, rows), rng.integers(20, 120, rows) * 1000
    is_treated = rng.random(rows) < 0.5
    chance = 0.05 + income / 400_000 + 0.4 * (age < 40) * is_treated
    return pd.DataFrame(
        {
            "ID": np.arange(rows) + 100_000 * seed,
            "Age": age,
            "Income": income,
            "Postage": rng.choice([4, 6], rows),
            "Bought": np.where(rng.random(rows) < chance, "Yes", "No"),
            "Group": np.where(is_treated, "treatment", "control"),
        }
    )


def shown(frame, folder, settings):
    frame.to_csv(folder / "table", index=False)
    return setup_of(Run(folder, "run", "", "table.csv", Command.TRAIN, settings=settings), None)


@pytest.mark.parametrize(
    ("heading", "contacted", "left", "treated"),
    [
        ("Group", "treatment", "control", "treatment"),
        ("Control", "0", "1", "0"),
        ("Treated", "Yes", "No", "Yes"),
        ("Segment", "Leaflet", "No mail", "Leaflet"),
    ],
)
def test_a_plain_control_group_is_asked_about(tmp_path, heading, contacted, left, treated):
    frame = campaign(400)
    frame[heading] = frame.pop("Group").map({"treatment": contacted, "control": left})
    setup = shown(frame, tmp_path, Settings())
    [question] = questions_of(setup)
    assert (setup.settings.label, question.text.fields) == ("Bought", {"column": heading})
    assert heading in setup.marks.left_out
    yes, no = (shown(frame, tmp_path, setup.settings.answered(one)) for one in question.choices)
    assert questions_of(yes) == questions_of(no) == []
    keywords = [
        call_for(Run(tmp_path, "", "", "", Command.TRAIN, settings=one.settings), None)[1]
        for one in (yes, no)
    ]
    assert keywords[0]["treatment"] == f"{heading}={treated}"
    assert keywords[1]["keep"] == [heading] and "treatment" not in keywords[1]


def test_which_of_two_names_was_contacted_is_not_guessed(tmp_path):
    frame = campaign(400).replace({"treatment": "A", "control": "B"})
    setup = shown(frame, tmp_path, Settings())
    assert questions_of(setup) == []
    assert shown(frame, tmp_path, setup.settings.answered("treatment=Group")).settings.treated == ""


def test_an_uplift_model_works_in_every_screen(start, visit, tmp_path):
    user = visit(start())
    campaign(3000).to_csv(tmp_path / "campaign.csv", index=False)
    user.drop(tmp_path / "campaign.csv")
    user.control("A hit earns").fill("30")
    user.page.click("#more summary")
    user.choose("Multiply what a contact costs by", "Postage")
    user.control("Customers in all").fill("50,000")
    user.check_screen()
    user.train_quickly()
    user.sees("The run did not finish")
    user.press("Yes, judge by what the contact changed", then="#treated")
    assert user.control("Counts as contacted").input_value() == "treatment"
    user.check_screen()
    user.press("Train and judge")
    assert "Qini" in user.page_text()
    trained = user.run
    assert user.page.locator("#keeping").count() == 0
    assert user.server.post(f"{trained}/threshold", threshold="0.2").status == 422
    user.check_screen()
    rows = pd.read_excel(io.BytesIO(user.fetch("The scored rows")))
    assert list(rows) == [*campaign(1), "Scored Labels", "Uplift"] and len(rows) == 900
    assert b"Qini" in user.fetch("Page without rows")
    figures = same_as_its_command(user, tmp_path)
    assert "--treatment Group=treatment --earns 30 --costs Postage --customers 50000" in (
        user.command()
    )
    [judged] = figures["models"]
    assert judged["money"]["verdict"] == "worth it"

    model = outroll.load(tmp_path / "model.outroll")
    list_with_a_control_group(user, tmp_path)
    user.press("One customer", then="#uplift")
    user.control("Age").fill("25")
    user.settle()
    user.check_screen()
    row = {column: [user.control(column).input_value()] for column in model.columns}
    scored = model.score(pd.DataFrame(row)).iloc[0]
    assert user.text("#uplift") == f"{100 * scored['Uplift']:+.1f} points"
    assert user.text("#probability") == f"{scored['Scored Probabilities']:.1%}"

    judge_by_the_next_campaign(user, tmp_path)

    plain = user.server.upload(tmp_path / "campaign.csv")
    user.server.run(plain, label="Bought", positive="Yes", effort="quick")
    user.page.goto(f"{user.server.address}/compare?run={trained[6:]}&run={plain[6:]}")
    user.check_screen()
    assert user.text("tr:has-text('Qini') td:nth-child(2)").startswith(
        f"{judged['effect']['qini']['value']:.3f}"
    )
    assert user.text("tr:has(th:has-text('AUC')) td:nth-child(2)") == "–"
    user.press("Runs", then=".runs")
    user.check_screen()
    assert "AUC" not in user.text(f"li:has(a[href='{trained}'])")


def list_with_a_control_group(user, folder):
    campaign(400, 1).drop(columns=["Bought", "Group"]).to_csv(folder / "new.csv", index=False)
    user.press("Call list")
    user.drop(folder / "new.csv")
    user.control("How many to call").fill("100")
    user.control("Keep as a control group").fill("20%")
    user.check_screen()
    user.press("Make the list", then=".calls")
    user.check_screen()
    assert user.text("h1") == "80 to call" and "20 to leave alone" in user.text("#control-group")
    book = pd.read_excel(io.BytesIO(user.fetch("Download for Excel")), None)
    calls, control = book["List"], book["Control"]
    assert (calls.Age < 40).mean() > 0.9
    assert user.page.locator(".calls tbody td:nth-child(2)").all_inner_texts() == [
        str(one) for one in calls.ID
    ]
    assert user.page.locator(".calls tbody th").all_inner_texts() == list(map(str, calls.Rank))
    assert f"{100 * calls.Uplift[0]:+.1f} points" in user.text(".calls tbody tr:first-child")
    assert "treatment" not in user.text(".calls")
    run_command(user.command(), folder)
    pd.testing.assert_frame_equal(control, pd.read_excel(folder / "calls.xlsx", "Control"))


def judge_by_the_next_campaign(user, folder):
    later = campaign(2000, 2).rename(columns={"Group": "Arm", "Bought": "Sale"})
    later.to_csv(folder / "later.csv", index=False)
    user.press("Check")
    user.drop(folder / "later.csv")
    user.press("Check the model", then="#advice")
    user.check_screen()
    user.press("These rows are such results", then="#treated")
    assert user.control("Control group").input_value() == "Arm"
    user.choose("Outcome column", "Sale")
    user.check_screen()
    user.press("Judge the model")
    assert "Qini" in user.page_text()
    user.check_screen()
    [judged] = same_as_its_command(user, folder)["models"]
    rates = (later.Sale == "Yes").groupby(later.Arm).mean()
    assert judged["effect"]["average"]["value"] == pytest.approx(rates.treatment - rates.control)
    assert judged["money"]["customers"] == 50_000
    user.press("Report", then=".line")
    assert "Judged on later.csv Better than dice Worth it" in user.text(".line")
    user.press("Check", then=".runs")
    user.check_screen()


def test_scores_are_judged_against_a_control_group(user, tmp_path):
    frame = campaign(2000)
    frame = frame.assign(Score=(80 - frame.Age) / 62, Opened=frame.Group == "treatment")
    frame.loc[::3, "Opened"] = False
    frame.to_csv(tmp_path / "scored.csv", index=False)
    user.drop(tmp_path / "scored.csv")
    user.sees("This file holds scores")
    user.control("A hit earns").fill("30")
    user.control("A contact costs").fill("5")
    user.press("Judge the scores", then="[role=alert]:has-text('Group')")
    user.press("Yes, judge by what the contact changed", then="#treated")
    user.control("Opened was known before the contact").uncheck()
    user.check_screen()
    user.press("Judge the scores")
    assert "Qini" in user.page_text()
    [model] = same_as_its_command(user, tmp_path)["models"]
    rates = (frame.Bought == "Yes").groupby(frame.Group).mean()
    assert model["effect"]["average"]["value"] == pytest.approx(rates.treatment - rates.control)
    assert model["dice"]["verdict"] == "better"


def test_four_counts_are_judged(user, tmp_path):
    user.press("No table?")
    typed = {"Found": "119", "Missed": "181", "False alarms": "112", "Rightly left": "25.88"}
    for control, text in (typed | {"A hit earns": "120", "A contact costs": "8"}).items():
        user.control(control).fill(text)
    user.press("Judge the counts", then="[role=alert]:has-text('Rightly left')")
    user.control("Rightly left").fill("2,588")
    user.check_screen()
    user.press("Judge the counts")
    assert "90.2%" in user.page_text()
    counted = user.run
    assert user.page.locator("#keeping").count() == 0
    user.check_screen()
    [model] = same_as_its_command(user, tmp_path)["models"]
    assert model["confusion"] == {"tp": 119, "fn": 181, "fp": 112, "tn": 2588}
    assert model["money"]["profit"]["value"] == 119 * 120 - (119 + 112) * 8
    user.press("Change and run again")
    user.control("Found").fill("200")
    user.press("Judge the counts", then="iframe")
    user.page.goto(f"{user.server.address}/compare?run={counted[6:]}&run={user.run[6:]}")
    user.check_screen()
    assert user.text("tr:has(th:text-is('Found'))") == "Found 119 200"
    assert "AUC" not in user.text()


@pytest.mark.parametrize("names", [(1, 0), ("Yes", "No"), ("good", "poor")])
def test_hard_labels_give_a_page_without_a_slider(user, tmp_path, names):
    cells = [(0, 0)] * 40 + [(0, 1)] * 20 + [(1, 0)] * 30 + [(1, 1)] * 210
    frame = pd.DataFrame(np.array(names)[np.array(cells)], columns=["Actual", "Predicted"])
    frame.to_csv(tmp_path / "predicted.csv", index=False)
    user.drop(tmp_path / "predicted.csv")
    user.sees("This file holds scores")
    user.choose("Counts as yes", str(names[0]))
    user.check_screen()
    user.press("Judge the scores")
    assert "better than dice" in user.page_text()
    assert user.page.frame_locator("iframe").locator("[type=range]").count() == 0
    assert user.page.locator("#keeping").count() == 0
    user.check_screen()
    [model] = json.loads(user.server.get(f"{user.run}/download/figures").text)["models"]
    assert model["confusion"] == {"tp": 40, "fn": 20, "fp": 30, "tn": 210}
    assert user.server.post(f"{user.run}/threshold", threshold="0.2").status == 422
    user.press("Runs", then=".runs")
    assert "AUC" not in user.text(".runs li:first-child")
