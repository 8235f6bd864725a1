"""The rows that rank highest among any number of batches."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.model.features import Floats
from outroll.tables.cells.arrow import from_numpy


class Highest(NamedTuple):
    rows: pa.Table  # highest first, and among equals the earlier
    places: NDArray[np.intp]  # in the input
    tied_out: int  # how many others tie with the last


def highest(batches: Iterable[tuple[pa.Table, Floats]], top: int) -> Highest:
    """Each batch comes with the numbers that rank its rows."""
    kept, keys, places, seen = None, np.empty(0), np.empty(0, np.intp), 0
    tied_out, last = 0, np.nan
    for batch, more in batches:
        keys = np.concatenate([keys, more])
        places = np.concatenate([places, np.arange(seen, seen := seen + len(batch))])
        order = np.argsort(-keys, kind="stable")[:top]
        try:
            both = batch if kept is None else pa.concat_tables([kept, batch.cast(kept.schema)])
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError("types-differ-in-list", text=str(error)) from None
        kept = both.take(from_numpy(order))
        if keys[order[-1]] != last:
            tied_out, last = 0, keys[order[-1]]
        tied_out += int((keys == last).sum() - (keys[order] == last).sum())
        keys, places = keys[order], places[order]
    return Highest(kept, places, tied_out)
