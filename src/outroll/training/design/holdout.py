"""Which rows train and which judge: a shuffled share, the latest rows, a test file or folds."""

import numbers
from dataclasses import dataclass, field, replace

import numpy as np

from outroll.engines.rows import Rows
from outroll.errors import Finding, InputError
from outroll.models.features import read_seconds
from outroll.results.training_summary import Design, DesignKind
from outroll.tables.label_rules import BLANK, LabelRule
from outroll.tables.labels import Classes
from outroll.tables.table import Table
from outroll.tables.values.categories import category_key, is_missing_word
from outroll.text import listed, quoted
from outroll.training.design import splits
from outroll.training.design.splits import Split, Timeline

DEFAULT_TEST_SIZE = 0.3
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


def check_choice(test_size: object, test: object, split_by: object, folds: object) -> None:
    ways = {"--test": test, "--split-by": split_by, "--folds": folds}
    chosen = [flag for flag, given in ways.items() if given is not None]
    if test_size is not None and chosen and chosen[0] != "--split-by":
        chosen.append("--test-size")
    if len(chosen) > 1:
        raise InputError(f"{chosen[0]} and {chosen[1]} each say which rows to hold out. Give one.")
    if test_size is not None and not (isinstance(test_size, numbers.Real) and 0 < test_size < 1):  # type: ignore[operator]
        raise InputError(f"--test-size is {test_size!r}; it must be a share such as 0.3.")
    if folds is not None and not (isinstance(folds, numbers.Integral) and int(folds) >= 2):
        raise InputError(f"--folds is {folds!r}; it must be a whole number, 2 or more.")


def shuffled(rows: Rows, classes: Classes, share: float, rng: np.random.Generator) -> HoldOut:
    _need_units(rows, classes, 3, "Training needs 3: two to learn from and one to judge by.")
    split = Split.at(splits.stratified_share(rows, share, rng))
    words = f"shuffled {100 - 100 * share:.3g}/{100 * share:.3g} split, stratified"
    division = Division(rows.take(split.fit), rows.take(split.judge))
    return _single(words + _clusters_note(rows), division, [rows], classes, "Change --test-size.")


def latest(rows: Rows, classes: Classes, share: float, column: str) -> HoldOut:
    table = rows.as_table()
    kind = table.kind(column)
    if kind == "text":
        raise InputError(f"--split-by needs dates or numbers, but {quoted(column)} holds text.")
    if kind == "date":
        times = read_seconds(table, column)
    else:
        times = table.numbers(column) if kind == "number" else table.durations(column)
    if not np.isfinite(times).all():
        raise InputError(
            f"{quoted(column)} has no {kind} in {table.where(int(np.isfinite(times).argmin()))}. "
            "--split-by needs one in every row."
        )
    whole = Split.at(splits.latest_share(times, share))
    if not len(whole.judge):
        raise InputError(f"{quoted(column)} is the same in every row, so none is the latest.")
    first = whole.judge[times[whole.judge].argmin()]
    words = f"the latest rows by {column}, from {table.take([first]).texts(column)[0]} on"
    timeline = Timeline(column, times, kind == "date")
    split = timeline.latest(rows, share)
    division = Division(rows.take(split.fit), rows.take(split.judge), timeline.take(split.fit))
    remedy = "Change --test-size, or leave out --split-by."
    dropped = len(whole.fit) - len(split.fit)
    return replace(_single(words, division, [rows], classes, remedy, dropped), timeline=timeline)


def check_test_classes(test: Table, label: str, rule: LabelRule) -> None:
    classes = rule.classes
    if rule.is_open:  # Any value has its class, however it is spelled.
        labels = rule.mark(test, label)
        marks = (
            labels.is_positive if labels.missing is None else labels.is_positive[~labels.missing]
        )
        if marks.all() or not marks.any():
            raise InputError(
                f"In the test rows ({test.name}), no {quoted(label)} is "
                f"{quoted(classes[int(marks.any())])}. The test rows need both classes."
            )
        return
    wanted = {category_key(name) for name in classes}
    names = test.categories(label).names
    found = [name for name in names if category_key(name) in wanted or not is_missing_word(name)]
    keys = set(map(category_key, found))
    if rule.negative == BLANK:
        keys.add(category_key(classes.negative))
    if keys != wanted:
        raise InputError(
            f"In the test rows ({test.name}), {quoted(label)} holds {listed(found) or 'nothing'}, "
            f"but training has {quoted(classes.positive)} and {quoted(classes.negative)}. "
            "The test rows need both classes, spelled as in training."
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
    return _single(words, Division(training, test), [rows, test], classes, "", dropped)


def folded(rows: Rows, classes: Classes, folds: int, rng: np.random.Generator) -> HoldOut:
    needed = 4 if folds == 2 else max(folds, 3)
    _need_units(rows, classes, needed, f"--folds {folds} needs {needed}.")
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
    remedy: str,
    dropped: int = 0,
) -> HoldOut:
    findings = []
    if dropped:
        rows = "1 training row was" if dropped == 1 else f"{dropped:,} training rows were"
        note = f"{rows} dropped, because the same cluster is also held out."
        findings.append(Finding("rows-dropped", note))
        remedy = f"{note} {remedy}"
    _need_units(division.training, classes, 2, f"It takes 2. {remedy}", "The training rows have")
    _need_units(division.judged, classes, 1, remedy, "The held-out rows have")
    return HoldOut(words, [division], division.judged, all_rows, findings=findings)


def _need_units(
    rows: Rows, classes: Classes, needed: int, remedy: str, subject: str = "The table has"
) -> None:
    unit = "row" if rows.clusters is None else "cluster"
    for count, name in zip(splits.units_per_class(rows), classes, strict=True):
        if count < needed:
            amount = f"only {count} {unit}{'s' * (count > 1)}" if count else f"no {unit}"
            raise InputError(f"{subject} {amount} with {quoted(name)}. {remedy}".strip())
