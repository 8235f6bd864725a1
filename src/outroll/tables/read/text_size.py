"""How many rows, cells and bytes a text file holds."""

from typing import NamedTuple

from outroll.tables.options import ReadOptions
from outroll.tables.read.dispatch import count_rows, text_reader
from outroll.tables.read.files import File
from outroll.tables.read.text.delimited import Delimited
from outroll.tables.read.text.lines import Lines

_SAMPLE_BYTES = 1 << 18


class TextSize(NamedTuple):
    rows: int
    cells: int
    size: int


def estimated_size(file: File, options: ReadOptions) -> TextSize:
    """If it goes on as it begins."""
    with file.open() as stream:
        sample = stream.read(_SAMPLE_BYTES)
    lines = max(sample.count(b"\n"), sample.count(b"\r"), 1)
    cells = max(map(sample.count, (b",", b";", b"\t", b"|", b" "))) + lines
    rows = count_rows(file, options) or 0
    return TextSize(rows, rows * cells // lines, max(rows * len(sample) // lines, file.size()))


def counted_size(file: File, options: ReadOptions, most: int) -> TextSize:
    """Nothing is parsed but the header. The count stops once it is past `most` bytes."""
    with file.open() as stream:
        reader = text_reader(Lines(stream, file.name, options.encoding), options)
        width = reader.width if isinstance(reader, Delimited) else 0
    del reader
    rows = keys = size = 0
    with file.open() as stream:
        while size <= most and (piece := stream.read(1 << 22)):
            size += len(piece)
            if width:
                rows += piece.count(b"\n") or piece.count(b"\r")
            else:
                rows, keys = rows + piece.count(b"{"), keys + piece.count(b":")
    return TextSize(rows + 1, 2 * keys + (rows + 1) * width, size)
