"""Workbooks of Excel and LibreOffice."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.etree import ElementTree

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.places import Locator
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.conventions import new_conventions
from outroll.tables.cells.spelling.numbers import READS_BOTH_WAYS
from outroll.tables.limits import MAX_SHEET_CELLS, MAX_SPARSE_CELLS, check_unpacked_size
from outroll.tables.names import matching
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.files import File, is_workbook
from outroll.tables.read.grid.blocks import FOOTER_ROWS, table_rows, without_footer
from outroll.tables.read.grid.header import HEADER_SEARCH_ROWS, Header, find_header
from outroll.tables.read.sheets import gaps
from outroll.tables.read.sheets.ods_display import ods_display
from outroll.tables.read.sheets.sheet_display import Display
from outroll.tables.read.sheets.sheet_view import Rows, View, as_coded
from outroll.tables.read.sheets.sheet_xml import ODS_CONTENT, members_by_sheet, ods_pieces
from outroll.tables.read.sheets.spreadsheet_times import (
    ODS_TIME,
    with_ods_times_as_text,
    with_times,
)
from outroll.tables.read.sheets.xlsx_display import xlsx_display

# A value under no heading is a stray if at least this many empty rows part it from the table.
_FAR_ROWS = 1000


class Sheet(NamedTuple):
    columns: list[str]
    rows: int  # with any totals and empty rows

    def has(self, needs: Sequence[str]) -> bool:
        return all(matching(name, self.columns) for name in needs)


class Contents(NamedTuple):
    unpacked_bytes: int
    # In the rectangles that are loaded at once.
    cells: int
    text: int = 0


def read_workbook(file: File, options: ReadOptions, needs: Sequence[str]) -> Part:
    with _opened(file, options.sheet) as (book, rectangles, content):
        sheet = _choose_sheet(book, file.name, options, needs)
        rectangle = rectangles.get(sheet, gaps.Rectangle())
        display = _display_of(content, sheet, file.name, options)
        name = Message("sheet-of", sheet_name=sheet, file=file.name)
        return _read_sheet(book, sheet, rectangle, display, name, options)


def tables_in(file: File, options: ReadOptions) -> dict[str, Sheet]:
    """The visible sheets that hold a table."""
    with _opened(file) as (book, _, _):
        return _tables(book, file.name, options)


def contents_of(file: File, closely: bool) -> Contents:
    """Without loading a sheet. To count the cells takes a pass, so needs `closely`."""
    with _refusals(file), file.seekable() as stream:
        if stream.read(2) != b"PK":
            from outroll.tables.read.sheets.xls_display import xls_cells

            size = stream.seek(0, io.SEEK_END)
            stream.seek(0)
            # Its records take about a quarter of what XML would.
            return Contents(4 * size, xls_cells(stream.read(), file.name) if closely else 0)
        with zipfile.ZipFile(stream) as archive:
            rectangles = _rectangles(archive, file.name).values() if closely else ()
            together = sum if ODS_CONTENT in archive.namelist() else max
            cells = together([0, *(rectangle.cells for rectangle in rectangles)])
            text = together([0, *(rectangle.text for rectangle in rectangles)])
            return Contents(_unpacked_bytes(archive), cells, text)


@contextmanager
def _opened(
    file: File, only: str | None = None
) -> Iterator[tuple[Any, dict[str, gaps.Rectangle], bytes]]:
    """The loaded workbook, the rectangles of its sheets, and the file as it was."""
    with _refusals(file):
        with file.seekable() as stream:
            check_unpacked_size(stream.seek(0, io.SEEK_END), file.name)
            stream.seek(0)
            content = original = stream.read()
        rectangles = {}
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                rectangles = _rectangles(archive, file.name, only)
                if edits := _edits(archive, rectangles):
                    content = _edited(archive, edits)
        yield fastexcel.read_excel(content), rectangles, original


def _display_of(content: bytes, sheet: str, name: str, options: ReadOptions) -> Display:
    if not content.startswith(b"PK"):
        from outroll.tables.read.sheets.xls_display import xls_display

        return xls_display(content, sheet, name)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if ODS_CONTENT in archive.namelist():
            return ods_display(archive, sheet)
        if "xl/workbook.bin" not in archive.namelist():
            return xlsx_display(archive, sheet)
    if options.hidden != "include":
        raise InputError("formatting-unknown.xlsb", file=name)
    return Display()


@contextmanager
def _refusals(file: File) -> Iterator[None]:
    try:
        yield
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ElementTree.ParseError,
    ):
        raise InputError("damaged-file.workbook", file=file.name) from None


def _choose_sheet(book: Any, name: str, options: ReadOptions, needs: Sequence[str]) -> str:
    sheets: list[str] = book.sheet_names
    if options.sheet is not None:
        found = matching(options.sheet, sheets)
        if len(found) != 1:
            raise InputError(
                "no-sheet.named", file=name, sheet_name=options.sheet, sheet_names=sheets
            )
        return found[0]
    if len(sheets) == 1:
        return sheets[0]
    tables = _tables(book, name, options)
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


def _tables(book: Any, name: str, options: ReadOptions) -> dict[str, Sheet]:
    tables: dict[str, Sheet] = {}
    for sheet in book.sheet_names:
        try:
            loaded = _load(book, sheet, "string", HEADER_SEARCH_ROWS)
            head = _head(loaded.to_arrow().columns)
            header = find_header(head, name, options.no_header)
        except (InputError, fastexcel.FastExcelError):  # An empty sheet, or a chart.
            continue
        if loaded.visible == "visible" and len(header.columns) > 1 and header.first_row < len(head):
            rows = loaded.total_height - header.first_row
            tables[sheet] = Sheet(list(header.columns.values()), rows)
    return tables


def _load(book: Any, sheet: str, kind: str, rows: int | None = None) -> Any:
    return book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)


def _head(columns: Sequence[pa.Array]) -> list[list[str]]:
    cells = [[cell or "" for cell in column[:HEADER_SEARCH_ROWS].to_pylist()] for column in columns]
    return list(map(list, zip(*cells, strict=True)))


def _read_sheet(
    book: Any,
    sheet: str,
    rectangle: gaps.Rectangle,
    display: Display,
    name: Message,
    options: ReadOptions,
) -> Part:
    # As text, fastexcel rounds numbers to nine decimals; as floats, it also parses text cells; as
    # booleans, it gives a value for just the cells that hold a number. The three give the truth.
    loaded = _load(book, sheet, "string")
    texts = with_times(book, sheet, loaded.to_arrow().columns)
    floats, truths = (_load(book, sheet, kind).to_arrow().columns for kind in ("float", "boolean"))
    left = loaded.selected_columns[0].absolute_index + 1 if texts else 1
    view = View(
        name,
        display,
        rectangle.rows.in_the_file(np.arange(len(texts[0]) if texts else 0) + 1),
        rectangle.columns.in_the_file(np.arange(len(texts)) + left).tolist(),
    )
    header = _header_of(_head(texts), view, options)
    cases, others, findings = _cases(texts, header, view)
    rows, top = view.chosen(cases, options.hidden), view.top(header)
    uncalculated = view.uncalculated(header, rows, np.append(others, np.setdiff1d(cases, rows)))
    columns, coded, codes = {}, {}, view.codes()
    for position, column in header.columns.items():
        readings = (view.cells(grid, position, rows, top) for grid in (texts, floats, truths))
        columns[column] = _cells(options, *readings)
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
    others = np.setdiff1d(view.rows[below][is_filled], block.places, assume_unique=True)
    return block.places, np.append(others, no_cases), [*block.findings, *strays]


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


def _cells(options: ReadOptions, texts: pa.Array, floats: pa.Array, truths: pa.Array) -> pa.Array:
    """Numbers where the column holds nothing else, otherwise text with the numbers in full."""
    is_truth = arrow.matches(texts, "^(true|false)$")
    is_number = arrow.to_numpy(truths.is_valid()) & ~is_truth
    if is_number.any() and is_number.sum() == len(texts) - texts.null_count:
        values = arrow.to_numpy(floats)
        whole = (np.abs(values) < 2**53).all() and (values == np.round(values)).all()
        return floats.cast(pa.int64()) if whole else floats
    texts = pc.replace_substring_regex(texts, r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1")
    is_truth = is_truth & arrow.to_numpy(truths.is_valid())
    texts = pc.if_else(arrow.from_numpy(is_truth), pc.ascii_upper(texts), texts)
    if not is_number.any():
        return texts
    # A fourth decimal keeps 1.234 from being read as a thousand.
    spelled = pc.replace_substring_regex(floats.cast(pa.string()), READS_BOTH_WAYS, r"\00")
    spelled = pc.replace_substring(spelled, ".", options.decimal or ".")
    return pc.if_else(arrow.from_numpy(is_number), spelled, texts)


def _rectangles(
    archive: zipfile.ZipFile, name: str, only: str | None = None
) -> dict[str, gaps.Rectangle]:
    """Refuses what is too large to load."""
    if not is_workbook(archive.infolist()):
        raise InputError("unusable-archive.nested", file=name)
    check_unpacked_size(size := _unpacked_bytes(archive), name)
    rectangles = gaps.rectangles_of(archive, only)
    most = min(max(size, MAX_SPARSE_CELLS), MAX_SHEET_CELLS)
    for sheet, rectangle in rectangles.items():
        if rectangle.cells > most:
            raise InputError(
                "sheet-too-large",
                file=Message("sheet-of", sheet_name=sheet, file=name),
                rows=rectangle.rows.length,
                width=rectangle.columns.length,
                most=most,
            )
        check_unpacked_size(size + rectangle.text, name)
    return rectangles


def _unpacked_bytes(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def _edits(
    archive: zipfile.ZipFile, rectangles: dict[str, gaps.Rectangle]
) -> dict[str, Iterable[bytes]]:
    """The members that fastexcel is to see otherwise than they are."""
    cut = {sheet: rectangle for sheet, rectangle in rectangles.items() if rectangle.has_cuts}
    if ODS_CONTENT not in archive.namelist():
        members = members_by_sheet(archive) if cut else {}
        return {members[s]: gaps.xlsx_without_gaps(archive, members[s], cut[s]) for s in cut}
    if cut or any(map(ODS_TIME.search, ods_pieces(archive))):
        return {ODS_CONTENT: map(with_ods_times_as_text, gaps.ods_without_gaps(archive, {}))}
    return {}


def _edited(archive: zipfile.ZipFile, edits: dict[str, Iterable[bytes]]) -> bytes:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as edited:
        for member in archive.namelist():
            with edited.open(member, "w") as target:
                target.writelines(edits.get(member) or [archive.read(member)])
    return copy.getvalue()
