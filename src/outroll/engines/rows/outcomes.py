"""Scores in one table and outcomes in another: which rows belong together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.text import quoted
from outroll.tables.cells import arrow
from outroll.tables.cells.arrays import LARGEST_EXACT_INTEGER
from outroll.tables.cells.spelling.numbers import without_missing
from outroll.tables.names import looks_like_id, matching
from outroll.tables.table import Table


@dataclass(frozen=True)
class Join:
    """`rows` are those of `table` that have an outcome, and `outcomes` has these in turn."""

    table: Table
    rows: NDArray[np.intp]
    outcomes: Table
    finding: Finding

    def where(self, row: int) -> Message:
        place = self.table.where(int(self.rows[row]))
        return Message("place.joined", place=place, outcome_place=self.outcomes.where(row))


class _Ids(NamedTuple):
    table: Table
    texts: pa.Array

    def describe(self, row: int) -> str:
        text = self.texts[row].as_py()
        return f"{'a blank' if text is None else quoted(text)} in {self.table.where(row)}"


def join_outcomes(table: Table, outcomes: Table, label: str, id_column: str | None) -> Join:
    if id_column is None:
        return _by_position(table, outcomes, label)
    column = table.find(id_column)
    ours, theirs = _ids(table, column), _ids(outcomes, column)
    for ids in (ours, theirs):
        _refuse_repeats(ids, column)
    places = arrow.to_numpy(pc.index_in(ours.texts, theirs.texts, skip_nulls=True), -1)
    rows = np.flatnonzero(places >= 0)
    if not len(rows):
        raise InputError(
            f"No {quoted(column)} is in both {table.name} and {outcomes.name}: they begin with "
            f"{ours.describe(0)} and {theirs.describe(0)}. Write the IDs alike, or name another "
            "column with --id."
        )
    unused = np.ones(len(outcomes), bool)
    unused[places[rows]] = False
    message = (
        f"{_source(outcomes, label)}, joined by {quoted(column)}: {len(rows):,} matched. "
        f"{_unmatched(ours, places < 0, 'an outcome')} {_unmatched(theirs, unused, 'a score')}"
    )
    return Join(table, rows, outcomes.take(places[rows]), Finding("outcomes-joined", message))


def _by_position(table: Table, outcomes: Table, label: str) -> Join:
    if len(table) != len(outcomes):
        raise InputError(
            f"{table.name} has {len(table):,} rows and {outcomes.name} has {len(outcomes):,}, so "
            "--outcomes cannot join them by position. Name a column that both have with --id."
        )
    labels = matching(label, table.columns)
    for column in table.columns:
        namesakes = matching(column, outcomes.columns)
        if column not in labels and len(namesakes) == 1:
            _refuse_another_order(_ids(table, column), _ids(outcomes, column), column, True)
        elif looks_like_id(column):
            for other in outcomes.columns:
                _refuse_another_order(_ids(table, column), _ids(outcomes, other), column, False)
    message = (
        f"{_source(outcomes, label)}, joined by position: both have {len(table):,} rows. That is "
        "right only if they are in the same order; --id joins by a column."
    )
    return Join(table, np.arange(len(table)), outcomes, Finding("outcomes-joined", message))


def _source(outcomes: Table, label: str) -> str:
    return f"{quoted(outcomes.find(label))} is taken from {outcomes.name}"


def _ids(table: Table, column: str) -> _Ids:
    """As text, so that 17, 17.0 and "17" meet. Letter case and leading zeros count."""
    cells = table.as_typed(column)
    if pa.types.is_floating(cells.type):  # As text, a long one would have an exponent.
        numbers = arrow.to_numpy(cells, np.nan)
        is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < LARGEST_EXACT_INTEGER)
        if (is_whole | np.isnan(numbers)).all():
            cells = arrow.only(cells, is_whole).cast(pa.int64())
    texts = without_missing(arrow.as_text(cells)).cast(pa.large_string())
    texts = pc.replace_substring_regex(texts, r"^(-?\d+)\.0$", r"\1")
    return _Ids(table, arrow.in_one_piece(texts))


def _refuse_repeats(ids: _Ids, column: str) -> None:
    firsts = arrow.to_numpy(pc.index_in(ids.texts, ids.texts, skip_nulls=True), -1)
    repeats = np.flatnonzero((firsts >= 0) & (firsts != np.arange(len(firsts))))
    if len(repeats):
        row = int(repeats[0])
        raise InputError(
            f"{quoted(column)} is repeated: {ids.describe(int(firsts[row]))} is also in "
            f"{ids.table.where(row)}, so --outcomes cannot tell which rows belong together. "
            "Keep one row for each ID, or name another column with --id."
        )


def _refuse_another_order(ours: _Ids, theirs: _Ids, column: str, are_namesakes: bool) -> None:
    """A column that both tables have, under any name, shows whether their rows line up."""
    ours, theirs = (
        ids._replace(texts=pc.replace_substring_regex(ids.texts, r"^0+(\d+)$", r"\1"))
        for ids in (ours, theirs)
    )
    if ours.texts.equals(theirs.texts):
        return
    if (are_namesakes and looks_like_id(column)) or ours.texts.sort().equals(theirs.texts.sort()):
        same = arrow.to_numpy(pc.equal(ours.texts, theirs.texts), False)
        blank = arrow.to_numpy(pc.and_(ours.texts.is_null(), theirs.texts.is_null()))
        row = int((same | blank).argmin())
        raise InputError(
            f"The rows do not line up for --outcomes: {quoted(column)} has {ours.describe(row)} "
            f"but {theirs.describe(row)}. Join them with --id and a column that names each row, "
            "headed and written alike in both, or remove that column from one table if it means "
            "something else there."
        )


def _unmatched(ids: _Ids, is_unmatched: NDArray[np.bool_], lacking: str) -> str:
    count = int(np.count_nonzero(is_unmatched))
    if not count:
        return f"Every row of {ids.table.name} has {lacking}."
    return (
        f"Left out for lack of {lacking}: {count:,} of the {len(is_unmatched):,} rows of "
        f"{ids.table.name}, first {ids.describe(int(is_unmatched.argmax()))}."
    )
