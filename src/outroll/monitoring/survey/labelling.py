"""Which of the new rows are positive, and whose outcome is not in yet."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from outroll.engines.rows.value_counts import ValueCounts
from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.stats.tally.tally import Array
from outroll.tables.cells.categories import category_key, is_missing_word
from outroll.tables.labels.comparisons import Comparison
from outroll.tables.labels.labels import NO_WORDS, YES_WORDS, Classes
from outroll.tables.labels.rules import (
    BLANK,
    REST,
    LabelRule,
    Wanted,
    closed_rule,
    open_rule,
    spelling_in,
)
from outroll.tables.table import Table

PENDING = -1
_MOST_CLASSES = 1000
_ROWS_TO_TELL_BY = 2000


@dataclass(frozen=True)
class Labelling:
    column: str
    rule: LabelRule

    def marks(self, table: Table) -> Array:
        """1 for a positive, 0 for a negative, or PENDING."""
        column = table.find(self.column)
        rule = self._as_spelled(table, column)
        try:
            labels = rule.mark(table, column)
        except InputError as error:
            raise error.within("maybe-pending", cell=error.fields.get("cell")) from None
        marks = labels.is_positive.astype(np.int8)
        if labels.missing is not None:
            marks[labels.missing] = PENDING
        return marks

    def lookalikes(self, table: Table, columns: Iterable[str]) -> tuple[str, ...]:
        """Those of the columns that hold both classes and nothing else."""
        some = table.take(slice(None, None, 1 + len(table) // _ROWS_TO_TELL_BY))

        def could_be(column: str) -> bool:
            try:
                return {0, 1} <= set(Labelling(column, self.rule).marks(some).tolist())
            except InputError:
                return False

        # Under a rule such as ">=7", almost any column would do.
        return () if self.rule.is_open else tuple(filter(could_be, columns))

    def _as_spelled(self, table: Table, column: str) -> LabelRule:
        """Another export may write 1 and 0 for Yes and No."""
        rule = self.rule
        if rule.is_open:
            return rule
        known = list(map(category_key, rule.classes))
        names = [name for name in table.categories(column).names if not is_missing_word(name)]
        if set(map(category_key, names)) <= set(known):
            return rule
        yes, no = (
            [n for n in names if category_key(n) in words] for words in (YES_WORDS, NO_WORDS)
        )
        if len(yes) <= 1 and len(no) <= 1 and len(yes + no) == len(names):
            spelled = Classes([*yes, "yes"][0], [*no, "no"][0])
            if known[0] in YES_WORDS and (known[1] in NO_WORDS or rule.negative == BLANK):
                return LabelRule(spelled, negative=rule.negative)
            if known[0] in NO_WORDS and known[1] in YES_WORDS:
                return LabelRule(Classes(*spelled[::-1]), negative=rule.negative)
        if not set(map(category_key, names)) & set(known):
            raise InputError(
                "other-outcomes",
                column=column,
                cells=few(names, 5),
                file=table.name,
                names=rule.classes,
            )
        return rule


def rule_of_classes(classes: Classes) -> LabelRule:
    """The rule that gave a model these names for its classes."""
    comparison = Comparison.parse(classes.positive)
    if comparison is not None and comparison.classes == classes:
        return LabelRule(classes, comparison)
    if category_key(classes.negative) == category_key(f"not {classes.positive}"):
        return LabelRule(classes, negative=REST)
    return LabelRule(classes, negative=BLANK if classes.negative in (BLANK, "(blank)") else None)


def settle_rule(batches: Iterable[Table], label: str, wanted: Wanted) -> LabelRule:
    """From as few batches as show both classes."""
    counted, column = ValueCounts(), label
    for batch in batches:
        column = batch.find(label)
        wanted = wanted.in_words(batch, column)
        if wanted.is_open:
            spelled = spelling_in(batch, column, wanted.positive)
            is_settled = spelled is not None or Comparison.parse(wanted.positive)
            if is_settled and (rule := open_rule(wanted, spelled, column, list)):
                return rule
        if len(names := batch.categories(column).names) > _MOST_CLASSES and not wanted.is_open:
            return closed_rule(batch.categories(column), wanted, column, batch.where)
        if len(names) <= _MOST_CLASSES:
            counted.add(batch.categories(column), batch.where)
        if not wanted.is_open and sum(not is_missing_word(key) for key in counted.places) >= 2:
            break
    if wanted.negative == REST:
        open_rule(wanted, None, column, lambda: counted.names)
    places = list(counted.places.values())
    return closed_rule(counted.miniature(), wanted, column, places.__getitem__, counted.blanks)
