"""The XML of .xlsx and .ods workbooks, in pieces of whole rows."""

import html
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

ODS_CONTENT = "content.xml"
XLSB_BOOK = "xl/workbook.bin"
XLSX_END = b"</sheetData></worksheet>"
ODS_ROW_OR_SHEET = re.compile(rb"(<table:table(?:-row)?[\s/>][^<]*)")
_ODS_NAME = re.compile(rb"""table:name=(["'])(.*?)\1""")
_PIECE_BYTES = 1 << 20
_PREFIX = re.compile(rb"<(\w+:)(?:worksheet|sst)\b")
_ROW, _ROW_OR_CELL = (re.compile(rb"<(%s)\b([^>]*)" % tags) for tags in (b"row", b"row|c"))
_ROW_WITHOUT_PLACE = r"<row(?:[/>\t\r\n]| [^r]| r[^=])"
_CELL_WITHOUT_PLACE = r"<c(?:[>\t\r\n]| [^r]| r[^=])"
_CELL_ROW = re.compile(rb"""<c r=["'][A-Z]+(\d+)""")
_PLACE = re.compile(rb"\sr=.([A-Z]*)(\d+)")


def ods_pieces(archive: zipfile.ZipFile) -> Iterator[bytes]:
    return _pieces(archive, ODS_CONTENT, b"</table:table-row>")


def ods_sheet_name(tag: bytes) -> str:
    found = _ODS_NAME.search(tag)
    return html.unescape(found[2].decode(errors="replace")) if found else ""


def xlsx_pieces(archive: zipfile.ZipFile, member: str, size: int = _PIECE_BYTES) -> Iterator[bytes]:
    """With no prefix in their tags. A chart has none."""
    if member in archive.namelist():
        yield from _without_prefix(_pieces(archive, member, b"row>", size))


def xlsx_start(archive: zipfile.ZipFile, member: str, rows: int) -> Iterator[bytes]:
    """A sheet that ends soon after so many rows."""
    for piece in xlsx_pieces(archive, member, _PIECE_BYTES // 8):
        yield piece
        if filled_rows(piece).stop > rows:
            yield XLSX_END
            return


def filled_rows(piece: bytes) -> range:
    """From the first cell that holds something to the last, if those say where they are."""
    ends = piece.find(b"</c>"), piece.rfind(b"</c>")
    first, last = (_CELL_ROW.match(piece, piece.rfind(b"<c ", 0, max(end, 0)), end) for end in ends)
    return range(int(first[1]), int(last[1]) + 1) if first and last else range(0)


def shared_string_members(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name.lower() == "xl/sharedstrings.xml"]


def shared_string_lengths(archive: zipfile.ZipFile) -> list[int]:
    """In bytes, with their markup."""
    lengths: list[int] = []
    for member in shared_string_members(archive):
        for piece in _without_prefix(_pieces(archive, member, b"si>")):
            lengths += map(len, piece.replace(b"<si/>", b"</si>").split(b"</si>")[:-1])
    return lengths


def _pieces(
    archive: zipfile.ZipFile, member: str, end: bytes, size: int = _PIECE_BYTES
) -> Iterator[bytes]:
    """They stop after `end`, unless there is none for very long."""
    rest = b""
    with archive.open(member) as stream:
        while more := stream.read(size):
            if (stop := more.rfind(end) + len(end)) >= len(end):
                yield rest + memoryview(more)[:stop]
                rest = more[stop:]
            elif len(rest := rest + more) > 16 * _PIECE_BYTES:
                yield rest
                rest = b""
    yield rest


def _without_prefix(pieces: Iterable[bytes]) -> Iterator[bytes]:
    prefix = None
    for piece in pieces:
        if prefix := prefix or _PREFIX.search(piece, 0, 4096):
            piece = piece.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
        yield piece


def has(piece: bytes, pattern: str) -> bool:
    """Arrow seeks many things in one pass, and lets other threads run meanwhile."""
    return bool(pc.match_substring_regex(_as_array(piece), pattern).true_count)


def without(piece: bytes, pattern: str) -> bytes:
    return bytes(pc.replace_substring_regex(_as_array(piece), pattern, "")[0].as_py())


def _as_array(piece: bytes) -> pa.Array:
    buffers = map(pa.py_buffer, (np.array([0, len(piece)], np.int64), piece))
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, *buffers])


def edited(content: bytes, edits: Mapping[str, Iterable[bytes]]) -> bytes:
    """The workbook with these members in place of its own. The rest are not packed anew."""
    copy = io.BytesIO(content)
    with zipfile.ZipFile(copy, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for member, pieces in edits.items():
            archive.filelist.remove(archive.NameToInfo.pop(member))
            with archive.open(member, "w") as target:
                target.writelines(pieces)
    return copy.getvalue()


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


@cache
def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


@cache
def column_letters(number: int) -> bytes:
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else b"") + bytes([65 + last])


def lacks_places(piece: bytes, of_cells: bool) -> bool:
    return has(piece, _ROW_WITHOUT_PLACE + f"|{_CELL_WITHOUT_PLACE}" * of_cells)


class Places:
    """In .xlsx a row or a cell need not say where it is. It then follows the one before it."""

    def __init__(self) -> None:
        self._row = self._column = 0

    def added(self, piece: bytes, to_cells: bool) -> bytes:
        if lacks_places(piece, to_cells):
            return (_ROW_OR_CELL if to_cells else _ROW).sub(self._placed, piece)
        if last := _ROW.match(piece, max(piece.rfind(b"<row "), 0)):
            self._placed(last)
        return piece

    def _placed(self, tag: re.Match[bytes]) -> bytes:
        stated = _PLACE.search(tag[2])
        if tag[1] == b"row":
            self._row, self._column = int(stated[2]) if stated else self._row + 1, 0
            letters = b""
        else:
            self._column = column_number(stated[1]) if stated else self._column + 1
            letters = column_letters(self._column)
        return tag[0] if stated else b'<%s r="%s%d"%s' % (tag[1], letters, self._row, tag[2])
