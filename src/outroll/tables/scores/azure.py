"""Azure ML's score column does not say which class it is of, but its predicted labels do."""

from decimal import ROUND_FLOOR, Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.tables.scores.cells import read_cells
from outroll.tables.scores.layout import Layout
from outroll.tables.scores.predictions import predicted_sides
from outroll.tables.scores.stated import Stated, in_order, other_class

SCORE_NAME = "scored probabilities"


def azure_findings(layout: Layout, column: str) -> list[Finding]:
    table, (positive, negative) = layout.table, layout.classes
    predicted = layout.column_named("scored labels")
    sides = predicted_sides(table, predicted, layout.classes) if predicted else None
    if sides is None:
        if in_order(layout)[1] == positive:
            return []
        return [other_class(layout, column, Stated(negative, Message("class-evidence.azure")))]
    scores = read_cells(table, column).scores
    known = ~np.isnan(scores) & ~np.isnan(sides)
    scores, says_yes = scores[known], sides[known] == 1
    differs = says_yes != (scores >= 0.5)
    if says_yes.any() and not says_yes.all():
        reversed_ = scores[says_yes].mean() < scores[~says_yes].mean()
    else:
        reversed_ = differs.all() and (scores != 0.5).any()
    if reversed_:
        evidence = Message("class-evidence.predictions", column=predicted)
        return [other_class(layout, column, Stated(negative, evidence))]
    stated = layout.threshold
    if not differs.any() or (stated is not None and np.array_equal(says_yes, scores >= stated)):
        return []
    about: dict[str, Any] = {"column": predicted, "differing": differs.sum(), "rows": len(scores)}
    if (scores[differs] == 0.5).all():
        return [Finding("predicted-labels-differ.at-half", **about)]
    if (implied := _implied_threshold(scores, says_yes)) is None:
        return [Finding("predicted-labels-differ.no-threshold", **about)]
    return [Finding("predicted-labels-differ.other-threshold", threshold=implied, **about)]


def _implied_threshold(scores: NDArray[np.float64], says_yes: NDArray[np.bool_]) -> float | None:
    """Of those that give these labels, one with the fewest digits."""
    highest_no = float(scores[~says_yes].max(initial=-np.inf))
    lowest_yes = float(scores[says_yes].min()) if says_yes.any() else np.floor(highest_no) + 1.0
    if not highest_no < lowest_yes < np.inf or lowest_yes == -np.inf:
        return None
    exact = Decimal(repr(float(lowest_yes)))
    for digits in range(16):
        rounded = float(exact.quantize(Decimal(1).scaleb(exact.adjusted() - digits), ROUND_FLOOR))
        if rounded > highest_no:
            return rounded
    return float(exact)
