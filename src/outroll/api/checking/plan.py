"""Settles from the first rows what a check compares, and refuses what it cannot do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from outroll.api.arguments import Given
from outroll.api.checking.tables import Tables
from outroll.evaluation.settings.conditions import WORTH_IT
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.messages.progress import progress
from outroll.model.trained import TrainedModel, threshold_for
from outroll.monitoring.conditions import HOLDS
from outroll.monitoring.reference.reference import Reference, of_model
from outroll.monitoring.survey.labelling import Labelling, rule_of_classes, settle_rule
from outroll.monitoring.survey.periods import Periods
from outroll.monitoring.survey.table_reference import of_table
from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import Wanted
from outroll.tables.names import matching
from outroll.tables.table import Table

# Columns of a scored table that hold the classes.
_NO_OUTCOMES = ("Scored Labels", "Correct")


class Plan(NamedTuple):
    """What the new rows are compared with, and how they are read."""

    past: Reference
    labelling: Labelling | None
    periods: Periods | None
    id: str | None
    grade: str | None
    # Where the label is absent, other columns that hold its classes.
    lookalikes: tuple[str, ...]


@dataclass(frozen=True)
class _Unwatched:
    """Columns that are not compared: on request, or since they name a row or its period."""

    ignored: list[str]
    roles: list[str]

    def among(self, columns: Sequence[str], *tables: Table) -> list[str]:
        for name in self.ignored:
            if not any(matching(name, own) for own in (columns, *(t.columns for t in tables))):
                tables[0].find(name)
        return [one for name in (*self.ignored, *self.roles) for one in matching(name, columns)]


def plan_of(given: Given, model: TrainedModel | None, tables: Tables, options: Options) -> Plan:
    first = tables.new[0].first()
    needs = model.columns if model and tables.new[0].call_list else []
    if lacking := [one for one in needs if not matching(one, first.columns)]:
        raise InputError("list-lacks-columns", file=first.name, columns=few(lacking, 5))
    periods = None if given.period is None else Periods(given.period, first)
    id = None if given.id is None else first.find(given.id)
    grade = None if given.grade is None else first.find(given.grade)
    ignored = [given.ignore] if isinstance(given.ignore, str) else list(given.ignore or ())
    unwatched = _Unwatched(ignored, [*filter(None, [periods.column if periods else None, id])])
    if model is None:
        past, labelling = _from_table(given, tables, first, unwatched, options)
    else:
        past, labelling = _from_model(given, model, first, unwatched, options)
    lookalikes: tuple[str, ...] = ()
    if labelling and tables.outcomes is None and not matching(labelling.column, first.columns):
        known = model.columns if model else [one.feature.column for one in past.columns]
        known += [*ignored, *unwatched.roles, *_NO_OUTCOMES]
        others = [column for column in first.columns if not matching(column, known)]
        lookalikes = labelling.lookalikes(first, others)
    return Plan(past, labelling, periods, id, grade, lookalikes)


def _from_model(
    given: Given, model: TrainedModel, first: Table, unwatched: _Unwatched, options: Options
) -> tuple[Reference, Labelling | None]:
    for name in given.columns("score", "lower", "positive", "negative"):
        raise InputError("not-beside-a-model", option=name)
    past = of_model(model, threshold_for(model, given.threshold), options.cell_values, options)
    rule = rule_of_classes(Classes(model.positive, model.negative))
    left_out = unwatched.among(model.columns, first)
    labelling = None if past.is_uplift else Labelling(given.label or model.label, rule)
    return past.without(left_out), labelling


def _from_table(
    given: Given, tables: Tables, new: Table, unwatched: _Unwatched, options: Options
) -> tuple[Reference, Labelling | None]:
    from outroll.api.inputs.earlier_table import columns_of, score_of

    earlier, label, wanted = tables.earlier, given.label, given.to(Wanted)
    assert earlier is not None
    first, labelling = earlier.first(), None
    has_label = label is not None and bool(matching(label, first.columns))
    if label is not None:
        labelled = [tables.outcomes] if tables.outcomes else tables.new
        sources = [earlier] if has_label else [replace(one, needs=[label]) for one in labelled]
        batches = (batch for source in sources for batch in source)
        labelling = Labelling(label, settle_rule(batches, label, wanted))
    elif wanted != Wanted():
        raise InputError("check-needs.label")
    is_lower = given.lower is not None
    column, findings = score_of(first, given.score, labelling, is_lower, given.grade is not None)
    if column is None:
        if options.threshold is not None or options.cell_values is not None:
            raise InputError("check-needs.score")
        labelling = None
    roles = [*unwatched.among(first.columns, first, new), *(column.columns if column else ())]
    watched = columns_of(first, new, [*roles, *([labelling.column] if labelling else ())])
    if column is not None:
        new.find(column.name)
    elif not watched.features:
        causes = watched.findings or None
        raise InputError("no-common-column", file=earlier.name, new_file=new.name, causes=causes)
    del first
    with progress("Reading the reference", earlier.estimate()) as advance:
        marks = labelling if has_label else None
        past = of_table(
            earlier.name, earlier, watched.features, column, marks, options, advance, is_lower
        )
    found = (*past.findings, *findings, *watched.findings)
    lacking = watched.lacking
    return replace(past, findings=found, is_complete=not lacking, lacking=lacking), labelling


def check_outcomes(
    plan: Plan, tables: Tables, label: str | None, conditions: Sequence[str]
) -> None:
    """Refuses, before the slow work, what asks for outcomes that cannot be had."""
    past, labelling, has_outcomes = plan.past, plan.labelling, tables.outcomes is not None
    asks_for_outcomes = HOLDS in conditions or WORTH_IT in conditions
    if labelling is None:
        if plan.grade is not None:
            raise InputError("check-needs.grade")
        if has_outcomes or asks_for_outcomes:
            raise InputError("check-needs.outcomes")
        return
    if HOLDS in conditions and past.auc is None:
        raise InputError("check-needs.auc", file=past.name, column=labelling.column)
    if WORTH_IT in conditions and past.values is None:
        raise InputError("worth-it-without-values")
    # A model's label may well be absent, and so may that of a reference table.
    is_needed = asks_for_outcomes or plan.grade or (label is not None and past.model is not None)
    if is_needed and not has_outcomes:
        first = tables.new[0].first()
        firsts = chain([first], (next(iter(one)) for one in tables.new[1:]))
        if not any(matching(labelling.column, batch.columns) for batch in firsts):
            try:
                first.find(labelling.column)
            except InputError as error:
                raise error.within("check-needs.column") from None
