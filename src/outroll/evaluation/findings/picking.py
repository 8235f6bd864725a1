"""The best of several models is flattered by having been picked on the rows that judge it."""

from dataclasses import replace

from outroll.evaluation.figures.worth import MoneyVerdict
from outroll.evaluation.model_result import DiceVerdict, ModelResult


def as_picked(model: ModelResult, among: int) -> ModelResult:
    """The model with intervals and verdicts that hold for all of that many at once (Bonferroni)."""
    if among == 1:
        return model
    confidence = 1 - (1 - model._basis.options.confidence) / among
    return replace(model, _basis=model._basis.varied(confidence=confidence))


def beats_dice_by_luck(model: ModelResult, picked: ModelResult) -> bool:
    return model.dice.verdict is DiceVerdict.BETTER is not picked.dice.verdict


def pays_by_luck(model: ModelResult, picked: ModelResult) -> bool:
    if model.money is None or picked.money is None:
        return False
    return model.money.verdict is MoneyVerdict.WORTH_IT is not picked.money.verdict
