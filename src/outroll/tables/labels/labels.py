"""Which rows are positive. The positive class is stated or conventional, never guessed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outroll.machine.chunks import holds_everywhere
from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.messages.message import Message
from outroll.messages.places import Locator, cell_in, row_at
from outroll.tables.cells.arrays import as_categories
from outroll.tables.cells.categories import (
    Categories,
    category_key,
    category_name,
    is_missing_word,
)

CONVENTIONS = (
    ("1", "0"),
    ("1", "-1"),
    ("true", "false"),
    ("yes", "no"),
    ("y", "n"),
    ("ja", "nein"),
    ("wahr", "falsch"),
    ("positive", "negative"),
)
_SAME_TRUTH = {"true": "1", "false": "0", "1": "true", "0": "false"}
YES_WORDS = frozenset(yes for yes, _ in CONVENTIONS)
NO_WORDS = frozenset(no for _, no in CONVENTIONS)


class Classes(NamedTuple):
    positive: str
    negative: str


@dataclass(frozen=True)
class Labels:
    """`is_positive` is False where the label is missing; `missing` is None when none is."""

    is_positive: NDArray[np.bool_]
    missing: NDArray[np.bool_] | None
    classes: Classes

    def as_numbers(self) -> NDArray[np.float64]:
        """1, 0 or NaN."""
        return np.where(False if self.missing is None else self.missing, np.nan, self.is_positive)


def read_labels(
    values: Any,
    positive: object = None,
    *,
    column: str = "labels",
    where: Locator = row_at,
) -> Labels:
    values = as_array_if_free(values)
    if (flags := zeros_and_ones(values, positive)) is not None:
        return Labels(
            flags, None, Classes("True", "False") if flags is values else Classes("1", "0")
        )
    categories = as_categories(values, column)
    names = _class_names(categories.names, positive)
    if len(names) > 2:
        raise _too_many_classes(names, column, _first_odd_row(categories, names, where))
    classes = choose_classes(names, positive, column)
    return mark_labels(categories, classes, column=column, where=where)


def choose_classes(names: Iterable[str], positive: object, column: str) -> Classes:
    """The two classes among a column's distinct values. NA and the like are not classes."""
    found = _class_names(names, positive)
    if len(found) > 2:
        raise _too_many_classes(found, column, None)
    if not found:
        raise InputError("no-labels", column=column)
    by_key = {category_key(name): name for name in found}
    if len(found) == 1:
        raise _one_class(found[0], positive, column)
    if positive is None:
        for yes, no in CONVENTIONS:
            if by_key.keys() == {yes, no}:
                return Classes(by_key[yes], by_key[no])
        raise InputError("positive-not-given", column=column, names=found)
    key = category_key(positive)
    chosen = by_key.pop(key, None) or by_key.pop(_SAME_TRUTH.get(key, ""), None)
    if chosen is None:
        raise InputError("positive-absent", name=str(positive), column=column, cells=found)
    return Classes(chosen, *by_key.values())


def mark_labels(
    categories: Categories,
    classes: Classes,
    *,
    column: str = "labels",
    where: Locator = row_at,
) -> Labels:
    """Labels for classes that are already settled, as in a later batch or a second file."""
    codes = categories.codes
    places = {category_key(name): code for code, name in enumerate(categories.names)}
    absent = len(places)
    is_positive = codes == places.pop(category_key(classes.positive), absent)
    known = is_positive | (codes == places.pop(category_key(classes.negative), absent))
    others = [code for key, code in places.items() if not is_missing_word(key)]
    if others:
        row = int(np.isin(codes, others).argmax())
        cell = categories.names[codes[row]]
        raise InputError("third-class", column=column, cell=cell, place=where(row), names=classes)
    return Labels(is_positive, None if known.all() else ~known, classes)


def says_nothing(name: str) -> bool:
    """Whether a word among several stands for a missing value. "None" is a step of many a scale."""
    return is_missing_word(name) and category_key(name) not in ("none", "nil")


def as_array_if_free(values: Any) -> Any:
    is_plain_series = type(values).__name__ == "Series" and isinstance(values.dtype, np.dtype)
    return np.asarray(values) if is_plain_series and values.dtype.kind in "biuf" else values


def zeros_and_ones(values: Any, positive: object) -> NDArray[np.bool_] | None:
    """The commonest labels, read from memory once and on all cores. None for any others."""
    if positive is not None and (type(positive) not in (int, bool) or positive != 1):
        return None
    if type(values) is not np.ndarray or values.ndim != 1 or values.dtype.kind not in "biuf":
        return None
    flags = values if values.dtype.kind == "b" else np.empty(len(values), np.bool_)

    def marks_all(rows: slice) -> bool:
        ones = np.count_nonzero(np.equal(values[rows], 1, out=flags[rows]))
        return bool(ones == np.count_nonzero(values[rows] != 0))

    is_marked = flags is values or holds_everywhere(marks_all, len(values))
    return flags if is_marked and 0 < np.count_nonzero(flags) < len(flags) else None


def _class_names(names: Iterable[str], positive: object) -> list[str]:
    by_key: dict[str, str] = {}
    for name in names:
        by_key.setdefault(category_key(name), category_name(name))
    by_key.pop("", None)
    stated = None if positive is None else category_key(positive)
    real = [name for key, name in by_key.items() if key == stated or not is_missing_word(key)]
    conventional = any(key in pair for key in by_key for pair in CONVENTIONS)
    # "EU" against "NA", or "Severe" against "None", are two classes; "yes" against "NA" are not.
    return list(by_key.values()) if len(by_key) == 2 and not conventional else real


def _first_odd_row(categories: Categories, names: list[str], where: Locator) -> Message:
    """Points at the first row that is in neither of the two largest classes."""
    counts = np.bincount(categories.codes + 1, minlength=len(categories.names) + 1)[1:]
    wanted = set(names)
    codes = [code for code, name in enumerate(categories.names) if name in wanted]
    odd = sorted(codes, key=lambda code: -counts[code])[2:]
    row = int(np.isin(categories.codes, odd).argmax())
    return cell_in(categories.names[categories.codes[row]], where(row))


def _too_many_classes(names: list[str], column: str, odd: Message | None) -> InputError:
    return InputError(
        "too-many-classes", column=column, classes=len(names), cells=few(names, 8), odd_cell=odd
    )


def _one_class(name: str, positive: object, column: str) -> InputError:
    key = category_key(name)
    if positive is None and key not in YES_WORDS | NO_WORDS:
        return InputError("one-class", column=column, name=name)
    is_positive = key in YES_WORDS if positive is None else key == category_key(positive)
    return InputError(
        "one-class.positive" if is_positive else "one-class.negative", column=column, name=name
    )
