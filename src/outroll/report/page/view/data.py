"""The data that the page's scripts work from."""

import math
from typing import Any

import numpy as np

from outroll.engines.passes.examples import Example
from outroll.evaluation.comparisons.gaps import GROUP_RATES
from outroll.evaluation.figures.point import OperatingPoint
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.trained.summary import RuleOfThumb
from outroll.messages.places import row_at, within_file
from outroll.messages.text import printable
from outroll.report.charts.data import Drawing, Drawings, importance_drawing
from outroll.report.charts.kinds import COLOURS, KINDS, METRIC_LINES, RULE_SERIES
from outroll.report.content.thresholds import threshold_label
from outroll.report.page.view.hints import hints
from outroll.report.page.view.limit import lowest_allowed, point_past_limit
from outroll.report.page.view.stops import as_stop, stops
from outroll.report.page.view.view import View
from outroll.report.paper.lines import shown_models
from outroll.report.paper.roc import roc_figure
from outroll.stats.distributions import quantile, two_sided_p
from outroll.stats.tally.metrics import METRICS
from outroll.stats.tally.outline import as_ends
from outroll.stats.tally.tally import Array

# This keeps a page of five models under 2 MB. A weighted cell takes the room of three, and values
# for each row that of one more.
TALLY_CELLS = 30_000
LONGEST_TEXT = 200
LONGEST_LABEL = 26
_DRAWN_DIGITS, _READ_DIGITS = 4, 8


def page_data(view: View) -> dict[str, Any]:
    evaluation = view.evaluation
    options, training = evaluation.best._basis.options, evaluation.training
    outlined = _outlined(view.models)
    models = []
    for place, model in enumerate(view.models):
        thresholds, best = stops(model), model.money.best_threshold if model.money else None
        members = [evaluation.groups[name][model.name] for name in view.groups]
        models.append(
            {
                "name": model.name,
                "quoted": view.called(model.name),
                "threshold": as_stop(model, model._cutoff),
                "isLower": model.lower,
                "thresholdLabel": threshold_label(model),
                "isProbability": model._basis.is_probability,
                "bestThreshold": None if best is None else _stop_for(model, best),
                "table": _table(model),
                "wilson": _wilson(model),
                **_counts(model, thresholds, model.name in outlined),
                **_charts(model, place),
                "groups": _groups(members, thresholds) if members else None,
                "rows": _rows(view, model) if view.rows else None,
            }
        )
    importance = training.importance if training else ()
    return {
        "models": models,
        "classes": [evaluation.positive_label, evaluation.negative_label],
        "quotedPositive": view.yes,
        "classSizes": evaluation.best._basis.sampling.sizes.round().clip(1).tolist(),
        "prevalence": options.prevalence,
        "beta": options.beta,
        "values": options.values and options.values.to_dict(),
        "rowValueBound": _row_bound(evaluation.best),
        "moneyScale": options.values.scale if options.values else 1,
        "fixedCost": options.fixed_cost,
        "currency": view.theme.prefix,
        "rule": evaluation.best.choice and evaluation.best.choice.rule,
        "isTrained": training is not None,
        "ruleOfThumb": _rule_of_thumb(training.rule if training else None, evaluation.best),
        "hints": hints(view),
        "intervalKeys": [*METRICS, "profit", "gain"],
        "proportions": {
            key: metric.proportion
            for key, metric in METRICS.items()
            if metric.proportion and (metric.within_classes or options.prevalence is None)
        },
        "overlaid": [name for name, kind in KINDS.items() if kind.overlaid],
        "metricLines": METRIC_LINES,
        "rocFigure": roc_figure(shown_models(evaluation)),
        "importance": _drawing(importance_drawing(importance, LONGEST_LABEL))
        if importance
        else None,
    }


def _rule_of_thumb(rule: RuleOfThumb | None, best: ModelResult) -> dict[str, Any] | None:
    """With the keys by which a model's profit is drawn."""
    if rule is None or (curve := rule.curve) is None:
        return None
    return {
        "whose": {"series": str(RULE_SERIES), "line": RULE_SERIES},
        "curve": {cell: _rounded(counts, 6) for cell, counts in curve.cells.items()},
        "curveProfits": _rounded(curve.profits, 6) if _is_by_row(best) else None,
        "place": curve.place,
    }


def _outlined(models: list[ModelResult]) -> set[str]:
    """Those whose outline fits into the page. The others have counts at the stops only."""
    names, room = set(), TALLY_CELLS
    for model in models:
        outline = model._basis.outline
        size = len(outline) * ((3 if model._basis.totals.is_weighted else 1) + _is_by_row(model))
        if size <= room:
            names.add(model.name)
            room -= size
    return names


def _stop_for(model: ModelResult, given: float) -> float:
    return as_stop(model, model._basis.as_given(given))


def _table(model: ModelResult) -> dict[str, list[dict[str, Any]]]:
    return {
        source: [row | {"threshold": _stop_for(model, row["threshold"])} for row in rows]
        for source, rows in (("model", model.thresholds), ("dice", model.dice.thresholds))
    }


def _wilson(model: ModelResult) -> dict[str, float] | None:
    """What Wilson's interval takes besides the counts. With weights or clusters it takes more."""
    basis = model._basis
    if basis.totals.is_weighted or basis.clustered is not None:
        return None
    reach = quantile(basis.options.level)
    return {"reach": reach, "tail": two_sided_p(reach)}


def _counts(model: ModelResult, stops: dict[float, float], is_outlined: bool) -> dict[str, Any]:
    tally, thresholds = model._basis.outline, np.array(list(stops.values()))
    ends = np.arange(1, len(tally) + 1)
    if not is_outlined:
        ends = as_ends(len(tally), tally.cut(thresholds))
        tally = tally.merge(ends)
    given = model._basis.as_given(thresholds).tolist()
    by_cut = dict(zip(tally.cut(thresholds).tolist(), given, strict=True))
    limit = lowest_allowed(model)
    last_cut = len(tally) if limit is None else int(tally.cut(limit))
    positives, negatives = tally.amounts.mass.tolist()
    return {
        "stops": list(stops),
        "isWhole": bool(tally.distinct.max() == 1),
        "lastAllowedCut": None if limit is None else last_cut,
        "scores": tally.scores.tolist(),
        "positives": positives,
        "negatives": negatives,
        "profits": _row_profits(model, np.append(0, ends), 17),
        "intervals": {
            cut: _intervals(model.at(at) if cut <= last_cut else point_past_limit(model, at))
            for cut, at in by_cut.items()
        },
    }


def _is_by_row(model: ModelResult) -> bool:
    values = model._basis.options.values
    return values is not None and values.by_row


def _row_profits(model: ModelResult, cuts: Array, digits: int) -> list[float] | None:
    """Where values vary by row, the scripts cannot work the profit out from the counts."""
    options = model._basis.options
    if options.values is None or not options.values.by_row:
        return None
    matrices = model._basis.matrices.restated(options.prevalence).at(cuts)
    profits: list[float] = _rounded(options.values.profit(matrices), digits)
    return profits


def _row_bound(model: ModelResult) -> float | None:
    options = model._basis.options
    if options.values is None or not options.values.by_row:
        return None
    return float(options.values.bound(model._basis.matrices.restated(options.prevalence)))


def _intervals(point: OperatingPoint) -> list[Any]:
    """In the order of `intervalKeys`."""
    shares = [_rounded([f.low, f.high], _READ_DIGITS) for f in point.metrics.values()]
    return [*shares, *([figure.low, figure.high] for figure in (point.profit, point.gain))]


def _groups(members: list[ModelResult], stops: dict[float, float]) -> dict[str, Any]:
    """Counts at the stops where every group has them, and intervals at the model's threshold."""
    thresholds = np.array(list(stops.values()))
    is_known = np.all([member._basis.is_exact(thresholds) for member in members], axis=0)
    known = thresholds[is_known]
    counted = []
    for member in members:
        basis = member._basis
        # The last entry flags everybody, and so gives the classes' totals.
        matrices = basis.matrices.at(np.append(basis.outline.cut(known), len(basis.outline)))
        digits = _READ_DIGITS if basis.totals.is_weighted else 17
        figures = {key: member.metrics[key] for key in GROUP_RATES}
        counted.append(
            {
                "tp": _rounded(matrices.tp, digits),
                "fp": _rounded(matrices.fp, digits),
                "intervals": {
                    k: _rounded([f.low, f.high], _READ_DIGITS) for k, f in figures.items()
                },
            }
        )
    return {"thresholds": np.array(list(stops))[is_known].tolist(), "members": counted}


def _rows(view: View, model: ModelResult) -> list[dict[str, Any]]:
    assert view.evaluation._provenance.examples is not None
    examples = view.evaluation._provenance.examples(model.name, view.features)
    return [
        {
            "reason": example.reason,
            "id": _row_name(example, view.evaluation.origin.get("file")),
            "isPositive": example.is_positive,
            "score": example.score,
            "features": [[name, _clipped(text or "")] for name, text in example.features.items()],
        }
        for example in examples
    ]


def _row_name(example: Example, source: str | None) -> str:
    if example.id is not None:
        return _clipped(example.id)
    return printable(within_file(example.place or row_at(example.row), source))


def _clipped(text: str) -> str:
    return printable(text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…")


def _charts(model: ModelResult, place: int) -> dict[str, Any]:
    drawings = Drawings(model, str(place % len(COLOURS)), place)
    # Profit follows the values that the reader types, so the page works it out from `curve`.
    names = [name for name in KINDS if name not in ("profit", "importance")]
    drawn = {name: _drawing(drawing) for name in names if (drawing := drawings.of(name))}
    along = {cell: _rounded(getattr(drawings.along, cell), 6) for cell in ("tp", "fp", "fn", "tn")}
    return {
        "charts": drawn,
        "whose": drawings.whose,
        "curve": along,
        "curveProfits": _row_profits(model, drawings.cuts, 6),
        "isTrimmed": drawings.histogram.trimmed,
    }


def _drawing(drawing: Drawing) -> dict[str, Any]:
    # Scores may differ only in their last digits.
    x_digits = _DRAWN_DIGITS if tuple(drawing.x_span) == (0, 1) else 17
    sets = {
        name: [
            {
                key: _rounded(column, x_digits if key.startswith("x") else _DRAWN_DIGITS)
                for key, column in part.items()
            }
            for part in parts
        ]
        for name, parts in drawing.sets.items()
    }
    return {
        "sets": sets,
        "xSpan": _rounded(drawing.x_span, 17),
        "ySpan": _rounded(drawing.y_span, 6),
    }


def _rounded(value: Any, digits: int) -> Any:
    """To significant digits, as JSON takes it. Text and whole numbers pass."""
    if isinstance(value, np.ndarray | list | tuple):
        return [_rounded(item, digits) for item in value]
    if not isinstance(value, float):
        return value.item() if isinstance(value, np.generic) else value
    return float(f"{value:.{digits}g}") if math.isfinite(value) else None
