"""Columns of predicted classes, and where the scores lie beside them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.labels import NO_WORDS, YES_WORDS, Classes
from outroll.tables.labels.rules import BLANK
from outroll.tables.names import name_key
from outroll.tables.scores.cells import read_cells
from outroll.tables.table import Table

# Beside the plain words: Azure ML, SAS, SPSS Modeler, JMP and PyCaret 2.
_NAME = re.compile(
    r"predict(?!or)|(?<![a-z])y?pred(s|label|class)?(?![a-z])|y_?hat|vorhersage|scored labels?"
    r"|^_into_$|^em_classification$|^\$[a-z]+\d*-|^most likely|^label$"
)


class Span(NamedTuple):
    """Of no scores at all, `low` is infinity and `high` its negative."""

    low: float
    high: float

    @staticmethod
    def of(scores: NDArray[np.float64]) -> "Span":
        known = scores[np.isfinite(scores)]
        return Span(float(known.min(initial=np.inf)), float(known.max(initial=-np.inf)))

    @staticmethod
    def join(spans: Iterable["Span"]) -> "Span":
        return Span.of(np.array(list(spans), float))

    @property
    def is_empty(self) -> bool:
        return self.low > self.high


class Spans(NamedTuple):
    """Of all scores, and of those where the positive and the negative class are predicted."""

    whole: Span
    yes: Span
    no: Span

    @staticmethod
    def of(scores: NDArray[np.float64], sides: NDArray[np.float64]) -> "Spans":
        return Spans(Span.of(scores), Span.of(scores[sides == 1]), Span.of(scores[sides == 0]))


@dataclass(frozen=True)
class Pairing:
    """A score's column, and that of the predicted class if there is one to go by."""

    score: str
    predicted: str | None
    classes: Classes

    @property
    def columns(self) -> list[str]:
        return [self.score] if self.predicted is None else [self.score, self.predicted]

    @property
    def fields(self) -> dict[str, Any]:
        """What the messages on a confidence say of it."""
        positive, negative = self.classes
        # A column of this name says which class it is of.
        renamed = {"name": positive, "probability_column": f"probability({positive})"}
        columns = {"column": self.score, "predicted_column": self.predicted}
        otherwise = Message("if-no-confidence", **renamed)
        return {**columns, **renamed, "negative_name": negative, "otherwise": otherwise}

    def join(self, parts: list[Spans]) -> Spans:
        return Spans(*(Span.join(part[place] for part in parts) for place in range(3)))

    def measure(self, table: Table) -> Spans:
        scores = read_cells(table, self.score).scores
        sides = np.full(len(scores), np.nan) if self.predicted is None else self.sides(table)
        return Spans.of(scores, sides)

    def sides(self, table: Table) -> NDArray[np.float64]:
        assert self.predicted is not None
        if (sides := predicted_sides(table, self.predicted, self.classes)) is None:
            raise InputError("unclear-confidence.other-values", names=self.classes, **self.fields)
        return sides


def is_named_like_predictions(column: str, label: str) -> bool:
    """A namesake of the label, as `outcomes` leaves behind, may as well be an earlier outcome."""
    key, label = name_key(column), name_key(label)
    return key != label and (key == f"i_{label}" or _NAME.search(key) is not None)


def predicted_sides(table: Table, column: str, classes: Classes) -> NDArray[np.float64] | None:
    """1 where the column has the positive class, 0 where the negative, NaN where it is blank.

    None if it holds anything else.
    """
    return table.typed_categories(column).as_numbers(_sides(classes))


def _sides(classes: Classes) -> dict[str, int]:
    """Beside the labels yes and no, a model may well write 1 and 0."""
    yes, no = map(category_key, classes)
    sides = {}
    if yes in YES_WORDS and no in {*NO_WORDS, BLANK}:
        sides = dict.fromkeys(YES_WORDS, 1) | dict.fromkeys(NO_WORDS, 0)
    elif yes in NO_WORDS and no in YES_WORDS:
        sides = dict.fromkeys(YES_WORDS, 0) | dict.fromkeys(NO_WORDS, 1)
    return sides | {yes: 1, no: 0}
