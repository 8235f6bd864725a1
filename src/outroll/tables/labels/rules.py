"""From a label's values to two classes, by what `positive` and `negative` ask for."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.messages.message import Message
from outroll.messages.places import Locator, row_at
from outroll.messages.text import LONGEST_QUOTED
from outroll.tables.cells.arrays import as_categories, one_dimensional
from outroll.tables.cells.categories import (
    Categories,
    category_key,
    category_name,
    count_codes,
    is_missing_word,
    merge_spellings,
)
from outroll.tables.labels.comparisons import Comparison
from outroll.tables.labels.labels import (
    CONVENTIONS,
    NO_WORDS,
    Classes,
    Labels,
    mark_labels,
    read_labels,
    says_nothing,
)
from outroll.tables.read.reading import open_table
from outroll.tables.table import Table

REST, BLANK = "rest", "blank"
# More values beside the two classes than this are classes of their own.
_MOST_ODD = 3


@dataclass(frozen=True)
class Wanted:
    """The options `positive` and `negative`, as they were given."""

    positive: Any = None
    negative: str | None = None

    def __post_init__(self) -> None:
        if self.negative not in (None, REST, BLANK):
            raise InputError("bad-negative", name=str(self.negative))
        if self.negative == REST and self.positive is None:
            raise InputError("bad-negative.no-positive")

    @property
    def is_open(self) -> bool:
        """Whether the label may have any number of values."""
        return self.negative == REST or Comparison.parse(self.positive) is not None

    def in_words(self, table: Table, column: str) -> "Wanted":
        """The positive class may be given by the code of a value label."""
        if Comparison.parse(self.positive):
            return self
        return replace(self, positive=table.categories(column).meant(self.positive))


@dataclass(frozen=True)
class LabelRule:
    """It is settled once, and marks every batch and every further table alike."""

    classes: Classes
    comparison: Comparison | None = None
    negative: str | None = None

    @property
    def is_open(self) -> bool:
        return self.negative == REST or self.comparison is not None

    @property
    def names_the_negative(self) -> bool:
        """Whether the negative class has a name that `positive` would take."""
        return self.comparison is not None or self.negative is None

    def mark(self, table: Table, column: str) -> Labels:
        if self.comparison is not None:
            return self._with_blanks(self.comparison.mark(table, column))
        return self.mark_categories(table.categories(column), column, table.where)

    def mark_categories(self, categories: Categories, column: str, where: Locator) -> Labels:
        if self.negative != REST:
            labels = mark_labels(categories, self.classes, column=column, where=where)
            return self._with_blanks(labels)
        positive = category_key(self.classes.positive)
        # The last entry is for the code -1.
        is_positive = np.array([*(category_key(n) == positive for n in categories.names), False])
        is_missing = np.array([*map(says_nothing, categories.names), True]) & ~is_positive
        missing = is_missing[categories.codes]
        return Labels(
            is_positive[categories.codes], missing if missing.any() else None, self.classes
        )

    def _with_blanks(self, labels: Labels) -> Labels:
        return replace(labels, missing=None) if self.negative == BLANK else labels


def label_column(table: Table, column: str, wanted: Wanted) -> tuple[LabelRule, Labels]:
    rule, wanted = None, wanted.in_words(table, column)
    if wanted.is_open:
        spelled = spelling_in(table, column, wanted.positive)
        rule = open_rule(wanted, spelled, column, lambda: table.categories(column).names)
    rule = rule or closed_rule(table.categories(column), wanted, column, table.where)
    return rule, rule.mark(table, column)


def label_array(values: Any, wanted: Wanted, where: Locator = row_at) -> tuple[LabelRule, Labels]:
    column = "labels"
    if wanted.is_open:
        return label_column(open_table({column: one_dimensional(values, column)}), column, wanted)
    if wanted.negative is None:
        # The usual labels are read without making categories, which a refusal needs for its offers.
        with suppress(InputError):
            labels = read_labels(values, wanted.positive, where=where)
            return LabelRule(labels.classes), labels
    categories = as_categories(values, column)
    rule = closed_rule(categories, wanted, column, where, is_array=True)
    return rule, rule.mark_categories(categories, column, where)


def spelling_in(table: Table, column: str, positive: object) -> str | None:
    """How the column spells the value `positive`, if it has it."""
    # This spares making a category of each of a million amounts.
    if Comparison.parse(positive) and not table.matches(column, "[<>=≥≤≠]").any():
        return None
    key = category_key(positive)
    return next((n for n in table.categories(column).names if category_key(n) == key), None)


def open_rule(
    wanted: Wanted, spelled: str | None, column: str, some_values: Callable[[], Sequence[str]]
) -> LabelRule | None:
    """None where what looks like a comparison is one of two classes, and really spelled so."""
    if spelled is None and (comparison := Comparison.parse(wanted.positive)):
        return LabelRule(comparison.classes, comparison, wanted.negative)
    if wanted.negative != REST:
        return None
    if spelled is None:
        cells = few(some_values(), 8)
        key = "positive-absent" if cells.shown else "positive-absent.blank"
        raise InputError(key, name=str(wanted.positive), column=column, cells=cells)
    return LabelRule(Classes(spelled, f"not {category_name(wanted.positive)}"), negative=REST)


def closed_rule(
    categories: Categories,
    wanted: Wanted,
    column: str,
    where: Locator,
    blanks: int | None = None,
    is_array: bool = False,
) -> LabelRule:
    """For a label of two classes. `blanks` is their number, if `categories` is only a digest."""
    filled = categories
    if wanted.negative == BLANK:
        stated = None if wanted.positive is None else category_key(wanted.positive)
        names = [
            None if is_missing_word(name) and category_key(name) != stated else name
            for name in categories.names
        ]
        filled = merge_spellings(categories.codes, names)
        if len(filled.names) == 1:
            return LabelRule(_against_blank(filled.names[0], stated, column), negative=BLANK)
    try:
        classes = read_labels(filled, wanted.positive, column=column, where=where).classes
    except InputError as error:
        if error.code not in ("one-class", "too-many-classes"):
            raise
        raise _with_offers(error, categories, wanted.positive, blanks, is_array) from None
    return LabelRule(classes, negative=wanted.negative)


def offers_for_many(names: Sequence[str], likeliest: str | None = None) -> Message:
    """The ways to make two classes of these values, which are sorted as categories are."""
    limit = f">={names[len(names) // 2]}" if _are_numbers(names) else None
    one = likeliest or names[-1]
    cell = one if len(one) <= LONGEST_QUOTED else None  # Free text is no class.
    return Message("two-classes.from-many", limit_cell=limit, cell=cell)


def _against_blank(name: str, stated: str | None, column: str) -> Classes:
    key = category_key(name)
    if key == stated or (stated is None and key not in NO_WORDS) or (key, stated) == ("1", "true"):
        return Classes(name, "(blank)" if key == BLANK else BLANK)
    raise InputError("one-class.blank", column=column, name=name)


def _are_numbers(names: Sequence[str]) -> bool:
    from outroll.tables.cells.spelling.numbers import is_number

    return all(map(is_number, names))


def _with_offers(
    error: InputError, categories: Categories, positive: object, blanks: int | None, is_array: bool
) -> InputError:
    names = [name for name in categories.names if not is_missing_word(name)]
    if blanks is None:  # Empty cells, and those with NA or the like.
        is_blank = np.array([*map(is_missing_word, categories.names), True])
        blanks = int(np.count_nonzero(is_blank[categories.codes]))
    from_odd = from_many = None
    if len(names) > 2:
        counts = count_codes(categories.codes, len(categories.names))
        rows = dict(zip(categories.names, counts, strict=True))
        classes = _likeliest_classes({name: rows[name] for name in names}, positive)
        # `missing` holds only for the columns of a table.
        from_odd = None if is_array else _offer_for_odd([n for n in names if n not in classes])
        from_many = offers_for_many(names, classes.positive)
    from_blanks = _offer_for_blanks(names, blanks) if blanks and names else None
    return error.within(
        "two-classes", from_odd=from_odd, from_many=from_many, from_blanks=from_blanks
    )


def _likeliest_classes(rows: dict[str, int], positive: object) -> Classes:
    """Stated, conventional or common, and so no typo. Only the order of the counts matters."""
    commonest = sorted(rows, key=lambda name: -rows[name])
    spelled = {category_key(name): name for name in commonest}
    stated = None if positive is None else spelled.get(category_key(positive))
    pairs = [
        Classes(spelled[yes], spelled[no])
        for yes, no in CONVENTIONS
        if {yes, no} <= spelled.keys()
        # On a scale, 0 and 1 are steps like any other.
        and (not yes.isdecimal() or {spelled[yes], spelled[no]} == set(commonest[:2]))
    ]
    usual = max(pairs, key=lambda pair: sum(rows[name] for name in pair), default=None)
    usual = usual or Classes(commonest[1], commonest[0])
    if stated is None or stated == usual.positive:
        return usual
    return Classes(stated, usual.positive if stated == usual.negative else usual.negative)


def _offer_for_odd(odd: list[str]) -> Message | None:
    """A number is not offered: `missing` would empty it in every other column too."""
    if len(odd) > _MOST_ODD or any(len(one) > LONGEST_QUOTED or _are_numbers([one]) for one in odd):
        return None
    return Message("two-classes.from-odd", cells=odd, switch=True)


def _offer_for_blanks(names: list[str], rows: int) -> Message:
    if len(names) > 1:
        blank = BLANK if _are_numbers(names) else None
        return Message("two-classes.without-blanks", rows=rows, blank_word=blank, switch=True)
    if category_key(names[0]) in NO_WORDS:
        return Message("two-classes.with-blanks-and-no", rows=rows, name=names[0])
    return Message("two-classes.with-blanks", rows=rows)
