"""Whether some rows were picked by their scores, as those of a call list are."""

import numpy as np

from outroll.stats.tally.tally import Array

_FEWEST_ROWS = 30
# The share of the earlier rows that must score below every new one, and up to the best of them.
_CUT_OFF, _REACH = 0.3, 0.95
# A list's lowest tenth spans a tenth of the earlier rows above its cut, give or take a band.
# Customers who merely score higher thin out, so that theirs spans far more.
_LOWEST, _MOST_SPANNED, _A_BAND = 0.1, 0.25, 0.02


def is_top_of_list(tops: Array, before: Array, scores: Array, rows: Array) -> bool:
    """`before` counts the earlier rows up to each of `tops`, and `rows` the new ones at each of
    the ascending `scores`."""
    if rows.sum() < _FEWEST_ROWS:
        return False
    ends = np.searchsorted(rows.cumsum(), [0, _LOWEST * rows.sum()], side="right")
    below = np.append(0, before.cumsum()) / before.sum()
    cut, tenth = below[np.searchsorted(tops, scores[ends])]
    reach = below[min(np.searchsorted(tops, scores[rows > 0][-1]) + 1, len(tops))]
    return bool(
        cut >= _CUT_OFF and reach >= _REACH and tenth - cut <= _MOST_SPANNED * (1 - cut) + _A_BAND
    )
