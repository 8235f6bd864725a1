"""What an evaluation asks of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from outroll.core.fold import Plan, Summary
from outroll.core.placements import PairSums
from outroll.core.tally import Array, Tally
from outroll.errors import InputError

MISTAKES_SHOWN = 10
SAMPLE_SHOWN = 30


@dataclass(frozen=True)
class Census:
    """The amounts of all rows as (channel, class), and each model's lowest and highest score."""

    totals: Array
    ranges: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Example:
    """One scored row. `reason` is "lowest positive", "highest negative" or "sample"."""

    reason: str
    id: str
    is_positive: bool
    score: float
    features: dict[str, str | None] = field(default_factory=dict)


class Engine(ABC):
    name: str
    census: Census

    @abstractmethod
    def summarise(self, model: str, plan: Plan) -> Summary:
        """Fold all rows by one model's scores."""

    @abstractmethod
    def split_at(self, model: str, threshold: float) -> Array:
        """The amounts at or above a threshold and below it, as (channel, class, 2).

        This and `examples` may be called long after the evaluation was made.
        """

    @abstractmethod
    def pair_sums(self, aucs: Sequence[float], thresholds: Sequence[float] | None) -> PairSums:
        """Compare all models row by row; the arguments follow the order of `census.ranges`."""

    @abstractmethod
    def groups(self) -> "dict[str, Engine]":
        """An engine for each group that has rows, in the order of display. None asked for: {}."""

    @abstractmethod
    def examples(self, model: str, features: bool) -> list[Example]:
        """The most confident mistakes, earliest row first among ties, and evenly spaced rows."""

    def whole_tally(self, model: str) -> Tally:
        raise InputError(
            f"A curve through every score needs the rows in memory, and these are in {self.name}. "
            "Leave out every_score: the default curves pass through thousands of exact points."
        )
