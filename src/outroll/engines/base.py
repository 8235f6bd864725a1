"""What an evaluation asks of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from outroll.engines.passes.examples import Example
from outroll.engines.passes.grade_sums import GradeSums
from outroll.stats.intervals.clusters import ClusteredScores
from outroll.stats.money.expected_value import RowSum
from outroll.stats.tally.entries import Entries
from outroll.stats.tally.placements import PairSums
from outroll.stats.tally.reduction import Plan, Summary
from outroll.stats.tally.tally import Amounts, Array, Tally, added


@dataclass(frozen=True)
class Census:
    """Some rows: their number, each class's amounts, and each model's lowest and highest score."""

    rows: int
    totals: Amounts
    spans: dict[str, tuple[float, float]]

    @staticmethod
    def of(entries: Entries, scores: Mapping[str, Array]) -> "Census":
        spans = {model: (float(own.min()), float(own.max())) for model, own in scores.items()}
        return Census(len(entries), entries.totals(), spans)

    @staticmethod
    def join(parts: Sequence["Census"]) -> "Census":
        spans = {
            model: (min(p.spans[model][0] for p in parts), max(p.spans[model][1] for p in parts))
            for model in parts[0].spans
        }
        return Census(sum(p.rows for p in parts), added([p.totals for p in parts]), spans)


class Archive(Protocol):
    """What results keep of one model's scores, for later questions. It can be pickled."""

    def split_at(self, threshold: float) -> Amounts:
        """The amounts at or above a threshold and below it, as (class, 2)."""

    def whole_tally(self) -> Tally: ...


class Engine(ABC):
    """It serves while an evaluation is made. Nothing that it returns holds the caller's data."""

    name: str
    census: Census

    @abstractmethod
    def summarise(self, model: str, plan: Plan) -> Summary:
        """Reduce all rows by one model's scores."""

    @abstractmethod
    def pair_sums(self, aucs: Sequence[float], thresholds: Sequence[float]) -> PairSums:
        """Compare all models row by row, in the order of `census.spans`; at thresholds if any."""

    @abstractmethod
    def total(self, model: str, of: RowSum) -> Amounts:
        """Add up a function of the rows and one model's scores, taken in any parts."""

    @abstractmethod
    def groups(self) -> "dict[str, Engine]":
        """An engine for each group that has rows, in the order of display. None asked for: {}."""

    @abstractmethod
    def grade_sums(self) -> GradeSums | None:
        """None where the rows have no grades."""

    @abstractmethod
    def archive(self, model: str) -> Archive: ...

    @abstractmethod
    def examples(self) -> Callable[[str, bool], list[Example]]:
        """A lasting way to a model's example rows, with their other columns or without."""

    def clustered(self, model: str) -> ClusteredScores | None:
        """None where the rows are independent."""
        return None
