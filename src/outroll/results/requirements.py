"""`--require`: conditions on the best model, for a pipeline to stop on."""

import math
import operator
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from outroll.core.metrics import metric_table
from outroll.errors import InputError
from outroll.inference.estimate import Estimate

if TYPE_CHECKING:
    from outroll.results.assessment import Evaluation
    from outroll.results.model_result import ModelResult

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_OF_RANKING = ("auc", "gini", "average_precision", "partial_auc", "ks")
_OF_CALIBRATION = ("brier", "log_loss", "slope", "intercept", "ece")
_OF_MATRIX = tuple(metric.key for metric in metric_table(1))
_OF_MONEY = ("profit", "gain")
_UNDONE_BY = {("better-than-dice", "best-of-many"), ("worth-it", "loses-money")}
_FIGURES = (*_OF_RANKING, *_OF_MATRIX, *_OF_CALIBRATION, *_OF_MONEY)


@dataclass(frozen=True)
class Requirement:
    """One condition, whether it was met, and what was found."""

    condition: str
    met: bool
    found: str


@dataclass(frozen=True)
class Condition:
    text: str
    figure: str
    cross_fitted: bool = False
    end: str = "value"
    comparison: str = ""
    bound: float = 0.0

    def check(self, evaluation: "Evaluation") -> Requirement:
        model = evaluation.best
        for finding in evaluation.findings:
            if (self.figure, finding.code) in _UNDONE_BY:
                return Requirement(self.text, False, f"see the finding {finding.code}")
        if self.figure == "better-than-dice":
            return self._verdict(model.dice.verdict, "better")
        if self.figure == "worth-it":
            assert model.money is not None
            return self._verdict(model.money.verdict, "worth it")
        number = getattr(self._estimate(model), self.end)
        met = number is not None and _COMPARISONS[self.comparison](number, self.bound)
        shown = "undefined" if number is None else f"{number:.8g}"
        return Requirement(
            self.text, bool(met), f"{self.text.split(self.comparison)[0]} is {shown}"
        )

    def _verdict(self, found: str, wanted: str) -> Requirement:
        return Requirement(self.text, found == wanted, f'the verdict is "{found}"')

    def _estimate(self, model: "ModelResult") -> Estimate:
        if self.figure in _OF_RANKING:
            return getattr(model, self.figure)
        if self.figure in _OF_CALIBRATION:
            return getattr(model.calibration, self.figure, Estimate(None))
        point = (self.cross_fitted and model.cross_fitted) or model.at(model.threshold)
        return getattr(point, self.figure)


def parse_condition(given: str, has_values: bool) -> Condition:
    text = re.sub(r"\s+", "", str(given)).lower()
    parts = re.fullmatch(
        r"(cross_fitted\.)?(?:metrics\.|money\.|calibration\.)?(\w+)(?:\.(value|low|high))?"
        r"([<>]=?)([^%]+)(%?)",
        text,
    )
    if text in ("better-than-dice", "worth-it"):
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
    if condition.figure in ("worth-it", *_OF_MONEY) and not has_values:
        raise InputError(f"--require {text} needs to know what is earned: add --value tp=..,fp=..")
    return condition


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
