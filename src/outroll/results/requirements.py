"""Whether a model meets a condition."""

from collections.abc import Sequence
from dataclasses import dataclass

from outroll.errors import Finding
from outroll.inference.estimate import Estimate
from outroll.results import conditions
from outroll.results.conditions import BETTER_THAN_DICE, WORTH_IT, Condition
from outroll.results.model_result import DiceVerdict, ModelResult
from outroll.results.worth import MoneyVerdict

_UNDONE_BY = {(BETTER_THAN_DICE, "best-of-many"), (WORTH_IT, "loses-money")}


@dataclass(frozen=True)
class Requirement:
    """One condition, whether it was met, and what was found."""

    condition: str
    met: bool
    found: str


def check(condition: Condition, model: ModelResult, findings: Sequence[Finding]) -> Requirement:
    text, figure = condition.text, condition.figure
    for finding in findings:
        if (figure, finding.code) in _UNDONE_BY:
            return Requirement(text, False, f"see the finding {finding.code}")
    if figure in (BETTER_THAN_DICE, WORTH_IT):
        verdict = (model.money if figure == WORTH_IT and model.money else model.dice).verdict
        wanted = MoneyVerdict.WORTH_IT if figure == WORTH_IT else DiceVerdict.BETTER
        return Requirement(text, verdict is wanted, f'the verdict is "{verdict}"')
    number = getattr(_estimate(condition, model), condition.end)
    compare = conditions.COMPARISONS[condition.comparison]
    met = number is not None and compare(number, condition.bound)
    shown = "undefined" if number is None else f"{number:.8g}"
    return Requirement(text, bool(met), f"{text.split(condition.comparison)[0]} is {shown}")


def _estimate(condition: Condition, model: ModelResult) -> Estimate:
    if condition.figure in conditions.OF_RANKING:
        return getattr(model, condition.figure)
    if condition.figure in conditions.OF_CALIBRATION:
        return getattr(model.calibration, condition.figure, Estimate(None))
    point = (condition.cross_fitted and model.cross_fitted) or model.at(model.threshold)
    return getattr(point, condition.figure)
