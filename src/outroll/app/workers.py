"""A process that calls functions for the app, and whose death the app survives."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from outroll.app.voice import explained
from outroll.messages import progress
from outroll.messages.errors import InputError

T = TypeVar("T")
# What is being done, and the share of it that is done, where that is known.
Step = tuple[str, float | None]
_MOST_QUICK_WORKERS = 3


class Worker:
    """It starts at once, so that `warm_up` is over by the time of the first call."""

    def __init__(self, warm_up: Callable[[], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, warm_up), daemon=True)
        self._process.start()
        theirs.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def call(
        self,
        function: Callable[..., T],
        *arguments: Any,
        on_step: Callable[[Step], None] = lambda step: None,
    ) -> T:
        try:
            self._pipe.send((function, arguments))
            while (reply := self._pipe.recv())[0] == "step":
                on_step(reply[1])
        except (EOFError, OSError):
            self.kill()
            raise InputError("worker-stopped") from None
        if reply[0] == "refused":
            raise InputError(reply[1])
        answer: T = reply[1]
        return answer

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


@dataclass(eq=False)
class _Line:
    """A worker, and the questions that it has been given."""

    worker: Worker
    topic: object = None
    questions: int = 0
    turn: threading.Lock = field(default_factory=threading.Lock)


class QuickWorkers:
    """For questions such as what a file holds, which must not wait for a job, nor for each other.

    There is one process, until a question comes while it is at work on another topic.
    """

    def __init__(self, warm_up: Callable[[], None]) -> None:
        self._warm_up, self._lock = warm_up, threading.Lock()
        self._lines = [_Line(Worker(warm_up))]
        self._express: _Line | None = None

    def ask(self, function: Callable[..., T], *arguments: Any, about: str = "") -> T:
        """The same function `about` the same run goes to the process that has read its table."""
        with self._lock:
            line = self._line_for(topic := (function, about))
            line.topic, line.questions = topic, line.questions + 1
        try:
            return self._call(line, function, *arguments)
        finally:
            with self._lock:
                line.questions -= 1

    def ask_at_once(self, function: Callable[..., T], *arguments: Any) -> T:
        """For what follows her keys. From now on it has a process that reads no table."""
        with self._lock:
            if self._express is None:
                self._lines.append(_Line(Worker(self._warm_up)))
                self._express = next(line for line in self._lines if not line.questions)
                self._lines.remove(self._express)
        return self._call(self._express, function, *arguments)

    def close(self) -> None:
        for line in filter(None, [*self._lines, self._express]):
            line.worker.kill()

    def _call(self, line: _Line, function: Callable[..., T], *arguments: Any) -> T:
        with line.turn:
            if not line.worker.is_alive:
                line.worker = Worker(self._warm_up)
            return line.worker.call(function, *arguments)

    def _line_for(self, topic: object) -> _Line:
        best = min(self._lines, key=lambda line: (line.topic != topic, line.questions))
        if best.topic != topic and best.questions and len(self._lines) < _MOST_QUICK_WORKERS:
            self._lines.append(best := _Line(Worker(self._warm_up)))
        return best


def _serve(pipe: Connection, warm_up: Callable[[], None]) -> None:
    # Ctrl-C reaches every process of the terminal. The app decides what becomes of this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    warm_up()

    def tell(task: progress.Task) -> None:
        if not task.is_over:
            share = min(task.done / task.total, 1.0) if task.total else None
            pipe.send(("step", (str(task.description), share)))

    while True:
        try:
            function, arguments = pipe.recv()
        except EOFError:
            return
        try:
            with progress.observed(tell):
                pipe.send(("returned", function(*arguments)))
        except Exception as error:
            pipe.send(("refused", explained(error)))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
