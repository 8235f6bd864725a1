"""What she has chosen on a form stays, and what runs is what she saw."""

import json
import re
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from outroll.api.synthetic import LABEL, bike_shop
from outroll.app.runs.commands import call_for
from outroll.app.runs.run import Command, Run
from outroll.app.runs.settings import Settings
from outroll.app.work.setup import setup_of
from tests.app.serving import wait_until

RNG = np.random.default_rng(0)
IS_ILL = RNG.random(400) < 0.4
MARKERS = pd.DataFrame(
    {
        "protein": (5 + 0.7 * IS_ILL + RNG.normal(size=400)).round(2),
        "oxygen": (90 - 2 * IS_ILL + RNG.normal(size=400)).round(1),
        "noise": (5 + RNG.normal(size=400)).round(2),
        "outcome": np.where(IS_ILL, "Poor", "Good"),
    }
)
COUNTS = {"tp": "119", "fn": "181", "fp": "112", "tn": "2588"}


@pytest.fixture
def leaky(tmp_path):
    frame = pd.DataFrame(bike_shop(400))
    frame.insert(1, "Delivered", np.where(frame[LABEL] == "Yes", 3, 0))
    frame.to_csv(tmp_path / "leaky.csv", index=False)
    return tmp_path / "leaky.csv"


def open_markers(user, folder, positive="Poor"):
    MARKERS.to_csv(folder / "markers.csv", index=False)
    user.drop(folder / "markers.csv")
    user.choose("Counts as yes", positive)
    user.press("The file already holds scores", then="h2:has-text('This file holds scores')")


def stored(user):
    return Run.load(user.server.folder / user.run.lstrip("/"))


def tick(user, label, is_ticked=True):
    user.control(label).set_checked(is_ticked)
    user.settle()


def second_tab(user, visit):
    """One that has not noticed a change, as when it stands beside the first."""
    other = visit(user.server)
    other.page.add_init_script("addEventListener('focus', (e) => e.stopImmediatePropagation())")
    other.page.goto(user.page.url)
    return other


@contextmanager
def held_back(user, address):
    """Gives the requests to that address, which get no answer until the end."""
    held = []
    user.page.route(address, lambda route: held.append(route))
    yield held
    for route in held:
        route.continue_()
    held.clear()
    user.page.unroute(address)


def until(user, condition):
    """Playwright calls a test's handlers only while it is being called itself."""
    wait_until(lambda: user.page.evaluate("true") and condition())


def test_a_second_tab_erases_no_marker_and_no_amount(user, visit, tmp_path):
    open_markers(user, tmp_path)
    other = second_tab(user, visit)
    user.control("A hit earns").fill("120")
    tick(user, "protein")
    tick(other, "noise")
    other.sees("changed in another tab")
    assert other.control("protein").is_checked()
    assert other.control("A hit earns").input_value() == "120"
    assert (stored(user).settings.scores, stored(user).settings.earning) == (
        ["protein", "noise"],
        "120",
    )
    user.page.evaluate("dispatchEvent(new Event('focus'))")
    user.sees("changed in another tab")
    assert user.control("noise").is_checked()


def test_a_tab_that_is_out_of_date_starts_nothing(user, visit, leaky):
    user.drop(leaky)
    tick(user, "Delivered")
    other = second_tab(user, visit)
    tick(user, "Delivered", False)
    other.press("Train and judge")
    other.sees("changed in another tab")
    assert not other.control("Delivered").is_checked() and stored(user).keywords == {}
    other.press("Train and judge", then="#running")
    assert stored(user).keywords["ignore"] == ["Delivered"]
    other.press("Cancel", then="#draft")


def test_her_ticks_outlast_another_label_and_another_way_to_read(user, leaky):
    user.drop(leaky)
    for column in "Age", "Home Owner":
        tick(user, column, False)
    user.choose("Kind of Cars", "category")
    for label in "Home Owner", LABEL:
        user.choose("Column to predict", label)
    user.page.click("#reading summary")
    for is_ticked in True, False:
        tick(user, "The first row is data", is_ticked)
    user.choose("Separator", "tab")
    assert user.page.locator(".columns tbody tr").count() <= 1
    user.choose("Separator", "")
    boxes = user.page.locator(".columns label:has(input:not(:checked))")
    assert [text.strip() for text in boxes.all_inner_texts()] == [
        "ID",
        "Delivered",
        "Home Owner",
        "Age",
    ]
    user.press("Train and judge", then="#running")
    keywords = stored(user).keywords
    assert (keywords["ignore"], keywords["category"]) == (
        ["Age", "Home Owner", "Delivered"],
        ["Cars"],
    )
    user.press("Cancel", then="#draft")


def test_a_redraw_swallows_no_key_and_enter_starts_nothing(user, customers):
    user.drop(customers)
    field = user.control("A hit earns")
    with held_back(user, user.page.url) as held:
        user.control("Column to predict").select_option("Home Owner")
        field.press_sequentially("13")
        user.page.keyboard.press("ArrowLeft")
        until(user, lambda: held)
    user.settle()
    assert user.text(".columns .current th").endswith("Home Owner the answer")
    user.page.keyboard.type("2")
    user.page.keyboard.press("Enter")
    user.settle()
    assert field.input_value() == stored(user).settings.earning == "123"
    assert stored(user).keywords == {}

    user.page.click("#more summary")
    with held_back(user, user.page.url) as held:
        user.control("Column to predict").select_option(LABEL)
        user.control("Gap in days").press_sequentially("1")  # It is not saved until she leaves it.
        until(user, lambda: held)
    user.settle()
    user.page.keyboard.type("4")
    user.page.keyboard.press("Tab")
    user.settle()
    assert stored(user).settings.gap == "14"


def test_a_double_click_makes_one_draft(user):
    before, button = user.server.runs(), user.page.get_by_text("Try the bike shop")
    user.page.wait_for_load_state()
    # The second comes while the first is under way, which is not how Playwright clicks.
    button.evaluate("(one) => { one.click(); setTimeout(() => one.click(), 20); }")
    user.sees("These customers are synthetic")
    user.server.post("/sample")  # It is answered after any that came before.
    assert len(user.server.runs()) == len(before) + 2


def test_with_the_server_stopped_she_is_told_and_loses_nothing(start, visit):
    user = visit(first := start())
    user.press("No table?")
    user.control("Found").fill("119")
    wait_until(lambda: stored(user).settings.tp == "119")
    first.stop()
    user.control("Missed").fill("181")
    user.sees("Your last change is not saved")
    assert "are saved" not in user.text("#trouble")
    visit(start(first.port))
    user.page.locator("#trouble:empty").wait_for(state="attached")
    assert stored(user).settings.fn == "181"


def test_the_start_screen_follows_a_run(user):
    server = user.server
    run = server.post("/counts").headers["location"]
    server.run(run, **COUNTS | {"tp": "many"})
    row = f"li:has(a[href='{run}'])"
    user.page.reload()
    assert "Not run yet" in user.text(row)

    server.run(run, **COUNTS, customers="0")  # Only the library refuses that.
    assert "One thing first" in server.get(run).text
    server.post(f"{run}/settings", start="", customers="")
    wait_until(lambda: "Waiting" not in server.get(f"{run}/progress").text)
    for worker in (workers := server.workers()):
        worker.suspend()
    user.page.reload()
    shown = user.text(row)
    for worker in workers:
        worker.resume()
    assert "Running" in shown
    user.page.locator(row, has_text="Better than dice").wait_for()


def test_a_marker_that_runs_the_other_way_is_asked_about(user, tmp_path):
    open_markers(user, tmp_path, "Good")
    for marker in "protein", "oxygen", "noise":
        tick(user, marker)
    assert "'protein' runs the other way" in user.text("#questions")
    user.choose("Counts as yes", "Poor")
    assert user.page.locator(".columns input:checked").count() == 3
    turned = roc_auc_score(IS_ILL, -MARKERS.oxygen)
    assert user.page.locator("#questions .notice").count() == 1
    assert re.search(f"'oxygen' runs the other way.* {turned:.3f}", user.text("#questions"))
    user.press("Judge the scores", then="[role=alert]:has-text('oxygen')")
    user.check_screen()
    user.press("Lower means yes")
    user.settle()
    assert user.control("Lower means yes in oxygen").is_checked() and not user.text("#questions")
    user.page.click("#more summary")
    user.choose("Reference", "protein")
    user.press("Judge the scores")
    user.report().locator("#threshold").fill("88")
    user.press("Keep this threshold")
    user.sees("Threshold 88 or lower is kept")
    user.page.reload()
    found = user.report().locator("#matrix [data-cell=tp]").inner_text()
    assert int(found) == (IS_ILL & (MARKERS.oxygen <= 88)).sum()
    figures = stored(user).document
    assert figures["best"] == "oxygen"
    assert stored(user).best["auc"]["value"] == pytest.approx(turned)
    assert "--lower oxygen --reference protein" in user.command()
    assert "protein" in json.dumps(figures["non_inferiority"])


def shown_for(frame, folder, *answers):
    frame.to_csv(folder / "table", index=False)
    settings = Settings()
    for answer in answers:
        settings = settings.answered(answer)
    return setup_of(Run(folder, "run", "", "table.csv", Command.TRAIN, settings=settings), None)


@pytest.mark.parametrize(
    ("answers", "backwards", "lower"),
    [
        ([], ["oxygen"], None),
        (["as_it_is=oxygen"], [], None),
        (["as_it_is=oxygen", "positive=Good", "positive=Poor"], ["oxygen"], None),
        (["lower=oxygen", "lower=protein"], ["protein"], ["protein", "oxygen"]),
        (["lower=oxygen", "not_scores=oxygen", "reference=protein"], [], None),
    ],
)
def test_no_score_is_turned_unless_she_says_so(tmp_path, answers, backwards, lower):
    said = "has_scores=yes", "label=outcome", "positive=Poor", "scores=protein", "scores=oxygen"
    setup = shown_for(MARKERS, tmp_path, *said, *answers)
    _, keywords = call_for(Run(tmp_path, "", "", "", Command.TRAIN, settings=setup.as_shown), None)
    assert (list(setup.backwards), keywords.get("lower")) == (backwards, lower)
    assert "reference" not in keywords


def test_grades_are_tested(user, tmp_path):
    chance = np.repeat([0.02, 0.1, 0.3], 200)
    frame = pd.DataFrame({"rating": np.repeat(list("ABC"), 200), "pd": chance})
    frame["default"] = (np.random.default_rng(1).random(600) < 2 * chance).astype(int)
    frame.to_csv(tmp_path / "loans.csv", index=False)
    user.drop(tmp_path / "loans.csv")
    user.press("The file already holds scores", then="h2:has-text('This file holds scores')")
    tick(user, "pd")
    user.page.click("#more summary")
    user.choose("Grades", "rating")
    user.press("Judge the scores")
    user.report()
    assert "--score pd --grade rating" in user.command() and stored(user).best["grades"]


@pytest.mark.parametrize(
    ("columns", "label", "positive"),
    [
        ({"Gekauft": "ja/nein", "Alter": "", "Schulabschluss": "ja/nein"}, "Gekauft", "ja"),
        ({"Âge": "", "A résilié": "Oui/Non", "Zone": "Nord/Sud"}, "A résilié", "Oui"),
        ({"Compró": "Sí/No", "Edad": "", "Casado": "Sí/No"}, "Compró", "Sí"),
        ({"Idade": "", "Comprou": "sim/não", "Sexo": "M/F"}, "Comprou", "sim"),
        ({"Возраст": "", "Купил": "Да/Нет", "Город": "А/Б"}, "Купил", "Да"),
        ({"年齢": "", "解約": "はい/いいえ", "地域": "東/西"}, "解約", "はい"),
        # No name tells.
        ({"Ikä": "", "Osti": "kyllä/ei", "Sukupuoli": "M/F"}, "Osti", "kyllä"),
        ({"ID": "", "V1": "1/0", "V2": "1/0", "V3": ""}, "V1", "1"),
        ({"V1": "", "V2": "1/0", "V3": "rot/blau", "ID": ""}, "V3", ""),
    ],
)
def test_the_label_is_proposed_in_other_languages(tmp_path, columns, label, positive):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            name: rng.choice(words.split("/"), 60) if words else rng.integers(18, 800, 60)
            for name, words in columns.items()
        }
    )
    settings = shown_for(frame, tmp_path).settings
    assert (settings.label, settings.positive) == (label, positive)
