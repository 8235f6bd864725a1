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
