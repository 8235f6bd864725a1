"""Keeps Python's search for garbage out of the way while large libraries load."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 100_000


@contextmanager
def seldom_collected() -> Iterator[None]:
    """They make half a million lasting objects, which Python would search again and again."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _NEW_OBJECTS:  # The program's own choice, or another thread's turn.
        yield
        return
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
