"""What the user may say about a file, where the file alone does not settle it."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from outroll.messages.errors import Finding, InputError
from outroll.tables.cells.categories import category_name
from outroll.tables.cells.spelling.conventions import DATE_ORDERS
from outroll.tables.names import find_column

Missing = str | float | Iterable[str | float] | None

_CHOICES = {"decimal": (".", ","), "dates": DATE_ORDERS, "hidden": ("skip", "include")}
_NAMED_DELIMITERS = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
}


class Batching(NamedTuple):
    """The columns that are wanted (None for all), and the most rows and bytes of a batch."""

    columns: Sequence[str] | None
    rows: int
    size: int

    def chosen(self, names: list[str], source: str, findings: Sequence[Finding] = ()) -> list[str]:
        found = (find_column(column, names, source, findings) for column in self.columns or ())
        return list(dict.fromkeys(found)) or names


@dataclass(frozen=True)
class Selection:
    """Which rows of a database. A verb's second table has a `role`, such as "test"."""

    table: str | None = None
    query: str | None = None
    role: str = ""

    def __post_init__(self) -> None:
        if self.table is not None and self.query is not None:
            other = self._option("query")
            raise InputError("table-and-query", option=self.option, other_option=other)
        if not isinstance(given := self.query if self.table is None else self.table, str | None):
            raise InputError("not-text-option", option=self.option, type_word=type(given).__name__)

    def __bool__(self) -> bool:
        return self.table is not None or self.query is not None

    @property
    def option(self) -> str:
        """The one that was given."""
        return self._option("query" if self.table is None else "table")

    def _option(self, name: str) -> str:
        return f"{self.role}_{name}" if self.role else name


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    no_header: bool = False
    # Given as `Missing`, and kept as a tuple of texts.
    missing: Any = ()
    dates: str | None = None
    hidden: str | None = None
    table: str | None = None
    query: str | None = None

    @property
    def selection(self) -> Selection:
        return Selection(self.table, self.query)

    def __post_init__(self) -> None:
        object.__setattr__(self, "missing", _missing_codes(self.missing))
        if self.delimiter is not None:
            delimiter = _NAMED_DELIMITERS.get(self.delimiter.lower(), self.delimiter)
            if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
                raise _refusal("delimiter", self.delimiter)
            object.__setattr__(self, "delimiter", delimiter)
        for option, choices in _CHOICES.items():
            if getattr(self, option) not in (None, *choices):
                raise _refusal(option, getattr(self, option))
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise _refusal("encoding", self.encoding) from None


def _refusal(option: str, given: Any) -> InputError:
    return InputError(f"bad-value.{option}", option=option, word=f"{given!r:.60}")


def _missing_codes(given: Missing) -> tuple[str, ...]:
    if given is None:
        return ()
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if isinstance(given, Mapping) or not all(isinstance(v, str | numbers.Real) for v in values):
        raise _refusal("missing", given)
    texts = (v.strip() if isinstance(v, str) else category_name(v) for v in values)
    return tuple(dict.fromkeys(texts))
