"""From what the user names to files that can be opened."""

import atexit
import functools
import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from outroll.messages.errors import InputError
from outroll.tables.databases.address import address_in
from outroll.tables.limits import no_room_for
from outroll.tables.read.files import File, Server
from outroll.tables.read.folders import (
    files_under,
    is_housekeeping,
    partitions,
    refuse_versioned_files,
)

_STANDARD_INPUT = "standard input"


def find_files(names: Sequence[Any]) -> list[File]:
    """An address stands for its database."""
    addresses = list(map(address_in, names))
    if not any(addresses):
        return _find_on_disk(names)
    files: list[File] = []
    for name, address in zip(names, addresses, strict=True):
        if address is None or address.path is not None:
            files += _find_on_disk([address.path if address and address.path else name])
        else:
            files.append(Server(address.name, Path(address.name), where=address))
    return files


def _find_on_disk(names: Sequence[str | os.PathLike[str]]) -> list[File]:
    matches, starts = zip(*(_expand(os.fspath(name)) for name in names), strict=True)
    named = [path for paths in matches for path in paths]
    # A pattern such as parts/* also matches _SUCCESS, whether the shell expands it or glob does.
    named = [path for path in named if not is_housekeeping(Path(path).name)] or named
    folder_of = [pair for name in named for pair in _with_folder(name)]
    paths = [path for path, _ in folder_of]
    refuse_versioned_files(paths)
    short = len({Path(path).name for path in paths}) == len(paths)
    files = [
        replace(
            _file(path, Path(path).name if short and not folder else path),
            folder=folder,
            partition=partition,
        )
        for (path, folder), partition in zip(folder_of, partitions(paths, starts), strict=True)
    ]
    seen: set[Path] = set()
    for file in files:
        if file.path.resolve() in seen:
            raise InputError("file-given-twice", file=file.name)
        seen.add(file.path.resolve())
    return files


def _expand(name: str) -> tuple[list[str], str]:
    """The files and folders that a name stands for, and the folder in which they are sought."""
    if name != "-" and not os.path.exists(name):
        if re.match(r"[a-zA-Z][a-zA-Z0-9+]+:/", name):
            raise InputError("no-file.url", file=name)
        if "\n" in name or len(name) > 1000:
            raise InputError("no-file.content")
        name = os.path.expanduser(name)
    if name == "-" or os.path.exists(name):
        return [name], name if os.path.isdir(name) else os.path.dirname(name)
    found = sorted(glob.glob(name, recursive=True))
    if not found:
        raise InputError("no-file.pattern" if "*" in name else "no-file", file=name)
    return found, os.path.dirname(re.split(r"[*?\[]", name)[0])


def _with_folder(name: str) -> list[tuple[str, str | None]]:
    if name == "-" or not os.path.isdir(name):
        return [(name, None)]
    return [(path, name) for path in files_under(name)]


def _file(path: str, name: str) -> File:
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("no-file.pipe")
        return File(_STANDARD_INPUT, _spool(sys.stdin))
    if Path(path).is_fifo():
        return File(name, _spool(path, os.stat(path).st_ino))
    return File(name, Path(path))


@functools.cache
def _spool(pipe: Any, identity: int = 0) -> Path:
    """A pipe can be read only once, so it is kept in a file that goes when the process ends."""
    try:
        # Closed before it is read by name, which Windows does not allow while it is open.
        with tempfile.NamedTemporaryFile(prefix="outroll-", delete=False) as copy:
            atexit.register(Path(copy.name).unlink, missing_ok=True)
            if isinstance(pipe, str):
                with open(pipe, "rb") as stream:
                    shutil.copyfileobj(stream, copy)
            else:
                shutil.copyfileobj(pipe.buffer, copy)
    except OSError as error:
        raise no_room_for(pipe if isinstance(pipe, str) else _STANDARD_INPUT, error) from None
    return Path(copy.name)
