"""What is to be fitted, and how many fits run so that the number of threads changes no result."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from outroll.machine.threads import in_threads, usable_cores
from outroll.stats.streams import Training
from outroll.stats.thresholds.rules import Rule
from outroll.training.effort import NORMAL, Effort
from outroll.training.learners.base import FitOptions, Learner

# Fits run side by side on one thread each. Past these many cells they take turns and use all
# threads: a lone fit as soon as that pays, several only to keep one copy of the data in memory.
THREADED_CELLS_ALONE = 500_000
THREADED_CELLS = 12_000_000


@dataclass(frozen=True)
class Recipe:
    learners: dict[str, Learner]
    normalize: str
    calibrate: bool
    seed: int
    missing: tuple[str, ...] = ()  # the values that mean an empty cell
    effort: Effort = NORMAL

    def calibrates(self, name: str) -> bool:
        return self.calibrate or not self.learners[name].gives_probabilities

    def may_sample(self, rule: Rule | None) -> bool:
        """A threshold or calibration must come from fits about as large as the final one."""
        return rule is None and not any(map(self.calibrates, self.learners))

    def alone(self, name: str) -> "Recipe":
        return replace(self, learners={name: self.learners[name]})

    @property
    def learners_seed(self) -> int:
        return int(Training.LEARNERS.rng(self.seed).integers(2**31 - 1))


@dataclass(frozen=True)
class Task:
    work: Callable[[FitOptions], Any]
    thread_safe: bool = True
    fits: int = 1


def run(
    tasks: Sequence[Task], recipe: Recipe, cells: int, report: Callable[[float], None]
) -> list[Any]:
    """`report` is told the share of the work that each finished task was."""
    if not tasks:
        report(1)
        return []
    large = cells > (THREADED_CELLS if len(tasks) > 1 else THREADED_CELLS_ALONE)
    threads, lock = usable_cores() if large else 1, threading.Lock()
    options = FitOptions(recipe.learners_seed, recipe.normalize, threads, recipe.effort)

    def one(number: int) -> tuple[int, Any]:
        result = tasks[number].work(options)
        with lock:
            report(tasks[number].fits / sum(task.fits for task in tasks))
        return number, result

    together = [number for number, task in enumerate(tasks) if task.thread_safe and not large]
    with quiet_and_repeatable():
        done = dict(in_threads(one, together))
        return [done[number] if number in done else one(number)[1] for number in range(len(tasks))]


@contextmanager
def quiet_and_repeatable() -> Iterator[None]:
    from scipy.linalg import LinAlgWarning
    from sklearn.exceptions import ConvergenceWarning

    # BLAS orders its sums by its number of threads.
    with _blas().limit(limits=1), warnings.catch_warnings():
        # Iterations are capped on purpose, and validation shows what a fit is worth.
        for category in ConvergenceWarning, LinAlgWarning:
            warnings.simplefilter("ignore", category)
        yield


@cache
def _blas() -> Any:
    """Once NumPy's and SciPy's are loaded. Finding them takes longer than a small fit."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
