"""`outroll.check`: does a model still work on later rows?"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from outroll.api.outputs.checks import check_outputs
from outroll.evaluation.settings.options import Options, checked_margin
from outroll.messages.errors import InputError
from outroll.messages.progress import progress
from outroll.messages.text import quoted
from outroll.model.container import is_model_file
from outroll.model.features import slot_sizes
from outroll.model.file import model_file
from outroll.model.trained import TrainedModel, threshold_for
from outroll.monitoring.reference.reference import Reference, of_model
from outroll.monitoring.survey import arrivals
from outroll.monitoring.survey.labelling import Labelling, rule_of_classes, settle_rule
from outroll.monitoring.survey.periods import Periods
from outroll.monitoring.survey.sources import Source, new_sources, source_of, with_sheets
from outroll.monitoring.survey.survey import Survey
from outroll.monitoring.survey.table_reference import of_table
from outroll.monitoring.verdicts import HOLDS, Judge, Verdicts, parse_conditions
from outroll.report.page.theme import Theme
from outroll.tables.labels.labels import Classes
from outroll.tables.labels.rules import Wanted
from outroll.tables.names import matching
from outroll.tables.options import Missing, ReadOptions
from outroll.tables.table import Table
from outroll.tables.write.output_kinds import PAGE, AnyPath
from outroll.tables.write.writing import guarding
from outroll.version import __version__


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


def check(
    reference: Any,
    table: Any,
    *,
    label: str | None = None,
    score: str | None = None,
    outcomes: Any = None,
    id: str | None = None,
    period: str | None = None,
    margin: float = 0.02,
    require: str | Iterable[str] | None = (),
    ignore: str | Iterable[str] | None = (),
    positive: Any = None,
    negative: str | None = None,
    threshold: float | str | None = None,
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
) -> Check:
    """Compare new rows with those that a model knows, or with an earlier table.

    Args:
        reference: A model or its file, or an earlier table.
        table: The new rows: a file, a folder or a frame. Several are one period each.
        label: The column of outcomes. A model knows its own. An empty cell is not in yet.
        score: With an earlier table, the column of scores in both.
        outcomes: A second table with the label, joined by `id`, or without one by position.
        period: A column that parts the rows in time. Dates go by month, or by quarter if there
            are many; "Date:quarter" chooses.
        margin: How far the AUC may fall and still hold.
        require: "holds", "same" or both; see `passed`.
        ignore: Columns not to compare.
        threshold: A number, in place of the model's own, or of 0.5.
        value: What a case in each cell earns, in place of what the model was told.
        sheet, reference_sheet: For workbooks. The second is needed where the sheets differ.

    The other keywords mean what they do in `outroll.evaluate`.
    """
    options = _options(threshold, value, confidence, seed)
    conditions, theme = parse_conditions(require), Theme(title, currency)
    _check_arguments(margin, label=label, score=score, id=id, period=period)
    model = _model_in(reference)
    reading = ReadOptions(None, delimiter, decimal, encoding, no_header, missing, dates, hidden)
    tables, known, earlier = with_sheets(
        new_sources(table, reading),
        None if outcomes is None else source_of(outcomes, reading, "outcomes"),
        None if model else source_of(reference, reading, "the reference"),
        sheet,
        reference_sheet,
    )
    inputs = [path for one in (*tables, known, earlier) if one for path in one.paths]
    inputs += model.sources if model else ()
    check_outputs({"--report": report}, inputs, overwrite)

    needs = model.columns if model else [] if score is None else [score]
    width = len(slot_sizes(model.scorer.features)) if model else None
    tables = [replace(one, needs=needs, width=width) for one in tables]
    first = next(iter(tables[0]))
    periods = None if period is None else Periods(period, first)
    id = None if id is None else first.find(id)
    ignored = [ignore] if isinstance(ignore, str) else list(ignore or ())
    unwatched = _Unwatched(ignored, [*filter(None, [periods.column if periods else None, id])])
    labelling: Labelling | None
    if model is not None:
        _refuse_beside_a_model(score=score, positive=positive, negative=negative)
        past, labelling = _from_model(model, label, unwatched, first, threshold, options)
    else:
        assert earlier is not None
        earlier = replace(earlier, needs=needs or [*filter(None, [label])])
        labelled = [known] if known else tables
        past, labelling = _from_table(
            earlier, first, labelled, label, score, Wanted(positive, negative), unwatched, options
        )
    _check_outcomes(past, labelling, known, tables, label, conditions)
    del first

    joined = None
    if known is not None and labelling is not None:
        joined = arrivals.join(tables, known, labelling, id)
    survey, sizes = Survey(past, options.seed), [one.estimate() for one in tables]
    with progress("Checking", None if None in sizes else sum(filter(None, sizes))) as advance:
        named = arrivals.survey_all(survey, tables, joined or labelling, periods, advance)
    origin = {
        "files": [one.name for one in tables],
        "label": labelling and labelling.column,
        "period": periods and periods.column,
        "seed": options.seed,
        "version": __version__,
    }
    with progress("Comparing", len(named) + 1) as advance:
        verdicts = Judge(survey, options, float(margin)).verdicts(
            named,
            conditions,
            labelling.rule.classes if labelling else None,
            joined.findings if joined else (),
            origin,
            inputs,
            advance,
        )
    result = Check(**vars(verdicts), _theme=theme)
    if report is not None:
        result.to_html(report, overwrite=overwrite)
    return result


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


def _options(threshold: Any, value: Any, confidence: float, seed: int) -> Options:
    try:
        number = None if threshold is None else float(threshold)
    except (TypeError, ValueError):
        raise InputError(
            f"--threshold is {threshold!r}, but a check takes the number that is in use, such as "
            "0.3. `outroll evaluate` finds the number for a rule."
        ) from None
    options = Options.parse(threshold=number, value=value, confidence=confidence, seed=seed)
    if options.cell_values and options.cell_values.has_arrays:
        raise InputError(
            'check takes no array in value. Put it in the table, and name it: {"tp": "Charges"}.'
        )
    return options


def _check_arguments(margin: Any, **columns: Any) -> None:
    checked_margin(margin)
    for role, name in columns.items():
        if not isinstance(name, str | None):
            raise InputError(f"check takes `{role}` as one column's name, not {quoted(name)}.")


def _model_in(reference: Any) -> TrainedModel | None:
    reference = getattr(reference, "model", reference) if _is_run(reference) else reference
    if isinstance(reference, str | os.PathLike):
        path = Path(os.path.expanduser(reference))
        if is_model_file(path) or path.suffix == ".outroll":
            return model_file.load(path)
    return reference if isinstance(reference, TrainedModel) else None


def _is_run(given: Any) -> bool:
    return type(given).__module__ == "outroll.api.train"


def _refuse_beside_a_model(**given: Any) -> None:
    for flag, said in given.items():
        if said is not None:
            raise InputError(
                f"--{flag} is for a reference that is a table. A model gives its own scores and "
                "knows its classes, so leave it out."
            )


def _from_model(
    model: TrainedModel,
    label: str | None,
    unwatched: _Unwatched,
    first: Table,
    threshold: Any,
    options: Options,
) -> tuple[Reference, Labelling]:
    past = of_model(model, threshold_for(model, threshold), options.cell_values, options)
    rule = rule_of_classes(Classes(model.positive, model.negative))
    left_out = unwatched.among(model.columns, first)
    return past.without(left_out), Labelling(label or model.label, rule)


def _from_table(
    earlier: Source,
    new: Table,
    labelled: Sequence[Source],
    label: str | None,
    score: str | None,
    wanted: Wanted,
    unwatched: _Unwatched,
    options: Options,
) -> tuple[Reference, Labelling | None]:
    from outroll.api.inputs.earlier_table import columns_of, score_of

    first, labelling = next(iter(earlier)), None
    has_label = label is not None and bool(matching(label, first.columns))
    if label is not None:
        sources = [earlier] if has_label else [replace(one, needs=[label]) for one in labelled]
        batches = (batch for source in sources for batch in source)
        labelling = Labelling(label, settle_rule(batches, label, wanted))
    elif wanted != Wanted():
        raise InputError("--positive and --negative describe a label. Name it with --label.")
    column, findings = score_of(first, score, labelling)
    if column is None:
        if options.threshold is not None or options.cell_values is not None:
            raise InputError("--threshold and --value need scores. Name them with --score.")
        labelling = None
    roles = [*unwatched.among(first.columns, first, new), *(column.columns if column else ())]
    watched = columns_of(first, new, [*roles, *([labelling.column] if labelling else ())])
    if column is not None:
        new.find(column.name)
    elif not watched.features:
        reasons = " ".join(finding.message for finding in watched.findings)
        raise InputError(
            f"{earlier.name} and {new.name} share no column to compare. {reasons} Give two tables "
            "with the same columns, or a saved model and a table."
        )
    del first
    with progress("Reading the reference", earlier.estimate()) as advance:
        marks = labelling if has_label else None
        past = of_table(earlier.name, earlier, watched.features, column, marks, options, advance)
    found = (*past.findings, *findings, *watched.findings)
    return replace(past, findings=found, is_complete=watched.is_complete), labelling


def _check_outcomes(
    past: Reference,
    labelling: Labelling | None,
    known: Source | None,
    tables: Sequence[Source],
    label: str | None,
    conditions: Sequence[str],
) -> None:
    """Refuses, before the slow work, what asks for outcomes that cannot be had."""
    if labelling is None:
        if known is not None or HOLDS in conditions:
            flag = "--outcomes" if known is not None else "--require holds"
            raise InputError(
                f"{flag} needs a label and a score. Name them with --label and --score."
            )
        return
    if HOLDS in conditions and past.auc is None:
        raise InputError(
            f"--require holds needs the reference's AUC, but {past.name} has no "
            f"{quoted(labelling.column)} with both classes. Give a reference with its outcomes."
        )
    # A model's label may well be absent, and so may that of a reference table.
    is_needed = HOLDS in conditions or (label is not None and past.model is not None)
    if known is None and is_needed:
        firsts = (next(iter(one)) for one in tables)
        if not any(matching(labelling.column, batch.columns) for batch in firsts):
            try:
                next(iter(tables[0])).find(labelling.column)
            except InputError as error:
                raise InputError(
                    f"{error} Name the column of outcomes with --label, or their table with "
                    "--outcomes."
                ) from None
