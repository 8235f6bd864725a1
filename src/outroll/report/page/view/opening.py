"""The opening figures as text, for a reader without JavaScript. The scripts then take over."""

from collections.abc import Sequence
from typing import Any

from outroll.evaluation.model_result import ModelResult
from outroll.messages.numbers import amount
from outroll.report.content.thresholds import threshold_label
from outroll.report.page.view.view import View
from outroll.stats.tally.metrics import Matrix

# What the printed sheet has room for, besides the verdicts, the matrix and the money in full.
_SPARE_LINES, _LINE_LENGTH, _LINES_AROUND_BANDS, _LINES_OF_POLICY = 26, 90, 7, 5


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


def is_crowded(view: View, drivers: Sequence[Any]) -> bool:
    """Whether the sheet has to do without the profit curve and the lesser metrics."""
    lines = sum(2 + len(one.message) // _LINE_LENGTH for one in view.warnings)
    lines += 2 * len(view.evaluation.requirements)
    money = view.evaluation.best.money
    lines += _LINES_OF_POLICY if money and money.row_values else 0
    lines += max((_LINES_AROUND_BANDS + len(one.bands) for one in drivers), default=0)
    return lines > _SPARE_LINES


def highest_share(drivers: Sequence[Any]) -> float:
    """The end of the scale that their charts share."""
    bands = (band for driver in drivers for band in driver.bands)
    shares = (share for b in bands for share in (b.rate.value, b.rate.high, b.mean_score) if share)
    return max(shares, default=1.0)
