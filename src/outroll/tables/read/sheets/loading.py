"""Loads one sheet: its cells, and how it shows them."""

import io
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import fastexcel

from outroll.machine.threads import in_threads
from outroll.messages.errors import InputError
from outroll.tables.options import ReadOptions
from outroll.tables.read.sheets import gaps, sheet_grid
from outroll.tables.read.sheets import sheet_xml as xml
from outroll.tables.read.sheets.display.ods_display import ods_display
from outroll.tables.read.sheets.display.sheet_display import Display
from outroll.tables.read.sheets.display.xlsx_display import xlsx_display
from outroll.tables.read.sheets.opening import Book
from outroll.tables.read.sheets.sheet_grid import Grid
from outroll.tables.read.sheets.usual_cells import UsualCells


def loaded_sheet(
    book: Book, sheet: str, rectangle: gaps.Rectangle, options: ReadOptions
) -> tuple[Grid, Display]:
    """fastexcel leaves Python free, so what the sheet shows is sought meanwhile."""
    shown = partial(_display_of, book.original, sheet, book.name, rectangle.usual, options)
    if not (usual := rectangle.usual):
        display, grid = _at_once(shown, partial(sheet_grid.whole_grid, book.reader, sheet))
        return grid, display

    def others() -> sheet_grid.Others:
        with zipfile.ZipFile(io.BytesIO(book.content)) as archive:
            edits = {xml.members_by_sheet(archive)[sheet]: usual.others}
        reader = fastexcel.read_excel(xml.edited(book.content, edits))
        return sheet_grid.others_in(reader, sheet, usual.kinds)

    once = partial(sheet_grid.load, book.reader, sheet, usual.types(rectangle.columns.length))
    columns, rest, display = _at_once(once, others, shown)
    return sheet_grid.joined_grid(book.reader, sheet, columns, rest), display


def _at_once(*jobs: Callable[[], Any]) -> list[Any]:
    return in_threads(lambda job: job(), jobs)


def _display_of(
    content: bytes, sheet: str, name: str, usual: UsualCells | None, options: ReadOptions
) -> Display:
    if not content.startswith(b"PK"):
        from outroll.tables.read.sheets.display.xls_display import xls_display

        return xls_display(content, sheet, name)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if xml.ODS_CONTENT in archive.namelist():
            return ods_display(archive, sheet)
        if xml.XLSB_BOOK not in archive.namelist():
            return xlsx_display(archive, sheet, usual)
    if options.hidden != "include":
        raise InputError("formatting-unknown.xlsb", file=name)
    return Display()
