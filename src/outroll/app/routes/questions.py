"""Doubts about a table, as questions whose answers are buttons."""

from collections.abc import Iterator
from typing import NamedTuple

from outroll.app.controls import LABELS, buttons_for
from outroll.app.runs.settings import Settings
from outroll.app.work.preview import Preview
from outroll.app.work.setup import Setup
from outroll.evaluation.trained.summary import Design, DesignKind
from outroll.messages.message import Message

_MOST_QUESTIONS = 6


class Question(NamedTuple):
    text: Message | str
    # For each answer that `Settings.answered` takes, the words on its button.
    choices: dict[str, str]
    # Whether the run would be refused as things stand.
    is_blocking: bool = False


def questions_of(setup: Setup) -> list[Question]:
    return list(_questions(setup))[:_MOST_QUESTIONS]


def _questions(setup: Setup) -> Iterator[Question]:
    settings, preview, marks = setup.settings, setup.preview, setup.marks
    if setup.problem:
        yield Question(setup.problem, buttons_for(setup.problem), True)
    if preview is None:
        return
    if setup.outlook and setup.outlook.problem:
        yield Question(setup.outlook.problem, buttons_for(setup.outlook.problem), True)
    # It is None for a list or a check, where the model knows how its columns are written.
    trains, unused = settings.has_scores is False, {*settings.ignore, *settings.category}
    for name, column in preview.columns.items():
        is_used = name not in unused if trains else name in (settings.scores or ())
        if column.problem and (is_used or (setup.outlook and not setup.outlook.problem)):
            choices = buttons_for(column.problem)
            choices |= {f"ignore={name}": "Leave the column out"} if trains else {}
            if choices:
                yield Question(column.problem, choices, is_used)
    for name, auc in setup.backwards.items():
        yield _about_direction(name, auc, settings)
    for name in marks.control_groups:
        is_settled = name in settings.keep or (trains and name in settings.ignore)
        if not (is_settled or settings.treatment):
            choices = {
                f"treatment={name}": "Yes, judge by what the contact changed",
                f"keep={name}": "No, it describes the customer",
            }
            yield Question(Message("question.control-group", column=name), choices)
    if marks.design_problem:
        yield Question(marks.design_problem, {}, True)
    if (design := marks.design) and design.in_doubt and design.column:
        yield _about_design(design, design.column, preview)
    for name, evidence in marks.leaks.items():
        if name not in settings.keep:
            choices = {f"keep={name}": "It is known beforehand: learn from it"}
            yield Question(Message("question.leak", evidence=evidence), choices)
    for name, finding in marks.missing_codes.items():
        if name not in (*settings.keep, *settings.ignore):
            evidence = Message("question.missing-code", **finding.fields)
            yield Question(evidence, {f"keep={name}": "It is a true value"})
    for finding in (*preview.findings, *marks.findings):
        if choices := buttons_for(finding):
            yield Question(finding, choices)


def _about_direction(score: str, auc: float, settings: Settings) -> Question:
    is_lower = score in settings.lower
    turn, words = ("not_lower", "Higher means yes") if is_lower else ("lower", LABELS["lower"])
    facts = {"column": score, "is_lower": is_lower, "name": settings.positive, "reversed_auc": auc}
    choices = {f"{turn}={score}": words, f"as_it_is={score}": "No, judge it as it is"}
    return Question(Message("question.direction", **facts), choices, True)


def _about_design(design: Design, column: str, preview: Preview) -> Question:
    if design.kind is DesignKind.CLUSTER:
        key = "question.one-customer"
        choices = {
            f"cluster={column}": "Yes, one customer",
            f"keep={column}": "No, different customers share it",
        }
    else:
        key = "question.when"
        # Only outroll's own choice does without a time in every row.
        yes = {f"hold_out=latest:{column}": "Yes, hold out the latest rows"}
        choices = {} if preview.columns[column].gaps else yes
        choices[f"keep={column}"] = "No, it describes the customer"
    return Question(Message(key, column=column, reason_word=design.reason), choices)
