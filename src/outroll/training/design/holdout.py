"""Which rows train and which judge: a shuffled share, the latest rows, a test file or folds."""

from dataclasses import dataclass, field, replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.trained.summary import Design, DesignKind
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.tables.cells.categories import category_key, is_missing_word
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import BLANK, LabelRule
from outroll.tables.table import Table
from outroll.training import splits
from outroll.training.splits import Split, Timeline

_TO_FIT = 2
_AT_RANDOM = Design(DesignKind.RANDOM)


@dataclass(frozen=True)
class Division:
    training: Rows
    judged: Rows
    timeline: Timeline | None = None  # of the training rows, where they are split by time


@dataclass(frozen=True)
class HoldOut:
    """`judged` has every row that one of the divisions judges, in the table's order."""

    words: str
    divisions: list[Division]
    judged: Rows
    all_rows: list[Rows]  # the table's, and any test file's
    timeline: Timeline | None = None  # of the table's rows, where they are split by time
    findings: list[Finding] = field(default_factory=list)
    design: Design = field(default=_AT_RANDOM)


def shuffled(rows: Rows, classes: Classes, share: float, rng: np.random.Generator) -> HoldOut:
    if shortage := _shortage("shortage.table", rows, classes, 3):
        raise InputError("small-class.table", shortage=shortage)
    split = Split.at(splits.stratified_share(rows, share, rng))
    words = f"shuffled {100 - 100 * share:.3g}/{100 * share:.3g} split, stratified"
    division = Division(rows.take(split.fit), rows.take(split.judge))
    return _single(words + _clusters_note(rows), division, [rows], classes, "small-class.shuffled")


def latest(rows: Rows, classes: Classes, share: float, timeline: Timeline) -> HoldOut:
    split = timeline.latest(rows, share)
    words = f"the latest rows by {timeline.column}, from {_start(rows, timeline, split)} on"
    kept = replace(timeline, is_panel=True).latest(rows, share)
    if timeline.gap:
        words += f", after a gap of {timeline.gap / DAY:g} days"
    division, dropped = _division(rows, timeline, split), len(kept.fit) - len(split.fit)
    refusal = "small-class.gap" if timeline.gap else "small-class.latest"
    return replace(_single(words, division, [rows], classes, refusal, dropped), timeline=timeline)


def successive(rows: Rows, classes: Classes, folds: int, timeline: Timeline) -> HoldOut:
    """Folds in time. The earliest rows, as many as a fold has, only train."""
    periods = timeline.successive(rows, folds, folds / (folds + 1))
    usable = [
        split for split in periods if min(splits.units_per_class(rows.take(split.fit))) >= _TO_FIT
    ]
    if len(usable) < 2:
        raise InputError("too-few-periods", column=timeline.column)
    judged = rows.take(np.sort(np.concatenate([split.judge for split in usable])))
    if shortage := _shortage("shortage.held-out", judged, classes, 1):
        raise InputError("small-class.periods", shortage=shortage)
    start = _start(rows, timeline, usable[0])
    words = f"{len(usable)} successive periods by {timeline.column}, from {start} on"
    divisions = [_division(rows, timeline, split) for split in usable]
    return HoldOut(words, divisions, judged, [rows], timeline)


def _division(rows: Rows, timeline: Timeline, split: Split) -> Division:
    return Division(rows.take(split.fit), rows.take(split.judge), timeline.take(split.fit))


def _start(rows: Rows, timeline: Timeline, split: Split) -> str | None:
    first = split.judge[timeline.times[split.judge].argmin()]
    return rows.as_table().take([first]).texts(timeline.column)[0]


def check_test_classes(test: Table, label: str, rule: LabelRule) -> None:
    classes = rule.classes
    if rule.is_open:  # Any value has its class, however it is spelled.
        labels = rule.mark(test, label)
        marks = (
            labels.is_positive if labels.missing is None else labels.is_positive[~labels.missing]
        )
        if marks.all() or not marks.any():
            name = classes[int(marks.any())]
            raise InputError("test-lacks-class.absent", file=test.name, column=label, name=name)
        return
    wanted = {category_key(name) for name in classes}
    names = test.categories(label).names
    found = [name for name in names if category_key(name) in wanted or not is_missing_word(name)]
    keys = set(map(category_key, found))
    if rule.negative == BLANK:
        keys.add(category_key(classes.negative))
    if keys != wanted:
        raise InputError(
            "test-lacks-class.spelling",
            file=test.name,
            column=label,
            cells=found,
            is_empty=not found,
            positive_name=classes.positive,
            negative_name=classes.negative,
        )


def given(rows: Rows, test: Rows, classes: Classes, cluster: str | None) -> HoldOut:
    training, test_table = rows, test.as_table()
    if cluster is not None:
        judged = set(map(category_key, test_table.categories(cluster).names))
        own = rows.as_table().categories(cluster)
        training = rows.take(
            np.array([category_key(n) not in judged for n in own.names])[own.codes]
        )
    words = f"test rows from {test_table.name}"
    dropped = len(rows) - len(training)
    return _single(
        words, Division(training, test), [rows, test], classes, "small-class.given", dropped
    )


def folded(rows: Rows, classes: Classes, folds: int, rng: np.random.Generator) -> HoldOut:
    needed = 4 if folds == 2 else max(folds, 3)
    if shortage := _shortage("shortage.table", rows, classes, needed):
        raise InputError("small-class.folds", shortage=shortage, folds=folds, needed=needed)
    divisions = [
        Division(rows.take(split.fit), rows.take(split.judge))
        for split in splits.stratified_folds(rows, folds, rng)
    ]
    return HoldOut(f"{folds} folds, stratified{_clusters_note(rows)}", divisions, rows, [rows])


def _clusters_note(rows: Rows) -> str:
    return "" if rows.clusters is None else ", clusters kept whole"


def _single(
    words: str,
    division: Division,
    all_rows: list[Rows],
    classes: Classes,
    refusal: str,
    dropped: int = 0,
) -> HoldOut:
    """`refusal` is the key of the error for a side that lacks a class."""
    findings = [Finding("rows-dropped.cluster", rows=dropped)] if dropped else []
    shortage = _shortage("shortage.training", division.training, classes, _TO_FIT)
    if shortage := shortage or _shortage("shortage.held-out", division.judged, classes, 1):
        raise InputError(refusal, shortage=shortage, dropped=findings)
    return HoldOut(words, [division], division.judged, all_rows, findings=findings)


def _shortage(key: str, rows: Rows, classes: Classes, needed: int) -> Message | None:
    for count, name in zip(splits.units_per_class(rows), classes, strict=True):
        if count < needed:
            are_rows = rows.clusters is None
            return Message(key, name=name, count=count, needed=needed, are_rows=are_rows)
    return None
