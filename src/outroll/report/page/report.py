"""An evaluation as one page that works offline, for a file or a notebook."""

import html
from collections.abc import Iterator

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.gaps import GROUP_RATES
from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.report.charts.kinds import METRIC_LINES
from outroll.report.charts.timeline import backtest_chart
from outroll.report.content import figures, wording
from outroll.report.content.outputs import JSON
from outroll.report.content.sections import DRIVERS_FIRST, Section, sections
from outroll.report.content.tables import one_model
from outroll.report.content.tables.groups import reliance
from outroll.report.content.tables.table import methods, methods_by_title
from outroll.report.page.document import document, save
from outroll.report.page.theme import Theme
from outroll.report.page.view import groups, opening
from outroll.report.page.view.data import page_data
from outroll.report.page.view.view import View
from outroll.report.paper.contents import publication
from outroll.tables.write.writing import AnyPath, check_output

_SCRIPTS = (
    *("details", "wilson", "counts", "state", "typing", "slider", "summary", "pin", "curves"),
    *("sums", "values", "money", "jump", "download", "thresholds", "rows", "sort", "groups"),
    *("publish", "report"),
)
# On the page these sections come before the others.
_FIRST = ("models", "groups", "drivers", "training")
NOTEBOOK_HEIGHT = 820


def write_page(
    evaluation: Assessment, path: AnyPath, theme: Theme, rows: bool, features: bool
) -> None:
    check_output(path, evaluation._provenance.inputs)
    if evaluation._provenance.examples is None:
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
    options = view.evaluation.best._basis.options
    return document(
        "report.html",
        _SCRIPTS,
        page_data(view),
        options.terms,
        view=view,
        evaluation=view.evaluation,
        models=view.models,
        theme=view.theme,
        options=options,
        publication=publication(view.evaluation),
        sections=list(_sections(view)),
        wording=wording,
        figures=figures,
        one_model=one_model,
        opening=opening,
        reliance=reliance,
        backtest_chart=backtest_chart,
        methods=methods,
        metric_methods=_metric_methods,
        metric_lines=METRIC_LINES.values(),
        group_gains=groups.gains,
        group_rates=GROUP_RATES,
        groups_in_json=Message("in-json.groups", json=JSON),
        DRIVERS_FIRST=DRIVERS_FIRST,
    )


def _sections(view: View) -> Iterator[Section]:
    """Those of every report, between those that only the page has."""
    yield Section("curves", "Curves", "ROC, scores, gains, lift and calibration")
    shared = {one.id: one for one in sections(view)}
    yield from [shared.pop(name) for name in _FIRST if name in shared]
    yield from shared.values()
    if view.rows:
        yield Section("rows", "Scored rows", "the worst mistakes, and a sample")
    yield Section("publish", "To publish", "a results table, a methods paragraph and an ROC figure")
    hint = "the data and the settings" + ", and routine notes" * bool(view.notes)
    yield Section("origin", "How this was made", hint)


def _metric_methods(model: ModelResult) -> str:
    """The methods of the metrics' intervals, seen where half the cases are flagged."""
    basis = model._basis
    middle = basis.matrices.flagged.searchsorted(basis.masses.sum() / 2)
    cutoff = basis.outline.thresholds[max(min(middle, len(basis.outline) - 1), 1)]
    there, own = model.at(basis.as_given(cutoff)).metrics, model.metrics
    return methods_by_title(
        {m.title: (there if there[m.key].method else own)[m.key] for m in figures.metrics(model)}
    )
