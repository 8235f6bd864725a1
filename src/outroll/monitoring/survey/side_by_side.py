"""Reads a table's columns on all cores, where their order cannot matter."""

from collections.abc import Sequence

from outroll.machine.threads import in_threads
from outroll.model.features import CategoryFeature, Feature, RawColumn
from outroll.tables.cells import arrow
from outroll.tables.table import Table

THREADS_FROM = 50_000


def read_side_by_side(features: Sequence[Feature], table: Table) -> list[RawColumn]:
    """Numbers written as text wait their turn: one column may settle what 1.234 means in the next.

    So do the columns of files, whose readers serve one thread.
    """
    columns = [table.find(feature.column) for feature in features]

    def early(place: int) -> RawColumn | None:
        feature, column = features[place], columns[place]
        if isinstance(feature, CategoryFeature) or arrow.is_number(table.cells(column).type):
            return feature.read(table, column)
        return None

    raws: list[RawColumn | None] = [None] * len(features)
    if not table.paths and len(table) >= THREADS_FROM:
        raws = in_threads(early, range(len(features)))
    return [
        feature.read(table, column) if raw is None else raw
        for feature, column, raw in zip(features, columns, raws, strict=True)
    ]
