"""The folder of runs. Whatever is half made has a hidden name, and takes its place by a rename."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil

from outroll.app.runs.locking import FolderLock
from outroll.app.runs.run import COPYING, ID, MANIFEST, TABLE, Command, Run, id_of, unnumbered
from outroll.machine.renaming import rename
from outroll.messages.errors import InputError
from outroll.messages.message import Message

_SCRATCH = ".scratch"


def process_mark(pid: int) -> str:
    """Tells a process from a later one with the same number."""
    return f"{pid}-{psutil.Process(pid).create_time():.0f}"


def is_alive(mark: str) -> bool:
    try:
        pid = int(mark.partition("-")[0])
        return process_mark(pid) == mark and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except (psutil.Error, ValueError):
        return False


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        self.owner = process_mark(os.getpid())
        self._runs = self.folder / "runs"
        try:
            self._runs.mkdir(0o700, parents=True, exist_ok=True)
            if not os.access(self._runs, os.W_OK):
                raise PermissionError(0, "permission denied")
        except OSError as error:
            raise InputError("cannot-keep-runs", file=str(folder), text=error.strerror) from None
        self.lock = FolderLock(self.folder / "runs.lock")
        for left in self._runs.glob(f"{_SCRATCH}.*"):
            if not is_alive(left.name.split(".")[2]):
                shutil.rmtree(left, ignore_errors=True)

    def folder_of(self, run_id: str) -> Path:
        folder = self._runs / run_id if ID.fullmatch(run_id) else self._folders().get(run_id)
        if folder is None:
            raise InputError("no-such-run")
        return folder

    def open(self, run_id: str) -> Run:
        return Run.load(self.folder_of(run_id))

    def all(self) -> tuple[list[Run], dict[str, Message]]:
        """The newest first, and what is wrong with each run that does not open."""
        runs, unreadable = [], {}
        for run_id, folder in self._folders().items():
            try:
                runs.append(Run.load(folder))
            except InputError as error:
                if error.code != "no-such-run":
                    unreadable[run_id] = error.reason
        return sorted(runs, key=lambda run: run.created, reverse=True), unreadable

    def children(self, run_id: str) -> list[Run]:
        return [run for run in self.all()[0] if run.parent == run_id]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder that goes at the end, or at the next start if this process is killed."""
        folder = self._scratch_name()
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def add(self, scratch: Path, name: str, file_name: str, command: Command, **facts: Any) -> Run:
        """Makes a run of a scratch folder that holds its table."""
        now = datetime.now(UTC)
        folder = self._runs / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        run = Run(folder, name, now.isoformat(), file_name, command, **facts)
        (scratch / MANIFEST).write_text(run.manifest(), encoding="ascii")
        land(scratch, folder)
        return run

    def free_name(self, wanted: str) -> str:
        taken, stem = {other.name for other in self.all()[0]}, unnumbered(wanted)
        names = [wanted, *(f"{stem} ({number})" for number in range(2, len(taken) + 3))]
        return next(name for name in names if name not in taken)

    def repeat(self, run: Run) -> Run:
        """A draft with the same table and settings, and the first free name like its own."""
        name = self.free_name(run.name)
        with self.scratch() as scratch:
            share_table(run, scratch)
            facts = {"parent": run.parent, "is_sample": run.is_sample, "settings": run.settings}
            return self.add(
                scratch, name, run.file_name, run.command, database=run.database, **facts
            )

    def change(self, run_id: str, **changes: Any) -> Run:
        with self.lock, self.scratch() as scratch:
            run = replace(self.open(run_id), **changes)
            (scratch / MANIFEST).write_text(run.manifest(), encoding="ascii")
            land(scratch / MANIFEST, run.folder / MANIFEST)
        return run

    def finish(self, run: Run, made: Path) -> None:
        """Makes a folder the run's results."""
        copying = run.folder / COPYING
        if copying.exists():  # An earlier try broke off.
            shutil.rmtree(run.results, ignore_errors=True)
        try:
            land(made, run.results)
        except PermissionError:
            # Windows renames no folder while a scanner has a file in it open, but lets it be read.
            copying.mkdir(exist_ok=True)
            shutil.copytree(made, run.results, dirs_exist_ok=True)
            _flush(run.results)
        with suppress(FileNotFoundError):
            copying.rmdir()

    def delete(self, run_id: str) -> None:
        """It writes nothing, so it works on a full disk."""
        with self.lock, suppress(FileNotFoundError):
            shutil.rmtree(rename(self.folder_of(run_id), self._scratch_name()), ignore_errors=True)

    def _folders(self) -> dict[str, Path]:
        """By their runs' IDs."""
        return {
            id_of(path.name): path
            for path in self._runs.glob("[!.]*")
            if ID.fullmatch(path.name) or os.path.exists(path / MANIFEST)
        }

    def _scratch_name(self) -> Path:
        return self._runs / f"{_SCRATCH}.{self.owner}.{secrets.token_hex(6)}"


def share_table(run: Run, scratch: Path) -> None:
    if run.settings.is_matrix:
        return
    try:
        (scratch / TABLE).hardlink_to(run.table.path)
    except OSError:  # Not every file system has links.
        shutil.copyfile(run.table.path, scratch / TABLE)


def land(made: Path, place: Path) -> None:
    """Gives a file or a folder its name once it is on the disk, so a power cut leaves no half."""
    _flush(made)
    rename(made, place)


def _flush(made: Path) -> None:
    for path in made.iterdir() if made.is_dir() else [made]:
        # A scanner may let nobody else open it for writing.
        with suppress(PermissionError), path.open("rb+") as stream:
            os.fsync(stream.fileno())
