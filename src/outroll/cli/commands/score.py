"""`outroll score`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import outroll
from outroll.api.arguments import Given
from outroll.api.options import options_of
from outroll.api.outputs.checks import files_named
from outroll.cli.output import tell
from outroll.messages.currency import before_digits
from outroll.messages.errors import InputError
from outroll.messages.numbers import amount, money_text
from outroll.messages.text import printable, quoted
from outroll.tables.options import ReadOptions
from outroll.tables.write.destination import destination_of
from outroll.tables.write.output_kinds import table_kind
from outroll.tables.write.writing import guarding, together

if TYPE_CHECKING:
    from outroll.model.call_list.options import ListOptions
    from outroll.model.call_list.outcome import ScoringOutcome


def command(
    model_file: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from `outroll train --save`.")
    ],
    data: Annotated[
        str, typer.Argument(metavar="TABLE", help="The new rows: a file, a glob, a database or -.")
    ],
    *,
    out: str,
    out_table: str | None,
    append: bool,
    overwrite: bool,
    **keywords: Any,
) -> None:
    """Score new rows with a saved model, and write them all or a list of the best."""
    from outroll.model.call_list.options import ListOptions
    from outroll.model.call_list.scoring import score_file, score_into_database
    from outroll.model.container import is_model_file

    if model_file.is_file() and not is_model_file(model_file) and is_model_file(Path(data)):
        raise InputError("not-a-model.swapped", file=str(model_file), model_file=data)
    given = Given(**keywords)
    options_of("score")["seed"].checked(given.seed)
    reading, model = given.to(ReadOptions), outroll.load(model_file)
    options = given.to(ListOptions.parse, model=model, out=out)
    if destination := destination_of(out, out_table, append, overwrite):
        outcome = score_into_database(model, data, destination, options, reading)
        print(printable(_scored(outcome, model)))
    else:
        inputs = [model_file, *files_named(data)]
        with guarding(out, table_kind(out), inputs, overwrite), together():
            outcome = score_file(model, data, Path(out), options, reading, overwrite)
            print(printable(_scored(outcome, model)))
    for sentence in _written(destination or out, options, outcome, model):
        print(printable(sentence))
    if outcome.fingerprint:
        print(f"The model's fingerprint there is {outcome.fingerprint}.")
    for finding in outcome.findings:
        tell(f"{finding.code}: {finding.message}")


def _scored(outcome: "ScoringOutcome", model: "outroll.Model") -> str:
    rows = f"{outcome.scored.rows:,} row{'s' * (outcome.scored.rows != 1)}"
    flagged = f"{quoted(model.positive)} (the positive class)"
    if model._scorer.is_uplift:
        flagged = f"to contact, marked {quoted(model.positive)},"
    return (
        f"Scored {rows} with {model.learner}: {outcome.flagged.rows:,} {flagged} at the threshold "
        f"{outcome.threshold_label}."
    )


def _written(
    out: object, options: "ListOptions", outcome: "ScoringOutcome", model: "outroll.Model"
) -> Iterator[str]:
    written, yes = outcome.written, "extra " * model._scorer.is_uplift + quoted(model.positive)
    if outcome.control_rows:
        yield (
            f"Kept {outcome.control_rows:,} random rows off the list as a control group, in "
            f"{outcome.control_place}."
        )
    if options.top is None:
        yield f"Wrote the scores to {out}."
        return
    which = f"the top {written.rows + outcome.control_rows:,}"
    which = f"the other {written.rows:,} of {which}" if outcome.control_rows else which
    yield f"Wrote {which}{' by expected value' * bool(options.values)} to {out}."
    yield (
        f"The model expects about {amount(written.positives)} {yes} among them; "
        f"dice would find {amount(outcome.by_dice)}."
    )
    if options.values is not None:
        sign = "-" * (written.value < 0) + before_digits(options.currency)
        yield f"Their expected value is {sign}{money_text(abs(written.value))}."
        if written.unprofitable:
            yield f"Acting on the last {written.unprofitable:,} is not expected to pay."
