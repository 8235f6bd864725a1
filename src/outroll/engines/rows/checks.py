"""From columns to checked rows. Whatever would make a figure wrong is refused by column and row."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.messages.errors import Finding, InputError
from outroll.messages.places import Locator
from outroll.stats.money.cell_values import LARGEST, CellValues, value_role
from outroll.stats.tally.arms import TREATMENT
from outroll.stats.tally.entries import QUANTITIES
from outroll.stats.tally.tally import Array
from outroll.tables.cells.categories import Categories
from outroll.tables.labels.labels import Classes, Labels
from outroll.tables.labels.treatment import OTHER_ARM

MOST_GROUPS, MOST_GRADES = 200, 100
NO_GROUP = "(missing)"
# Squares of weights, and sums of counts, must stay within what float64 and int64 hold.
WEIGHT_RANGE = (1e-100, 1e100)
LARGEST_COUNT = 10**13
# A mask that fits any length, and costs clean rows nothing.
_NO_ROW: Any = np.False_


@dataclass(frozen=True)
class Unchecked:
    """Columns of equal length. `titles` has the user's name for the label and each role."""

    labels: Labels
    scores: dict[str, Array]
    # Numbers for the quantities, and categories for cluster, by and grade.
    roles: Mapping[str, Any]
    titles: Mapping[str, str]
    where: Locator
    values: CellValues | None = None

    def refuse(self, bad: Array, key: str, column: str, **fields: Any) -> None:
        if bad.any():
            raise InputError(key, column=column, place=self.where(int(bad.argmax())), **fields)

    def title(self, role: str) -> str:
        return self.titles.get(role, role)


def check_rows(columns: Unchecked, drop_missing: bool) -> tuple[Rows, int]:
    """The rows that count, and how many were dropped as missing."""
    absent, dropped = _absent(columns), _NO_ROW
    missing = []
    if (arms := columns.roles.get(TREATMENT)) is not None:
        absent = absent | (arms == OTHER_ARM)
        missing.append((np.isnan(arms), "missing-arm", columns.title(TREATMENT)))
    if columns.labels.missing is not None:
        title = columns.titles.get("label", "labels")
        missing.append((columns.labels.missing, "missing-label", title))
    for name, scores in columns.scores.items():
        if not np.isfinite(scores).all():
            columns.refuse(np.isinf(scores) & ~absent, "infinite-score", name)
            missing.append((np.isnan(scores), "missing-score", name))
    for bad, key, title in missing:
        if not drop_missing:
            columns.refuse(bad & ~absent, key, title)
        dropped = dropped | (bad & ~absent)
    gone = dropped | absent

    cluster, by, grade = map(columns.roles.get, ("cluster", "by", "grade"))
    if by is not None:
        check_group_count(len(by.names), columns.title("by"))
    if grade is not None:
        check_grade_count(grade.names, columns.title("grade"))
    if cluster is not None:
        columns.refuse((cluster.codes < 0) & ~gone, "missing-cluster", columns.title("cluster"))
    given = {role: values for role, values in columns.roles.items() if role in QUANTITIES}
    if arms is not None:
        given[TREATMENT] = arms == 1
    if columns.values is not None:
        given |= _cell_values(columns, columns.values, gone)
    rows = Rows(
        columns.labels.is_positive,
        columns.scores,
        {role: values.astype(QUANTITIES[role], copy=False) for role, values in given.items()},
        clusters=cluster and cluster.codes,
        groups=by and with_blanks_named(by),
        grades=grade and with_blanks_named(grade),
    )
    return rows.take(~gone) if gone.any() else rows, int(np.count_nonzero(dropped))


def check_remainder(totals: Iterable[int], classes: Classes, dropped: int) -> list[Finding]:
    """Refuse if dropping rows took a whole class; else say how many went."""
    for total, name, is_positive in zip(totals, classes, (True, False), strict=True):
        if not total:
            raise InputError("one-class-left", is_positive=is_positive, name=name)
    return [Finding("rows-dropped", rows=dropped)] if dropped else []


def check_group_count(count: int, title: str) -> None:
    if count > MOST_GROUPS:
        raise InputError("too-many-groups", column=title, most=MOST_GROUPS)


def check_grade_count(names: list[str], title: str) -> None:
    if len(names) - (NO_GROUP in names) > MOST_GRADES:
        raise InputError("too-many-grades", column=title, most=MOST_GRADES)


def _absent(columns: Unchecked) -> Array:
    """The rows with a weight or count of zero."""
    absent = _NO_ROW
    for role in filter(columns.roles.__contains__, ("weight", "count")):
        title, values = columns.title(role), columns.roles[role].astype(np.float64, copy=False)
        columns.refuse(np.isnan(values), "bad-quantity.missing", title, word=role)
        columns.refuse(values < 0, "bad-quantity.negative", title, word=role)
        columns.refuse(np.isinf(values), "bad-quantity.infinite", title, word=role)
        zero = values == 0
        if role == "weight":
            extreme = ((values < WEIGHT_RANGE[0]) & ~zero) | (values > WEIGHT_RANGE[1])
            columns.refuse(extreme, "bad-quantity.extreme", title)
        else:
            columns.refuse(values != np.floor(values), "bad-quantity.fraction", title)
            too_many = np.cumsum(values) > LARGEST_COUNT
            columns.refuse(too_many, "bad-quantity.total", title, most=LARGEST_COUNT)
        absent = absent | zero
    return absent


def _cell_values(columns: Unchecked, stated: CellValues, gone: Array) -> dict[str, Array]:
    """What each row would earn in each cell."""
    values = {}
    for cell in stated.carried:
        term = stated.terms[cell]
        values[cell] = np.full(len(columns.labels.is_positive), term.constant)
        factors = [term.factor, *(factor for factor, _ in term.more)] if term.factor else []
        for place, factor in enumerate(factors):
            numbers = columns.roles[value_role(cell, place)].astype(np.float64, copy=False)
            title = columns.titles.get(value_role(cell, place), f"value {cell}")
            columns.refuse(np.isnan(numbers) & ~gone, "bad-row-value.missing", title)
            with np.errstate(over="ignore", invalid="ignore"):
                values[cell] += factor * numbers
            is_vast = ~(np.abs(values[cell]) < LARGEST) & ~gone
            columns.refuse(is_vast, "bad-row-value.vast", title, word=cell, most=LARGEST)
    return values


def with_blanks_named(by: Categories) -> Categories:
    if not (by.codes < 0).any():
        return by
    names = by.names if NO_GROUP in by.names else [*by.names, NO_GROUP]
    return Categories(np.where(by.codes < 0, names.index(NO_GROUP), by.codes), names)
