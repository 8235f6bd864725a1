"""What the user asks of a list: how long it is, what it carries, and what its rows are worth."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from outroll.messages.errors import InputError
from outroll.model.trained import TrainedModel, threshold_for
from outroll.stats.money.cell_values import CellValues
from outroll.tables.names import matching
from outroll.tables.table import Table


@dataclass(frozen=True)
class ListOptions:
    threshold: float
    top: int | Fraction | None  # a number of rows, or a share of them
    columns: tuple[str, ...] | None
    reasons: int | None
    values: CellValues | None
    anyway: bool = False

    @staticmethod
    def parse(
        model: TrainedModel,
        threshold: float | str | None = None,
        top: int | str | None = None,
        columns: str | Iterable[str] | None = None,
        reasons: int | None = None,
        value: str | Mapping[str, Any] | None = None,
        anyway: bool = False,
    ) -> "ListOptions":
        return ListOptions(
            threshold_for(model, threshold),
            None if top is None else _top(top),
            None if columns is None else _columns(columns),
            reasons,
            model._values if value is None else _values(value),
            anyway,
        )

    def length(self, rows: int) -> int:
        """How many of that many rows the list holds. A share is rounded down, but not to none."""
        if isinstance(self.top, Fraction):
            return max(1, math.floor(self.top * rows))
        return min(rows, self.top or rows)

    def carried(self, table: Table) -> list[str]:
        """The input's columns to write. A comma parts names, unless it is in a column's own."""
        if self.columns is None:
            hidden = table.hidden_columns
            return [column for column in table.columns if column not in hidden]
        names: list[str] = []
        for given in self.columns:
            parts = given.split(",")
            while parts:
                joined = [",".join(parts[:end]) for end in range(len(parts), 0, -1)]
                name = next((one for one in joined if matching(one, table.columns)), parts[0])
                names.append(table.find(name))
                parts = parts[name.count(",") + 1 :]
        return list(dict.fromkeys(names))


def _top(given: Any) -> int | Fraction:
    text = str(given).strip() if isinstance(given, str | numbers.Integral) else ""
    if re.fullmatch(r"\+?[0-9]{1,30}", text) and int(text) >= 1:
        return int(text)
    if percent := re.fullmatch(r"([0-9]*[.,]?[0-9]{1,30})\s*%", text):
        share = Fraction(percent[1].replace(",", ".")) / 100
        if 0 < share <= 1:
            return share
    raise InputError("bad-top", name=given)


def _columns(given: Any) -> tuple[str, ...]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    names = tuple(map(str, given if is_many else [given]))
    if not names or not all(name.strip(" ,") for name in names):
        raise InputError("no-columns-named")
    return names


def _values(given: str | Mapping[str, Any]) -> CellValues:
    values = CellValues.parse(given)
    if values.has_arrays:
        raise InputError("array-in-list-value")
    return values
