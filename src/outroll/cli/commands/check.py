"""`outroll check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import outroll
from outroll.cli.flags import StrictCommand
from outroll.cli.output import finish, print_json, show
from outroll.messages.errors import InputError
from outroll.tables.databases.address import as_shown
from outroll.tables.write.writing import together


class Parser(StrictCommand):
    """It would else take the flag of `evaluate` for a slip in that of the reference's sheet."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if any(word.partition("=")[0] == "--reference" for word in args):
            raise InputError("check-takes-no-reference")
        return super().parse_args(ctx, args)


def command(
    reference: Annotated[
        str, typer.Argument(metavar="REFERENCE", help="A saved model, or an earlier table.")
    ],
    tables: Annotated[
        list[str],
        typer.Argument(metavar="TABLE...", help="The new rows. Several files are one period each."),
    ],
    *,
    json: bool,
    full: bool,
    report: Path | None,
    **keywords: Any,
) -> None:
    """Have the customers changed, and does the model still work?"""
    with together():
        result = outroll.check(reference, tables, report=report, **keywords)
        if json:
            print_json(result)
        else:
            from outroll.report.content.advice import next_step
            from outroll.report.terminal.check import parts

            shown = list(map(as_shown, tables))
            keywords["query"] = keywords["query"] and _on_one_line(keywords["query"])
            show(parts(result, full, next_step(result, as_shown(reference), shown, keywords)))
    finish(result, report)


def _on_one_line(query: str) -> str:
    """For a command that is shown. A comment would swallow the lines after it."""
    lines = [line.strip().replace("\t", " ") for line in query.splitlines()]
    return "SQL" if any("--" in line for line in lines[:-1]) else " ".join(lines)
