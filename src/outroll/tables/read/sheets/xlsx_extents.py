"""The extents of the sheets in an .xlsx workbook, from its XML."""

import re
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from outroll.tables.names import matching
from outroll.tables.read.grid.header import HEADER_SEARCH_ROWS
from outroll.tables.read.sheets.sheet_display import column_letters, column_number
from outroll.tables.read.sheets.sheet_extents import FEW_CELLS, Extent, pieces_of

_ENDS = (b"c>", b"/>")
_CELL = rb"<(?:\w+:)?c"
# A cell that is only formatted has nothing inside it.
_FILLED = re.compile(rb"(%s\s[^>]*?\br=.)([A-Z]{1,3})(\d+)(?=[^>]*(?<!/)>(?!</))" % _CELL)
_WITHOUT_PLACE = re.compile(rb"%s(?:>|\s(?![^>]*?\br=))" % _CELL)
_ROW = re.compile(rb"<(?:\w+:)?row(?=[\s>/])(?:[^>]*?\br=.(\d+))?")
_SHARED = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d{1,18})""")
_END_OF_STRING = re.compile(rb"/(?:\w+:)?si>|si/>")
_MARKUP_OF_STRING = len("<si><t></t></si>")
_WIDEST_GAP = 10
# A cell with anything in it takes at least this many bytes of XML.
_LEAST_CELL = 15


class Xlsx:
    """`text_matters_from` bytes on, shared strings are counted in each cell that has them.

    If `only` one sheet will be loaded, the others are not looked at.
    """

    def __init__(self, archive: zipfile.ZipFile, text_matters_from: int, only: str | None) -> None:
        self._archive = archive
        self._moves: dict[str, tuple[dict[int, int], dict[bytes, bytes]]] = {}
        self._extents: dict[str, Extent] = {}
        lengths = self._string_lengths()
        members = archive.infolist()
        if only is not None and "xl/workbook.xml" in archive.namelist():
            named = members_by_sheet(archive)
            wanted = {named[sheet] for sheet in matching(only, list(named))}
            members = [member for member in members if member.filename in wanted]
        for member in members:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                extent = self._as_stated(member) or self._as_found(member.filename)
                cells = min(extent.cells, member.file_size // _LEAST_CELL)
                if cells * int(lengths.max()) >= text_matters_from:
                    extent.text = self._shared_text(member.filename, lengths)
                self._extents[member.filename] = extent
        self.extents = list(self._extents.values())
        self.changed = list(self._moves)
        self._members = members_by_sheet(archive) if self._moves else {}

    def extent_of(self, sheet: str) -> Extent:
        """As far as it tells where its rows and columns were."""
        return self._extents.get(self._members.get(sheet, ""), Extent())

    def rewritten(self, member: str) -> Iterator[bytes]:
        rows, columns = self._moves[member]

        def moved(cell: re.Match[bytes]) -> bytes:
            return b"%s%s%d" % (cell[1], columns[cell[2]], rows[int(cell[3])])

        return (_FILLED.sub(moved, piece) for piece in self._pieces(member))

    def _pieces(self, member: str, ends: tuple[bytes, ...] = _ENDS) -> Iterator[bytes]:
        with self._archive.open(member) as stream:
            yield from pieces_of(stream, ends)

    def _as_stated(self, member: zipfile.ZipInfo) -> Extent | None:
        """If the sheet is well filled, and no cell lies much beyond what it says."""
        with self._archive.open(member) as stream:
            stated = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"', stream.read(4096))
        if not stated:
            return None
        letters, digits = stated.groups()
        extent = Extent(int(digits), column_number(letters))
        if extent.cells > max(FEW_CELLS, member.file_size // _LEAST_CELL):
            return None
        further = rb"[A-Z]{%d}|[^\0-%c][A-Z]{%d}\d" % (
            len(letters) + 1,
            letters[0],
            len(letters) - 1,
        )
        lower = rb"[A-Z]*+(?:\d{%d}|[^\0-%c]\d{%d})" % (len(digits) + 1, digits[0], len(digits) - 1)
        beyond = re.compile(rb' r="(?:%s|%s)' % (further, lower))
        return None if any(map(beyond.search, self._pieces(member.filename))) else extent

    def _as_found(self, member: str) -> Extent:
        digits: set[bytes] = set()
        letters: set[bytes] = set()
        all_have_places = True
        for piece in self._pieces(member):
            cells = _FILLED.findall(piece)
            letters.update(cell[1] for cell in cells)
            digits.update(cell[2] for cell in cells)
            all_have_places = all_have_places and not _WITHOUT_PLACE.search(piece)
        rows, columns = sorted(set(map(int, digits))), sorted(map(column_number, letters))
        extent = Extent(max(rows, default=0), max(columns, default=0))
        if not all_have_places:
            return self._counted(member, extent)
        if extent.cells <= FEW_CELLS:
            return extent

        # The first rows stay where they are, since the header is sought among them.
        closer, new_rows, new_columns = Extent(), {}, {}
        for before, row in pairwise([0, *rows]):
            closer.rows = new_rows[row] = max(min(row, HEADER_SEARCH_ROWS + 1), closer.rows + 1)
            if row > before + 1:
                closer.shifts[closer.rows] = row - closer.rows
        for before, column in pairwise([0, *columns]):
            closer.columns += min(column - before, _WIDEST_GAP)
            closer.moved_columns[closer.columns] = column
            new_columns[column_letters(column)] = column_letters(closer.columns)
        if 2 * closer.cells > extent.cells:
            return extent
        self._moves[member] = new_rows, new_columns
        return closer

    def _counted(self, member: str, placed: Extent) -> Extent:
        """A cell or row that does not say where it is follows the one before it."""
        row = height = width = 0
        for piece in self._pieces(member, (b"row>",)):
            parts = _ROW.split(piece)
            for number, cells in zip(parts[1::2], parts[2::2], strict=True):
                row = int(number) if number else row + 1
                if count := len(_WITHOUT_PLACE.findall(cells)):
                    height, width = max(height, row), max(width, count)
        return Extent(max(placed.rows, height), placed.columns + width)

    def _string_lengths(self) -> NDArray[np.int64]:
        """Followed by a zero, for a cell that points past them."""
        ends, before = [np.zeros(1, np.int64)], 0
        for member in self._archive.namelist():
            if member.lower() == "xl/sharedstrings.xml":
                for piece in self._pieces(member, (b">",)):
                    found = map(re.Match.end, _END_OF_STRING.finditer(piece))
                    ends.append(before + np.fromiter(found, np.int64))
                    before += len(piece)
        return np.append((np.diff(np.concatenate(ends)) - _MARKUP_OF_STRING).clip(0), 0)

    def _shared_text(self, member: str, lengths: NDArray[np.int64]) -> int:
        used = (
            np.fromiter(map(int, _SHARED.findall(one)), np.int64) for one in self._pieces(member)
        )
        return sum(int(lengths.take(strings, mode="clip").sum()) for strings in used)


def members_by_sheet(archive: zipfile.ZipFile) -> dict[str, str]:
    try:
        book, links = (
            ElementTree.fromstring(archive.read(member))
            for member in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
    except (KeyError, ElementTree.ParseError) as error:
        raise zipfile.BadZipFile from error
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    return {
        sheet.get("name", ""): f"xl/worksheets/{targets.get(value)}"
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
