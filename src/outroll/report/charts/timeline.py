"""Where the marks of a chart over time lie, in percent of its width and height."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from outroll.evaluation.trained.summary import PeriodResult
from outroll.report.content.names import short_names
from outroll.report.content.wording import Tone
from outroll.stats.intervals.estimate import Estimate

_MOST_LABELS, _LONGEST_LABEL = 4, 13
# The narrowest chart holds about so many letters in a line.
_LETTERS = 34
_NOTHING = Estimate(None)


class Mark(NamedTuple):
    """A period's figure, and what was expected of it."""

    actual: Estimate
    expected: Estimate = _NOTHING
    tone: Tone | None = None
    about: str = ""


@dataclass(frozen=True)
class Timeline:
    title: str
    note: str
    names: list[str]
    marks: list[Mark]
    # A level to compare with, and its name.
    guide: tuple[float, str] | None
    spell: Callable[[float], str]
    ticks: list[float]

    def x(self, place: float) -> float:
        return round(100 * (place + 0.5) / len(self.marks), 2)

    def y(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return round(100 * (high - min(max(value, low), high)) / (high - low), 2)

    @property
    def labels(self) -> list[tuple[int, str]]:
        """Evenly spaced, and ending in the latest."""
        short = short_names(self.names, _LONGEST_LABEL)
        fitting = _LETTERS // (1 + max(map(len, short.values())))
        step = math.ceil(len(self.names) / min(fitting, _MOST_LABELS))
        return [(place, short[name]) for place, name in enumerate(self.names)][::-step][::-1]

    def hint(self, place: int) -> str:
        mark, words = self.marks[place], [self.names[place]]
        for word, figure in (mark.about, mark.actual), ("expected", mark.expected):
            if figure.value is not None:
                words.append(f"{word} {self.spell(figure.value)}".strip())
        return ", ".join(words)


def backtest_chart(periods: Sequence[PeriodResult]) -> Timeline:
    marks = [Mark(period.auc, about="AUC") for period in periods]
    return Timeline(
        "Period by period",
        "The AUC of a quick model that knew only the rows before each period, with its interval.",
        [period.start for period in periods],
        marks,
        (0.5, "no skill"),
        "{:.2f}".format,
        ticks_over([0.5, *values_of(marks)]),
    )


def values_of(marks: Sequence[Mark]) -> list[float]:
    figures = [figure for one in marks for figure in (one.actual, one.expected)]
    return [x for f in figures for x in (f.value, f.low, f.high) if x is not None]


def ticks_over(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    rough = max((high - low) / 4, 0.01 if low else 1e-6)
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return [place * step for place in range(first, last + 1)]
