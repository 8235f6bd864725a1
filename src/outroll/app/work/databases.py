"""A database at an address: its tables, and a copy of one for a run to keep."""

import shutil
from pathlib import Path

from outroll.messages.errors import InputError
from outroll.tables.databases.address import Address
from outroll.tables.options import Selection
from outroll.tables.read.files import File
from outroll.tables.read.inputs import find_files
from outroll.tables.read.reading import fetched


def tables_at(address: Address) -> list[str]:
    from outroll.tables.read.extracts import database_in

    with database_in(_database(address)) as database:
        if not (tables := database.tables()):
            raise InputError("which-table.none", file=address.name)
        return list(map(str, tables))


def copy_rows(address: Address, selection: Selection, path: Path) -> str:
    """As Parquet, so the run never needs the password again. Returns what the rows are called."""
    (rows,) = fetched([_database(address)], selection)
    with rows.seekable() as stream, path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return str(rows.name)


def _database(address: Address) -> File:
    file, *others = find_files([address])
    if others or file.address() is None:
        raise InputError("bad-address.app")
    return file
