"""Scores that are ordered words. They count 1, 2, 3 and so on, from the lowest up."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.text import listed, quoted
from outroll.tables.cells.arrays import as_numbers
from outroll.tables.cells.categories import category_key, category_name
from outroll.tables.labels.labels import says_nothing
from outroll.tables.read.reading import open_table
from outroll.tables.table import Table

Order = str | Iterable[str] | Mapping[str, Iterable[object]] | None


@dataclass(frozen=True)
class Levels:
    words: tuple[str, ...]
    # Whether they are those of an ordered categorical, and not of --order.
    is_stored: bool = False

    def ranks(self, table: Table, column: str) -> NDArray[np.float64]:
        rank_of = {category_key(word): rank for rank, word in enumerate(self.words, 1)}
        if self.is_stored:
            for words in _dictionaries(table, column):
                ranks = [rank_of[key] for key in map(category_key, words) if key in rank_of]
                if ranks != sorted(ranks):
                    raise InputError(
                        f"The parts of {table.name} order the words of {quoted(column)} "
                        f"differently. {_state_the_order(column)}"
                    )
        cells = table.typed_categories(column)
        for code, name in enumerate(cells.names):
            if category_key(name) not in rank_of and not says_nothing(name):
                where = table.where(int((cells.codes == code).argmax()))
                raise InputError(
                    f"{quoted(column)} has {quoted(name)} in {where}, which is not among "
                    f"{listed(self.words)}. {_state_the_order(column)}"
                )
        of_code = [rank_of.get(category_key(name), np.nan) for name in cells.names]
        return np.array([*of_code, np.nan])[cells.codes]

    def finding(self, column: str) -> Finding:
        return Finding(
            "score-converted",
            f"The words of {quoted(column)} count 1 to {len(self.words)}, in this order: "
            f"{listed(self.words)}. Thresholds are on that scale.",
        )


def parse_order(order: Order) -> dict[str, Levels]:
    """Each column's levels, from --order."""
    if isinstance(order, Mapping):
        pairs = list(order.items())
    else:
        texts = [order] if isinstance(order, str) else order or ()
        pairs = [str(text).partition("=")[::2] for text in texts]
    orders = {}
    for column, given in pairs:
        listing = (
            next(csv.reader([given], skipinitialspace=True)) if isinstance(given, str) else given
        )
        words = tuple(map(category_name, listing))
        if len(words) < 2 or "" in words or len(set(map(category_key, words))) < len(words):
            raise InputError(
                f"--order has {listed(words) or 'no words'} for {quoted(column)}. It takes a "
                'column and its words from the lowest up, each once, as in "risk=low,medium,high".'
            )
        if column in orders:
            raise InputError(f"--order names {quoted(column)} twice. Give it one order.")
        orders[str(column)] = Levels(words)
    return orders


def stored_levels(table: Table, column: str) -> Levels | None:
    """Those of an ordered categorical, unless they are numbers, which speak for themselves."""
    from outroll.tables.cells.spelling.numbers import is_number

    if not getattr(table.cells(column).type, "ordered", False):
        return None
    longest = max(_dictionaries(table, column), key=len)
    words = tuple(map(category_name, longest))
    if all(says_nothing(word) or is_number(word) for word in words):
        return None
    return Levels(words, is_stored=True)


def array_scores(
    values: Any, name: str, title: str, levels: Levels | None = None
) -> tuple[NDArray[Any], list[Finding]]:
    """Scores given in Python: numbers, an ordered categorical, or words with their `levels`."""
    kind = getattr(values, "dtype", getattr(values, "type", None))
    if levels is None and not (getattr(kind, "ordered", False) or type(kind).__name__ == "Enum"):
        return as_numbers(values, title), []
    table = open_table({name: values})
    (column,) = table.columns
    if (levels := levels or stored_levels(table, column)) is None:
        return as_numbers(values, title), []
    return levels.ranks(table, column), [levels.finding(name)]


def _dictionaries(table: Table, column: str) -> list[list[str]]:
    chunks = table.cells(column).chunks
    return [chunk.dictionary.to_pylist() for chunk in chunks if hasattr(chunk, "dictionary")]


def _state_the_order(column: str) -> str:
    return f'List all its words from the lowest up: --order "{column}=low,high".'
