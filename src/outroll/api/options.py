"""Every option, declared once. Flags, help, simple checks and the manual's list come from here.

Every command loads this at its start, so it imports nothing heavy. Where it repeats names from a
lower package, such as those of the learners, a test holds the two together.
"""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from outroll.api.declaring import Control, Option, Range

_EVALUATE, _TRAIN, _CHECK, _SCORE = ("evaluate",), ("train",), ("check",), ("score",)
_FULL_REPORT = ("evaluate", "train")
_JUDGING = (*_FULL_REPORT, "check")
_SNAPSHOTS, _EXPORT = ("snapshots",), ("export",)
_SCORING = (*_JUDGING, "score")
_READING = (*_SCORING, "snapshots")
_SHARE = Range(1e-12, 1 - 1e-12, "share")
_HOLD_OUT, _COLUMNS = Control("choose", "Hold out"), Control("tick", "Columns")


def _switch(name: str, help: str, verbs: tuple[str, ...], **more: Any) -> Option:
    return Option(name, None, help, verbs, type=bool, default=False, **more)


def _list(name: str, metavar: str, help: str, verbs: tuple[str, ...], **more: Any) -> Option:
    return Option(name, metavar, help, verbs, repeats=True, default=(), **more)


_ROWS = [
    Option(
        "label",
        "COL",
        "The column with the true yes/no answer. A saved model knows its own.",
        _JUDGING,
        everyday=True,
        control=Control("choose", "Column to predict"),
        per_verb={
            "evaluate": {"keyword": "labels"},
            "train": {"required": True, "help": "The column with the true yes/no answer."},
        },
    ),
    Option(
        "score",
        "COL",
        "A column of scores; several are compared. Other tools' exports need none.",
        ("evaluate", "check"),
        control=Control("tick", "Scores"),
        everyday=True,
        repeats=True,
        per_verb={
            "evaluate": {"keyword": "scores"},
            "check": {"repeats": False, "help": "With an earlier table: the scores in both."},
        },
    ),
    Option(
        "model",
        "FILE",
        "A saved model, to score the rows at its own threshold.",
        _EVALUATE,
        repeats=True,
        everyday=True,
    ),
    Option(
        "matrix",
        "CELLS",
        "Judge four counts, and no file: tp=119,fn=181,fp=112,tn=2588.",
        _EVALUATE,
        everyday=True,
    ),
    Option(
        "positive",
        "VALUE",
        'The positive class, unless it is 1, true, yes or the like; or a comparison like ">=7".',
        _JUDGING,
        everyday=True,
        control=Control("choose", "Counts as yes"),
    ),
    Option(
        "negative",
        "rest|blank",
        "The negative class is every other value, or an empty cell.",
        _JUDGING,
        control=Control("choose", "Counts as no"),
    ),
    Option(
        "lower",
        "COL",
        "A score where lower means positive, like points.",
        ("evaluate", "check"),
        repeats=True,
        per_verb={
            "check": {
                "repeats": False,
                "help": "In place of the score, one where lower means positive.",
            }
        },
        control=Control("tick", "Lower means yes"),
    ),
    Option("marker", "COL", "A score from 0 to 1 that is no probability.", _EVALUATE, repeats=True),
    Option(
        "order",
        "COL=WORDS",
        'Scores that are words, lowest first: "risk=low,medium,high". '
        "Put a word that holds a comma in double quotes.",
        _EVALUATE,
        repeats=True,
    ),
    Option(
        "outcomes",
        "FILE",
        "Take the label from this table, joined by the ID or else by position.",
        ("evaluate", "check"),
    ),
    Option(
        "id",
        "COL",
        "The column that names rows, on the page and in a table of outcomes.",
        (*_JUDGING, "snapshots"),
        control=Control("choose", "Customer"),
        per_verb={
            "train": {"help": "The column that names rows on the page."},
            "snapshots": {
                "help": "The column that says who ordered.",
                "required": True,
                "everyday": True,
            },
        },
    ),
    Option(
        "earlier",
        "FILE",
        "The rows that the model was trained on. The challenger learns from them too.",
        ("retrain",),
        repeats=True,
        everyday=True,
    ),
    Option(
        "period",
        "COL",
        'Check each period too. Dates go by month, or as in "Date:quarter".',
        _CHECK,
        everyday=True,
        control=Control("choose", "Split by period"),
    ),
    _list(
        "missing",
        "VALUE",
        "It means an empty cell in every column, like -9999.",
        _READING,
        control=Control("type", "Also means empty"),
    ),
    _switch(
        "drop_missing",
        "Leave out rows with a missing label or score.",
        _FULL_REPORT,
        control=Control("tick", "Leave out rows with no answer"),
    ),
    Option(
        "by",
        "COL",
        "Report each group, and the gaps between them.",
        _FULL_REPORT,
        control=Control("choose", "Compare groups"),
    ),
    Option(
        "weight", "COL", "Sampling weights.", _FULL_REPORT, control=Control("choose", "Weights")
    ),
    Option(
        "cluster",
        "COL",
        "The patient or customer that a row belongs to.",
        _FULL_REPORT,
        control=Control("choose", "Same customer"),
    ),
    Option(
        "treatment",
        "COL[=VALUE]",
        "Who was contacted in a trial with a control group, to see whom a contact changes.",
        _FULL_REPORT,
        control=Control("choose", "Control group"),
    ),
    Option("count", "COL", "How many cases a row stands for.", _EVALUATE),
    Option(
        "grade",
        "COL",
        "Rating grades, to back-test each one.",
        ("evaluate", "check"),
        control=Control("choose", "Grades"),
    ),
]

_ORDERS = [
    Option(
        "date",
        "COL",
        "The column that says when.",
        _SNAPSHOTS,
        required=True,
        everyday=True,
        control=Control("choose", "Date of the order"),
    ),
    Option(
        "within",
        "DAYS",
        "A customer has bought if an order follows within so many days.",
        _SNAPSHOTS,
        type=int,
        range=Range(1, 3650, "whole"),
        required=True,
        everyday=True,
        control=Control("type", "Days ahead"),
    ),
    Option(
        "amount",
        "COL",
        "The column that says for how much.",
        _SNAPSHOTS,
        everyday=True,
        control=Control("choose", "Amount"),
    ),
    Option(
        "join", "FILE", "A table of traits, with one row a customer.", _SNAPSHOTS, everyday=True
    ),
]

_LEARNING = [
    _list(
        "ignore",
        "COL",
        "Do not learn from it.",
        _JUDGING,
        everyday=True,
        control=_COLUMNS,
        per_verb={
            "check": {"help": "A column not to compare."},
            "evaluate": {
                "help": "It marks no control group, and shows no unfair trial.",
                "everyday": False,
            },
        },
    ),
    _list(
        "keep",
        "COL",
        "Learn from it as it is, although it looks like an ID, a leak or the time of a row, "
        "or seems to hold a code for missing.",
        _TRAIN,
        control=_COLUMNS,
    ),
    _list("category", "COL", "Its numbers are names, not amounts.", _TRAIN, control=_COLUMNS),
    Option(
        "learner",
        "NAME",
        "One of boosted-trees, forest, tree, logistic, neural-net, ensemble. Default: all.",
        _TRAIN,
        repeats=True,
        keyword="learners",
    ),
    Option(
        "effort",
        "KIND",
        "quick, normal, or high, which also searches settings.",
        _TRAIN,
        default="normal",
        choices=("quick", "normal", "high"),
        control=Control("choose", "Effort"),
    ),
    _switch("refit", "Save a model fitted to all rows. The figures stay held-out.", _TRAIN),
    Option(
        "normalize",
        "KIND",
        "zscore, minmax or none; trees need none.",
        _TRAIN,
        default="zscore",
        choices=("zscore", "minmax", "none"),
    ),
    _switch("calibrate", "Make the probabilities match observed rates.", _TRAIN),
]

_HOLDING_OUT = [
    Option(
        "test_size",
        "P",
        "The share to hold out. Default: 0.3.",
        _TRAIN,
        type=float,
        range=_SHARE,
        control=_HOLD_OUT,
    ),
    Option("test", "FILE", "Judge by this table instead.", _TRAIN),
    Option(
        "test_sheet",
        "NAME",
        "The test rows' sheet, in their table or else in TABLE.",
        _TRAIN,
        control=_HOLD_OUT,
    ),
    Option("split_by", "COL", "Hold out the latest rows by this date.", _TRAIN, control=_HOLD_OUT),
    Option(
        "folds",
        "K",
        "Cross-validate a small table instead.",
        _TRAIN,
        type=int,
        range=Range(2, math.inf, "whole-or-more"),
        control=_HOLD_OUT,
    ),
    _switch(
        "random_split",
        "The rows are independent, whatever their dates and IDs.",
        _TRAIN,
        control=_HOLD_OUT,
    ),
    Option(
        "gap",
        "DAYS",
        "How long an outcome takes to come in, under a split by date.",
        _TRAIN,
        type=float,
        range=Range(0, 999_999),
        control=Control("type", "Gap in days"),
    ),
]

_LISTING = [
    Option(
        "top",
        "N|SHARE",
        "Write only the best rows, like 500, 10% or flagged, in order.",
        _SCORE,
        everyday=True,
        control=Control("type", "How many to call"),
    ),
    Option(
        "reasons",
        "N",
        "Add the N columns that moved each row's score most.",
        _SCORE,
        type=int,
        everyday=True,
    ),
    Option(
        "control",
        "SHARE",
        "Keep a random share like 10% off the list, so that this campaign is a trial.",
        _SCORE,
        control=Control("type", "Keep as a control group"),
    ),
    Option("columns", "A,B", "The input's columns to write. Default: all.", _SCORE, repeats=True),
    _switch(
        "anyway",
        "Write it even where a column that matters looks broken.",
        _SCORE,
        control=Control("press", "Make the list anyway"),
    ),
]

_DECIDING = [
    Option(
        "threshold",
        "P|RULE",
        'A number, or f1, youden, profit, "precision>=0.8", "recall>=0.9" (or sensitivity), '
        '"specificity>=0.9", "fallout<=0.05", top=500 or top=10%. Default: profit if there is '
        "money, else 0.5 for probabilities, else youden. In evaluate, for each score its own: "
        '"a=0.22,b=4".',
        _SCORING,
        everyday=True,
        control=Control("choose", "Threshold"),
        per_verb={
            "check": {"metavar": "P", "help": "The one in use. Default: the model's, or 0.5."},
            "score": {"metavar": "P", "help": "Use this instead of the model's own."},
        },
    ),
    Option(
        "earns",
        "X",
        'What a hit earns: a number, or from a column as in "0.3*Charges".',
        _SCORING,
        everyday=True,
        control=Control("type", "A hit earns"),
        per_verb={"score": {"help": "What a hit earns. It adds Expected Value, and ranks by it."}},
    ),
    Option(
        "costs",
        "X",
        "What acting on a row costs, hit or not: a number, or from a column.",
        _SCORING,
        everyday=True,
        control=Control("type", "A contact costs"),
    ),
    Option(
        "value",
        "CELLS",
        "In place of those two, what a case in each of the four cells earns, like "
        '"tp=0.3*Charges-10,fp=-10,fn=-50".',
        _SCORING,
    ),
    Option(
        "customers",
        "N",
        "Restate the money, and a threshold like top=500, for so many customers.",
        _FULL_REPORT,
        type=int,
        range=Range(1, 10**12, "whole"),
        control=Control("type", "Customers in all"),
    ),
    Option(
        "fixed_cost",
        "X",
        "What the model itself costs.",
        _FULL_REPORT,
        type=float,
        default=0.0,
        range=Range(0, 1e30, "amount"),
        control=Control("type", "The model itself costs"),
    ),
    Option(
        "prevalence",
        "P",
        "Restate for a population with this share of positives.",
        _FULL_REPORT,
        type=float,
        range=_SHARE,
    ),
    Option(
        "reference",
        "NAME",
        "Test that no other model's AUC is worse than its.",
        _FULL_REPORT,
        control=Control("choose", "Reference"),
    ),
    Option(
        "margin",
        "X",
        "How far below the reference's an AUC may lie. Default: 0.02.",
        _JUDGING,
        type=float,
        range=Range(0, 0.5),
        per_verb={"check": {"default": 0.02, "help": "How far the AUC may fall and still hold."}},
    ),
    _list(
        "require",
        "CONDITION",
        "Exit 1 unless it holds: better-than-dice, better-than-rule, worth-it, not-worse or "
        '"auc.low>=0.75". For the best model, unless one is named: "NAME:auc.low>=0.75".',
        _JUDGING,
        per_verb={
            "check": {
                "help": "Exit 1 unless the model clearly holds (holds), clearly pays (worth-it), "
                "or the rows are clearly the same (same)."
            }
        },
    ),
]

_METHODS = [
    Option(
        "confidence",
        "P",
        "The level of intervals and tests.",
        _JUDGING,
        type=float,
        default=0.95,
        range=Range(0.5, 0.999),
    ),
    Option(
        "seed",
        "N",
        "Fixes everything random.",
        (*_SCORING, "demo"),
        type=int,
        default=0,
        range=Range(0, 2**32 - 1, "whole"),
    ),
    Option(
        "beta",
        "X",
        "How many times recall counts in F-beta.",
        _FULL_REPORT,
        type=float,
        default=2.0,
        range=Range(1e-6, 1e6, "positive"),
    ),
    Option(
        "auc_interval",
        "KIND",
        "logit, normal (as in pROC) or bootstrap.",
        _FULL_REPORT,
        default="logit",
        choices=("logit", "normal", "bootstrap"),
    ),
    Option(
        "fallout_range", "FROM,TO", "The partial AUC's fallouts.", _FULL_REPORT, default=(0.0, 0.1)
    ),
    Option(
        "bins",
        "N",
        "Bins of the reliability curve.",
        _FULL_REPORT,
        type=int,
        default=10,
        range=Range(1, 1000, "whole"),
    ),
]

_OUTPUT = [
    Option(
        "out",
        "FILE",
        "The .xlsx, .csv or .parquet file to write.",
        ("score", "snapshots", "export", "demo", "playground"),
        type=Path,
        everyday=True,
        per_verb={
            "score": {
                "required": True,
                "type": str,
                "help": "The .xlsx, .csv or .parquet file to write, or a database.",
            },
            "snapshots": {
                "required": True,
                "help": "The .xlsx, .csv or .parquet file for the table to train on.",
            },
            "export": {"required": True, "help": "The .sql file to write."},
            "demo": {"help": "Also write the table, to try other commands on."},
            "playground": {"default": "outroll-playground.html", "help": "The page to write."},
        },
    ),
    Option(
        "now",
        "FILE",
        "Also write everyone as of the day after the last order, to score.",
        _SNAPSHOTS,
        type=Path,
        everyday=True,
    ),
    Option("out_table", "NAME", "The table to write, if the output is a database.", _SCORE),
    _switch("append", "Add the rows to that table, and keep those that it has.", _SCORE),
    Option("save", "MODEL", "Save the chosen model, to score.", _TRAIN, type=Path, everyday=True),
    Option("scored", "FILE", "Write the held-out rows with their scores.", _TRAIN, type=Path),
    Option(
        "report",
        "FILE.html",
        "Write a page that works offline.",
        (*_JUDGING, "demo"),
        type=Path,
        everyday=True,
        per_verb={"demo": {"default": "outroll-demo.html"}},
    ),
    _switch(
        "json",
        "Print one JSON document instead of text.",
        (*_JUDGING, "snapshots", "export", "demo"),
    ),
    _switch("full", "Print every figure, not just one screen.", (*_JUDGING, "demo")),
    _switch(
        "overwrite",
        "Replace a file even if outroll could not make it again.",
        (*_READING, "export", "demo", "playground"),
    ),
    Option("title", "TEXT", "The page's heading.", _JUDGING),
    Option(
        "currency",
        "SIGN",
        "Shown with the sums of money on a page or in a workbook, like € or CHF. A model keeps it.",
        _SCORING,
        control=Control("type", "Currency"),
    ),
    Option(
        "terms",
        "KIND",
        "The words: plain, clinical (sensitivity) or credit (bad rate).",
        _FULL_REPORT,
        default="plain",
        choices=("plain", "clinical", "credit"),
    ),
    _switch("no_rows", "Leave the sample of scored rows out of the page.", _FULL_REPORT),
    _switch("show_features", "Show those rows' other columns on the page.", _FULL_REPORT),
]

# `ReadOptions` checks how a file is read, since the app and the endpoint make one too.
_FILES = [
    Option("memory", "SIZE", "Keep the whole process under this, like 2GB.", _EVALUATE),
    Option(
        "sheet", "NAME", "The sheet of a workbook.", _READING, control=Control("choose", "Sheet")
    ),
    Option("reference_sheet", "NAME", "The reference's sheet, if it is another.", _CHECK),
    Option("earlier_sheet", "NAME", "The earlier rows' sheet, if it is another.", ("retrain",)),
    Option(
        "join_sheet", "NAME", "The traits' sheet, in their table or else in ORDERS.", _SNAPSHOTS
    ),
    Option(
        "delimiter",
        "C",
        "What parts the fields, such as ';' or tab.",
        _READING,
        control=Control("choose", "Separator"),
    ),
    Option(
        "decimal",
        "C",
        "The decimal mark: '.' or ','. With ',' a CSV file is also written as German Excel "
        "opens it, with decimal commas and semicolons.",
        _READING,
        control=Control("choose", "Decimal mark"),
    ),
    Option(
        "dates",
        "ORDER",
        "day-first or month-first, for dates such as 01/02/2024.",
        _READING,
        control=Control("choose", "Dates"),
    ),
    Option(
        "encoding", "NAME", "Like utf-8 or cp1252.", _READING, control=Control("choose", "Encoding")
    ),
    _switch(
        "no_header",
        "The first row is data; columns are column1, column2, ...",
        _READING,
        control=Control("tick", "The first row is data"),
    ),
    Option(
        "hidden",
        "skip|include",
        "For rows that a workbook hides or filters out.",
        _READING,
        control=Control("choose", "Hidden rows"),
    ),
]


def _of_second_table(role: str, whose: str, verbs: tuple[str, ...]) -> list[Option]:
    return [
        Option(f"{role}_table", "NAME", f"The table with {whose}.", verbs),
        Option(f"{role}_query", "SQL", f"A SELECT that gives {whose}.", verbs),
    ]


_DATABASES = [
    Option(
        "table",
        "NAME",
        "The table or view to read, in a SQLite or DuckDB file or at an address.",
        (*_READING, "export"),
        control=Control("choose", "Table"),
        per_verb={
            "export": {
                "help": "The table or view that the SQL is to score, like sales.customers.",
                "required": True,
                "everyday": True,
            }
        },
    ),
    Option("query", "SQL", "A SELECT to read instead.", _READING, control=Control("type", "Query")),
    *_of_second_table("test", "the test rows", _TRAIN),
    *_of_second_table("outcomes", "the outcomes", ("evaluate", "check")),
    *_of_second_table("reference", "the earlier rows", _CHECK),
    *_of_second_table("earlier", "the earlier rows", ("retrain",)),
    *_of_second_table("join", "the traits", _SNAPSHOTS),
    Option(
        "dialect",
        "NAME",
        "sqlite, duckdb, postgres, tsql (SQL Server), mysql, snowflake or bigquery.",
        _EXPORT,
        choices=("sqlite", "duckdb", "postgres", "tsql", "mysql", "snowflake", "bigquery"),
        required=True,
        everyday=True,
    ),
]

_SERVING = [
    Option("dir", "FOLDER", "Where runs are kept. Default: your data folder.", ("app",), type=Path),
    Option(
        "host", "H", "Any other needs a token in OUTROLL_TOKEN.", ("serve",), default="127.0.0.1"
    ),
    Option(
        "port",
        "N",
        "0 takes any free one.",
        ("serve", "app"),
        type=int,
        default=8000,
        per_verb={
            "app": {"default": None, "help": "0 takes a free one. Default: 8316, if it is free."}
        },
    ),
    _switch("no_browser", "Print the link, but do not open it.", ("app",)),
]

_GROUPS = {
    "Rows": _ROWS,
    "Orders": _ORDERS,
    "Learning": _LEARNING,
    "Hold-out": _HOLDING_OUT,
    "The list": _LISTING,
    "Deciding": _DECIDING,
    "Methods": _METHODS,
    "Output": _OUTPUT,
    "Input files": _FILES,
    "Databases": _DATABASES,
    "Serving": _SERVING,
}
# What `retrain` takes of the other verbs' options, and how they differ there.
_ITS_OWN = {"default": None}
_RETRAINING: dict[str, dict[str, Any]] = {
    "label": {"help": "The outcomes' column, if it has another heading now.", "everyday": False},
    "save": {
        "help": "Where the challenger goes if it wins. A model that is there stays beside it."
    },
    "require": {"help": "Exit 1 unless this is the verdict: replace or keep.", "everyday": True},
    "anyway": {
        "help": "Replace the model even where the new rows look broken.",
        "group": "Deciding",
    },
    "keep": {"help": "A further column to learn from."},
    "learner": {"help": "Try this learner, and not those that the model was chosen from."},
    "threshold": {"help": "The challenger's, as in train. Default: the model's own rule."},
    **dict.fromkeys(("effort", "confidence", "seed"), _ITS_OWN),
    **{name: {} for name in ("id", "missing", "drop_missing", "weight", "cluster", "ignore")},
    **{name: {} for name in ("category", "calibrate", "split_by", "random_split", "gap")},
    **{name: {} for name in ("earns", "costs", "value", "customers", "prevalence")},
    **{name: {} for name in ("json", "full", "overwrite", "table", "query")},
    **{one.name: {} for one in _FILES if "train" in one.verbs},
}


def _declared(option: Option, group: str) -> Option:
    if (changes := _RETRAINING.get(option.name)) is None:
        return replace(option, group=group)
    per_verb = {**option.per_verb, "retrain": changes}
    return replace(option, group=group, verbs=(*option.verbs, "retrain"), per_verb=per_verb)


OPTIONS = {one.name: _declared(one, name) for name, group in _GROUPS.items() for one in group}


@cache
def options_of(verb: str) -> dict[str, Option]:
    """As that verb takes them, by their keywords in Python."""
    options = (one.for_verb(verb) for one in OPTIONS.values() if verb in one.verbs)
    return {one.keyword: one for one in options}
