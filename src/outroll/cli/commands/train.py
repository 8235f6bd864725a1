"""`outroll train`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import outroll
from outroll.api.outputs.checks import check_training_outputs
from outroll.api.outputs.rescue import Rescue
from outroll.cli.output import finish, print_result, tell


def command(
    data: Annotated[
        str, typer.Argument(metavar="TABLE", help="One row a case: a file or a database.")
    ],
    *,
    json: bool,
    full: bool,
    report: Path | None,
    overwrite: bool,
    no_rows: bool,
    show_features: bool,
    **keywords: Any,
) -> None:
    """Train on part of a table, choose the best learner, and judge it on the other rows."""
    from outroll.api.train import PartlyWritten
    from outroll.messages.numbers import short_threshold
    from outroll.report.content.next_step import next_step, would_gain_from_a_refit

    save, scored, test, require = map(keywords.get, ("save", "scored", "test", "require"))
    check_training_outputs(data, test, save, scored, report, require, overwrite)
    try:
        # The page is written here, since the library's `report` has no choice of rows.
        run = outroll.train(data, overwrite=overwrite and bool(save or scored), **keywords)
        rescue = Rescue()
    except PartlyWritten as error:
        run, rescue = error.run, error.rescue
    are_rows_in_place = scored is not None and not rescue.troubles
    if report is not None:
        page = partial(run.evaluation.to_html, rows=not no_rows, features=show_features)
        rescue.write("report", report, partial(page, overwrite=overwrite))
    try:
        print_result(run.evaluation, json, full=full, step=next_step(run.evaluation, run.saved))
    except outroll.InputError as error:  # She must still learn where the model is.
        rescue.troubles.append(error.reason)
    if rejected := [one for one in run.evaluation.findings if one.code == "model-rejected"]:
        tell(rejected[0].message)
    elif run.saved is not None:
        cut = short_threshold(run.model.threshold)
        tell(f"The {run.model.learner} model is in {run.saved}, with the threshold {cut}.")
        if would_gain_from_a_refit(run.evaluation):
            tell("More rows would help it. With --refit it also learns from the held-out ones.")
    if are_rows_in_place:
        tell(f"The held-out rows and their scores are in {scored}.")
    if rescue.troubles:
        raise outroll.InputError(rescue.account())
    finish(run.evaluation, report)
