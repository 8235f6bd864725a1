"""A table as an Excel workbook, with a second sheet that says how it was made."""

import datetime
import io
import math
import tempfile
import traceback
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_range

from outroll.messages.errors import Finding
from outroll.messages.progress import progress
from outroll.tables.write.sheet_cells import GENERAL, TEXT, SheetColumn, Spellings
from outroll.tables.write.workbook_seal import seal

_LONGEST_TEXT, _CUT_MARK = 32_767, " [cut]"
_ROWS_AT_ONCE = 2000
_WIDEST, _WIDEST_FROZEN, _WIDEST_PRINTED = 60, 50, 200
_FILTER_BUTTON = 3
_FACT_WIDTHS = 36, 90
_HEADING = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A5F", "valign": "vcenter"}
# The indents keep neighbours apart, and a heading clear of its filter button.
_LEFT, _RIGHT = {"align": "left", "indent": 1}, {"align": "right", "indent": 2}
# Data bars that are true to scale need an extension, of which pandas and openpyxl would warn.
_SHADING = {
    "type": "2_color_scale",
    "min_color": "#FFFFFF",
    "max_color": "#8DB8E8",
    "min_type": "num",
    "min_value": 0,
    "max_type": "num",
    "max_value": 1,
}
# Not today's date, so that the same list is the same file.
_CREATED = datetime.datetime(2000, 1, 1)


class Fact(NamedTuple):
    """A row of the second sheet. Without a value it is a heading."""

    title: str
    value: str | float | None = None
    format: str = GENERAL


@dataclass(frozen=True)
class Layout:
    name: str = "Table"
    spellings: Spellings = field(default_factory=Spellings)
    formats: Mapping[str, str] = field(default_factory=dict)
    shaded: Sequence[str] = ()  # columns of shares, the darker the nearer to 1
    frozen_columns: int = 0
    facts: Sequence[Fact] = ()
    other_sheets: Mapping[str, pa.Table] = field(default_factory=dict)  # with the same columns


class _Exact(float):
    """XlsxWriter asks for sixteen digits, one too few to keep a score on its side of a cut."""

    def __format__(self, specification: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def make_workbook(table: pa.Table, layout: Layout) -> tuple[bytes, list[Finding]]:
    """The file's bytes. The only disk that this can fill is that of the temporary folder."""
    content = io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="outroll-", ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(content, options)
        book.set_properties({"created": _CREATED})
        sheets, findings = {layout.name: table, **layout.other_sheets}, list[Finding]()
        with progress("Writing the workbook", sum(map(len, sheets.values()))) as advance:
            for name, rows in sheets.items():
                findings += _write_table(book, rows, replace(layout, name=name), advance)
            if layout.facts:
                _write_facts(book, [*layout.facts, *(Fact(f.code, f.message) for f in findings)])
            try:
                book.close()
            except FileCreateError as error:
                # XlsxWriter leaves its archive open, which would complain if it outlived `content`.
                traceback.clear_frames(error.args[0].__traceback__)
                raise error.args[0] from None
    seal(content)
    return content.getvalue(), findings


def _write_table(
    book: Any, table: pa.Table, layout: Layout, advance: Callable[[int], None]
) -> list[Finding]:
    sheet, names = book.add_worksheet(layout.name), table.column_names
    columns = [layout.spellings.cells(name, table[name]) for name in names]
    columns = [
        cells._replace(format=layout.formats.get(name, cells.format))
        for name, cells in zip(names, columns, strict=True)
    ]
    _lay_out(sheet, list(map(_width, names, columns)), len(table), layout.frozen_columns)

    for at in map(names.index, layout.shaded):
        sheet.conditional_format(1, at, len(table), at, dict(_SHADING))

    text_style, truth_style = book.add_format(_LEFT | {"num_format": TEXT}), book.add_format(_RIGHT)
    styles = [book.add_format(_RIGHT | {"num_format": cells.format}) for cells in columns]
    cut = {}
    for at, (name, cells) in enumerate(zip(names, columns, strict=True)):
        side = _LEFT if cells.format == TEXT else _RIGHT
        heading = book.add_format(_HEADING | side | {"num_format": TEXT, "text_wrap": True})
        cut[name] = _write_text(sheet, 0, at, name, heading)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        pieces = [
            zip(c.numbers[part].tolist(), c.texts[part].to_pylist(), strict=True) for c in columns
        ]
        for row, values in enumerate(zip(*pieces, strict=True), start + 1):
            for at, (number, text) in enumerate(values):
                if math.isnan(number):
                    if text and _write_text(sheet, row, at, text, text_style):
                        cut[names[at]] = True
                elif columns[at].are_truths:
                    sheet.write_boolean(row, at, bool(number), truth_style)
                else:
                    sheet.write_number(row, at, _Exact(number), styles[at])
        advance(min(_ROWS_AT_ONCE, len(table) - start))
    if not (culprits := [name for name in names if cut[name]]):
        return []
    return [
        Finding("text-cut", columns=culprits, longest=_LONGEST_TEXT, mark_word=_CUT_MARK.strip())
    ]


def _lay_out(sheet: Any, widths: list[int], rows: int, frozen_columns: int) -> None:
    for at, width in enumerate(widths):
        sheet.set_column(at, at, width)
    sheet.set_row(0, 34)
    # Frozen columns that fill the window would leave no way to scroll to the others.
    while sum(widths[:frozen_columns]) > _WIDEST_FROZEN:
        frozen_columns -= 1
    sheet.freeze_panes(1, frozen_columns)
    sheet.autofilter(0, 0, rows, len(widths) - 1)
    sheet.ignore_errors({"number_stored_as_text": xl_range(0, 0, rows, len(widths) - 1)})
    sheet.set_landscape()
    sheet.repeat_rows(0)
    if frozen_columns:
        sheet.repeat_columns(0, frozen_columns - 1)
    if sum(widths) <= _WIDEST_PRINTED:
        sheet.fit_to_pages(1, 0)


def _width(name: str, cells: SheetColumn) -> int:
    """A number that does not fit shows as ####, so the longest counts. Text is only sampled."""
    is_text = np.isnan(cells.numbers[:_ROWS_AT_ONCE])
    texts = zip(cells.texts[:_ROWS_AT_ONCE].to_pylist(), is_text, strict=True)
    # A heading may take two lines.
    words = name.split(" ", 9)
    halves = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(len(words))]
    widths = [min(max(map(_length, pair)) for pair in halves) + _FILTER_BUTTON]
    widths += [_length(text) for text, is_shown in texts if text and is_shown]
    if not np.isnan(cells.numbers).all():
        digits = len(f"{np.nanmax(np.abs(cells.numbers)):,.0f}")
        by_format = {GENERAL: min(digits + 6, 12), "0": digits}
        is_date = cells.format.startswith("yyyy")
        length = by_format.get(cells.format, len(cells.format) + digits * (not is_date))
        widths.append(length + _FILTER_BUTTON)
    return min(max(widths) + 2, _WIDEST)


def _length(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text[:_WIDEST])


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> bool:
    """Never as a formula or a link. Returns whether it had to be cut."""
    # Excel counts in UTF-16, where an emoji is two characters.
    is_long = len(text) > _LONGEST_TEXT // 2 and len(text.encode("utf-16-le")) > 2 * _LONGEST_TEXT
    if is_long:
        kept = text.encode("utf-16-le")[: 2 * (_LONGEST_TEXT - len(_CUT_MARK))]
        text = kept.decode("utf-16-le", "ignore") + _CUT_MARK
    if text.startswith("<r>") and text.endswith("</r>"):
        # Older XlsxWriters take such a string for XML of their own, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
    return is_long


def _write_facts(book: Any, facts: Sequence[Fact]) -> None:
    sheet = book.add_worksheet("About")
    for at, width in enumerate(_FACT_WIDTHS):
        sheet.set_column(at, at, width)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    plain = {"align": "left", "valign": "top", "text_wrap": True}
    heading, words = book.add_format(_HEADING), book.add_format(plain)
    row = 0
    for title, value, pattern in facts:
        if value is None:
            row += bool(row)
            _write_text(sheet, row, 0, title, heading)
            sheet.write_blank(row, 1, None, heading)
        else:
            _write_text(sheet, row, 0, title, words)
            if isinstance(value, str):
                _write_text(sheet, row, 1, value, words)
            else:
                style = book.add_format(plain | {"num_format": pattern})
                sheet.write_number(row, 1, _Exact(value), style)
        row += 1
