"""The controls that set options, for the forms, the questions and the app's voice alike."""

from typing import Any

from outroll.api.options import OPTIONS
from outroll.messages.message import Message

CONTROLS = {name: option.control for name, option in OPTIONS.items() if option.control}
LABELS = {name: control.label for name, control in CONTROLS.items()}
# The four counts of a matrix.
COUNTS = {"tp": "Found", "fn": "Missed", "fp": "False alarms", "tn": "Rightly left"}

# The drop-down lists that are the same for every table: each value, and the words for it.
CHOICES: dict[str, dict[Any, str]] = {
    "decimal": {"": "Automatic", ".": "A point: 1,234.56", ",": "A comma: 1.234,56"},
    "dates": {
        "": "Automatic",
        "day-first": "Day first: 31/12/2024",
        "month-first": "Month first: 12/31/2024",
    },
    "delimiter": {
        "": "Automatic",
        "comma": "Comma",
        "semicolon": "Semicolon",
        "tab": "Tab",
        "pipe": "Bar: |",
        "space": "Space",
    },
    "encoding": {
        "": "Automatic",
        "utf-8": "UTF-8",
        "cp1252": "Western European",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "shift-jis": "Japanese",
        "gb18030": "Chinese",
        "utf-16-le": "UTF-16",
    },
    "hidden": {"": "Ask me", "skip": "Leave them out", "include": "Read them too"},
    "dialect": {
        "sqlite": "SQLite",
        "duckdb": "DuckDB",
        "postgres": "PostgreSQL",
        "tsql": "SQL Server (untried)",
        "mysql": "MySQL (untried)",
        "snowflake": "Snowflake (untried)",
        "bigquery": "BigQuery (untried)",
    },
    "negative": {"rest": "Every other answer", "blank": "An empty cell"},
    "random_split": {True: "At random: the rows are independent"},
    "effort": {"quick": "Quick", "": "Normal", "high": "High: several times as long"},
    "threshold": {
        "": "The most profit, or without money the usual one",
        "profit": "The most profit",
        "f1": "Balance finds and false alarms (F1)",
        "youden": "Part the two answers best (Youden)",
        "top=10%": "Flag the top 10%",
        "recall>=0.9": "Find at least 90%",
        "0.5": "More likely than not (0.5)",
    },
}
_CHOSEN_BY_BUTTON = ("decimal", "dates", "encoding", "hidden")
# What has been tried by the time that there is a question.
_TRIED = ("", "utf-8")


def buttons_for(message: Message) -> dict[str, str]:
    """A button for each of its remedies that says how to read the file."""
    choices = {}
    for option, value in message.remedies:
        if option in _CHOSEN_BY_BUTTON:
            for name, words in CHOICES[option].items():
                if name not in _TRIED and value in (..., name):
                    choices[f"{option}={name}"] = words
        elif option == "no_header":
            choices["no_header=yes"] = LABELS[option]
        elif option == "missing" and value is not ... and ";" not in str(value):
            choices[f"also_missing={value}"] = f"“{value}” means empty"
    return choices
