"""What acting on each row is expected to earn."""

import numpy as np

from outroll.messages.errors import InputError
from outroll.messages.text import quoted
from outroll.model.features import Floats
from outroll.stats.money.cell_values import LARGEST, CellValues
from outroll.tables.cells.spelling.interpretation import first_row
from outroll.tables.table import Table


def expected_values(values: CellValues, table: Table, probabilities: Floats) -> Floats:
    return values.expected_gain(probabilities, value_columns(values, table))


def value_columns(values: CellValues, table: Table) -> dict[str, Floats]:
    values.check_unambiguous(table.columns)
    return {column: _amounts(values, table, column) for column in values.columns}


def _amounts(values: CellValues, table: Table, column: str) -> Floats:
    otherwise = "give a --value that does without it"
    try:
        table.find(column)
    except InputError as error:
        raise InputError(
            f"{error} The values {values} need that column: add it, or {otherwise}."
        ) from None
    amounts = table.numbers(column)
    if (row := first_row(~(np.abs(amounts) < LARGEST))) is not None:
        fault = "is empty" if np.isnan(amounts[row]) else "is too large"
        raise InputError(
            f"{quoted(table.find(column))} {fault} in {table.where(row)}, so that row has no "
            f"Expected Value under {values}. Put an amount there, or {otherwise}."
        )
    return amounts
