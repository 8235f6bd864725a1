"""How large an input is, judged without reading it through."""

import io
import zipfile
from collections.abc import Mapping, Sized
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from outroll.engines.budget import MB
from outroll.errors import InputError
from outroll.intake.request import Request
from outroll.tables.files import File, is_relation
from outroll.tables.options import ReadOptions

_SAMPLE_BYTES = 1 << 18
# A cell as read, and once more as a number or a code.
_A_CELL = 32
_A_PYTHON_OBJECT = 48
# Its reader's buffer, a dictionary and a page.
A_PARQUET_COLUMN = 4 * MB
# Python's own CSV parser, on a run of short cells.
_TEXT_READER = 200 * MB


@dataclass(frozen=True)
class Size:
    rows: int
    # In memory: for the columns that are judged, and for all, which the page may be asked to show.
    table_bytes: int
    whole_table_bytes: int
    reader_bytes: int = 0
    # Why it cannot be read in batches.
    obstacle: str | None = None


def size_of(request: Request, files: list[File]) -> Size:
    # Beside those named: the scores if they are to be recognised, and the rows' names.
    columns = len(request.named_columns) + 2
    if files:
        sizes = [_file_size(file, request.reading, columns) for file in files]
        return Size(
            sum(size.rows for size in sizes),
            sum(size.table_bytes for size in sizes),
            sum(size.whole_table_bytes for size in sizes),
            max(size.reader_bytes for size in sizes),
            next((size.obstacle for size in sizes if size.obstacle), None),
        )
    if is_relation(request.data):
        return _relation_size(request.data)
    given = request.labels if request.data is None else request.data
    if isinstance(given, Mapping):
        given = next(iter(given.values()), ())
    if not isinstance(given, Sized):
        raise InputError(
            f"--memory cannot bound a {type(given).__name__}, which is of unknown size and is read "
            "whole. Pass its files or a DuckDB relation, or leave out --memory."
        )
    converted = len(given) * _A_CELL * (1 + request.model_count + len(request.roles))
    return Size(len(given), converted, converted, obstacle="rows that are given in Python")


def _file_size(file: File, options: ReadOptions, columns: int) -> Size:
    from outroll.tables.formats.dispatch import count_rows

    kind = file.format()
    if kind == "parquet":
        return _parquet_size(file, options, columns)
    if kind == "workbook":
        unpacked = 4 * file.size()
        source = io.BytesIO(file.read()) if file.is_packed() else file.path
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(source) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        return Size(unpacked // 60, 6 * unpacked, 6 * unpacked, obstacle="a workbook")
    if kind == "statistical":
        from outroll.tables.formats.statistical import shape_of

        rows, width = shape_of(file, options)
        table = rows * width * (_A_PYTHON_OBJECT + _A_CELL)
        return Size(rows, table, table, obstacle="a file of SPSS, Stata or SAS")
    with file.open() as stream:
        sample = stream.read(_SAMPLE_BYTES)
    lines = max(sample.count(b"\n"), sample.count(b"\r"), 1)
    cells = max(map(sample.count, (b",", b";", b"\t", b"|", b" "))) + lines
    rows = count_rows(file, options) or 0
    text = rows * len(sample) // lines
    table = 2 * (text + 4 * rows * cells // lines) + rows * columns * _A_CELL
    return Size(rows, table, table, min(_TEXT_READER, 50 * text))


def _parquet_size(file: File, options: ReadOptions, columns: int) -> Size:
    from outroll.tables.formats.parquet import Parquet

    metadata = Parquet(file, options).metadata
    rows = metadata.num_rows
    stored = sum(metadata.row_group(g).total_byte_size for g in range(metadata.num_row_groups))
    table = rows * min(columns, metadata.num_columns) * _A_CELL
    whole = rows * (metadata.num_columns + len(file.partition)) * _A_CELL + stored
    unpacked = 2 * stored if file.is_packed() else 0
    return Size(rows, table, whole, min(A_PARQUET_COLUMN * columns, 2 * stored) + unpacked)


def _relation_size(relation: Any) -> Size:
    from outroll.tables.formats.frames import query_errors

    with query_errors():
        rows, columns = relation.shape
    table = rows * columns * _A_CELL
    return Size(rows, table, table, min(100 * MB, table))
