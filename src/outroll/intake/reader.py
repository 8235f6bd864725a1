"""The one way from a caller's columns to checked rows: for arrays, a whole table, or its batches.

How to read is settled once, from the first rows. A whole table is its own first and only batch.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outroll.core.entries import QUANTITIES
from outroll.core.tally import Array
from outroll.engines.rows import Rows
from outroll.errors import Finding, InputError
from outroll.intake.checks import Unchecked, check_remainder, check_rows
from outroll.intake.request import Request, score_names
from outroll.tables.exports import ScoreColumn, choose_scores, predicted_class_column
from outroll.tables.labels import Classes, Labels, mark_labels, read_labels
from outroll.tables.names import looks_like_id
from outroll.tables.table import Table
from outroll.tables.values.arrays import as_categories, as_numbers
from outroll.text import quoted, row_number


class ThirdClass(InputError):
    """A batch has a label that the earlier ones lack. Which is the odd one takes a full count."""


@dataclass(frozen=True)
class RowReader:
    classes: Classes
    # The table's column for "label" and for each role, unless its values were given.
    titles: Mapping[str, str]
    # For each role its values, or None.
    roles: Mapping[str, Any]
    scores: Mapping[str, ScoreColumn | Array]
    drop_missing: bool
    id_column: str | None
    # PyCaret's predicted classes, by which its scores were or were not converted.
    predicted: str | None
    # What the first rows showed, and how many they were.
    findings: Sequence[Finding]
    head_rows: int

    @staticmethod
    def settle(request: Request, classes: Classes, head: Table | None) -> "RowReader":
        titles, id_column, predicted = {}, None, None
        if head is not None:
            given = {"label": request.labels, **request.roles}
            titles = {role: head.find(v) for role, v in given.items() if isinstance(v, str)}
        scores, findings = (
            _scores(request, classes, head, titles) if request.is_scored else ({}, [])
        )
        if head is not None:
            named = request.id_column and head.find(request.id_column)
            id_column = named or next(filter(looks_like_id, head.columns), None)
            columns = (score.name for score in scores.values() if isinstance(score, ScoreColumn))
            predicted = next(filter(None, (predicted_class_column(head, c) for c in columns)), None)
        roles = {
            role: None
            if role in titles
            else (as_numbers if role in QUANTITIES else as_categories)(values, role)
            for role, values in request.roles.items()
        }
        drops, rows = request.drop_missing, len(head or ())
        return RowReader(
            classes, titles, roles, scores, drops, id_column, predicted, findings, rows
        )

    @property
    def columns(self) -> list[str]:
        scores = [c for s in self.scores.values() if isinstance(s, ScoreColumn) for c in s.columns]
        return list(dict.fromkeys(filter(None, [*self.titles.values(), *scores, self.predicted])))

    def origin(self, file: str | None) -> dict[str, str | None]:
        roles = {role: self.titles.get(role, role) for role in self.roles}
        return {"file": file, "label": self.titles.get("label"), **roles}

    def rows(self, batch: Table) -> Rows:
        return self.read_batch(batch)[0]

    def read_batch(self, batch: Table) -> tuple[Rows, int]:
        label = self.titles["label"]
        categories = batch.categories(label)
        try:
            labels = mark_labels(categories, self.classes, column=label, where=batch.where)
        except InputError as error:
            raise ThirdClass(str(error)) from None
        for score in self.scores.values():
            if isinstance(score, ScoreColumn) and predicted_class_column(batch, score.name):
                self._check_conversion(score, batch)
        return self.read(batch, labels)

    def read(self, table: Table | None, labels: Labels) -> tuple[Rows, int]:
        """The rows that count, and how many were dropped as missing."""
        scores: dict[str, Any] = dict(self.scores)
        roles, where = dict(self.roles), row_number if table is None else table.where
        if table is not None:
            scores |= {n: s.read(table) for n, s in scores.items() if isinstance(s, ScoreColumn)}
            for role in filter(self.titles.__contains__, self.roles):
                fetch = table.numbers if role in QUANTITIES else table.categories
                roles[role] = fetch(self.titles[role])
        data = [] if table is None else [("data", table)]
        for name, values in [*scores.items(), *roles.items(), *data]:
            if (length := len(getattr(values, "codes", values))) != len(labels.is_positive):
                raise InputError(
                    f"There are {len(labels.is_positive):,} labels but {length:,} rows in "
                    f"{quoted(name)}. Each row needs one of each."
                )
        unchecked = Unchecked(labels, scores, roles, self.titles, where)
        rows, dropped = check_rows(unchecked, self.drop_missing)
        return replace(rows, table=table, id_column=self.id_column), dropped

    def _check_conversion(self, score: ScoreColumn, batch: Table) -> None:
        (own,), _ = choose_scores(batch, self.titles["label"], self.classes, [score.name])
        if own != score and not np.array_equal(own.read(batch), score.read(batch), equal_nan=True):
            raise InputError(
                f"Is {quoted(score.name)} the probability of the predicted class, as in "
                f"PyCaret? The first rows and those from {batch.where(0)} on disagree. Give "
                f"the probability of {quoted(self.classes.positive)} under another name."
            )


def read_whole(request: Request, table: Table | None) -> tuple[Rows, RowReader, list[Finding]]:
    values, column, where = request.labels, "labels", row_number if table is None else table.where
    if table is not None and isinstance(values, str):
        column, values = table.find(values), table.categories(values)
    labels = read_labels(values, request.positive, column=column, where=where)
    reader = RowReader.settle(request, labels.classes, table)
    rows, dropped = reader.read(table, labels)
    positives = int(np.count_nonzero(rows.is_positive))
    remainder = check_remainder((positives, len(rows) - positives), labels.classes, dropped)
    return rows, reader, [*(() if table is None else table.findings), *reader.findings, *remainder]


def _scores(
    request: Request, classes: Classes, head: Table | None, titles: Mapping[str, str]
) -> tuple[dict[str, ScoreColumn | Array], list[Finding]]:
    given, findings = request.scores, []

    def named(table: Table, names: list[str]) -> list[ScoreColumn]:
        if "label" not in titles:
            raise InputError("To take scores from data by name, name the labels' column too.")
        others = tuple(titles.values())
        columns, more = choose_scores(table, titles["label"], classes, names, others=others)
        findings.extend(more)
        return columns

    if head is not None and (names := score_names(given)) is not None:
        return {column.name: column for column in named(head, names)}, findings
    if given is None or (isinstance(given, Mapping) and not given):
        raise InputError('No scores were given. Pass an array, or several as {"name": array}.')
    if not isinstance(given, Mapping):
        name = getattr(given, "name", None)
        given = {name if isinstance(name, str) and name else "score": given}
    scores: dict[str, ScoreColumn | Array] = {}
    for name, values in given.items():
        if head is not None and isinstance(values, str):
            scores[str(name)] = named(head, [values])[0]
        else:
            scores[str(name)] = as_numbers(values, f"The scores {quoted(name)}")
    if len(scores) < len(given):
        raise InputError("Two models have the same name. Give each its own.")
    return scores, findings
