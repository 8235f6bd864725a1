"""`outroll check`."""

import json
from typing import Annotated

import typer

import outroll
from outroll.cli import options as flag
from outroll.cli.output import check_text, check_theme, finish, show
from outroll.tables.write.writing import together

_ROWS, _DECIDING = "Rows", "Deciding"
Label = Annotated[
    str | None, flag.option(_ROWS, "COL", "The column of outcomes. A model knows its own.")
]
Score = Annotated[
    str | None, flag.option(_ROWS, "COL", "With an earlier table: the column of scores in both.")
]
Id = Annotated[str | None, flag.option(_ROWS, "COL", "The column that names rows, for --outcomes.")]
Period = Annotated[
    str | None,
    flag.option(_ROWS, "COL", 'Check each period too. Dates go by month, or as in "Date:quarter".'),
]
Ignore = Annotated[
    list[str] | None, flag.option(_ROWS, "COL", "A column not to compare. Repeatable.")
]
Margin = Annotated[float, flag.option(_DECIDING, "X", "How far the AUC may fall and still hold.")]
Require = Annotated[
    list[str] | None,
    flag.option(
        _DECIDING,
        "CONDITION",
        "Exit 1 unless the AUC clearly holds (holds), or the rows are clearly the same (same). "
        "Repeatable.",
    ),
]
Threshold = Annotated[
    str | None, flag.option(_DECIDING, "P", "The threshold in use. Default: the model's, or 0.5.")
]
ReferenceSheet = Annotated[
    str | None, flag.option("Input files", "NAME", "The reference's sheet, if it is another.")
]


def command(
    reference: Annotated[
        str, typer.Argument(metavar="REFERENCE", help="A saved model, or an earlier table.")
    ],
    tables: Annotated[
        list[str],
        typer.Argument(metavar="TABLE...", help="The new rows. Several files are one period each."),
    ],
    label: Label = None,
    score: Score = None,
    outcomes: flag.Outcomes = None,
    id: Id = None,
    period: Period = None,
    ignore: Ignore = None,
    positive: flag.Positive = None,
    negative: flag.Negative = None,
    missing: flag.Missing = None,
    margin: Margin = 0.02,
    require: Require = None,
    threshold: Threshold = None,
    value: flag.Value = None,
    confidence: flag.Confidence = 0.95,
    seed: flag.Seed = 0,
    as_json: flag.Json = False,
    full: flag.Full = False,
    report: flag.Report = None,
    overwrite: flag.Overwrite = False,
    title: flag.Title = None,
    currency: flag.Currency = None,
    sheet: flag.Sheet = None,
    reference_sheet: ReferenceSheet = None,
    delimiter: flag.Delimiter = None,
    decimal: flag.Decimal = None,
    dates: flag.Dates = None,
    encoding: flag.Encoding = None,
    no_header: flag.NoHeader = False,
    hidden: flag.Hidden = None,
) -> None:
    """Have the customers changed, and does the model still work?"""
    check_text(as_json, full)
    check_theme(report, title, currency)
    given = flag.keywords(locals(), "reference", "tables")
    with together():
        result = outroll.check(reference, tables, report=report, **given)
        if as_json:
            print(json.dumps(result.to_dict(), allow_nan=False))
        else:
            from outroll.report.terminal.check import parts

            show(parts(result, full))
    finish(result, report)
