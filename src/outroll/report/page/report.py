"""An evaluation as one page that works offline, for a file or a notebook."""

import html
from collections.abc import Iterator
from typing import Any

from outroll.evaluation.assessment import Assessment, Kind
from outroll.evaluation.comparisons.gaps import GROUP_RATES
from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.report.charts.kinds import METRIC_LINES, RULE_SERIES
from outroll.report.charts.learning_curve import learning_chart
from outroll.report.charts.qini import QiniChart
from outroll.report.charts.timeline import backtest_chart
from outroll.report.content import figures, uplift, wording
from outroll.report.content.answers import WORTH, answers, dice_question
from outroll.report.content.outputs import JSON
from outroll.report.content.rule import rule_verdict
from outroll.report.content.sections import DRIVERS_FIRST, Section, sections
from outroll.report.content.tables import one_model, trial
from outroll.report.content.tables.groups import reliance
from outroll.report.content.tables.table import methods, methods_by_title
from outroll.report.page.document import document, save, still_document
from outroll.report.page.theme import Theme
from outroll.report.page.view import groups, opening
from outroll.report.page.view.data import page_data
from outroll.report.page.view.sheet import sheet_zoom
from outroll.report.page.view.view import View
from outroll.report.paper.contents import publication
from outroll.tables.write.writing import AnyPath, check_output

_SCRIPTS = (
    *("details", "wilson", "counts", "state", "typing", "slider", "summary", "pin", "curves"),
    *("sums", "values", "money", "jump", "download", "thresholds", "rows", "sort", "groups"),
    *("publish", "report"),
)
# On the page these sections come before the others.
_FIRST = ("models", "groups", "drivers", "training", "more-rows")
NOTEBOOK_HEIGHT = 820


def write_page(
    evaluation: Assessment, path: AnyPath, theme: Theme, rows: bool, features: bool
) -> None:
    check_output(path, evaluation._provenance.inputs)
    if evaluation._kind is not Kind.SCORES:
        if features:
            raise InputError("no-rows-on-page")
    elif evaluation._provenance.examples is None:
        if features:
            raise InputError("no-example-rows")
        rows = False
    save(_page(View(evaluation, theme, rows, features)), path, evaluation._provenance.inputs)


def notebook_html(evaluation: Assessment, theme: Theme) -> str:
    """The page in a frame of its own, without rows, since a notebook keeps what it displays."""
    page = html.escape(_page(View(evaluation, theme, rows=False, features=False)))
    return (
        f'<iframe title="outroll report" sandbox="allow-scripts allow-downloads" srcdoc="{page}" '
        f'style="width: 100%; height: {NOTEBOOK_HEIGHT}px; border: 0"></iframe>'
    )


def _page(view: View) -> str:
    if view.evaluation._kind is not Kind.SCORES:
        return _still_page(view)
    return document(
        "report.html",
        _SCRIPTS,
        page_data(view),
        **_context(view),
        publication=publication(view.evaluation),
        sections=list(_sections(view)),
        rule_verdict=rule_verdict(view.evaluation, view.money),
        reliance=reliance,
        backtest_chart=backtest_chart,
        learning_chart=learning_chart,
        RULE_SERIES=RULE_SERIES,
        methods=methods,
        metric_methods=_metric_methods,
        metric_lines=METRIC_LINES.values(),
        group_gains=groups.gains,
        group_rates=GROUP_RATES,
        groups_in_json=Message("in-json.groups", json=JSON),
        DRIVERS_FIRST=DRIVERS_FIRST,
    )


def _still_page(view: View) -> str:
    evaluation = view.evaluation
    return still_document(
        "still.html",
        **_context(view),
        answers=answers(evaluation, view.money),
        verdict_ids={dice_question(evaluation): "dice-verdict", WORTH: "money-verdict"},
        sections=[*sections(view), _origin(view)],
        money_tables=trial.money if evaluation._kind is Kind.UPLIFT else one_model.money,
        qini_chart=QiniChart,
        trial=trial,
    )


def _context(view: View) -> dict[str, Any]:
    """What the templates of both pages read."""
    return {
        "view": view,
        "evaluation": view.evaluation,
        "models": view.models,
        "theme": view.theme,
        "terms": view.terms,
        "options": view.evaluation.best._basis.options,
        "zoom": sheet_zoom(view),
        "wording": wording,
        "uplift": uplift,
        "figures": figures,
        "one_model": one_model,
        "opening": opening,
    }


def _sections(view: View) -> Iterator[Section]:
    """Those of every report, between those that only the page has."""
    yield Section("curves", "Curves", "scores, gains, lift and calibration")
    shared = {one.id: one for one in sections(view)}
    yield from [shared.pop(name) for name in _FIRST if name in shared]
    yield from shared.values()
    if view.rows:
        yield Section("rows", "Scored rows", "the worst mistakes, and a sample")
    yield Section("publish", "To publish", "a results table, a methods paragraph and an ROC figure")
    yield _origin(view)


def _origin(view: View) -> Section:
    hint = "the data and the settings" + ", and routine notes" * bool(view.notes)
    return Section("origin", "How this was made", hint)


def _metric_methods(model: ModelResult) -> str:
    """The methods of the metrics' intervals, seen where half the cases are flagged."""
    basis = model._basis
    middle = basis.matrices.flagged.searchsorted(basis.masses.sum() / 2)
    cutoff = basis.outline.thresholds[max(min(middle, len(basis.outline) - 1), 1)]
    there, own = model.at(basis.as_given(cutoff)).metrics, model.metrics
    return methods_by_title(
        {m.title: (there if there[m.key].method else own)[m.key] for m in figures.metrics(model)}
    )
