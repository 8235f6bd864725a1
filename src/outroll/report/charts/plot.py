"""`Evaluation.plot`: a chart with its data inside, for a notebook or a paper."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt
import numpy as np

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.unranked import MatrixResult
from outroll.messages.errors import InputError
from outroll.messages.numbers import amount
from outroll.messages.text import printable, quoted
from outroll.report.charts.data import Drawing, Drawings, Points, importance_drawing, rule_drawing
from outroll.report.charts.kinds import KINDS, QINI
from outroll.report.charts.qini import QiniChart
from outroll.report.charts.specs import Filling, Look, chart
from outroll.report.content.names import short_names
from outroll.report.paper.lines import shown_models
from outroll.report.paper.roc import roc_figure

WIDTH, SQUARE_WIDTH, BAR_HEIGHT = 420, 340, 24
LONGEST_NAME = 40
FOR_PRINT = "roc-print"
_RULE = "Rule of thumb"
_OF_ONE_MODEL = ("scores", "metrics", "importance")
# These would hide each other if every model had them.
_DETAILS = ("band", "crosses", "ranges", "cut")


def plot(evaluation: Assessment, kind: str = "roc", model: str | None = None) -> Any:
    """All models, or the named one. A kind that shows only one model shows the best by default.

    After training, the profit chart has the chosen model and the rule of thumb.
    """
    name = str(kind).strip().lower().replace("_", "-")
    _check_has(evaluation, name, kind)
    if name == FOR_PRINT:
        shown = shown_models(evaluation) if model is None else [evaluation[model]]
        return alt.LayerChart.from_dict(roc_figure(shown))
    models: Sequence[ModelResult] = evaluation.models
    if model is not None or name in _OF_ONE_MODEL:
        models = [evaluation.best if model is None else evaluation[model]]
    rule = evaluation.training.rule if evaluation.training else None
    if name == "importance":
        drawings = _importance(evaluation, models[0])
    elif name == "profit" and model is None and rule and rule.curve:
        drawings = _drawn(name, [evaluation.best])
        drawings[_RULE] = rule_drawing(rule.curve, {"series": _RULE, "line": 1})
    else:
        drawings = _drawn(name, models)

    first, *others = drawings.values()
    sets = first.sets | first.moving
    for other in others:
        for key in ("lines", "marker", "bins"):
            sets[key] = sets.get(key, []) + (other.sets | other.moving).get(key, [])
    if others:
        sets = {key: parts for key, parts in sets.items() if key not in _DETAILS}
    if name == "scores":
        sets["corners"] = [_corners(evaluation, models[0])]

    lows, highs = zip(*(drawing.y_span for drawing in drawings.values()), strict=True)
    spans = {"x": list(map(float, first.x_span)), "y": [float(min(lows)), float(max(highs))]}
    if others:
        ends = [float(end) for drawing in drawings.values() for end in drawing.x_span]
        spans["x"] = [min(ends), max(ends)]
    rows = {key: [row for part in parts for row in _rows(part)] for key, parts in sets.items()}
    shape = KINDS.get(name, QINI).shape
    width = SQUARE_WIDTH if shape == 1 else WIDTH
    height = BAR_HEIGHT * len(rows["bars"]) if name == "importance" else width * shape
    filled = chart(name, Look(list(drawings), terms=evaluation.best._terms), Filling(rows, spans))
    return filled.properties(width=width, height=round(height))


def _check_has(evaluation: Assessment, name: str, as_given: str) -> None:
    if name not in (known := [*KINDS, FOR_PRINT, "qini"]):
        raise InputError("unknown-chart", name=as_given, kind_words=known)
    is_trial = evaluation.best.effect is not None
    if isinstance(evaluation.best, MatrixResult):
        raise InputError("chart-lacks.counts", kind_word=name)
    if is_trial and name != "qini":
        raise InputError("chart-lacks.outcomes", kind_word=name)
    if name == "qini" and not is_trial:
        raise InputError("chart-lacks.control-group")


def _drawn(name: str, models: Sequence[ModelResult]) -> dict[str, Drawing]:
    """By the models' entries in the legend."""
    drawings: dict[str, Drawing] = {}
    names = short_names([model.name for model in models], LONGEST_NAME)
    for model in models:
        entry = printable(names[model.name]) + (f" (AUC {model.auc:.3f})" if name == "roc" else "")
        if (effect := model.effect) is not None:
            drawings[entry] = QiniChart(effect).drawing({"series": entry, "line": len(drawings)})
        elif drawing := Drawings(model, entry, len(drawings)).of(name):
            drawings[entry] = drawing
    if drawings:
        return drawings
    if name == "profit":
        raise InputError("chart-lacks.values")
    reason = models[0].calibration_left_out
    raise InputError("chart-lacks.probabilities", kind_word=name, reason_text=reason)


def _importance(evaluation: Assessment, model: ModelResult) -> dict[str, Drawing]:
    if evaluation.training is None or not evaluation.training.importance:
        raise InputError("chart-lacks.features")
    if model is not evaluation.best:
        raise InputError("chart-lacks.importance", name=evaluation.best.name)
    return {model.name: importance_drawing(evaluation.training.importance, LONGEST_NAME)}


def _corners(evaluation: Assessment, model: ModelResult) -> Points:
    yes, no = quoted(evaluation.positive_label), quoted(evaluation.negative_label)
    tp, fp, fn, tn = (amount(model.confusion[cell]) for cell in ("tp", "fp", "fn", "tn"))
    return {
        "text": [
            f"{tp} {yes} found",
            f"{fp} {no} flagged",
            f"{fn} {yes} missed",
            f"{tn} {no} left alone",
        ],
        "positive": [True, False, True, False],
        "flagged": [True, True, False, False],
    }


def _rows(columns: Points) -> Iterator[dict[str, Any]]:
    """Without those that have an undefined value."""
    filled = np.broadcast_arrays(*(np.array(c, dtype=object) for c in columns.values()))
    for step, values in enumerate(zip(*filled, strict=True)):
        row = [value.item() if isinstance(value, np.generic) else value for value in values]
        if not any(v is None or (isinstance(v, float) and math.isnan(v)) for v in row):
            yield dict(zip(columns, row, strict=True), step=step)
