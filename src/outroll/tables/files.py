"""From what the user names to files that can be opened, and from their bytes to text."""

import functools
import glob
import gzip
import io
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
from outroll.tables.limits import MAX_LINE_CHARACTERS

Format = Literal["parquet", "workbook", "text"]

_SAMPLE_BYTES = 1 << 20
_SAMPLES_SEARCHED = 256
# A zero byte in the first line, or several control characters close together.
_BINARY = re.compile(
    r"\A[^\n]*\0|\A%PDF-|\A.PNG\n|([\x02-\x08\x0e-\x19][^\x02-\x08\x0e-\x19]{0,60}){5}"
)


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


class Lines:
    """A file's text, in runs of whole lines that each end in a line feed."""

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None) -> None:
        self.name = name
        self.count = 0
        self.ends_abruptly = False
        self._encoding = encoding or _encoding_of(stream, name)
        self._text = io.TextIOWrapper(stream, self._encoding, errors="surrogateescape")

    def read(self, characters: int = 0) -> str:
        """That many characters and the rest of the line; "" at the end."""
        try:
            text, rest = self._text.read(characters), self._text.readline(MAX_LINE_CHARACTERS)
        except UnicodeError:
            raise self._undecodable(self.name) from None
        text = (text + rest).rstrip("\x1a")
        if not self.count:
            text = text.lstrip("\ufeff")
            if _BINARY.search(text[:4096]):
                raise not_a_table(self.name)
        if "\0" in text:  # Fixed-width exports pad with a few; a crash leaves whole blocks.
            if (hole := text.find("\0" * 256)) >= 0:
                raise InputError(
                    f"{self._line_at(text, hole)} is damaged: it holds a run of zero bytes. "
                    "Copy or export the file again."
                )
            text = text.replace("\0", " ")
        if len(rest) == MAX_LINE_CHARACTERS:
            raise InputError(
                f"{self._line_at(text, len(text))} is longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters. A table has one row on each line."
            )
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError as error:
                raise self._undecodable(self._line_at(text, error.start)) from None
        if text and not text.endswith("\n"):
            self.ends_abruptly = True
            text += "\n"
        self.count += text.count("\n")
        return text

    def _line_at(self, text: str, position: int) -> str:
        line = self.count + text.count("\n", 0, position) + 1
        return f"Line {line} of {self.name}"

    def _undecodable(self, subject: str) -> InputError:
        return InputError(
            f"{subject} is not valid {self._encoding.replace('_', '-')}. "
            "Name the file's encoding with --encoding, such as cp1252."
        )


def not_a_table(name: str) -> InputError:
    return InputError(
        f"{name} is binary, not a table that outroll reads (CSV, TSV, JSON Lines, xlsx, Parquet). "
        "If it is text, name its encoding with --encoding, such as utf-16-le."
    )


def _encoding_of(stream: IO[bytes], name: str) -> str:
    # ASCII reads alike in UTF-8 and Windows-1252, so only the first other bytes can tell.
    for _ in range(_SAMPLES_SEARCHED):
        sample = stream.read(_SAMPLE_BYTES)
        if not sample or not sample.isascii():
            break
    if len(sample) == _SAMPLE_BYTES:  # Ends it between characters.
        end = sample.rfind(b"\n") + 1
        wide = sample.startswith((b"\xff\xfe", b"\xfe\xff"))
        sample = sample[: end + end % 2] if wide else sample + stream.readline(1 << 16)
    stream.seek(0)
    if sample.isascii():
        return "utf_8"
    from charset_normalizer import from_bytes

    found = from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=100,
        preemptive_behaviour=False,
    )
    possible = {encoding for match in found for encoding in match.could_be_from_charset}
    if not possible:
        raise not_a_table(name)
    # Text that is valid UTF-8 is not so by chance.
    return next(each for each in ("utf_8", "utf_16", "cp1252") if each in possible)
