"""Real databases for the tests, each reached through its own driver and not through outroll."""

import sqlite3
from contextlib import closing, suppress

import duckdb
import pytest

from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table


class Engine:
    def __init__(self, kind, address, connect):
        self.kind, self.address, self.connect = kind, address, connect

    def run(self, *statements):
        """Gives the rows of the last."""
        with closing(self.connect()) as connection:
            for statement in statements:
                cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def load(self, name, frame):
        kinds = {"i": "bigint", "f": "double precision", "b": "boolean"}
        columns = ", ".join(f'"{c}" {kinds.get(frame[c].dtype.kind, "text")}' for c in frame)
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
        values = ", ".join(f"({', '.join(map(_literal, row))})" for row in rows)
        self.run(f"create table {name} ({columns})", f"insert into {name} values {values}")

    def columns(self, table):
        with closing(self.connect()) as connection:
            return [one[0] for one in connection.execute(f"select * from {table}").description]

    def read(self, **options):
        return open_table(self.address, ReadOptions(**options)).to_arrow()


def _literal(value):
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "null" if value is None else f"{value:.17e}" if type(value) is float else str(value)


@pytest.fixture
def sqlite(tmp_path):
    path = str(tmp_path / "shop.db")
    return Engine("sqlite", path, lambda: sqlite3.connect(path, isolation_level=None))


@pytest.fixture
def duck(tmp_path):
    path = str(tmp_path / "shop.duckdb")
    return Engine("duck", path, lambda: duckdb.connect(path))


@pytest.fixture
def postgres(postgres_address):
    """One database serves all these tests, since removing many takes long."""
    import psycopg

    with (
        psycopg.connect(postgres_address, autocommit=True) as connection,
        suppress(psycopg.errors.DuplicateDatabase),
    ):
        connection.execute("create database shop")
    address = f"{postgres_address.rpartition('/')[0]}/shop"
    engine = Engine("postgres", address, lambda: psycopg.connect(address, autocommit=True))
    engine.run("drop schema if exists public, sales, crm cascade", "create schema public")
    return engine


@pytest.fixture
def pg8000(postgres):
    """PostgreSQL by the way that serves every other engine: SQLAlchemy's rows."""
    pytest.importorskip("pg8000")
    return Engine("pg8000", postgres.address.replace("://", "+pg8000://"), postgres.connect)


_SERVERS = [pytest.param(name, marks=pytest.mark.process) for name in ("postgres", "pg8000")]


@pytest.fixture(params=["sqlite", "duck", *_SERVERS])
def engine(request):
    return request.getfixturevalue(request.param)
