"""Threshold rules. Each is an objective over all cuts; the highest best threshold wins."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.stats.money.money import Pricing
from outroll.stats.tally import metrics
from outroll.stats.tally.metrics import Matrix, Prevalence
from outroll.stats.tally.outline import SLACK, first_best
from outroll.stats.tally.tally import Array
from outroll.stats.thresholds.cutoffs import read_threshold

_BOUNDS = {
    **dict.fromkeys(("precision", "ppv", "recall", "sensitivity", "specificity"), ">="),
    "fallout": "<=",
    "top": "=",
}
_MEASURES = {
    "f1": metrics.f_score,
    "youden": lambda m: metrics.recall(m) - metrics.fallout(m),
    "precision": metrics.precision,
    "ppv": metrics.precision,
    "recall": metrics.recall,
    "sensitivity": metrics.recall,
    "specificity": metrics.specificity,
    "fallout": metrics.fallout,
    "top": metrics.flagged_share,
}
# An objective under this belongs to a cut that misses the rule's bound.
_MISSED = -1.5


@dataclass(frozen=True)
class Rule:
    text: str
    kind: str
    # The bound, as a share; None for a rule that maximises.
    bound: float | None = None
    # For `top=500`, until `among` has turned it into a share.
    count: float | None = None
    prevalence: Prevalence = None
    values: Pricing | None = None

    def among(self, total: float) -> "Rule":
        """The rule for judging that many cases."""
        return self if self.count is None else replace(self, bound=self.count / total)

    def measure(self, m: Matrix) -> Any:
        """The figure that the rule maximises or bounds."""
        m = m.restated(self.prevalence)
        return self.values.profit(m) if self.values else _MEASURES[self.kind](m)

    def merit(self, m: Matrix) -> Any:
        """The measure, less the part of a profit that no threshold can change."""
        unchangeable = self.values.nobody(m.restated(self.prevalence)) if self.values else 0
        return self.measure(m) - unchangeable

    def objective(self, m: Matrix) -> Array:
        """From −1 to 1 where the rule is met. Below that, higher for a narrower miss."""
        measure = self.measure(m)
        if self.values:
            return np.nan_to_num(measure / (self.values.bound(m) * m.total))
        if self.bound is not None:
            at_least = _BOUNDS[self.kind] == ">="
            miss = self.bound - measure if at_least else measure - self.bound
            aims = {"recall": 0.0, "sensitivity": 0.0, "top": measure}
            aim = aims.get(self.kind, metrics.recall(m))
            measure = np.where(miss <= SLACK, aim, -2 - miss)
        # Only for profit can flagging nobody be the answer.
        return np.where((m.flagged > 0) & ~np.isnan(measure), measure, -4.0)

    def best_cut(self, m: Matrix) -> Any:
        return first_best(self.objective(m))

    def shortfall(self, m: Matrix) -> Message | None:
        """Why no cut meets the rule, if none does."""
        objective = self.objective(m)
        if objective.max() > _MISSED:
            return None
        best = float(self.measure(m)[first_best(objective)])
        if self.kind != "top":
            return Message("shortfall.best", metric_word=self.kind, best=best)
        if self.count and self.bound:
            return Message("shortfall.cases", fewest=best * self.count / self.bound)
        return Message("shortfall.share", fewest=best)


def parse_threshold(given: Any, prevalence: float | None, values: Pricing | None) -> float | Rule:
    text = re.sub(r"\s+", "", str(given)).lower().replace("≥", ">=").replace("≤", "<=")
    if text == "profit" and values is None:
        raise InputError("profit-needs-value")
    if text in ("f1", "youden", "profit"):
        return Rule(text, text, prevalence=prevalence, values=values if text == "profit" else None)

    parts = re.fullmatch(r"([a-z]+)([<>]?=)([^%]+)(%?)", text)
    number = read_threshold(parts[3] if parts else given)
    if not math.isfinite(number) or (parts and _BOUNDS.get(parts[1]) != parts[2]):
        raise InputError("bad-threshold", name=str(given))
    if not parts:
        return number
    if parts[1] == "top" and not parts[4]:
        if number < 1 or number % 1:
            raise InputError("bad-threshold.top", name=text)
        return Rule(text, "top", count=number, prevalence=prevalence)
    bound = number / 100 if parts[4] else number
    if not 0 <= bound <= 1:
        raise InputError("bad-threshold.bound", name=text)
    return Rule(text, parts[1], bound, prevalence=prevalence)
