"""A table in a database: written in one transaction, and never over another's."""

import os
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from outroll.messages.errors import InputError
from outroll.tables.cells import arrow
from outroll.tables.databases.base import Database, Existing, Name
from outroll.tables.databases.columns import MOST_DIGITS, storable, widened
from outroll.tables.databases.opening import opened
from outroll.tables.databases.spool import Spool
from outroll.tables.write.destination import Destination
from outroll.tables.write.writing import check_output, whole_file

# In a table with this column, outroll cannot tell again who was left alone.
TRIAL_GROUP = "trial_group"
_MARK = "written_by_outroll_"
# PostgreSQL takes 63, and a number may have to follow.
_LONGEST_NAME_BYTES = 54


def plain_name(heading: str) -> str:
    """One that SQL takes without quotes, unless it is a keyword."""
    name = "_".join(re.findall(r"\w+", unicodedata.normalize("NFKC", heading).lower()))
    name = name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    return name if name and not name[0].isdigit() else f"column_{name}".rstrip("_")


def try_destination(destination: Destination) -> None:
    """Refuses now, before the slow work, a table that may not be written."""
    if destination.address.path is not None:
        check_output(destination.address.path)
    if not is_new_file(destination):
        with opened(destination.address) as database:
            _place(database, destination)


def write_to_database(destination: Destination, batches: Iterable[pa.Table]) -> None:
    """All rows are made first, so the transaction is short and each column's type is known."""
    spool = Spool(map(_in_sql_types, batches), str(destination))
    with _opened(destination) as database:
        is_created = False
        try:
            with database.transaction():
                name, old = _place(database, destination)
                if old and not _make_room(database, name, old, spool.schema, destination):
                    old = None
                if old is None:
                    database.create(name, _declared(spool.schema), _mark(spool.schema.names))
                    is_created = True
                kinds = old.columns if old else {}
                database.insert(name, (_fitted(batch, kinds) for batch in spool.batches()))
        except BaseException:
            if is_created and not database.undoes_definitions:
                with suppress(*database.errors), database.transaction():
                    database.drop(name)
            raise


def is_new_file(destination: Destination) -> bool:
    path = destination.address.path
    return path is not None and not (path.exists() and path.stat().st_size)


@contextmanager
def _opened(destination: Destination) -> Iterator[Database]:
    address = destination.address
    if address.path is None or not is_new_file(destination):
        with opened(address, writable=True) as database:
            yield database
        return
    with whole_file(address.path) as temporary:
        mode = temporary.stat().st_mode
        temporary.unlink()  # DuckDB takes no empty file.
        with opened(replace(address, path=temporary), writable=True) as database:
            yield database
        os.chmod(temporary, mode)
        if not is_new_file(destination):
            raise InputError("database-appeared", file=address.name)


def _place(database: Database, destination: Destination) -> tuple[Name, Existing | None]:
    name, exists = database.find(destination.table)
    about = {"file": destination.address.name, "name": str(name)}
    if not exists:
        if "." in name.table:
            raise InputError("table-in-the-way.schema", **about)
        return name, None
    old = database.existing(name)
    if not any(mark.startswith(_MARK) for mark in old.marks):
        raise InputError("table-in-the-way.foreign", **about)
    if not destination.append:
        if old.is_referred_to:
            raise InputError("table-in-the-way.referred-to", **about)
        if _mark(list(old.columns)) not in old.marks and not destination.overwrite:
            raise InputError("table-in-the-way.changed", **about)
        if TRIAL_GROUP in old.columns and not destination.overwrite:
            raise InputError("table-in-the-way.control", **about)
    return name, old


def _mark(columns: Sequence[str]) -> str:
    """It knows the columns, so one that somebody has added for their notes is noticed."""
    return f"{_MARK}{zlib.crc32(' '.join(columns).encode()):08x}"


def _make_room(
    database: Database, name: Name, old: Existing, schema: pa.Schema, destination: Destination
) -> bool:
    """Whether the table stays. If it can, it does, with its grants, indexes and views."""
    misfits = [
        field.name
        for field in schema
        if field.name not in old.columns
        or not _fits(field.type, old.columns[field.name], as_text=destination.append)
    ]
    about = {"file": destination.address.name, "name": str(name)}
    if destination.append:
        if misfits:
            raise InputError("columns-differ.append", columns=misfits, **about)
        return True
    if not misfits and schema.names == list(old.columns):
        database.clear(name)
        return True
    if not database.undoes_definitions:
        raise InputError("columns-differ.replace", **about)
    database.drop(name)
    return False


def _fits(new: pa.DataType, old: pa.DataType, as_text: bool) -> bool:
    """Without a loss. Some engines would round, and say nothing."""
    if new == old or pa.types.is_null(new) or (as_text and arrow.is_text(old)):
        return True
    if pa.types.is_decimal(old):
        return pa.types.is_integer(new) or (pa.types.is_decimal(new) and new.scale <= old.scale)
    if pa.types.is_floating(old):
        return as_text and arrow.is_number(new)
    if pa.types.is_integer(old):  # MySQL's truth values are small integers.
        return pa.types.is_boolean(new)
    return pa.types.is_timestamp(new) and pa.types.is_timestamp(old)


def _fitted(batch: pa.Table, old: dict[str, pa.DataType]) -> pa.Table:
    kinds = [old.get(field.name, field.type) for field in _declared(batch.schema)]
    columns = [
        column
        if pa.types.is_timestamp(kind) and arrow.is_date(column.type)
        else widened(column, kind)
        for column, kind in zip(batch.columns, kinds, strict=True)
    ]
    return pa.Table.from_arrays(columns, batch.column_names)


def _declared(schema: pa.Schema) -> pa.Schema:
    return pa.schema(f.with_type(pa.string()) if pa.types.is_null(f.type) else f for f in schema)


def _in_sql_types(batch: pa.Table) -> pa.Table:
    return pa.Table.from_arrays(list(map(_in_sql_type, batch.columns)), batch.column_names)


def _in_sql_type(column: pa.ChunkedArray) -> arrow.Column:
    """One of the few that every engine has."""
    column = storable(column)
    kind = column.type
    if pa.types.is_floating(kind):
        column = column.cast(pa.float64())
        return arrow.only(column, ~arrow.to_numpy(pc.is_nan(column), False))
    if pa.types.is_integer(kind):
        return column.cast(pa.decimal128(MOST_DIGITS) if kind == pa.uint64() else pa.int64())
    if pa.types.is_timestamp(kind):
        return column.cast(pa.timestamp("us", kind.tz), safe=False)
    if pa.types.is_date(kind):
        return column.cast(pa.date32())
    if pa.types.is_decimal(kind) or kind in (pa.null(), pa.bool_(), pa.binary()):
        return column
    return arrow.as_text(column).cast(pa.string())
