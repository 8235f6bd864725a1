"""From a database of orders to SQL, by the commands and their next step."""

import json
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import outroll
from tests.messages.checks import refused
from tests.sql import engines
from tests.tables.orders import made, shop
from tests.training.commands import run_command

LINES = shop(120, 400)
COLUMNS = {"id": "customer", "date": "date", "amount": "total", "within": 60}
ORDERS = "snapshots shop.db --table orders --id customer --date date --amount total --within 60"


@pytest.fixture(autouse=True)
def database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = pd.DataFrame({"customer": range(120), "region": ["north", "south"] * 60})
    with closing(sqlite3.connect("shop.db")) as connection:
        pd.DataFrame(LINES).astype({"date": str}).to_sql("orders", connection, index=False)
        people.to_sql("people", connection, index=False)


@pytest.fixture
def run(capsys):
    def output_of(line):
        status, output, errors = run_command(capsys, *shlex.split(line))
        assert status == 0, errors
        return output

    return output_of


def test_the_next_step_trains_a_model_whose_sql_scores_today_s_customers(run):
    Path("model.outroll").write_text("Mine.")
    step = run(f"{ORDERS} --out 'my past.csv' --now today.parquet").partition("Next: outroll ")[2]
    run(f"{step} --learner logistic --effort quick")
    model = outroll.load(saved := shlex.split(step)[-1])

    export = f"export {shlex.quote(saved)} --out model.sql --dialect sqlite --table customers"
    assert f"{json.loads(run(f'{export} --json'))['auc']:.4f}" in run(export)
    rows = pq.read_table("today.parquet")
    result = dict(engines.in_sqlite(Path("model.sql").read_text(encoding="utf-8"), rows))
    assert result["probability"] == pytest.approx(model.predict_proba(rows), abs=1e-9, rel=0)


def test_a_database_gives_what_the_same_orders_give_as_a_frame(run):
    expected = made(LINES)
    assert json.loads(run(f"{ORDERS} --out past.parquet --json")) == expected.to_dict()
    assert pq.read_table("past.parquet").to_pylist() == expected.past.to_pylist()


@pytest.mark.parametrize(
    "traits", ["--join-table people", "--join shop.db --join-query 'select * from people'"]
)
def test_the_traits_may_lie_in_the_same_database(run, traits):
    run(f"{ORDERS} {traits} --out past.csv")
    past = pd.read_csv("past.csv")
    assert ((past.region == "south") == (past.customer % 2 == 1)).all()


def test_it_asks_for_the_traits_table_and_never_writes_over_the_database():
    with refused("which-table.join", "join_table"):
        outroll.snapshots("shop.db", table="orders", join="shop.db", **COLUMNS)
    with refused("unwritable.input"):
        outroll.snapshots("shop.db", table="orders", out="shop.db", overwrite=True, **COLUMNS)


def test_from_orders_to_the_flagged_customers_in_a_new_database():
    tables = made(LINES)
    model = outroll.train(tables.past, "bought", learners="logistic", effort="quick").model
    with refused("not-snapshots"):
        model.score(pd.DataFrame(LINES), out="calls.csv")
    into = {"out": "new.db", "out_table": "calls"}
    with refused("none-flagged", ("top", "100%")):
        model.score(tables.now, top="flagged", threshold=1, **into)
    for is_new in True, False:
        findings = model.score(tables.now, top="flagged", **into)
        assert ("database-created" in [one.code for one in findings]) == is_new
    with closing(sqlite3.connect("new.db")) as connection:
        listed = pd.read_sql("SELECT * FROM calls ORDER BY list_rank", connection)
    scores = model.predict_proba(tables.now)
    assert list(listed.probability) == sorted(scores[scores >= model.threshold], reverse=True)
    assert 0 < len(listed) < len(scores)
