"""Target and count encodings, in which no row sees its own answer or its cluster's."""

from dataclasses import dataclass, replace

import numpy as np

from outroll.model.baselines import TYPICAL_ROWS
from outroll.model.features import Floats
from outroll.model.predictors.derived import Arithmetic, Derivation, Lookup, extended, keys_of
from outroll.training.learners.base import TrainingSet
from outroll.training.splits import Index

Key = tuple[int, ...]

PARTS = 10
# A rate counts this many imagined average rows besides its own.
_PRIOR_ROWS = 3
_PER_ROWS = 10_000


@dataclass(frozen=True)
class Plan:
    """What is to be derived."""

    arithmetic: tuple[Arithmetic, ...] = ()
    keys: tuple[Key, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.arithmetic or self.keys)

    def fitted(self, training: TrainingSet, parts: Index) -> tuple[TrainingSet, list[Derivation]]:
        """The rows with their derived features, and how to derive those of other rows.

        `parts` numbers the rows from 0 to PARTS − 1. Each is encoded by the other parts.
        """
        if not self:
            return training, []
        derivations: list[Derivation] = [*self.arithmetic]
        lines = [extended(training.values, derivations)]
        for key in self.keys:
            own, lookup = _encoded(key, training.with_unit_weights(), parts)
            lines.append(own)
            derivations.append(lookup)
        values = np.vstack(lines)
        sizes = training.sizes + [0] * (len(values) - len(training.sizes))
        return replace(training, values=values, sizes=sizes), derivations


def typical_of(derived: Floats) -> Floats:
    places = (np.arange(TYPICAL_ROWS) + 0.5) / TYPICAL_ROWS * derived.shape[1]
    return np.sort(derived, axis=1)[:, places.astype(np.intp)]


def _encoded(key: Key, training: TrainingSet, parts: Index) -> tuple[Floats, Lookup]:
    keys, groups = np.unique(keys_of(training.values, key), return_inverse=True)
    mass = np.ones(len(training)) if training.weights is None else training.weights
    sums = np.array(
        [
            np.bincount(groups * PARTS + parts, amounts, len(keys) * PARTS).reshape(-1, PARTS)
            for amounts in (None, mass, mass * training.is_positive)
        ]
    )
    whole, by_part = sums.sum(axis=2), sums.sum(axis=1)
    total = whole.sum(axis=1, keepdims=True)
    # Numbers, or more than two categories, may say who a row is. One row alone then has no entry.
    fewest = 1 if len(key) <= 2 and all(training.sizes[slot] for slot in key) else 2
    own = _entries(whole[:, groups] - sums[:, groups, parts], total - by_part[:, parts], fewest)
    is_kept = whole[0] >= fewest
    is_kept[0] = True
    return own, Lookup(key, keys[is_kept], _entries(whole[:, is_kept], total, fewest))


def _entries(sums: Floats, totals: Floats, fewest: int) -> Floats:
    """From rows, mass and positive mass. Against the totals, so that fits of any size agree."""
    rows, mass, positives = sums
    excess = positives - mass * totals[2] / np.maximum(totals[1], 1e-300)
    commonness = np.log1p(rows / np.maximum(totals[0], 1) * _PER_ROWS)
    return np.array([excess / (mass + _PRIOR_ROWS), commonness]) * (rows >= fewest)
