"""`outroll evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import outroll
from outroll.api.outputs.checks import check_outputs, files_named
from outroll.cli.output import finish, print_result
from outroll.report.content.next_step import next_step
from outroll.report.page.preparing import prepare_charts
from outroll.tables.write.writing import together


def command(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Files of scores, a glob, or - for stdin."),
    ] = None,
    *,
    json: bool,
    full: bool,
    report: Path | None,
    overwrite: bool,
    no_rows: bool,
    show_features: bool,
    **keywords: Any,
) -> None:
    """Judge a file of scores: better than dice, which threshold, worth its cost?"""
    if not files and keywords["matrix"] is None:
        raise outroll.InputError("nothing-to-evaluate")
    # The page is written here, since the library's `report` has no choice of rows.
    inputs = files_named(files, keywords["outcomes"], keywords["model"])
    check_outputs({"report": report}, inputs, overwrite)
    if keywords["memory"] is not None and report is not None:
        prepare_charts()
    data = files[0] if files and len(files) == 1 else files or None
    evaluation = outroll.evaluate(data=data, **keywords)
    with together():
        if report is not None:
            evaluation.to_html(
                report, rows=not no_rows, features=show_features, overwrite=overwrite
            )
        step = next_step(evaluation, page=report) if report else None
        print_result(evaluation, json, full=full, step=step)
    finish(evaluation, report)
