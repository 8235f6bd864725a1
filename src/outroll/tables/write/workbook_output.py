"""A table as an Excel workbook, with a second sheet that says how it was made."""

import datetime
import io
import math
import tempfile
import textwrap
import traceback
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_range, xl_range_abs

from outroll.messages.errors import Finding
from outroll.messages.progress import progress
from outroll.tables.write.sheet_cells import GENERAL, TEXT, SheetColumn, Spellings
from outroll.tables.write.workbook_seal import seal

_LONGEST_TEXT, _CUT_MARK = 32_767, " [cut]"
_ROWS_AT_ONCE = 2000
_WIDEST, _WIDEST_FROZEN, _NARROWEST_WRAPPED = 60, 50, 20
# So many characters fill a sheet of A4 or Letter, crosswise, at about eight points.
_WIDEST_PRINTED, _LEAST_PERCENT, _MARGIN_INCHES = 175, 75, 0.35
ABOUT, _CHOICES = "About", "Outcomes"
_FILTER_BUTTON = 3
_LINE_POINTS, _ROOM_POINTS, _MOST_LINES = 13, 5, 30
_FACT_WIDTHS = 36, 90
# Every system has it or its like. A wider stand-in for Calibri would shrink the printed page.
_FONT = {"font_name": "Arial", "font_size": 10}
_HEADING = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3A5F", "valign": "vcenter"}
# The indents keep neighbours apart, and a heading clear of its filter button.
_LEFT = {"align": "left", "indent": 1, "valign": "vcenter"}
_RIGHT = {"align": "right", "indent": 2, "valign": "vcenter"}
_TO_FILL = {"bg_color": "#FFF9DB", "border": 1, "border_color": "#A0A0A0"}
_WARNING = {"bg_color": "#B3541E"}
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
_DROP_DOWN = {
    "validate": "list",
    "source": f"={_CHOICES}",
    "error_message": "Choose from the list. Until the outcome is known, leave the cell empty.",
}
# Not today's date, so that the same list is the same file.
_CREATED = datetime.datetime(2000, 1, 1)


class Fact(NamedTuple):
    """A row of the second sheet. Without a value it is a heading."""

    title: str
    value: str | float | None = None
    format: str = GENERAL
    is_choice: bool = False  # of the column to fill in. Such facts follow each other.
    is_warning: bool = False  # for a heading


@dataclass(frozen=True)
class Paper:
    """What is printed: the first `columns`, or all, and as many of `spare` more as fit."""

    columns: int | None = None
    spare: int = 0
    headers: Mapping[str, str] = field(default_factory=dict)  # by sheet; never a user's text


@dataclass(frozen=True)
class Layout:
    name: str = "Table"
    spellings: Spellings = field(default_factory=Spellings)
    formats: Mapping[str, str] = field(default_factory=dict)
    shaded: Sequence[str] = ()  # columns of shares, the darker the nearer to 1
    frozen_columns: int = 0
    facts: Sequence[Fact] = ()
    other_sheets: Mapping[str, pa.Table] = field(default_factory=dict)  # with the same columns
    to_fill: str | None = None  # an empty column, with a drop-down of the facts that are choices
    # By column and text, what is shown in brackets after it. The cell's value stays as it is.
    remarks: Mapping[tuple[str, str], str] = field(default_factory=dict)
    paper: Paper = Paper()


class _Exact(float):
    """XlsxWriter asks for sixteen digits, one too few to keep a score on its side of a cut."""

    def __format__(self, specification: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def make_workbook(table: pa.Table, layout: Layout) -> tuple[bytes, list[Finding]]:
    """The file's bytes. The only disk that this can fill is that of the temporary folder."""
    content = io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="outroll-", ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(content, options | {"default_format_properties": _FONT})
        book.set_properties({"created": _CREATED})
        sheets, findings = {layout.name: table, **layout.other_sheets}, list[Finding]()
        with progress("Writing the workbook", sum(map(len, sheets.values()))) as advance:
            for name, rows in sheets.items():
                findings += _write_table(book, rows, replace(layout, name=name), advance)
            if layout.facts:
                cuts = [Fact(one.code, one.message) for one in dict.fromkeys(findings)]
                heading = [Fact("What did not fit", is_warning=True)] * bool(cuts)
                _write_facts(book, [*heading, *cuts, *layout.facts])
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
    needed = list(map(_width, names, columns))
    for (name, text), remark in layout.remarks.items():
        needed[names.index(name)] = _length(f"{text} ({remark})") + 2
    widths, printed = _on_paper(needed, layout.paper)
    _lay_out(sheet, widths, printed, len(table), layout)

    for at in map(names.index, layout.shaded):
        sheet.conditional_format(1, at, len(table), at, dict(_SHADING))

    as_text, truth_style = _LEFT | {"num_format": TEXT}, book.add_format(_RIGHT)
    styles = [book.add_format(_RIGHT | {"num_format": cells.format}) for cells in columns]
    narrowed = [at for at, width in enumerate(widths) if width < needed[at]]
    plain, wrapped = book.add_format(as_text), book.add_format(as_text | {"text_wrap": True})
    text_styles = [wrapped if at in narrowed else plain for at in range(len(names))]
    remarked = {
        (names.index(name), text): book.add_format(_LEFT | {"num_format": f'@" ({remark})"'})
        for (name, text), remark in layout.remarks.items()
    }
    to_fill, box = None, book.add_format(as_text | _TO_FILL)
    if layout.to_fill is not None:
        to_fill = names.index(layout.to_fill)
        sheet.data_validation(1, to_fill, len(table), to_fill, dict(_DROP_DOWN))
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
            if narrowed:
                _make_room(sheet, row, ((values[at][1], widths[at]) for at in narrowed))
            for at, (number, text) in enumerate(values):
                if at == to_fill:
                    sheet.write_blank(row, at, None, box)
                elif math.isnan(number):
                    style = remarked.get((at, text), text_styles[at])
                    if text and _write_text(sheet, row, at, text, style):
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


def _on_paper(widths: list[int], paper: Paper) -> tuple[list[int], int]:
    """The widths, with the spare columns narrowed to fit, and how many columns are printed."""
    if (first := paper.columns) is None:
        return widths, len(widths)
    room = max(_WIDEST_PRINTED - sum(widths[:first]), 0)
    end = first + min(paper.spare, room // _NARROWEST_WRAPPED)
    narrowed = [min(width, room // (end - first)) for width in widths[first:end]]
    return [*widths[:first], *narrowed, *widths[end:]], end


def _lay_out(sheet: Any, widths: list[int], printed: int, rows: int, layout: Layout) -> None:
    for at, width in enumerate(widths):
        sheet.set_column(at, at, width)
    sheet.set_row(0, 34)
    # Frozen columns that fill the window would leave no way to scroll to the others.
    frozen = layout.frozen_columns
    while sum(widths[:frozen]) > _WIDEST_FROZEN:
        frozen -= 1
    sheet.freeze_panes(1, frozen)
    sheet.autofilter(0, 0, rows, len(widths) - 1)
    sheet.ignore_errors({"number_stored_as_text": xl_range(0, 0, rows, len(widths) - 1)})

    sheet.set_landscape()
    sheet.set_margins(_MARGIN_INCHES, _MARGIN_INCHES)
    sheet.hide_gridlines(0)  # That is, print them too.
    sheet.set_header(f"&L&B{layout.paper.headers.get(layout.name, '')}")
    sheet.set_footer("&L&F, &A&RPage &P of &N")
    sheet.print_area(0, 0, rows, printed - 1)
    sheet.repeat_rows(0)
    if sum(widths[:printed]) <= _WIDEST_PRINTED:
        sheet.fit_to_pages(1, 0)
    else:  # Several pages across, and not one that nobody can read.
        sheet.set_print_scale(_LEAST_PERCENT)
        if frozen:
            sheet.repeat_columns(0, frozen - 1)


def _make_room(sheet: Any, row: int, cells: Iterable[tuple[str | None, int]]) -> None:
    """For texts that wrap at their widths. LibreOffice would print them over the next row."""
    lines = max(_lines(text or "", width) for text, width in cells)
    sheet.set_row(row, min(lines, _MOST_LINES) * _LINE_POINTS + _ROOM_POINTS)


@lru_cache(4096)
def _lines(text: str, width: int) -> int:
    doubled = "".join(char * _length(char) for char in text[: width * _MOST_LINES])
    return sum(len(textwrap.wrap(line, width - 2)) or 1 for line in doubled.split("\n"))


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
    sheet = book.add_worksheet(ABOUT)
    for at, width in enumerate(_FACT_WIDTHS):
        sheet.set_column(at, at, width)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    plain = {"align": "left", "valign": "top", "text_wrap": True}
    words, row, choices = book.add_format(plain), 0, []
    for title, value, pattern, is_choice, is_warning in facts:
        choices += [row] * is_choice
        if is_warning:
            sheet.set_tab_color(_WARNING["bg_color"])
        if value is None:
            row += bool(row)
            heading = book.add_format(_HEADING | _WARNING if is_warning else _HEADING)
            _write_text(sheet, row, 0, title, heading)
            sheet.write_blank(row, 1, None, heading)
        else:
            texts = title, value if isinstance(value, str) else None
            _make_room(sheet, row, zip(texts, _FACT_WIDTHS, strict=True))
            _write_text(sheet, row, 0, title, words)
            if isinstance(value, str):
                _write_text(sheet, row, 1, value, words)
            else:
                style = book.add_format(plain | {"num_format": pattern})
                sheet.write_number(row, 1, _Exact(value), style)
        row += 1
    if choices:
        # Typed into the drop-down itself, an answer would be split at its commas.
        book.define_name(_CHOICES, f"={ABOUT}!{xl_range_abs(choices[0], 1, choices[-1], 1)}")
