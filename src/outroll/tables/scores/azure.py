"""Azure ML's score column does not say which class it is of, but its predicted labels do."""

from decimal import ROUND_FLOOR, Decimal

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding
from outroll.messages.text import quoted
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
        evidence = "if Azure ML wrote it, which takes the later name"
        return [other_class(layout, column, Stated(negative, evidence))]
    scores = read_cells(table, column).scores
    known = ~np.isnan(scores) & ~np.isnan(sides)
    scores, says_yes = scores[known], sides[known] == 1
    differs = says_yes != (scores >= 0.5)
    if says_yes.any() and not says_yes.all():
        reversed_ = scores[says_yes].mean() < scores[~says_yes].mean()
    else:
        reversed_ = differs.all() and (scores != 0.5).any()
    if reversed_:
        return [other_class(layout, column, Stated(negative, f"to judge by {quoted(predicted)}"))]
    stated = layout.threshold
    if not differs.any() or (stated is not None and np.array_equal(says_yes, scores >= stated)):
        return []
    if (scores[differs] == 0.5).all():
        reason = "their score is exactly 0.5, and Azure ML says yes above 0.5, outroll from 0.5 on"
    elif (implied := _implied_threshold(scores, says_yes)) is None:
        reason = "no one threshold gives those labels"
    else:
        reason = (
            "the file was labelled with another threshold, which --threshold can match. To judge "
            f"the file's own labels, and what they earn, pass --threshold {implied!r}"
        )
    message = (
        f"At threshold 0.5, {quoted(predicted)} differs from outroll's prediction on "
        f"{differs.sum():,} of {len(scores):,} rows: {reason}."
    )
    return [Finding("predicted-labels-differ", message)]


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
