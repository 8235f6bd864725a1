"""Finds the table among a sheet's cells, and types its columns."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.machine.threads import in_threads
from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.messages.places import Locator
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.conventions import new_conventions
from outroll.tables.cells.spelling.numbers import READS_BOTH_WAYS
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.grid.blocks import FOOTER_ROWS, table_rows, without_footer
from outroll.tables.read.grid.header import HEADER_SEARCH_ROWS, Header, find_header
from outroll.tables.read.sheets import gaps
from outroll.tables.read.sheets.display.sheet_display import Display
from outroll.tables.read.sheets.sheet_grid import Grid, are_whole
from outroll.tables.read.sheets.sheet_view import Rows, View, as_coded

# A value under no heading is a stray if at least this many empty rows part it from the table.
_FAR_ROWS = 1000
_MIDNIGHT = " 00:00:00"
_DAY = rf"^\d{{4}}-\d\d-\d\d{_MIDNIGHT}$"


def table_of(
    grid: Grid, rectangle: gaps.Rectangle, display: Display, name: Message, options: ReadOptions
) -> Part:
    texts, numbers = [one.texts for one in grid.values()], [one.numbers for one in grid.values()]
    view = View(
        name,
        display,
        rectangle.rows.in_the_file(np.arange(len(texts[0]) if texts else 0) + 1),
        rectangle.columns.in_the_file(np.array(list(grid), np.int64)).tolist(),
    )
    header = _header_of(head_of(texts), view, options)
    cases, others, findings = _cases(texts, header, view)
    rows, top = view.chosen(cases, options.hidden), view.top(header)
    uncalculated = view.uncalculated(header, rows, np.append(others, _besides(cases, rows)))

    def cells(position: int) -> pa.Array:
        return _cells(options, *(view.cells(one, position, rows, top) for one in (texts, numbers)))

    columns = dict(zip(header.columns.values(), in_threads(cells, header.columns), strict=True))
    coded, codes = {}, view.codes()
    for position, column in header.columns.items():
        if codes and (found := as_coded(columns[column], view.cells(codes, position, rows, top))):
            columns[column], coded[column] = found.words, found

    def load(column: str) -> pa.Array:
        if column in uncalculated:
            raise view.without_value(uncalculated[column], column)
        return columns[column]

    return Part(
        list(columns),
        load,
        rows,
        view.place,
        new_conventions(options.decimal, options.dates, point_is_usual=False),
        [*header.findings, *findings],
        # A look at a column's start is no use of it, and so no cause to refuse.
        load_head=lambda column, count: columns[column][:count],
        coded={column: each for column, each in coded.items() if column not in uncalculated},
        hidden_columns=view.hidden_columns(header),
    )


def head_of(columns: Sequence[pa.Array]) -> list[list[str]]:
    cells = [[cell or "" for cell in column[:HEADER_SEARCH_ROWS].to_pylist()] for column in columns]
    return list(map(list, zip(*cells, strict=True)))


def _header_of(head: list[list[str]], view: View, options: ReadOptions) -> Header:
    if not any(map(any, head)) and (lacking := view.display.uncalculated):
        raise view.without_value(min(map(min, lacking.values())))
    header = find_header(head, view.name, options.no_header)
    if not view.display.merged:
        return header
    return find_header(view.with_tall_headings(head, header), view.name, options.no_header)


def _cases(texts: list[pa.Array], header: Header, view: View) -> tuple[Rows, Rows, list[Finding]]:
    """The rows that are cases, and those that hold something else."""
    end, strays = _without_strays(texts, view.rows, header, view.place)
    below, no_cases = slice(header.first_row, end), view.between_the_cases(texts, header)
    cells = [column[below] for column in texts]
    block = table_rows(cells, view.rows[below], header, view.place, no_cases, in_sheet=True)
    block = without_footer(block, view.place)
    is_filled = np.any([arrow.to_numpy(column.is_valid()) for column in cells], axis=0)
    others = _besides(view.rows[below][is_filled], block.places)
    return block.places, np.append(others, no_cases), [*block.findings, *strays]


def _besides(rows: Rows, some: Rows) -> Rows:
    return rows[~np.isin(rows, some, kind="table")]


def _without_strays(
    texts: list[pa.Array], places: NDArray[np.int64], header: Header, place: Locator
) -> tuple[int, list[Finding]]:
    """Where the rows end, but for a few values that lie both beside the table and far below it."""
    inside, outside = np.zeros((2, len(places)), bool)
    for position, column in enumerate(texts):
        (inside if position in header.columns else outside)[arrow.to_numpy(column.is_valid())] = (
            True
        )
    end = len(places) - int(inside[::-1].argmax())
    strays = end + np.flatnonzero(outside[end:])
    if not 0 < len(strays) <= FOOTER_ROWS or places[strays[0]] - places[end - 1] <= _FAR_ROWS:
        return len(places), []
    first = next(filter(None, (column[strays[0]].as_py() for column in texts)), "")
    return end, [Finding("footer-skipped.strays", place=place(int(places[strays[0]])), cell=first)]


def _cells(options: ReadOptions, texts: pa.Array, floats: pa.Array) -> pa.Array:
    """Numbers where the column holds nothing else, otherwise text with the numbers in full."""
    is_number = arrow.to_numpy(floats.is_valid())
    if is_number.any():
        # No number ends as true and false do.
        is_truth = is_number & arrow.to_numpy(pc.ends_with(texts, "e"), False)
        is_number = is_number & ~is_truth
        if is_number.sum() == len(texts) - texts.null_count:
            return floats.cast(pa.int64()) if are_whole(arrow.to_numpy(floats)) else floats
        texts = pc.if_else(arrow.from_numpy(is_truth), pc.ascii_upper(texts), texts)
    texts = _without_midnights(texts)
    if not is_number.any():
        return texts
    # A fourth decimal keeps 1.234 from being read as a thousand.
    spelled = pc.replace_substring_regex(floats.cast(pa.string()), READS_BOTH_WAYS, r"\00")
    spelled = pc.replace_substring(spelled, ".", options.decimal or ".")
    return pc.if_else(arrow.from_numpy(is_number), spelled, texts)


def _without_midnights(texts: pa.Array) -> pa.Array:
    if not (is_midnight := pc.ends_with(texts, _MIDNIGHT)).true_count:
        return texts
    # Days repeat, and a pattern is slow to match.
    if not arrow.matches(texts.filter(is_midnight).unique(), _DAY).all():
        is_midnight = pc.match_substring_regex(texts, _DAY)
    return pc.if_else(
        is_midnight, pc.binary_replace_slice(texts, -len(_MIDNIGHT), 2**30, ""), texts
    )
