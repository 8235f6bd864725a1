"""`outroll score`."""

from pathlib import Path
from typing import Annotated

import typer

import outroll
from outroll.cli import options as flag
from outroll.cli.output import tell
from outroll.report.formats import threshold_text
from outroll.tables.options import ReadOptions
from outroll.tables.writing import together
from outroll.text import printable, quoted


def command(
    model_file: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from `outroll train --save`.")
    ],
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="The new rows: a file, a glob, or - for stdin.")
    ],
    out: Annotated[Path, flag.option(None, "FILE", "The .csv or .parquet file to write.")],
    threshold: Annotated[
        str | None, flag.option(None, "P", "Use this instead of the model's own.")
    ] = None,
    top: Annotated[
        int | None, flag.option(None, "N", "Write only the N likeliest rows, highest first.")
    ] = None,
    missing: flag.Missing = None,
    sheet: flag.Sheet = None,
    delimiter: flag.Delimiter = None,
    decimal: flag.Decimal = None,
    encoding: flag.Encoding = None,
    no_header: flag.NoHeader = False,
) -> None:
    """Score new rows with a saved model, appending Scored Labels and Scored Probabilities."""
    from outroll.models.scoring import score_file

    reading = ReadOptions(sheet, delimiter, decimal, encoding, no_header, missing)
    model = outroll.load(model_file)
    with together():
        outcome = score_file(model, table, out, threshold, top, reading)
        rows = f"{outcome.rows:,} row{'s' * (outcome.rows != 1)}"
        print(
            printable(
                f"Scored {rows} with {model.learner}: {outcome.flagged:,} {quoted(model.positive)} "
                f"(the positive class) at the threshold {threshold_text(outcome.threshold)}."
            )
        )
    written = "the scores" if top is None else f"the top {outcome.written:,}"
    print(printable(f"Wrote {written} to {out}."))
    for finding in outcome.findings:
        tell(f"{finding.code}: {finding.message}")
