"""A list goes to the callers, and comes back with its outcomes."""

import subprocess
import sys
from dataclasses import replace

import openpyxl
import pyarrow.parquet as pq

from outroll.app.runs.store import Store
from outroll.app.work.succession import write_inputs
from tests.app.test_advice import LEARNT, shop, written
from tests.tables import sheets


def test_the_workbook_says_what_the_screen_does_and_is_checked_as_it_comes_back(user, tmp_path):
    server, calls = user.server, tmp_path / "calls.xlsx"
    money = {"earning": "120", "cost": "8", "currency": "€"}
    model = server.run(server.upload(written(shop(1500, 0), tmp_path / "a.csv")), **LEARNT, **money)
    # The model does not go by visits, so only the app's own check warns of them.
    later = shop(400, 1).assign(Visits=lambda table: table.Visits + 8, Phone="+49 171 2345678")
    table = written(later.drop(columns="Bought"), tmp_path / "b.csv")
    user.page.goto(
        server.address + server.run(server.upload(table, f"{model}/tables/score"), top=50)
    )
    assert user.text(".calls thead").startswith("Rank ID Phone Probability")
    calls.write_bytes(user.fetch("Download for Excel"))
    facts, warning = sheets.facts(calls), user.text(".notice.undecided")
    assert "Visits" in warning and warning in facts.values()
    assert facts["Values"] == "Each 'Yes' earns €120, and each contact costs €8."
    assert "€" in openpyxl.load_workbook(calls)["List"]["F2"].number_format

    truth = later.set_index("ID").Bought
    sheets.fill_in(calls, truth.get, by="ID")
    user.page.goto(f"{server.address}{model}/checks")
    user.drop(calls)
    assert user.page.locator("select[name=label] option:checked").inner_text() == "Outcome: Bought"
    user.page.goto(server.address + server.run(user.run))
    bought = (truth[sheets.values(calls)["ID"]] == "Yes").sum()
    page = user.page_text()
    assert f"Positives: {bought} of 50 outcomes" in page and "have changed" not in page
    assert "new model" not in user.text()


def test_a_list_with_no_outcomes_yet_leaves_the_terminal_quiet(start, tmp_path):
    server = start()
    model = server.run(server.upload(written(shop(600, 0), tmp_path / "a.csv")), **LEARNT)
    table = written(shop(200, 1).drop(columns="Bought"), tmp_path / "b.csv")
    calls = server.run(server.upload(table, f"{model}/tables/score"), top="100%")
    (tmp_path / "calls.xlsx").write_bytes(server.get(f"{calls}/download/list").body)
    (tmp_path / "m.outroll").write_bytes(server.get(f"{model}/download/model").body)
    assert "dtype" not in server.stop()
    command = [sys.executable, "-m", "outroll", "check", "m.outroll", "calls.xlsx"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stderr == b""


def test_both_sheets_of_a_list_are_checked_and_a_callers_remark_is_a_button(user, tmp_path):
    server, calls, later = user.server, tmp_path / "calls.xlsx", shop(200, 1)
    model = server.run(server.upload(written(shop(600, 0), tmp_path / "a.csv")), **LEARNT)
    table = written(later.drop(columns="Bought"), tmp_path / "b.csv")
    made = server.run(server.upload(table, f"{model}/tables/score"), top="100%", control="20%")
    calls.write_bytes(server.get(f"{made}/download/list").body)
    noted = later.set_index("ID").Bought.where(later.index.to_numpy() >= 10, "no answer")
    sheets.fill_in(calls, noted.get, by="ID", sheets=("List", "Control"))
    user.page.goto(f"{server.address}{model}/checks")
    user.drop(calls)
    assert user.control("Sheet").locator(":checked").inner_text() == "List and Control"
    assert "About" not in user.text().replace(user.text("#sheet"), "")
    user.press("Check the model", then="#questions [role=alert]")
    assert user.control("Also means empty").is_visible()
    user.press("“no answer” means empty")
    user.settle()
    user.press("Check the model", then="#advice")
    assert "not in yet for 10 of the 200 rows" in user.page_text()

    # A model that was retrained on them hands the rows of both sheets to the next.
    store = Store(server.folder)
    check, trained = (store.open(one[6:]) for one in (user.run, model))
    (trained.folder / "table").unlink()
    (trained.folder / "table").hardlink_to(check.table.path)
    retrained = replace(trained, file_name=calls.name, settings=check.settings, keywords={})
    wanted = replace(check, keywords={"earlier": ["earlier-1.parquet"]})
    _, [earlier] = write_inputs(wanted, retrained, tmp_path)
    assert pq.read_table(earlier).num_rows == 200
