"""Results that lack the figures of a ranking of the outcome."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

from outroll.evaluation.figures.worth import Money
from outroll.evaluation.model_result import Dice, ModelResult
from outroll.messages.errors import InputError
from outroll.stats.intervals.estimate import Estimate

_UNDEFINED = Estimate(None)


class Unranked(ModelResult):
    """It keeps every key and attribute of a model, and those that it cannot fill are empty."""

    auc = gini = average_precision = partial_auc = ks = _UNDEFINED
    roc_band = calibration = net_benefit = net_benefit_band = interventions_avoided = None
    deciles = ()

    @property
    def thresholds(self) -> list[dict[str, Any]]:
        return []


@dataclass(frozen=True, eq=False, repr=False)
class MatrixResult(Unranked):
    """What four counts can say."""

    calibration_left_out = "Four counts hold no probabilities."

    @property
    def _is_hard(self) -> bool:
        return True

    def at(self, threshold: float) -> Any:
        if threshold != self.threshold:
            raise InputError("not-of-counts", word="another threshold")
        return super().at(threshold)

    def curves(self, every_score: bool = False) -> NoReturn:
        raise InputError("not-of-counts", word="a curve")

    @cached_property
    def dice(self) -> Dice:
        return replace(super().dice, band=None, thresholds=[])

    @cached_property
    def money(self) -> Money | None:
        money = super().money
        return money and replace(money, best_threshold=None, best_profit=float(money.profit))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"threshold": None, "curves": None}

    def __repr__(self) -> str:
        return f"<ModelResult of {self.confusion}>"
