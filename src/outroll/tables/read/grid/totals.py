"""Tells rows of totals from cases, among which may be a company that is called Total."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.cells.categories import is_missing_word
from outroll.tables.cells.spelling.numbers import is_number, read_numbers

# Each of the words holds one of the stems.
_STEMS = "(?i)tota|sum|somm|gesamt|ergebnis|result|celkem|razem|итог|合計|小計|合计|小计|集計|汇总"
_WORD = (
    "(?:grand |sub[- ]?|sous-)?(?:totals?|totale|totaal)|sum|summa|suma|somme|result"
    "|(?:zwischen|teil|gesamt)?(?:summe|ergebnis)|(?:ins)?gesamt|celkem|razem|итого?"
    "|合計|小計|合计|小计|集計|汇总"
)
TOTAL_LABEL = rf"(?i)^\s*(?:(?:{_WORD})(?:[ :].{{0,60}})?|.{{1,60}} (?:{_WORD}):?)\s*$"
_ALONE = re.compile(rf"(?i)(?:{_WORD}):?")
_BESIDE_THE_GROUP = re.compile(rf"(?i)^(?:{_WORD})\b[ :]*(?:(?:for|of|für) )?| (?:{_WORD}):?$")
_ALSO_A_NAME = ("total", "sum")
# A saved sheet has its figures as they were shown, so rounded.
_TOLERANCE = 1e-4
# How many groups back a total of totals may reach, unless it is of the whole table.
MOST_GROUPS = 200
_SAMPLE_ROWS = 10
# So many times the largest figure of any case.
HUGE = 1.5
MANY_DIGITS = 100

Mask = NDArray[np.bool_]


class Totals(NamedTuple):
    certain: Mask
    doubtful: Mask
    """They look like totals, but their figures do not bear that out."""


def find_totals(cells: pa.Table, known: Mask) -> Totals:
    """A total has a word that says so, no words of its own beside that, and figures that add up.

    `known` marks the rows that are no cases, whatever they hold.
    """
    certain, doubtful = known.copy(), np.zeros_like(known)
    if not (labels := _labels(cells)):
        return Totals(certain, doubtful)
    # The cases among them must count in the sums, so a first look sorts those out.
    figures = Figures(cells, known, [row for rows in labels.values() for row in rows])
    suspects = {
        row: position
        for (position, _), rows in labels.items()
        if _may_be_totals([_Row(figures, row, position) for row in rows[:_SAMPLE_ROWS]])
        for row in rows
    }
    figures = Figures(cells, known, list(suspects))
    rows = [_Row(figures, row, position) for row, position in suspects.items()]
    rows = [row for row in rows if not row.has_words]
    for row in rows:
        certain[row.index] |= row.adds_up()
    shapes = {row.shape for row in rows if certain[row.index]}
    names = {row.name for row in rows if certain[row.index]}
    for row in rows:
        # The total of a single case has its figures.
        is_another = row.name in names and row.repeats_a_neighbour
        if row.shape in shapes and (row.has_gap or row.names_a_group or is_another):
            certain[row.index] = True
        doubtful[row.index] = not certain[row.index] and row.signs > 1
    return Totals(certain, doubtful)


def _may_be_totals(rows: list["_Row"]) -> bool:
    """Of rows with the same label. One that comes back may be a value such as "Total loss"."""
    rows_of_figures = [row for row in rows if not row.has_words]
    if len(rows) > 2 and not _ALONE.fullmatch(rows[0].name):
        return 2 * sum(row.names_a_group or row.adds_up() for row in rows_of_figures) >= len(rows)
    return 2 * sum(row.signs > 0 or row.adds_up() for row in rows_of_figures) >= len(rows)


def is_a_case(cells: pa.Table, label: int) -> bool:
    """Whether the last row, whose cell at `label` says Total, is like the rows above it."""
    last = cells.num_rows - 1
    row = _Row(Figures(cells, np.zeros(last + 1, bool), [last]), last, label)
    if row.name.lower() not in _ALSO_A_NAME or is_number(row.neighbours[0][label]):
        return False
    for position, text in enumerate(row.texts):
        is_word = position != label and _is_word(text)
        if is_word and text in cells.column(position)[:last].unique().to_pylist():
            return True
    is_large = 2 * row.stands_out.sum() > np.count_nonzero(~np.isnan(row.values))
    is_mean = are_close(row.values, row.figures.means).any()
    return not (row.has_gap or is_large or is_mean or row.adds_up())


def _labels(cells: pa.Table) -> dict[tuple[int, str], list[int]]:
    """For each text with a word for a total, by its column's position, the rows that have it."""
    labels = defaultdict(list)
    for position, column in enumerate(cells.itercolumns() if cells.num_columns > 1 else ()):
        if column.null_count < len(column) and any(map(_has_a_stem, column.chunks)):
            rows = np.flatnonzero(arrow.matches(column, TOTAL_LABEL))
            texts = column.take(arrow.from_numpy(rows)).to_pylist()
            # Where it is in more than every other row, it is one of the column's values.
            if 2 * len(rows) <= len(column) + 1:
                for row, text in zip(rows.tolist(), texts, strict=True):
                    labels[position, text].append(row)
    return labels


def _has_a_stem(texts: pa.Array) -> bool:
    """Searches all cells as one text, which is many times quicker than one by one."""
    if not len(texts):
        return False
    _, starts, data = texts.buffers()
    # A slice shares its buffer with the rest of the column, and so with the heading.
    kind = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    first, last = np.frombuffer(starts, kind, texts.offset + len(texts) + 1)[[texts.offset, -1]]
    if first == last or np.frombuffer(data, np.uint8)[first:last].max() < ord("A"):
        return False
    offsets = pa.py_buffer(np.array([first, last], np.int64))
    whole = pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, data])
    return bool(arrow.matches(whole, _STEMS)[0])


def _is_word(text: str) -> bool:
    return not is_missing_word(text) and not is_number(text)


def are_close(values: NDArray[np.float64], others: NDArray[np.float64]) -> Mask:
    return (np.abs(values - others) <= _TOLERANCE * np.abs(values)) & (values != 0)


def figures_of(column: arrow.Column) -> NDArray[np.float64]:
    read = read_numbers(column)
    other = read.other_values if list(read.proofs) == [1] else None
    values = read.values if other is None else other
    return np.where(np.isfinite(values), values, np.nan)


class Figures:
    """The numbers of a table, row by column, and what those of its cases come to."""

    def __init__(self, cells: pa.Table, known: Mask, suspects: list[int]) -> None:
        self.cells, self.is_case = cells, ~known
        self.is_case[suspects] = False
        self.cases = np.flatnonzero(self.is_case)
        # The rows at which a group may begin or end.
        self.ends = np.array([-1, *np.flatnonzero(~self.is_case), len(known)])

    @cached_property
    def values(self) -> NDArray[np.float64]:
        return np.column_stack([figures_of(column) for column in self.cells.itercolumns()])

    @cached_property
    def sums(self) -> NDArray[np.float64]:
        """Of the cases above each row, and at the end of them all."""
        running = np.nancumsum(np.where(self.is_case[:, None], self.values, 0), axis=0)
        return np.vstack([np.zeros(self.cells.num_columns), running])

    @cached_property
    def means(self) -> NDArray[np.float64]:
        """NaN for a constant column, where any case has the mean."""
        of_cases = self.values[self.cases]
        means = self.sums[-1] / np.count_nonzero(~np.isnan(of_cases), axis=0).clip(1)
        return np.where((of_cases == means).any(axis=0), np.nan, means)

    @cached_property
    def largest(self) -> NDArray[np.float64]:
        return np.fmax.reduce(np.abs(self.values[self.cases]), axis=0, initial=0)

    @cached_property
    def always_filled(self) -> Mask:
        columns = (pc.utf8_trim_whitespace(column) for column in self.cells.itercolumns())
        return np.array([arrow.to_numpy(pc.binary_length(c))[self.cases].all() for c in columns])

    def texts(self, row: int) -> list[str]:
        return [(column[row].as_py() or "").strip() for column in self.cells.itercolumns()]


class _Row:
    """One that has a word for a total in the column at `label`."""

    def __init__(self, figures: Figures, index: int, label: int) -> None:
        self.figures, self.index, self.label = figures, index, label
        self.texts = figures.texts(index)
        self.name = self.texts[label]
        at = int(figures.cases.searchsorted(index))
        self.neighbours = [figures.texts(row) for row in figures.cases[max(at - 1, 0) : at + 1]]

    @property
    def shape(self) -> tuple[int, tuple[bool, ...]]:
        return self.label, tuple(map(bool, self.texts))

    @property
    def values(self) -> NDArray[np.float64]:
        return self.figures.values[self.index]

    @property
    def has_words(self) -> bool:
        """Other than those of the group that it stands by."""
        return any(
            _is_word(text) and all(text != other[position] for other in self.neighbours)
            for position, text in enumerate(self.texts)
            if position != self.label
        )

    @property
    def has_gap(self) -> bool:
        return bool((self.figures.always_filled & ~np.array(self.shape[1])).any())

    @property
    def names_a_group(self) -> bool:
        group = _BESIDE_THE_GROUP.sub("", self.name).strip()
        return bool(group) and any(group in other for other in self.neighbours)

    @property
    def repeats_a_neighbour(self) -> bool:
        figures = [(at, text) for at, text in enumerate(self.texts) if is_number(text)]
        return any(all(other[at] == text for at, text in figures) for other in self.neighbours)

    @property
    def stands_out(self) -> Mask:
        return np.abs(self.values) > self.figures.largest

    @property
    def signs(self) -> int:
        is_huge = (np.abs(self.values) > HUGE * self.figures.largest).any()
        return self.has_gap + self.names_a_group + bool(is_huge)

    def adds_up(self) -> bool:
        """Whether it sums the cases of one or more groups above it, or below it."""
        ends, sums = self.figures.ends, self.figures.sums
        at = int(ends.searchsorted(self.index))
        near = ends[max(at - MOST_GROUPS, 0) : at + MOST_GROUPS]
        near = np.unique([ends[0], *near, ends[-1]]).clip(0)
        matches = are_close(np.abs(self.values), np.abs(sums[near] - sums[self.index]))
        return any(
            self._is_no_chance(slice(*sorted([near[group], self.index])), matches[group])
            for group in np.flatnonzero(matches.any(axis=1))
        )

    def _is_no_chance(self, rows: slice, matches: Mask) -> bool:
        """A few small numbers may come to a case's own. It takes two things to speak for more."""
        summed = self.figures.values[rows][self.figures.is_case[rows]][:, matches]
        is_sum = np.count_nonzero(np.nan_to_num(summed), axis=0) > 1
        are_all = matches.sum() == np.count_nonzero(np.nan_to_num(self.values))
        are_large = np.abs(self.values[matches]) >= MANY_DIGITS
        points = [
            self.has_gap,
            self.names_a_group,
            (is_sum & self.stands_out[matches]).any(),
            are_all and (is_sum & are_large).any(),
            are_all and is_sum.sum() > 1,
        ]
        return sum(map(bool, points)) > 1
