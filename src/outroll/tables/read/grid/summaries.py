"""Rows that sum up others without the word Total: bare sums, and averages, counts or extremes."""

import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.read.grid.totals import (
    HUGE,
    MANY_DIGITS,
    MOST_GROUPS,
    TOTAL_LABEL,
    Figures,
    Mask,
    are_close,
    figures_of,
)

Values = NDArray[np.float64]
Rows = NDArray[np.intp]

_STATISTICS: dict[str, Callable[[Values], float]] = {
    "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|gemiddelde": np.mean,
    "median|médiane|mediana": np.median,
    "min|minimum": np.min,
    "max|maximum": np.max,
    "count|anzahl": len,
}
_WORD = "|".join(_STATISTICS)
STATISTIC = rf"(?i)^\s*(?:.{{1,60}} )?({_WORD})\.?(?:[ :].{{0,60}})?$"
_NEVER_A_NAME = re.compile(rf"(?i)(?!(?:min|max|mean|count)\b)(?:{_WORD})[.:]*")
_LETTERS = r"[A-Za-zÀ-\x{1FFF}\x{3040}-\x{D7FF}]{2}"
_LAST_ROWS = 10
# Subtotals, their totals, and the total of those.
_LEVELS = 3


def find_summaries(cells: pa.Table, known: Mask) -> Mask:
    """Each has a gap where all cases have a value, or a statistic's name, and figures that fit."""
    found = np.zeros_like(known)
    if cells.num_columns < 2 or cells.num_rows < 3:
        return found
    filled = np.array([arrow.to_numpy(pc.binary_length(c)) > 0 for c in cells.itercolumns()])
    is_sparse = 2 * filled.sum(axis=0, dtype=np.int32) <= len(filled)
    is_thin = (is_sparse | ~filled[filled.any(axis=1).argmax()]) & ~known
    is_last = np.arange(len(known)) >= len(known) - _LAST_ROWS
    # Where most rows are thin, that says nothing.
    is_thin &= 2 * is_thin.sum() <= len(known) + 1
    rows = np.flatnonzero((is_thin | is_last) & ~known)
    if not len(rows):
        return found
    # All columns are searched at once, as compiling a pattern takes longer than the search.
    few = pa.chunked_array(
        [chunk for c in cells.take(arrow.from_numpy(rows)) for chunk in c.chunks]
    )
    words = arrow.matches(few, _LETTERS).reshape(cells.num_columns, len(rows))
    count, known = words.sum(axis=0), known.copy()
    labels: dict[int, int] = {}
    alone = np.flatnonzero(words & (count == 1))
    for at, text in zip(alone.tolist(), few.take(arrow.from_numpy(alone)).to_pylist(), strict=True):
        position, row = at // len(rows), int(rows[at % len(rows)])
        if is_thin[row] and re.match(TOTAL_LABEL, text):
            # A total that is not yet borne out would spoil the figures of the cases.
            known[row] = True
        elif re.match(STATISTIC, text) and not filled[:position, row].any():
            labels[row] = position
    bare = rows[(count == 0) & is_thin[rows]]
    if len(bare) and _may_be_sums(cells, filled, bare, known):
        others = Figures(cells, known, [*bare.tolist(), *labels])
        found[_bare_sums(others, bare, filled)] = True
    if labels and 2 * len(labels) <= len(known) + 1:
        found[_statistics(Figures(cells, known | found, list(labels)), labels)] = True
    return found


def _may_be_sums(cells: pa.Table, filled: Mask, bare: Rows, known: Mask) -> bool:
    """Spares a table with mere gaps the reading of all its numbers."""
    sizes = np.abs(figures_of(cells.column(int(filled[:, bare].sum(axis=1).argmax()))))
    is_other = ~known
    is_other[bare] = False
    return bool((sizes[bare] > HUGE * np.fmax.reduce(sizes[is_other], initial=0)).any())


def _bare_sums(figures: Figures, bare: Rows, filled: Mask) -> Rows:
    """One that is beyond chance vouches for those with the same cells filled."""
    bare = bare[(figures.always_filled[:, None] & ~filled[:, bare]).any(axis=0)]
    bare = bare[(np.isnan(figures.values[bare]) != filled[:, bare].T).all(axis=1)]
    own = np.nan_to_num(figures.values[bare])
    stands_out = np.abs(own) > figures.largest
    is_telling = (np.count_nonzero(own, axis=1) > 1) | (np.abs(own) >= MANY_DIGITS).any(axis=1)
    _, shapes = np.unique(filled[:, bare].T, axis=0, return_inverse=True)
    is_sum = np.zeros(len(bare), bool)
    for _ in range(_LEVELS):
        counts = figures.is_case.copy()
        counts[bare[~is_sum]] = True
        adds_up = _add_up(np.where(counts[:, None], np.nan_to_num(figures.values), 0), bare)
        is_proven = is_sum | (adds_up & is_telling & stands_out.any(axis=1))
        is_sum |= adds_up & np.isin(shapes, shapes[is_proven])
    # A long file is read in runs, so a group may have begun in an earlier one.
    is_large = (stands_out == (own != 0)).all(axis=1) & own.any(axis=1)
    return bare[is_sum | (is_large & np.isin(shapes, shapes[is_sum]))]


def _add_up(values: Values, rows: Rows) -> Mask:
    """For each of the rows, whether all its figures sum what lies between it and another."""
    sums = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
    adds_up = np.zeros(len(rows), bool)
    for at, row in enumerate(rows):
        starts = np.append(0, rows[max(at - MOST_GROUPS, 0) : at] + 1)
        stops = np.append(rows[at + 1 : at + MOST_GROUPS], len(values))
        used = np.flatnonzero(values[row])
        above = sums[row, used] - sums[np.ix_(starts, used)]
        below = sums[np.ix_(stops, used)] - sums[row + 1, used]
        matches = are_close(values[row, used], np.vstack([above, below]))
        adds_up[at] = len(used) and matches.all(axis=1).any()
    return adds_up


def _statistics(figures: Figures, labels: dict[int, int]) -> list[int]:
    """`labels` has, for each row, the position of its statistic's name."""
    groups = [(a + 1, b) for a, b in pairwise(figures.ends.tolist()) if b > a + 1]
    if not groups:
        return []
    starts = np.array([start for start, _ in groups])
    cases = arrow.from_numpy(figures.cases)
    among_cases = {
        position: set(figures.cells.column(position).take(cases).to_pylist())
        for position in set(labels.values())
    }
    certain, fitting = [], []
    for row, position in labels.items():
        texts = figures.texts(row)
        name = texts[position]
        if name in among_cases[position]:
            continue
        at = int(starts.searchsorted(row))
        near = [*groups[max(at - 1, 0) : at + 1], (0, len(figures.is_case))]
        fits = any(_fits(figures, row, name, slice(*group)) for group in near)
        has_gap = (figures.always_filled & np.equal(texts, "")).any()
        # Only the last run of a long file is at hand, so a closing row need not fit.
        if _NEVER_A_NAME.fullmatch(name) and (fits or (has_gap and at == len(groups))):
            certain.append(row)
        elif fits:
            fitting.append(row)
            # A customer called Max or Count Basie may fit by chance.
            if has_gap and _is_plain(name, figures.cells.column_names):
                certain.append(row)
    sums_up = ~figures.is_case
    sums_up[list(labels.keys() - {*certain, *fitting})] = False
    return certain + [row for row in fitting if _is_set_apart(figures, row, labels[row], sums_up)]


def _is_plain(name: str, headings: list[str]) -> bool:
    """Whether it says only which statistic it is, and perhaps of which column."""
    rest = re.sub(rf"\b({_WORD})\b[.:]*( of\b)?", "", name.lower()).strip()
    return rest in map(str.lower, headings) if rest else name.lower() not in ("min", "max")


def _is_set_apart(figures: Figures, row: int, label: int, sums_up: Mask) -> bool:
    """Whether it stands by another summary, or names the group above it."""
    group = figures.texts(row)[label].rpartition(" ")[0]
    return bool(
        sums_up[max(row - 1, 0) : row + 2].sum() > 1 or (group and group in figures.texts(row - 1))
    )


def _fits(figures: Figures, row: int, name: str, group: slice) -> bool:
    """Whether each figure of the row is the named statistic of its column, perhaps rounded."""
    statistic = next(
        f for words, f in _STATISTICS.items() if re.search(rf"(?i)\b({words})\b", name)
    )
    own, is_case = figures.values[row], figures.is_case[group]
    used = np.flatnonzero(~np.isnan(own))
    for position in used:
        values = figures.values[group, position][is_case]
        present = values[~np.isnan(values)]
        # A count may also be of a column of words.
        right = statistic(present if len(present) else values)
        rounded = [round(right, digits) for digits in range(5)] if np.isfinite(right) else []
        if own[position] not in rounded and not are_close(own[position], np.array(right)):
            return False
    return bool(len(used))
