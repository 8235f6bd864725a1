"""A table or a query is read from its database once, and from then on like a Parquet file.

So work that goes through the rows several times sees the same ones, and holds no lock meanwhile.
"""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import pyarrow as pa

from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.messages.progress import progress
from outroll.tables.databases.address import Address
from outroll.tables.databases.base import Batches, Database, Name, StartOver
from outroll.tables.databases.opening import opened
from outroll.tables.databases.spool import Spool
from outroll.tables.limits import check_width
from outroll.tables.names import distinct_names, tidy
from outroll.tables.options import Selection
from outroll.tables.read.files import Extract, File

_MOST_LISTED = 200


@dataclass(frozen=True)
class _Spooled(Extract):
    spool: Spool = field(kw_only=True)

    def seekable(self) -> IO[bytes]:
        return self.spool.open()

    def size(self) -> int:
        return self.spool.size


def extract(
    file: File, selection: Selection, memory: int | None = None, most_rows: int | None = None
) -> File:
    """With `most_rows`, reading stops once it has more than so many."""
    with database_in(file) as database:
        source = _source(database, selection)
        name = f"{source if isinstance(source, Name) else 'the query'} in {file.name}"
        try:
            spool = _spool(database.read(source, memory), name, most_rows)
        except StartOver:
            spool = _spool(database.read(source, memory), name, most_rows)
    return _Spooled(name, file.path, spool=spool)


@contextmanager
def database_in(file: File) -> Iterator[Database]:
    """Open for reading."""
    address = file.address()
    assert address is not None
    if address.path is None or not file.is_packed():
        with opened(address) as database:
            yield database
        return
    with tempfile.TemporaryDirectory(prefix="outroll-") as folder:
        with file.seekable() as packed, (path := Path(folder, "database")).open("wb") as copy:
            shutil.copyfileobj(packed, copy)
        with opened(Address(address.dialect, address.name, path)) as database:
            yield database


def _source(database: Database, selection: Selection) -> Name | str:
    if selection.query is not None:
        from outroll.tables.databases.queries import single_query

        return single_query(selection.query, database.address.dialect)
    if selection.table is not None:
        name, exists = database.find(selection.table)
        if exists:
            return name
    file, tables = database.address.name, database.tables()
    if not tables:
        raise InputError("which-table.none", file=file)
    about = {"file": file, "names": few(map(str, tables), _MOST_LISTED)}
    if selection.table is not None:
        raise InputError("unknown-table", name=selection.table, **about)
    raise InputError(f"which-table.{selection.role or 'main'}", **about)


def _spool(batches: Batches, name: str, most_rows: int | None) -> Spool:
    def named() -> Iterator[pa.Table]:
        rows = 0
        for batch in filter(len, batches):
            check_width(batch.num_columns, name)
            # A join often gives its key twice, and Parquet takes a name only once.
            names, _ = distinct_names(list(map(tidy, batch.column_names)), name)
            yield batch.rename_columns(names)
            advance(len(batch))
            rows += len(batch)
            if most_rows is not None and rows > most_rows:
                break
        if not rows:
            raise InputError("no-rows-selected", file=name)

    with closing(batches), progress(f"Reading {name}", None) as advance:
        return Spool(named(), name)
