"""Whether a model meets a condition."""

from dataclasses import dataclass

from outroll.inference.estimate import Estimate
from outroll.results import conditions
from outroll.results.conditions import BETTER_THAN_DICE, WORTH_IT, Condition
from outroll.results.model_result import DiceVerdict, ModelResult
from outroll.results.worth import MoneyVerdict, loses_to_nobody


@dataclass(frozen=True)
class Requirement:
    """One condition, whether it was met, and what was found for which model."""

    condition: str
    met: bool
    found: str
    model: str


def check(condition: Condition, model: ModelResult, picked: ModelResult) -> Requirement:
    """`picked` is the same model, with allowance for having been picked as the best."""
    met, found = _outcome(condition, model)
    if met and picked is not model:
        met, allowing = _outcome(condition, picked)
        found += "" if met else f", but allowing for picking the best model, {allowing}"
    text = condition.text if condition.model is None else f"{model.name}:{condition.text}"
    return Requirement(text, met, found, model.name)


def _outcome(condition: Condition, model: ModelResult) -> tuple[bool, str]:
    if condition.figure == BETTER_THAN_DICE:
        return model.dice.verdict is DiceVerdict.BETTER, f'the verdict is "{model.dice.verdict}"'
    if condition.figure == WORTH_IT:
        money = model.money
        assert money is not None
        if loses_to_nobody(money):
            return False, "flagging nobody earns more"
        return money.verdict is MoneyVerdict.WORTH_IT, f'the verdict is "{money.verdict}"'
    met, found = _compared(condition, _estimate(condition, model))
    is_flattered = condition.figure not in (*conditions.OF_RANKING, *conditions.OF_CALIBRATION)
    if met and is_flattered and condition.end != "value" and model.cross_fitted:
        met, expected = _compared(condition, getattr(model.cross_fitted, condition.figure))
        found += "" if met else f", but allowing for choosing the threshold here, {expected}"
    return met, found


def _compared(condition: Condition, figure: Estimate) -> tuple[bool, str]:
    number = getattr(figure, condition.end)
    compare = conditions.COMPARISONS[condition.comparison]
    shown = "undefined" if number is None else f"{number:.8g}"
    found = f"{condition.text.split(condition.comparison)[0]} is {shown}"
    return number is not None and bool(compare(number, condition.bound)), found


def _estimate(condition: Condition, model: ModelResult) -> Estimate:
    if condition.figure in conditions.OF_RANKING:
        return getattr(model, condition.figure)
    if condition.figure in conditions.OF_CALIBRATION:
        return getattr(model.calibration, condition.figure, Estimate(None))
    point = (condition.cross_fitted and model.cross_fitted) or model.at(model.threshold)
    return getattr(point, condition.figure)
