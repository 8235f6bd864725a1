"""Scores in one table and outcomes in another: which rows belong together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.places import cell_in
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

    def describe(self, row: int) -> Message:
        text, place = self.texts[row].as_py(), self.table.where(row)
        return Message("blank-id", place=place) if text is None else cell_in(text, place)


def join_outcomes(table: Table, outcomes: Table, label: str, id_column: str | None) -> Join:
    if id_column is None:
        return _by_position(table, outcomes, label)
    column = table.find(id_column)
    ours, theirs = _ids(table, column), _ids(outcomes, column)
    for ids in (ours, theirs):
        _refuse_repeats(ids, column)
    places, lacks_zeros = _places(ours.texts, theirs.texts)
    rows = np.flatnonzero(places >= 0)
    if not len(rows):
        raise InputError(
            "no-id-matches",
            column=column,
            file=table.name,
            outcomes_file=outcomes.name,
            first=ours.describe(0),
            first_outcome=theirs.describe(0),
        )
    unused = np.ones(len(outcomes), bool)
    unused[places[rows]] = False
    finding = Finding(
        "outcomes-joined.by-id",
        column=outcomes.find(label),
        outcomes_file=outcomes.name,
        id_column=column,
        matched=len(rows),
        of_scores=_unmatched(ours, places < 0, are_scores=True),
        of_outcomes=_unmatched(theirs, unused, are_scores=False),
    )
    if lacks_zeros:
        finding = finding.within("outcomes-joined.zeros")
    return Join(table, rows, outcomes.take(places[rows]), finding)


def _places(ours: pa.Array, theirs: pa.Array) -> tuple[NDArray[np.intp], bool]:
    """Where each ID is among `theirs`, or −1; and whether leading zeros had to be passed over.

    A spreadsheet drops them from all IDs of a table. That does no harm if no two become alike.
    """

    def found(ours: pa.Array, theirs: pa.Array) -> NDArray[np.intp]:
        return arrow.to_numpy(pc.index_in(ours, theirs, skip_nulls=True), -1)

    places = found(ours, theirs)
    if (places >= 0).all():
        return places, False
    bare = [_without_zeros(texts) for texts in (ours, theirs)]
    if bare[0].equals(ours) == bare[1].equals(theirs):
        return places, False
    if any(pc.count_distinct(texts).as_py() < len(texts) - texts.null_count for texts in bare):
        return places, False
    more = found(*bare)
    return more, not np.array_equal(more, places)


def _without_zeros(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"^0+(\d+)$", r"\1")


def _by_position(table: Table, outcomes: Table, label: str) -> Join:
    if len(table) != len(outcomes):
        raise InputError(
            "unequal-tables",
            file=table.name,
            rows=len(table),
            outcomes_file=outcomes.name,
            outcome_rows=len(outcomes),
        )
    labels = matching(label, table.columns)
    for column in table.columns:
        namesakes = matching(column, outcomes.columns)
        if column not in labels and len(namesakes) == 1:
            _refuse_another_order(_ids(table, column), _ids(outcomes, column), column, True)
        elif looks_like_id(column):
            for other in outcomes.columns:
                _refuse_another_order(_ids(table, column), _ids(outcomes, other), column, False)
    finding = Finding(
        "outcomes-joined.by-position",
        column=outcomes.find(label),
        outcomes_file=outcomes.name,
        rows=len(table),
    )
    return Join(table, np.arange(len(table)), outcomes, finding)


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
        first, place = ids.describe(int(firsts[row])), ids.table.where(row)
        raise InputError("repeated-id", column=column, first=first, second_place=place)


def _refuse_another_order(ours: _Ids, theirs: _Ids, column: str, are_namesakes: bool) -> None:
    """A column that both tables have, under any name, shows whether their rows line up."""
    ours, theirs = (ids._replace(texts=_without_zeros(ids.texts)) for ids in (ours, theirs))
    if ours.texts.equals(theirs.texts):
        return
    if (are_namesakes and looks_like_id(column)) or ours.texts.sort().equals(theirs.texts.sort()):
        same = arrow.to_numpy(pc.equal(ours.texts, theirs.texts), False)
        blank = arrow.to_numpy(pc.and_(ours.texts.is_null(), theirs.texts.is_null()))
        row = int((same | blank).argmin())
        raise InputError(
            "rows-out-of-line", column=column, ours=ours.describe(row), theirs=theirs.describe(row)
        )


def _unmatched(ids: _Ids, is_unmatched: NDArray[np.bool_], *, are_scores: bool) -> Message:
    if not is_unmatched.any():
        return Message("outcomes-joined.all-matched", file=ids.table.name, are_scores=are_scores)
    return Message(
        "outcomes-joined.unmatched",
        are_scores=are_scores,
        unmatched=np.count_nonzero(is_unmatched),
        rows=len(is_unmatched),
        file=ids.table.name,
        first=ids.describe(int(is_unmatched.argmax())),
    )
