"""A file's bytes, unpacked, and which format they are in."""

import gzip
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.tables.databases.address import Address, dialect_of
from outroll.tables.limits import HELD_BYTES, check_unpacked_size, no_room_for
from outroll.tables.read.folders import is_housekeeping

Format = Literal["parquet", "workbook", "statistical", "database", "text"]

_ZIP, _GZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
# How the files of SPSS, Stata and SAS begin, under pyreadstat's name for each.
_STATISTICAL = {
    "sav": rb"\$FL[23]@\(#\)",
    "por": rb".{40}ASCII SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_R_DATA = re.compile(rb"RD[ABX][23]\n[ABX]\n|X\n\0\0\0[\x02\x03]")
_BZIP2_OR_XZ = (b"BZh", b"\xfd7zXZ")
_DOCUMENT = re.compile(r"(?i)(read.?me|licen[cs]e).*|.*\.(pdf|md|html?|docx?|rtf|names)")
_MODEL = re.compile(rb"outroll model \d+\r?\n")
# Zero bytes are there in UTF-16.
_BETWEEN_OBJECTS = re.compile(rb"\}[\s,\0]*\{")
_PIECE_BYTES = 4 << 20


class TextSize(NamedTuple):
    rows: int
    cells: int
    size: int


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    folder: str | None = None
    """The folder that the user named, if the file was found in one."""
    partition: Mapping[str, str | None] = field(default_factory=dict)
    """Columns that stand in the path, as in region=N/, with the value of all the file's rows."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, unpacked if they are zipped or gzipped."""
        try:
            with ExitStack() as stack:
                stream: Any = stack.enter_context(self.path.open("rb"))
                if self._member:
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                    stream = stack.enter_context(archive.open(self._member))
                if stream.peek(2)[:2] == _GZIP:
                    stream = gzip.GzipFile(fileobj=stream)
                yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
            raise damaged(self.name, "zip" if self._member else "gzip") from None
        except OSError as error:
            raise InputError(
                "unreadable-file", file=self.name, error_text=str(error.strerror or error)
            ) from None

    def seekable(self) -> IO[bytes]:
        """All the bytes, for a reader that jumps about in them. The caller closes it."""
        with self.open() as stream, ExitStack() as unless_done:
            if not self.is_packed():
                return self.path.open("rb")
            copy = unless_done.enter_context(tempfile.SpooledTemporaryFile(HELD_BYTES))
            while piece := stream.read(HELD_BYTES):
                check_unpacked_size(copy.tell() + len(piece), self.name)
                try:
                    copy.write(piece)
                except OSError as error:
                    raise no_room_for(self.name, error) from None
            unless_done.pop_all()
        copy.seek(0)
        return copy

    def size(self) -> int:
        """In bytes, out of its zip archive but still gzipped."""
        return self._member.file_size if self._member else self.path.stat().st_size

    def text_size(self, counted: int = _PIECE_BYTES) -> TextSize:
        """Past the first `counted` bytes, the text is taken to go on as it began."""
        from outroll.tables.read.text.json_lines import is_json

        ends = marks = size = 0
        mark, has_objects = b"", False
        with self.open() as stream:
            while size < counted and (piece := stream.read(_PIECE_BYTES)):
                if not size:
                    mark = max((b",", b";", b"\t", b"|", b" "), key=piece.count)
                    has_objects = is_json(piece.replace(b"\0", b"").decode("ascii", "ignore"))
                if has_objects:  # A line may hold many, or a part of one.
                    ends += len(_BETWEEN_OBJECTS.findall(piece))
                else:
                    ends += piece.count(b"\n") or piece.count(b"\r")
                marks, size = marks + piece.count(mark), size + len(piece)
            scale = self.size() / getattr(stream, "fileobj", stream).tell()
        rows = max(1, round(ends * scale) + (1 if has_objects else -1))
        return TextSize(rows, round((ends + marks) * scale), round(size * scale))

    def is_packed(self) -> bool:
        with self.open() as stream:
            return isinstance(stream, gzip.GzipFile | zipfile.ZipExtFile)

    def format(self) -> Format:
        """By content, since names mislead and standard input has none."""
        start = self._start()
        if not start:
            raise InputError("empty-file", file=self.name)
        if start.startswith(b"PAR1\x15") or (
            start[:4] == b"PAR1" and self.name.endswith("parquet")
        ):
            return "parquet"
        named_like_r = self.name.lower().endswith((".rds", ".rda", ".rdata"))
        if _R_DATA.match(start) or (named_like_r and start.startswith(_BZIP2_OR_XZ)):
            raise InputError("unread-format.r", file=self.name)
        if _MODEL.match(start):
            raise InputError("unread-format.model", file=self.name)
        if dialect_of(start):
            return "database"
        if self.statistical_kind():
            return "statistical"
        return "workbook" if start.startswith((_ZIP, _OLD_WORKBOOK)) else "text"

    def address(self) -> Address | None:
        """If it is a database."""
        dialect = dialect_of(self._start())
        return None if dialect is None else Address(dialect, self.name, self.path)

    def statistical_kind(self) -> str | None:
        start = self._start()
        kinds = (kind for kind, mark in _STATISTICAL.items() if re.match(mark, start, re.DOTALL))
        return next(kinds, None)

    def _start(self) -> bytes:
        with self.open() as stream:
            return stream.read(64)

    @cached_property
    def _member(self) -> zipfile.ZipInfo | None:
        """The table, if the file is a zip archive and no workbook."""
        with self.path.open("rb") as stream:
            if stream.read(4) != _ZIP:
                return None
            try:
                members = zipfile.ZipFile(stream).infolist()
            except zipfile.BadZipFile:
                is_zip = self.name.lower().endswith(".zip")
                raise damaged(self.name, "zip" if is_zip else "Excel") from None
        return None if is_workbook(members) else _only_table(members, self.name)


@dataclass(frozen=True)
class Server(File):
    """A database that is no file. Its `path` only tells it from others."""

    where: Address = field(kw_only=True)

    def format(self) -> Format:
        return "database"

    def address(self) -> Address:
        return self.where


@dataclass(frozen=True)
class Extract(File):
    """Rows that were read from the database at `path`. They last as long as this object."""

    def format(self) -> Format:
        return "parquet"

    def address(self) -> None:
        return None

    def is_packed(self) -> bool:
        return True


def is_packed_or_workbook(start: bytes) -> bool:
    return start.startswith((_ZIP, _GZIP, _OLD_WORKBOOK, b"PAR1\x15"))


def damaged(name: str, kind: str) -> InputError:
    return InputError("damaged-file", file=name, format_word=kind)


def is_relation(data: Any) -> bool:
    return type(data).__name__ == "DuckDBPyRelation"


def is_spark_frame(data: Any) -> bool:
    return any(kind.__module__.startswith("pyspark.") for kind in type(data).__mro__)


def is_workbook(members: list[zipfile.ZipInfo]) -> bool:
    return any(member.filename.startswith(("xl/", "content.xml")) for member in members)


def _only_table(members: list[zipfile.ZipInfo], name: str) -> zipfile.ZipInfo:
    tables = [
        member
        for member in members
        if not member.is_dir()
        and not (base := Path(member.filename).name).startswith(".")
        and not is_housekeeping(base)
        and not _DOCUMENT.fullmatch(base)
    ]
    if not tables:
        raise InputError("unusable-archive.empty", file=name)
    if len(tables) > 1:
        raise InputError(
            "unusable-archive.several",
            file=name,
            names=few((table.filename for table in tables), 8),
        )
    has_password = tables[0].flag_bits & 1
    if has_password or tables[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("unusable-archive.locked", file=name)
    return tables[0]
