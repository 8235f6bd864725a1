"""A table as outroll reads it: its sheets, its first rows, and each column's kind and spread."""

from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.model.features import DurationFeature, NumberFeature, read_seconds
from outroll.tables.cells.categories import is_missing_word
from outroll.tables.options import ReadOptions
from outroll.tables.read.files import File
from outroll.tables.read.reading import estimate_rows, fetched, open_table, read_batches
from outroll.tables.read.sheets.workbook import Sheet, tables_in
from outroll.tables.table import Table

FIRST_ROWS, MOST_ANSWERS = 6, 30
# A larger file is judged by its first rows, so that the screen comes at once.
_WHOLE_BYTES, _HEAD_ROWS, _HEAD_MEMORY = 10_000_000, 20_000, 160_000_000
_BARS = 16


@dataclass(frozen=True)
class Column:
    name: str
    kind: str = "text"
    gaps: int = 0
    # How many different answers it has, and the commonest with their rows.
    distinct: int = 0
    answers: dict[str, int] = field(default_factory=dict)
    # For an amount, a date or a time: its lowest and highest value.
    ends: tuple[str, str] | None = None
    bars: list[int] = field(default_factory=list)
    problem: Message | None = None


@dataclass(frozen=True)
class Preview:
    rows: int
    is_whole: bool
    # Of a file that was not read whole, where its size tells.
    estimated_rows: int | None
    # Of the columns that the sheet does not hide.
    first_cells: dict[str, list[str | None]]
    columns: dict[str, Column]
    findings: list[Finding]


@lru_cache(8)
def sheets_of(name: str, path: Path, reading: ReadOptions) -> dict[str, Sheet]:
    """A database's tables, or the sheets that hold one if the file is a workbook with several."""
    file = File(name, path)
    if file.format() == "database":
        return _tables_of(file)
    if file.format() != "workbook":
        return {}
    tables = tables_in(file, reading)
    return tables if len(tables) > 1 else {}


def _tables_of(file: File) -> dict[str, Sheet]:
    from outroll.tables.read.extracts import database_in

    found = {}
    with database_in(file) as database:
        for name in database.tables():
            with suppress(*database.errors):  # A view may rest on what is not in the file.
                found[str(name)] = Sheet(*database.outline(name))
    return found


@lru_cache(1)
def head_of(name: str, path: Path, reading: ReadOptions) -> tuple[Table, bool]:
    """The rows that a preview goes by, and whether they are all."""
    file = File(name, path)
    is_small = file.size() <= _WHOLE_BYTES and not file.is_packed()
    if file.format() == "database":
        rows = fetched([file], reading.selection, most_rows=None if is_small else _HEAD_ROWS)
        table = open_table(rows, replace(reading, table=None, query=None))
        return table, is_small or len(table) <= _HEAD_ROWS
    if is_small or file.format() in ("workbook", "statistical"):
        return open_table([file], reading), True
    batches: Any = read_batches([file], reading, rows=_HEAD_ROWS, memory=_HEAD_MEMORY)
    with closing(batches):
        return next(batches), next(batches, None) is None


@lru_cache(8)
def preview_of(name: str, path: Path, reading: ReadOptions) -> Preview:
    table, is_whole = head_of(name, path, reading)
    first, hidden = table.take(slice(FIRST_ROWS)), table.hidden_columns
    return Preview(
        len(table),
        is_whole,
        None if is_whole else estimate_rows([File(name, path)], reading),
        {column: first.few_texts(column) for column in table.columns if column not in hidden},
        {column: _column(table, column) for column in table.columns},
        table.findings,
    )


def _column(table: Table, name: str) -> Column:
    try:
        kind = table.kind(name)
        if kind == "date":
            values = read_seconds(table, name)
        elif kind != "text":
            values = table.numbers(name) if kind == "number" else table.durations(name)
        categories = table.categories(name)
    except InputError as error:
        return Column(name, problem=error.reason)
    counts = np.bincount(categories.codes + 1, minlength=len(categories.names) + 1)[1:]
    commonest = np.argsort(-counts, kind="stable")[:MOST_ANSWERS]
    answers = {categories.names[code]: int(counts[code]) for code in commonest}
    distinct = len(counts)
    if distinct > 2:  # As for a label: beside two answers, "NA" is none.
        blank = [answer for answer in answers if is_missing_word(answer)]
        distinct -= len(blank)
        answers = {answer: rows for answer, rows in answers.items() if answer not in blank}
    if kind == "text":
        gaps, bars = int((categories.codes < 0).sum()), counts[commonest[:_BARS]].tolist()
        return Column(name, kind, gaps, distinct, answers, None, bars)
    present = values[np.isfinite(values)]
    if not len(present):
        return Column(name, kind, len(table))
    ends = _shown(kind, float(present.min())), _shown(kind, float(present.max()))
    return Column(name, kind, len(table) - len(present), distinct, answers, ends, _bars(present))


def _shown(kind: str, value: float) -> str:
    if kind == "date":
        return str(np.datetime64(int(value), "s").astype("datetime64[D]"))
    feature = NumberFeature if kind == "number" else DurationFeature
    return feature("", value, value, None).shown_in_full(value)


def _bars(values: np.ndarray) -> list[int]:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _BARS:
        return list(counts.tolist())
    halves = values / 2  # whose range cannot overflow
    places = (halves - halves.min()) / np.ptp(halves) * _BARS
    return list(np.bincount(np.minimum(places.astype(np.intp), _BARS - 1)).tolist())
