"""Long work reports to one listener, which may cancel it. By default that draws terminal bars."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from outroll.messages.text import printable


class Cancelled(Exception):
    """What a listener raises to stop the work. No output is left half written."""


@dataclass(eq=False)
class Task:
    description: str
    total: float | None
    done: float = 0
    is_over: bool = False


# Called when a task begins, advances and ends: perhaps from a worker thread, never from two.
Listener = Callable[[Task], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def observed(listener: Listener) -> Iterator[None]:
    """Tell `listener`, and not the terminal, of the work that this thread starts in the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[..., None]]:
    """Yields `advance(amount, description=None)`."""
    task, tell = Task(description, total), _listener.get() or _TerminalBar()

    def advance(amount: float, description: str | None = None) -> None:
        task.done, task.description = task.done + amount, description or task.description
        tell(task)

    try:
        tell(task)
        yield advance
    finally:
        task.is_over = True
        tell(task)


class _TerminalBar:
    """On standard error, and only for a person. It leaves nothing behind."""

    _bar: Any = None

    def __call__(self, task: Task) -> None:
        if sys.stderr is None or not sys.stderr.isatty():
            return
        if self._bar is None:
            from rich import progress as bars
            from rich.console import Console

            columns = bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn()
            text, console = (
                bars.TextColumn("{task.description}", markup=False),
                Console(stderr=True),
            )
            self._bar = bars.Progress(
                text, *columns, console=console, transient=True, redirect_stdout=False
            )
            self._bar.add_task(printable(task.description), total=task.total)
            self._bar.start()
        self._bar.update(0, completed=task.done, description=printable(task.description))
        if task.is_over:
            self._bar.stop()
