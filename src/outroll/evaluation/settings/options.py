"""The choices that `evaluate` and `train` share, checked before any slow work."""

import math
import numbers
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
from outroll.messages.text import quoted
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
    # None leaves it to the scores: 0.5 for probabilities, else Youden's rule.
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

    def for_models(self, names: Sequence[str]) -> "Options":
        """With the reference spelled as it is there. Refuses names that are not."""
        reference = self.reference and score_named("reference", self.reference, names)
        if reference is not None and len(names) == 1:
            raise InputError(
                f"--reference names {quoted(reference)}, but there is no other model to compare "
                "with it. Give a second --score, or in train a second --learner."
            )
        check_models(self.conditions, names, reference)
        return replace(self, reference=reference)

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
        **_others: Any,
    ) -> "Options":
        """Takes all the arguments of `evaluate` or `train`, and checks those that are its own."""
        stated = None if value is None else CellValues.parse(value)
        values = None if stated is None else pricing_of(stated)
        if prevalence is not None:
            prevalence = _number("--prevalence", prevalence, 1e-12, 1 - 1e-12, "between 0 and 1")
        fixed_cost = _number("--fixed-cost", fixed_cost or 0, 0, 1e30, "of 0 or more")
        if fixed_cost and values is None:
            raise InputError("--fixed-cost needs to know what is earned: add --value tp=..,fp=..")
        if terms not in list(Terms):
            raise InputError(f"--terms is {terms!r}; choose one of {', '.join(Terms)}.")
        if auc_interval not in list(AucInterval):
            raise InputError(
                f"--auc-interval is {auc_interval!r}; choose one of {', '.join(AucInterval)}."
            )
        cutoffs = parse_cutoffs(threshold) or {}
        is_for_all = threshold is not None and not cutoffs
        rule = parse_threshold(threshold, prevalence, values) if is_for_all else None
        texts = [require] if isinstance(require, str) else require or ()
        conditions = tuple(parse_condition(text, values is not None) for text in texts)
        _check_reference(reference, margin)
        check_needs(conditions, reference is not None, Bound.of(rule, 1, None) is not None)
        return Options(
            threshold=rule,
            cutoffs=cutoffs,
            confidence=_number("--confidence", confidence, 0.5, 0.999, "from 0.5 to 0.999"),
            seed=_whole("--seed", seed, 0, 2**32 - 1),
            cell_values=stated,
            values=values,
            fixed_cost=fixed_cost,
            prevalence=prevalence,
            conditions=conditions,
            reference=reference,
            margin=USUAL_MARGIN if margin is None else checked_margin(margin),
            beta=_number("--beta", beta, 1e-6, 1e6, "above 0"),
            auc_interval=AucInterval(auc_interval),
            fallout_range=_fallout_range(fallout_range),
            bins=_whole("--bins", bins, 1, 1000),
            terms=Terms(terms),
        )


def checked_margin(given: Any) -> float:
    if not isinstance(given, numbers.Real) or not 0 <= float(given) <= 0.5:
        raise InputError(f"--margin is {given!r}; give a fall in AUC from 0 to 0.5, such as 0.02.")
    return float(given)


def _check_reference(reference: Any, margin: Any) -> None:
    if reference is None and margin is not None:
        raise InputError("--margin needs a model to measure it from: add --reference NAME.")
    if reference is not None and not (isinstance(reference, str) and reference):
        raise InputError(
            "--reference takes the name of one of the models. In Python, pass its values among "
            'the scores: evaluate(labels, {"old": old, "new": new}, reference="old").'
        )


def _number(flag: str, given: Any, least: float, most: float, wanted: str) -> float:
    if not isinstance(given, numbers.Real) or not least <= float(given) <= most:
        raise InputError(f"{flag} is {given!r}; it must be a number {wanted}.")
    return float(given)


def _whole(flag: str, given: Any, least: int, most: int) -> int:
    if not isinstance(given, numbers.Integral) or not least <= int(given) <= most:
        raise InputError(
            f"{flag} is {given!r}; it must be a whole number from {least} to {most:,}."
        )
    return int(given)


def _fallout_range(given: str | Sequence[float]) -> tuple[float, float]:
    try:
        low, high = map(float, given.split(",") if isinstance(given, str) else given)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 <= low < high <= 1:
        raise InputError(
            f"--fallout-range is {given!r}; give a start and a larger end from 0 to 1, like 0,0.1."
        )
    return low, high
