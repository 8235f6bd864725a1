"""What a confusion matrix is worth, and how much of that is owed to the model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from outroll.frozen import Record
from outroll.stats.money.cell_values import CellValues
from outroll.stats.tally.earnings import ValuedMatrix
from outroll.stats.tally.metrics import Matrix, flagged_share


@dataclass(frozen=True)
class Pricing(Record, ABC):
    """Turns a matrix into money."""

    by_row: ClassVar[bool]
    # How many customers each judged case stands for.
    scale: float = field(default=1.0, kw_only=True, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {cell: getattr(self, cell) for cell in Matrix._fields}

    @property
    @abstractmethod
    def has_trade_off(self) -> bool:
        """Whether flagging may pay for some cases and cost for others."""

    @abstractmethod
    def bound(self, m: Matrix) -> float:
        """The average case earns or costs no more than this."""

    @abstractmethod
    def profit(self, m: Matrix) -> Any: ...

    @abstractmethod
    def everybody(self, m: Matrix) -> Any: ...

    @abstractmethod
    def nobody(self, m: Matrix) -> Any: ...

    @abstractmethod
    def leads(self, m: Matrix, limited: bool) -> list[Any]:
        """Profit over each policy that may be the baseline, with its rounding errors."""

    def baseline(self, m: Matrix, limited: bool) -> Any:
        """The best without a model; where the number flagged is `limited`, as many by dice."""
        if limited:
            return self.nobody(m) + flagged_share(m) * (self.everybody(m) - self.nobody(m))
        return np.maximum(self.everybody(m), self.nobody(m))

    def advantages(self, m: Matrix, limited: bool) -> list[Any]:
        """Profit over each policy that may be the baseline."""
        return [self.without_rounding(lead, m) for lead in self.leads(m, limited)]

    def without_rounding(self, amount: Any, m: Matrix) -> Any:
        """Rounding error in a sum over those cases must not pass for a lead."""
        return np.where(np.abs(amount) < 1e-13 * self.bound(m) * m.total, 0.0, amount)


@dataclass(frozen=True)
class Values(Pricing):
    """What one case in each cell of the matrix earns; a cost is negative."""

    tp: float = 0.0
    fp: float = 0.0
    fn: float = 0.0
    tn: float = 0.0
    by_row: ClassVar[bool] = False

    @property
    def has_trade_off(self) -> bool:
        return (self.tp - self.fn) * (self.fp - self.tn) < 0

    def bound(self, m: Matrix) -> float:
        return self.scale * max(map(abs, self.to_dict().values()))

    def profit(self, m: Matrix) -> Any:
        return self.scale * (self.tp * m.tp + self.fp * m.fp + self.fn * m.fn + self.tn * m.tn)

    def everybody(self, m: Matrix) -> Any:
        return self.scale * (self.tp * m.positives + self.fp * m.negatives)

    def nobody(self, m: Matrix) -> Any:
        return self.scale * (self.fn * m.positives + self.tn * m.negatives)

    def leads(self, m: Matrix, limited: bool) -> list[Any]:
        rivals = [self.baseline(m, True)] if limited else [self.everybody(m), self.nobody(m)]
        return [self.profit(m) - rival for rival in rivals]


@dataclass(frozen=True)
class RowValues(Pricing):
    """A cell whose value varies by row is None here. The matrix brings the sums."""

    tp: float | None
    fp: float | None
    fn: float | None
    tn: float | None
    by_row: ClassVar[bool] = True

    @property
    def has_trade_off(self) -> bool:
        return True

    def bound(self, m: Matrix) -> float:
        return self.scale * _valued(m).bound

    def profit(self, m: Matrix) -> Any:
        return self.scale * _valued(m).earned.total

    def everybody(self, m: Matrix) -> Any:
        earned, stakes = _valued(m).earned, _valued(m).stakes
        return self.scale * (earned.flagged + (earned.fn + stakes.fn) + (earned.tn + stakes.tn))

    def nobody(self, m: Matrix) -> Any:
        earned, stakes = _valued(m).earned, _valued(m).stakes
        unflagged = (earned.tp - stakes.tp) + (earned.fp - stakes.fp) + earned.fn + earned.tn
        return self.scale * unflagged

    def leads(self, m: Matrix, limited: bool) -> list[Any]:
        # From the stakes alone: the bootstrap does not draw them jointly with what is earned.
        stakes = _valued(m).stakes
        if limited:
            return [self.scale * (stakes.flagged - flagged_share(m) * stakes.total)]
        return [-self.scale * (stakes.fn + stakes.tn), self.scale * stakes.flagged]


def pricing_of(stated: CellValues) -> Values | RowValues:
    if stated.by_row:
        return RowValues(*(None if t.factor else t.constant for t in stated.terms.values()))
    return Values(*(term.constant for term in stated.terms.values()))


def _valued(m: Matrix) -> ValuedMatrix:
    if not isinstance(m, ValuedMatrix):
        raise TypeError("With values for each row, counts alone do not give a profit.")
    return m


def net_benefit(m: Matrix, threshold: Any) -> Any:
    """True positives per case, less false ones at the odds the threshold implies (Vickers 2006)."""
    # Rounded, so that an exact zero does not come out as 1e-18.
    return np.round((m.tp - m.fp * threshold / (1 - threshold)) / m.total, 15) + 0.0
