"""What is known of a table when its score columns are chosen, and a column once it is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import LabelRule
from outroll.tables.limits import HEAD_ROWS
from outroll.tables.names import name_key
from outroll.tables.scores.cells import ColumnScores, read_cells
from outroll.tables.scores.levels import Levels
from outroll.tables.scores.predictions import Pairing, Spans
from outroll.tables.table import Table


class Question(Protocol):
    """Something to measure on each batch of an input, and to join."""

    @property
    def columns(self) -> list[str]: ...

    def measure(self, table: Table) -> Any: ...

    def join(self, parts: list[Any]) -> Any: ...


class NeedsAllRows(Exception):
    """The first rows do not tell what a score means. Ask again with this question's answer."""

    def __init__(self, question: Question) -> None:
        self.question = question


def are_probabilities(values: NDArray[np.float64]) -> bool:
    values = values[np.isfinite(values)]
    return bool(((values >= 0) & (values <= 1)).all() and ((values > 0) & (values < 1)).any())


@dataclass(frozen=True)
class Layout:
    table: Table
    label: str
    rule: LabelRule
    # Each row's class as 1, 0 or NaN. It is seldom needed.
    truth: Callable[[], NDArray[np.float64]]
    # False where the label is in another table.
    has_label: bool = True
    # Where `table` is only the first rows: what has been measured on all of them.
    measured: Mapping[Question, Any] | None = None
    # The number that the user gave as `threshold`, if any.
    threshold: float | None = None

    @property
    def classes(self) -> Classes:
        return self.rule.classes

    @cached_property
    def head(self) -> Table:
        return self.table.take(np.arange(min(len(self.table), HEAD_ROWS)))

    @property
    def beside_label(self) -> list[str]:
        return [c for c in self.table.columns if c != self.label or not self.has_label]

    def column_named(self, *names: str) -> str | None:
        return next((column for column in self.beside_label if name_key(column) in names), None)

    def sample(self, column: str) -> NDArray[np.float64]:
        values = self.table.glance(column)
        return values[np.isfinite(values)]

    def could_be_probabilities(self, column: str) -> bool:
        return are_probabilities(self.sample(column))

    def spans(self, pairing: Pairing) -> Spans:
        spans: Spans = self.of_all_rows(pairing)
        return spans

    def of_all_rows(self, question: Question) -> Any:
        if self.measured is None:
            return question.measure(self.table)
        if question not in self.measured:
            raise NeedsAllRows(question)
        return self.measured[question]


@dataclass(frozen=True)
class ScoreColumn:
    name: str
    levels: Levels | None = None
    # Where the score is the confidence in a predicted class, and what stands for certainty.
    pairing: Pairing | None = None
    certain: float = 1
    # Where each cell is a vector, which of its two elements is the score.
    element: int | None = None
    # 100 where the scores are probabilities in percent.
    divisor: int = 1

    @property
    def columns(self) -> list[str]:
        return [self.name] if self.pairing is None else self.pairing.columns

    def read(self, table: Table) -> ColumnScores:
        """Scores for the positive class."""
        if self.levels is not None:
            return ColumnScores.plain(self.levels.ranks(table, self.name))
        if self.element is not None:
            return ColumnScores.plain(table.elements(self.name, self.element))
        cells = read_cells(table, self.name, self.divisor)
        if self.pairing is None:
            return cells
        sides, scores = self.pairing.sides(table), cells.scores
        converted = np.select([sides == 1, sides == 0], [scores, self._complement(scores)], np.nan)
        return cells._replace(scores=converted)

    def _complement(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """1 − 0.7 is 0.3 here, so that rounded scores keep their ties and meet their thresholds."""
        exact = self.certain - scores
        return np.where(np.round(scores, 12) == scores, np.round(exact, 12), exact)
