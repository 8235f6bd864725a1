"""What a draft's drop-down lists offer: pairs of a value and the words for it."""

from typing import NamedTuple

from outroll.app.controls import CHOICES
from outroll.app.runs.commands import FOLDS
from outroll.app.runs.run import Run
from outroll.app.work.preview import Preview
from outroll.app.work.setup import Setup
from outroll.messages.numbers import amount
from outroll.model.call_list.workbook.answers import outcome_heading
from outroll.tables.labels.treatment import MOST_ARMS
from outroll.tables.names import matching

Pairs = list[tuple[str, str]]

_CHOOSE, _NONE = ("", "Choose…"), ("", "None")


class Options(NamedTuple):
    labels: Pairs
    positives: Pairs
    negatives: Pairs
    hold_outs: Pairs
    columns: Pairs
    numbers: Pairs
    treatments: Pairs
    arms: Pairs
    outcomes: Pairs
    ids: Pairs
    dates: Pairs
    grades: Pairs
    references: Pairs


def options_for(setup: Setup, preview: Preview, parent: Run | None) -> Options:
    settings, sheets, part = setup.settings, setup.sheets, setup.part

    def names(*kinds: str) -> Pairs:
        return [
            (n, n) for n, column in preview.columns.items() if column.kind in kinds or not kinds
        ]

    def counted(name: str | None) -> Pairs:
        answers = preview.columns[name].answers if name else {}
        return [(answer, f"{answer} ({amount(rows)})") for answer, rows in answers.items()]

    answers = counted(settings.label)
    others = [words for answer, words in answers if answer != settings.positive]
    is_one = len(others) == 1 and len(answers) == 2
    few = [(n, n) for n, column in preview.columns.items() if 0 < column.distinct <= MOST_ARMS]
    hold_outs = [
        ("", "Let outroll choose"),
        ("random", CHOICES["random_split"][True]),
        ("0.2", "20% of the rows, as outroll chooses"),
        ("0.5", "50% of the rows, as outroll chooses"),
        ("folds", f"Each row in turn ({FOLDS} folds), for a small table"),
        *((f"{part}:{s}", f"The {part} {s}") for s in sheets if s != getattr(settings, part)),
        *((f"latest:{n}", f"The latest 30% by {n}") for n, _ in names("date") + names("number")),
    ]
    return Options(
        labels=[_CHOOSE] * (not settings.label) + names(),
        positives=[_CHOOSE] * (not settings.positive) + answers,
        negatives=[
            ("", others[0] if is_one else "The other answer"),
            ("rest", CHOICES["negative"]["rest"]),
            ("blank", CHOICES["negative"]["blank"] + ", too" * (len(answers) > 1)),
        ],
        hold_outs=hold_outs,
        columns=[_NONE, *names()],
        numbers=[_NONE, *names("number")],
        treatments=[_NONE, *(pair for pair in few if pair[0] != settings.label)],
        arms=[_CHOOSE] * (not settings.treated) + counted(settings.treatment),
        outcomes=_outcomes(list(preview.columns), parent) if parent else [],
        ids=[_CHOOSE] * (not settings.id) + names(),
        dates=[_CHOOSE] * (not settings.date) + (names("date") or names()),
        grades=[_NONE, *(pair for pair in names() if pair[0] != settings.label)],
        references=[_NONE, *((name, name) for name in settings.scores or ())],
    )


def _outcomes(columns: list[str], model: Run) -> Pairs:
    """The first is the model's own label, whether the table has it or not."""
    assert model.summary is not None
    label = model.judged_with["label"]
    own = label if matching(label, columns) else "None: the outcomes are not in yet"
    own = next(iter(matching(outcome_heading(label), columns)), own)  # of a call list
    known = [label, own, *model.summary["columns"]]
    return [("", own), *((name, name) for name in columns if not matching(name, known))]
