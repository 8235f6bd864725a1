"""Numbers as their places among the training values, which is all that a tree needs of them."""

import numpy as np

from outroll.model.features import Floats

MOST_CUTS = 1023
_ROWS_FOR_CUTS = 100_000


def cuts_between(numbers: Floats, most: int = MOST_CUTS) -> Floats:
    """Ascending, and the last is infinite."""
    numbers = numbers[:: 1 + len(numbers) // _ROWS_FOR_CUTS]
    distinct = np.unique(numbers[~np.isnan(numbers)])
    cuts = (distinct[:-1] + distinct[1:]) / 2
    return np.append(cuts[:: 1 + len(cuts) // most], np.inf)


def places_among(cuts: Floats, numbers: Floats) -> Floats:
    """A number's place is at most k exactly when the number is at most `cuts[k]`."""
    return np.where(np.isnan(numbers), np.nan, np.searchsorted(cuts, numbers))
