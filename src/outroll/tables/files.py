"""From what the user names to files that can be opened."""

import functools
import glob
import gzip
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

from outroll.errors import InputError

Format = Literal["parquet", "workbook", "text"]


@dataclass(frozen=True)
class File:
    name: str
    path: Path

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, unpacked if they are gzipped."""
        try:
            with self.path.open("rb") as stream:
                packed = stream.peek(2)[:2] == b"\x1f\x8b"
                yield gzip.GzipFile(fileobj=stream) if packed else stream  # type: ignore[misc]
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise damaged(self.name, "gzip") from None
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror or error}.") from None

    def format(self) -> Format:
        """By content, since names mislead and standard input has none."""
        with self.open() as stream:
            start = stream.read(8)
        if not start:
            raise InputError(f"{self.name} is empty.")
        if start.startswith(b"PAR1\x15") or (
            start[:4] == b"PAR1" and self.name.endswith("parquet")
        ):
            return "parquet"
        return "workbook" if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) else "text"


def damaged(name: str, kind: str) -> InputError:
    return InputError(f"{name} is a damaged or truncated {kind} file. Copy or export it again.")


def is_relation(data: Any) -> bool:
    return type(data).__name__ == "DuckDBPyRelation"


def find_files(names: Sequence[str | os.PathLike[str]]) -> list[File]:
    paths = [path for name in names for path in _expand(os.fspath(name))]
    short = len({Path(path).name for path in paths}) == len(paths)
    files = [_file(path, Path(path).name if short else path) for path in paths]
    seen: set[Path] = set()
    for file in files:
        if file.path.resolve() in seen:
            raise InputError(f"{file.name} is given twice, so its rows would count twice.")
        seen.add(file.path.resolve())
    return files


def _expand(name: str) -> list[str]:
    if name == "-" or os.path.exists(name):
        return [name]
    if re.match(r"[a-zA-Z][a-zA-Z0-9+]+:/", name):
        raise InputError(f"{name} is a URL, and outroll downloads nothing. Pass a local copy.")
    name = os.path.expanduser(name)
    found = [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True))
    if "\n" in name or len(name) > 1000:
        raise InputError("A text was given where a file name is expected. Pass a path or a frame.")
    if not found:
        problem = "No file matches" if "*" in name else "There is no file"
        raise InputError(f"{problem} {name}. Check the name and the folder you are in.")
    return found


def _file(path: str, name: str) -> File:
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("'-' reads standard input, but nothing is piped in.")
        return File("standard input", Path(_spool(sys.stdin).name))
    if os.path.isdir(path):
        suffix = "parquet" if any(Path(path).glob("*.parquet")) else "csv"
        raise InputError(
            f"{path} is a folder. Name a file, or several with a pattern such as "
            f"'{os.path.join(path, '*.' + suffix)}'."
        )
    if Path(path).is_fifo():
        return File(name, Path(_spool(path, os.stat(path).st_ino).name))
    return File(name, Path(path))


@functools.cache
def _spool(pipe: Any, identity: int = 0) -> IO[bytes]:
    """A pipe can be read only once, so it is kept in a file that goes when the process ends."""
    copy = tempfile.NamedTemporaryFile(prefix="outroll-")  # noqa: SIM115
    try:
        if isinstance(pipe, str):
            with open(pipe, "rb") as stream:
                shutil.copyfileobj(stream, copy)
        else:
            shutil.copyfileobj(pipe.buffer, copy)
        copy.flush()
    except OSError as error:
        raise InputError(f"Cannot keep a copy of the piped input: {error.strerror}.") from None
    return copy
