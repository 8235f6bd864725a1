"""Temporary files beside an output. Their names say whose they are, so the next run can tidy up."""

import os
import platform
import re
import time
import zlib
from contextlib import suppress
from pathlib import Path

_NAME = re.compile(r"\.outroll-[0-9a-f]{12}(?:-([0-9a-f]{8})-(\d{1,9}))?(\.[^.]*)?")
# Whether a run on another machine still goes on cannot be asked, but it would have written since.
_ABANDONED_SECONDS = 24 * 3600


def hidden_beside(target: Path, suffix: str = "") -> Path:
    return target.with_name(f".outroll-{os.urandom(6).hex()}-{_machine()}-{os.getpid()}{suffix}")


def remove_leftovers(folder: Path) -> None:
    for path in folder.glob(".outroll-*"):
        # It may be another user's, or another run may be quicker.
        with suppress(OSError):
            if _is_left_over(path):
                path.unlink()


def _is_left_over(path: Path) -> bool:
    if not (name := _NAME.fullmatch(path.name)):
        return False
    if name[1] == _machine():
        return not _is_running(int(name[2]))
    return time.time() - path.stat().st_mtime > _ABANDONED_SECONDS


def _is_running(process: int) -> bool:
    import psutil

    try:
        return bool(psutil.Process(process).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)


def _machine() -> str:
    """Containers may share a host's name and a folder, but number their processes apart."""
    numbering = os.path.basename(os.path.realpath("/proc/self/ns/pid"))
    return f"{zlib.crc32(os.fsencode(platform.node() + numbering)):08x}"
