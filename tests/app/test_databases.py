"""A dropped database, and one at an address."""

import io
import shlex
from pathlib import Path

import pandas as pd

from outroll.api.synthetic import LABEL, bike_shop
from outroll.app.runs.commands import command_lines
from outroll.app.runs.run import Run
from outroll.app.runs.settings import Settings
from tests.databases.engines import postgres, sqlite  # noqa: F401

PASSWORD = "W0rd@/x"


def fill(engine):
    engine.load("past", pd.DataFrame(bike_shop(600)))
    engine.load("fresh", pd.DataFrame(bike_shop(78, 2)).drop(columns=LABEL))


def test_a_table_and_a_query_take_each_other_s_place():
    asked = Settings(table="a", label="y").answered("query= select 1 ")
    assert (asked.reading_keywords, asked.label) == ({"query": "select 1"}, None)
    assert asked.answered("table=") == asked
    assert asked.answered("table=b").reading_keywords == {"table": "b"}


def test_a_dropped_file_leads_to_a_model_and_a_list(user, sqlite):  # noqa: F811
    fill(sqlite)
    user.drop(Path(sqlite.address))
    user.sees("Which table")
    user.check_screen()
    user.page.locator("#own-query summary").click()
    user.control("Query").fill("select *\nfrom past limit 250")
    user.press("Use this query")
    user.sees("250 rows")
    user.choose("Table", "past")
    user.sees("600 rows")
    user.train_quickly()
    user.report()
    model = user.run
    assert shlex.split(user.command())[1:5] == ["train", "shop.db", "--table", "past"]
    draft = user.server.post(f"{model}/workbook/score").headers["location"]
    assert (
        "78 in fresh in shop.db"
        in user.server.get(user.server.run(draft, table="fresh", top="100%")).text
    )


def test_an_address_leaves_its_rows_and_not_its_password(user, postgres):  # noqa: F811
    fill(postgres)
    user.page.locator(".database summary").click()
    user.control("Address").fill("shop")
    user.press("Connect", then="#database [role=alert]:not(:empty)")
    user.control("Address").fill(postgres.address.replace("@", f":{PASSWORD}@"))
    user.control("Password").fill(PASSWORD)
    user.press("Connect")
    user.control("Table").select_option("past")
    user.check_screen()
    user.press("Read it")
    user.sees("600 rows")
    postgres.run("drop table past")
    copy = user.server.get(f"{user.run}/download/table").body
    assert len(pd.read_parquet(io.BytesIO(copy))) == 600
    run = Run.load(user.server.folder / user.run.lstrip("/"))
    assert shlex.split(command_lines(run)[0])[1:5] == ["train", postgres.address, "--table", "past"]
    kept = [path for path in user.server.folder.rglob("*") if path.is_file()]
    assert kept and not any(b"W0rd" in path.read_bytes() for path in kept)
