"""The new rows on their way into a survey, each with its outcome and its period."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outroll.engines.rows.outcomes import join_outcomes
from outroll.messages.errors import Finding, InputError, Severity
from outroll.monitoring.survey.labelling import PENDING, Labelling
from outroll.monitoring.survey.periods import MOST_PERIODS, Key, Periods
from outroll.monitoring.survey.sources import Source
from outroll.monitoring.survey.survey import Survey
from outroll.stats.tally.tally import Array
from outroll.tables.names import matching
from outroll.tables.table import Table


@dataclass(frozen=True)
class Joined:
    """Outcomes from a table of their own: one mark for each of the new rows, in turn."""

    marks: Array
    findings: tuple[Finding, ...]
    # Most rows of both tables found no partner, which outcomes that are yet to come cannot explain.
    has_failed: bool


def join(
    tables: Sequence[Source], outcomes: Source, labelling: Labelling, id_column: str | None
) -> Joined:
    """As in `evaluate`, both sides are in memory for this."""
    if len(tables) > 1 and not all(table.files for table in tables):
        raise InputError("outcomes-for-frames")
    together = tables[0]
    if len(tables) > 1:
        sheets = {table.reading.sheet for table in tables} - {None}
        reading = replace(together.reading, sheet=next(iter(sheets), None))
        together = replace(together, data=[f for t in tables for f in t.files], reading=reading)
    table = together.opened()
    known = replace(outcomes, needs=[labelling.column, *filter(None, [id_column])]).opened()
    joined = join_outcomes(table, known, labelling.column, id_column)
    marks = np.full(len(table), PENDING, np.int8)
    marks[joined.rows] = outcomes.own_way(labelling).marks(joined.outcomes)
    has_failed = len(joined.rows) < min(len(table), len(known)) / 2
    severity = Severity.WARNING if id_column is None or has_failed else Severity.NOTE
    return Joined(marks, (*known.findings, joined.finding.changed(severity=severity)), has_failed)


def survey_all(
    survey: Survey,
    tables: Sequence[Source],
    outcomes: Labelling | Joined | None,
    periods: Periods | None,
    advance: Callable[[float], None],
) -> dict[str, list[Key]]:
    """Gives the periods in order, with their keys in the survey."""
    if periods is None and len(tables) > MOST_PERIODS:
        raise InputError("too-many-periods.files", count=len(tables), most=MOST_PERIODS)
    start = 0
    for place, batch in _batches(tables):
        marks = None
        if isinstance(outcomes, Joined):
            marks = outcomes.marks[start : start + len(batch)]
        elif outcomes is not None and matching(outcomes.column, batch.columns):
            model = survey.reference.model
            as_read = batch.without(model._scorer.missing if model else ())
            marks = tables[place].own_way(outcomes).marks(as_read)
        survey.add(batch, marks, periods.split(batch) if periods else [(place, None)])
        start += len(batch)
        advance(len(batch))
    if periods is not None:
        return periods.named(survey.periods)
    names = [table.name for table in tables]
    if len(set(names)) < len(names):
        names = [f"{place}: {name}" for place, name in enumerate(names, 1)]
    return {name: [place] for place, name in enumerate(names)} if len(tables) > 1 else {}


def _batches(tables: Sequence[Source]) -> Iterator[tuple[int, Table]]:
    return ((place, batch) for place, table in enumerate(tables) for batch in table)
