"""The one way in for tables: whole, or in batches that read just as the whole would."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outroll.errors import InputError
from outroll.tables.files import File, find_files, is_relation
from outroll.tables.names import find_column, matching
from outroll.tables.options import ReadOptions
from outroll.tables.table import Table
from outroll.text import listed

if TYPE_CHECKING:
    from outroll.tables.part import Part

_DEFAULTS = ReadOptions()
_BATCH_BYTES = 256 << 20
# Reading and interpreting a batch takes several times its own size.
_BATCHES_IN_MEMORY = 16


def open_table(data: Any, options: ReadOptions = _DEFAULTS, *, needs: Sequence[str] = ()) -> Table:
    """Reads a path, a glob, a list of them, "-", a frame, a DuckDB relation or a dict of columns.

    `needs` names columns that the caller will ask for; they pick a workbook's sheet.
    """
    if isinstance(data, Table):
        return data
    files = files_in(data)
    if not files:
        from outroll.tables.formats.frames import NAME, read_frame

        return _with_rows(Table([read_frame(data, options)], NAME))
    from outroll.tables.formats.dispatch import read_file

    parts: list[Part] = []
    for file in files:
        if (part := read_file(file, options, needs)) is not None:
            if not parts:
                first = file
            else:
                _align(part, file, parts[0].columns, first)
            parts.append(part)
    if not parts:
        raise _no_rows(name_of(files))
    table = Table(parts, name_of(files), _paths(files))
    if any(file.format() == "parquet" for file in files):
        stamps = {path.absolute(): _stamp(path) for path in table.paths}
        table.reopen = partial(_reopen, stamps, options)
    return table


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
    size = _BATCH_BYTES if memory is None else max(1, memory // _BATCHES_IN_MEMORY)
    empty = True
    for batch in _batches(data, options, columns, rows, size, [*needs, *(columns or ())]):
        if len(batch):
            empty = False
            if columns is not None:
                batch.columns = list(dict.fromkeys(map(batch.find, columns)))
            yield batch
    if empty:
        raise _no_rows(name_of(files_in(data)))


def estimate_rows(data: Any, options: ReadOptions = _DEFAULTS) -> int | None:
    """Exact for Parquet and frames, rough for text files, None where it would take a full read."""
    if files := files_in(data):
        from outroll.tables.formats.dispatch import count_rows

        counts = [count_rows(file, options) for file in files]
        return None if None in counts else sum(filter(None, counts))
    if isinstance(data, dict):
        return len(open_table(data, options))
    return len(data) if hasattr(type(data), "__len__") and not is_relation(data) else None


def _batches(
    data: Any,
    options: ReadOptions,
    columns: Sequence[str] | None,
    rows: int,
    size: int,
    needs: Sequence[str],
) -> Iterator[Table]:
    from outroll.tables.formats.dispatch import read_file_batches
    from outroll.tables.formats.frames import NAME, relation_batches

    files = files_in(data)
    if is_relation(data):
        for part in relation_batches(data, options, columns, rows, size):
            yield Table([part], NAME)
    elif not files:
        yield from open_table(data, options).batches(rows)
    name, paths = name_of(files), _paths(files)
    first: tuple[list[str], File] | None = None
    for file in files:
        for part in read_file_batches(file, options, columns, rows, size, needs):
            if first is None:
                names = [find_column(c, part.columns, file.name) for c in columns or ()]
                first = list(dict.fromkeys(names)) or part.columns, file
            _align(part, file, *first, others_allowed=columns is not None)
            yield from Table([part], name, paths).batches(rows)


def files_in(data: Any) -> list[File]:
    names = data if isinstance(data, list | tuple) else [data]
    if not all(isinstance(name, str | os.PathLike) for name in names):
        return []
    if not names:
        raise InputError("The list of files is empty.")
    return find_files(names)


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _reopen(stamps: dict[Path, Any], options: ReadOptions) -> Table:
    for path, stamp in stamps.items():
        if _stamp(path) != stamp:
            raise InputError(
                f"{path.name} has changed or gone since it was evaluated, so its other columns "
                "cannot be shown. Evaluate again, or write the page without features."
            )
    return open_table(list(stamps), options)


def _align(
    part: Part, file: File, columns: list[str], first: File, others_allowed: bool = False
) -> None:
    """Gives a later file the first one's column names and order."""
    if part.columns == columns:
        return
    found = {name: matches[0] for name in columns if (matches := matching(name, part.columns))}
    lacking = [name for name in columns if name not in found]
    extra = [name for name in part.columns if name not in found.values()]
    if lacking:
        raise InputError(
            f"{file.name} lacks {listed(lacking)}, which {first.name} has. "
            "Files that are read together must have the same columns."
        )
    if extra and not others_allowed:
        raise InputError(
            f"From {part.where(0)} on there is also {listed(extra)}, which the rows before lack. "
            "Rows that are read together must have the same columns."
        )
    part.rename(found | {name: name for name in extra})


def _with_rows(table: Table) -> Table:
    if not len(table):
        raise InputError(f"The {table.name} has no rows.")
    return table


def _no_rows(name: str) -> InputError:
    return InputError(f"There are no rows in {name}, only a header.")


def name_of(files: Sequence[File]) -> str:
    if len(files) < 2:
        return files[0].name if files else "data"
    return f"{files[0].name} and {len(files) - 1} more"


def _paths(files: Sequence[File]) -> list[Path]:
    return [file.path for file in files]
