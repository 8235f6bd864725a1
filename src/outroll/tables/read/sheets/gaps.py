"""Closes the long empty stretches between a table and its stray cells.

fastexcel holds a sheet as a full rectangle, and tells its size only once it is built. Where that
does not fit in memory, it aborts the process. So the rectangle is measured first.
"""

import re
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from outroll.machine.threads import behind, usable_cores
from outroll.tables.names import matching
from outroll.tables.read.grid.header import HEADER_SEARCH_ROWS
from outroll.tables.read.sheets import sheet_xml as xml
from outroll.tables.read.sheets.usual_cells import UsualCells

# So many empty ones in a run stay. The rows among which the header is sought do not move.
_EMPTY_ROWS, _EMPTY_COLUMNS = HEADER_SEARCH_ROWS, 10
# A rectangle of up to this many cells is left as it is.
_FEW_CELLS = 250_000
# A cell that is only formatted has nothing inside it.
_IS_FILLED = rb"(?=[^>]*+(?<!/)>(?!</))"
_FILLED = re.compile(rb"(<c\s[^>]*?\br=.)([A-Z]{1,3})(\d+)" + _IS_FILLED)
_FILLED_COLUMN = re.compile(rb"<c\s[^>]*?\br=.([A-Z]{1,3})" + _IS_FILLED)
_SHARED = re.compile(rb"""t=["']s["'][^>]*>\s*<v>(\d{1,18})""")
# So much of a text is allowed for in any cell.
_SHORT_TEXT = 64
# Unless there is a longer text than this, a part of the cells stands for all.
_LONG_TEXT, _PARTS = 1000, 32
# More could not be kept busy by the one that unpacks.
_THREADS = 3
_ODS_ROWS = re.compile(rb"(?<=number-rows-repeated=.)\d+")
_ODS_COLUMNS = re.compile(rb"number-columns-repeated=.(\d+)")
_ODS_SPACES = re.compile(rb"text:c=.(\d+)")
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell")
_ODS_TEXT = re.compile(rb"value-type=.string")
_ODS_VALUE = b"office:value-type="


@dataclass
class Axis:
    """A sheet's rows or its columns, as they are loaded, counted from 1."""

    length: int = 0
    # Before each of these, so many empty ones were taken out.
    cuts: dict[int, int] = field(default_factory=dict)

    def in_the_file(self, loaded: NDArray[np.int64]) -> NDArray[np.int64]:
        """The numbers that the user sees."""
        shifts = np.cumsum([0, *self.cuts.values()])
        return loaded + shifts[np.searchsorted(list(self.cuts), loaded, side="right")]

    def moves(self) -> dict[int, int]:
        loaded = np.arange(1, self.length + 1)
        return dict(zip(self.in_the_file(loaded).tolist(), loaded.tolist(), strict=True))


@dataclass
class Rectangle:
    rows: Axis = field(default_factory=Axis)
    columns: Axis = field(default_factory=Axis)
    # Bytes that the file holds once, and fastexcel copies into each cell.
    text: int = 0
    usual: UsualCells | None = None

    @property
    def cells(self) -> int:
        return self.rows.length * self.columns.length

    @property
    def has_cuts(self) -> bool:
        return bool(self.rows.cuts or self.columns.cuts)


def rectangles_of(
    archive: zipfile.ZipFile, only: str | None, usual_in: Callable[[str], UsualCells | None]
) -> dict[str, Rectangle]:
    """By sheet, without their gaps. If `only` one will be loaded, the others may be lacking."""
    found: dict[str, Rectangle] = {}
    if xml.ODS_CONTENT in archive.namelist():
        deque(ods_without_gaps(archive, found), maxlen=0)
    elif "xl/workbook.xml" in archive.namelist():
        members, lengths = xml.members_by_sheet(archive), xml.shared_string_lengths(archive)
        excess = (np.array(lengths, np.int64) - _SHORT_TEXT).clip(0)
        for sheet in members if only is None else matching(only, list(members)):
            found[sheet] = _xlsx_rectangle(archive, members[sheet], excess, usual_in(sheet))
    return found


def _xlsx_rectangle(
    archive: zipfile.ZipFile, member: str, excess: NDArray[np.int64], usual: UsualCells | None
) -> Rectangle:
    """The size that a sheet states may be stale, and counts cells that are only formatted."""
    rows, columns, text, places = {0}, {0, *(usual.kinds if usual else ())}, 0, xml.Places()

    def parted(piece: bytes) -> tuple[int, range, bytes]:
        return _shared_text(piece, excess), *(
            usual.taken_from(piece) if usual else (range(0), piece)
        )

    pieces = xml.xlsx_pieces(archive, member)
    for more_text, usual_rows, piece in behind(parted, pieces, min(usable_cores(), _THREADS)):
        if usual:
            # A cell without a place follows one that may have been taken out.
            is_unplaced = xml.lacks_places(piece, of_cells=True)
            if is_unplaced or 2 * usual.other_bytes > archive.getinfo(member).file_size:
                return _xlsx_rectangle(archive, member, excess, None)
            usual.others.append(piece)
        piece, text = places.added(piece, to_cells=True), text + more_text
        filled = filter(None, map(_FILLED.search, piece.split(b"</row>")))
        rows.update(usual_rows, (int(cell[3]) for cell in filled))
        columns.update(map(xml.column_number, set(_FILLED_COLUMN.findall(piece))))
    whole = Rectangle(Axis(max(rows)), Axis(max(columns)), text, usual)
    closed = Rectangle(_closed(rows, _EMPTY_ROWS), _closed(columns, _EMPTY_COLUMNS), text)
    return closed if whole.cells > max(_FEW_CELLS, 2 * closed.cells) else whole


def _shared_text(piece: bytes, excess: NDArray[np.int64]) -> int:
    """`excess` has, for each shared text, the bytes by which it is not short."""
    if not (longest := excess.max(initial=0)):
        return 0
    parts = 1 if longest > _LONG_TEXT else _PARTS
    strings = np.array(_SHARED.findall(piece, 0, len(piece) // parts), bytes).astype(np.int64)
    return parts * int(excess[strings[strings < len(excess)]].sum())


def _closed(used: set[int], most_empty: int) -> Axis:
    steps = np.diff(sorted(used))
    kept = steps.clip(max=most_empty + 1)
    cuts = np.column_stack([kept.cumsum(), steps - kept])[steps > kept]
    return Axis(int(kept.sum()), dict(cuts.tolist()))


def xlsx_without_gaps(archive: zipfile.ZipFile, member: str, to: Rectangle) -> Iterator[bytes]:
    rows, columns, places = to.rows.moves(), to.columns.moves(), xml.Places()

    def moved(cell: re.Match[bytes]) -> bytes:
        letters = xml.column_letters(columns[xml.column_number(cell[2])])
        return b"%s%s%d" % (cell[1], letters, rows.get(int(cell[3]), to.rows.length))

    for piece in xml.xlsx_pieces(archive, member):
        yield _FILLED.sub(moved, places.added(piece, to_cells=True))


def ods_without_gaps(archive: zipfile.ZipFile, found: dict[str, Rectangle]) -> Iterator[bytes]:
    """There a row may stand for many. The sheets' rectangles go into `found` on the way."""
    sheet, row, cut = Rectangle(), 0, 0
    for piece in xml.ods_pieces(archive):
        parts = xml.ODS_ROW_OR_SHEET.split(piece)
        for place in range(1, len(parts), 2):
            tag, cells = parts[place : place + 2]
            if not tag.startswith(b"<table:table-row"):
                sheet, row, cut = Rectangle(), 0, 0
                found[xml.ods_sheet_name(tag)] = sheet
                continue
            times = int(repeated[0]) if (repeated := _ODS_ROWS.search(tag)) else 1
            if _ODS_VALUE in cells:
                if cut:
                    sheet.rows.cuts[row + 1], cut = cut, 0
                sheet.rows.length = row + times
                sheet.text += _ods_repeated_text(cells, times)
                sheet.columns.length = max(sheet.columns.length, _ods_width(cells))
            elif times > _EMPTY_ROWS:
                parts[place] = _ODS_ROWS.sub(b"%d" % _EMPTY_ROWS, tag)
                cut, times = cut + times - _EMPTY_ROWS, _EMPTY_ROWS
            row += times
        yield b"".join(parts)


def _ods_repeated_text(cells: bytes, times: int) -> int:
    """What a row grows by when its copies, its cells' and its runs of spaces are written out."""
    if times == 1 and b"text:c=" not in cells and b"-repeated=" not in _ods_filled(cells):
        return 0
    grown = 0
    for cell in _ODS_CELL.split(cells):
        if _ODS_VALUE in cell:
            copies = times * (int(repeated[1]) if (repeated := _ODS_COLUMNS.search(cell)) else 1)
            text = len(cell) if _ODS_TEXT.search(cell) else 0
            grown += (copies - 1) * text + copies * sum(map(int, _ODS_SPACES.findall(cell)))
    return grown


def _ods_filled(cells: bytes) -> bytes:
    """Up to the last value. Most rows go on with an empty cell that is repeated."""
    return cells[: cells.find(b">", cells.rfind(_ODS_VALUE))]


def _ods_width(cells: bytes) -> int:
    filled = _ods_filled(cells)
    count = filled.count(b"<table:table-cell") + filled.count(b"<table:covered-table-cell")
    return count + sum(int(times) - 1 for times in _ODS_COLUMNS.findall(filled))
