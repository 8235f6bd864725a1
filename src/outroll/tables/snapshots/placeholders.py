"""IDs under which a shop books the orders of all whom it does not know."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.tables.cells import arrow
from outroll.tables.snapshots.sorting import Index

_NOBODY = (
    r"(?i)^(-1|(guest|anon(ym(ous)?)?|unknown|walk.?in|cash|none|default|dummy|gast|unbekannt"
    r"|laufkund(e|schaft)|barverkauf)(.?(customer|user|checkout|sale|kunde))?)$"
)
_MAYBE_NOBODY = r"^(0+|-?9{3,})$"
_MANY_LINES, _FEWEST_CUSTOMERS = 10, 20
# A 0 may be the first customer, unless it has so many times the lines of a very good one.
_VERY_GOOD, _TIMES_VERY_GOOD = 0.99, 2
# Any other ID must dwarf all but a few, and order on most of the shop's days.
_FEW, _TIMES_THE_REST = 3, 10


def placeholders(ids: pa.Array, customers: NDArray[np.int32], days: NDArray[np.int64]) -> Index:
    """Their places in `ids`, given each line's place there and its day."""
    lines = np.bincount(customers, minlength=len(ids))
    busy = np.flatnonzero(lines >= _MANY_LINES)
    if not len(busy) or len(counts := lines[lines > 0]) < 2:
        return busy[:0]
    texts = arrow.as_text(ids.take(arrow.from_numpy(busy)))
    is_nobody = arrow.matches(texts, _NOBODY)
    if len(counts) >= _FEWEST_CUSTOMERS:
        very_good = np.quantile(counts, _VERY_GOOD, method="lower")
        is_large = lines[busy] > _TIMES_VERY_GOOD * very_good
        is_nobody = is_nobody | (is_large & arrow.matches(texts, _MAYBE_NOBODY))
        rest = np.partition(counts, -_FEW - 1)[-_FEW - 1]
        for place in np.flatnonzero(lines[busy] > _TIMES_THE_REST * rest):
            own_days = np.unique(days[customers == busy[place]])
            is_nobody[place] |= 2 * len(own_days) > len(np.unique(days))
    return busy[is_nobody]
