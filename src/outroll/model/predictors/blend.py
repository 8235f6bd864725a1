"""The ensemble as data: a weighted sum of its members' log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from outroll.messages.errors import InputError
from outroll.model.baselines import Baselines
from outroll.model.container import Arrays, stored_number, typed, under, with_prefix
from outroll.model.features import Floats
from outroll.model.predictors.curved import CurvedNetworks
from outroll.model.predictors.trees import Trees
from outroll.model.trained import Predictor
from outroll.stats.calibration.logistic import sigmoid

_LARGEST_WEIGHT = 1e6


def load_predictor(
    kinds: Sequence[Any], entry: dict[str, Any], arrays: Arrays, sizes: list[int]
) -> Predictor:
    for kind in kinds:
        if entry["kind"] in kind.kinds:
            predictor = kind.load(entry, arrays, sizes)
            predictor.check(sizes)
            return predictor
    raise InputError("newer-model.predictor", name=typed(entry["kind"], str))


@dataclass(frozen=True, eq=False)
class Blend:
    kinds: ClassVar = ("blend",)

    intercept: float
    members: list[tuple[float, Predictor]]  # each with its weight

    def probabilities(self, values: Floats) -> Floats:
        return sigmoid(self.log_odds(values))

    def log_odds(self, values: Floats) -> Floats:
        total = np.full(values.shape[1], self.intercept)
        for weight, member in self.members:
            total += weight * member.log_odds(values)
        return total

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        total = np.zeros((len(baselines.columns), values.shape[1]))
        for weight, member in self.members:
            total += weight * member.shifts(values, baselines)
        return total

    def save(self) -> tuple[dict[str, Any], Arrays]:
        entries = []
        arrays: Arrays = {}
        for number, (weight, member) in enumerate(self.members):
            entry, own = member.save()
            entries.append({"weight": weight, **entry})
            arrays |= with_prefix(number, own)
        return {"kind": self.kinds[0], "intercept": self.intercept, "members": entries}, arrays

    @staticmethod
    def load(entry: dict[str, Any], arrays: Arrays, sizes: list[int]) -> "Blend":
        members = [
            (
                stored_number(one["weight"], _LARGEST_WEIGHT),
                load_predictor((Trees, CurvedNetworks), one, under(number, arrays), sizes),
            )
            for number, one in enumerate(typed(entry["members"], list))
        ]
        return Blend(stored_number(entry["intercept"]), members)

    def check(self, sizes: list[int]) -> None:
        if not self.members:
            raise InputError("damaged-model.part")
