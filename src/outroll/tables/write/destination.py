"""Whether an output is a table in a database, and which."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from outroll.messages.errors import InputError
from outroll.tables.databases.address import DUCKDB, SQLITE, Address, address_in, dialect_of
from outroll.tables.write.output_kinds import AnyPath, ending_of

_ENDINGS = dict.fromkeys((".db", ".db3", ".sqlite", ".sqlite3"), SQLITE)
_ENDINGS |= dict.fromkeys((".duckdb", ".ddb"), DUCKDB)


@dataclass(frozen=True)
class Destination:
    address: Address
    table: str
    append: bool = False
    overwrite: bool = False

    def __str__(self) -> str:
        return f"{self.table} in {self.address.name}"


def destination_of(
    out: AnyPath | None, out_table: str | None, append: bool, overwrite: bool
) -> Destination | None:
    """None where the output is a file of its own, or there is none."""
    address = address_in(out)
    if out_table is None:
        if append:
            raise InputError("out-table.append")
        if address or (out is not None and ending_of(out) in _ENDINGS):
            raise InputError("wrong-ending.database", file=address.name if address else str(out))
        return None
    if out is None or not isinstance(out_table, str) or not out_table.strip():
        raise InputError("out-table.idle")
    if address is None:
        path = Path(os.path.expanduser(out))
        address = Address(_ENDINGS.get(ending_of(out), ""), str(out), path)
    return Destination(_by_content(address), out_table, append, overwrite)


def _by_content(address: Address) -> Address:
    """A name settles the engine only of a file that is yet to be made."""
    if address.path is not None and address.path.is_file():
        with suppress(OSError), address.path.open("rb") as file:
            if start := file.read(16):
                address = replace(address, dialect=dialect_of(start) or "")
    if not address.dialect:
        raise InputError("out-table.no-database", file=address.name)
    return address
