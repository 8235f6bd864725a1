"""What an .xls sheet shows. xlrd reports no formulas, only their stored values."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import xlrd

from outroll.messages.errors import InputError
from outroll.tables.read.sheets.display.code_formats import as_shown, is_for_codes
from outroll.tables.read.sheets.display.sheet_display import (
    LEAST_HEIGHT,
    LEAST_WIDTH,
    Area,
    Display,
)

# The file counts in these fractions of a point and of a character.
_PER_POINT, _PER_CHARACTER = 20, 256


def xls_cells(content: bytes, file_name: str) -> int:
    """In the rectangles of all sheets."""
    with _opened(content, file_name) as book:
        return sum(sheet.nrows * sheet.ncols for sheet in book.sheets())


@contextmanager
def _opened(content: bytes, file_name: str) -> Iterator[xlrd.Book]:
    try:
        yield xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
    except Exception:  # An odd record may raise anything, down to a failed assertion.
        raise InputError("formatting-unknown.xls", file=file_name) from None


def xls_display(content: bytes, sheet_name: str, file_name: str) -> Display:
    with _opened(content, file_name) as book:
        sheet = book.sheet_by_name(sheet_name)
    display = Display()
    for row, shape in sheet.rowinfo_map.items():
        if shape.hidden or (shape.height_mismatch and shape.height < LEAST_HEIGHT * _PER_POINT):
            display.hidden_rows.append(range(row + 1, row + 2))
    for column, shape in sheet.colinfo_map.items():
        if shape.hidden or shape.width < LEAST_WIDTH * _PER_CHARACTER:
            display.hidden_columns.append(range(column + 1, column + 2))
    for top, bottom, left, right in sheet.merged_cells:
        display.merged.append(Area(top + 1, left + 1, bottom, right))
    formats = {key: each.format_str or "" for key, each in book.format_map.items()}
    used = (formats.get(style.format_key, "") for style in book.xf_list)
    if codes := {style: code for style, code in enumerate(used) if is_for_codes(code)}:
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                is_coded = cell.ctype == xlrd.XL_CELL_NUMBER and cell.xf_index in codes
                if is_coded and (code := as_shown(cell.value, codes[cell.xf_index])):
                    display.codes[column + 1][row + 1] = code
    return display
