"""Rows in pieces that fit a processor's cache, and in one share for each core."""

from collections.abc import Callable, Iterator
from typing import Any

from outroll.machine.threads import in_threads, usable_cores

THREADS_FROM_ROWS = 1_000_000
CHUNK_ROWS = 1 << 17


def chunks(rows: slice) -> Iterator[slice]:
    """Cut a slice into pieces that can be converted or checked without leaving the cache."""
    for start in range(rows.start, rows.stop, CHUNK_ROWS):
        yield slice(start, min(start + CHUNK_ROWS, rows.stop))


def shares(rows: int) -> list[slice]:
    """One equal slice of the rows for each usable core."""
    count = usable_cores()
    return [slice(rows * share // count, rows * (share + 1) // count) for share in range(count)]


def holds_everywhere(test: Callable[[slice], Any], rows: int) -> bool:
    if rows < THREADS_FROM_ROWS:
        return bool(test(slice(0, rows)))
    return all(in_threads(lambda share: all(map(test, chunks(share))), shares(rows)))
