"""A tie too large for memory needs no sorting: it is one cell, known by its amounts alone."""

import numpy as np

from outroll.core import fold
from outroll.core.placements import placements
from outroll.core.tally import Array, Tally, mass, running


def summarise_tie(score: float, amounts: Array, above: Array, plan: fold.Plan) -> fold.Summary:
    return fold.summarise(Tally(np.array([score]), amounts[..., None]), above, plan)


def tie_placements(is_positive: Array, amounts: Array, above: Array, totals: Array) -> Array:
    """The placements of some of the rows of a tie that has these amounts in all."""
    sums = running(mass(amounts)[:, None].astype(np.float64), mass(above))
    of_positive, of_negative = placements(sums, mass(totals))
    return np.where(is_positive, of_positive, of_negative)
