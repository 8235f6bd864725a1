"""From columns to checked rows. Whatever would make a figure wrong is refused by column and row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from outroll.core.tally import Array
from outroll.engines.rows import Rows
from outroll.errors import Finding, InputError
from outroll.tables.labels import Classes, Labels, read_labels
from outroll.tables.values.categories import Categories
from outroll.text import quoted, row_number

if TYPE_CHECKING:
    from outroll.tables.table import Table

MOST_GROUPS = 200
NO_GROUP = "(missing)"
# Squares of weights, and sums of counts, must stay within what float64 and int64 hold.
WEIGHT_RANGE = (1e-100, 1e100)
LARGEST_COUNT = 10**13


@dataclass(frozen=True)
class Columns:
    """Unchecked columns of equal length. `titles` has the user's name for each role."""

    labels: Labels
    scores: Mapping[str, Array]
    weight: Array | None = None
    count: Array | None = None
    cluster: Categories | None = None
    by: Categories | None = None
    titles: Mapping[str, str] = field(default_factory=dict)
    where: Callable[[int], str] = row_number

    def refuse(self, bad: Array, title: str, fault: str, remedy: str) -> None:
        if bad.any():
            where = self.where(int(bad.argmax()))
            raise InputError(f"{quoted(title)} has {fault} in {where}. {remedy}")

    def title(self, role: str) -> str:
        return self.titles.get(role, role)


def check_rows(columns: Columns, drop_missing: bool) -> tuple[Rows, int]:
    """The rows that count, and how many were dropped as missing. Serves a batch as well."""
    absent = _absent(columns)

    def among_present(bad: Array) -> Array:
        return bad if absent is None else bad & ~absent

    hint = "Fill it in, or leave such rows out with --drop-missing."
    missing = []
    if columns.labels.missing is not None:
        missing.append((columns.labels.missing, columns.title("labels"), "a missing label"))
    for name, scores in columns.scores.items():
        if not np.isfinite(scores).all():
            remedy = "Replace it with a finite number."
            columns.refuse(among_present(np.isinf(scores)), name, "an infinite score", remedy)
            missing.append((np.isnan(scores), name, "a missing (NaN) score"))
    dropped = None
    for bad, title, fault in missing:
        if not drop_missing:
            columns.refuse(among_present(bad), title, fault, hint)
        dropped = among_present(bad) if dropped is None else dropped | among_present(bad)
    gone = absent if dropped is None else dropped if absent is None else dropped | absent

    if columns.cluster is not None:
        nameless = columns.cluster.codes < 0
        columns.refuse(
            nameless if gone is None else nameless & ~gone,
            columns.title("cluster"),
            "a missing cluster",
            "Give every row the name of its cluster.",
        )
    rows = Rows(
        is_positive=columns.labels.is_positive,
        scores=dict(columns.scores),
        weights=None if columns.weight is None else columns.weight.astype(np.float64, copy=False),
        counts=None if columns.count is None else columns.count.astype(np.int64),
        clusters=None if columns.cluster is None else columns.cluster.codes,
        groups=None if columns.by is None else _groups(columns.by, columns.title("by")),
    )
    if gone is not None and gone.any():
        rows = rows.take(~gone)
    return rows, 0 if dropped is None else int(np.count_nonzero(dropped))


def check_remainder(totals: tuple[float, float], classes: Classes, dropped: int) -> list[Finding]:
    """Refuse if dropping rows took a whole class; else say how many went."""
    for total, name, side in zip(totals, vars(classes).values(), vars(classes), strict=True):
        if not total:
            raise InputError(
                f"Only one class is left: there are no {side} rows ({quoted(name)}) once rows with "
                "a missing value or a weight or count of zero are left out. Both are needed."
            )
    if not dropped:
        return []
    rows = "1 row was" if dropped == 1 else f"{dropped:,} rows were"
    return [Finding("rows-dropped", f"{rows} dropped for a missing label or score.")]


def checked(columns: Columns, drop_missing: bool) -> tuple[Rows, list[Finding]]:
    rows, dropped = check_rows(columns, drop_missing)
    positives = int(np.count_nonzero(rows.is_positive))
    return rows, check_remainder(
        (positives, len(rows) - positives), columns.labels.classes, dropped
    )


def read_rows(
    table: "Table",
    label: str,
    *,
    positive: Any,
    drop_missing: bool,
    weight: str | None = None,
    count: str | None = None,
    cluster: str | None = None,
    by: str | None = None,
) -> tuple[Rows, Classes, list[Finding]]:
    """A table's rows, as yet without scores."""
    label = table.find(label)
    labels = read_labels(table.categories(label), positive, column=label, where=table.where)
    roles = {"weight": weight, "count": count, "cluster": cluster, "by": by}
    rows, findings = checked(table_columns(table, label, labels, {}, roles), drop_missing)
    kept = np.arange(len(table)) if rows.table_rows is None else rows.table_rows
    return replace(rows, table=table, table_rows=kept), labels.classes, findings


def table_columns(
    table: "Table",
    label: str,
    labels: Labels,
    scores: Mapping[str, Array],
    roles: Mapping[str, str | None],
) -> Columns:
    """Fetch the columns named for the roles weight, count, cluster and by."""
    titles = {role: table.find(name) for role, name in roles.items() if name is not None}
    given: dict[str, Any] = {
        role: table.numbers(name) if role in ("weight", "count") else table.categories(name)
        for role, name in titles.items()
    }
    return Columns(labels, scores, titles=titles | {"labels": label}, where=table.where, **given)


def too_many_groups(title: str) -> InputError:
    return InputError(
        f"--by {quoted(title)} has more than {MOST_GROUPS} values. "
        "Choose a column with fewer, or sort its values into bands first."
    )


def _absent(columns: Columns) -> Array | None:
    """The rows with a weight or count of zero."""
    absent = None
    for role, values in (("weight", columns.weight), ("count", columns.count)):
        if values is None:
            continue
        title, remedy = columns.title(role), f"Give every row a {role} of 0 or more."
        values = values.astype(np.float64, copy=False)
        columns.refuse(np.isnan(values), title, f"a missing {role}", remedy)
        columns.refuse(values < 0, title, f"a negative {role}", remedy)
        columns.refuse(np.isinf(values), title, f"an infinite {role}", remedy)
        zero = values == 0
        if role == "weight":
            extreme = ((values < WEIGHT_RANGE[0]) & ~zero) | (values > WEIGHT_RANGE[1])
            columns.refuse(extreme, title, "a weight outside 1e-100 to 1e100", "Rescale it.")
        else:
            remedy = "A count is a whole number of cases; for sampling weights use --weight."
            columns.refuse(values != np.floor(values), title, "a fraction", remedy)
            too_many = np.cumsum(values) > LARGEST_COUNT
            columns.refuse(too_many, title, f"a total past {LARGEST_COUNT:,}", remedy)
        absent = zero if absent is None else absent | zero
    return absent


def _groups(by: Categories, title: str) -> Categories:
    if len(by.names) > MOST_GROUPS:
        raise too_many_groups(title)
    if not (by.codes < 0).any():
        return by
    names = by.names if NO_GROUP in by.names else [*by.names, NO_GROUP]
    return Categories(np.where(by.codes < 0, names.index(NO_GROUP), by.codes), names)
