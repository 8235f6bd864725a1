"""The flags of `evaluate`, most of which other commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def keywords(flags: dict[str, Any], *others: str) -> dict[str, Any]:
    """A command's arguments as the library's keywords, less `others` and those for the output."""
    left_out = {*others, "as_json", "full", "report", "no_rows", "show_features"}
    return {name: value for name, value in flags.items() if name not in left_out}


def option(panel: str | None, metavar: str, text: str) -> Any:
    """Typer names the flag after the command's argument, and so after the Python keyword."""
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


def named(panel: str, flag: str, text: str, metavar: str | None = None) -> Any:
    """A switch, which would else get a --no- twin, or a flag that is spelled otherwise."""
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel)


_ROWS, _DECIDING, _METHODS, _OUTPUT, _FILES = "Rows", "Deciding", "Methods", "Output", "Input files"

Label = Annotated[str, option(_ROWS, "COL", "The column with the true yes/no answer.")]
Score = Annotated[
    list[str] | None,
    option(
        _ROWS,
        "COL",
        "A column of scores; repeat it to compare models. Other tools' exports need none.",
    ),
]
Lower = Annotated[
    list[str] | None,
    option(_ROWS, "COL", "A score for which lower means positive, like points. Repeatable."),
]
Marker = Annotated[
    list[str] | None,
    option(_ROWS, "COL", "A score that is no probability, although from 0 to 1. Repeatable."),
]
Positive = Annotated[
    str | None,
    option(
        _ROWS,
        "VALUE",
        'The positive class, unless it is 1, true, yes or the like; or a comparison like ">=7".',
    ),
]
Negative = Annotated[
    str | None,
    option(_ROWS, "rest|blank", "The negative class is every other value, or an empty cell."),
]
Outcomes = Annotated[
    str | None,
    option(_ROWS, "FILE", "Take the label from this table, joined by --id or else by position."),
]
Order = Annotated[
    list[str] | None,
    option(_ROWS, "COL=WORDS", 'Scores that are words, lowest first: "risk=low,medium,high".'),
]
Missing = Annotated[
    list[str] | None,
    option(_ROWS, "VALUE", "It means an empty cell in every column, like -9999. Repeatable."),
]
DropMissing = Annotated[
    bool, named(_ROWS, "--drop-missing", "Leave out rows with a missing label or score.")
]
By = Annotated[str | None, option(_ROWS, "COL", "Report each group, and the gaps between them.")]
Weight = Annotated[str | None, option(_ROWS, "COL", "Sampling weights.")]
Cluster = Annotated[
    str | None, option(_ROWS, "COL", "The patient or customer that a row belongs to.")
]
Count = Annotated[str | None, option(_ROWS, "COL", "How many cases a row stands for.")]
Grade = Annotated[str | None, option(_ROWS, "COL", "Rating grades, to back-test each one.")]

Threshold = Annotated[
    str | None,
    option(
        _DECIDING,
        "P|RULE",
        'A number, or f1, youden, profit, "precision>=0.8", "recall>=0.9" (or sensitivity), '
        '"specificity>=0.9", "fallout<=0.05", '
        "top=500 or top=10%. Default: 0.5 for probabilities, else youden. "
        'For each score its own: "a=0.22,b=4".',
    ),
]
Value = Annotated[
    str | None,
    option(
        _DECIDING,
        "CELLS",
        "What a case in each cell earns, like tp=120,fp=-8. A cell may use a column: "
        '"tp=0.3*Charges-10,fp=-10".',
    ),
]
FixedCost = Annotated[float, option(_DECIDING, "X", "What the model itself costs.")]
Prevalence = Annotated[
    float | None, option(_DECIDING, "P", "Restate for a population with this share of positives.")
]
Reference = Annotated[
    str | None,
    option(_DECIDING, "NAME", "Test that the other models' AUC is not worse than this one's."),
]
Margin = Annotated[
    float | None,
    option(_DECIDING, "X", "How far below the reference's an AUC may lie. Default: 0.02."),
]
Require = Annotated[
    list[str] | None,
    option(
        _DECIDING,
        "CONDITION",
        'Exit 1 unless it holds: better-than-dice, worth-it, not-worse or "auc.low>=0.75". '
        'For the best model, unless one is named: "NAME:auc.low>=0.75". Repeatable.',
    ),
]

Confidence = Annotated[float, option(_METHODS, "P", "The level of intervals and tests.")]
Seed = Annotated[int, option(_METHODS, "N", "Fixes everything random.")]
Beta = Annotated[float, option(_METHODS, "X", "How many times recall counts in F-beta.")]
AucInterval = Annotated[str, option(_METHODS, "KIND", "logit, normal (as in pROC) or bootstrap.")]
FalloutRange = Annotated[str, option(_METHODS, "FROM,TO", "The fallouts for the partial AUC.")]
Bins = Annotated[int, option(_METHODS, "N", "Bins of the reliability curve.")]

Json = Annotated[bool, named(_OUTPUT, "--json", "Print one JSON document instead of text.")]
Full = Annotated[bool, named(_OUTPUT, "--full", "Print every figure, not just one screen.")]
Report = Annotated[Path | None, option(_OUTPUT, "FILE.html", "Write a page that works offline.")]
Overwrite = Annotated[
    bool, named(_OUTPUT, "--overwrite", "Replace a file even if outroll could not make it again.")
]
Page = Annotated[Path, option(None, "FILE.html", "Where to write the page.")]
Id = Annotated[str | None, option(_OUTPUT, "COL", "The column that names rows on the page.")]
JoiningId = Annotated[
    str | None, option(_ROWS, "COL", "The column that names rows: for --outcomes and the page.")
]
Title = Annotated[str | None, option(_OUTPUT, "TEXT", "The page's heading.")]
Currency = Annotated[
    str | None, option(_OUTPUT, "SIGN", "Shown with the page's sums of money, like € or CHF.")
]
Terms = Annotated[
    str, option(_OUTPUT, "KIND", "The words: plain, clinical (sensitivity) or credit (bad rate).")
]
NoRows = Annotated[
    bool, named(_OUTPUT, "--no-rows", "Leave the sample of scored rows out of the page.")
]
ShowFeatures = Annotated[
    bool, named(_OUTPUT, "--show-features", "Show those rows' other columns on the page.")
]

Memory = Annotated[
    str | None, option(_FILES, "SIZE", "Keep the whole process under this, like 2GB.")
]
Sheet = Annotated[str | None, option(_FILES, "NAME", "The sheet of a workbook.")]
Delimiter = Annotated[str | None, option(_FILES, "C", "What parts the fields, such as ';' or tab.")]
Decimal = Annotated[
    str | None,
    option(
        _FILES,
        "C",
        "The decimal mark: '.' or ','. With ',' a CSV file is also written as German Excel "
        "opens it, with decimal commas and semicolons.",
    ),
]
Dates = Annotated[
    str | None, option(_FILES, "ORDER", "day-first or month-first, for dates such as 01/02/2024.")
]
Encoding = Annotated[str | None, option(_FILES, "NAME", "Such as utf-8 or cp1252.")]
Hidden = Annotated[
    str | None, option(_FILES, "skip|include", "For rows that a workbook hides or filters out.")
]
NoHeader = Annotated[
    bool, named(_FILES, "--no-header", "The first row is data; columns are column1, column2, ...")
]
