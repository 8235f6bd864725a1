"""The choices that `evaluate` and `train` share, checked before any slow work."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from outroll.engines.rows.scales import Scales, score_named
from outroll.evaluation.settings.conditions import (
    Condition,
    check_models,
    check_needs,
    parse_condition,
)
from outroll.evaluation.trained.drift import Drift
from outroll.frozen import Word
from outroll.messages.errors import InputError
from outroll.messages.terms import Terms
from outroll.stats.distributions import widened_confidence
from outroll.stats.money.cell_values import CellValues
from outroll.stats.money.money import RowValues, Values, pricing_of
from outroll.stats.tally.metrics import Prevalence
from outroll.stats.thresholds.bounds import Bound
from outroll.stats.thresholds.cutoffs import parse_cutoffs
from outroll.stats.thresholds.rules import Rule, parse_threshold

USUAL_MARGIN = 0.02


class AucInterval(Word):
    LOGIT = "logit"
    NORMAL = "normal"
    BOOTSTRAP = "bootstrap"


@dataclass(frozen=True)
class Options:
    # None leaves it to the money, or else to the scores: 0.5 for probabilities, or Youden's rule.
    threshold: float | Rule | None
    confidence: float
    seed: int
    # As they were stated, and as they price a matrix.
    cell_values: CellValues | None
    values: Values | RowValues | None
    fixed_cost: float
    prevalence: Prevalence
    conditions: tuple[Condition, ...]
    beta: float
    auc_interval: AucInterval
    fallout_range: tuple[float, float]
    bins: int
    terms: Terms
    # How many times the variances are too small for rows that were scored by cross-validation.
    inflation: float = 1.0
    # How much periods differ, for rows that were held out by time.
    drift: Drift | None = None
    # Given for each score, and what saved models bring along. Both hold where `threshold` is None.
    cutoffs: Mapping[str, float] = field(default_factory=dict)
    own_thresholds: Mapping[str, float] = field(default_factory=dict)
    scales: Scales = field(default_factory=Scales)
    # The model that the others must not fall short of, and by how much AUC they may.
    reference: str | None = None
    margin: float = USUAL_MARGIN
    # How many the money and a `top` rule are for, if not the judged cases.
    customers: int | None = None

    def for_models(self, names: Sequence[str]) -> "Options":
        """With the reference spelled as it is there. Refuses names that are not."""
        reference = self.reference and score_named("reference", self.reference, names)
        if reference is not None and len(names) == 1:
            raise InputError("lone-reference", name=reference)
        check_models(self.conditions, names, reference)
        return replace(self, reference=reference)

    def for_mass(self, judged: float) -> "Options":
        """With the money restated for all `customers`, from judged cases of that total weight."""
        if self.values is None or self.customers is None:
            return self
        return replace(self, values=replace(self.values, scale=self.customers / judged))

    @property
    def rule(self) -> Rule | None:
        """What chooses the threshold of a model that is given none."""
        if self.threshold is None and self.values is not None:
            return Rule("profit", "profit", prevalence=self.prevalence, values=self.values)
        return self.threshold if isinstance(self.threshold, Rule) else None

    @property
    def level(self) -> float:
        """The level at which an interval is made, so that it holds at `confidence`."""
        return widened_confidence(self.confidence, self.inflation)

    @property
    def limited(self) -> bool:
        """Whether only so many cases can be flagged, with a model or without."""
        return isinstance(self.threshold, Rule) and self.threshold.kind == "top"

    @staticmethod
    def parse(
        *,
        threshold: float | str | Mapping[str, float] | None = None,
        confidence: float = 0.95,
        seed: int = 0,
        value: str | Mapping[str, Any] | None = None,
        earns: float | str | None = None,
        costs: float | str | None = None,
        customers: int | None = None,
        fixed_cost: float = 0.0,
        prevalence: float | None = None,
        require: str | Iterable[str] | None = (),
        beta: float = 2.0,
        auc_interval: str = "logit",
        fallout_range: str | Sequence[float] = (0.0, 0.1),
        bins: int = 10,
        terms: str = "plain",
        reference: str | None = None,
        margin: float | None = None,
    ) -> "Options":
        """Parses texts, and checks what depends on two options. Ranges and choices are api's."""
        stated = CellValues.stated(value, earns, costs)
        values = None if stated is None else pricing_of(stated)
        for option, is_given in ("fixed_cost", fixed_cost), ("customers", customers):
            if is_given and values is None:
                raise InputError("needs-value.option", option=option)
        cutoffs = parse_cutoffs(threshold) or {}
        is_for_all = threshold is not None and not cutoffs
        rule = parse_threshold(threshold, prevalence, values) if is_for_all else None
        if isinstance(rule, Rule) and rule.count and customers:
            rule = replace(rule.among(customers), count=None)
        texts = [require] if isinstance(require, str) else require or ()
        conditions = tuple(parse_condition(text, values is not None) for text in texts)
        _check_reference(reference, margin)
        check_needs(conditions, reference is not None, Bound.of(rule, 1, None) is not None)
        return Options(
            threshold=rule,
            cutoffs=cutoffs,
            confidence=confidence,
            seed=seed,
            cell_values=stated,
            values=values,
            customers=customers,
            fixed_cost=fixed_cost,
            prevalence=prevalence,
            conditions=conditions,
            reference=reference,
            margin=USUAL_MARGIN if margin is None else margin,
            beta=beta,
            auc_interval=AucInterval(auc_interval),
            fallout_range=_fallout_range(fallout_range),
            bins=bins,
            terms=Terms(terms),
        )


def _check_reference(reference: Any, margin: float | None) -> None:
    if reference is None and margin is not None:
        raise InputError("needs-reference.margin")
    if reference is not None and not (isinstance(reference, str) and reference):
        raise InputError("reference-not-a-name")


def _fallout_range(given: str | Sequence[float]) -> tuple[float, float]:
    try:
        low, high = map(float, given.split(",") if isinstance(given, str) else given)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 <= low < high <= 1:
        raise InputError("bad-value.fallout-range", option="fallout_range", word=f"{given!r:.60}")
    return low, high
