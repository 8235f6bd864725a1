"""Which driver reaches which database, and what to install where there is none."""

from importlib.util import find_spec
from typing import NamedTuple

from outroll.messages.errors import InputError


class Driver(NamedTuple):
    name: str  # SQLAlchemy's
    module: str
    package: str


_MYSQL = (
    Driver("pymysql", "pymysql", "pymysql"),
    Driver("mysqldb", "MySQLdb", "mysqlclient"),
    Driver("mysqlconnector", "mysql", "mysql-connector-python"),
)
# The first of each installs with no compiler and no system library.
_DRIVERS = {
    "postgresql": (
        Driver("psycopg", "psycopg", '"psycopg[binary]"'),
        Driver("psycopg2", "psycopg2", "psycopg2-binary"),
        Driver("pg8000", "pg8000", "pg8000"),
    ),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "mssql": (Driver("pymssql", "pymssql", "pymssql"), Driver("pyodbc", "pyodbc", "pyodbc")),
    "oracle": (Driver("oracledb", "oracledb", "oracledb"),),
}
# Dialects that come apart from SQLAlchemy, each with its driver.
_PACKAGES = {
    "bigquery": "sqlalchemy-bigquery",
    "clickhouse": "clickhouse-sqlalchemy",
    "databricks": "databricks-sqlalchemy",
    "redshift": "sqlalchemy-redshift psycopg2-binary",
    "snowflake": "snowflake-sqlalchemy",
    "trino": '"trino[sqlalchemy]"',
}


def is_dialect(name: str) -> bool:
    return name in _DRIVERS or name in _PACKAGES or _is_plugged_in(name)


def _is_plugged_in(dialect: str) -> bool:
    from importlib.metadata import entry_points

    names = entry_points(group="sqlalchemy.dialects").names
    return any(name.partition(".")[0] == dialect for name in names)


def driver_for(dialect: str, named: str | None) -> str | None:
    """The one that is named, or else the first that is installed. None is the dialect's own."""
    if dialect not in _DRIVERS:
        if not _is_plugged_in(dialect):
            raise no_driver(dialect, _PACKAGES[dialect])
        return named
    known = [driver for driver in _DRIVERS[dialect] if named in (None, driver.name)]
    if not known:
        return named
    for driver in known:
        if find_spec(driver.module):
            return driver.name
    raise no_driver(dialect, known[0].package)


def no_driver(dialect: str, package: str) -> InputError:
    return InputError("no-driver", dialect_word=dialect, package_word=package)
