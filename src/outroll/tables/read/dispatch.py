"""Hands a file to the reader for its format. Each reader's library loads when first needed."""

import re
from collections.abc import Iterator, Sequence

import pyarrow as pa

from outroll.machine.threads import binding_quota, visible_cores
from outroll.messages.errors import InputError
from outroll.tables.cells.spelling.conventions import BYTE_ORDER_MARK, DELIMITER, new_conventions
from outroll.tables.options import Batching, ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.files import File
from outroll.tables.read.grid.blocks import join_blocks, regroup
from outroll.tables.read.text.delimited import RUN_CHARACTERS, Delimited
from outroll.tables.read.text.json_cells import in_batches
from outroll.tables.read.text.json_lines import JsonLines, is_json
from outroll.tables.read.text.lines import Lines

_ARFF = re.compile(r"(?i)(\s*%.*\n)*+\s*@relation\s")


def read_file(
    file: File, options: ReadOptions, needs: Sequence[str], batching: Batching | None
) -> Iterator[Part]:
    """In one piece unless there is `batching`. A workbook or a statistical file always is."""
    _hold_arrow_to_quota()
    for part in _read(file, options, needs, batching):
        part.add_constants(file.partition)
        yield part


def _hold_arrow_to_quota() -> None:
    """Arrow starts a thread for each of the host's cores. A pool that was made smaller stays."""
    if (quota := binding_quota()) and pa.cpu_count() >= visible_cores():
        pa.set_cpu_count(quota)


def _read(
    file: File, options: ReadOptions, needs: Sequence[str], batching: Batching | None
) -> Iterator[Part]:
    match file.format():
        case "parquet":
            from outroll.tables.read.parquet import Parquet

            parquet = Parquet(file, options)
            yield from parquet.batches(batching) if batching else [parquet.whole()]
        case "workbook":
            from outroll.tables.read.sheets.workbook import read_workbook

            yield read_workbook(file, options, needs)
        case "statistical":
            from outroll.tables.read.statistical import read_statistical

            yield read_statistical(file, options)
        case "text":
            yield from _read_text(file, options, batching)


def count_rows(file: File, options: ReadOptions) -> int | None:
    match file.format():
        case "parquet":
            from outroll.tables.read.parquet import Parquet

            return Parquet(file, options).rows
        case "workbook" | "statistical" | "database":
            return None
    return file.text_size().rows


def _text_reader(lines: Lines, options: ReadOptions) -> JsonLines | Delimited:
    start = lines.read(RUN_CHARACTERS)
    if _ARFF.match(start):
        raise InputError("unread-format.arff", file=lines.name)
    return JsonLines(lines, start) if is_json(start) else Delimited(lines, start, options)


def _read_text(file: File, options: ReadOptions, batching: Batching | None) -> Iterator[Part]:
    with file.open() as stream:
        lines = Lines(stream, file.name, options.encoding)
        reader = _text_reader(lines, options)
        point_is_usual = isinstance(reader, JsonLines) or reader.delimiter == ","
        conventions = new_conventions(options.decimal, options.dates, point_is_usual=point_is_usual)
        if isinstance(reader, JsonLines):
            conventions.is_json = True
            for rows in in_batches(reader.runs(), batching):
                yield Part(
                    rows.columns,
                    rows.column,
                    rows.places,
                    lines.place,
                    conventions,
                    load_head=rows.head,
                    load_rows=rows.few,
                )
            return
        if lines.wants_mark:
            conventions.layout[BYTE_ORDER_MARK] = b"yes"
        # The tabs of a .tsv or .txt file are not what a .csv file is expected to have.
        if reader.delimiter in ";|" or (reader.delimiter == "\t" and ".csv" in file.name.lower()):
            conventions.layout[DELIMITER] = reader.delimiter.encode()
        if batching:
            blocks = regroup(reader.blocks(), batching.rows, batching.size)
        else:
            pieces = list(reader.blocks())
            blocks = iter([join_blocks(pieces)] if pieces else [])
        for cells, places, findings in blocks:
            yield Part(cells.column_names, cells.column, places, lines.place, conventions, findings)
