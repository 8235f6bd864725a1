"""A tie too large for memory needs no sorting: it is one cell, known by its amounts alone."""

import numpy as np

from outroll.stats.tally import reduction
from outroll.stats.tally.placements import placements
from outroll.stats.tally.tally import Amounts, Array, Tally, running


def summarise_tie(
    score: float, amounts: Amounts, above: Amounts, plan: reduction.Plan
) -> reduction.Summary:
    return reduction.summarise(Tally(np.array([score]), amounts.at(None)), above, plan)


def tie_placements(is_positive: Array, amounts: Amounts, above: Amounts, totals: Amounts) -> Array:
    """The placements of some of the rows of a tie that has these amounts in all."""
    sums = running(amounts.mass[:, None].astype(np.float64), above.mass)
    of_positive, of_negative = placements(sums, totals.mass)
    return np.where(is_positive, of_positive, of_negative)
