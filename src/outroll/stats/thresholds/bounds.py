"""A rule's bound as a line across the ROC curve, and the other rate where the curve meets it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.stats.tally.metrics import METRICS, Matrix, Prevalence
from outroll.stats.tally.outline import SLACK
from outroll.stats.tally.tally import Array
from outroll.stats.thresholds.rules import Rule

_METRIC_OF_KIND = {"sensitivity": "recall", "ppv": "precision", "top": "flagged"}


@dataclass(frozen=True)
class Bound:
    """The metric `given` is held at `share`."""

    given: str
    share: float
    prevalence: Prevalence

    @staticmethod
    def of(rule: float | Rule | None, total: float, prevalence: Prevalence) -> "Bound | None":
        """For that many cases. None unless this is a rule with a bound."""
        if not isinstance(rule, Rule):
            return None
        share = rule.among(total).bound if rule.bound is None else rule.bound
        if share is None:
            return None
        return Bound(_METRIC_OF_KIND.get(rule.kind, rule.kind), min(share, 1.0), prevalence)

    @property
    def other(self) -> str:
        return "specificity" if self.given == "recall" else "recall"

    def other_rate(self, m: Matrix) -> Any:
        """From the matrices at every cut, on the straight line between the two around the bound."""
        room = self._room(m)
        last = self._last(room)[..., None]
        cuts = np.concatenate([last, np.minimum(last + 1, room.shape[-1] - 1)], axis=-1)
        (before, after), (start, end) = (
            np.moveaxis(np.take_along_axis(line, cuts, -1), -1, 0)
            for line in (room, METRICS[self.other].compute(m))
        )
        along = (before / np.where(before > after, before - after, np.inf)).clip(0, 1)
        return start + along * (end - start)

    def last_cut(self, m: Matrix) -> Array:
        """The last cut before the curve passes the bound, or else the first of all.

        Where the curve runs along the bound, the end that is best for the other rate counts.
        """
        return self._last(self._room(m))

    def _last(self, room: Array) -> Array:
        is_before = room > (SLACK if self.given == "recall" else -SLACK)
        return np.asarray(np.argmax(is_before * np.arange(is_before.shape[-1]), axis=-1))

    @property
    def objectives(self) -> tuple[Callable[[Matrix], Array], ...]:
        """With these an outline keeps the cuts on both sides of the bound."""
        return self._at_last_cut, self._at_next_cut

    def _at_last_cut(self, m: Matrix) -> Array:
        return 1.0 * (np.arange(len(m.tp)) == self.last_cut(m))

    def _at_next_cut(self, m: Matrix) -> Array:
        return 1.0 * (np.arange(len(m.tp)) == self.last_cut(m) + 1)

    def _room(self, m: Matrix) -> Array:
        """How far each cut is from passing the bound, in a measure that is linear in the counts."""
        if self.given in ("precision", "flagged"):
            m = m.restated(self.prevalence)
        if self.given == "precision":
            return (m.tp - self.share * m.flagged) / m.total
        room = self.share - METRICS[self.given].compute(m)
        return -room if self.given == "specificity" else room
