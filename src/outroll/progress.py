"""Progress bars on standard error, shown only to a person at a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from outroll.text import printable


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[..., None]]:
    """Yields `advance(amount=1, description=None)`. The bar leaves nothing behind."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount=1, description=None: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(description), total=total)

        def advance(amount: float = 1, description: str | None = None) -> None:
            bar.update(task, advance=amount, description=description and printable(description))

        yield advance
