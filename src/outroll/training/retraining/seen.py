"""Which of the new rows the live model has met before."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.model.features import Floats, read_seconds
from outroll.model.row_buckets import count_in_buckets, row_hashes
from outroll.model.trained import Scorer
from outroll.monitoring.performance.own_rows import fitted_share
from outroll.tables.table import Table
from outroll.training.design.identities import outcome_is_fixed
from outroll.training.splits import Index, Mask

Keys = NDArray[np.uint64]

# Where more of the earlier rows than this have a twin among themselves, a match may be a stranger.
_MOST_TWINS = 0.02
# However coarse the columns, so many rows in a row are not alike by chance.
_RUN = 32
_BLOCKS, _STANDARD_ERRORS, _CLEARLY = 50, 4.5, 4
# A model is fitted to 70% of its table, or to all of it.
_OF_ITS_TABLE = 0.45


class Repeats(NamedTuple):
    """Rows that are among both the earlier and the new ones. Both copies are marked."""

    marked: Mask
    # Whether their outcomes are the earlier ones too, and no new chances to buy.
    are_fixed: bool


def keys_of(columns: Sequence[Floats] | Floats, rows: int) -> Keys:
    """In 32 bits, since a number's last digit seldom survives being saved by another program."""
    with np.errstate(over="ignore"):
        return row_hashes((one.astype(np.float32).astype(np.float64) for one in columns), rows)


def repeats(
    table: Table, others: Sequence[str], alike: Keys, is_positive: Mask, is_new: Mask
) -> Repeats:
    """`alike` is equal where the model's columns are, and `others` are the remaining columns."""
    whole = row_hashes([_as_numbers(alike), *_readings(table, others)], len(table))
    exact = _in_both(whole, is_new)
    are_fixed = not exact.any() or _is_fixed(whole, exact, is_positive)
    # A later export may have its own date and row numbers.
    near = _in_both(alike, is_new) & ~exact
    if not (near.any() and _is_fixed(alike, near, is_positive)):
        near = _in_runs(_as_numbers(alike) + is_positive, is_new)
    return Repeats(exact | near, are_fixed)


def _as_numbers(keys: Keys) -> Floats:
    """Those of their bits that a float holds, with one to spare."""
    return (keys >> np.uint64(12)).astype(np.float64)


def _readings(table: Table, columns: Sequence[str]) -> Iterator[Floats]:
    """By their meaning, which is the same in a workbook and in a text file."""
    for column in columns:
        with suppress(InputError):  # A column that cannot be read tells no rows apart.
            kind = table.kind(column)
            if kind == "number":
                yield table.numbers(column)
            elif kind == "date":
                yield read_seconds(table, column)
            elif kind == "text":
                yield table.categories(column).codes.astype(np.float64)


def _in_both(keys: Keys, is_new: Mask) -> Mask:
    earlier = keys[~is_new]
    if len(np.unique(earlier)) < (1 - _MOST_TWINS) * len(earlier):
        return np.zeros(len(keys), bool)
    return np.isin(keys, np.intersect1d(earlier, keys[is_new]))


def _is_fixed(keys: Keys, among: Mask, is_positive: Mask) -> bool:
    return outcome_is_fixed(np.unique(keys[among], return_inverse=True)[1], is_positive[among])


def _in_runs(keys: Floats, is_new: Mask) -> Mask:
    """Rows in a stretch that both sides have in the same order."""
    if (starts := len(keys) - _RUN + 1) < 1:
        return np.zeros(len(keys), bool)
    runs = row_hashes((keys[at : at + starts] for at in range(_RUN)), starts)
    return np.convolve(_in_both(runs, is_new[:starts]), np.ones(_RUN)) > 0


def fitted_stretch(scorer: Scorer, values: Floats, order: Index) -> Index:
    """The first or last rows of `order`, if the model's counts of hashes show them to be its own.

    So it is when a table that has grown is exported whole.
    """
    if scorer.profile is None or (buckets := scorer.profile.buckets) is None or not len(order):
        return order[:0]
    blocks = np.array_split(order, min(_BLOCKS, len(order)))
    counts = [count_in_buckets(scorer.features, values[:, b], len(buckets.rows)) for b in blocks]
    total = np.sum(counts, axis=0)
    clearest, stretch = _STANDARD_ERRORS, order[:0]
    for way in 1, -1:
        for counted in np.cumsum(counts[::way], axis=0):
            if (found := fitted_share(buckets, counted)) is None:
                return order[:0]
            (share, error), rows = found, int(counted.sum())
            if share <= max(_OF_ITS_TABLE, clearest * error):
                continue
            # The rest counts as new only if it clearly holds fewer of the model's rows.
            rest = fitted_share(buckets, total - counted) if rows < len(order) else None
            is_apart = rest is not None and rest[0] + _CLEARLY * rest[1] < share
            # Where the stretch ends is known only to within about so many rows.
            doubt = round(12 * rows * (error / share) ** 2)
            clearest = share / max(error, 1e-9)
            stretch = order[::way][: rows + doubt] if is_apart else order
    return stretch
