"""Makes the runs' results, one run at a time, each in a fresh process."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from outroll.app.runs.run import Problem, Run
from outroll.app.runs.store import Store, is_alive
from outroll.app.voice import as_problem, explained
from outroll.app.work import results
from outroll.app.workers import Step, Worker
from outroll.messages.errors import InputError
from outroll.messages.message import Message

_SECONDS_TO_DRAW = 3


@dataclass(eq=False)
class Job:
    run: Run
    parent: Run | None
    step: Step = ("Waiting for an earlier run", None)
    is_cancelled: bool = False
    asked: float = field(default_factory=time.monotonic)
    ended: threading.Event = field(default_factory=threading.Event)


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._queue: deque[Job] = deque()
        self._changed = threading.Condition(store.lock.threads)
        self._worker = Worker(results.warm_up)
        self._running: Job | None = None
        self._is_closed = False
        # A full disk takes no manifest, so what went wrong is also kept here.
        self._problems: dict[str, Problem] = {}
        self._thread = threading.Thread(target=self._work_through, daemon=True)
        self._thread.start()

    def start(self, run: Run) -> None:
        parent = self._store.open(run.parent) if run.parent else None
        with self._changed:
            facts = {name: getattr(run, name) for name in ("command", "keywords", "settings")}
            run = self._store.change(run.id, owner=self._store.owner, problem=None, **facts)
            self._queue.append(Job(run, parent))
            self._changed.notify()

    def job_of(self, run: Run) -> Job | None:
        """Another app on the same folder may be at work on it, and then there are no details."""
        with self._changed:
            own = next((job for job in self._queue if job.run.id == run.id), None)
        if own or run.summary or run.owner in (None, self._store.owner):
            return own
        step = "Running in another outroll that uses the same folder", None
        return Job(run, None, step) if is_alive(str(run.owner)) else None

    def problem_of(self, run: Run) -> Problem | None:
        """Why a run without a job has no results."""
        if run.id in self._problems:
            return self._problems[run.id]
        if run.owner in (None, self._store.owner):
            return run.problem
        return as_problem(Message("run-interrupted"), run)

    def forget_problem(self, run: Run) -> None:
        self._problems.pop(run.id, None)

    def cancel(self, run: Run) -> None:
        with self._changed:
            if (job := self.job_of(run)) is None:
                return
            if job.run.owner != self._store.owner:
                raise InputError("run-elsewhere")
            job.is_cancelled = True
            if job is self._running:
                self._worker.kill()
            else:
                self._end(job, None)
        job.ended.wait()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._worker.kill()
            self._changed.notify()
        self._thread.join()

    def _work_through(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._is_closed)
                if self._is_closed:
                    return
                if not self._worker.is_alive:
                    self._worker = Worker(results.warm_up)
                job = self._running = self._queue[0]
            reason = self._attempt(job)
            with self._changed:
                if self._is_closed:
                    return
                self._end(job, reason)
                self._running = None
                # Its memory goes back to the machine. The next one warms up meanwhile, but first
                # the browser needs the processor, to draw the report.
                self._worker.kill()
                self._changed.wait_for(lambda: self._queue or self._is_closed, _SECONDS_TO_DRAW)
                if not self._is_closed:
                    self._worker = Worker(results.warm_up)

    def _attempt(self, job: Job) -> Message | None:
        def note(step: Step) -> None:
            job.step = step

        note(("Reading the table", None))
        try:
            with self._store.scratch() as scratch:
                made = self._worker.call(results.make, job.run, job.parent, scratch, on_step=note)
                self._store.finish(job.run, made)
        except Exception as error:  # The runs that wait must not wait for ever.
            return None if job.is_cancelled else explained(error)
        return None

    def _end(self, job: Job, reason: Message | None) -> None:
        problem = as_problem(reason, job.run) if reason else None
        # After a typing error, the work never began.
        facts: dict[str, Any] = (
            {"keywords": {}} if reason and reason.code.startswith("bad-") else {}
        )
        try:
            self._store.change(job.run.id, owner=None, problem=problem, **facts)
        except OSError:
            if problem:
                self._problems[job.run.id] = problem
        except InputError:  # The run has been deleted.
            pass
        self._queue.remove(job)
        job.ended.set()
