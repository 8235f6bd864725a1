"""SQLite files. ADBC reads them into Arrow, and Python's own module does all else."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from outroll.tables.cells import arrow
from outroll.tables.databases.alchemy import AlchemyDatabase
from outroll.tables.databases.base import Batches, Name, StartOver, batch_rows
from outroll.tables.databases.columns import UTC_TIME, cast_if_all_fit

_CELLS_AT_ONCE = 1_000_000
_TEXT_AFFINITY = re.compile("CHAR|CLOB|TEXT")
_FRACTIONAL = re.compile("REAL|FLOA|DOUB|DEC|MONEY|NUMERIC.*,")
_A_FLOAT_AS_TEXT = r"^-?\d+\.\d+(e[-+]\d+)?$"


class Sqlite(AlchemyDatabase):
    _is_careful = False

    @property
    def _path(self) -> Path:
        assert self.address.path is not None
        return self.address.path.resolve()

    def _uri(self, mode: str) -> str:
        # To read a file in WAL mode, SQLite would put two others beside it.
        is_fixed = not os.access(self._path.parent, os.W_OK) and not any(
            os.path.exists(f"{self._path}-{ending}") for ending in ("wal", "journal")
        )
        return f"{self._path.as_uri()}?mode={mode}" + "&immutable=1" * (is_fixed and mode == "ro")

    def engine(self) -> sa.Engine:
        uri = self._uri("rwc" if self.writable else "ro")
        return sa.create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(uri, uri=True, isolation_level=None),
            poolclass=sa.NullPool,
        )

    def connect(self) -> None:
        super().connect()
        try:
            self.run("PRAGMA schema_version").all()
        except sa.exc.OperationalError as error:
            if getattr(error.orig, "sqlite_errorname", "") != "SQLITE_READONLY_ROLLBACK":
                raise
            # A writer was killed. Only one who may write can take its half-done work back.
            with closing(sqlite3.connect(self._uri("rw"), uri=True)) as connection:
                connection.execute("PRAGMA schema_version")

    def check(self, query: str) -> None:
        """`_declared_types` has had SQLite itself refuse all but a SELECT."""

    def read(self, source: Name | str, memory: int | None) -> Batches:
        query = source
        if not isinstance(query, str):
            query = str(self.everything_in(query).compile(self.connection))
        declared = self._declared_types(query)
        if self._is_careful or self._is_shared_in_this_process():
            batches = super().read(query, memory)
        else:
            batches = self._read_by_adbc(query, declared)
        with closing(batches):
            for batch in batches:
                columns = list(map(_as_declared, batch.columns, declared))
                yield pa.Table.from_arrays(columns, batch.column_names)

    def _declared_types(self, query: str) -> list[str]:
        """Only a view tells them of a query. It is temporary, and so no part of the file."""
        self.run(f"CREATE TEMP VIEW outroll_query AS {query}")
        try:
            return [row.type.upper() for row in self.run("PRAGMA temp.table_info(outroll_query)")]
        finally:
            self.run("DROP VIEW temp.outroll_query")

    def _is_shared_in_this_process(self) -> bool:
        """ADBC has its own copy of SQLite, and two copies miss each other's locks on a WAL."""
        if self.run("PRAGMA journal_mode").scalar() != "wal":
            return False
        import psutil

        engine = self.connection.engine
        self.connection.close()
        is_shared = any(one.path == f"{self._path}-shm" for one in psutil.Process().open_files())
        self.connection = engine.connect()  # It opens the WAL only when it is first asked.
        return is_shared

    def _read_by_adbc(self, query: str, declared: list[str]) -> Batches:
        """It fixes a column's type by the first batch, but in SQLite every cell has its own."""
        import adbc_driver_manager as adbc
        import adbc_driver_sqlite

        rows = batch_rows(len(declared), _CELLS_AT_ONCE)
        try:
            with (
                adbc_driver_sqlite.connect(self._uri("ro")) as database,
                adbc.AdbcConnection(database) as connection,
                adbc.AdbcStatement(connection) as statement,
            ):
                statement.set_options(**{"adbc.sqlite.query.batch_rows": str(rows)})
                statement.set_sql_query(query)
                with pa.RecordBatchReader.from_stream(statement.execute_query()[0]) as reader:
                    for batch in reader:
                        _check_exact(batch, declared)
                        yield pa.Table.from_batches([batch])
        except (adbc.Error, pa.ArrowException, OSError, StartOver):
            self._is_careful = True
            raise StartOver from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with super().transaction():
            self.run("BEGIN IMMEDIATE")  # Python's module would begin none before CREATE or DROP.
            yield

    def insert_rows(self, statement: sa.Insert, rows: pa.RecordBatch) -> None:
        """Dates go in as SQLite's functions write them, and decimals with all their digits."""
        columns = [
            arrow.as_text(one) if arrow.is_date(one.type) or pa.types.is_decimal(one.type) else one
            for one in rows.columns
        ]
        values = list(zip(*(column.to_pylist() for column in columns), strict=True))
        self.connection.exec_driver_sql(str(statement.compile(self.connection)), values)


def _check_exact(batch: pa.RecordBatch, declared: list[str]) -> None:
    """Where floats stand among texts, ADBC spells them with too few digits."""
    batch.validate(full=True)
    for column, kind in zip(batch.columns, declared, strict=True):
        if pa.types.is_binary(column.type):
            raise StartOver
        is_loose = arrow.is_text(column.type) and not _TEXT_AFFINITY.search(kind)
        if is_loose and arrow.matches(pc.unique(column), _A_FLOAT_AS_TEXT).any():
            raise StartOver


def _as_declared(column: pa.ChunkedArray, declared: str) -> arrow.Column:
    """SQLite stores a truth value as a number, a date as text, and 12.00 as 12."""
    if column.null_count == len(column):
        return pa.nulls(len(column))
    if pa.types.is_integer(column.type):
        if "BOOL" in declared and {one.as_py() for one in pc.min_max(column).values()} <= {0, 1}:
            return column.cast(pa.bool_())
        if _FRACTIONAL.search(declared):
            return cast_if_all_fit(column, pa.float64())
    if arrow.is_text(column.type) and re.search("DATE|TIMESTAMP", declared):
        days = [] if "TIME" in declared else [pa.date32()]
        return cast_if_all_fit(column, *days, pa.timestamp("us"), UTC_TIME)
    return column
