"""Workbooks of Excel and LibreOffice, and which of their sheets holds the table."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import fastexcel

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.tables.names import matching
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.files import File
from outroll.tables.read.grid.header import HEADER_SEARCH_ROWS, find_header
from outroll.tables.read.sheets import gaps
from outroll.tables.read.sheets import sheet_xml as xml
from outroll.tables.read.sheets.loading import loaded_sheet
from outroll.tables.read.sheets.opening import Book, opened
from outroll.tables.read.sheets.sheet_table import head_of, table_of


class Sheet(NamedTuple):
    columns: list[str]
    rows: int  # with any totals and empty rows

    def has(self, needs: Sequence[str]) -> bool:
        return all(matching(name, self.columns) for name in needs)


def read_workbook(file: File, options: ReadOptions, needs: Sequence[str]) -> Part:
    with opened(file, options.sheet) as book:
        sheet = _choose_sheet(book, options, needs)
        rectangle = book.rectangles.get(sheet, gaps.Rectangle())
        grid, display = loaded_sheet(book, sheet, rectangle, options)
        name = Message("sheet-of", sheet_name=sheet, file=file.name)
        return table_of(grid, rectangle, display, name, options)


def tables_in(file: File, options: ReadOptions) -> dict[str, Sheet]:
    """The visible sheets that hold a table."""
    with opened(file) as book:
        return _tables(book, options)


def _choose_sheet(book: Book, options: ReadOptions, needs: Sequence[str]) -> str:
    name, sheets = book.name, list[str](book.reader.sheet_names)
    if options.sheet is not None:
        found = matching(options.sheet, sheets)
        if len(found) != 1:
            raise InputError(
                "no-sheet.named", file=name, sheet_name=options.sheet, sheet_names=sheets
            )
        return found[0]
    if len(sheets) == 1:
        return sheets[0]
    tables = _tables(book, options)
    if not tables:
        raise InputError("no-sheet.with-table", file=name, sheet_names=sheets)
    fitting = [sheet for sheet, table in tables.items() if table.has(needs)]
    if len(fitting or tables) == 1:
        return next(iter(fitting or tables))
    if not fitting:
        raise InputError(
            "no-sheet.with-columns", file=name, columns=list(needs), sheet_names=list(tables)
        )
    raise InputError("several-sheets", file=name, sheet_names=fitting)


def _tables(book: Book, options: ReadOptions) -> dict[str, Sheet]:
    tables: dict[str, Sheet] = {}
    heights = {sheet: each.rows.length for sheet, each in book.rectangles.items() if each.usual}
    reader = _cut_short(book.content, heights) if heights else book.reader
    for sheet in reader.sheet_names:
        try:
            loaded = reader.load_sheet(
                sheet, header_row=None, skip_rows=0, n_rows=HEADER_SEARCH_ROWS, dtypes="string"
            )
            head = head_of(loaded.to_arrow().columns)
            header = find_header(head, book.name, options.no_header)
        except (InputError, fastexcel.FastExcelError):  # An empty sheet, or a chart.
            continue
        if loaded.visible == "visible" and len(header.columns) > 1 and header.first_row < len(head):
            rows = heights.get(sheet, loaded.total_height) - header.first_row
            tables[sheet] = Sheet(list(header.columns.values()), rows)
    return tables


def _cut_short(content: bytes, sheets: Iterable[str]) -> Any:
    """fastexcel reads a sheet through, however few of its rows are asked for."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = map(xml.members_by_sheet(archive).__getitem__, sheets)
        starts = {each: xml.xlsx_start(archive, each, HEADER_SEARCH_ROWS) for each in members}
        return fastexcel.read_excel(xml.edited(content, starts))
