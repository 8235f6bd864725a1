"""The data that the page's scripts work from."""

import math
from typing import Any

import numpy as np

from outroll.core.metrics import METRICS
from outroll.core.outline import as_ends
from outroll.core.tally import Array
from outroll.engines.examples import Example
from outroll.report.charts.data import Drawing, Drawings, importance_drawing
from outroll.report.charts.kinds import COLOURS, KINDS, METRIC_LINES
from outroll.report.page.stops import stops
from outroll.results.assessment import Assessment
from outroll.results.gaps import GROUP_RATES
from outroll.results.model_result import ModelResult
from outroll.results.point import OperatingPoint
from outroll.text import printable, quoted, row_number

# These keep a page of five models under 2 MB. A weighted cell takes the room of three.
TALLY_CELLS = 30_000
GROUPS_SHOWN = 40
LONGEST_TEXT = 200
_DRAWN_DIGITS, _READ_DIGITS = 4, 8


def page_data(evaluation: Assessment, rows: bool, features: bool) -> dict[str, Any]:
    options, training = evaluation.best.basis.options, evaluation.training
    whole, groups = _whole_tallies(evaluation), shown_groups(evaluation)
    models = []
    for place, model in enumerate(best_first(evaluation)):
        thresholds = stops(model)
        members = [evaluation.groups[name][model.name] for name in groups]
        models.append(
            {
                "name": model.name,
                "quoted": quoted(model.name),
                "threshold": model.threshold,
                "isProbability": model.basis.is_probability,
                "bestThreshold": model.money and model.money.best_threshold,
                "table": {"model": model.thresholds, "dice": model.dice.thresholds},
                **_counts(model, thresholds, model.name in whole),
                **_charts(model, place),
                "groups": _groups(members, thresholds) if members else None,
                "rows": _rows(evaluation.provenance.examples(model.name, features))
                if rows
                else None,
            }
        )
    importance = training.importance if training else ()
    return {
        "models": models,
        "classes": [evaluation.positive_label, evaluation.negative_label],
        "quotedPositive": quoted(evaluation.positive_label),
        "classSizes": evaluation.best.basis.sampling.sizes.round().clip(1).tolist(),
        "prevalence": options.prevalence,
        "beta": options.beta,
        "values": options.values and options.values.to_dict(),
        "fixedCost": options.fixed_cost,
        "limited": options.limited,
        "intervalKeys": [*METRICS, "profit", "gain"],
        "overlaid": [name for name, kind in KINDS.items() if kind.overlaid],
        "metricLines": METRIC_LINES,
        "importance": _drawing(importance_drawing(importance)) if importance else None,
    }


def best_first(evaluation: Assessment) -> list[ModelResult]:
    """The order of the models on the page, which gives them their colours."""
    return sorted(evaluation.models, key=lambda model: model is not evaluation.best)


def shown_groups(evaluation: Assessment) -> list[str]:
    """The largest, in their own order."""
    groups = evaluation.groups
    largest = set(sorted(groups, key=lambda name: -groups[name].rows)[:GROUPS_SHOWN])
    return [name for name in groups if name in largest]


def _whole_tallies(evaluation: Assessment) -> set[str]:
    """The models whose every score goes into the page, so that any typed threshold is exact."""
    names, room = set(), TALLY_CELLS
    for model in best_first(evaluation):
        outline = model.basis.outline
        size = len(outline) * len(outline.amounts.channels)
        if outline.distinct.max() == 1 and size <= room:
            names.add(model.name)
            room -= size
    return names


def _counts(model: ModelResult, thresholds: Array, whole: bool) -> dict[str, Any]:
    tally = model.basis.outline
    if not whole:
        tally = tally.merge(as_ends(len(tally), tally.cut(thresholds)))
    by_cut = dict(zip(tally.cut(thresholds).tolist(), thresholds.tolist(), strict=True))
    positives, negatives = tally.amounts.mass.tolist()
    return {
        "stops": thresholds.tolist(),
        "isWhole": whole,
        "scores": tally.scores.tolist(),
        "positives": positives,
        "negatives": negatives,
        "intervals": {cut: _intervals(model.at(threshold)) for cut, threshold in by_cut.items()},
    }


def _intervals(point: OperatingPoint) -> list[Any]:
    """In the order of `intervalKeys`."""
    shares = [_rounded([f.low, f.high], _READ_DIGITS) for f in point.metrics.values()]
    return [*shares, *([figure.low, figure.high] for figure in (point.profit, point.gain))]


def _groups(members: list[ModelResult], thresholds: Array) -> dict[str, Any]:
    """Counts at the stops where every group has them, and intervals at the model's threshold."""
    known = thresholds[np.all([m.basis.is_exact(thresholds) for m in members], axis=0)]
    counted = []
    for member in members:
        basis = member.basis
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
    return {"thresholds": known.tolist(), "members": counted}


def _rows(examples: list[Example]) -> list[dict[str, Any]]:
    return [
        {
            "reason": example.reason,
            "id": row_number(example.row) if example.id is None else _clipped(example.id),
            "isPositive": example.is_positive,
            "score": example.score,
            "features": [[name, _clipped(text or "")] for name, text in example.features.items()],
        }
        for example in examples
    ]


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
