"""What takes a column's place when we ask how much that column moves a score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from outroll.model.features import Floats

# As many as a tree's node can mark with the bits of one number.
TYPICAL_ROWS = 32


@dataclass(frozen=True, eq=False)
class StandIns:
    columns: list[slice]  # the slots that are replaced together
    values: Floats  # (slots, stand-ins)
    # Each row has one stand-in of its own. Else all rows share TYPICAL_ROWS, which are averaged.
    one_each: bool

    def of_rows(self, rows: slice) -> "StandIns":
        return StandIns(self.columns, self.values[:, rows], True) if self.one_each else self


def shifts_by_trying(
    log_odds: Callable[[Floats], Floats], values: Floats, stand_ins: StandIns
) -> Floats:
    """`Predictor.shifts` for a model that we cannot look into."""
    own, shifts = log_odds(values), np.zeros((len(stand_ins.columns), values.shape[1]))
    others = [stand_ins.values] if stand_ins.one_each else np.hsplit(stand_ins.values, TYPICAL_ROWS)
    for shift, slots in zip(shifts, stand_ins.columns, strict=True):
        changed = values.copy()
        for other in others:
            changed[slots] = other[slots]
            shift += (log_odds(changed) - own) / len(others)
    return shifts
