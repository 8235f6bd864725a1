"""Whether a model meets a condition."""

from dataclasses import dataclass

from outroll.evaluation.causes import cause
from outroll.evaluation.comparisons.non_inferiority import NonInferiority, ReferenceVerdict
from outroll.evaluation.figures.worth import MoneyVerdict, loses_to_nobody
from outroll.evaluation.findings.findings import is_inverted
from outroll.evaluation.model_result import DiceVerdict, ModelResult
from outroll.evaluation.sample_result import SampleResult
from outroll.evaluation.settings import conditions
from outroll.evaluation.settings.conditions import BETTER_THAN_DICE, NOT_WORSE, WORTH_IT, Condition
from outroll.evaluation.trained.summary import RuleOfThumb, RuleVerdict
from outroll.messages.text import quoted
from outroll.stats.intervals.estimate import Estimate

_OF_THE_MODEL = (*conditions.OF_RANKING, conditions.AT_BOUND)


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
    met, found = _unless_undermined(met, found, model)
    text = condition.text if condition.model is None else f"{model.name}:{condition.text}"
    return Requirement(text, met, found, model.name)


def check_not_worse(condition: Condition, sample: SampleResult, is_trained: bool) -> Requirement:
    """For the model named or the chosen learner, or else the best one but the reference."""
    tests = {one.model: one for one in sample.non_inferiority}
    name = condition.model_among([model.name for model in sample.models])
    text = NOT_WORSE if name is None else f"{name}:{NOT_WORSE}"
    if name is None:
        name = sample.best.name if is_trained else best_candidate(sample).model
    if name not in tests:
        return Requirement(text, True, "it is the reference itself", name)
    test = tests[name]
    if is_inverted(sample[test.reference]):
        found = f"the reference {quoted(test.reference)} is upside down, so any model beats it"
        return Requirement(text, False, found, name)
    found = (
        f"against {quoted(test.reference)} with a margin of {test.margin:g}, "
        f'the verdict is "{test.verdict}"'
    )
    met = test.verdict is ReferenceVerdict.NOT_WORSE
    return Requirement(text, *_unless_undermined(met, found, sample[name]), name)


def check_rule(rule: RuleOfThumb | None, model: ModelResult) -> Requirement:
    assert rule is not None
    found = f'against the rule of thumb, the verdict is "{rule.verdict}"'
    met, found = _unless_undermined(rule.verdict is RuleVerdict.MODEL, found, model)
    return Requirement(conditions.BETTER_THAN_RULE, met, found, model.name)


def _unless_undermined(met: bool, found: str, model: ModelResult) -> tuple[bool, str]:
    if model.undermined_by is None:
        return met, found
    return False, f"{found}, {'but' if met else 'and'} {cause(model.undermined_by, 'it')}"


def best_candidate(sample: SampleResult) -> NonInferiority:
    """The test of the best model, or if that is the reference, of the one that comes closest."""
    return max(
        sample.non_inferiority,
        key=lambda one: (one.model == sample.best.name, round(float(one.difference), 13)),
    )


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
    is_flattered = condition.figure not in (*_OF_THE_MODEL, *conditions.OF_CALIBRATION)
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
    if (effect := model.effect) is not None:
        if condition.figure == conditions.QINI or (money := model.money) is None:
            return effect.qini
        return (
            (money.cross_fitted_gain or money.gain) if condition.figure == "gain" else money.profit
        )
    if condition.figure in _OF_THE_MODEL:
        return getattr(model, condition.figure)
    if condition.figure in conditions.OF_CALIBRATION:
        return getattr(model.calibration, condition.figure, Estimate(None))
    point = (condition.cross_fitted and model.cross_fitted) or model.at(model.threshold)
    return getattr(point, condition.figure)
