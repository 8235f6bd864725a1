"""What the user asks of a list: how long it is, what it carries, and what its rows are worth."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from outroll.messages.currency import currency_unit
from outroll.messages.errors import InputError
from outroll.model.trained import TrainedModel, threshold_for
from outroll.stats.money.cell_values import CellValues
from outroll.tables.names import matching
from outroll.tables.table import Table
from outroll.tables.write.writing import AnyPath, is_workbook

# As `top`, the rows that reach the threshold.
FLAGGED = "flagged"


@dataclass(frozen=True)
class ListOptions:
    threshold: float
    top: int | Fraction | None  # a number of rows, or a share of them
    columns: tuple[str, ...] | None
    reasons: int | None
    values: CellValues | None
    anyway: bool = False
    control: Fraction | None = None
    seed: int = 0
    only_flagged: bool = False  # then `top` is all of those
    currency: str = ""
    # What the caller knows besides, for a workbook to warn of first.
    cautions: tuple[str, ...] = ()
    # False where the caller has already told how these customers differ from those in training.
    compares_customers: bool = True

    @staticmethod
    def parse(
        model: TrainedModel,
        threshold: float | str | None = None,
        top: int | str | None = None,
        columns: str | Iterable[str] | None = None,
        reasons: int | None = None,
        value: str | Mapping[str, Any] | None = None,
        earns: float | str | None = None,
        costs: float | str | None = None,
        anyway: bool = False,
        control: str | float | None = None,
        seed: int = 0,
        currency: str | None = None,
        out: AnyPath | None = None,
    ) -> "ListOptions":
        stated = CellValues.stated(value, earns, costs)
        if stated is not None and stated.has_arrays:
            raise InputError("array-in-list-value")
        if currency is not None and (out is None or not is_workbook(out)):
            raise InputError("currency-without-workbook")
        only_flagged = isinstance(top, str) and top.strip().lower() == FLAGGED
        top = "100%" if only_flagged else top
        return ListOptions(
            threshold_for(model, threshold),
            None if top is None else _top(top),
            None if columns is None else _columns(columns),
            reasons,
            stated or model._values,
            anyway,
            None if control is None else _control(control),
            seed,
            only_flagged,
            currency_unit(model.settings.get("currency") if currency is None else currency),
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
    if text.endswith("%") and 0 < (share := _share(text)) <= 1:
        return share
    raise InputError("bad-top", name=str(given))


def _control(given: Any) -> Fraction:
    if not 0 < (share := _share(str(given).strip())) < 1:
        raise InputError("bad-control", name=str(given))
    return share


def _share(text: str) -> Fraction:
    """Of 10% or 0.1; and 0 for anything else."""
    parts = re.fullmatch(r"([0-9]*[.,]?[0-9]{1,30})\s*(%?)", text)
    return Fraction(parts[1].replace(",", ".")) / (100 if parts[2] else 1) if parts else Fraction()


def _columns(given: Any) -> tuple[str, ...]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    names = tuple(map(str, given if is_many else [given]))
    if not names or not all(name.strip(" ,") for name in names):
        raise InputError("no-columns-named")
    return names
