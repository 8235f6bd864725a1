"""Periods differ by more than their rows' luck, and so will the next one from those held out.

One factor on all variances, as for folds, would not do: a rate that moves leaves the AUC alone and
upsets the gain.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from outroll.stats.distributions import quantile, two_sided_p
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.intervals.sampling import FEWEST_DEGREES
from outroll.stats.tally.tally import Array

METHOD = "for one more period"
# The shares of flagged rows at which gains are compared between periods.
SHARES = (0, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 1)
# A few periods cannot show a difference that is smaller than their own luck. So at least this
# share of a figure's own reach is allowed, which widens its interval by a quarter.
_UNSEEN = 0.75


def variance_between(values: Array, variances: Array, sizes: Array) -> float:
    """What the values' own `variances` leave unexplained (DerSimonian and Kacker 2007)."""
    if len(values) < 2:
        return 0.0
    shares = sizes / sizes.sum()
    seen, room = shares @ np.square(values - shares @ values), shares * (1 - shares)
    return max(float((seen - room @ variances) / room.sum()), 0.0)


@dataclass(frozen=True)
class Allowance:
    """What one figure's interval lacks, to hold in one more period."""

    # The standard deviation of the next period's true figure around that of the held-out ones.
    error: float
    periods: int
    # From the figure over all held-out rows to that among rows of the same time. Telling good
    # weeks from bad ones raises the first, and is no help in choosing among one week's rows.
    shift: float = 0.0
    # What the model that is kept may have gained by learning from the held-out rows too.
    rise: float = 0.0

    def _reach(self, own: float, confidence: float) -> float:
        """How far an interval reaches that would reach `own` without the periods."""
        # The degrees of freedom are those of Higgins, Thompson and Spiegelhalter (2009).
        seen = self.error * quantile(confidence, max(self.periods - 2, FEWEST_DEGREES))
        return math.hypot(own, max(seen, _UNSEEN * own))

    def widened(self, figure: Estimate, confidence: float) -> Estimate:
        if figure.value is None or figure.low is None or figure.high is None:
            return figure
        value, up = figure.value, max(self.shift, 0) + self.rise
        return replace(
            figure,
            low=value + min(self.shift, 0) - self._reach(value - figure.low, confidence),
            high=value + up + self._reach(figure.high - value, confidence),
            method=f"{figure.method}, {METHOD}",
        )

    def widened_p(self, p_value: float, lead: float, confidence: float) -> float:
        """For a test that the `lead` is nothing, in step with the interval at `confidence`."""
        if not lead or p_value >= 1:
            return p_value
        own = abs(lead / NormalDist().inv_cdf(max(p_value, 1e-300) / 2))
        left = max(lead + min(self.shift, 0), -lead - max(self.shift, 0) - self.rise, 0)
        error = self._reach(own * quantile(confidence), confidence) / quantile(confidence)
        return max(two_sided_p(left / error), p_value)


@dataclass(frozen=True)
class LeadDrift:
    """Of the profit's lead over one rival policy, for each unit of mass."""

    errors: tuple[float, ...]  # at each of `SHARES`
    periods: int
    shifts: tuple[float, ...] = (0.0,)  # at even steps from flagging nobody to everybody

    def at(self, flagged: float, mass: float) -> Allowance:
        error = float(np.interp(flagged, SHARES, self.errors))
        shift = float(np.interp(flagged, np.linspace(0, 1, len(self.shifts)), self.shifts))
        return Allowance(error * mass, self.periods, shift * mass)


@dataclass(frozen=True)
class Drift:
    """One model's allowances. The leads are in the order of `Pricing.leads`."""

    auc: Allowance
    over_dice: Sequence[LeadDrift] = ()
    over_all_or_none: Sequence[LeadDrift] = ()
    # Of the lead in AUC over the rule of thumb, and the error of that in profit for a unit of mass.
    over_rule: Allowance = Allowance(0.0, 0)
    profit_over_rule: float = 0.0

    @property
    def has_steady_gain(self) -> bool:
        return not any(any(lead.errors) for lead in (*self.over_dice, *self.over_all_or_none))

    def of_auc(self, auc: Estimate, confidence: float) -> Estimate:
        found = self.auc.widened(auc, confidence)
        if found.low is None or found.high is None:
            return found
        return replace(found, low=max(found.low, 0.0), high=min(found.high, 1.0))

    def of_gain(
        self,
        gain: Estimate,
        leads: Sequence[Estimate],
        flagged: float,
        mass: float,
        limited: bool,
        confidence: float,
    ) -> Estimate:
        """The `gain` is the least of the `leads`, and so is each end of its interval."""
        drifts = self.over_dice if limited else self.over_all_or_none
        if not drifts or gain.low is None:
            return gain
        each = [
            drift.at(flagged, mass).widened(lead, confidence)
            for lead, drift in zip(leads, drifts, strict=True)
        ]
        low, high = np.array([(one.low, one.high) for one in each], float).min(axis=0)
        return estimate(gain.value, low, high, each[0].method)
