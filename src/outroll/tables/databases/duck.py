"""DuckDB files, through DuckDB's own module, which speaks Arrow."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import duckdb
import pyarrow as pa
from sqlglot import exp

from outroll.messages.errors import InputError
from outroll.tables.databases.base import Batches, Database, Existing, Name, batch_rows
from outroll.tables.databases.columns import MOST_DIGITS, storable

_CELLS_AT_ONCE = 1_000_000
_LEAST_MEMORY = 64 << 20
# A query or a view reaches no other file, no network and no variable of Python's.
_SEALED: dict[str, Any] = {"enable_external_access": False, "autoinstall_known_extensions": False}
_THIS_TABLE = (
    "database_name = current_database() AND schema_name = coalesce($schema, current_schema())"
)


class Duck(Database):
    @property
    def errors(self) -> tuple[type[Exception], ...]:
        return duckdb.Error, OSError, pa.ArrowException

    def connect(self) -> None:
        assert self.address.path is not None
        path = str(self.address.path.absolute())
        self._connection = duckdb.connect(path, read_only=not self.writable, config=_SEALED)

    def close(self) -> None:
        with suppress(AttributeError):
            self._connection.close()

    def _column(self, query: str, **parameters: Any) -> list[Any]:
        return [row[0] for row in self._connection.execute(query, parameters).fetchall()]

    def default_schema(self) -> str:
        return "main"

    def schemas(self) -> list[str]:
        return self._column(
            "SELECT schema_name FROM duckdb_schemas() "
            "WHERE database_name = current_database() AND NOT internal AND schema_name <> 'main'"
        )

    def tables_in(self, schema: str | None) -> list[str]:
        return self._column(
            f"SELECT table_name FROM duckdb_tables() WHERE {_THIS_TABLE} UNION "
            f"SELECT view_name FROM duckdb_views() WHERE {_THIS_TABLE} AND NOT internal",
            schema=schema,
        )

    def outline(self, name: Name) -> tuple[list[str], int]:
        rows = self._everything_in(name)
        return list(rows.columns), rows.aggregate("count(*)").fetchall()[0][0]

    def _everything_in(self, name: Name) -> Any:
        return self._connection.sql(f"SELECT * FROM {self._quoted(name)}")

    def _quoted(self, name: Name) -> str:
        """With the catalogue, since the file may be called as a schema is."""
        (catalog,) = self._column("SELECT current_database()")
        return exp.table_(name.table, name.schema or "main", catalog, quoted=True).sql("duckdb")

    def read(self, source: Name | str, memory: int | None) -> Batches:
        if memory is not None:
            self._connection.execute(f"SET memory_limit = '{max(memory // 4, _LEAST_MEMORY)}B'")
        if isinstance(source, Name):
            rows = self._everything_in(source)
        else:
            kinds = [one.type for one in self._connection.extract_statements(source)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise InputError("not-a-query")
            rows = self._connection.sql(source)
        # Before DuckDB 1.5 it had the other name.
        open_reader = getattr(rows, "to_arrow_reader", None) or rows.fetch_arrow_reader
        names = list(rows.columns)
        for batch in open_reader(batch_rows(len(names), _CELLS_AT_ONCE)):
            yield pa.Table.from_arrays(list(map(storable, batch.columns)), names)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._connection.begin()
        yield
        self._connection.commit()

    def existing(self, name: Name) -> Existing:
        schema = self._everything_in(name).limit(0).to_arrow_table().schema
        marks = self._column(
            f"SELECT comment FROM duckdb_tables() WHERE {_THIS_TABLE} AND table_name = $table",
            **name._asdict(),
        )
        # A foreign key needs a unique column, and cannot cascade.
        columns = dict(zip(schema.names, schema.types, strict=True))
        return Existing(columns, list(filter(None, marks)), is_referred_to=False)

    def create(self, name: Name, schema: pa.Schema, mark: str) -> None:
        fields = [
            one.with_type(pa.decimal128(MOST_DIGITS, one.type.scale))
            if pa.types.is_decimal(one.type)
            else one
            for one in schema
        ]
        table = self._quoted(name)
        self._run_on(pa.Table.from_batches([], pa.schema(fields)), f"CREATE TABLE {table} AS")
        self._connection.execute(f"COMMENT ON TABLE {table} IS {exp.Literal.string(mark)}")

    def drop(self, name: Name) -> None:
        self._connection.execute(f"DROP TABLE {self._quoted(name)}")

    def clear(self, name: Name) -> None:
        self._connection.execute(f"DELETE FROM {self._quoted(name)}")

    def insert(self, name: Name, batches: Iterable[pa.Table]) -> None:
        for batch in batches:
            self._run_on(batch, f"INSERT INTO {self._quoted(name)} BY NAME")

    def _run_on(self, rows: pa.Table, beginning: str) -> None:
        self._connection.register("outroll_rows", rows)
        self._connection.execute(f"{beginning} SELECT * FROM temp.outroll_rows")
        self._connection.unregister("outroll_rows")
