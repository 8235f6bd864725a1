"""Probabilities whose heading says that they are in percent, per mille or basis points."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.tables.labels.rules import LabelRule
from outroll.tables.names import name_key
from outroll.tables.scores.cells import read_cells
from outroll.tables.scores.predictions import Span
from outroll.tables.table import Table

_UNITS = {
    100: r"%|\b(pct|perc|per ?cent(age)?|prozent)\b",
    1000: r"‰|\b(per ?mille?|promille)\b",
    10_000: r"‱|\b(bps|basis ?(points?|punkten?))\b|\b(pd|probability)\b.*\bbp\b",
}
_PROBABILITY = re.compile(
    r"\b(pd\d*|edf|prob|proba|chance|risk|mortality)\b|probabilit|likelihood|propens"
    r"|wahrscheinlich|risiko|default rate|ausfallrate|^p ?\(\w|^p default"
)
_SCORE = re.compile(r"scor|pred|confiden")
# A top 10%, a rank, a change, and two markers: PD-L1 and the area at risk.
_SOMETHING_ELSE = re.compile(
    r"\b\d\d? ?(%|pct|per ?cent|prozent)|\b(top|rank|change|relative|reduction|delta|diff)\b"
    r"|\bpd ?(l ?\d|-l? ?\d)|\bat risk"
)
# The least share of the positives that the numbers foresee as fractions, for them to be such.
_FITTING = 1 / 3


class Evidence(NamedTuple):
    """Of the scores that have a label and no % sign of their own."""

    span: Span
    total: float
    positives: int

    @staticmethod
    def of(scores: NDArray[np.float64], truth: NDArray[np.float64]) -> "Evidence":
        known = np.isfinite(scores + truth)
        return Evidence(Span.of(scores[known]), float(scores[known].sum()), int(truth[known].sum()))


@dataclass(frozen=True)
class Weighing:
    """Gathers a column's `Evidence` from the batches of a large input."""

    score: str
    label: str
    rule: LabelRule = field(compare=False)

    @property
    def columns(self) -> list[str]:
        return [self.score, self.label]

    def measure(self, table: Table) -> Evidence:
        truth = self.rule.mark(table, self.label).as_numbers()
        return Evidence.of(bare_scores(table, self.score), truth)

    @staticmethod
    def join(parts: list[Evidence]) -> Evidence:
        total, positives = sum(p.total for p in parts), sum(p.positives for p in parts)
        return Evidence(Span.join(part.span for part in parts), total, positives)


def bare_scores(table: Table, column: str) -> NDArray[np.float64]:
    return np.where(table.matches(column, "%"), np.nan, read_cells(table, column).scores)


@dataclass(frozen=True)
class Heading:
    name: str
    # What stands for certainty: 100 for percent.
    whole: int
    # A mere "score" from 0 to 100 is none, but one from 0 to 1 would be taken for it.
    names_a_probability: bool

    @staticmethod
    def with_unit(name: str, is_graded: bool) -> "Heading | None":
        """None also for a measurement in percent, such as "HbA1c (%)"."""
        words = re.sub(r"[_.]", " ", name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
        whole = next((whole for whole, unit in _UNITS.items() if re.search(unit, words)), None)
        if whole is None or _SOMETHING_ELSE.search(words):
            return None
        is_named = _PROBABILITY.search(words) is not None
        could_be = is_named or is_graded or _SCORE.search(words)
        return Heading(name, whole, is_named) if could_be else None

    def divisor(self, evidence: Evidence, is_weighted: bool) -> tuple[int, list[Finding]]:
        """Numbers up to 1 may be fractions all the same, as in Excel's percent cells.

        The two readings lie a hundredfold apart, so the number of positives tells which it is.
        """
        low, high = evidence.span
        if not 0 <= low <= high <= (self.whole if self.names_a_probability else 1) or not high:
            return 1, []
        share = evidence.positives / evidence.total
        unit = Message(f"probability-unit.{self.whole}")
        about: dict[str, Any] = {"column": self.name, "unit": unit, "whole": self.whole}
        if high > 1 or (share <= self.whole**-0.5 and not is_weighted):
            return self.whole, [Finding("score-unit", one=1 / self.whole, **about)]
        if share >= _FITTING and not is_weighted:
            return 1, [Finding("score-unit.fractions", **about)]
        raise InputError("unclear-unit", percent=20 / self.whole, **about)
