"""An evaluation as one page that works offline, for a file or a notebook."""

import html

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.gaps import GROUP_RATES
from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.report.charts.kinds import METRIC_LINES
from outroll.report.charts.timeline import backtest_chart
from outroll.report.content import calibration, operating, sections, wording
from outroll.report.content.backtest import backtest_note
from outroll.report.content.groups import reliance
from outroll.report.content.names import short_names
from outroll.report.content.outputs import JSON
from outroll.report.page.document import document, save
from outroll.report.page.theme import Theme
from outroll.report.page.view import groups, opening
from outroll.report.page.view.data import page_data
from outroll.report.page.view.view import View
from outroll.report.paper.contents import publication
from outroll.stats.intervals.estimate import Side
from outroll.stats.tally.curves import Dominance
from outroll.tables.write.writing import AnyPath, check_output

_SCRIPTS = (
    *("folds", "wilson", "counts", "state", "typing", "slider", "summary", "pin", "curves"),
    *("sums", "values", "money", "jump", "download", "thresholds", "rows", "sort", "groups"),
    *("publish", "report"),
)
NOTEBOOK_HEIGHT = 820


def write_page(
    evaluation: Assessment, path: AnyPath, theme: Theme, rows: bool, features: bool
) -> None:
    check_output(path, evaluation.provenance.inputs)
    if evaluation.provenance.examples is None:
        if features:
            raise InputError("no-example-rows")
        rows = False
    save(_page(View(evaluation, theme, rows, features)), path, evaluation.provenance.inputs)


def notebook_html(evaluation: Assessment, theme: Theme) -> str:
    """The page in a frame of its own, without rows, since a notebook keeps what it displays."""
    page = html.escape(_page(View(evaluation, theme, rows=False, features=False)))
    return (
        f'<iframe title="outroll report" sandbox="allow-scripts allow-downloads" srcdoc="{page}" '
        f'style="width: 100%; height: {NOTEBOOK_HEIGHT}px; border: 0"></iframe>'
    )


def _page(view: View) -> str:
    options = view.evaluation.best.basis.options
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
        wording=wording,
        sections=sections,
        reliance=reliance,
        calibration_tables=calibration,
        operating=operating,
        opening=opening,
        short_names=short_names,
        backtest_chart=backtest_chart,
        backtest_note=backtest_note,
        Side=Side,
        Dominance=Dominance,
        metrics=sections.metrics(view.evaluation.best),
        metric_methods=_metric_methods,
        metric_lines=list(map(options.terms.say, METRIC_LINES.values())),
        group_gains=groups.gains,
        groups_in_json=Message("in-json.groups", json=JSON),
        pairs_in_json=Message("in-json.pairs", pairs=len(view.evaluation.comparisons), json=JSON),
        group_rates=GROUP_RATES,
    )


def _metric_methods(model: ModelResult) -> dict[str, list[str]]:
    """The metrics by the method of their intervals, seen where half the cases are flagged."""
    basis = model.basis
    middle = basis.matrices.flagged.searchsorted(basis.masses.sum() / 2)
    cutoff = basis.outline.thresholds[max(min(middle, len(basis.outline) - 1), 1)]
    figures = model.at(basis.as_given(cutoff)).metrics
    table, own = sections.metrics(model), model.metrics
    return sections.by_method(
        {one.title: (figures if figures[one.key].method else own)[one.key] for one in table}
    )
