"""What a draft's drop-down lists offer: pairs of a value and the words for it."""

from collections.abc import Iterable
from typing import NamedTuple

from outroll.app.controls import CHOICES
from outroll.app.runs.commands import FOLDS
from outroll.app.runs.settings import Settings
from outroll.app.work.preview import Preview
from outroll.messages.numbers import amount

Pairs = list[tuple[str, str]]

_CHOOSE, _NONE = ("", "Choose…"), ("", "None")


class Options(NamedTuple):
    labels: Pairs
    positives: Pairs
    negatives: Pairs
    hold_outs: Pairs
    columns: Pairs
    numbers: Pairs


def options_for(settings: Settings, preview: Preview, sheets: Iterable[str]) -> Options:
    def names(*kinds: str) -> Pairs:
        return [
            (n, n) for n, column in preview.columns.items() if column.kind in kinds or not kinds
        ]

    answers = preview.columns[settings.label].answers if settings.label else {}
    counted = {answer: f"{answer} ({amount(rows)})" for answer, rows in answers.items()}
    others = [words for answer, words in counted.items() if answer != settings.positive]
    is_one = len(others) == 1 and len(answers) == 2
    hold_outs = [
        ("", "Let outroll choose"),
        ("random", CHOICES["random_split"][True]),
        ("0.2", "20% of the rows, as outroll chooses"),
        ("0.5", "50% of the rows, as outroll chooses"),
        ("folds", f"Each row in turn ({FOLDS} folds), for a small table"),
        *((f"sheet:{s}", f"The sheet {s}") for s in sheets if s != settings.sheet),
        *((f"latest:{n}", f"The latest 30% by {n}") for n, _ in names("date") + names("number")),
    ]
    return Options(
        labels=[_CHOOSE] * (not settings.label) + names(),
        positives=[_CHOOSE] * (not settings.positive) + list(counted.items()),
        negatives=[
            ("", others[0] if is_one else "The other answer"),
            ("rest", CHOICES["negative"]["rest"]),
            ("blank", CHOICES["negative"]["blank"] + ", too" * (len(answers) > 1)),
        ],
        hold_outs=hold_outs,
        columns=[_NONE, *names()],
        numbers=[_NONE, *names("number")],
    )
