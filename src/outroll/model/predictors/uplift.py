"""What a contact changes, as data: a weighted sum of classifiers' probabilities."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from outroll.messages.errors import InputError
from outroll.model.baselines import Baselines
from outroll.model.container import Arrays, stored_number, typed, under, with_prefix
from outroll.model.features import Floats
from outroll.model.predictors.blend import load_predictor
from outroll.model.predictors.network import Network
from outroll.model.predictors.trees import Trees
from outroll.model.trained import Predictor
from outroll.stats.calibration.logistic import sigmoid

_LARGEST = 1e12


def with_arm(values: Floats, arm: Any) -> Floats:
    """With one more encoded feature, which is 1 for a contacted row."""
    return values if arm is None else np.vstack([values, np.full(values.shape[1], arm, float)])


@dataclass(frozen=True, eq=False)
class Part:
    weight: float
    predictor: Predictor
    # For a classifier that also takes the treatment, the arm that it is asked about.
    arm: int | None = None

    def probabilities(self, values: Floats) -> Floats:
        return self.predictor.probabilities(with_arm(values, self.arm))

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        count = len(baselines.columns)
        if self.arm is not None:
            columns = [*baselines.columns, slice(len(values), len(values) + 1)]
            baselines = Baselines(columns, with_arm(baselines.values, self.arm), baselines.one_each)
        values = with_arm(values, self.arm)
        own = self.predictor.log_odds(values)
        return sigmoid(own + self.predictor.shifts(values, baselines)[:count]) - sigmoid(own)


@dataclass(frozen=True, eq=False)
class Uplift:
    """Its `probabilities` are how much a contact raises the probability, from −1 to 1."""

    kinds: ClassVar = ("uplift",)

    intercept: float
    parts: list[Part]
    # The probability in a trial that contacts the `treated_share`.
    outcome: Predictor
    treated_share: float
    # How much the uplift varied in training. In place of log-odds, it is counted in these units.
    spread: float

    def probabilities(self, values: Floats) -> Floats:
        total = np.full(values.shape[1], self.intercept)
        for part in self.parts:
            total += part.weight * part.probabilities(values)
        return total.clip(-1, 1)

    def if_contacted(self, values: Floats, uplifts: Floats) -> Floats:
        """The probability of the positive class."""
        chances = self.outcome.probabilities(values) + (1 - self.treated_share) * uplifts
        return chances.clip(uplifts.clip(min=0), 1 + uplifts.clip(max=0))

    def log_odds(self, values: Floats) -> Floats:
        return self.probabilities(values) / self.spread

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        total = np.zeros((len(baselines.columns), values.shape[1]))
        for part in self.parts:
            total += part.weight * part.shifts(values, baselines)
        return total / self.spread

    def save(self) -> tuple[dict[str, Any], Arrays]:
        outcome, own = self.outcome.save()
        entries, arrays = [], with_prefix(len(self.parts), own)
        for number, part in enumerate(self.parts):
            entry, own = part.predictor.save()
            entries.append({"weight": part.weight, "arm": part.arm, **entry})
            arrays |= with_prefix(number, own)
        numbers = {key: getattr(self, key) for key in ("intercept", "treated_share", "spread")}
        return {"kind": self.kinds[0], **numbers, "parts": entries, "outcome": outcome}, arrays

    @staticmethod
    def load(entry: dict[str, Any], arrays: Arrays, sizes: list[int]) -> "Uplift":
        def loaded(one: dict[str, Any], number: int, arm: int | None = None) -> Predictor:
            own = sizes if arm is None else [*sizes, 0]
            return load_predictor((Trees, Network), one, under(number, arrays), own)

        parts = [
            Part(stored_number(one["weight"], _LARGEST), loaded(one, at, one["arm"]), one["arm"])
            for at, one in enumerate(typed(entry["parts"], list))
        ]
        intercept, share, spread = (
            stored_number(entry[key], _LARGEST) for key in ("intercept", "treated_share", "spread")
        )
        return Uplift(intercept, parts, loaded(entry["outcome"], len(parts)), share, spread)

    def check(self, sizes: list[int]) -> None:
        are_arms = all(part.arm in (None, 0, 1) for part in self.parts)
        if not (are_arms and 0 < self.treated_share < 1 and self.spread >= 1 / _LARGEST):
            raise InputError("damaged-model.range")
