"""What a sheet shows otherwise than its values say. fastexcel gives only the values."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from outroll.tables.read.sheets.sheet_xml import column_number

# A row of fewer points, or a column of fewer characters, has no room for anything.
LEAST_HEIGHT, LEAST_WIDTH = 1, 0.3

SUMMING_UP = "SUM|SUBTOTAL|AVERAGE|COUNTA?|MIN|MAX|MEDIAN"
_OVER_A_COLUMN = re.compile(
    rf"({SUMMING_UP})\((?:(?<=SUBTOTAL\()\d+[,;])?([A-Z]+)\d+:\2\d+(?:[,;]\2\d+:\2\d+)*\)"
)
_AROUND_REFERENCES = re.compile(r"^(?:of:)?=?\+?|[$\[\]. ]")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Display:
    """Rows and columns count from 1, as on the screen."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    total_rows: set[int] = field(default_factory=set)
    statistics: dict[int, int] = field(default_factory=dict)
    """For a row, the first column whose formula is that column's average, count or the like."""
    uncalculated: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """For each column, the rows whose formula has no stored value."""
    codes: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By column and row, the text of a number that its format shows as a code."""

    def add_formula(self, formula: str, row: int, column: int) -> None:
        """One across the row, or over another column, is a value like any other."""
        found = _OVER_A_COLUMN.fullmatch(_AROUND_REFERENCES.sub("", formula).upper())
        if found and column_number(found[2].encode()) == column:
            if found[1].startswith("SU"):
                self.total_rows.add(row)
            else:
                self.statistics.setdefault(row, column)
