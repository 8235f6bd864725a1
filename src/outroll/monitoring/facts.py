"""The facts that advice goes by. One that takes work is found only when it is asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outroll.monitoring.drift.population import Population, Stability
from outroll.monitoring.performance.best_threshold import BestThreshold, best_threshold
from outroll.monitoring.performance.expected import Forecast
from outroll.monitoring.performance.performance import (
    Doubt,
    Performance,
    Standing,
    is_below_forecast,
    strict,
)
from outroll.monitoring.reference.chances import expit, logit
from outroll.monitoring.reference.reference import (
    Reference,
    is_above_dice,
    is_below_dice,
    shows_skill,
)
from outroll.monitoring.trial import LEAST_LEAD, Signs, Trial
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.tally.tally import Amounts

# Over the training cases of the rarer class, about how much AUC a fit may fall short by.
_LUCK_OF_ONE_CASE = 6
# In standard errors: a fall that is worth a trial, and an AUC that may be that of dice.
_POSSIBLE_FALL, _LIKE_DICE = 1.3, 3.5
# A class has all but vanished if it has under this share of the fewest that were expected.
_VANISHED, _FEWEST_EXPECTED = 0.1, 3
# A model whose AUC may be this high is not given up for want of outcomes.
_SOME_SKILL = 0.6
# Of the lead over dice: a fall so large must be ruled out before no news is good news.
_LARGE_FALL = 1 / 3
# How sure a better threshold must be, and how much of its gain the one in use must forgo:
# where something failed, and where it is only in doubt whether the model pays.
_AFTER_A_FAILURE, _IN_DOUBT = (0.8, 0.02), (0.99, 0.5)
# Thresholds whose log-odds are nearer than this are the same advice.
_SAME_THRESHOLD = 0.25
# Thresholds by these rules stay right however common positives become.
_STEADY_RULES = ("top", "youden", "recall", "sensitivity", "specificity", "fallout")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The facts about some rows of which some have an outcome."""

    reference: Reference
    population: Population
    found: Performance
    # Both for the rows with an outcome.
    forecast: Forecast | None
    cells: Amounts
    # It gives None where nothing is tried.
    try_again: Callable[[Signs], Trial | None]
    confidence: float
    seed: int
    is_pending: bool

    # The outcomes themselves

    @property
    def has_one_class(self) -> bool:
        return self.found.auc.value is None

    @property
    def has_lost_a_class(self) -> bool:
        found = self.found
        if found.expected is None or self.is_pending:
            return False
        fewest, most = found.expected.positives.low or 0, found.expected.positives.high or 0
        sides = (found.positives, fewest), (found.rows - found.positives, found.rows - most)
        return any(least >= _FEWEST_EXPECTED and came < _VANISHED * least for came, least in sides)

    @property
    def are_swapped(self) -> bool:
        """Both the ranking and the number of positives are those of the other class."""
        found, forecast = self.found, self.forecast
        if forecast is None or not (self.has_fallen and is_below_dice(found.auc)):
            return False
        return forecast.allows(found.rows - found.positives, strict(self.confidence))

    @property
    def are_unrelated(self) -> bool:
        """Neither the model nor a new one can tell them apart, as if they were shuffled."""
        auc = self.found.auc
        if not self.has_fallen or auc.se is None or self.trial is None:
            return False
        near = min(_LIKE_DICE * auc.se, self._skill * _LARGE_FALL)
        return abs(float(auc) - 0.5) < near and self.trial.auc < 0.5 + near

    # The ranking

    @property
    def has_fallen(self) -> bool:
        return self.found.parts.ranking is Standing.WORSE

    @property
    def has_no_skill(self) -> bool:
        found, past = self.found, self.found.reference_auc
        if is_above_dice(past) or shows_skill(found.auc, past) or found.doubt:
            return False
        return found.auc.high is not None and found.auc.high < _SOME_SKILL

    @property
    def is_fall_foreseen(self) -> bool:
        """The customers changed, and the forecast for them accounts for most of the fall."""
        found, population, expected = self.found, self.population, self.found.expected
        if expected is None or self.reference.outcomes is None or expected.beyond:
            return False
        has_moved = population.changed if population.columns else self.have_customers_changed
        halfway = (float(found.auc) + float(found.reference_auc)) / 2
        return bool(has_moved) and not is_below_forecast(found) and expected.auc <= halfway

    @property
    def shows_no_trouble(self) -> bool:
        """A large fall is ruled out, and the positives and the money hold, as far as is known."""
        found = self.found
        lowest = found.difference.low
        is_bounded = lowest is not None and -lowest < self._skill * _LARGE_FALL
        is_ranking_well = is_bounded or found.parts.ranking is Standing.HOLDS
        return is_ranking_well and Standing.UNDECIDED not in (
            found.parts.money,
            found.parts.positives,
        )

    @property
    def _skill(self) -> float:
        return float(self.found.reference_auc) - 0.5

    # Training again

    @cached_property
    def trial(self) -> Trial | None:
        found = self.found
        if found.doubt is Doubt.OWN_ROWS or self.has_one_class:
            return None
        has_failed = found.verdict is Standing.WORSE or self.has_no_skill
        if found.doubt is not None and not has_failed:
            return None
        is_lower = found.difference < -found.margin and (found.statistic or 0) < -_POSSIBLE_FALL
        ranks_badly = self.has_fallen or is_lower or not is_above_dice(found.auc)
        return self.try_again(Signs(has_failed, ranks_badly))

    @property
    def training_helps(self) -> bool:
        if (trial := self.trial) is None or not trial.is_ahead:
            return False
        return self.found.verdict is Standing.WORSE or (trial.lead.low or 0) > self._lead_by_luck

    @property
    def _lead_by_luck(self) -> float:
        """What a new fit may gain though nothing has changed."""
        past = self.reference.auc
        assert past is not None
        rarer = min(past.positives, past.negatives) / (past.positives + past.negatives)
        return LEAST_LEAD + _LUCK_OF_ONE_CASE / (rarer * self.reference.rows)

    @property
    def training_may_help(self) -> bool:
        """After a failure a quick model is likely ahead, or after a fall it may be."""
        lead = self.trial.lead if self.trial else Estimate(None)
        if self.found.verdict is Standing.WORSE and lead > max(LEAST_LEAD, lead.se or 0):
            return True
        is_ruled_out = lead.high is not None and lead.high <= LEAST_LEAD
        # Positives that fail to come, whoever they are, lower an AUC too.
        is_ruled_out |= self.offset is not None and lead <= 0
        return self.has_fallen and not is_ruled_out and not self.is_fall_foreseen

    # The threshold

    @cached_property
    def offset(self) -> float | None:
        """How far the scores' log-odds are off, if the number of positives clearly is."""
        positives, forecast = self.found.positives, self.forecast
        if forecast is None or forecast.allows(positives, strict(self.confidence)):
            return None
        return forecast.offset(positives)

    @cached_property
    def best(self) -> BestThreshold | None:
        """Where money decides, and there is a reason to look."""
        parts = self.found.parts
        if parts.money is None or self.has_one_class or self.found.verdict is Standing.HOLDS:
            return None
        if parts.money is not Standing.WORSE and self.has_steady_rule:
            return None
        is_due = self.found.verdict is Standing.WORSE or self.offset is not None
        if not is_due and parts.money is Standing.HOLDS:
            return None
        return best_threshold(self.reference, self.cells, self.seed)

    @property
    def is_best_better(self) -> bool:
        if (best := self.best) is None:
            return False
        is_due = self.found.verdict is Standing.WORSE or self.offset is not None
        sureness, share = _AFTER_A_FAILURE if is_due else _IN_DOUBT
        return best.sureness >= sureness and best.lead > share * best.gain

    @cached_property
    def better_threshold(self) -> float | None:
        """By money; or else the one that stands for the chance that the model's own stood for."""
        if self.found.parts.money is not None:
            return self.best.threshold if self.best and self.is_best_better else None
        is_own = self._threshold == self.reference.own_threshold
        return self._own_threshold_moved if is_own and not self.has_steady_rule else None

    @property
    def cannot_pay(self) -> bool:
        if self.best is None or self.better_threshold is not None:
            return False
        has_failed = self.found.verdict is Standing.WORSE
        return self.found.parts.money is Standing.WORSE or (has_failed and self.is_best_better)

    @property
    def needs_values(self) -> bool:
        """Nothing tells what the threshold in use was meant for, or if it was moved already."""
        parts, moved = self.found.parts, self._own_threshold_moved
        is_off = parts.positives is Standing.WORSE or self.reference.outcomes is None
        if not is_off or self.offset is None or self.reference.values or self.has_steady_rule:
            return False
        return moved is None or np.ptp(logit(np.array([moved, self._threshold]))) > _SAME_THRESHOLD

    @property
    def has_steady_rule(self) -> bool:
        return self.reference.rule.startswith(_STEADY_RULES)

    @property
    def _threshold(self) -> float:
        return self.reference.scale.threshold if self.reference.scale else math.inf

    @property
    def _own_threshold_moved(self) -> float | None:
        own = self.reference.own_threshold
        if self.found.parts.positives is not Standing.WORSE or self.offset is None:
            return None
        if own is None or not 0 < own < 1:
            return None
        moved = float(expit(logit(np.array(own)) - self.offset))
        return float(f"{moved:.2g}") if moved < 0.9 else round(1 - float(f"{1 - moved:.2g}"), 12)

    # The cause

    @property
    def have_customers_changed(self) -> bool:
        return self.population.verdict is Stability.CHANGED

    @property
    def has_behaviour_changed(self) -> bool:
        """The outcomes differ from a forecast that can be trusted."""
        found = self.found
        if found.expected is None or found.expected.beyond or self.reference.outcomes is None:
            return False
        is_off = found.parts.positives is Standing.WORSE
        return is_off or (self.has_fallen and is_below_forecast(found))
