"""A table that is stored as a folder of files, as Spark, Hive, Arrow and DuckDB write one."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from outroll.messages.errors import InputError
from outroll.tables.names import tidy

# Their folders also hold the files of earlier versions, with rows since changed or deleted.
_VERSIONED = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json*": "Iceberg"}
_HOUSEKEEPING = re.compile(
    r"_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_\w+|.*\.crc"
    r"|~\$.*|Thumbs\.db|desktop\.ini"
)
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def is_housekeeping(name: str) -> bool:
    """Whether it is the like of _SUCCESS, a checksum or Excel's lock file."""
    return _HOUSEKEEPING.fullmatch(name) is not None


def files_under(folder: str) -> list[str]:
    try:
        paths = list(_walk(Path(folder)))
    except OSError as error:
        raise InputError(
            "unreadable-file", file=error.filename, error_text=error.strerror
        ) from None
    if not paths:
        raise InputError("no-file.folder", file=folder)
    return paths


def refuse_versioned_files(paths: Sequence[str]) -> None:
    """However they were named: by a pattern, in a list, or by the folder of a partition."""
    stored = (Path(path).resolve() for path in paths if path.lower().endswith(".parquet"))
    for folder in sorted({folder for path in stored for folder in path.parents}):
        _refuse_versioned(folder)


def _refuse_versioned(folder: Path) -> None:
    for mark, kind in _VERSIONED.items():
        if glob.glob(mark, root_dir=folder):
            raise InputError("versioned-table", file=str(folder), format_word=kind)


def _walk(folder: Path) -> Iterator[str]:
    _refuse_versioned(folder)
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or is_housekeeping(path.name):
            continue
        if path.is_dir():
            yield from _walk(path)
        elif path.stat().st_size:  # Spark writes an empty file for a part without rows.
            yield str(path)


def partitions(paths: Sequence[str], starts: Sequence[str]) -> list[dict[str, str | None]]:
    """For each file, the values that folders such as region=N give to its rows.

    `starts` are the folders in which the files were looked for. What those have in common is only
    where the table is kept, and no part of it.
    """
    levels = zip(*map(_steps, starts), strict=False)
    depth = len(list(takewhile(lambda steps: len(set(steps)) == 1, levels)))
    found: list[dict[str, str | None]] = []
    for path in paths:
        pairs = (step.split("=", 1) for step in _steps(path)[depth:-1] if "=" in step[1:])
        found.append({tidy(unquote(k)): None if v == _NO_VALUE else unquote(v) for k, v in pairs})
    unfilled: dict[str, str | None] = dict.fromkeys(key for values in found for key in values)
    return [unfilled | values for values in found]


def _steps(path: str) -> tuple[str, ...]:
    return Path(os.path.abspath(path)).parts
