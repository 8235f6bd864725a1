"""From an address to an open database, whose driver's errors become refusals."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec

from outroll.messages.errors import InputError
from outroll.tables.databases.address import DUCKDB, PASSWORD_VARIABLE, SQLITE, Address
from outroll.tables.databases.base import Database
from outroll.tables.databases.drivers import no_driver

_LONGEST_ACCOUNT = 400


@contextmanager
def opened(address: Address, writable: bool = False) -> Iterator[Database]:
    with closing(_engine_for(address)(address, writable)) as database:
        try:
            database.connect()
        except database.errors as error:
            text = _account(error, address)
            is_login = not address.path and "password" in text.lower()
            variable = PASSWORD_VARIABLE if is_login else None
            raise InputError(
                "database-failed.open", file=address.name, text=text, variable_word=variable
            ) from None
        try:
            yield database
        except database.errors as error:
            key = "database-failed.write" if writable else "database-failed.read"
            raise InputError(key, file=address.name, text=_account(error, address)) from None


def _engine_for(address: Address) -> type[Database]:
    if address.dialect == DUCKDB:
        if not find_spec("duckdb"):
            raise no_driver(DUCKDB, "duckdb")
        from outroll.tables.databases.duck import Duck

        return Duck
    if address.dialect == SQLITE:
        from outroll.tables.databases.sqlite import Sqlite

        return Sqlite
    if address.dialect == "postgresql":
        from outroll.tables.databases.postgres import Postgres

        return Postgres
    from outroll.tables.databases.alchemy import AlchemyDatabase

    return AlchemyDatabase


def _account(error: Exception, address: Address) -> str:
    """The driver's words, less its echo of the statement and of a row."""
    lines = address.scrubbed(str(getattr(error, "orig", None) or error)).splitlines()
    kept = (line for line in lines if not line.strip().startswith(("LINE ", "^", "CONTEXT:")))
    return " ".join(" ".join(kept).split())[:_LONGEST_ACCOUNT].rstrip(".")
