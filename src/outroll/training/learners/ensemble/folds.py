"""What the members are given in each fold, and how their fits read other rows."""

from dataclasses import dataclass, replace

import numpy as np

from outroll.model.features import Floats
from outroll.model.predictors.curved import CurvedNetworks
from outroll.model.predictors.trees import Trees
from outroll.training.learners.base import Fitted, TrainingSet
from outroll.training.splits import Index


@dataclass(frozen=True, eq=False)
class Fold:
    seen: TrainingSet
    unseen: Floats
    # The first so many of their features are no lookups.
    plain: int
    # Of a wide table, the features that count most in `seen`.
    shortlist: Index | None = None

    def narrowed(self, lines: Index | slice) -> "Fold":
        return Fold(self.seen.narrowed(lines), self.unseen[lines], self.plain)


def widened(fitted: Fitted, shortlist: Index) -> Fitted:
    """A fit to the shortlist, as one that reads all encoded features."""
    predictor, lines = fitted.predictor, np.append(shortlist, -1).astype(np.int32)
    if isinstance(predictor, Trees):
        predictor = replace(predictor, split_on=lines[predictor.split_on])
    else:
        assert isinstance(predictor, CurvedNetworks)
        curves = [replace(curve, index=int(lines[curve.index])) for curve in predictor.curves]
        predictor = replace(predictor, curves=curves)
    return Fitted(predictor, lambda values: fitted.original(values[lines[:-1]]))
