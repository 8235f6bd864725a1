"""How commands end: the result on standard output, everything else on standard error."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from outroll.messages.message import Message
from outroll.messages.text import printable, quoted

if TYPE_CHECKING:
    from rich.console import RenderableType

    from outroll.api.check import Check
    from outroll.api.evaluation import Evaluation
    from outroll.api.retrain import Retraining
    from outroll.api.snapshots import Snapshots
    from outroll.model.sql.result import Export


def tell(message: str) -> None:
    """Say something that is not the result."""
    print(printable(message), file=sys.stderr)


def print_json(result: "Evaluation | Check | Retraining | Snapshots | Export") -> None:
    print(json.dumps(result.to_dict(), allow_nan=False))


def print_result(
    evaluation: "Evaluation",
    as_json: bool,
    *,
    full: bool = False,
    step: Message | str | None = None,
    printed: int = 0,
) -> None:
    """The short text ends in the next `step`, and shares its screen with `printed` lines."""
    if as_json:
        print_json(evaluation)
        return
    from outroll.report.terminal.report import parts
    from outroll.report.terminal.screen import LINES

    show(parts(evaluation, full, step, LINES - printed))


def show(shown: "Sequence[RenderableType]") -> None:
    from rich.console import Console

    from outroll.report.terminal.screen import plain_text
    from outroll.report.terminal.shapes import WIDTH

    if sys.stdout.isatty():
        console = Console(width=min(Console().width, WIDTH + 20))
        for part in shown:
            console.print(part)
    else:
        print(plain_text(shown))


def finish(evaluation: "Evaluation | Check | Retraining", report: Path | None) -> None:
    """Say where the page is, and exit with 1 if a requirement failed."""
    if report is not None:
        tell(f"The report is in {report}; open it in a browser.")
    for one in evaluation.requirements:
        if not one.met:
            tell(
                f"outroll: --require {one.condition} failed: {one.found}, for {quoted(one.model)}."
            )
    if not evaluation.passed:
        raise typer.Exit(1)
