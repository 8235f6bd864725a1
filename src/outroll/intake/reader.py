"""How each batch of a large input is read: settled once, from its first rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from outroll.core.tally import Array
from outroll.engines.rescan import Scanner
from outroll.engines.rows import Rows
from outroll.errors import Finding, InputError
from outroll.intake.checks import MOST_GROUPS, Columns, check_rows, table_columns, too_many_groups
from outroll.intake.request import Request, id_column, score_names
from outroll.intake.value_counts import ValueCounts
from outroll.tables.exports import ScoreColumn, choose_scores
from outroll.tables.labels import Classes, choose_classes, mark_labels, read_labels
from outroll.tables.names import name_key
from outroll.tables.table import Table
from outroll.tables.values.categories import is_missing_word
from outroll.text import quoted

# As many as `choose_scores` looks at in a whole table.
HEAD_ROWS = 10_000
_MOST_LABELS = 1_000
_COUNTING_FINDING = "predicted-labels-differ"

# Applies a function to the first rows of an input, wherever they are.
OnHead = Callable[[Callable[[Table], Any]], Any]


class ThirdClass(InputError):
    """A batch has a label that the earlier ones lack. Which is the odd one takes a full count."""


@dataclass(frozen=True)
class Recipe:
    label: str
    classes: Classes
    scores: Mapping[str, ScoreColumn]
    roles: Mapping[str, str]
    drop_missing: bool
    id_column: str | None
    # PyCaret's predicted classes, by which its scores were or were not converted.
    predicted: str | None
    # What the first rows showed.
    findings: Sequence[Finding]
    head_rows: int
    head_groups: int

    def findings_among(self, rows: int) -> list[Finding]:
        """Says so where a finding counts only the first of that many rows."""
        note = " Only those first rows were compared." if rows > self.head_rows else ""
        return [
            replace(one, message=one.message + note) if one.code == _COUNTING_FINDING else one
            for one in self.findings
        ]

    @property
    def columns(self) -> list[str]:
        scores = [column for score in self.scores.values() for column in score.columns]
        names = [self.label, *scores, *self.roles.values(), self.predicted]
        return list(dict.fromkeys(filter(None, names)))

    def unchecked(self, batch: Table) -> Columns:
        categories = batch.categories(self.label)
        try:
            labels = mark_labels(categories, self.classes, column=self.label, where=batch.where)
        except InputError as error:
            raise ThirdClass(str(error)) from None
        scores = {name: self._read(score, batch) for name, score in self.scores.items()}
        return table_columns(batch, self.label, labels, scores, self.roles)

    def rows(self, batch: Table) -> Rows:
        return check_rows(self.unchecked(batch), self.drop_missing)[0]

    def _read(self, score: ScoreColumn, batch: Table) -> Array:
        values = score.read(batch)
        if self.predicted and name_key(score.name) == "prediction_score":
            (own,), _ = choose_scores(batch, self.label, self.classes, [score.name])
            if own != score and not np.array_equal(own.read(batch), values, equal_nan=True):
                raise InputError(
                    f"Is {quoted(score.name)} the probability of the predicted class, as in "
                    f"PyCaret? The first rows and those from {batch.where(0)} on disagree. Give "
                    f"the probability of {quoted(self.classes.positive)} under another name."
                )
        return values


def settle_recipe(request: Request, scanner: Scanner, on_head: OnHead) -> Recipe:
    request = replace(request, data=None)  # It is sent to Spark's workers.
    recipe: Recipe
    label, recipe = on_head(partial(_recipe_if_plain, request))
    if recipe is None:
        first_two = _count_labels(scanner, label, until_two=True)
        classes = _classes_if_plain(first_two.names, request.positive)
        classes = classes or classes_of_all(scanner, label, request.positive)
        recipe = on_head(partial(_recipe, request, classes))
    return recipe


def classes_of_all(scanner: Scanner, label: str, positive: Any) -> Classes:
    """Reads every label, and so refuses in the words that a table in memory would get."""
    spellings = _count_labels(scanner, label, until_two=False)
    places = list(map(scanner.spell_places, spellings.places.values()))
    miniature = spellings.miniature()
    return read_labels(miniature, positive, column=label, where=places.__getitem__).classes


def _recipe_if_plain(request: Request, head: Table) -> tuple[str, Recipe | None]:
    """The label's column, and the recipe if the first rows settle the classes."""
    label = head.find(request.labels)
    names = head.categories(label).names
    _check_label_count(len(names), label)
    classes = _classes_if_plain(names, request.positive)
    return label, None if classes is None else _recipe(request, classes, head)


def _classes_if_plain(names: list[str], positive: Any) -> Classes | None:
    """Whether NA is a class or a missing label is known only when all have been seen."""
    try:
        classes = choose_classes(names, positive, "")
    except InputError:
        return None
    return None if any(map(is_missing_word, vars(classes).values())) else classes


def _count_labels(scanner: Scanner, label: str, until_two: bool) -> ValueCounts:
    spellings = ValueCounts.join(scanner.scan([label], partial(_labels_in, label, until_two)))
    _check_label_count(len(spellings), label)
    return spellings


def _labels_in(label: str, until_two: bool, _: int, batches: Iterator[Table]) -> ValueCounts:
    spellings = ValueCounts()
    for batch in batches:
        categories = batch.categories(label)
        _check_label_count(max(len(spellings), len(categories.names)), label)
        spellings.add(categories, batch.where)
        if until_two and sum(not is_missing_word(key) for key in spellings.places) >= 2:
            break
    return spellings


def _check_label_count(count: int, label: str) -> None:
    if count > _MOST_LABELS:
        raise InputError(
            f"{quoted(label)} has more than {_MOST_LABELS:,} classes, where a yes/no label has "
            "two. Choose another column as the label."
        )


def _recipe(request: Request, classes: Classes, head: Table) -> Recipe:
    label = head.find(request.labels)
    roles = {role: head.find(name) for role, name in request.roles.items()}
    scores, findings = _score_columns(request.scores, head, label, classes, tuple(roles.values()))
    groups = len(head.categories(roles["by"]).names) if "by" in roles else 0
    if groups > MOST_GROUPS:
        raise too_many_groups(roles["by"])
    predicted = None
    if any(name_key(score.name) == "prediction_score" for score in scores.values()):
        predicted = next((c for c in head.columns if name_key(c) == "prediction_label"), None)
    return Recipe(
        label,
        classes,
        scores,
        roles,
        request.drop_missing,
        id_column(head, request.id_column),
        predicted,
        findings,
        len(head),
        groups,
    )


def _score_columns(
    given: Any, head: Table, label: str, classes: Classes, others: tuple[str, ...]
) -> tuple[dict[str, ScoreColumn], list[Finding]]:
    if (names := score_names(given)) is not None:
        columns, findings = choose_scores(head, label, classes, names, others=others)
        return {column.name: column for column in columns}, findings
    if not given:
        raise InputError('No scores were given. Pass an array, or several as {"name": array}.')
    scores, findings = {}, []
    for name, column in given.items():
        (scores[str(name)],), more = choose_scores(head, label, classes, [column])
        findings += more
    if len(scores) < len(given):
        raise InputError("Two models have the same name. Give each its own.")
    return scores, findings
