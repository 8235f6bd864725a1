"""Made-up rows with known answers, which prove that a loaded model still scores as it did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.model.encoding import encode
from outroll.model.features import CategoryFeature, Feature, Floats, RawColumn
from outroll.tables.cells.categories import Categories

CHECK_ROWS = 16
TOLERANCE = 1e-9
_UNSEEN = "(not seen in training)"


@dataclass(frozen=True)
class CheckRows:
    # For each feature: numbers, seconds since 1970 or names; None if empty.
    columns: list[list[Any]]
    probabilities: list[float]


def invent_columns(features: Sequence[Feature]) -> list[list[Any]]:
    """Every cell is drawn on its own from its column's range, so no training row is copied."""
    rng = np.random.default_rng(0)
    columns = []
    for feature in features:
        cells: list[Any]
        if isinstance(feature, CategoryFeature):
            names = [*feature.names, _UNSEEN]
            cells = [names[code % len(names)] for code in rng.permutation(CHECK_ROWS)]
        else:
            cells = rng.uniform(feature.low, feature.high, CHECK_ROWS).tolist()
        cells[rng.integers(CHECK_ROWS)] = None
        columns.append(cells)
    return columns


def encode_columns(features: Sequence[Feature], columns: list[list[Any]]) -> Floats:
    def raw(feature: Feature, cells: list[Any]) -> RawColumn:
        if not isinstance(feature, CategoryFeature):
            return np.array(cells, np.float64)
        codes = [-1 if cell is None else row for row, cell in enumerate(cells)]
        return Categories(np.array(codes, np.int32), [cell or "" for cell in cells])

    return encode(features, map(raw, features, columns), len(columns[0]))


def agree(ours: Floats, expected: Floats | list[float]) -> bool:
    return bool((np.abs(ours - expected) <= TOLERANCE).all())
