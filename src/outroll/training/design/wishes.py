"""What the user says of the hold-out. That is obeyed, and the table settles the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.trained.summary import Design, DesignKind
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.stats.streams import Training
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.labels.labels import Classes
from outroll.training.design import holdout
from outroll.training.design.choosing import (
    DEFAULT_TEST_SIZE,
    Choice,
    choose_design,
)
from outroll.training.design.holdout import HoldOut
from outroll.training.design.times import timeline_of
from outroll.training.splits import Timeline

_CONTRADICTIONS = (
    *(("test", other) for other in ("split_by", "folds", "test_size", "gap")),
    ("folds", "test_size"),
    *(("random_split", other) for other in ("test", "split_by", "cluster", "gap")),
)


@dataclass(frozen=True)
class Wishes:
    test_size: float | None
    test: Any
    split_by: str | None
    cluster: str | None
    folds: int | None
    random_split: bool
    gap: float | None

    def __post_init__(self) -> None:
        given = {name for name, one in vars(self).items() if one is not None and one is not False}
        for pair in _CONTRADICTIONS:
            if given.issuperset(pair):
                first, second = (Message(f"hold-out-option.{name}") for name in pair)
                raise InputError("two-hold-outs", first=first, second=second)

    @property
    def share(self) -> float:
        return self.test_size or DEFAULT_TEST_SIZE

    def design_for(
        self,
        rows: Rows,
        columns: Sequence[str],
        traits: Collection[str],
        ids: Collection[str],
        seed: int,
    ) -> Choice:
        table = rows.as_table()
        cluster = None if self.cluster is None else table.find(self.cluster)
        if self.test is not None:
            reason = "The rows of the test table are held out, as asked."
            return Choice(Design(DesignKind.GIVEN, cluster, reason, cluster), rows)
        given = None if self.split_by is None else _named_time(rows, table.find(self.split_by))
        if self.random_split:
            reason = "Rows are held out at random, as asked: they are taken to be independent."
            choice = Choice(Design(DesignKind.RANDOM, None, reason), rows)
        else:
            choice = choose_design(rows, columns, traits, ids, seed, self.share, given, cluster)
        if self.folds is not None and choice.design.kind is DesignKind.RANDOM:
            choice = replace(choice, design=replace(choice.design, kind=DesignKind.FOLDS))
        if self.gap is None:
            return choice
        if choice.timeline is None or not choice.timeline.are_dates:
            raise InputError("gap-without-dates")
        timeline = replace(choice.timeline, gap=self.gap * DAY)
        if not len(timeline.latest(rows, self.share).fit):
            raise InputError("gap-too-long", days=self.gap)
        reason = f"{choice.design.reason} The {self.gap:g} days before them train nothing."
        return replace(choice, timeline=timeline, design=replace(choice.design, reason=reason))

    def hold_out(self, choice: Choice, classes: Classes, test: Rows | None, seed: int) -> HoldOut:
        rows, timeline, rng = choice.rows, choice.timeline, Training.HOLD_OUT.rng(seed)
        if test is not None:
            found = holdout.given(rows, test, classes, self.cluster)
        elif timeline is not None and self.folds is not None:
            found = holdout.successive(rows, classes, self.folds, timeline)
        elif timeline is not None:
            found = holdout.latest(rows, classes, self.share, timeline)
        elif self.folds is not None:
            found = holdout.folded(rows, classes, self.folds, rng)
        else:
            found = holdout.shuffled(rows, classes, self.share, rng)
        return replace(found, design=choice.design)


def _named_time(rows: Rows, column: str) -> Timeline:
    timeline, table = timeline_of(rows, column), rows.as_table()
    if timeline is None:
        raise InputError("cannot-split-by.words", column=column)
    if not (is_known := np.isfinite(timeline.times)).all():
        kind = "date" if timeline.are_dates else table.kind(column)
        place = table.where(int(is_known.argmin()))
        raise InputError("cannot-split-by.empty", column=column, kind_word=kind, place=place)
    if not np.ptp(timeline.times):
        raise InputError("cannot-split-by.constant", column=column)
    return timeline
