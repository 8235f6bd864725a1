"""A table that is spelled once. The terminal and the page only lay it out."""

from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # An l for each column of text, and an r for each of numbers.
    align: str
    note: str
