"""Opens a workbook for fastexcel, once it is known to fit in memory."""

import io
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from xml.etree import ElementTree

import fastexcel
import pyarrow as pa

from outroll.machine.memory import address_headrooms
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.tables.limits import MAX_SHEET_CELLS, MAX_SPARSE_CELLS, check_room, check_unpacked_size
from outroll.tables.read.files import File, is_workbook
from outroll.tables.read.sheets import gaps
from outroll.tables.read.sheets import sheet_xml as xml
from outroll.tables.read.sheets.spreadsheet_times import ODS_TIME, with_ods_times_as_text
from outroll.tables.read.sheets.usual_cells import UsualCells, usual_cells

# What a cell takes at the peak of loading, and how often a text is then held.
_A_CELL, _TEXT_COPIES = 140, 3
# What a cell takes in a file: in XML beside its text, and in .xls or .xlsb at least.
_AN_XML_CELL, _A_BINARY_CELL = 60, 6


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


def contents_of(file: File, closely: bool) -> Contents:
    """Without loading a sheet. To count the cells takes a pass, so needs `closely`."""
    with _refusals(file), file.seekable() as stream:
        if stream.read(2) != b"PK":
            from outroll.tables.read.sheets.display.xls_display import xls_cells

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
def opened(file: File, only: str | None = None) -> Iterator[Book]:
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
    if xml.XLSB_BOOK in archive.namelist():
        return stored // _A_BINARY_CELL * _A_CELL
    _, cells, text = _contents(archive, rectangles)
    text += max(0, stored - cells * _AN_XML_CELL)
    others = max((each.usual.other_bytes for each in rectangles if each.usual), default=0)
    return cells * _A_CELL + (text + others) * _TEXT_COPIES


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
