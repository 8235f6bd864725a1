"""`--require`: conditions on the best model or a named one, for a pipeline to stop on."""

import math
import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from outroll.core.metrics import METRICS
from outroll.errors import InputError
from outroll.text import listed, quoted

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
BETTER_THAN_DICE, WORTH_IT = "better-than-dice", "worth-it"
OF_RANKING = ("auc", "gini", "average_precision", "partial_auc", "ks")
OF_CALIBRATION = ("brier", "log_loss", "slope", "intercept", "ece")
_OF_MONEY = ("profit", "gain")
_FIGURES = (*OF_RANKING, *METRICS, *OF_CALIBRATION, *_OF_MONEY)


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

    def model_among(self, models: Sequence[str]) -> str | None:
        """The named model, spelled as it is there. Case and outer spaces may differ."""
        if self.model is None or self.model in models:
            return self.model
        alike = [name for name in models if name.strip().lower() == self.model.strip().lower()]
        if len(alike) != 1:
            raise InputError(
                f"--require names the model {quoted(self.model)}, but the models are "
                f"{listed(models)}. Put one of them before the colon."
            )
        return alike[0]


def parse_condition(given: str, has_values: bool) -> Condition:
    name, colon, rest = str(given).rpartition(":")
    text = re.sub(r"\s+", "", rest).lower()
    parts = re.fullmatch(
        r"(cross_fitted\.)?(?:metrics\.|money\.|calibration\.)?(\w+)(?:\.(value|low|high))?"
        r"([<>]=?)([^%]+)(%?)",
        text,
    )
    if text in (BETTER_THAN_DICE, WORTH_IT):
        condition = Condition(text, text)
    elif parts and parts[2] in _FIGURES and math.isfinite(bound := _number(parts[5])):
        bound = bound / 100 if parts[6] else bound
        condition = Condition(text, parts[2], bool(parts[1]), parts[3] or "value", parts[4], bound)
    else:
        raise InputError(
            f"--require {str(given)!r} is not a condition. Give better-than-dice, worth-it, or a "
            'figure with a bound, in quotes: "auc.low>=0.75". '
            f"The figures, each with .low and .high, are {', '.join(_FIGURES)}."
        )
    if condition.figure == "ece" and condition.end != "value":
        raise InputError(f"--require {text} cannot hold, as the ECE has no interval. Bound ece.")
    if condition.figure in (WORTH_IT, *_OF_MONEY) and not has_values:
        raise InputError(f"--require {text} needs to know what is earned: add --value tp=..,fp=..")
    return replace(condition, model=name) if colon else condition


def check_models(conditions: Iterable[Condition], models: Sequence[str]) -> None:
    for condition in conditions:
        condition.model_among(models)


def check_none_named(conditions: Iterable[Condition]) -> None:
    """Where one of several learners is saved, a condition on another would let it through."""
    for condition in conditions:
        if condition.model is not None:
            raise InputError(
                f"--save keeps whichever learner is chosen, but a --require judges only "
                f'{quoted(condition.model)}. Write --require "{condition.text}" to judge the '
                f"chosen one, or train that learner alone with --learner {condition.model}."
            )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
