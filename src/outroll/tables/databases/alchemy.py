"""Any database that SQLAlchemy knows. Those that the tests run on add to this."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import sqlalchemy as sa

from outroll.messages.errors import InputError
from outroll.tables.databases.base import Batches, Database, Existing, Name, batch_rows
from outroll.tables.databases.columns import MOST_DIGITS, from_rows
from outroll.tables.databases.drivers import driver_for
from outroll.tables.databases.queries import check_only_reads

_CELLS_AS_OBJECTS = 200_000
_HAVE_READ_ONLY_TRANSACTIONS = ("postgresql", "mysql", "mariadb", "oracle")
_UNDO_DEFINITIONS = ("postgresql", "sqlite", "mssql")
_SYSTEM_SCHEMAS = ("information_schema", "performance_schema", "mysql", "sys")
_ARROW_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
    bytes: pa.binary(),
}


class AlchemyDatabase(Database):
    connection: sa.Connection
    _driver_errors: tuple[type[Exception], ...] = ()

    @property
    def errors(self) -> tuple[type[Exception], ...]:
        return sa.exc.SQLAlchemyError, OSError, ImportError, *self._driver_errors

    def connect(self) -> None:
        engine = self.engine()
        self._driver_errors = (engine.dialect.loaded_dbapi.Error,)
        try:
            self.connection = engine.connect()
        except (TypeError, ValueError) as error:  # A setting that the driver does not know.
            raise sa.exc.ArgumentError(str(error)) from None
        self.undoes_definitions = self.address.dialect in _UNDO_DEFINITIONS
        if not self.writable and self.address.dialect in _HAVE_READ_ONLY_TRANSACTIONS:
            self.run("SET TRANSACTION READ ONLY")

    def engine(self) -> sa.Engine:
        address, settings = self.address, dict(self.address.settings)
        is_odbc = address.dialect == "mssql" and settings.keys() & {"driver", "odbc_connect"}
        driver = driver_for(address.dialect, address.driver or ("pyodbc" if is_odbc else None))
        if driver in ("psycopg", "psycopg2"):  # They would wait for minutes.
            settings.setdefault("connect_timeout", "15")
        if settings.pop("autocommit", None):
            raise InputError("bad-address.autocommit")
        scheme = "+".join(filter(None, [address.dialect, driver]))
        url = sa.make_url(f"{scheme}://{address.place}").set(
            username=unquote(address.user) or None, password=address.login_password, query=settings
        )
        return sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)

    def close(self) -> None:
        with suppress(AttributeError, *self.errors):  # It was never opened, or has been cut.
            self.connection.close()

    def run(self, statement: str, **how: Any) -> sa.CursorResult[Any]:
        """As it stands: a % or a colon in it is no placeholder."""
        options = {"no_parameters": True, **how}
        return self.connection.exec_driver_sql(statement, execution_options=options)

    def default_schema(self) -> str | None:
        return sa.inspect(self.connection).default_schema_name

    def schemas(self) -> list[str]:
        names, default = sa.inspect(self.connection).get_schema_names(), self.default_schema()
        return [name for name in names if name != default and name.lower() not in _SYSTEM_SCHEMAS]

    def tables_in(self, schema: str | None) -> list[str]:
        inspector, names = sa.inspect(self.connection), list[str]()
        with suppress(NotImplementedError):
            names += inspector.get_table_names(schema)
            names += inspector.get_view_names(schema)
            names += inspector.get_materialized_view_names(schema)
        return names

    def outline(self, name: Name) -> tuple[list[str], int]:
        with self.connection.execute(self.everything_in(name).where(sa.false())) as result:
            columns = list(result.keys())
        count = sa.select(sa.func.count()).select_from(self.table(name))
        return columns, self.connection.execute(count).scalar_one()

    def check(self, query: str) -> None:
        """Refuses a query that could change something in spite of how it is run."""
        check_only_reads(query, self.address.dialect)

    def read(self, source: Name | str, memory: int | None) -> Batches:
        if isinstance(source, Name):
            streamed = self.everything_in(source).execution_options(stream_results=True)
            result = self.connection.execute(streamed)
        else:
            self.check(source)
            result = self.run(source, stream_results=True)
        with result:
            names = list(result.keys())
            size = batch_rows(len(names), _CELLS_AS_OBJECTS)
            while rows := result.fetchmany(size):
                yield from_rows(rows, names)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.connection.rollback()
        with self.connection.begin():
            yield

    def existing(self, name: Name) -> Existing:
        inspector = sa.inspect(self.connection)
        columns = {one["name"]: _arrow_type(one["type"]) for one in inspector.get_columns(*name)}
        if self.connection.dialect.supports_comments:
            marks = [inspector.get_table_comment(*name)["text"]]
        else:
            marks = [one["name"] for one in inspector.get_check_constraints(*name)]
        return Existing(columns, list(filter(None, marks)), self.is_referred_to(name))

    def is_referred_to(self, name: Name) -> bool:
        keys = sa.inspect(self.connection).get_multi_foreign_keys(name.schema).values()
        return any(
            one["referred_table"].lower() == name.table.lower() for own in keys for one in own
        )

    def create(self, name: Name, schema: pa.Schema, mark: str) -> None:
        table = self.table(name, schema)
        if self.connection.dialect.supports_comments:
            table.comment = mark
        else:
            table.append_constraint(sa.CheckConstraint("1 = 1", name=mark))
        table.create(self.connection)

    def drop(self, name: Name) -> None:
        self.table(name).drop(self.connection)

    def clear(self, name: Name) -> None:
        self.connection.execute(sa.delete(self.table(name)))

    def insert(self, name: Name, batches: Iterable[pa.Table]) -> None:
        for batch in batches:
            for some in batch.to_batches(batch_rows(batch.num_columns, _CELLS_AS_OBJECTS)):
                self.insert_rows(sa.insert(self.table(name, batch.schema)), some)

    def insert_rows(self, statement: sa.Insert, rows: pa.RecordBatch) -> None:
        self.connection.execute(statement, rows.to_pylist())

    def everything_in(self, name: Name) -> sa.Select[Any]:
        return sa.select(sa.text("*")).select_from(self.table(name))

    def table(self, name: Name, fields: Iterable[pa.Field] = ()) -> sa.Table:
        """SQLAlchemy misses some keywords, so every name is quoted where that is harmless."""
        quote = None if self.connection.dialect.requires_name_normalize else True
        columns = [sa.Column(one.name, _sql_type(one.type), quote=quote) for one in fields]
        return sa.Table(
            name.table, sa.MetaData(), *columns, schema=name.schema, quote=quote, quote_schema=quote
        )


def _sql_type(kind: pa.DataType) -> sa.types.TypeEngine[Any]:
    if pa.types.is_decimal(kind):
        return sa.Numeric(MOST_DIGITS, kind.scale)
    if pa.types.is_timestamp(kind):
        return sa.DateTime(timezone=kind.tz is not None)
    plain: dict[pa.DataType, sa.types.TypeEngine[Any]] = {
        pa.bool_(): sa.Boolean(),
        pa.int64(): sa.BigInteger(),
        pa.float64(): sa.Double(),
        pa.date32(): sa.Date(),
        pa.binary(): sa.LargeBinary(),
    }
    return plain.get(kind, sa.UnicodeText())


def _arrow_type(kind: Any) -> pa.DataType:
    if isinstance(kind, sa.Float):
        return pa.float64()
    with suppress(NotImplementedError):
        if kind.python_type is Decimal:
            return pa.decimal128(MOST_DIGITS, MOST_DIGITS if kind.scale is None else kind.scale)
        return _ARROW_TYPES.get(kind.python_type, pa.string())
    return pa.string()
