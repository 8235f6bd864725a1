"""A table or a query, from real databases."""

import gzip
import os
import subprocess
import sys
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from outroll import InputError
from outroll.tables.databases.queries import check_only_reads, single_query
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table, read_batches
from outroll.tables.read.rereading import Batches
from tests.messages.checks import refused

ORDERS = "create table orders (id integer, total real)", "insert into orders values (1, 2), (2, 4)"
# More rows than any reader takes at once.
MANY = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 70000)"


def test_types_arrive_as_types(engine):
    engine.run(
        "create table t (n bigint, x double precision, price decimal(10, 2), zip varchar(5),"
        " day date, moment timestamp, yes boolean, note text)",
        "insert into t values (9007199254740993, 0.30000000000000004, 12.50, '01067', '2024-02-29',"
        " '2024-03-01 23:59:58', true, 'a \"b\",\nÜ'), (null, null, null, null, null, null, null,"
        " null), (-1, 1e-300, 3, 'NULL', '9999-12-31', '1900-01-01 00:00:00', false, '')",
    )
    for rows in engine.read(table="t"), engine.read(query="select * from t; -- all"):
        assert rows.to_pydict() == {
            "n": [9007199254740993, None, -1],
            "x": [0.30000000000000004, None, 1e-300],
            "price": [Decimal("12.50"), None, Decimal(3)],
            "zip": ["01067", None, "NULL"],
            "day": [date(2024, 2, 29), None, date(9999, 12, 31)],
            "moment": [datetime(2024, 3, 1, 23, 59, 58), None, datetime(1900, 1, 1)],
            "yes": [True, None, False],
            "note": ['a "b",\nÜ', None, ""],
        }
        assert rows["yes"].type == pa.bool_()
        assert pa.types.is_decimal(rows["price"].type) == (engine.kind != "sqlite")


def test_zones_spans_and_means(engine):
    if engine.kind == "sqlite":
        engine.run("create table t (at datetime)", "insert into t values ('2024-01-01 10:00+02')")
        assert engine.read(table="t")["at"].to_pylist() == [datetime(2024, 1, 1, 8, tzinfo=UTC)]
        return
    engine.run(*ORDERS)
    query = (
        "select timestamptz '2024-01-01 10:00:00+02' a, interval '3 days 4 hours' b, avg(id) c,"
        " sum(id) d, cast('x' as bytea) e, null f from orders"
    )
    expected = [datetime(2024, 1, 1, 8, tzinfo=UTC), timedelta(3, 4 * 3600), 1.5, 3, b"x", None]
    assert list(engine.read(query=query).to_pylist()[0].values()) == expected


def test_odd_values_of_postgresql_lose_nothing(postgres):
    postgres.run(
        "create table t (code char(5), day date, x numeric, gap interval)",
        "insert into t values ('A1', 'infinity', 'NaN', '-1 mon 2 days -00:00:01.5'),"
        " (null, '2024-01-31', 1e40, null)",
    )
    assert postgres.read(table="t").to_pydict() == {
        "code": ["A1", None],
        "day": ["infinity", "2024-01-31"],
        "x": ["NaN", str(10**40)],
        "gap": [timedelta(-28, -1.5), None],
    }
    assert postgres.read(query="select code from t")["code"].to_pylist() == ["A1", None]


def test_a_long_result_comes_whole_and_in_order(engine):
    engine.run(*ORDERS)
    query = f"{MANY} select i, case when i > 69990 then 'late' end word from n"
    batches = list(read_batches(engine.address, ReadOptions(query=query), rows=30_000))
    rows = pa.concat_tables(batch.to_arrow() for batch in batches)
    assert max(map(len, batches)) <= 30_000
    assert rows["i"].to_pylist() == list(range(1, 70_001))
    assert rows["word"].to_pylist() == [None] * 69_990 + ["late"] * 10


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("1", "0.1 + 0.2", [1.0, 0.1 + 0.2]),
        ("''", "0.1 + 0.2", ["", "0.30000000000000004"]),
        ("7", "'n/a'", ["7", "n/a"]),
    ],
)
def test_a_sqlite_column_may_change_its_type(sqlite, first, last, expected):
    sqlite.run(*ORDERS)
    query = f"{MANY} select case when i < 70000 then {first} else {last} end x from n"
    cells = sqlite.read(query=query)["x"].to_pylist()
    assert (len(cells), cells[0], cells[-1]) == (70_000, *expected)


def test_names_are_quoted_and_a_query_is_left_as_it_is(engine):
    odd = 'my "odd" 100% :table; drop table orders --'
    quoted = '"' + odd.replace('"', '""') + '"'
    engine.run(*ORDERS, f"create table {quoted} as select 5 as x")
    assert engine.read(table=odd).to_pydict() == {"x": [5]}
    assert len(engine.read(table="ORDERS")) == 2
    query = "select '50% :x ?;' as a, id, id from orders where 'a' like 'a%' and id = 1"
    assert list(engine.read(query=query).to_pylist()[0].values()) == ["50% :x ?;", 1, 1]
    with refused("unknown-table"):
        engine.read(table="orders; drop table orders")


def test_without_a_choice_the_tables_are_listed(engine):
    engine.run(*ORDERS, "create view big as select * from orders where total > 3")
    names = ["big", "orders"]
    if engine.kind != "sqlite":
        engine.run("create schema sales", "create table sales.leads as select 1 as x")
        names.append("sales.leads")
    with refused("which-table", "table", names=names):
        engine.read()
    assert [len(engine.read(table=name)) for name in names] == [1, 2, 1][: len(names)]
    with refused("no-rows-selected"):
        engine.read(query="select * from orders where id < 0")
    with refused("database-failed.read"):
        engine.read(query="select absent from orders")
    with refused("table-and-query"):
        engine.read(table="orders", query="select 1")


def test_reading_changes_nothing_whatever_the_query_says(engine, tmp_path):
    engine.run(*ORDERS)
    out, is_server = tmp_path / "out", "://" in engine.address
    if is_server:
        engine.run(
            "create extension dblink",
            "create function wipe() returns int as 'delete from orders returning 1' language sql",
            "create view wiping as select wipe()",
        )
    if engine.kind != "sqlite":
        engine.run("create sequence numbers")
    own = engine.address.replace("+pg8000", "")
    before = None if is_server else Path(engine.address).read_bytes()
    for query in [
        "delete from orders",
        "delete from orders returning *",
        "select 1; delete from orders",
        "select 1; commit; delete from orders; commit",
        "commit",
        "with gone as (delete from orders returning *) select * from gone",
        "with one as (select 1) delete from orders",
        "select * into copied from orders",
        f"attach '{out}' as other",
        f"vacuum into '{out}'",
        "pragma user_version = 7",
        f"copy orders to '{out}'",
        f"select 1) to '{out}' --",
        "select nextval('numbers')",
        "select wipe()",
        "select * from wiping",
        "select set_config('transaction_read_only', 'off', true), lo_create(0)",
        f"select public.\"dblink_exec\" /**/ ('{own}', 'delete from orders')",
        f"select * from read_csv('{__file__}')",
        f"from enable_logging(level = 'trace', storage = 'file', storage_path = '{out}')",
        f"from enable_profiling(save_location = '{out}.json')",
        "",
    ]:
        with pytest.raises(InputError) as caught:
            engine.read(query=query)
        assert caught.value.code in ("not-a-query", "database-failed", "no-rows-selected"), query
    assert is_server or Path(engine.address).read_bytes() == before
    assert os.listdir(tmp_path) == [Path(engine.address).name] * (not is_server)
    assert engine.run("select count(*) from orders") == [(2,)]
    assert engine.kind == "sqlite" or engine.run("select nextval('numbers')") == [(1,)]


@pytest.mark.parametrize(
    ("dialect", "query"),
    [
        ("mssql", "select 1 delete from orders"),
        ("mssql", "select 1 commit"),
        ("mssql", "select * into copied from orders"),
        ("mssql", "select next value for numbers"),
        ("mssql", "select * from openquery(other, 'delete from orders')"),
        ("mssql", "select 1 truncate table orders"),
        ("mssql", "with a as (select 1 x) insert orders select * from a"),
        ("mysql", "select * from orders into outfile 'x'"),
        ("mysql", "select 1 /*! into outfile 'x' */ from orders"),
        ("oracle", "select numbers.nextval from dual"),
        ("snowflake", "select * from orders for update"),
    ],
)
def test_an_untried_engine_is_sent_only_what_parses_as_reading(dialect, query):
    with refused("not-a-query"):
        check_only_reads(single_query(query, dialect), dialect)
    harmless = "with a as (select 'delete' as x) select x, replace(x, 'd', '') from a"
    assert single_query(f"{harmless};", dialect) == harmless
    check_only_reads(harmless, dialect)


def test_a_second_pass_sees_the_rows_of_the_first(sqlite):
    sqlite.run(*ORDERS)
    batches = Batches(sqlite.address, ReadOptions(table="orders"), 1, (), repeats=True)
    sqlite.run("delete from orders")
    assert [sum(map(len, batches)), batches.count()] == [2, 2]


def test_a_sqlite_file_by_address_packed_or_in_use(sqlite, tmp_path):
    sqlite.run(*ORDERS)
    (packed := tmp_path / "x.gz").write_bytes(gzip.compress(Path(sqlite.address).read_bytes()))
    for data in packed, f"sqlite:///{sqlite.address}":
        assert len(open_table(data, ReadOptions(table="orders"))) == 2
    with refused("no-file"):
        open_table(f"sqlite:///{tmp_path}/absent.db", ReadOptions(table="orders"))
    sqlite.run("pragma journal_mode = wal")
    assert len(sqlite.read(table="orders")) == 2
    with closing(sqlite.connect()) as writer:
        writer.execute("insert into orders values (3, 6)")
        assert len(sqlite.read(table="orders")) == 3


@pytest.mark.process
def test_a_sqlite_file_whose_writer_was_killed_gives_the_old_rows(sqlite):
    sqlite.run(*ORDERS)
    program = (
        "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1], isolation_level=None);"
        "c.execute('pragma cache_size = 1'); c.execute('begin');"
        f"c.execute('{MANY} insert into orders select i, i from n'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", program, sqlite.address], check=True)
    assert os.path.exists(f"{sqlite.address}-journal")
    assert len(sqlite.read(table="orders")) == 2


def test_a_choice_of_rows_is_never_ignored():
    with refused("no-database", option="query"):
        open_table({"x": [1]}, ReadOptions(query="select 1"))


@pytest.mark.parametrize(
    ("scheme", "package"),
    [("mssql", "pymssql"), ("oracle", "oracledb"), ("snowflake", "snowflake-sqlalchemy")],
)
def test_a_missing_driver_is_named(scheme, package, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.setitem(sys.modules, "pyodbc", None)
    with refused("no-driver", package_word=package):
        open_table(f"{scheme}://", ReadOptions(table="t"))
