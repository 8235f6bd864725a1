"""What a draft's screen says of a table, and the questions that it asks."""

import json

import numpy as np
import pandas as pd
import pytest

from outroll.api.synthetic import LABEL, bike_shop
from outroll.app.runs.run import Command, Run
from outroll.app.work.setup import setup_of


def row_of(user, column):
    return user.text(f".columns tr:has(th .tick span:text-is('{column}'))")


def setup_for(file, folder):
    (folder / "table").write_bytes(file.read_bytes())
    return setup_of(Run(folder, "run", "", file.name, Command.TRAIN), None)


def test_kinds_spread_gaps_ids_and_leaks(user, tmp_path):
    frame = pd.DataFrame(bike_shop(400))
    frame.insert(1, "Delivered", np.where(frame[LABEL] == "Yes", "2024-05-01", None))
    frame.loc[frame[LABEL].eq("Yes").idxmax(), "Delivered"] = "2024-06-30"
    frame.to_csv(tmp_path / "leaky.csv", index=False)
    user.drop(tmp_path / "leaky.csv")
    user.sees("the model would cheat")
    assert (
        row_of(user, "Delivered") == "Delivered suspected leak date 2024-05-01 to 2024-06-30 90.0%"
    )
    assert row_of(user, "ID") == "ID an ID number 10,001 to 10,400 none"
    assert not user.control("Delivered").is_checked()
    user.control("Delivered").check()
    user.page.wait_for_selector("#questions .notice", state="detached")
    user.train_quickly()
    user.report()
    assert "--keep Delivered" in user.command()


def test_doubts_are_questions_whose_answers_work(user, tmp_path):
    lines = [
        f"1.{200 + n};{'soon' if n == 7 else n * 3};01/0{n % 9 + 1}/2024;{n % 4 == 0:d}"
        for n in range(90)
    ]
    (tmp_path / "doubts.csv").write_text("\n".join(["Amount;Days;Since;Won", *lines]))
    user.drop(tmp_path / "doubts.csv")
    user.sees("is ambiguous")
    user.check_screen()
    user.press("A comma", then="td:has-text('1200 to 1289')")
    user.press("“soon” means empty", then="td:has-text('0 to 267')")
    user.press("Day first", then="td:has-text('2024-01-01 to 2024-09-01')")
    assert user.text("#questions") == ""
    user.train_quickly()
    user.report()
    assert '--decimal "," --dates day-first --missing soon' in user.command()


def test_a_label_with_many_values_takes_a_comparison(user, tmp_path):
    frame = pd.DataFrame(bike_shop(400))[["Age", "Yearly Income", "Children"]]
    frame.to_csv(tmp_path / "many.csv", index=False)
    user.drop(tmp_path / "many.csv")
    user.sees("No column has just two answers")
    user.choose("Column to predict", "Children")
    user.control("Or type what counts as yes").press_sequentially(">=2")
    user.page.keyboard.press("Tab")
    user.page.wait_for_selector("#positive option[value='>=2']", state="attached")
    user.settle()
    assert user.control("Counts as yes").input_value() == ">=2"
    user.page.click("#more summary")
    user.choose("Hold out", "folds")
    user.train_quickly()
    user.report()
    figures = json.loads(user.server.get(f"{user.run}/download/figures").text)
    assert (figures["rows"], figures["positives"]) == (400, (frame["Children"] >= 2).sum())
    assert user.fetch("The scored rows").startswith(b"PK")


def test_new_customers_without_a_column_are_refused_at_once(user, customers, tmp_path):
    server = user.server
    run = server.run(server.upload(customers), label=LABEL, positive="Yes", effort="quick")
    pd.read_csv(customers).drop(columns="Age").to_csv(tmp_path / "new.csv", index=False)
    user.page.goto(f"{server.address}{run}/lists")
    user.drop(tmp_path / "new.csv")
    user.sees("new.csv lacks the column 'Age', which the model needs")


def test_a_list_says_when_its_customers_are_of_another_kind(server, customers, tmp_path):
    run = server.run(server.upload(customers), label=LABEL, positive="Yes", effort="quick")
    new = pd.DataFrame(bike_shop(400, 1)).drop(columns=LABEL).assign(Phone="0123")
    screens = []
    for frame in new, new.assign(Region="Coast"):
        frame.to_csv(tmp_path / "new.csv", index=False)
        draft = server.upload(tmp_path / "new.csv", f"{run}/tables/score")
        screens.append(server.get(server.run(draft, top="100%")).text)
    assert ["Region: now 100% Coast" in screen for screen in screens] == [False, True]
    assert screens[0].index(">Phone<") < screens[0].index(">Gender<")


def test_users_text_stays_text(start, visit, tmp_path, monkeypatch):
    # Two steps up from any folder that the app writes to is still inside tmp_path.
    (deep := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(deep)
    monkeypatch.setenv("TMPDIR", str(deep))
    user = visit(start(folder=deep / "app"))
    markup = "<img src=x onerror=alert(1)>\"'{{7*7}}"
    frame = pd.DataFrame(bike_shop(400)).rename(columns={"Region": markup, LABEL: f"y{markup}"})
    frame[markup] += markup
    frame[f"y{markup}"] += markup
    frame.to_csv(tmp_path / "table.csv", index=False)
    server = user.server
    run = server.upload(tmp_path / "table.csv", name=f"../../{markup}.csv")
    user.page.goto(server.address + run)
    assert user.text("h1") == f"{markup}.csv"
    user.choose("Counts as yes", f"Yes{markup}")
    user.train_quickly()
    user.report()
    calls = server.run(server.upload(tmp_path / "table.csv", f"{run}/tables/score"))
    for screen in (
        "",
        calls,
        *(run + tail for tail in ("/lists", "/customer", "/details", "/delete")),
    ):
        user.page.goto(server.address + screen)
        assert user.page.locator("img").count() == 0
        assert "<img src=x" in user.text() and "49" not in user.text("h1")
    assert not list(tmp_path.rglob("*onerror*"))


def test_a_large_file_is_previewed_by_its_first_rows(tmp_path):
    frame = pd.DataFrame(bike_shop(160_000)).sort_values(LABEL).assign(Other=lambda f: f[LABEL])
    frame.to_csv(tmp_path / "large.csv", index=False)
    setup = setup_for(tmp_path / "large.csv", tmp_path)
    assert not setup.preview.is_whole
    assert setup.preview.estimated_rows == pytest.approx(160_000, rel=0.05)
    # The rows that were not read may hold the other answer, and other values.
    assert (setup.settings.label, setup.marks.label_problem) == (LABEL, None)
    assert list(setup.marks.left_out) == ["ID"]


@pytest.mark.parametrize(
    ("columns", "scores"),
    [
        (["id", "p"], ["p"]),
        (["id", "share"], ["share"]),
        (["word", "share"], []),
        (["word", "share", "prob a", "prob b"], ["prob a", "prob b"]),
    ],
)
def test_which_columns_are_taken_for_scores(tmp_path, columns, scores):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.random(50) for name in columns} | {"y": [0, 1] * 25})
    frame = frame.assign(id=range(50), word=list("abcde") * 10)[[*columns, "y"]]
    frame.to_csv(tmp_path / "a.csv", index=False)
    settings = setup_for(tmp_path / "a.csv", tmp_path).settings
    assert (settings.has_scores, settings.scores) == (bool(scores), scores)


@pytest.mark.parametrize(
    ("file", "label", "positive", "has_scores"),
    [
        ("tables/BikeBuyer.csv", "BikeBuyer", "Yes", False),
        ("tables/bank.csv", "y", "yes", False),
        ("tables/hmeq.csv", "BAD", "1", False),
        ("tables/telco_churn.csv", "Churn", "Yes", False),
        ("tables/titanic_train.csv", "Survived", "1", False),
        ("tables/telescope.csv", "Class", "", False),
        ("exports/azureml_score_model_pima.csv", "class", "1", True),
        ("exports/pycaret_pcr.csv", "PCR", "1", True),
        ("scores/AUC_churn_two_models.csv", "labels", "1", True),
    ],
)
def test_proposals_for_public_files(shared, tmp_path, file, label, positive, has_scores):
    settings = setup_for(shared / "data" / file, tmp_path).settings
    assert (settings.label, settings.positive, settings.has_scores) == (label, positive, has_scores)
