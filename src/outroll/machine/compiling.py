"""Compile a plain Python loop with Numba when it is first called.

Numba's own threading layers are unsafe after a fork or from several threads, so a kernel is
single-threaded and releases the GIL, and `threads.in_threads` spreads the calls.
"""

import functools
import logging  # noqa: F401  Numba needs its lock, so its fork hook must be older than ours.
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from outroll.machine.runtime import lend_runtime

Function = TypeVar("Function", bound=Callable[..., Any])

# What `is_loaded` answers, unless None. Tests set it, so that none depends on those before it.
assume_loaded: bool | None = None

_unregistered_helpers: list[Callable[..., Any]] = []
_compiling = threading.Lock()
if hasattr(os, "register_at_fork"):
    # A child forked in the middle of a compilation would inherit locks that nobody releases.
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def is_loaded() -> bool:
    """Whether this process has already paid for importing Numba."""
    return "numba" in sys.modules if assume_loaded is None else assume_loaded


def kernel(*signatures: str) -> Callable[[Function], Function]:
    """Compile the function for these argument types only, and keep the result on disk.

    Types are spelled as in Numba. `const float64[]` is a contiguous array that is only read, and
    takes writable and read-only arrays alike, so neither needs a compilation of its own.
    """

    def decorate(function: Function) -> Function:
        compiled: Callable[..., Any] | None = None

        @functools.wraps(function)
        def call(*arguments: Any) -> Any:
            nonlocal compiled
            if compiled is None:
                with _compiling:
                    compiled = compiled or _compile(function, signatures)
            return compiled(*arguments)

        return cast(Function, call)

    return decorate


def kernel_helper(function: Function) -> Function:
    """Let kernels call this function. Keep it in their file: the disk cache watches no other."""
    _unregistered_helpers.append(function)
    return function


def _compile(function: Callable[..., Any], signatures: tuple[str, ...]) -> Callable[..., Any]:
    lend_runtime()
    import numba.extending

    while _unregistered_helpers:
        numba.extending.register_jitable(forceinline=True)(_unregistered_helpers.pop())
    types = [
        re.sub(r"const (\w+)\[\]", r"Array(\1, 1, 'C', readonly=True)", f"({signature},)")
        for signature in signatures
    ]
    with suppress(Exception):
        return numba.njit(types, nogil=True, cache=True)(function)
    # A damaged cache can fail in any way. Recompiling a fresh dispatcher empties it.
    with suppress(Exception):
        numba.njit(nogil=True, cache=True)(function).recompile()
        return numba.njit(types, nogil=True, cache=True)(function)
    # No folder can be written, or the disk is full.
    return numba.njit(types, nogil=True)(function)
