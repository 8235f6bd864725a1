"""Where the command line refuses and offers a flag, the app asks."""

import io
import json
import re
from urllib.parse import urlencode

import pandas as pd
import pytest

from outroll.api.synthetic import LABEL, bike_shop
from tests.app.serving import run_command

ROWS, SHOWN = 450, 300


def filtered(frame, path, sheets=("Customers",)):
    """Every third row is hidden, and so is a column of account numbers."""
    frame = frame.assign(IBAN=[f"DE77 {n}" for n in range(len(frame))])
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        for name in sheets:
            frame.to_excel(book, sheet_name=name, index=False)
            last = frame.shape[1] - 1
            book.sheets[name].set_column(last, last, options={"hidden": True})
            for row in range(3, len(frame) + 1, 3):
                book.sheets[name].set_row(row, options={"hidden": True})
    return path


@pytest.fixture
def workbook(tmp_path):
    return filtered(pd.DataFrame(bike_shop(ROWS)), tmp_path / "shop.xlsx")


@pytest.fixture(scope="module")
def trained(server, tmp_path_factory):
    table = tmp_path_factory.mktemp("trained") / "plain.csv"
    pd.DataFrame(bike_shop(1500, 1)).to_csv(table, index=False)
    return server.run(server.upload(table), label=LABEL, positive="Yes", effort="quick")


def figures(user):
    return json.loads(user.server.get(f"{user.run}/download/figures").body)


def test_training_asks_about_hidden_rows(user, workbook):
    user.drop(workbook)
    user.sees("hidden or filtered out")
    user.check_screen()
    user.press("Leave them out", then=f".lead:has-text('{SHOWN} rows')")
    user.train_quickly()
    user.report()
    found = figures(user)
    assert found["rows"] + found["training"]["rows"] == SHOWN
    assert "--hidden skip" in user.command()


def test_judging_scores_asks_too_and_its_command_gives_the_same(user, tmp_path):
    frame = pd.DataFrame({"probability": [n / ROWS for n in range(ROWS)]})
    user.drop(filtered(frame.assign(bought=frame.index % 4 // 3), tmp_path / "scores.xlsx"))
    user.press("Read them too", then=f".lead:has-text('{ROWS} rows')")
    user.press("Judge")
    user.report()
    assert figures(user)["rows"] == ROWS
    assert json.loads(run_command(user.command(), tmp_path, "--json"))["rows"] == ROWS


def test_a_list_has_neither_hidden_rows_nor_hidden_columns(user, trained, workbook):
    user.page.goto(f"{user.server.address}{trained}/lists")
    user.drop(workbook)
    user.press("Leave them out", then="#top")
    assert "DE77" not in user.text()
    user.control("How many to call").fill("100%")
    user.press("Make the list", then=".calls")
    assert "DE77" not in user.text()
    calls = pd.read_excel(io.BytesIO(user.fetch("Download for Excel")))
    ids = [one for n, one in enumerate(bike_shop(ROWS)["ID"], 1) if n % 3]
    assert sorted(calls.ID) == ids and "IBAN" not in calls
    assert "--hidden skip" in user.command()


def test_a_check_asks_for_each_sheet(user, trained, tmp_path):
    user.page.goto(f"{user.server.address}{trained}/checks")
    user.drop(filtered(pd.DataFrame(bike_shop(ROWS)), tmp_path / "two.xlsx", ("May", "June")))
    user.press("May")
    user.press("Read them too", then=f".lead:has-text('{ROWS} rows')")
    user.choose("Sheet", "June")
    user.press("Leave them out", then=f".lead:has-text('{SHOWN} rows')")
    user.page.click("button.primary[name=start]")
    user.page.wait_for_selector("iframe")
    assert figures(user)["rows"] == SHOWN


def test_hidden_rows_in_the_sheet_to_hold_out_lead_to_their_control(user, tmp_path):
    path = filtered(pd.DataFrame(bike_shop(ROWS)), tmp_path / "both.xlsx", ["Later"])
    with pd.ExcelWriter(path, engine="openpyxl", mode="a") as book:
        pd.DataFrame(bike_shop(ROWS, 1)).to_excel(book, sheet_name="Earlier", index=False)
    draft = user.server.upload(path)
    choices = {"label": LABEL, "positive": "Yes", "effort": "quick", "hold_out": "sheet:Later"}
    user.page.goto(user.server.address + user.server.run(draft, sheet="Earlier", **choices))
    user.sees("“Hidden rows”")
    user.choose("Hidden rows", "skip")
    user.train_quickly()
    user.report()
    assert figures(user)["rows"] == SHOWN


def test_a_refused_list_can_be_made_anyway(user, trained, tmp_path):
    new = pd.DataFrame(bike_shop(200, 2)).drop(columns=LABEL)
    new.assign(Age=new.Age * 12).to_csv(tmp_path / "months.csv", index=False)
    user.page.goto(f"{user.server.address}{trained}/lists")
    user.drop(tmp_path / "months.csv")
    user.control("How many to call").fill("20")
    user.press("Make the list", then="[role=alert]:has-text('Age')")
    user.check_screen()
    user.press("Make the list anyway", then=".calls")
    assert "20 to call" in user.text() and user.page.locator(".notice", has_text="'Age'").count()
    user.control("How many to call").fill("30")
    user.press("Update", then="h1:has-text('30 to call')")
    assert "--anyway" in user.command()
    user.press("Change and run again")
    user.press("Make the list", then="[role=alert]:has-text('Age')")


def test_remarks_on_one_customer_name_no_row(server, trained):
    columns = re.findall(r'<label for="(\d+)">([^<]*)', server.get(f"{trained}/customer").text)
    place = {name: number for number, name in columns}
    typed = {place["Age"]: "5000", place["Cars"]: "", place["Region"]: "Moon"}
    screen = server.get(f"{trained}/customer?{urlencode(typed)}").text
    remarks = re.findall(r'<p class="notice undecided">([^<]*)', screen)
    assert len(remarks) == 3 and not re.search(r"\brows?\b", " ".join(remarks))
