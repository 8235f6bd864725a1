"""Requirements: conditions on the best model or a named one, for a pipeline to stop on."""

import math
import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.stats.tally.metrics import METRICS

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
BETTER_THAN_DICE, WORTH_IT, NOT_WORSE = "better-than-dice", "worth-it", "not-worse"
BETTER_THAN_RULE, AT_BOUND, QINI = "better-than-rule", "at_bound", "qini"
OF_RANKING = ("auc", "gini", "average_precision", "partial_auc", "ks")
OF_CALIBRATION = (
    "brier",
    "log_loss",
    "slope",
    "intercept",
    "ece",
    "observed_over_expected",
    "ici",
    "e50",
    "e90",
)
_OF_MONEY = ("profit", "gain")
_SYNONYMS = {"sensitivity": "recall", "ppv": "precision"}
_FIGURES = (*OF_RANKING, AT_BOUND, *METRICS, *_SYNONYMS, *OF_CALIBRATION, *_OF_MONEY, QINI)
_OF_A_TRIAL = (BETTER_THAN_DICE, BETTER_THAN_RULE, WORTH_IT, *_OF_MONEY, QINI)


@dataclass(frozen=True)
class Condition:
    text: str
    figure: str
    cross_fitted: bool = False
    end: str = "value"
    comparison: str = ""
    bound: float = 0.0
    # None for the best.
    model: str | None = None

    @property
    def is_on_best(self) -> bool:
        """`not-worse` passes over the reference, so it is not."""
        return self.model is None and self.figure != NOT_WORSE

    def model_among(self, models: Sequence[str]) -> str | None:
        """The named model, spelled as it is there. Case and outer spaces may differ."""
        if self.model is None or self.model in models:
            return self.model
        alike = [name for name in models if name.strip().lower() == self.model.strip().lower()]
        if len(alike) != 1:
            raise InputError("bad-condition.model", name=self.model, names=list(models))
        return alike[0]


def parse_condition(given: str, has_values: bool) -> Condition:
    name, colon, rest = str(given).rpartition(":")
    text = re.sub(r"\s+", "", rest).lower()
    parts = re.fullmatch(
        r"(cross_fitted\.)?(?:metrics\.|money\.|calibration\.|effect\.)?(\w+)"
        r"(?:\.(value|low|high))?"
        r"([<>]=?)([^%]+)(%?)",
        text,
    )
    if text in (BETTER_THAN_DICE, BETTER_THAN_RULE, WORTH_IT, NOT_WORSE):
        condition = Condition(text, text)
    elif parts and parts[2] in _FIGURES and math.isfinite(bound := _number(parts[5])):
        bound = bound / 100 if parts[6] else bound
        figure = _SYNONYMS.get(parts[2], parts[2])
        condition = Condition(text, figure, bool(parts[1]), parts[3] or "value", parts[4], bound)
    else:
        raise InputError(
            "bad-condition", name=str(given), figure_words=few(_FIGURES, len(_FIGURES))
        )
    if condition.figure == BETTER_THAN_RULE and colon:
        raise InputError("bad-condition.rule-for-one", name=name)
    if condition.figure == "ece" and condition.end != "value":
        raise InputError("bad-condition.ece", name=text)
    if condition.figure in (WORTH_IT, *_OF_MONEY) and not has_values:
        raise InputError("needs-value.condition", name=text)
    return replace(condition, model=name) if colon else condition


def check_needs(conditions: Iterable[Condition], has_reference: bool, has_bound: bool) -> None:
    for condition in conditions:
        if condition.figure == NOT_WORSE and not has_reference:
            raise InputError("needs-reference.condition")
        if condition.figure == AT_BOUND and not has_bound:
            raise InputError("needs-bound", name=condition.text)


def check_known(conditions: Iterable[Condition], is_trained: bool, is_trial: bool) -> None:
    for condition in conditions:
        if condition.figure == BETTER_THAN_RULE and not is_trained:
            raise InputError("bad-condition.rule")
        if is_trial and condition.figure not in _OF_A_TRIAL:
            raise InputError("bad-condition.trial", name=condition.text, words=_OF_A_TRIAL)
        if condition.figure == QINI and not is_trial:
            raise InputError("bad-condition.qini")


def check_models(
    conditions: Iterable[Condition], models: Sequence[str], reference: str | None
) -> None:
    for condition in conditions:
        name = condition.model_among(models)
        if condition.figure == NOT_WORSE and name == reference:
            raise InputError("bad-condition.reference", name=name)


def check_none_named(conditions: Iterable[Condition]) -> None:
    """Where one of several learners is saved, a condition on another would let it through."""
    for condition in conditions:
        if condition.model is not None:
            raise InputError(
                "bad-condition.unsaved", name=condition.model, condition_name=condition.text
            )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
