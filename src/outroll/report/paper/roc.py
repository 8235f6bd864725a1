"""An ROC figure for print, in black and grey. The page and `plot` draw the same Vega-Lite chart."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from outroll.evaluation.model_result import ModelResult
from outroll.messages.numbers import ends, number, stated_percentage
from outroll.messages.terms import Terms
from outroll.messages.text import printable
from outroll.report.content.names import short_names
from outroll.stats.tally.metrics import fallout, recall
from outroll.stats.tally.outline import coarse_ends

# Sizes are in points, so that the figure is about one column of a journal wide.
SIDE, FONT_SIZE = 216, 8
LONGEST_NAME = 24
# A curve is drawn through every score up to so many, and past that to within 0.2% of either axis.
EVERY_SCORE_UP_TO, STEPS = 1000, 500

_BLACK, _GREY = "#000000", "#8c8c8c"
_SOLID, _DASHED, _DOTTED, _DASH_DOT = [1, 0], [6, 2.5], [1.2, 1.8], [6, 2, 1.2, 2]
# Neighbours differ in dash and in shade.
LINES = (
    *((_SOLID, _BLACK), (_DASHED, _GREY), (_DOTTED, _BLACK), (_DASH_DOT, _GREY)),
    *((_DASHED, _BLACK), (_SOLID, _GREY), (_DASH_DOT, _BLACK), (_DOTTED, _GREY)),
)


def roc_figure(models: Sequence[ModelResult]) -> dict[str, Any]:
    """Of at most as many models as there are `LINES`."""
    terms, entries = models[0]._terms, _entries(models)
    dashes, shades = map(list, zip(*LINES[: len(models)], strict=True))
    legend: dict[str, Any] = {
        "title": None,
        "orient": "bottom",
        "direction": "vertical",
        "labelLimit": 0,
    }
    legend |= {"symbolType": "stroke", "symbolSize": 600, "symbolStrokeWidth": 1.2, "offset": 8}
    legend |= {"clipHeight": FONT_SIZE + 2}
    axes = {
        "x": _axis("x", terms.Fallout_axis),
        "y": _axis("y", terms.Recall_axis),
    }
    diagonal = {
        "data": {"values": [{"x": 0, "y": 0}, {"x": 1, "y": 1}]},
        "mark": {"type": "line", "color": "#b3b3b3", "strokeWidth": 0.5},
        "encoding": axes,
    }
    curves = {
        "data": {
            "values": [{"model": e, **_curve(m)} for e, m in zip(entries, models, strict=True)]
        },
        "transform": [{"flatten": ["x", "y"]}, {"window": [{"op": "row_number", "as": "step"}]}],
        "mark": {"type": "line", "strokeWidth": 1.2, "strokeJoin": "round"},
        "encoding": {
            **axes,
            "order": {"field": "step", "type": "quantitative"},
            **{
                channel: {
                    "field": "model",
                    "type": "nominal",
                    "scale": {"domain": entries, "range": styles},
                    "legend": legend,
                }
                for channel, styles in (("stroke", shades), ("strokeDash", dashes))
            },
        },
    }
    return {
        "width": SIDE,
        "height": SIDE,
        "background": "#ffffff",
        "layer": [diagonal, curves],
        "config": {
            "font": "Arial, Helvetica, sans-serif",
            "axis": {"tickRound": False, "translate": 0},
            "view": {"stroke": _BLACK, "strokeWidth": 0.6},
            "legend": {"labelFontSize": FONT_SIZE, "symbolStrokeColor": _BLACK},
        },
    }


def _entries(models: Sequence[ModelResult]) -> list[str]:
    names, entries = short_names([model.name for model in models], LONGEST_NAME), []
    for model in models:
        auc, level = model.auc, stated_percentage(model._basis.options.confidence)
        entry = f"{printable(names[model.name])}: AUC {number(auc.value, 3)}"
        entry += f" ({level} CI {ends(auc)})" if auc.low is not None else ""
        if model._terms is Terms.CREDIT:
            entry += f", Gini {number(model.gini.value, 3)}"
        entries.append(entry)
    return entries


def _curve(model: ModelResult) -> dict[str, list[float]]:
    outline, matrices = model._basis.outline, model._basis.matrices
    if len(outline) > EVERY_SCORE_UP_TO:
        matrices = matrices.at(np.append(0, coarse_ends(outline, STEPS)))
    points = np.unique(np.round([fallout(matrices), recall(matrices)], 4), axis=1)
    # A point inside a level or upright stretch adds nothing to the line.
    is_inside = (points[:, :-2] == points[:, 2:]).any(axis=0)
    x, y = points[:, ~np.pad(is_inside, 1)].tolist()
    return {"x": x, "y": y}


def _axis(field: str, title: str) -> dict[str, Any]:
    look = {"labelFontSize": FONT_SIZE, "titleFontSize": FONT_SIZE + 1, "titleFontWeight": "normal"}
    lines = {"grid": False, "domain": False, "tickColor": _BLACK, "tickWidth": 0.6, "tickSize": 3}
    return {
        "field": field,
        "type": "quantitative",
        "scale": {"domain": [0, 1], "padding": 5, "nice": False},
        "axis": {"title": title, "tickCount": 5, "format": ".1f", **look, **lines},
    }
