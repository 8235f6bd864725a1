"""`outroll.check`: does a model still work on later rows?"""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from outroll.api.arguments import Given, done_by
from outroll.api.checking.plan import check_outcomes, plan_of
from outroll.api.checking.tables import tables_of
from outroll.api.checking.verdicts import verdicts_of
from outroll.api.outputs.checks import check_outputs
from outroll.engines.rows.scales import score_named
from outroll.evaluation.settings.conditions import WORTH_IT
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import InputError
from outroll.model.container import is_model_file
from outroll.model.file import model_file
from outroll.model.trained import TrainedModel
from outroll.monitoring.conditions import HOLDS, parse_conditions
from outroll.monitoring.verdicts import Verdicts
from outroll.report.page.theme import Theme
from outroll.stats.thresholds.cutoffs import read_threshold
from outroll.tables.options import Missing
from outroll.tables.write.output_kinds import PAGE, AnyPath
from outroll.tables.write.writing import guarding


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
    tables = tables_of(given, model)
    check_outputs({"report": given.report}, tables.inputs, given.overwrite)
    try:
        plan = plan_of(given, model, tables, options)
        check_outcomes(plan, tables, given.label, conditions)
        verdicts = verdicts_of(plan, tables, options, given.margin, conditions)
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
