"""The headers of a Parquet column's pages, which Arrow reads but does not show.

They are structs in Thrift's compact protocol. Nothing is decompressed here.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

# The fields of a page's header: its sizes, and the header of each kind of page.
_UNCOMPRESSED, _COMPRESSED, _DATA, _DICTIONARY, _DATA_VERSION_2 = 2, 3, 5, 7, 8
_VALUES = 1
_BOOLEANS, _INTEGERS, _BINARY, _STRUCT = (1, 2), (4, 5, 6), 8, 12


class Page(NamedTuple):
    is_dictionary: bool
    size: int
    values: int


def pages(source: pa.NativeFile, chunk: Any) -> Iterator[Page]:
    """Of one column in one row group. It stops where a header is damaged; reading then refuses."""
    # Some writers leave out the dictionary's offset, or the data's, by a zero.
    offsets = filter(None, [chunk.dictionary_page_offset, chunk.data_page_offset])
    cursor = _Cursor(source, min(offsets, default=0))
    end = cursor.position + chunk.total_compressed_size
    while cursor.position < end:
        try:
            header = cursor.struct()
            own = header.get(_DICTIONARY) or header.get(_DATA) or header[_DATA_VERSION_2]
            page = Page(_DICTIONARY in header, int(header[_UNCOMPRESSED]), int(own[_VALUES]))
            cursor.position += max(0, header[_COMPRESSED])
        except (LookupError, TypeError, ValueError, OverflowError, RecursionError, OSError):
            return
        yield page


class _Cursor:
    def __init__(self, source: pa.NativeFile, position: int) -> None:
        self._source, self.position = source, position
        self._start, self._buffer = position, b""

    def struct(self) -> dict[int, Any]:
        """The whole numbers and the structs in it, by field."""
        fields: dict[int, Any] = {}
        field = 0
        while tag := self._byte():
            step, kind = divmod(tag, 16)
            field = field + step if step else self._signed()
            if kind in _INTEGERS:
                fields[field] = self._signed()
            elif kind == _STRUCT:
                fields[field] = self.struct()
            elif kind == _BINARY:
                length = self._unsigned()
                self.position += length
            elif kind not in _BOOLEANS:
                raise ValueError(kind)
        return fields

    def _signed(self) -> int:
        zigzag = self._unsigned()
        return (zigzag >> 1) ^ -(zigzag & 1)

    def _unsigned(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            number |= ((byte := self._byte()) & 127) << shift
            if byte < 128:
                break
        return number

    def _byte(self) -> int:
        if self.position >= self._start + len(self._buffer):
            self._start, self._buffer = self.position, self._source.read_at(256, self.position)
        self.position += 1
        return self._buffer[self.position - 1 - self._start]
