"""Columns about a customer that were worked out today, such as a lifetime value or a status."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding
from outroll.tables.cells import arrow
from outroll.tables.cells.stored import numbers_in
from outroll.tables.snapshots.sorting import Index

_FEWEST_CUSTOMERS, _MOST_CUSTOMERS = 30, 20_000
# Of a column's spread, what one of today's features must explain for it to be made from that.
_EXPLAINED = 0.8


def in_hindsight(
    column: str, values: Any, today: Mapping[str, NDArray[Any]], among: Index
) -> Finding | None:
    """`values` are numbers or cells, a row for each of `today`. The rows `among` them decide."""
    if len(among) < _FEWEST_CUSTOMERS:
        return None
    # Shuffled, so that ties do not keep the order of the IDs.
    some = np.random.default_rng(0).permutation(among)[:_MOST_CUSTOMERS]
    values = values[some] if isinstance(values, np.ndarray) else _comparable(values, some)
    for name, feature in today.items():
        is_a_source = name.startswith("total_") or "_last_" in name
        if is_a_source and _runs_smoothly(values[np.argsort(feature[some], kind="stable")]):
            return Finding("trait-in-hindsight", column=column, other_column=name)
    return None


def _comparable(cells: arrow.Column, rows: Index) -> NDArray[Any]:
    """Floats for numbers, and whole codes for anything else."""
    cells = arrow.as_arrow(cells.take(arrow.from_numpy(rows)))
    reading = numbers_in(cells)
    return arrow.encode(arrow.as_text(cells))[0] + 1 if len(reading.strays) else reading.values


def _runs_smoothly(values: NDArray[Any]) -> bool:
    """Whether neighbours are far more alike than any two are."""
    if values.dtype.kind == "f":
        ranks = np.searchsorted(np.sort(values), values).astype(np.float64)
        apart, by_chance = np.square(np.diff(ranks)).mean(), 2 * ranks.var()
    else:
        apart = np.mean(np.diff(values) != 0)
        by_chance = 1 - np.square(np.bincount(values) / len(values)).sum()
    return bool(apart < (1 - _EXPLAINED) * by_chance)
