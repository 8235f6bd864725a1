"""Standard output and error, so that trouble with them never passes for a failed --require."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from outroll.messages.errors import InputError

# Our own signs, for encodings that lack them.
_PLAINER = {"−": "-", "–": "-", "×": "x", "…": "...", "≥": ">=", "≤": "<=", "≈": "~"}


class Stream:
    """Stops writing at the first failure. A reader that has left is no reason to stop the work."""

    def __init__(self, stream: Any, is_result: bool) -> None:
        self._stream, self._is_result = stream, is_result
        self.was_cut_off = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._try(lambda: (self._stream.write(text), self._stream.flush()))
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as error:
            self.was_cut_off = True
            # Else Python would fail again, on flushing the rest as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if self._is_result and not isinstance(error, BrokenPipeError):
                raise InputError("standard-output.failed", text=error.strerror) from None


@contextmanager
def guarded_streams() -> Iterator[Stream | None]:
    """Yields standard output, or None if it was closed before the start."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("outroll.plainer", _plainer)
        sys.stdout.reconfigure(errors="outroll.plainer")
    output = Stream(sys.stdout, is_result=True) if sys.stdout else None
    errors = Stream(sys.stderr or io.StringIO(), is_result=False)
    with redirect_stdout(output), redirect_stderr(errors):
        yield output


def _plainer(error: Any) -> tuple[str, int]:
    return "".join(_PLAINER.get(c, "?") for c in error.object[error.start : error.end]), error.end
