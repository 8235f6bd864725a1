"""The extents of the sheets in an .ods workbook, where a row or a cell may stand for many."""

import html
import re
import zipfile
from collections import deque
from collections.abc import Iterator

from outroll.tables.read.grid.header import HEADER_SEARCH_ROWS
from outroll.tables.read.sheets.sheet_extents import Extent, pieces_of

CONTENT = "content.xml"
ROW_OR_SHEET = re.compile(rb"(<table:table(?:-row)?[\s/>][^<]*)")
_CELL = re.compile(rb"<table:(?:covered-)?table-cell")
_NAME = re.compile(rb"""table:name=(["'])(.*?)\1""")
_ROWS = re.compile(rb"(?<=number-rows-repeated=.)\d+")
_COLUMNS = re.compile(rb"number-columns-repeated=.(\d+)")
_SPACES = re.compile(rb"text:c=.(\d+)")
_VALUE = b"office:value-type="


class Ods:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._extents: dict[str, Extent] = {}
        deque(self.rewritten(CONTENT), maxlen=0)
        self.extents = list(self._extents.values())
        self.changed = [CONTENT] if any(extent.shifts for extent in self.extents) else []

    def extent_of(self, sheet: str) -> Extent:
        return self._extents.get(sheet, Extent())

    def rewritten(self, member: str) -> Iterator[bytes]:
        """With long runs of empty rows cut short. The sheets are measured on the way."""
        extent, row, shift, noted = Extent(), 0, 0, 0
        with self._archive.open(member) as stream:
            for piece in pieces_of(stream, [b"</table:table-row>"]):
                parts = ROW_OR_SHEET.split(piece)
                for place in range(1, len(parts), 2):
                    tag, cells = parts[place : place + 2]
                    if not tag.startswith(b"<table:table-row"):
                        extent, row, shift, noted = Extent(), 0, 0, 0
                        self._extents[name_in(tag)] = extent
                        continue
                    times = int(found[0]) if (found := _ROWS.search(tag)) else 1
                    if _VALUE in cells:
                        if shift > noted:
                            extent.shifts[row + 1] = noted = shift
                        _add(extent, cells, times)
                        extent.rows = row + times
                    elif times > HEADER_SEARCH_ROWS:
                        kept = max(1, HEADER_SEARCH_ROWS - row)
                        parts[place] = _ROWS.sub(b"%d" % kept, tag)
                        shift, times = shift + times - kept, kept
                    row += times
                yield b"".join(parts)


def name_in(tag: bytes) -> str:
    found = _NAME.search(tag)
    return html.unescape(found[2].decode(errors="replace")) if found else ""


def _add(extent: Extent, cells: bytes, times: int) -> None:
    """A row that has a value, and stands `times` times."""
    filled = cells[: cells.find(b">", cells.rfind(_VALUE))]
    width = filled.count(b"<table:table-cell") + filled.count(b"<table:covered-table-cell")
    if times > 1 or b"-repeated=" in filled or b"text:c=" in cells:
        width += sum(int(count) - 1 for count in _COLUMNS.findall(filled))
        for cell in _CELL.split(cells):
            if _VALUE in cell:
                copies = times * (int(found[1]) if (found := _COLUMNS.search(cell)) else 1)
                text = len(cell) if b'-type="string"' in cell else 0
                extent.text += (copies - 1) * text + copies * sum(map(int, _SPACES.findall(cell)))
    extent.columns = max(extent.columns, width)
