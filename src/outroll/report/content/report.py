"""An evaluation, and how its names and numbers are to be spelled."""

from dataclasses import dataclass
from typing import ClassVar

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.comparisons import Comparison
from outroll.messages.numbers import ends, money_text, number, span, stated_percentage
from outroll.messages.terms import Terms
from outroll.stats.intervals.estimate import Estimate

FEW_PAIRS = 6


@dataclass(frozen=True)
class Report:
    """As the terminal spells them. The page's `View` changes what it spells differently."""

    evaluation: Assessment
    digits: ClassVar[int] = 4
    most_pairs: ClassVar[int] = FEW_PAIRS
    has_long_titles: ClassVar[bool] = False

    @property
    def terms(self) -> Terms:
        return self.evaluation.best._terms

    @property
    def interval(self) -> str:
        """The heading of a column of intervals."""
        return f"{stated_percentage(self.evaluation.confidence)} interval"

    def name(self, model: str) -> str:
        return model

    def money(self, value: float | None, signed: bool = False) -> str:
        return money_text(value, signed)

    def figure(self, figure: Estimate) -> tuple[str, str]:
        """The cells of its value and of its interval."""
        return number(figure.value, self.digits), ends(figure)

    def money_figure(self, figure: Estimate) -> tuple[str, str]:
        return self.money(figure.value), span(figure, self.money)

    def pairs(self, most: int) -> list[Comparison]:
        """All of them, or past that many only those with the best model."""
        best, every = self.evaluation.best.name, self.evaluation.comparisons
        return [pair for pair in every if len(every) <= most or best in (pair.a, pair.b)]
