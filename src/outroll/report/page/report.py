"""An evaluation as one page that works offline, for a file or a notebook."""

import html
import os
from typing import TYPE_CHECKING

from outroll.core.metrics import metric_table
from outroll.report import wording as verdicts
from outroll.report.charts.kinds import METRIC_LINES
from outroll.report.page.data import GROUP_RATES, best_first, page_data, shown_groups
from outroll.report.page.document import document, save
from outroll.report.page.filters import PLAIN_NUMBERS
from outroll.results.model_result import ModelResult
from outroll.tables.writing import check_output

if TYPE_CHECKING:
    from outroll.results.assessment import Evaluation

_SCRIPTS = (
    *("counts", "state", "slider", "summary", "pin", "curves", "money"),
    *("download", "thresholds", "rows", "groups", "report"),
)
NOTEBOOK_HEIGHT = 820


def write_page(
    evaluation: "Evaluation",
    path: str | os.PathLike[str],
    *,
    rows: bool = True,
    features: bool = False,
) -> None:
    check_output(path, evaluation._inputs)
    save(_page(evaluation, rows, features), path, evaluation._inputs)


def notebook_html(evaluation: "Evaluation") -> str:
    """The page in a frame of its own, without rows, since a notebook keeps what it displays."""
    page = html.escape(_page(evaluation, rows=False, features=False))
    return (
        f'<iframe title="outroll report" sandbox="allow-scripts allow-downloads" srcdoc="{page}" '
        f'style="width: 100%; height: {NOTEBOOK_HEIGHT}px; border: 0"></iframe>'
    )


def _page(evaluation: "Evaluation", rows: bool, features: bool) -> str:
    options, basis = evaluation.best._options, evaluation.best.basis
    return document(
        "report.html",
        _SCRIPTS,
        page_data(evaluation, rows, features),
        evaluation=evaluation,
        models=best_first(evaluation),
        options=options,
        verdicts=verdicts,
        metrics=metric_table(options.beta),
        metric_methods=_metric_methods,
        metric_lines=METRIC_LINES.values(),
        plain_numbers=PLAIN_NUMBERS,
        base_rate=options.prevalence or float(basis.masses[0] / basis.masses.sum()),
        is_weighted=len(basis.totals) > 1,
        groups=shown_groups(evaluation),
        group_rates=GROUP_RATES,
        with_rows=rows,
        with_features=features,
    )


def _metric_methods(model: ModelResult) -> dict[str, list[str]]:
    """The metrics by the method of their intervals, seen where half the cases are flagged."""
    basis = model.basis
    middle = basis.matrices.flagged.searchsorted(basis.masses.sum() / 2)
    figures = model.at(
        basis.outline.thresholds[max(min(middle, len(basis.outline) - 1), 1)]
    ).metrics
    users: dict[str, list[str]] = {}
    for metric in metric_table(model._options.beta):
        if method := figures[metric.key].method or model.metrics[metric.key].method:
            users.setdefault(method, []).append(metric.title)
    return users
