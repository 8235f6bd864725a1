"""Tells a workbook that is just as outroll wrote it from every other.

The seal is the zip archive's comment, a digest of its parts. A program that saves the workbook
drops the comment, or else changes a part.
"""

import hashlib
import zipfile
from pathlib import Path
from typing import IO


def seal(workbook: IO[bytes]) -> None:
    with zipfile.ZipFile(workbook, "a") as archive:
        archive.comment = _seal_of(archive)


def is_sealed(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _seal_of(archive)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _seal_of(archive: zipfile.ZipFile) -> bytes:
    parts = "\n".join(f"{one.filename} {one.file_size} {one.CRC}" for one in archive.infolist())
    return b"outroll " + hashlib.sha256(parts.encode()).hexdigest().encode()
