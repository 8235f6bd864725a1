"""How large an input is, judged without reading it through."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any

from outroll.engines.budget import MB, parse_size
from outroll.engines.passes.examples import MISTAKES_SHOWN, SAMPLE_SHOWN
from outroll.engines.rows.request import Request
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.tables.limits import HEAD_BYTES, HELD_BYTES
from outroll.tables.names import matching
from outroll.tables.options import ReadOptions
from outroll.tables.read.files import File, TextSize, is_relation

# A cell as read, and once more as a number or a code.
_A_CELL = 32
_A_PYTHON_OBJECT = 48
_SHOWN = 2 * MISTAKES_SHOWN + SAMPLE_SHOWN
# A cell of a sheet, filled or not: once in the rectangle, and as text, number and truth value.
_A_SHEET_CELL = 120
# How often a long text is held at once while it is read and interpreted.
_TEXT_COPIES, _SHEET_TEXT_COPIES = 6, 7
# Its reader's buffer, a dictionary and a page.
_A_PARQUET_COLUMN = 4 * MB
# What it takes however little is stored.
_A_READER = 64_000
# Python's own CSV parser, on a run of short cells.
_TEXT_READER = 200 * MB
# Text of up to this size is counted through, also where that is only to name the least bound.
_COUNTED_ANYWAY, _COUNTED_IF_HELD_WHOLE = 200 * MB, 2000 * MB


@dataclass(frozen=True)
class Size:
    rows: int
    # In memory: for the columns that are judged, and for all, which the page may be asked to show.
    table_bytes: int
    whole_table_bytes: int
    reader_bytes: int = 0
    # Why it cannot be read in batches.
    obstacle: Message | None = None
    # For the example rows with all their columns: the readers, and apart from those, long cells.
    all_readers_bytes: int = 0
    long_cells_bytes: int = 0


def size_of(request: Request, files: list[File], is_held_whole: bool = False) -> Size:
    """Under a bound it looks more closely, since a small file may unpack to much."""
    if files:
        is_text = [file.format() == "text" for file in files]
        texts = [file for file, text in zip(files, is_text, strict=True) if text]
        others = [file for file, text in zip(files, is_text, strict=True) if not text]
        sizes = [*_text_sizes(request, texts, is_held_whole), *(_size(request, f) for f in others)]
        return Size(
            sum(size.rows for size in sizes),
            sum(size.table_bytes for size in sizes),
            sum(size.whole_table_bytes for size in sizes),
            max(size.reader_bytes for size in sizes),
            next((size.obstacle for size in sizes if size.obstacle), None),
            max(size.all_readers_bytes for size in sizes),
            max(size.long_cells_bytes for size in sizes),
        )
    if is_relation(request.data):
        return _relation_size(request.data, closely=request.memory is not None)
    given = request.labels if request.data is None else request.data
    if isinstance(given, Mapping):
        given = next(iter(given.values()), ())
    if not isinstance(given, Sized):
        raise InputError("unsized-input", type_word=type(given).__name__)
    converted = len(given) * _A_CELL * (1 + request.model_count + len(request.roles))
    return Size(len(given), converted, converted, obstacle=Message("read-whole.frame"))


def _column_count(request: Request) -> int:
    """Beside those named: the scores if they are to be recognised, and the rows' names."""
    return len(request.named_columns) + 2


def _size(request: Request, file: File) -> Size:
    if file.format() == "parquet":
        return _parquet_size(request, file)
    if file.format() == "workbook":
        return _workbook_size(file, closely=request.memory is not None)
    return _statistical_size(file, request.reading)


def _text_sizes(request: Request, files: Sequence[File], is_held_whole: bool) -> list[Size]:
    def in_memory(text: TextSize) -> Size:
        table = 2 * (text.size + 4 * text.cells) + text.rows * _column_count(request) * _A_CELL
        return Size(text.rows, table, table, min(_TEXT_READER, 50 * text.size))

    texts = [file.text_size() for file in files]
    if request.memory is None:
        return list(map(in_memory, texts))
    most = _COUNTED_IF_HELD_WHOLE if is_held_whole else _COUNTED_ANYWAY
    most = max(most, parse_size(request.memory) // 2)
    if sum(text.size for text in texts) > most:  # With a margin, as a later count may find more.
        return [replace(s, table_bytes=s.table_bytes * 5 // 4) for s in map(in_memory, texts)]
    return [in_memory(file.text_size(most)) for file in files]


def _workbook_size(file: File, closely: bool) -> Size:
    from outroll.tables.read.sheets.opening import contents_of

    unpacked, cells, text = contents_of(file, closely)
    table = max(6 * unpacked, 3 * unpacked + cells * _A_SHEET_CELL + text * _SHEET_TEXT_COPIES)
    return Size(unpacked // 60, table, table, obstacle=Message("read-whole.workbook"))


def _statistical_size(file: File, options: ReadOptions) -> Size:
    from outroll.tables.read.statistical import shape_of

    rows, columns, text = shape_of(file, options)
    table = rows * columns * (_A_PYTHON_OBJECT + _A_CELL) + text * _TEXT_COPIES
    return Size(rows, table, table, obstacle=Message("read-whole.statistical"))


def _parquet_size(request: Request, file: File) -> Size:
    from outroll.tables.read.parquet import SHORT_CELL, Parquet

    parquet, count = Parquet(file, request.reading), _column_count(request)
    metadata, rows, columns = parquet.metadata, parquet.rows, parquet.columns
    groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
    stored = sum(group.total_byte_size for group in groups)
    unpacked = HELD_BYTES * file.is_packed()
    table = rows * min(count, metadata.num_columns) * _A_CELL + unpacked
    whole = rows * (metadata.num_columns + len(file.partition)) * _A_CELL + stored + unpacked
    reader = min(_A_PARQUET_COLUMN * count, 2 * stored)
    # A reader holds no more than its column of one row group: packed, unpacked and decoded.
    largest = max((group.total_byte_size for group in groups), default=0)
    all_readers = min(_A_PARQUET_COLUMN * len(columns), 3 * largest + _A_READER * len(columns))
    if request.memory is None:
        return Size(rows, table, whole, reader, all_readers_bytes=all_readers)

    named = [*request.named_columns, *filter(None, [request.id_column])]
    judged = {column for name in named for column in matching(name, columns)}
    if request.outcomes is not None and request.id_column is None:
        judged = set(columns)  # The rows must line up in any column that both tables have.
    widths = {column: parquet.row_bytes(column) for column in columns}
    long = rows * sum(max(0, widths[column] - _A_CELL) for column in judged)
    table, whole = table + long * _TEXT_COPIES, whole + long * _TEXT_COPIES

    # The first rows of every column may be looked at, and the rows' names are always shown.
    wide = {column: width for column, width in widths.items() if width > SHORT_CELL}
    pages = list(map(parquet.page_bytes, columns))
    reader += sum(pages) + (_TEXT_COPIES - 1) * max(pages, default=0)
    reader += 2 * min(HEAD_BYTES, rows * sum(wide.values()))
    shown = {column: 2 * min(rows, _SHOWN) * width for column, width in wide.items()}
    reader += sum(shown.pop(c) for c in wide if c in judged)
    return Size(rows, table, whole, reader, None, all_readers, sum(shown.values()))


def _relation_size(relation: Any, closely: bool) -> Size:
    from outroll.tables.read.frames import query_errors, unsized_columns

    with query_errors():
        places = unsized_columns(relation) if closely else []
        lengths = (f"sum(strlen(#{place}::varchar))" for place in places)
        rows, *texts = relation.aggregate(", ".join(["count(*)", *lengths])).fetchall()[0]
    table = rows * len(relation.columns) * _A_CELL + 2 * sum(filter(None, texts))
    return Size(rows, table, table, min(100 * MB, table))
