"""Real databases that take an Arrow table and run exported SQL on it."""

import datetime
import sqlite3
from contextlib import closing

import duckdb
import pyarrow as pa

_POSTGRES_TYPES = {
    pa.types.is_boolean: "BOOLEAN",
    pa.types.is_integer: "BIGINT",
    pa.types.is_float32: "REAL",
    pa.types.is_floating: "DOUBLE PRECISION",
    pa.types.is_decimal: "NUMERIC",
    pa.types.is_date: "DATE",
    pa.types.is_timestamp: "TIMESTAMP",
    pa.types.is_time: "TIME",
    pa.types.is_duration: "INTERVAL",
}


def in_sqlite(sql, rows, table="customers"):
    with closing(sqlite3.connect(":memory:")) as database:
        columns = ", ".join(map(quoted, rows.column_names))
        database.execute(f"CREATE TABLE {quoted(table)} ({columns})")
        insert = f"INSERT INTO {quoted(table)} VALUES ({', '.join('?' * rows.num_columns)})"
        database.executemany(insert, ([*map(_for_sqlite, row)] for row in _tuples(rows)))
        return _result(database.execute(sql))


def in_duckdb(sql, rows, table="customers"):
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("given", rows)
        database.execute(f"CREATE TABLE {quoted(table)} AS FROM given")
        return _result(database.execute(sql))


def in_postgres(address, sql, rows, table="customers"):
    import psycopg

    with psycopg.connect(address) as database, database.cursor() as cursor:
        columns = (f"{quoted(one.name)} {_postgres_type(one.type)}" for one in rows.schema)
        cursor.execute("SET jit = off")
        cursor.execute(f"CREATE TEMPORARY TABLE {quoted(table)} ({', '.join(columns)})")
        with cursor.copy(f"COPY {quoted(table)} FROM STDIN") as copy:
            for row in _tuples(rows):
                copy.write_row(row)
        return _result(cursor.execute(sql))


def quoted(name):
    return '"{}"'.format(name.replace('"', '""'))


def _postgres_type(kind):
    return next((name for is_it, name in _POSTGRES_TYPES.items() if is_it(kind)), "TEXT")


def _tuples(rows):
    return zip(*(column.to_pylist() for column in rows.columns), strict=True)


def _for_sqlite(cell):
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return cell if cell is None or isinstance(cell, int | float | str) else str(cell)


def _result(cursor):
    """Each column's name and cells, in order."""
    names = [column[0] for column in cursor.description]
    return list(zip(names, map(list, zip(*cursor.fetchall(), strict=True)), strict=True))
