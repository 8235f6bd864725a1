"""From a dropped list of orders to today's call list, and to the model as SQL."""

import io
import json
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import outroll
from outroll.app.runs.run import TABLE, Command, Run
from outroll.app.work.setup import setup_of
from tests.databases.engines import sqlite  # noqa: F401
from tests.sql import engines
from tests.tables.orders import day, shop
from tests.training.commands import run_command

ORDERS = pd.DataFrame(shop(150, 500)).astype({"date": str})


def follow(capsys, lines):
    """What the last of them prints."""
    for line in lines.splitlines():
        status, output, errors = run_command(capsys, *shlex.split(line)[1:])
        assert status == 0, errors
    return output


def test_orders_lead_to_today_s_list_and_to_sql(user, sqlite, capsys, monkeypatch):  # noqa: F811
    sqlite.load("orders", ORDERS)
    monkeypatch.chdir(Path(sqlite.address).parent)
    user.drop(Path(sqlite.address))
    user.sees("Who will buy in the next 90 days?")
    user.check_screen()
    user.press("No, this is a table of customers")
    user.sees("What should outroll predict?")
    user.press("This is a list of orders")
    for days, words in ("400", "It takes 801 days"), ("60", "Who will buy in the next 60 days?"):
        user.control("Days ahead").fill(days)
        user.control("Days ahead").blur()
        user.sees(words)
    user.train_quickly()
    assert "next 60 days" in user.report().locator("h1").inner_text()
    server, model = user.server, user.run

    user.press("Make today's call list")
    user.press("Make the list", then=".calls")
    flagged = pd.read_excel(io.BytesIO(user.fetch("Download for Excel")))
    user.check_screen()
    address = user.page.url
    assert "--top flagged" in user.command()
    user.page.goto(address)
    user.press("List everyone", then=f"h1:has-text('{ORDERS.customer.nunique()} to call')")
    everyone = pd.read_excel(io.BytesIO(user.fetch("Download for Excel")))
    assert list(flagged.customer) == list(everyone.customer[everyone["Scored Labels"] == 1])
    user.control("How many to call").fill("20")
    user.press("Update", then="h1:has-text('20 to call')")
    assert not user.page.locator(".notice", has_text="days_since").count()
    calls, listing = pd.read_excel(io.BytesIO(user.fetch("Download for Excel"))), user.command()
    user.page.goto(server.address + model)
    figures = json.loads(follow(capsys, f"{user.command()} --json"))
    assert figures["models"] == json.loads(server.get(f"{model}/download/figures").body)["models"]
    follow(capsys, listing)
    assert len(calls) == 20 and calls.equals(pd.read_excel("calls.xlsx"))
    assert set(calls.as_of) == {pd.Timestamp(ORDERS.date.max()) + pd.Timedelta(days=1)}

    user.page.goto(server.address + model)
    user.page.locator(".menu summary").click()
    user.press("As SQL")
    assert user.control("Database").input_value() == "sqlite"
    user.control("Table to score").fill("o'clock")
    with user.page.expect_download() as download:
        user.press("Download the SQL")
    user.page.locator("#command", has_text="clock").wait_for()
    user.check_screen()
    printed = follow(capsys, user.page.locator("#command").text_content())
    assert all(line in user.text("#about") for line in printed.splitlines() if "--" not in line)
    sql = Path(download.value.path()).read_text(encoding="utf-8")
    assert sql == Path("model.sql").read_text(encoding="utf-8")
    scored = dict(engines.in_sqlite(sql, pq.read_table("today.parquet"), "o'clock"))
    assert len(scored["probability"]) == ORDERS.customer.nunique()

    # Later orders make a list too, but not without the earlier ones.
    gappy = ORDERS.assign(total=ORDERS.total.mask(ORDERS.index == 7))
    for rows, is_listed in (gappy, True), (ORDERS[ORDERS.date > str(day(300))], False):
        rows.to_csv("later.csv", index=False)
        draft = server.upload(Path("later.csv"), f"{model}/tables/score")
        run = Run.load(server.folder / server.run(draft).lstrip("/"))
        assert (bool(run.summary), bool(run.problem)) == (is_listed, not is_listed)
        assert run.settings.within == "60"
        if is_listed:
            about = pd.read_excel(run.results / "calls.xlsx", "About", header=None)
            assert "no amount" in run.warnings[0] and run.warnings[0] in list(about[1])


def drafted(folder, frame):
    frame.to_csv(folder / TABLE, index=False)
    return Run(folder, "shop", "", "shop.csv", Command.TRAIN)


def test_a_large_list_is_told_by_all_its_rows(tmp_path):
    # Its first rows are of four days.
    days = [str(day(number)) for number in range(60)]
    rows = [
        (date, (n * 7919 + place * 5000) % 99_991)
        for place, date in enumerate(days)
        for n in range(5000)
    ]
    frame = pd.DataFrame(rows, columns=["date", "customer"]).assign(note="a remark of some length")
    setup = setup_of(drafted(tmp_path, frame), None)
    assert not setup.preview.is_whole
    assert (setup.settings.is_orders, setup.settings.id, setup.settings.amount) == (
        True,
        "customer",
        "",
    )


def test_her_own_answer_holds(tmp_path):
    run = drafted(tmp_path, ORDERS)
    said = replace(run.settings, amount="")
    assert setup_of(replace(run, settings=said), None).settings.amount == ""
    assert setup_of(replace(run, settings=said.answered("is_orders=no")), None).outlook is None


@pytest.mark.parametrize("part", ["past", "now"])
def test_a_table_of_customers_is_not_taken_for_orders(tmp_path, part):
    made = outroll.snapshots(ORDERS, id="customer", date="date", within=30)
    setup = setup_of(drafted(tmp_path, getattr(made, part)), None)
    assert not (setup.is_like_orders or setup.settings.is_orders)
