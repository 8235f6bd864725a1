"""Settles values that read two ways, such as 1.234 and 01/02/2024, or refuses them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.places import Locator
from outroll.tables.cells.spelling.interpretation import Interpretation
from outroll.tables.cells.spelling.patterns import Leaning, leaning_of_dates, leaning_of_numbers

# Marks an Arrow table, and so a Parquet file, whose text columns have decimal commas.
DECIMAL_COMMAS = b"outroll.decimal_commas"
# And one that came from a text file, which a CSV output is to resemble.
DELIMITER, BYTE_ORDER_MARK = b"outroll.delimiter", b"outroll.byte_order_mark"
DATE_ORDERS = ("day-first", "month-first")
_ENOUGH_VALUES = 1000


@dataclass
class Convention:
    """One file's answer to one question. Its batches share it, so they cannot read differently."""

    ways: tuple[Message, Message]
    remedy: Message
    # The code of the finding that only a model's memory has settled a column.
    code: str
    leaning: Callable[[NDArray[Any], NDArray[Any]], Leaning | None]
    stated: int | None = None
    _proofs: dict[str, dict[int, Message]] = field(default_factory=dict)
    _applied: dict[str, tuple[int, Message]] = field(default_factory=dict)
    # For the columns that only `usual` has settled: their distinct values, read both ways.
    _assumed: dict[str, dict[Any, Any]] = field(default_factory=dict)

    def remembered(self, column: str) -> Finding | None:
        if column not in self._assumed:
            return None
        return Finding(self.code, **self._about(column, self._applied[column][0]))

    def way_of(self, column: str) -> int | None:
        if column in self._applied:
            return self._applied[column][0]
        proofs = self._proofs.get(column, {})
        return next(iter(proofs)) if len(proofs) == 1 else self.stated

    def settle(
        self,
        column: str,
        reading: Interpretation,
        cell: Locator,
        from_other_columns: Callable[[], int | None],
        usual: int | None = None,
    ) -> NDArray[Any]:
        """The column's values. `cell` describes a row's value and place, for messages."""
        proofs = self._proofs.setdefault(column, {})
        for way, row in reading.proofs.items():
            proofs.setdefault(way, cell(row))
        if self.stated is not None and 1 - self.stated in proofs:
            about = self._about(column, self.stated)
            raise InputError("against-notation", cell=proofs[1 - self.stated], **about)
        if reading.doubtful is not None and column not in self._applied:
            chosen = self.stated
            if chosen is None:
                chosen = next(iter(proofs)) if proofs else from_other_columns()
            if chosen is None and usual is not None:
                chosen, self._assumed[column] = usual, {}
            if chosen is None:
                raise InputError(
                    "ambiguous-cell", cell=cell(reading.doubtful), **self._about(column)
                )
            self._applied[column] = chosen, cell(reading.doubtful)
        if column not in self._applied:
            return reading.values
        way, doubtful = self._applied[column]
        if 1 - way in proofs:
            about = self._about(column, way) | {"cell": doubtful}
            if way in proofs:
                about |= {"first_cell": proofs[0], "second_cell": proofs[1], "remedy": None}
                raise InputError("ambiguous-cell.mixed", **about)
            raise InputError("ambiguous-cell.contradicted", **about, other_cell=proofs[1 - way])
        if way in proofs:
            self._assumed.pop(column, None)
        if column in self._assumed:
            self._check_pattern(column, reading)
        return reading.other_values if way and reading.other_values is not None else reading.values

    def _check_pattern(self, column: str, reading: Interpretation) -> None:
        """Refuses where the values so far make better sense the other way."""
        seen, (way, doubtful) = self._assumed[column], self._applied[column]
        other = reading.values if reading.other_values is None else reading.other_values
        if len(seen) < _ENOUGH_VALUES:
            pairs = np.stack([reading.values, other], axis=1)[~np.isnan(other)]
            if pairs.dtype.kind == "M":
                pairs = pairs.astype("M8[D]")
            firsts = np.sort(np.unique(pairs[:, 0], return_index=True)[1])
            seen.update(pairs[firsts[:_ENOUGH_VALUES]])
        leaning = self.leaning(np.array(list(seen)), np.array(list(seen.values())))
        if leaning is not None and leaning.way != way:
            about = self._about(column, way) | {"cell": doubtful, "pattern": leaning.pattern}
            raise InputError("ambiguous-cell.unlike-training", **about)

    def _about(self, column: str, way: int = 0) -> dict[str, Any]:
        """The fields of a message on a column that was taken as written in that way."""
        first, second = self.ways
        ways = {
            "first": first,
            "second": second,
            "way": self.ways[way],
            "other": self.ways[1 - way],
        }
        return {"column": column, "remedy": self.remedy, **ways}


@dataclass
class Conventions:
    decimal: Convention
    date_order: Convention
    point_is_usual: bool
    """Whether 1.234 is a fraction unless something speaks against it."""
    is_json: bool = False
    has_commas: bool | None = None
    layout: dict[bytes, bytes] = field(default_factory=dict)
    """A text file's DELIMITER and BYTE_ORDER_MARK."""
    numeric: dict[str, bool] = field(default_factory=dict)
    """Whether a column holds numbers, so that NA in it is missing rather than a category."""


def new_conventions(
    decimal: str | None, dates: str | None = None, *, point_is_usual: bool = True
) -> Conventions:
    return Conventions(
        Convention(
            (Message("notation.point"), Message("notation.comma")),
            Message("state-notation.decimal"),
            "decimal-assumed",
            leaning_of_numbers,
            None if decimal is None else ".,".index(decimal),
        ),
        Convention(
            (Message("notation.day-first"), Message("notation.month-first")),
            Message("state-notation.dates"),
            "dates-assumed",
            leaning_of_dates,
            None if dates is None else DATE_ORDERS.index(dates),
        ),
        point_is_usual,
    )
