"""A million synthetic orders from SQLite and PostgreSQL, beside `pandas.read_sql`."""

from __future__ import annotations

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.harness import compare, measure, print_table
from outroll.tables.options import ReadOptions
from outroll.tables.read.reading import open_table
from tests import postgres

ROWS, TARGET = 1_000_000, 2
QUERY = "SELECT * FROM orders"
CREATE = (
    "CREATE TABLE orders (id integer, zip text, region text, total decimal(10, 2),"
    " score double precision, day date, items integer, paid boolean)"
)


def orders() -> Iterator[tuple]:
    rng = np.random.default_rng(0)
    columns = [
        np.arange(ROWS),
        np.char.zfill(rng.integers(0, 99_999, ROWS).astype(str), 5),
        rng.choice(np.array(["north", "south", "east", "west", None]), ROWS),
        rng.integers(100, 50_000, ROWS) / 100,
        rng.random(ROWS),
        (np.datetime64("2022-01-01") + rng.integers(0, 900, ROWS)).astype(str),
        rng.integers(1, 9, ROWS),
        rng.random(ROWS) < 0.9,
    ]
    return zip(*(column.tolist() for column in columns), strict=True)


def by_outroll(address: str) -> Callable[[], list[float]]:
    def read() -> list[float]:
        rows = open_table(address, ReadOptions(query=QUERY)).to_arrow()
        return [len(rows), rows["region"].null_count, np.sum(rows["score"].to_numpy())]

    return read


def by_pandas(address: str) -> Callable[[], list[float]]:
    """A plain connection is its quickest way to SQLite."""
    import pandas as pd
    import sqlalchemy as sa

    if "://" in address:
        source = sa.create_engine(address.replace("://", "+psycopg://"))
    else:
        source = sqlite3.connect(address)

    def read() -> list[float]:
        rows = pd.read_sql(QUERY, source)
        return [len(rows), rows["region"].isna().sum(), np.sum(rows["score"].to_numpy())]

    return read


def row(engine: str, address: str) -> tuple[str, ...]:
    ours, theirs = (measure(tool, address, runs=3) for tool in (by_outroll, by_pandas))
    return compare(f"1M rows of 8 columns, {engine}", "`pandas.read_sql`", ours, theirs, TARGET)


def rows() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "shop.db"))
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(CREATE)
            connection.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)", orders())
        yield row("SQLite", path)
    if (programs := postgres.programs()) is None:
        yield "PostgreSQL", *["–"] * 5, "not measured: it is not installed"
        return
    import psycopg

    with postgres.running(programs) as address:
        with psycopg.connect(address) as connection:
            connection.execute(CREATE)
            with connection.cursor().copy("COPY orders FROM STDIN") as copy:
                for order in orders():
                    copy.write_row(order)
        yield row("PostgreSQL", address)


def main() -> None:
    print_table(rows())
