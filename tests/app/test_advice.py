"""Each piece of a check's advice is a button, and following it does what it says."""

import json

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.app.routes.advice import steps_of
from outroll.app.runs.run import Command, Run
from outroll.app.runs.settings import Settings
from outroll.app.work.succession import write_inputs
from outroll.monitoring.advice import Action
from tests.app.serving import run_command, wait_until
from tests.app.test_store import contents

LEARNT = {"label": "Bought", "positive": "Yes", "effort": "quick"}


def shop(rows, seed, by="Age", odds=0.0):
    """Synthetic customers, whose buying goes by one column."""
    rng = np.random.default_rng(seed)
    draws = dict(zip(("Age", "Income", "Visits"), rng.normal(size=(3, rows)), strict=True))
    chance = 1 / (1 + np.exp(1 - odds - 2 * draws[by]))
    columns = {name: (45 + 10 * draw).round(2) for name, draw in draws.items()}
    bought = np.where(rng.random(rows) < chance, "Yes", "No")
    return pd.DataFrame({"ID": np.arange(rows) + 100_000 * seed, **columns, "Bought": bought})


def written(frame, path):
    frame.to_csv(path, index=False)
    return path


def figures(server, run):
    wait_until(lambda: json.loads(server.get(f"{run}/progress").text)["is_over"])
    return json.loads(server.get(f"{run}/download/figures").text)


@pytest.fixture(scope="module")
def trained(server, tmp_path_factory):
    table = written(shop(3000, 0), tmp_path_factory.mktemp("advice") / "spring.csv")
    return server.run(server.upload(table), **LEARNT)


def check(user, model, table, **fields):
    run = user.server.run(user.server.upload(table, f"{model}/tables/check"), **fields)
    user.page.goto(user.server.address + run)
    user.check_screen()
    return run


def test_every_action_has_a_button_of_its_own(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/summary.json").write_text('{"verdicts": {}}')
    model, words = Run(tmp_path, "", "", "", Command.TRAIN), set()
    for action in Action:
        advice = {"action": action, "reason": "", "threshold": 0.3}
        document = {"advice": advice, "performance": None}
        (tmp_path / "results/result.json").write_text(json.dumps(document))
        [step] = steps_of(Run(tmp_path, "", "", "", Command.CHECK), model)
        assert step.address
        words.add(step.words)
    assert len(words) == len(Action)


def test_a_sheet_that_lacks_a_column_is_named(user, trained, tmp_path):
    sheets = {"May": shop(600, 1), "June": shop(600, 2).drop(columns="Income")}
    sheets["May"] = sheets["May"].rename(columns={"Bought": "Sale"})
    with pd.ExcelWriter(tmp_path / "months.xlsx") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    user.page.goto(f"{user.server.address}{trained}/checks")
    user.drop(tmp_path / "months.xlsx")
    user.sees("Which sheet holds the customers?")
    assert "lacks 'Income'" in user.text(".sheets button:has-text('June')")
    user.check_screen()
    user.press("June", then=".notice.bad:has-text('Income')")
    user.control("Sheet").select_option("May")
    user.control("Outcome column").wait_for()
    user.check_screen()
    user.press("Check the model", then="#advice")
    assert "months.xlsx, sheet 'May'" in user.page_text()
    assert figures(user.server, first := user.run)["performance"] is None
    user.check_screen()

    user.press("The outcomes are in 'Sale'", then=".tools:has-text('with the outcomes in')")
    positives = (sheets["May"].Sale == "Yes").sum()
    assert user.run != first
    assert figures(user.server, user.run)["performance"]["positives"] == positives
    user.command()
    user.press("Change and run again")
    assert user.control("Outcome column").input_value() == "Sale"


def test_a_broken_column_can_be_mended_passed_over_or_learnt(user, trained, tmp_path):
    frame = shop(1500, 3)
    run = check(user, trained, written(frame.assign(Age=frame.Age * 12), tmp_path / "months.csv"))
    assert figures(user.server, run)["advice"]["columns"] == ["Age"]
    user.press("Check the mended table", then=".drop")
    user.page.go_back()
    user.press("Check without comparing 'Age'")
    user.page.wait_for_url(lambda url: not url.endswith(run))
    user.page.wait_for_selector("#advice")
    compared = figures(user.server, user.run)["population"]["columns"]
    assert sorted(one["column"] for one in compared) == ["Income", "Visits"]

    user.page.goto(user.server.address + run)
    user.press("See whether a new model does better", then="#verdict[data-verdict=undecided]")
    user.check_screen()
    assert "press “Replace the model anyway”" in user.text("#verdict")
    user.press("Replace the model anyway", then="#verdict[data-verdict=replace]")


def test_the_money_is_asked_for_once_and_the_threshold_moves_once(user, tmp_path):
    server = user.server
    draft = server.upload(written(shop(3000, 0), tmp_path / "spring.csv"))
    model = server.run(draft, **LEARNT)
    server.post(f"{model}/threshold", threshold="0.8")  # Nothing tells what that is meant for.
    table = written(shop(4000, 4, odds=1.5), tmp_path / "boom.csv")
    run = check(user, model, table)
    assert figures(server, run)["advice"]["action"] == "give the values"
    user.press("Say what a hit earns")
    user.control("A hit earns").fill("100")
    user.control("A contact costs").fill("30")
    user.press("Check the model", then="#advice")
    threshold = figures(server, user.run)["advice"]["threshold"]
    user.press("Move the threshold to", then="#advice [role=status]")
    user.check_screen()
    (tmp_path / "moved.outroll").write_bytes(server.get(f"{model}/download/model").body)
    assert outroll.load(tmp_path / "moved.outroll").threshold == threshold

    again = figures(server, check(user, model, table))
    assert again["threshold"] == threshold and again["advice"]["action"] == "nothing"
    assert "--earns 100 --costs 30" in user.command()
    user.page.goto(f"{server.address}{model}/checks")
    user.check_screen()
    assert user.page.locator(".advised", has_text="Move the threshold").count() == 1


def test_a_line_of_successors_never_loses_a_model(start, visit, tmp_path):
    user = visit(server := start())
    first = server.run(
        server.upload(written(shop(2000, 0), tmp_path / "spring.csv")),
        **LEARNT,
        earning="100",
        cost="30",
    )
    [folder] = server.runs()
    before = contents(folder)
    later = shop(2000, 5, by="Income").rename(columns={"Bought": "Sale"})
    checked = check(user, first, written(later, tmp_path / "summer.csv"), label="Sale")
    user.press("Train again", then="#verdict[data-verdict=replace]")
    user.check_screen()
    second = user.run
    assert server.post(f"{checked}/advice/retrain").headers["location"] == second
    assert contents(folder) == before

    stored, line = figures(server, second), user.command()
    user.check_screen()
    for name in "live.outroll", "earlier-1.parquet":
        (tmp_path / name).write_bytes(user.fetch(name))
    theirs = json.loads(run_command(line, tmp_path, "--json"))
    assert theirs | {"saved": None} == stored and stored["rows"]["earlier"] == 2000

    user.press("Report")
    user.report().locator("#threshold").fill("0.4")
    user.press("Keep this threshold")
    user.sees("Threshold 0.4 is kept")
    user.check_screen()
    for tab in "", "/lists", "/checks":
        user.page.goto(server.address + first + tab)
        user.check_screen()
        assert user.page.locator(f"main a[href^='{second}']").count()
    user.press("Runs", then=".runs")
    assert "Replaced" in user.text(f"li:has(a[href='{first}'])")
    user.check_screen()

    server.post(f"{first}/delete")
    assert [path.name for path in server.runs()] == [second[6:]]
    old = server.get(f"{second}/download/retraining/live.outroll").body
    assert old == before[folder / "results/model.outroll"]
    new = written(shop(50, 6).drop(columns="Bought"), tmp_path / "new.csv")
    calls = server.run(server.upload(new, f"{second}/tables/score"))
    assert "Expected value" in server.get(calls).text
    assert "Why" in server.get(f"{second}/customer").text

    check(user, second, written(shop(2000, 7, by="Income"), tmp_path / "autumn.csv"))
    user.press("See whether a new model does better", then="#verdict")
    user.check_screen()
    third = figures(server, user.run)
    assert third["verdict"] != "replace"
    assert (third["rows"]["earlier"], third["live"]["threshold"]) == (4000, 0.4)
    assert server.request("GET", f"{user.run}/lists").status == 422
    user.press("Check", then=".runs")
    user.check_screen()
    assert "Replaced" not in server.get("/").text


def test_a_challenger_that_gains_nothing_is_no_model_to_use(user, trained, tmp_path):
    check(user, trained, written(shop(6000, 8), tmp_path / "same.csv"))
    user.press("See whether a new model does better", then="#verdict[data-verdict=keep]")
    user.check_screen()
    assert user.server.request("GET", f"{user.run}/lists").status == 422
    user.press("Go on with the live model", then=".drop")
    assert user.run == trained


def test_earlier_rows_mean_the_same_however_the_later_table_is_read(tmp_path):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(300) % 12, "D")
    frame = shop(300, 0).assign(Born=days)
    (tmp_path / "results").mkdir()
    (tmp_path / "results/summary.json").write_text("{}")
    outroll.train(frame, "Bought", learners="logistic", keep="Born").model.save(
        tmp_path / "results/model.outroll"
    )
    frame.to_csv(tmp_path / "table", index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
    said = Settings(decimal=",", dates="day-first")
    parent = Run(tmp_path, "", "", "old.csv", Command.TRAIN, settings=said)
    run = Run(tmp_path, "", "", "", Command.RETRAIN, keywords={"earlier": ["earlier-1.parquet"]})
    _, [earlier] = write_inputs(run, parent, tmp_path)
    read = pd.read_parquet(earlier)
    assert read.Age.tolist() == frame.Age.tolist() and read.Born.tolist() == frame.Born.tolist()
