"""`outroll.check`: does a model still work on later rows?"""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from outroll.api.arguments import Given, done_by
from outroll.api.inputs.databases import fetch_tables
from outroll.api.outputs.checks import check_outputs
from outroll.engines.rows.scales import score_named
from outroll.evaluation.settings.conditions import WORTH_IT
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.messages.progress import progress
from outroll.model.container import is_model_file
from outroll.model.encoding import encoded_sizes
from outroll.model.file import model_file
from outroll.model.trained import TrainedModel, threshold_for
from outroll.monitoring.conditions import HOLDS, parse_conditions
from outroll.monitoring.judging import Context, Judge, Picked
from outroll.monitoring.reference.reference import Reference, of_model
from outroll.monitoring.survey import arrivals
from outroll.monitoring.survey.labelling import Labelling, rule_of_classes, settle_rule
from outroll.monitoring.survey.periods import Periods
from outroll.monitoring.survey.sources import Source, new_sources, source_of, with_sheets
from outroll.monitoring.survey.survey import Survey
from outroll.monitoring.survey.table_reference import of_table
from outroll.monitoring.trial import Rehearsal, Trial
from outroll.monitoring.verdicts import Verdicts
from outroll.report.page.theme import Theme
from outroll.stats.thresholds.cutoffs import read_threshold
from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import Wanted
from outroll.tables.names import matching
from outroll.tables.options import Missing, ReadOptions
from outroll.tables.table import Table
from outroll.tables.write.output_kinds import PAGE, AnyPath
from outroll.tables.write.writing import guarding
from outroll.version import __version__

# Columns of a scored table that hold the classes.
_NO_OUTCOMES = ("Scored Labels", "Correct")


@dataclass(frozen=True, eq=False, repr=False)
class Check(Verdicts):
    """Whether the rows have changed, what to expect of them, and whether the model still works."""

    _theme: Theme = field(default=Theme(), kw_only=True)

    def to_html(
        self,
        path: AnyPath,
        *,
        title: str | None = None,
        currency: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write the result as one page that works offline. It holds no row."""
        from outroll.report.page.check import write_page

        given = {"title": title, "currency": currency}
        theme = replace(self._theme, **{k: text for k, text in given.items() if text is not None})
        with guarding(path, PAGE, self._inputs, overwrite):
            write_page(self, path, theme, self._inputs)

    def to_text(self, *, full: bool = False) -> str:
        """What the terminal shows: one screen, or with `full` every column and figure."""
        from outroll.report.terminal.check import parts
        from outroll.report.terminal.screen import plain_text

        return plain_text(parts(self, full))

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        standing = self.performance.verdict if self.performance else "no outcomes"
        return f"<Check of {self.rows:,} rows: {self.population.verdict}, {standing}>"


def _check(given: Given) -> Check:
    options, theme = _options(given), given.to(Theme)
    conditions = parse_conditions(given.require)
    given.check_names(str, "label", "score", "id", "period", "grade")
    given.check_names(str | bool, "lower")
    given.lower = given.lower or None
    model = _model_in(given.reference)
    if model is not None and model._scorer.is_uplift:
        _check_only_rows_are_asked_of(given, conditions)
    if model is None:
        given.score = _score_named(given)
    tables = _tables(given, model)
    check_outputs({"report": given.report}, tables.inputs, given.overwrite)
    try:
        plan = _plan(given, model, tables, options)
        _check_outcomes(plan, tables, given.label, conditions)
        verdicts = _verdicts(plan, tables, options, given.margin, conditions)
    except InputError as error:  # A check has no `drop_missing`, and needs none.
        raise type(error)(error.reason.mapped({"switch"}, lambda _: False)) from None
    if model is not None and theme.currency is None:
        theme = replace(theme, currency=model.settings.get("currency"))
    result = Check(**vars(verdicts), _theme=theme)
    if given.report is not None:
        result.to_html(given.report, overwrite=given.overwrite)
    return result


@done_by(_check)
def check(  # type: ignore[empty-body]
    reference: Any,
    data: Any = None,
    *,
    label: str | None = None,
    score: str | None = None,
    lower: str | bool | None = None,
    grade: str | None = None,
    outcomes: Any = None,
    id: str | None = None,
    period: str | None = None,
    margin: float = 0.02,
    require: str | Iterable[str] | None = (),
    ignore: str | Iterable[str] | None = (),
    positive: Any = None,
    negative: str | None = None,
    threshold: float | str | None = None,
    earns: float | str | None = None,
    costs: float | str | None = None,
    value: str | Mapping[str, Any] | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    report: AnyPath | None = None,
    overwrite: bool = False,
    title: str | None = None,
    currency: str | None = None,
    missing: Missing = (),
    sheet: str | None = None,
    reference_sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    hidden: str | None = None,
    table: str | None = None,
    query: str | None = None,
    outcomes_table: str | None = None,
    outcomes_query: str | None = None,
    reference_table: str | None = None,
    reference_query: str | None = None,
) -> Check:
    """Compare new rows with those that a model knows, or with an earlier table.

    >>> import numpy as np, outroll
    >>> age = np.random.default_rng(0).normal(40, 10, 300)
    >>> outroll.check({"age": age}, {"age": age + 15}).population.verdict
    'changed'

    Args:
        reference: A model or its file, or an earlier table.
        data: The new rows: a file, a folder or a frame. Several are one period each.
        label: The column of outcomes. A model knows its own. An empty cell is not in yet.
            In a workbook from `score`, they are found in the column that it has for them.
        score: With an earlier table, the column of scores in both.
        lower: In its place, a column where lower means positive; or True, to say that of `score`.
        grade: The new rows' column of rating grades. The model is worse if one fails its back-test.
        outcomes: A second table with the label, joined by `id`, or without one by position.
        period: A column that parts the rows in time. Dates go by month, or by quarter if there
            are many; "Date:quarter" chooses.
        margin: How far the AUC may fall and still hold.
        require: Any of "holds", "worth-it" and "same"; see `passed`.
        ignore: Columns not to compare.
        threshold: A number, in place of the model's own, or of 0.5.
        earns, costs, value: The money, in place of what the model was told.
        sheet, reference_sheet: For workbooks. The second is needed where the sheets differ.
        table, query: The new rows in a database. Without `data`, `table` is taken for that.
        reference_table, reference_query, outcomes_table, outcomes_query: Those of the others.

    The other keywords mean what they do in `outroll.evaluate`.
    """


class _Tables(NamedTuple):
    new: list[Source]
    outcomes: Source | None
    earlier: Source | None  # if the reference is no model
    inputs: list[Path]


class _Plan(NamedTuple):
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


def _options(given: Given) -> Options:
    if given.threshold is not None and math.isnan(read_threshold(given.threshold)):
        raise InputError("threshold-for-check", name=str(given.threshold))
    # A check has conditions, a margin and a reference of its own kind.
    options = given.to(Options.parse, require=(), margin=None, reference=None)
    if options.cell_values and options.cell_values.has_arrays:
        raise InputError("array-in-value.check")
    return options


def _score_named(given: Given) -> str | None:
    """A check has one score, which `lower` may name as well."""
    score: str | None = given.score
    if isinstance(given.lower, str):
        return score_named("lower", given.lower, [score]) if score else given.lower
    if given.lower and score is None:
        raise InputError("check-needs.lower")
    return score


def _model_in(reference: Any) -> TrainedModel | None:
    """A `Run` stands for its model."""
    if isinstance(reference, str | os.PathLike):
        path = Path(os.path.expanduser(reference))
        return model_file.load(path) if is_model_file(path) or path.suffix == ".outroll" else None
    model = getattr(reference, "model", reference)
    return model if isinstance(model, TrainedModel) else None


def _check_only_rows_are_asked_of(given: Given, conditions: Sequence[str]) -> None:
    """Outcomes and money say nothing of an uplift, unless a control group stands beside them."""
    for name in given.columns("label", "outcomes", "grade", "earns", "costs", "value"):
        raise InputError("check-of-uplift.option", option=name)
    for name in {HOLDS, WORTH_IT} & {*conditions}:
        raise InputError("check-of-uplift.condition", condition_word=name)


def _tables(given: Given, model: TrainedModel | None) -> _Tables:
    if given.data is None:
        given.data, given.table = given.table, None
    fetch_tables(given, "data", "outcomes", "reference")
    reading = given.to(ReadOptions, sheet=None)
    new, outcomes, earlier = with_sheets(
        new_sources(given.data, reading),
        None if given.outcomes is None else source_of(given.outcomes, reading, "outcomes"),
        None if model else source_of(given.reference, reading, "the reference"),
        given.sheet,
        given.reference_sheet,
    )
    inputs = [path for one in (*new, outcomes, earlier) if one for path in one.paths]
    inputs += model._sources if model else ()
    needs = model.columns if model else [] if given.score is None else [given.score]
    width = len(encoded_sizes(model._scorer.features)) if model else None
    if model is not None:
        new = [one.as_call_list(model, given.label or model.label) for one in new]
        outcomes = outcomes and outcomes.as_call_list(model, given.label or model.label)
    earlier = earlier and replace(earlier, needs=needs or [*filter(None, [given.label])])
    return _Tables(
        [replace(one, needs=needs, width=width) for one in new], outcomes, earlier, inputs
    )


def _plan(given: Given, model: TrainedModel | None, tables: _Tables, options: Options) -> _Plan:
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
    return _Plan(past, labelling, periods, id, grade, lookalikes)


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
    given: Given, tables: _Tables, new: Table, unwatched: _Unwatched, options: Options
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


def _check_outcomes(
    plan: _Plan, tables: _Tables, label: str | None, conditions: Sequence[str]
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


def _verdicts(
    plan: _Plan, tables: _Tables, options: Options, margin: float, conditions: Sequence[str]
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


def _picked(tables: _Tables) -> Picked:
    rows = any(one.call_list and one.call_list.are_rows_picked for one in tables.new)
    labelled = [tables.outcomes] if tables.outcomes else tables.new
    outcomes = any(one.call_list and one.call_list.are_outcomes_picked for one in labelled)
    return Picked(rows, rows or outcomes)


def _rehearse(rehearsal: Rehearsal) -> Trial:
    """The learners take a second to load, and most checks fit nothing."""
    from outroll.training.rehearsal import rehearse

    return rehearse(rehearsal)
