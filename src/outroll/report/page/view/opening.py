"""The opening figures as text, for a reader without JavaScript. The scripts then take over."""

from collections.abc import Sequence
from typing import Any

from outroll.evaluation.model_result import ModelResult
from outroll.messages.numbers import amount
from outroll.report.content.thresholds import threshold_label
from outroll.stats.tally.metrics import Matrix


def story(model: ModelResult, yes: str) -> str:
    """As `story` in assets/summary.js."""
    matrix = Matrix(**model.confusion)
    real = amount(matrix.positives)
    if not matrix.flagged:
        return (
            f"No score {'is as low as' if model.lower else 'reaches'} "
            f"{threshold_label(model)}, so nobody is flagged, "
            f"and all {real} {yes} are missed."
        )
    by_dice = matrix.positives * (matrix.flagged / matrix.total)
    return (
        f"The model flags {amount(matrix.flagged)} of {amount(matrix.total)} cases as {yes}, and "
        f"so finds {amount(matrix.tp)} of the {real} real ones. "
        f"{model._terms.Dice_flagging} as many would find "
        f"about {by_dice:{',.0f' if by_dice >= 10 else '.2g'}}."
    )


def dice_profit(model: ModelResult) -> float:
    """What dice earn that flag as many."""
    money = model.money
    assert money is not None
    return money.nobody + float(model.metrics["flagged"]) * (money.everybody - money.nobody)


def highest_share(drivers: Sequence[Any]) -> float:
    """The end of the scale that their charts share."""
    bands = (band for driver in drivers for band in driver.bands)
    shares = (share for b in bands for share in (b.rate.value, b.rate.high, b.mean_score) if share)
    return max(shares, default=1.0)
