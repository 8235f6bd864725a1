"""The one way in for tables: whole, or in batches that read just as the whole would."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outroll.messages.errors import InputError
from outroll.tables.names import matching
from outroll.tables.options import Batching, ReadOptions, Selection
from outroll.tables.read.files import Extract, File, is_relation
from outroll.tables.read.inputs import find_files
from outroll.tables.table import Table

if TYPE_CHECKING:
    from outroll.tables.part import Part

_DEFAULTS = ReadOptions()
_BATCH_BYTES = 64 << 20
# Reading and interpreting a batch takes several times its own size.
_BATCHES_IN_MEMORY = 16


def open_table(data: Any, options: ReadOptions = _DEFAULTS, *, needs: Sequence[str] = ()) -> Table:
    """Reads a file, folder, glob or address, a list of them, "-", a frame, a relation or a dict.

    `needs` names columns that the caller will ask for; they pick a workbook's sheet.
    """
    if isinstance(data, Table):
        return data.without(options.missing)
    data, options = at_hand(data, options)
    files = files_in(data)
    if not files:
        from outroll.tables.read.frames import NAME, read_frame

        table = Table([read_frame(data, options)], NAME)
        if not len(table):
            raise InputError("empty-table")
        return table.without(options.missing)
    table = Table(list(_parts(files, options, needs)), name_of(files), [f.path for f in files])
    if any(file.format() == "parquet" for file in files) and can_be_reopened(files):
        stamps = {path.absolute(): _stamp(path) for path in table.paths}
        table.reopen = partial(_reopen, pinned(files), stamps, options)
    return table.without(options.missing)


def read_batches(
    data: Any,
    options: ReadOptions = _DEFAULTS,
    *,
    columns: Sequence[str] | None = None,
    rows: int = 1_000_000,
    memory: int | None = None,
    needs: Sequence[str] = (),
) -> Iterator[Table]:
    """Tables of at most `rows` rows, none empty; `memory` is the process's allowance in bytes.

    A finding comes with the batch in which it arises.
    """
    from outroll.tables.read.frames import relation_batches

    size = _BATCH_BYTES if memory is None else max(1, memory // _BATCHES_IN_MEMORY)
    data, options = at_hand(data, options)
    files, batching = files_in(data), Batching(columns, rows, size)
    name, paths = name_of(files), [file.path for file in files]
    tables: Iterable[Table]
    if files:
        parts = _parts(files, options, [*needs, *(columns or ())], batching)
        tables = (Table([part], name, paths) for part in parts)
    elif is_relation(data):
        tables = (Table([part], name) for part in relation_batches(data, options, batching))
    else:
        tables = [open_table(data, replace(options, missing=()))]
    for table in tables:
        for batch in table.without(options.missing).batches(rows):
            batch.columns = batching.chosen(batch.columns, name)
            yield batch


def estimate_rows(data: Any, options: ReadOptions = _DEFAULTS) -> int | None:
    """Exact for Parquet and frames, rough for text files, None where it would take a full read."""
    if files := files_in(data):
        from outroll.tables.read.dispatch import count_rows

        counts = [count_rows(file, options) for file in files]
        return None if None in counts else sum(filter(None, counts))
    if isinstance(data, dict):
        return len(open_table(data, options))
    return len(data) if hasattr(type(data), "__len__") and not is_relation(data) else None


def _parts(
    files: list[File], options: ReadOptions, needs: Sequence[str], batching: Batching | None = None
) -> Iterator[Part]:
    from outroll.tables.read.dispatch import read_file

    first: tuple[list[str], File] | None = None
    for file in files:
        for part in filter(len, read_file(file, options, needs, batching)):
            if first is None:
                columns = part.columns
                if batching:
                    columns = batching.chosen(columns, file.name, part.findings)
                first = columns, file
            _align(part, file, *first, others_allowed=bool(batching and batching.columns))
            yield part
    if first is None:
        raise InputError("empty-table.header", file=name_of(files))


def files_in(data: Any) -> list[File]:
    names = data if isinstance(data, list | tuple) else [data]
    if names and all(isinstance(name, File) for name in names):
        return list(names)
    if not all(isinstance(name, str | os.PathLike) for name in names):
        return []
    if not names:
        raise InputError("no-file.list")
    return find_files(names)


def databases_in(data: Any) -> list[File]:
    """What is wrong with any other input is said when that is read."""
    with suppress(InputError):
        return [file for file in files_in(data) if file.address()]
    return []


def fetched(
    data: Any, selection: Selection, memory: int | None = None, most_rows: int | None = None
) -> Any:
    """`data`, with the selected rows in the place of each database."""
    if not databases_in(data):
        if selection:
            for file in files_in(data):
                file.format()  # A file that is absent or empty is the likelier mistake.
            raise InputError("no-database", option=selection.option)
        return data
    from outroll.tables.read.extracts import extract

    return [
        extract(file, selection, memory, most_rows) if file.address() else file
        for file in files_in(data)
    ]


def at_hand(data: Any, options: ReadOptions) -> tuple[Any, ReadOptions]:
    """`data` and `options` to read any number of times, without asking a database again."""
    selection = options.selection
    options = replace(options, table=None, query=None) if selection else options
    return fetched(files_in(data) or data, selection), options


def can_be_reopened(files: Sequence[File]) -> bool:
    """By another process."""
    return bool(files) and not any(isinstance(file, Extract) for file in files)


def pinned(files: Sequence[File]) -> list[File]:
    """For reading later, when a pattern may match other files and the working directory differ."""
    return [replace(file, path=file.path.absolute()) for file in files]


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _reopen(files: list[File], stamps: dict[Path, Any], options: ReadOptions) -> Table:
    for path, stamp in stamps.items():
        if _stamp(path) != stamp:
            raise InputError("file-changed", file=path.name)
    return open_table(files, options)


def _align(part: Part, file: File, columns: list[str], first: File, others_allowed: bool) -> None:
    """Gives a later file the first one's column names and order."""
    if part.columns == columns:
        return
    found = {name: matches[0] for name in columns if (matches := matching(name, part.columns))}
    lacking = [name for name in columns if name not in found]
    extra = [name for name in part.columns if name not in found.values()]
    if lacking:
        raise InputError(
            "files-differ.lacking", file=file.name, columns=lacking, first_file=first.name
        )
    if extra and not others_allowed:
        raise InputError("files-differ.extra", place=part.where(0), columns=extra)
    part.rename(found | {name: name for name in extra})


def name_of(files: Sequence[File]) -> str:
    if len({file.folder for file in files}) == 1 and files[0].folder:
        return files[0].folder
    if len(files) < 2:
        return files[0].name if files else "data"
    return f"{files[0].name} and {len(files) - 1} more"
