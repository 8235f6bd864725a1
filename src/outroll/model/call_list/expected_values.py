"""What acting on each row is expected to earn."""

import numpy as np

from outroll.messages.errors import InputError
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
    try:
        table.find(column)
    except InputError as error:
        raise error.within("value-column-absent", values_name=str(values)) from None
    amounts = table.numbers(column)
    if (row := first_row(~(np.abs(amounts) < LARGEST))) is not None:
        raise InputError(
            "no-expected-value",
            column=table.find(column),
            is_empty=np.isnan(amounts[row]),
            place=table.where(row),
            values_name=str(values),
        )
    return amounts
