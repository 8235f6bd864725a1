"""The XML of .xlsx and .ods workbooks, in pieces of whole rows."""

import html
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from xml.etree import ElementTree

ODS_CONTENT = "content.xml"
ODS_ROW_OR_SHEET = re.compile(rb"(<table:table(?:-row)?[\s/>][^<]*)")
_ODS_NAME = re.compile(rb"""table:name=(["'])(.*?)\1""")
_PIECE_BYTES = 1 << 21
_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_ROW, _ROW_OR_CELL = (re.compile(rb"<(%s)\b([^>]*)" % tags) for tags in (b"row", b"row|c"))
_END_OF_STRING = re.compile(rb"/(?:\w+:)?si>|si/>")
_PLACE = re.compile(rb"\sr=.([A-Z]*)(\d+)")


def ods_pieces(archive: zipfile.ZipFile) -> Iterator[bytes]:
    return _pieces(archive, ODS_CONTENT, b"</table:table-row>")


def ods_sheet_name(tag: bytes) -> str:
    found = _ODS_NAME.search(tag)
    return html.unescape(found[2].decode(errors="replace")) if found else ""


def xlsx_pieces(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """With no prefix in their tags."""
    if member not in archive.namelist():  # A chart.
        return
    prefix = None
    for piece in _pieces(archive, member, b"row>"):
        if prefix := prefix or _PREFIX.search(piece, 0, 4096):
            piece = piece.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
        yield piece


def shared_string_lengths(archive: zipfile.ZipFile) -> list[int]:
    """In bytes, with their markup."""
    members = (name for name in archive.namelist() if name.lower() == "xl/sharedstrings.xml")
    pieces = (piece for member in members for piece in _pieces(archive, member, b"si>"))
    return [len(text) for piece in pieces for text in _END_OF_STRING.split(piece)[:-1]]


def _pieces(archive: zipfile.ZipFile, member: str, end: bytes) -> Iterator[bytes]:
    """They stop after `end`, unless there is none for very long."""
    rest = b""
    with archive.open(member) as stream:
        while more := stream.read(_PIECE_BYTES):
            before, found, rest = (rest + more).rpartition(end)
            if found:
                yield before + found
            elif len(rest) > 8 * _PIECE_BYTES:
                yield rest
                rest = b""
    yield rest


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


class Places:
    """In .xlsx a row or a cell need not say where it is. It then follows the one before it."""

    def __init__(self) -> None:
        self._row = self._column = 0

    def added(self, piece: bytes, to_cells: bool) -> bytes:
        if to_cells and piece.count(b"<c ") + piece.count(b"<c>") > piece.count(b"<c r="):
            return _ROW_OR_CELL.sub(self._placed, piece)
        if piece.count(b"<row") > piece.count(b"<row r="):
            return _ROW.sub(self._placed, piece)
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
