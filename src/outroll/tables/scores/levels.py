"""Scores that are ordered words. They count 1, 2, 3 and so on, from the lowest up."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.tables.cells.arrays import Called, as_numbers
from outroll.tables.cells.categories import category_key, category_name
from outroll.tables.labels.labels import says_nothing
from outroll.tables.read.reading import open_table
from outroll.tables.table import Table

Order = str | Iterable[str] | Mapping[str, Iterable[object]] | None


@dataclass(frozen=True)
class Levels:
    words: tuple[str, ...]
    # Whether they are those of an ordered categorical, and not of the option `order`.
    is_stored: bool = False
    lowest: int = 1

    def ranks(self, table: Table, column: str) -> NDArray[np.float64]:
        rank_of = {category_key(word): rank for rank, word in enumerate(self.words, self.lowest)}
        order = Message("state-order", column=column)
        if self.is_stored:
            for words in _dictionaries(table, column):
                ranks = [rank_of[key] for key in map(category_key, words) if key in rank_of]
                if ranks != sorted(ranks):
                    raise InputError("orders-differ", file=table.name, column=column, order=order)
        cells = table.typed_categories(column)
        for code, name in enumerate(cells.names):
            if category_key(name) not in rank_of and not says_nothing(name):
                where = table.where(int((cells.codes == code).argmax()))
                raise InputError(
                    "unordered-word",
                    column=column,
                    cell=name,
                    place=where,
                    values=self.words,
                    order=order,
                )
        of_code = [rank_of.get(category_key(name), np.nan) for name in cells.names]
        return np.array([*of_code, np.nan])[cells.codes]

    def finding(self, column: str) -> Finding:
        return Finding(
            "score-converted.words", column=column, levels=len(self.words), values=self.words
        )


def parse_order(order: Order) -> dict[str, Levels]:
    """Each column's levels, from the option `order`."""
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
                "bad-order" if words else "bad-order.empty", column=column, names=words
            )
        if column in orders:
            raise InputError("bad-order.twice", column=column)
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
    values: Any, name: str, title: Called, levels: Levels | None = None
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
