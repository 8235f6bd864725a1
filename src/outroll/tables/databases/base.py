"""What outroll asks of a database, whichever engine it is."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple

import pyarrow as pa

from outroll.tables.databases.address import Address

Batches = Generator[pa.Table, None, None]
_MOST_ROWS = 1 << 16


class Name(NamedTuple):
    """Of a table or a view. The database's default schema is None."""

    table: str
    schema: str | None = None

    def __str__(self) -> str:
        return f"{self.schema}.{self.table}" if self.schema else self.table


class Existing(NamedTuple):
    """A table that is in the place of an output."""

    columns: dict[str, pa.DataType]
    # What `create` was given, where the engine keeps it. A copy of the table has none.
    marks: list[str]
    is_referred_to: bool


class StartOver(Exception):
    """A quick way to read has met rows that it cannot give exactly. Ask again, for another way."""


class Database(ABC):
    """An open connection. Unless it is opened as `writable`, it changes nothing."""

    # Whether a transaction that fails also takes back CREATE and DROP.
    undoes_definitions = True

    def __init__(self, address: Address, writable: bool = False) -> None:
        self.address, self.writable = address, writable

    @property
    @abstractmethod
    def errors(self) -> tuple[type[Exception], ...]:
        """What its driver raises."""

    @abstractmethod
    def connect(self) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Takes back whatever is not committed."""

    @abstractmethod
    def schemas(self) -> list[str]:
        """Those of the user's, beside the default one."""

    @abstractmethod
    def default_schema(self) -> str | None: ...

    @abstractmethod
    def tables_in(self, schema: str | None) -> list[str]:
        """With the views."""

    @abstractmethod
    def outline(self, name: Name) -> tuple[list[str], int]:
        """A table's columns, and how many rows it has."""

    @abstractmethod
    def read(self, source: Name | str, memory: int | None) -> Batches:
        """A table, or the result of a `single_query`."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[object]: ...

    @abstractmethod
    def existing(self, name: Name) -> Existing: ...

    @abstractmethod
    def create(self, name: Name, schema: pa.Schema, mark: str) -> None: ...

    @abstractmethod
    def drop(self, name: Name) -> None: ...

    @abstractmethod
    def clear(self, name: Name) -> None: ...

    @abstractmethod
    def insert(self, name: Name, batches: Iterable[pa.Table]) -> None: ...

    def tables(self) -> list[Name]:
        schemas = [None, *sorted(self.schemas())]
        return [Name(table, one) for one in schemas for table in sorted(self.tables_in(one))]

    def find(self, typed: str) -> tuple[Name, bool]:
        """What TABLE or SCHEMA.TABLE means, letter case aside, and whether it exists."""
        if table := _meant(typed, self.tables_in(None)):
            return Name(table), True
        before, _, after = typed.partition(".")
        schema = _meant(before, self.schemas()) if after else None
        if schema is None and not (after and _meant(before, [self.default_schema() or ""])):
            return Name(typed), False
        table = _meant(after, self.tables_in(schema))
        return Name(table or after, schema), table is not None


def _meant(typed: str, names: list[str]) -> str | None:
    alike = [name for name in names if name.casefold() == typed.casefold()]
    return typed if typed in alike else alike[0] if len(alike) == 1 else None


def batch_rows(columns: int, cells: int) -> int:
    """So that a batch of a wide table has about that many cells."""
    return max(1, min(_MOST_ROWS, cells // max(columns, 1)))
