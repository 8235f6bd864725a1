"""Run work that releases the GIL on all usable cores."""

import functools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from outroll.machine.control_groups import control_groups

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()
_QUOTA_FILES = {1: ["cpu.cfs_quota_us", "cpu.cfs_period_us"], 2: ["cpu.max"]}


def usable_cores() -> int:
    """How many threads `in_threads` would use from here: one when called from inside it."""
    if getattr(_this_thread, "is_alone", False):
        return 1
    return binding_quota() or visible_cores()


def visible_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def binding_quota() -> int | None:
    """The cores that a container or service may use, if they are fewer than those it sees."""
    quota = cpu_quota()
    return quota if quota and quota < visible_cores() else None


@functools.cache
def cpu_quota(root: Path = Path("/")) -> int | None:
    """Rounded up. joblib's count misses a quota on a service, and is slow to import."""
    quotas = []
    for folder, version in control_groups("cpu", root):
        try:
            texts = [(folder / name).read_text() for name in _QUOTA_FILES[version]]
            time, period = map(int, " ".join(texts).split())
        except (OSError, ValueError):  # Not visible from here, or "max".
            continue
        if time > 0:
            quotas.append(math.ceil(time / period))
    return min(quotas, default=None)


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep this thread's work on this thread, where something else already fills the cores."""
    before = getattr(_this_thread, "is_alone", False)
    _this_thread.is_alone = True
    try:
        yield
    finally:
        _this_thread.is_alone = before


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return `[function(item) for item in items]`, computed on the usable cores.

    The threads last for one call, so no pool is left to hang in a forked child. After a failure
    or Ctrl-C no further item is begun, and the failure of the earliest item is raised.
    """
    queue = list(items)
    thread_count = min(usable_cores(), len(queue))
    if thread_count <= 1:
        return [function(item) for item in queue]

    results: dict[int, Result] = {}
    failures: dict[int, BaseException] = {}
    positions = iter(range(len(queue)))
    lock = threading.Lock()
    stop = threading.Event()

    @single_threaded()
    def work() -> None:
        try:
            while not stop.is_set():
                with lock:
                    position = next(positions, None)
                if position is None:
                    return
                try:
                    results[position] = function(queue[position])
                except BaseException as failure:
                    failures[position] = failure
                    return
        finally:
            stop.set()

    others = [threading.Thread(target=work) for _ in range(thread_count - 1)]
    for thread in others:
        thread.start()
    work()
    for thread in others:
        thread.join()
    if failures:
        raise failures[min(failures)]
    return [results[position] for position in range(len(queue))]


def behind(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map` on other threads, while the next item is made. No further item waits for them."""
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            if len(running) == threads:
                yield running.popleft().result()
            running.append(pool.submit(function, item))
        while running:
            yield running.popleft().result()


def one_behind(function: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Call the function on each item in turn, on another thread, while the next item is made."""
    deque(behind(function, items, 1), maxlen=0)
