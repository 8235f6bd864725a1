"""What `check` watches where the reference is a table: its label, its score and its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from outroll.evaluation.trained.summary import Unfit
from outroll.machine.threads import in_threads
from outroll.messages.errors import Finding, InputError
from outroll.model.features import CategoryFeature, Feature, NumberFeature
from outroll.monitoring.survey.labelling import PENDING, Labelling
from outroll.monitoring.survey.side_by_side import THREADS_FROM
from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import LabelRule
from outroll.tables.names import matching
from outroll.tables.scores.exports import choose_scores
from outroll.tables.scores.layout import Layout, ScoreColumn
from outroll.tables.scores.units import Evidence, Heading, bare_scores
from outroll.tables.table import Table
from outroll.training.features.columns import feature_or_reason

_ROWS_TO_CHOOSE_BY = 2000


def score_of(
    first: Table, score: str | None, labelling: Labelling | None, is_lower: bool, is_graded: bool
) -> tuple[ScoreColumn | None, list[Finding]]:
    """Read as `evaluate` reads it. With a label it need not be named, and may be absent."""
    if labelling is None:
        if score is None:
            return None, []
        # Without a label, only conventional classes can tell what another tool's column means.
        labelling = Labelling("", LabelRule(Classes("1", "0")))
    has_label = bool(labelling.column and matching(labelling.column, first.columns))

    def truth() -> np.ndarray:
        marks = labelling.marks(first) if has_label else np.full(len(first), PENDING)
        return np.where(marks == PENDING, np.nan, marks)

    label = first.find(labelling.column) if has_label else labelling.column
    try:
        layout = Layout(first, label, labelling.rule, truth, has_label)
        named = [] if score is None else [first.find(score)]
        [column], findings = choose_scores(layout, named, markers=named * is_lower)
    except InputError as error:
        if score is None:
            return None, [Finding("no-score", file=first.name, column=label)]
        if labelling.column or not matching(score, first.columns):
            raise
        raise InputError("check-needs.classes", column=score) from error
    findings = [one for one in findings if labelling.column or one.code == "score-converted"]
    heading = Heading.with_unit(column.name, True)
    if heading and is_graded and not is_lower and column == ScoreColumn(column.name):
        # A back-test needs probabilities. Without outcomes, as under weights,
        # the number of positives cannot tell their unit.
        classes = truth() if has_label else np.zeros(len(first))
        evidence = Evidence.of(bare_scores(first, column.name), classes)
        divisor, more = heading.divisor(evidence, is_weighted=not has_label)
        return replace(column, divisor=divisor), [*findings, *more]
    return column, findings


@dataclass(frozen=True)
class Watched:
    features: list[Feature]
    findings: list[Finding]
    lacking: tuple[str, ...]  # in the new table


def columns_of(first: Table, new: Table, roles: Sequence[str]) -> Watched:
    """Those that `train` would learn from, less dates, and with those of one value or of many."""
    taken = {column for role in roles for column in matching(role, first.columns)}
    some = first.take(slice(None, None, 1 + len(first) // _ROWS_TO_CHOOSE_BY))
    features: list[Feature] = []
    left_out: dict[str, list[str]] = {}
    columns = [column for column in first.columns if column not in taken]
    if not first.paths and len(first) >= THREADS_FROM:
        in_threads(first.cells, columns)  # A frame's columns are converted when first asked for.
    for column in columns:
        found = _feature(some, column)
        if isinstance(found, str):
            left_out.setdefault(found, []).append(column)
        else:
            features.append(found)
    findings = [
        Finding(
            "not-compared.dates" if reason == "date" else "not-compared",
            columns=columns,
            word=reason,
        )
        for reason, columns in left_out.items()
    ]
    if absent := [f.column for f in features if not matching(f.column, new.columns)]:
        findings.append(Finding("column-missing", file=new.name, columns=absent))
    return Watched([f for f in features if f.column not in absent], findings, tuple(absent))


def _feature(table: Table, column: str) -> Feature | str:
    """Or else the reason to leave the column out: "date", or one of `Unfit`."""
    no_labels = np.zeros(len(table), np.bool_)
    found = feature_or_reason(table, no_labels, column, False, [], is_learnt=False)
    kind = table.kind(column) if found is Unfit.CONSTANT else getattr(found, "kind", None)
    if kind == "date":
        return kind
    if found is Unfit.CONSTANT and kind == "number":
        return NumberFeature(column, 0, 0, None, table.notation(column, "number"))
    if found in (Unfit.CONSTANT, Unfit.EMPTY, Unfit.TOO_MANY):
        return CategoryFeature(column, (), False, False)
    return str(found) if isinstance(found, Unfit) else found
