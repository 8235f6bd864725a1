"""PostgreSQL. With psycopg, rows travel by COPY, and Arrow parses them."""

import re
import select
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import sqlalchemy as sa

from outroll.messages.errors import InputError
from outroll.tables.cells import arrow
from outroll.tables.databases.alchemy import AlchemyDatabase
from outroll.tables.databases.base import Batches, Name
from outroll.tables.databases.columns import MOST_DIGITS, UTC_TIME, cast_if_all_fit, durations
from outroll.tables.databases.queries import called_names

_PIECE_BYTES = 4 << 20
# Values in full and as they are parsed here, and a table's rows from its beginning.
_SETTINGS = {
    "client_encoding": "UTF8",
    "datestyle": "ISO",
    "intervalstyle": "postgres",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "standard_conforming_strings": "on",
    "synchronize_seqscans": "off",
}
_VOLATILE = sa.text(
    "SELECT min(proname::text) FROM pg_catalog.pg_proc "
    "WHERE provolatile = 'v' AND proname::text = ANY(:names)"
)
_HARMLESS = {"random", "random_normal", "clock_timestamp", "gen_random_uuid", "system", "bernoulli"}
_REFERRING_KEYS = sa.text(
    "SELECT count(*) FROM pg_catalog.pg_constraint WHERE confrelid = "
    "to_regclass(concat_ws('.', quote_ident(:schema), quote_ident(:table)))"
)
# By the number that PostgreSQL gives each type.
_PARSED = {16: pa.bool_(), 700: pa.float32(), 701: pa.float64()}
_PARSED |= dict.fromkeys((20, 21, 23), pa.int64())
_MOMENTS = {1082: pa.date32(), 1114: pa.timestamp("us"), 1184: UTC_TIME}
_BYTES, _PADDED_TEXT, _INTERVAL, _NUMERIC = 17, 1042, 1186, 1700
_SPAN = re.compile(
    r"(?:(\S+) years? ?)?(?:(\S+) mons? ?)?(?:(\S+) days? ?)?(?:([-+]?)(\d+):(\d+):([\d.]+))?"
)


class Postgres(AlchemyDatabase):
    def connect(self) -> None:
        super().connect()
        for setting, value in _SETTINGS.items():
            self.connection.execute(sa.select(sa.func.set_config(setting, value, True)))

    @property
    def _psycopg(self) -> Any:
        """The driver's own connection, or None under another driver."""
        is_psycopg = self.connection.dialect.driver == "psycopg"
        return self.connection.connection.driver_connection if is_psycopg else None

    def check(self, query: str) -> None:
        """A read-only transaction does not stop dblink, or what acts on the server's files."""
        names = [name for name in called_names(query, "postgresql") if name not in _HARMLESS]
        if name := self.connection.execute(_VOLATILE, {"names": ["", *names]}).scalar():
            raise InputError("not-a-query.function", name=name)

    def read(self, source: Name | str, memory: int | None) -> Batches:
        if self._psycopg is None:
            yield from super().read(source, memory)
            return
        from psycopg import sql

        query: sql.Composed | sql.SQL
        if isinstance(source, Name):
            query = sql.SQL("SELECT * FROM {}").format(_identifier(source))
        else:
            self.check(source)
            query = sql.SQL(source)
        # A cursor takes nothing but one whole SELECT, so that alone can be what COPY is given.
        with self._psycopg.cursor("outroll") as described:
            columns = list(described.execute(query).description or ())
        if not columns:
            return
        copy = sql.SQL("COPY (\n{}\n) TO STDOUT (FORMAT csv)").format(query)
        with self._psycopg.cursor() as cursor, cursor.copy(copy):
            for piece in _pieces(self._psycopg.pgconn):
                yield _parsed(piece, columns)

    def is_referred_to(self, name: Name) -> bool:
        """From any schema."""
        return bool(self.connection.execute(_REFERRING_KEYS, name._asdict()).scalar())

    def clear(self, name: Name) -> None:
        """Without the lock, two runs at once would each leave their rows. Readers are not held."""
        quoted = self.connection.dialect.identifier_preparer.format_table(self.table(name))
        self.connection.exec_driver_sql(f"LOCK TABLE {quoted} IN EXCLUSIVE MODE")
        super().clear(name)

    def insert(self, name: Name, batches: Iterable[pa.Table]) -> None:
        if self._psycopg is None:
            return super().insert(name, batches)
        from psycopg import sql

        for batch in batches:
            columns = sql.SQL(", ").join(map(sql.Identifier, batch.column_names))
            statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv, ENCODING 'UTF8')")
            with (
                self._psycopg.cursor() as cursor,
                cursor.copy(statement.format(_identifier(name), columns)) as copy,
            ):
                copy.write(_as_csv(batch))
        return None


def _identifier(name: Name) -> Any:
    from psycopg import sql

    return sql.Identifier(*filter(None, [name.schema, name.table]))


def _pieces(libpq: Any) -> Iterator[bytearray]:
    """Whole rows. psycopg's own loop takes four times as long."""
    import psycopg

    piece, next_row = bytearray(), libpq.get_copy_data
    while True:
        size, row = next_row(1)
        if size > 0:
            piece += row
        elif size < 0:
            break
        else:
            if len(piece) >= _PIECE_BYTES:
                yield piece
                piece = bytearray()
            select.select([libpq.socket], [], [])  # Here Ctrl-C is heard, and in libpq it is not.
            libpq.consume_input()
    for result in list(iter(libpq.get_result, None)):
        if result.status != psycopg.pq.ExecStatus.COMMAND_OK:
            raise psycopg.OperationalError(result.error_message.decode(errors="replace"))
    if piece:
        yield piece


def _parsed(piece: bytearray, columns: list[Any]) -> pa.Table:
    kinds = {str(n): _PARSED.get(one.type_code, pa.string()) for n, one in enumerate(columns)}
    table = pyarrow.csv.read_csv(
        pa.py_buffer(piece),
        pyarrow.csv.ReadOptions(column_names=list(kinds), block_size=len(piece), use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=kinds,
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    typed = list(map(_typed, table.columns, columns))
    return pa.Table.from_arrays(typed, [one.name for one in columns])


def _typed(cells: pa.ChunkedArray, column: Any) -> arrow.Column:
    kind = column.type_code
    if kind in _MOMENTS:
        return cast_if_all_fit(cells, _MOMENTS[kind])
    if kind == _NUMERIC:
        return _decimals(cells, column.scale)
    if kind == _PADDED_TEXT:
        return pc.utf8_rtrim(cells, " ")
    if kind == _INTERVAL:
        spans = [None if text is None else _SPAN.fullmatch(text) for text in cells.to_pylist()]
        is_read = spans.count(None) == cells.null_count
        return durations([span and _span(span) for span in spans]) if is_read else cells
    if kind == _BYTES:
        return pa.array([text and bytes.fromhex(text[2:]) for text in cells.to_pylist()], "binary")
    return cells


def _decimals(cells: pa.ChunkedArray, scale: int | None) -> arrow.Column:
    """A sum or a mean declares no scale. What no decimal holds, such as NaN, stays text."""
    if scale is None:
        fractions = pc.replace_substring_regex(cells, r"^[^.]*\.?", "")
        scale = pc.max(pc.binary_length(fractions)).as_py() or 0
    whole = pc.max(pc.binary_length(cells)).as_py() or 1
    if not 0 <= scale <= MOST_DIGITS:
        return cells
    return cast_if_all_fit(cells, pa.decimal128(min(whole + scale, MOST_DIGITS), scale))


def _span(parts: re.Match[str]) -> tuple[float, float, float]:
    years, months, days, sign, hours, minutes, seconds = parts.groups("0")
    clock = 3600 * int(hours) + 60 * int(minutes) + float(seconds)
    return 12 * int(years) + int(months), int(days), -clock if sign == "-" else clock


def _as_csv(batch: pa.Table) -> bytes:
    """Arrow quotes every text and no NULL, which is how COPY tells them apart."""
    for place, field in enumerate(batch.schema):
        if pa.types.is_binary(field.type):
            texts = [None if one is None else rf"\x{one.hex()}" for one in batch[place].to_pylist()]
            batch = batch.set_column(place, field.name, arrow.from_texts(texts))
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(batch, sink, pyarrow.csv.WriteOptions(include_header=False))
    return bytes(sink.getvalue())
