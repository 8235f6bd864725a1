"""What a confusion matrix is worth, and how much of that is owed to the model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.core.metrics import Matrix, flagged_share
from outroll.errors import InputError
from outroll.frozen import Record


@dataclass(frozen=True)
class Values(Record):
    """What one case in each cell of the matrix earns; a cost is negative."""

    tp: float = 0.0
    fp: float = 0.0
    fn: float = 0.0
    tn: float = 0.0

    @staticmethod
    def parse(given: str | Mapping[str, float]) -> "Values":
        remedy = "Write it like tp=120,fp=-8, with the cells tp, fp, fn or tn and a decimal point."
        pairs: list[tuple[Any, Any]]
        if isinstance(given, Mapping):
            pairs = list(given.items())
        else:
            pairs = [part.partition("=")[::2] for part in str(given).split(",") if part.strip()]
        worth: dict[str, float] = {}
        for name, text in pairs:
            cell = str(name).strip().lower()
            if cell not in Matrix._fields:
                raise InputError(f"--value has no cell {str(name).strip()!r}. {remedy}")
            if cell in worth:
                raise InputError(f"--value gives {cell} twice. {remedy}")
            try:
                worth[cell] = float(str(text).replace("−", "-"))
            except ValueError:
                worth[cell] = math.nan
            if not abs(worth[cell]) < 1e30:
                raise InputError(f"--value gives {cell} as {text!r}, not a finite number. {remedy}")
        if not any(worth.values()):
            raise InputError(f"--value gives no cell any worth. {remedy}")
        return Values(**worth)

    @property
    def largest(self) -> float:
        return max(map(abs, self.to_dict().values()))

    @property
    def has_trade_off(self) -> bool:
        """Whether flagging pays for one class and costs for the other."""
        return (self.tp - self.fn) * (self.fp - self.tn) < 0

    def profit(self, m: Matrix) -> Any:
        return self.tp * m.tp + self.fp * m.fp + self.fn * m.fn + self.tn * m.tn

    def everybody(self, m: Matrix) -> Any:
        return self.tp * m.positives + self.fp * m.negatives

    def nobody(self, m: Matrix) -> Any:
        return self.fn * m.positives + self.tn * m.negatives

    def baseline(self, m: Matrix, limited: bool) -> Any:
        """The best without a model; where the number flagged is `limited`, as many by dice."""
        if limited:
            return self.nobody(m) + flagged_share(m) * (self.everybody(m) - self.nobody(m))
        return np.maximum(self.everybody(m), self.nobody(m))

    def advantage(self, m: Matrix, limited: bool) -> Any:
        """Profit over the baseline, before the model's own cost."""
        return np.min(self.advantages(m, limited), axis=0)

    def advantages(self, m: Matrix, limited: bool) -> list[Any]:
        """Profit over each policy that may be the baseline."""
        rivals = [self.baseline(m, True)] if limited else [self.everybody(m), self.nobody(m)]
        leads = (self.profit(m) - rival for rival in rivals)
        return [self.without_rounding(lead, m.total) for lead in leads]

    def without_rounding(self, amount: Any, cases: Any) -> Any:
        """Rounding error in a sum over that many cases must not pass for a lead."""
        return np.where(np.abs(amount) < 1e-13 * self.largest * cases, 0.0, amount)


def net_benefit(m: Matrix, threshold: Any) -> Any:
    """True positives per case, less false ones at the odds the threshold implies (Vickers 2006)."""
    # Rounded, so that an exact zero does not come out as 1e-18.
    return np.round((m.tp - m.fp * threshold / (1 - threshold)) / m.total, 15) + 0.0
