"""The extents of the sheets in an .xls workbook: records of BIFF8 in a compound file."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from outroll.tables.read.sheets.sheet_extents import Extent

_BEGIN, _STRINGS, _CONTINUED, _SHARED_CELL, _NUMBERS = 0x809, 0xFC, 0x3C, 0xFD, 0xBD
# Formulas, numbers, texts and truth values. Each begins with its row and column.
_CELLS = {0x6, 0x203, 0x204, 0x205, 0x27E, 0xD6, _SHARED_CELL, _NUMBERS}
# Smaller streams are kept in sectors of another kind.
_LEAST_STREAM, _MINI_SECTOR = 4096, 64


def xls_extents(content: bytes) -> list[Extent]:
    """As far as the file makes sense. A damaged one is refused when it is read."""
    extents: list[Extent] = []
    with suppress(struct.error, LookupError, ValueError):
        strings: list[bytes] = []
        lengths: list[int] | None = None
        previous = 0
        for kind, data in _records(_workbook_stream(content)):
            previous = previous if kind == _CONTINUED else kind
            if previous == _STRINGS:
                strings.append(data)
            elif kind == _BEGIN:
                extents.append(Extent())
            elif kind in _CELLS:
                extent, (row, column) = extents[-1], struct.unpack_from("<HH", data)
                if kind == _NUMBERS:
                    column = int.from_bytes(data[-2:], "little")
                extent.rows = max(extent.rows, row + 1)
                extent.columns = max(extent.columns, column + 1)
                if kind == _SHARED_CELL:
                    lengths = lengths or list(_lengths(strings))
                    extent.text += lengths[int.from_bytes(data[6:10], "little")]
    return extents


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        position += 4 + size
        yield kind, stream[position - size : position]


def _lengths(records: list[bytes]) -> Iterator[int]:
    """Of the shared strings, in bytes. Where one goes on in the next record, its flags recur."""
    index, position = 0, 8
    while True:
        while position >= len(records[index]):
            position, index = position - len(records[index]), index + 1
            if index == len(records):
                return
        left, flags = struct.unpack_from("<HB", records[index], position)
        yield left * (1 + 2 * (flags & 1))
        position, formatting = position + 3, 0
        for flag, field, size in (8, "<H", 4), (4, "<I", 1):
            if flags & flag:
                formatting += size * struct.unpack_from(field, records[index], position)[0]
                position += struct.calcsize(field)
        while (room := (len(records[index]) - position) >> (flags & 1)) < left:
            index, position, left = index + 1, 1, left - room
            flags = records[index][0]
        position += (left << (flags & 1)) + formatting


def _workbook_stream(content: bytes) -> bytes:
    size = 1 << struct.unpack_from("<H", content, 30)[0]
    directory_at, _, _, mini_table_at, _, more_at, more = struct.unpack_from("<7I", content, 48)
    sectors = memoryview(content)[size:]

    def sector(number: int) -> memoryview:
        return sectors[number * size : (number + 1) * size]

    places = np.frombuffer(content, "<u4", 109, 76).tolist()
    for _ in range(min(more, len(sectors) // size)):
        *further, more_at = np.frombuffer(sector(more_at), "<u4").tolist()
        places += further
    table = b"".join(map(sector, places[: len(sectors) // size]))
    directory = _chain(sectors, size, table, directory_at)
    for entry in range(0, len(directory), 128):
        name = directory[entry : entry + 64].decode("utf-16-le", "replace").partition("\0")[0]
        if name in ("Workbook", "Book"):
            first, length = struct.unpack_from("<II", directory, entry + 116)
            if length >= _LEAST_STREAM:
                return _chain(sectors, size, table, first)[:length]
            mini = _chain(sectors, size, table, struct.unpack_from("<I", directory, 116)[0])
            mini_table = _chain(sectors, size, table, mini_table_at)
            return _chain(memoryview(mini), _MINI_SECTOR, mini_table, first)[:length]
    return b""


def _chain(sectors: memoryview, size: int, table: bytes, first: int) -> bytes:
    """`table` has the number of the sector that follows each."""
    following = np.frombuffer(table, "<u4")

    def pieces(number: int) -> Iterator[memoryview]:
        while number < len(following):
            yield sectors[number * size : (number + 1) * size]
            number = int(following[number])

    return b"".join(islice(pieces(first), len(sectors) // size + 1))
