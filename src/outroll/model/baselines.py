"""Baseline values: what takes a column's place when we ask how much that column moves a score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from outroll.model.features import Floats

# As many as a tree's node can mark with the bits of one number.
TYPICAL_ROWS = 32


@dataclass(frozen=True, eq=False)
class Baselines:
    columns: list[slice]  # the encoded features that are replaced together
    values: Floats  # (encoded features, baselines)
    # Each row has a baseline of its own. Else all rows share TYPICAL_ROWS, which are averaged.
    one_each: bool

    def of_rows(self, rows: slice) -> "Baselines":
        return Baselines(self.columns, self.values[:, rows], True) if self.one_each else self


def shifts_by_trying(
    log_odds: Callable[[Floats], Floats], values: Floats, baselines: Baselines
) -> Floats:
    """`Predictor.shifts` for a model that we cannot look into."""
    own, shifts = log_odds(values), np.zeros((len(baselines.columns), values.shape[1]))
    others = [baselines.values] if baselines.one_each else np.hsplit(baselines.values, TYPICAL_ROWS)
    for shift, encoded in zip(shifts, baselines.columns, strict=True):
        changed = values.copy()
        for other in others:
            changed[encoded] = other[encoded]
            shift += (log_odds(changed) - own) / len(others)
    return shifts
