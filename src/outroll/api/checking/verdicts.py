"""Carries out a check's plan: one pass over the new rows, and then the judging."""

from collections.abc import Sequence

from outroll.api.checking.plan import Plan
from outroll.api.checking.tables import Tables
from outroll.evaluation.settings.options import Options
from outroll.messages.progress import progress
from outroll.monitoring.judging import Context, Judge, Picked
from outroll.monitoring.survey import arrivals
from outroll.monitoring.survey.survey import Survey
from outroll.monitoring.trial import Rehearsal, Trial
from outroll.monitoring.verdicts import Verdicts
from outroll.version import __version__


def verdicts_of(
    plan: Plan, tables: Tables, options: Options, margin: float, conditions: Sequence[str]
) -> Verdicts:
    labelling, periods, joined = plan.labelling, plan.periods, None
    if tables.outcomes is not None and labelling is not None:
        joined = arrivals.join(tables.new, tables.outcomes, labelling, plan.id)
    survey, sizes = (
        Survey(plan.past, options.seed, plan.grade),
        [one.estimate() for one in tables.new],
    )
    with progress("Checking", None if None in sizes else sum(filter(None, sizes))) as advance:
        named = arrivals.survey_all(survey, tables.new, joined or labelling, periods, advance)
    origin = {
        "files": [one.name for one in tables.new],
        "label": labelling and (tables.outcomes or tables.new[0]).own_way(labelling).column,
        "period": periods and periods.column,
        "grade": plan.grade,
        "seed": options.seed,
        "version": __version__,
    }
    context = Context(
        classes=labelling.rule.classes if labelling else None,
        findings=joined.findings if joined else (),
        has_join_failed=joined is not None and joined.has_failed,
        lookalikes=plan.lookalikes,
        origin=origin,
        inputs=tables.inputs,
    )
    with progress("Comparing", len(named) + 1) as advance:
        judge = Judge(survey, options, margin, _rehearse, _picked(tables))
        return judge.verdicts(named, conditions, context, advance)


def _picked(tables: Tables) -> Picked:
    rows = any(one.call_list and one.call_list.are_rows_picked for one in tables.new)
    labelled = [tables.outcomes] if tables.outcomes else tables.new
    outcomes = any(one.call_list and one.call_list.are_outcomes_picked for one in labelled)
    return Picked(rows, rows or outcomes)


def _rehearse(rehearsal: Rehearsal) -> Trial:
    """The learners take a second to load, and most checks fit nothing."""
    from outroll.training.rehearsal import rehearse

    return rehearse(rehearsal)
