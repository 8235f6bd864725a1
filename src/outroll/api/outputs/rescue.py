"""Writing after the training. What cannot take its name takes another, and stops no other file."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.tables.write.output_kinds import AnyPath, names_like
from outroll.tables.write.writing import Unwritable


class Rescue:
    def __init__(self) -> None:
        self.troubles: list[Message] = []
        self._written: list[Message] = []

    def account(self) -> Message:
        """What went wrong, and where everything is."""
        return Message("partly-written", events=[*self.troubles, *self._written])

    def write(
        self, what: str, path: AnyPath, write: Callable[[Path], object], *, anywhere: bool = False
    ) -> Path | None:
        """Returns where the "model", "rows" or "report" went.

        Only what holds no rows may go `anywhere`: to another folder.
        """
        try:
            write(Path(path))
        except InputError as error:
            self.troubles.append(error.reason)
            if not isinstance(error, Unwritable):
                return None
        else:
            self._written.append(Message(f"written.{what}", file=str(path), is_moved=False))
            return Path(path)
        for other in _other_places(Path(path), anywhere):
            with suppress(InputError):
                write(other)
                self._written.append(Message(f"written.{what}", file=str(other), is_moved=True))
                return other
        return None


def _other_places(path: Path, anywhere: bool) -> Iterator[Path]:
    yield next(one for one in names_like(path) if one != path and not os.path.lexists(one))
    if anywhere:
        with suppress(OSError):
            folder = Path(tempfile.mkdtemp(prefix="outroll-rescued-"))
            yield folder / path.name
            folder.rmdir()
