"""Settles how a large input is read from its first rows, looking further only where they must."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from outroll.engines.rescan import Scanner
from outroll.engines.rows.group_bands import GroupBands, SpreadOf
from outroll.engines.rows.reader import RowReader
from outroll.engines.rows.request import Request
from outroll.engines.rows.value_counts import ValueCounts
from outroll.messages.errors import InputError
from outroll.tables.cells.categories import is_missing_word
from outroll.tables.labels.labels import choose_classes
from outroll.tables.labels.rules import (
    LabelRule,
    Wanted,
    closed_rule,
    offers_for_many,
    open_rule,
    spelling_in,
)
from outroll.tables.scores.layout import NeedsAllRows, Question
from outroll.tables.table import Table

_MOST_LABELS = 1_000

# Applies a function to the first rows of an input, wherever they are.
OnHead = Callable[[Callable[[Table], Any]], Any]


class _FirstLook(NamedTuple):
    label: str
    names: list[str]
    # The positive class as the first rows spell it, if the label may have many values.
    spelled: str | None
    # What `_try_reader` gave, if the first rows settle the classes.
    attempt: RowReader | Question | None
    rule: LabelRule | None


def settle_reader(request: Request, scanner: Scanner, on_head: OnHead) -> RowReader:
    request = replace(request, data=None)  # It is sent to Spark's workers.
    first: _FirstLook = on_head(partial(_first_look, request))
    rule = first.rule or _rule_of_more_rows(scanner, first, request.wanted)
    measured: dict[Question, Any] = {}
    attempt = first.attempt
    while not isinstance(attempt, RowReader):
        if attempt is not None:
            measured[attempt] = attempt.join(
                scanner.scan(attempt.columns, partial(_answer, attempt))
            )
        attempt = on_head(partial(_try_reader, request, rule, measured))
    return attempt


def numbered_groups(reader: RowReader, on_head: OnHead) -> SpreadOf | None:
    """What to ask of all rows, if the groups of the first are numbers."""
    if "by" not in reader.titles:
        return None
    question = SpreadOf(reader.titles["by"])
    return None if on_head(question.measure) is None else question


def with_bands(reader: RowReader, scanner: Scanner, question: SpreadOf) -> RowReader:
    spread = question.join(scanner.scan(question.columns, partial(_answer, question)))
    return replace(reader, bands=GroupBands.of(question.column, spread))


def rule_of_all(scanner: Scanner, label: str, wanted: Wanted) -> LabelRule:
    """Reads every label, and so refuses in the words that a table in memory would get."""
    counted = _count_labels(scanner, label, until_two=False)
    places = list(map(scanner.spell_places, counted.places.values()))
    return closed_rule(counted.miniature(), wanted, label, places.__getitem__, counted.blanks)


def _first_look(request: Request, head: Table) -> _FirstLook:
    label, wanted = head.find(request.labels), request.wanted
    names = head.categories(label).names
    if wanted.is_open:
        return _FirstLook(label, names, spelling_in(head, label, wanted.positive), None, None)
    _check_label_count(names, label)
    rule = _rule_if_clear(names, wanted)
    attempt = None if rule is None else _try_reader(request, rule, {}, head)
    return _FirstLook(label, names, None, attempt, rule)


def _try_reader(
    request: Request, rule: LabelRule, measured: Mapping[Question, Any], head: Table
) -> RowReader | Question:
    """The reader, or else the columns that have to be measured on all rows first."""
    try:
        return RowReader.settle(request, rule, head, measured)
    except NeedsAllRows as need:
        return need.question


def _answer(question: Question, _: int, batches: Iterator[Table]) -> Any:
    return question.join([question.measure(batch) for batch in batches])


def _rule_of_more_rows(scanner: Scanner, first: _FirstLook, wanted: Wanted) -> LabelRule:
    label = first.label
    if wanted.is_open:
        find = partial(_spelling, label, wanted.positive)
        spelled = first.spelled or next(filter(None, scanner.scan([label], find)), None)
        if rule := open_rule(wanted, spelled, label, first.names.copy):
            return rule
    if wanted.negative is None:  # Against blanks there is seldom a second class to stop at.
        first_two = _count_labels(scanner, label, until_two=True)
        if rule := _rule_if_clear(first_two.names, wanted):
            return rule
    return rule_of_all(scanner, label, wanted)


def _spelling(label: str, positive: object, _: int, batches: Iterator[Table]) -> str | None:
    return next(filter(None, (spelling_in(batch, label, positive) for batch in batches)), None)


def _rule_if_clear(names: list[str], wanted: Wanted) -> LabelRule | None:
    """Whether NA is a class or a missing label is known only when all have been seen."""
    try:
        classes = choose_classes(names, wanted.positive, "")
    except InputError:
        return None
    is_clear = not any(map(is_missing_word, classes))
    return LabelRule(classes, negative=wanted.negative) if is_clear else None


def _count_labels(scanner: Scanner, label: str, until_two: bool) -> ValueCounts:
    counted = ValueCounts.join(scanner.scan([label], partial(_labels_in, label, until_two)))
    _check_label_count(counted.names, label)
    return counted


def _labels_in(label: str, until_two: bool, _: int, batches: Iterator[Table]) -> ValueCounts:
    counted = ValueCounts()
    for batch in batches:
        categories = batch.categories(label)
        _check_label_count(categories.names, label)
        counted.add(categories, batch.where)
        _check_label_count(counted.names, label)
        if until_two and sum(not is_missing_word(key) for key in counted.places) >= 2:
            break
    return counted


def _check_label_count(names: list[str], label: str) -> None:
    if len(names) > _MOST_LABELS:
        filled = [name for name in names if not is_missing_word(name)]
        raise InputError(
            "too-many-labels", column=label, most=_MOST_LABELS, offers=offers_for_many(filled)
        )
