"""The one way from a caller's columns to checked rows: for arrays, a whole table, or its batches.

How to read is settled once, from the first rows. A whole table is its own first and only batch.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.engines.rows.checks import Unchecked, check_remainder, check_rows
from outroll.engines.rows.group_bands import GroupBands, SpreadOf, groups_of_array
from outroll.engines.rows.request import Request, holds_numbers
from outroll.engines.rows.scales import Scales, negated
from outroll.engines.rows.scores import choose_models
from outroll.engines.rows.units import as_probabilities
from outroll.messages.errors import Finding, InputError
from outroll.messages.places import Locator, row_at
from outroll.stats.money.cell_values import CellValues, is_value_role
from outroll.stats.tally.arms import TREATMENT
from outroll.stats.tally.tally import Array
from outroll.tables.cells.arrays import as_categories, as_numbers
from outroll.tables.labels.labels import Classes, Labels
from outroll.tables.labels.rules import LabelRule, label_array, label_column
from outroll.tables.labels.treatment import Treatment
from outroll.tables.names import matching
from outroll.tables.scores.cells import Limit, limit_finding
from outroll.tables.scores.layout import Layout, Question, ScoreColumn
from outroll.tables.table import Table

if TYPE_CHECKING:
    from outroll.engines.rows.outcomes import Join

# For each model, how many of its cells lie beyond each detection limit.
Limits = Counter[tuple[str, Limit]]


class ThirdClass(InputError):
    """A batch has a label that the earlier ones lack. Which is the odd one takes a full count."""


class Read(NamedTuple):
    """The rows that count, and how many were dropped as missing."""

    rows: Rows
    dropped: int
    limits: Limits


@dataclass(frozen=True)
class RowReader:
    rule: LabelRule
    # The column for "label" and for each role, unless its values were given.
    titles: Mapping[str, str]
    # For each role its values, or None.
    roles: Mapping[str, Any]
    scores: Mapping[str, ScoreColumn | Array]
    drop_missing: bool
    id_column: str | None
    # What the first rows showed, and how many they were.
    findings: Sequence[Finding]
    head_rows: int
    values: CellValues | None
    scales: Scales
    # Where the column of groups holds amounts. It takes all rows to tell.
    bands: GroupBands | None = None
    treatment: Treatment | None = None

    @staticmethod
    def settle(
        request: Request,
        rule: LabelRule,
        head: Table | None,
        measured: Mapping[Question, Any] | None = None,
        join: Join | None = None,
    ) -> RowReader:
        """`measured` is given where `head` is only the first rows; see `Layout`."""
        titles, id_column, layout = {}, None, None
        if request.values is not None:
            _check_value_columns(request.values, head, join)
        if head is not None:
            for role, name in {"label": request.labels, **request.roles}.items():
                if isinstance(name, str):
                    titles[role] = _holder(role, name, head, join).find(name)
            if label := titles.get("label"):
                truth = _truth(rule, label, head, join)
                layout = Layout(head, label, rule, truth, join is None, measured, request.threshold)
        scores, findings = (
            choose_models(request, rule, head, layout, titles) if request.is_scored else ({}, [])
        )
        if head is not None and request.id_column:
            id_column = head.find(request.id_column)
        roles = {
            role: None if role in titles else _given(role, values)
            for role, values in request.roles.items()
        }
        drops, rows = request.drop_missing, len(head or ())
        scales = request.scales.of(list(scores), request.saved)
        classes = layout.truth if layout else lambda: _given_truth(request)
        scores, scales, about_units = as_probabilities(scores, scales, request, layout, classes)
        findings += about_units
        reader = RowReader(
            rule, titles, roles, scores, drops, id_column, findings, rows, request.values, scales
        )
        if TREATMENT not in roles:
            return reader
        title = titles.get(TREATMENT, TREATMENT)
        arms: Any = roles[TREATMENT]
        if head is not None and arms is None:
            arms = _holder(TREATMENT, title, head, join).categories(title)
        treatment = Treatment.settle(title, arms.names, request.treated)
        return replace(reader, findings=[*findings, *treatment.findings], treatment=treatment)

    @property
    def classes(self) -> Classes:
        return self.rule.classes

    @property
    def columns(self) -> list[str]:
        scores = [c for s in self.scores.values() if isinstance(s, ScoreColumn) for c in s.columns]
        return list(dict.fromkeys([*self.titles.values(), *scores]))

    def origin(self, file: str | None) -> dict[str, str | None]:
        roles = {
            role: self.titles.get(role, role) for role in self.roles if not is_value_role(role)
        }
        treated = {"treated": self.treatment.treated} if self.treatment else {}
        return {"file": file, "label": self.titles.get("label"), **roles, **treated}

    def rows(self, batch: Table) -> Rows:
        return self.read_batch(batch).rows

    def read_batch(self, batch: Table) -> Read:
        try:
            labels = self.rule.mark(batch, self.titles["label"])
        except InputError as error:
            raise (InputError if self.rule.is_open else ThirdClass)(error.reason) from None
        return self.read(batch, labels)

    def read(self, table: Table | None, labels: Labels, join: Join | None = None) -> Read:
        """With a `join`, there are labels only for its rows."""
        scores: dict[str, Any] = dict(self.scores)
        joined: dict[str, Any] = {}
        roles, limits = dict(self.roles), Limits()
        if table is not None:
            for name, score in self.scores.items():
                if isinstance(score, ScoreColumn):
                    scores[name], beyond = score.read(table)
                    limits.update({(name, limit): count for limit, count in beyond.items()})
            for role in filter(self.titles.__contains__, self.roles):
                holder = _holder(role, self.titles[role], table, join)
                is_numbers = holds_numbers(role) or (role == "by" and self.bands is not None)
                fetch = holder.numbers if is_numbers else holder.categories
                del roles[role]
                (roles if holder is table else joined)[role] = fetch(self.titles[role])
        data = [] if table is None else [("data", table)]
        expected = len(labels.is_positive if join is None else join.table)
        named = [*scores.items(), *zip(map(_called, roles), roles.values(), strict=True), *data]
        for name, values in named:
            if (length := len(getattr(values, "codes", values))) != expected:
                raise InputError("unequal-lengths", labels=expected, rows=length, name=name)
        where: Locator = row_at if table is None else table.where
        if join is not None:
            scores = {name: values[join.rows] for name, values in scores.items()}
            roles = {role: values.take(join.rows) for role, values in roles.items()} | joined
            where = join.where
        roles = {role: roles[role] for role in self.roles}
        if self.bands is not None:
            roles["by"] = self.bands.groups(roles["by"])
        if self.treatment is not None:
            roles[TREATMENT] = self.treatment.mark(roles[TREATMENT], where)
        scores |= {name: negated(scores[name]) for name in self.scales.lower}
        unchecked = Unchecked(labels, scores, roles, self.titles, where, self.values)
        rows, dropped = check_rows(unchecked, self.drop_missing)
        taken = rows.taken if join is None else join.rows[rows.places]
        rows = replace(rows, table=table, taken=taken, id_column=self.id_column)
        return Read(rows, dropped, limits)


def read_whole(
    request: Request, table: Table | None, join: Join | None = None, rule: LabelRule | None = None
) -> tuple[Rows, RowReader, list[Finding]]:
    """A `rule` that another table has settled holds for this one too."""
    labelled = table if join is None else join.outcomes
    if labelled is None or not isinstance(request.labels, str):
        where = row_at if table is None else table.where
        rule, labels = label_array(request.labels, request.wanted, where)
    elif rule is None:
        rule, labels = label_column(labelled, labelled.find(request.labels), request.wanted)
    else:
        labels = rule.mark(labelled, labelled.find(request.labels))
    reader = RowReader.settle(request, rule, table, join=join)
    if table is not None and (by := reader.titles.get("by")) and by not in request.categories:
        spread = SpreadOf(by).measure(_holder("by", by, table, join))
        reader = replace(reader, bands=GroupBands.of(by, spread))
    rows, dropped, limits = reader.read(table, labels, join)
    positives = int(np.count_nonzero(rows.is_positive))
    try:
        remainder = check_remainder((positives, len(rows) - positives), labels.classes, dropped)
    except InputError as error:
        if join is None or len(join.rows) == len(join.table):
            raise
        raise error.within(
            "after-join", joined=join.finding, outcomes_file=join.outcomes.name
        ) from None
    spans = {name: (rows.scores[name].min(), rows.scores[name].max()) for name, _ in limits}
    findings = [
        *(() if table is None else table.findings),
        *(() if join is None else (*join.outcomes.findings, join.finding)),
        *reader.findings,
        *limit_findings(limits, spans, reader.scales),
        *remainder,
    ]
    return rows, reader, findings


def limit_findings(
    limits: Limits, spans: Mapping[str, tuple[float, float]], scales: Scales
) -> list[Finding]:
    """`spans` has the lowest and highest score of each model that has limits."""
    by_model: dict[str, Counter[Limit]] = {}
    for (name, limit), count in sorted(limits.items()):
        by_model.setdefault(name, Counter())[limit] = count
    given = {
        name: (-high, -low) if name in scales.lower else (low, high)
        for name, (low, high) in spans.items()
    }
    return [limit_finding(name, own, given[name]) for name, own in by_model.items()]


def _given(role: str, values: Any) -> Any:
    if holds_numbers(role):
        return as_numbers(values, _called(role))
    return (groups_of_array if role == "by" else as_categories)(values, role)


def _called(role: str) -> str:
    return f"value {role}" if is_value_role(role) else role


def _check_value_columns(values: CellValues, table: Table | None, join: Join | None) -> None:
    if table is None:
        if values.columns:
            raise InputError("needs-data.value", column=values.columns[0])
        return
    names = [*table.columns, *(() if join is None else join.outcomes.columns)]
    values.check_unambiguous(names)
    for column in values.columns:
        if not matching(column, names):
            raise InputError(
                "value-column-unknown", column=column, file=table.name, columns=table.columns
            )


def _holder(role: str, name: str, table: Table, join: Join | None) -> Table:
    """The outcomes give the label, and any other column that only they have."""
    if join is None:
        return table
    only_there = matching(name, join.outcomes.columns) and not matching(name, table.columns)
    return join.outcomes if role == "label" or only_there else table


def _given_truth(request: Request) -> Array:
    return label_array(request.labels, request.wanted, row_at)[1].as_numbers()


def _truth(rule: LabelRule, label: str, table: Table, join: Join | None) -> Callable[[], Array]:
    def truth() -> Array:
        labels = rule.mark(table if join is None else join.outcomes, label)
        of_rows = np.full(len(table), np.nan)
        of_rows[slice(None) if join is None else join.rows] = labels.as_numbers()
        return of_rows

    return truth
