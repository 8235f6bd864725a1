"""Workbooks of Excel and LibreOffice."""

import io
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from xml.etree import ElementTree

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.machine.memory import address_headrooms
from outroll.machine.threads import in_threads
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.places import Locator
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.conventions import new_conventions
from outroll.tables.cells.spelling.numbers import READS_BOTH_WAYS
from outroll.tables.limits import MAX_SHEET_CELLS, MAX_SPARSE_CELLS, check_room, check_unpacked_size
from outroll.tables.names import matching
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.files import File, is_workbook
from outroll.tables.read.grid.blocks import FOOTER_ROWS, table_rows, without_footer
from outroll.tables.read.grid.header import HEADER_SEARCH_ROWS, Header, find_header
from outroll.tables.read.sheets import gaps, sheet_grid
from outroll.tables.read.sheets import sheet_xml as xml
from outroll.tables.read.sheets.ods_display import ods_display
from outroll.tables.read.sheets.sheet_display import Display
from outroll.tables.read.sheets.sheet_grid import Grid, are_whole
from outroll.tables.read.sheets.sheet_view import Rows, View, as_coded
from outroll.tables.read.sheets.spreadsheet_times import ODS_TIME, with_ods_times_as_text
from outroll.tables.read.sheets.usual_cells import UsualCells, usual_cells
from outroll.tables.read.sheets.xlsx_display import xlsx_display

# A value under no heading is a stray if at least this many empty rows part it from the table.
_FAR_ROWS = 1000
_XLSB_BOOK = "xl/workbook.bin"
_MIDNIGHT = " 00:00:00"
# What a cell takes at the peak of loading, and how often a text is then held.
_A_CELL, _TEXT_COPIES = 140, 3
# What a cell takes in a file: in XML beside its text, and in .xls or .xlsb at least.
_AN_XML_CELL, _A_BINARY_CELL = 60, 6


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


@dataclass(frozen=True)
class Book:
    name: str
    # The file as it was, and as fastexcel is to see it.
    original: bytes
    content: bytes
    reader: Any
    rectangles: dict[str, gaps.Rectangle]


def read_workbook(file: File, options: ReadOptions, needs: Sequence[str]) -> Part:
    with _opened(file, options.sheet) as book:
        sheet = _choose_sheet(book, options, needs)
        rectangle = book.rectangles.get(sheet, gaps.Rectangle())
        grid, display = _loaded(book, sheet, rectangle, options)
        name = Message("sheet-of", sheet_name=sheet, file=file.name)
        return _read_sheet(grid, rectangle, display, name, options)


def tables_in(file: File, options: ReadOptions) -> dict[str, Sheet]:
    """The visible sheets that hold a table."""
    with _opened(file) as book:
        return _tables(book, options)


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
            rectangles = _rectangles(archive, file.name).values() if closely else []
            return _contents(archive, rectangles)


def _contents(archive: zipfile.ZipFile, rectangles: Collection[gaps.Rectangle]) -> Contents:
    together = sum if xml.ODS_CONTENT in archive.namelist() else max
    cells = together([0, *(rectangle.cells for rectangle in rectangles)])
    text = together([0, *(rectangle.text for rectangle in rectangles)])
    return Contents(_unpacked_bytes(archive), cells, text)


@contextmanager
def _opened(file: File, only: str | None = None) -> Iterator[Book]:
    if list(address_headrooms()):
        # Arrow's own pool reserves a gigabyte at once, which fastexcel would then lack.
        pa.set_memory_pool(pa.system_memory_pool())
    with _refusals(file):
        with file.seekable() as stream:
            check_unpacked_size(stream.seek(0, io.SEEK_END), file.name)
            stream.seek(0)
            content = original = stream.read()
        rectangles = {}
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                usual_in = partial(usual_cells, content, archive)
                rectangles = _rectangles(archive, file.name, only, usual_in)
                if edits := _edits(archive, rectangles):
                    content = xml.edited(content, edits)
                check_room(_bytes_to_load(archive, rectangles.values()), file.name)
        else:
            check_room(len(content) // _A_BINARY_CELL * _A_CELL, file.name)
        yield Book(file.name, original, content, fastexcel.read_excel(content), rectangles)


def _bytes_to_load(archive: zipfile.ZipFile, rectangles: Collection[gaps.Rectangle]) -> int:
    # The largest sheet, and the texts that it shares.
    stored = sum(sorted(member.file_size for member in archive.infolist())[-2:])
    if _XLSB_BOOK in archive.namelist():
        return stored // _A_BINARY_CELL * _A_CELL
    _, cells, text = _contents(archive, rectangles)
    text += max(0, stored - cells * _AN_XML_CELL)
    others = max((each.usual.other_bytes for each in rectangles if each.usual), default=0)
    return cells * _A_CELL + (text + others) * _TEXT_COPIES


def _loaded(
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
        from outroll.tables.read.sheets.xls_display import xls_display

        return xls_display(content, sheet, name)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if xml.ODS_CONTENT in archive.namelist():
            return ods_display(archive, sheet)
        if _XLSB_BOOK not in archive.namelist():
            return xlsx_display(archive, sheet, usual)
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
    except MemoryError:
        raise InputError("workbook-beyond-memory", file=file.name, gigabytes=None) from None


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
            head = _head(loaded.to_arrow().columns)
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


def _head(columns: Sequence[pa.Array]) -> list[list[str]]:
    cells = [[cell or "" for cell in column[:HEADER_SEARCH_ROWS].to_pylist()] for column in columns]
    return list(map(list, zip(*cells, strict=True)))


def _read_sheet(
    grid: Grid, rectangle: gaps.Rectangle, display: Display, name: Message, options: ReadOptions
) -> Part:
    texts, numbers = [one.texts for one in grid.values()], [one.numbers for one in grid.values()]
    view = View(
        name,
        display,
        rectangle.rows.in_the_file(np.arange(len(texts[0]) if texts else 0) + 1),
        rectangle.columns.in_the_file(np.array(list(grid), np.int64)).tolist(),
    )
    header = _header_of(_head(texts), view, options)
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
    if pc.ends_with(texts, _MIDNIGHT).true_count:
        is_day = pc.match_substring_regex(texts, rf"^\d{{4}}-\d\d-\d\d{_MIDNIGHT}$")
        texts = pc.if_else(
            is_day, pc.binary_replace_slice(texts, -len(_MIDNIGHT), 2**30, ""), texts
        )
    if not is_number.any():
        return texts
    # A fourth decimal keeps 1.234 from being read as a thousand.
    spelled = pc.replace_substring_regex(floats.cast(pa.string()), READS_BOTH_WAYS, r"\00")
    spelled = pc.replace_substring(spelled, ".", options.decimal or ".")
    return pc.if_else(arrow.from_numpy(is_number), spelled, texts)


def _rectangles(
    archive: zipfile.ZipFile,
    name: str,
    only: str | None = None,
    usual_in: Callable[[str], UsualCells | None] = lambda sheet: None,
) -> dict[str, gaps.Rectangle]:
    """Refuses what is too large to load."""
    if not is_workbook(archive.infolist()):
        raise InputError("unusable-archive.nested", file=name)
    check_unpacked_size(size := _unpacked_bytes(archive), name)
    rectangles = gaps.rectangles_of(archive, only, usual_in)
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
    if xml.ODS_CONTENT not in archive.namelist():
        members = xml.members_by_sheet(archive) if cut else {}
        return {members[s]: gaps.xlsx_without_gaps(archive, members[s], cut[s]) for s in cut}
    if cut or any(xml.has(piece, ODS_TIME.pattern.decode()) for piece in xml.ods_pieces(archive)):
        return {xml.ODS_CONTENT: map(with_ods_times_as_text, gaps.ods_without_gaps(archive, {}))}
    return {}
