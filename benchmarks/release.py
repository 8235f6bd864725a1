"""Runs work in a fresh process, with this checkout's outroll or with the last release's."""

import io
import multiprocessing
import resource
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RELEASE = "93075c7"
ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Cost:
    answer: Any
    seconds: float
    processor_seconds: float
    peak_bytes: int  # of the whole process


def timed(work: Callable[[], Any]) -> Cost:
    clock, processor = time.perf_counter(), time.process_time()
    answer = work()
    seconds = time.perf_counter() - clock, time.process_time() - processor
    return Cost(answer, *seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)


def source(is_release: bool) -> Path:
    if not is_release:
        return ROOT / "src"
    if not (folder := ROOT / ".release" / RELEASE).exists():
        packed = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(folder, filter="data")
    return folder / "src"


def in_process(is_release: bool, function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's module must leave it to the function to import outroll."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_call, source(is_release), function, arguments).result()


def _call(folder: Path, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    assert "outroll" not in sys.modules
    sys.path.insert(0, str(folder))
    return function(*arguments)


def warm_up() -> None:
    """Loads the libraries, and has Numba compile what it has not yet."""
    import numpy as np

    import outroll

    x = np.random.default_rng(0).normal(size=(3, 9_000))
    outroll.train({"a": x[0], "b": x[1], "y": x[0] * x[1] > x[2]}, "y")
