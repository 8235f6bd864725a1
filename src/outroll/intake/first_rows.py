"""Settles how a large input is read from its first rows, looking further only for the classes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from outroll.engines.rescan import Scanner
from outroll.errors import InputError
from outroll.intake.reader import RowReader
from outroll.intake.request import Request
from outroll.intake.value_counts import ValueCounts
from outroll.tables.labels import Classes, choose_classes, read_labels
from outroll.tables.table import Table
from outroll.tables.values.categories import is_missing_word
from outroll.text import quoted

_MOST_LABELS = 1_000

# Applies a function to the first rows of an input, wherever they are.
OnHead = Callable[[Callable[[Table], Any]], Any]


def settle_reader(request: Request, scanner: Scanner, on_head: OnHead) -> RowReader:
    request = replace(request, data=None)  # It is sent to Spark's workers.
    reader: RowReader
    label, reader = on_head(partial(_reader_if_clear, request))
    if reader is None:
        first_two = _count_labels(scanner, label, until_two=True)
        classes = _classes_if_clear(first_two.names, request.positive)
        classes = classes or classes_of_all(scanner, label, request.positive)
        reader = on_head(partial(RowReader.settle, request, classes))
    return reader


def classes_of_all(scanner: Scanner, label: str, positive: Any) -> Classes:
    """Reads every label, and so refuses in the words that a table in memory would get."""
    counted = _count_labels(scanner, label, until_two=False)
    places = list(map(scanner.spell_places, counted.places.values()))
    miniature = counted.miniature()
    return read_labels(miniature, positive, column=label, where=places.__getitem__).classes


def _reader_if_clear(request: Request, head: Table) -> tuple[str, RowReader | None]:
    """The label's column, and the reader if the first rows settle the classes."""
    label = head.find(request.labels)
    names = head.categories(label).names
    _check_label_count(len(names), label)
    classes = _classes_if_clear(names, request.positive)
    return label, None if classes is None else RowReader.settle(request, classes, head)


def _classes_if_clear(names: list[str], positive: Any) -> Classes | None:
    """Whether NA is a class or a missing label is known only when all have been seen."""
    try:
        classes = choose_classes(names, positive, "")
    except InputError:
        return None
    return None if any(map(is_missing_word, classes)) else classes


def _count_labels(scanner: Scanner, label: str, until_two: bool) -> ValueCounts:
    counted = ValueCounts.join(scanner.scan([label], partial(_labels_in, label, until_two)))
    _check_label_count(len(counted), label)
    return counted


def _labels_in(label: str, until_two: bool, _: int, batches: Iterator[Table]) -> ValueCounts:
    counted = ValueCounts()
    for batch in batches:
        categories = batch.categories(label)
        _check_label_count(max(len(counted), len(categories.names)), label)
        counted.add(categories, batch.where)
        if until_two and sum(not is_missing_word(key) for key in counted.places) >= 2:
            break
    return counted


def _check_label_count(count: int, label: str) -> None:
    if count > _MOST_LABELS:
        raise InputError(
            f"{quoted(label)} has more than {_MOST_LABELS:,} classes, where a yes/no label has "
            "two. Choose another column as the label."
        )
