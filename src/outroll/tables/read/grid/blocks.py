"""Runs of rows on their way from a file to a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.places import Locator
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.numbers import is_number
from outroll.tables.limits import SHEET_ROWS
from outroll.tables.read.grid.header import Header
from outroll.tables.read.grid.summaries import find_summaries
from outroll.tables.read.grid.totals import find_totals, is_a_case

FOOTER_ROWS = 20
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt(summe|ergebnis)?|ergebnis):?")
_NOTE = re.compile(r"[^\W\d]{2}.* |^[#*`©]| [^\W\d]{4}")


class Block(NamedTuple):
    cells: pa.Table
    places: NDArray[np.int64]
    """The line or sheet row of each row."""
    findings: Sequence[Finding] = ()


def table_rows(
    columns: Sequence[arrow.Column],
    places: NDArray[np.int64],
    header: Header,
    place: Locator,
    no_cases: Sequence[int] = (),
    in_sheet: bool = False,
) -> Block:
    """The header's columns from a grid of text, less empty rows, subtotals and repeated headers.

    `no_cases` has the places of rows that are known to be subtotals or headings.
    """
    for position, column in enumerate(columns):
        if position not in header.columns and column.null_count < len(column):
            filled = ~_blank(column)
            if filled.any():
                row = int(filled.argmax())
                raise InputError(
                    "under-no-heading.cell" if in_sheet else "under-no-heading.field",
                    cell=column[row].as_py(),
                    place=place(int(places[row])),
                )
    cells = pa.Table.from_arrays(
        [columns[position] for position in header.columns], names=list(header.columns.values())
    )
    dropped = _rows_equal_to(cells, [""] * cells.num_columns)
    if header.headings:
        headings = [header.headings.get(position, "") for position in header.columns]
        dropped = np.append(dropped, _rows_equal_to(cells, headings))
    block = _without(Block(cells, places), dropped)
    # Subtotals are made in spreadsheets, so rows beyond a sheet's last are spared the search.
    if len(block.places) and block.places[0] <= SHEET_ROWS:
        return _without_subtotals(block, place, no_cases)
    return block


def _without(block: Block, dropped: NDArray[np.intp]) -> Block:
    if not len(dropped):
        return block
    cells, keep = block.cells, np.ones(len(block.places), bool)
    keep[dropped] = False
    mask, empty = arrow.from_numpy(keep), pa.nulls(int(keep.sum()), pa.string())
    # Empty columns go on sharing their room.
    kept = [empty if c.null_count == len(c) else c.filter(mask) for c in cells.itercolumns()]
    return Block(pa.Table.from_arrays(kept, names=cells.column_names), block.places[keep])


def _without_subtotals(block: Block, place: Locator, known: Sequence[int]) -> Block:
    """A total that only closes the table is left to `without_footer`."""
    certain, doubtful = find_totals(block.cells, np.isin(block.places, known))
    if (summaries := find_summaries(block.cells, certain | doubtful)).any():
        # They were counted among the cases, which spoils the sums of other totals.
        certain, doubtful = find_totals(block.cells, certain | summaries)
    if not (certain | doubtful).any():
        return block
    end = _footer_start(block.cells)
    if doubtful[:end].any():
        raise InputError("doubtful-subtotal", place=place(int(block.places[doubtful][0])))
    if not certain[:end].any():
        return block
    rows = np.flatnonzero(certain)
    first, more = place(int(block.places[rows[0]])), len(rows) - 1
    finding = Finding(
        "subtotals-skipped.several" if more else "subtotals-skipped.one", place=first, more=more
    )
    return _without(block, rows)._replace(findings=[finding])


def without_footer(block: Block, place: Locator) -> Block:
    """A table's last rows, less the totals and notes that stand below the data."""
    cells, end = block.cells, _footer_start(block.cells)
    if end == len(block.places):
        return block
    first = next(filter(None, _texts(cells, end)))
    finding = Finding("footer-skipped", place=place(int(block.places[end])), cell=first)
    return Block(cells[:end], block.places[:end], [*block.findings, finding])


def _footer_start(cells: pa.Table) -> int:
    end = cells.num_rows
    while end > max(1, cells.num_rows - FOOTER_ROWS) and cells.num_columns > 1:
        row = _texts(cells, end - 1)
        filled = [cell for cell in row if cell]
        position = row.index(filled[0])
        only_figures = all(map(is_number, filled[1:]))
        is_total = (len(filled) < len(row) or only_figures) and _TOTAL.fullmatch(filled[0])
        is_note = len(filled) == 1 and position == 0 and _NOTE.search(filled[0])
        if not (is_total or is_note):
            break
        above = cells.column(position)[max(0, end - 10_000) : end - 1]
        if filled[0] in [cell.strip() for cell in above.drop_null().to_pylist()]:
            break
        if len(filled) > 1 and is_a_case(cells[:end], position):
            break
        end -= 1
    return end


def _texts(cells: pa.Table, row: int) -> list[str]:
    return [(column[row].as_py() or "").strip() for column in cells.itercolumns()]


def join_blocks(blocks: Sequence[Block]) -> Block:
    return Block(
        pa.concat_tables([block.cells for block in blocks], promote_options="default"),
        np.concatenate([block.places for block in blocks]),
        [finding for block in blocks for finding in block.findings],
    )


def regroup(blocks: Iterable[Block], rows: int, size: int) -> Iterator[Block]:
    """Blocks of `rows` rows, or of fewer where they would take more than `size` bytes."""
    waiting: list[Block] = []
    count = held = 0
    for block in blocks:
        waiting.append(block)
        count, held = count + len(block.places), held + block.cells.nbytes
        while count >= rows or (count and held >= size):
            whole = join_blocks(waiting)
            end = min(rows, count if held < 2 * size else count * size // held + 1)
            yield Block(whole.cells[:end], whole.places[:end], whole.findings)
            waiting = [Block(whole.cells[end:], whole.places[end:])]
            count, held = len(waiting[0].places), waiting[0].cells.nbytes
    if count:
        yield join_blocks(waiting)


def _blank(column: arrow.Column) -> NDArray[np.bool_]:
    return arrow.to_numpy(pc.binary_length(pc.utf8_trim_whitespace(column))) == 0


def _rows_equal_to(cells: pa.Table, texts: list[str]) -> NDArray[np.intp]:
    rows = np.arange(cells.num_rows)
    for column, text in zip(cells.itercolumns(), texts, strict=True):
        if not len(rows):
            break
        if len(rows) < cells.num_rows:
            column = column.take(arrow.from_numpy(rows))
        if text:
            found = arrow.to_numpy(pc.ends_with(column, text), False)
            if found.any():
                trimmed = pc.utf8_trim(column, " \ufeff")
                found = found & arrow.to_numpy(
                    pc.equal(trimmed, arrow.from_texts([text])[0]), False
                )
            rows = rows[found]
        else:
            rows = rows[_blank(column)]
    return rows
