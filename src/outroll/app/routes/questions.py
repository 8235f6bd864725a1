"""Doubts about a table, as questions whose answers are buttons."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from outroll.app.routes.options import HIDDEN_ROWS
from outroll.app.voice import QUOTED, flags_in, reworded
from outroll.app.work.preview import Preview
from outroll.app.work.setup import Setup
from outroll.evaluation.trained.summary import Design, DesignKind
from outroll.messages.text import quoted

_MOST_QUESTIONS = 6
ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "shift-jis": "Japanese",
    "gb18030": "Chinese",
    "utf-16-le": "UTF-16",
}


class Question(NamedTuple):
    text: str
    # For each answer that `Settings.answered` takes, the words on its button.
    choices: dict[str, str]
    # Whether the run would be refused as things stand.
    is_blocking: bool = False


def questions_of(setup: Setup) -> list[Question]:
    return list(_questions(setup))[:_MOST_QUESTIONS]


def _questions(setup: Setup) -> Iterator[Question]:
    settings, preview = setup.settings, setup.preview
    if setup.problem:
        yield Question(reworded(setup.problem), dict(_choices(setup.problem)), True)
    if preview is None:
        return
    # It is None for a list or a check, where the model knows how its columns are written.
    trains, unused = settings.has_scores is False, {*settings.ignore, *settings.category}
    for name, column in preview.columns.items():
        if column.problem and (name not in unused if trains else name in (settings.scores or ())):
            choices = dict(_choices(column.problem))
            choices |= {f"ignore={name}": "Leave the column out"} if trains else {}
            if choices:
                yield Question(reworded(column.problem), choices, True)
    if setup.marks.design_problem:
        yield Question(reworded(setup.marks.design_problem), {}, True)
    if (design := setup.marks.design) and design.in_doubt and design.column:
        yield _about_design(design, design.column, preview)
    for name, evidence in setup.marks.leaks.items():
        if name not in settings.keep:
            text = f"{evidence} It is unticked: if it is known only once the outcome is, the model "
            choices = {f"keep={name}": "It is known beforehand: learn from it"}
            yield Question(f"{text}would cheat.", choices)
    for name, evidence in setup.marks.missing_codes.items():
        if name not in (*settings.keep, *settings.ignore):
            yield Question(evidence, {f"keep={name}": "It is a true value"})
    for finding in (*preview.findings, *setup.marks.findings):
        if choices := dict(_choices(finding.message)):
            yield Question(reworded(finding.message), choices)


def _about_design(design: Design, column: str, preview: Preview) -> Question:
    if design.kind is DesignKind.CLUSTER:
        text = f"Are rows with the same {quoted(column)} one customer?"
        choices = {
            f"cluster={column}": "Yes, one customer",
            f"keep={column}": "No, different customers share it",
        }
    else:
        text = f"Does {quoted(column)} say when each row happened?"
        # Only outroll's own choice does without a time in every row.
        yes = {f"hold_out=latest:{column}": "Yes, hold out the latest rows"}
        choices = {} if preview.columns[column].gaps else yes
        choices[f"keep={column}"] = "No, it describes the customer"
    meanwhile = design.reason[0].lower() + design.reason[1:]
    return Question(f"{text} Unless you say otherwise, {meanwhile}", choices)


def _choices(message: str) -> Iterator[tuple[str, str]]:
    flags = flags_in(message)
    if "--decimal" in flags:
        yield "decimal=.", "A point: 1,234.56"
        yield "decimal=,", "A comma: 1.234,56"
    if "--dates" in flags:
        yield "dates=day-first", "Day first: 31/12/2024"
        yield "dates=month-first", "Month first: 12/31/2024"
    if "--no-header" in flags:
        yield "no_header=yes", "The first row is data"
    if "--encoding" in flags:
        yield from ((f"encoding={name}", words) for name, words in ENCODINGS.items())
    if "--hidden" in flags:
        offered = (name for name in HIDDEN_ROWS if f"--hidden {name}" in message)
        yield from ((f"hidden={name}", HIDDEN_ROWS[name]) for name in offered)
    if "--missing" in flags:
        for value in _missing_values(message):
            yield f"missing={value}", f"“{value}” means empty"


def _missing_values(message: str) -> list[str]:
    """Those that the message proposes, or else the stray value that it quotes after the column."""
    proposed = re.findall(r"--missing (?:'([^']*)'|(\S+?)(?=[.:]?(?:\s|$)))", message)
    values = [in_quotes or bare for in_quotes, bare in proposed]
    values = values or [ast.literal_eval(text) for text in QUOTED.findall(message)[1:2]]
    return [value for value in values if ";" not in value and "..." not in value]
