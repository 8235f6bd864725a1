"""A positive class that is a comparison, such as ">=7"."""

import math
import re
from dataclasses import dataclass

import numpy as np

from outroll.messages.errors import InputError
from outroll.tables.cells.categories import category_name
from outroll.tables.labels.labels import Classes, Labels
from outroll.tables.table import Table

# Each sign's test, and the sign of the other class.
_SIGNS = {
    ">=": (np.greater_equal, "<"),
    ">": (np.greater, "<="),
    "<=": (np.less_equal, ">"),
    "<": (np.less, ">="),
    "=": (np.equal, "!="),
    "!=": (np.not_equal, "="),
}
_OTHER_SPELLINGS = {"≥": ">=", "≤": "<=", "==": "=", "<>": "!=", "≠": "!="}
_WRITTEN = re.compile(r"\s*([<>=!]=|<>|[<>=≥≤≠])\s*(\S.*?)\s*")


@dataclass(frozen=True)
class Comparison:
    sign: str
    limit: float

    @staticmethod
    def parse(positive: object) -> "Comparison | None":
        if not isinstance(positive, str) or not (found := _WRITTEN.fullmatch(positive)):
            return None
        from outroll.tables.cells.spelling.numbers import read_number

        limit = next(filter(math.isfinite, read_number(found[2])), None)
        sign = _OTHER_SPELLINGS.get(found[1], found[1])
        return None if limit is None else Comparison(sign, limit)

    @property
    def classes(self) -> Classes:
        limit = category_name(self.limit)
        return Classes(self.sign + limit, _SIGNS[self.sign][1] + limit)

    def mark(self, table: Table, column: str) -> Labels:
        import pyarrow as pa

        try:
            values, limit = table.numbers(column), self.limit
        except InputError as error:
            if error.code != "stray-cell":
                raise
            raise error.within("not-comparable", name=self.classes.positive, switch=True) from None
        # A 7.1 that is stored in 32 bits lies under the 7.1 that the user typed.
        if pa.types.is_float32(table.cells(column).type):
            limit = float(np.float32(limit))
        missing = np.isnan(values)
        is_positive = _SIGNS[self.sign][0](values, limit) & ~missing
        return Labels(is_positive, missing if missing.any() else None, self.classes)
