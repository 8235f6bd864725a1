"""An evaluation as tables, each with the same columns and types whatever it holds."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.effects.effect import Effect
from outroll.evaluation.figures.point import OperatingPoint
from outroll.evaluation.figures.sweep import Curves
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.sample_result import SampleResult
from outroll.evaluation.settings.conditions import OF_CALIBRATION, OF_RANKING
from outroll.evaluation.unranked import MatrixResult, Unranked
from outroll.messages.errors import InputError
from outroll.stats.intervals.estimate import Estimate

_TEXTS = {"model", "group", "figure", "method", "a", "b", "verdict", "grade"}
_ESTIMATE = ("value", "low", "high", "method")
_OF_EFFECT = ("average", "flagged", "others", "over_nobody", "over_everybody", "everybody")
_COLUMNS = {
    "figures": ("model", "group", "figure", *_ESTIMATE),
    "curves": ("model", "group", *(field.name for field in fields(Curves))),
    "thresholds": (
        *("model", "group", "threshold", "tp", "fp", "fn", "tn"),
        *("recall", "fallout", "precision"),
    ),
    "deciles": (
        *("model", "group", "decile", "lowest", "highest", "rows", "positives", "share"),
        *("rate", "low", "high", "lift", "recall", "ks"),
    ),
    "grades": (
        *("model", "group", "grade", "rows", "positives", "mean_score"),
        *("observed", "low", "high", "p_value"),
    ),
    "comparisons": ("a", "b", "group", "figure", *_ESTIMATE, "p_value", "p_adjusted", "verdict"),
}

Row = dict[str, Any]


def as_table(assessment: Assessment, kind: str) -> pa.Table:
    """`group` is null in the rows that are about the whole sample."""
    if kind not in _COLUMNS:
        raise InputError("unknown-frame", name=str(kind), kind_words=list(_COLUMNS))
    if kind != "figures" and isinstance(assessment.best, Unranked):
        raise InputError("frame-lacks", name=kind)
    schema = pa.schema((n, pa.string() if n in _TEXTS else pa.float64()) for n in _COLUMNS[kind])
    samples = [(None, assessment), *assessment.groups.items()]
    if kind == "curves":
        return pa.concat_tables(
            _curves(model, group, schema) for group, sample in samples for model in sample.models
        )
    rows = [row | {"group": group} for group, sample in samples for row in _ROWS[kind](sample)]
    return pa.Table.from_pylist(rows, schema)


def _figures(sample: SampleResult) -> Iterator[Row]:
    """Under the names that `require` knows them by."""
    for model in sample.models:
        if (effect := model.effect) is not None:
            figures = _of_a_trial(model, effect)
        elif isinstance(model, MatrixResult):
            figures = _of_point(model.at(model.threshold), "", model.money is not None)
        else:
            figures = _of_scores(model)
        for key, figure in figures.items():
            yield {"model": model.name, "figure": key, **figure.to_dict()}


def _of_scores(model: ModelResult) -> dict[str, Estimate]:
    figures = {key: getattr(model, key) for key in OF_RANKING}
    figures |= {key: getattr(model.calibration, key, Estimate(None)) for key in OF_CALIBRATION}
    if model.at_bound is not None:
        figures["at_bound"] = model.at_bound
    figures["threshold"] = Estimate(model.threshold)
    has_money = model.money is not None
    figures |= _of_point(model.at(model.threshold), "", has_money)
    if model.cross_fitted is not None:
        figures |= _of_point(model.cross_fitted, "cross_fitted.", has_money)
    return figures


def _of_a_trial(model: ModelResult, effect: Effect) -> dict[str, Estimate]:
    """Those that `require` does not know are named as in the JSON."""
    figures: dict[str, Estimate | None] = {
        "qini": effect.qini,
        "threshold": Estimate(model.threshold),
        "flagged": Estimate(effect.flagged_share),
    }
    figures |= {f"effect.{key}": getattr(effect, key) for key in _OF_EFFECT}
    if (money := model.money) is not None:
        figures |= {"profit": money.profit, "gain": money.gain}
        figures["cross_fitted.gain"] = money.cross_fitted_gain
    return {key: figure for key, figure in figures.items() if figure is not None}


def _of_point(point: OperatingPoint, prefix: str, has_money: bool) -> dict[str, Estimate]:
    figures = {cell: Estimate(float(n)) for cell, n in point.confusion.items()} | point.metrics
    if has_money:
        figures |= {"profit": point.profit, "gain": point.gain}
    return {prefix + key: figure for key, figure in figures.items()}


def _thresholds(sample: SampleResult) -> Iterator[Row]:
    for model in sample.models:
        for row in model.thresholds:
            yield {"model": model.name} | {k: n if n is None else float(n) for k, n in row.items()}


def _parts(kind: str, rate: str, sample: SampleResult) -> Iterator[Row]:
    """Deciles or grades, each with the ends of its `rate` beside it."""
    for model in sample.models:
        for row in (part.to_dict() for part in getattr(model, kind) or ()):
            yield {"model": model.name} | row | row[rate] | {rate: row[rate]["value"]}


def _comparisons(sample: SampleResult) -> Iterator[Row]:
    for pair in sample.comparisons:
        tests: list[tuple[str, Estimate, Any]] = [("auc", pair.auc_difference, pair)]
        if pair.profit is not None:
            tests.append(("profit", pair.profit.difference, pair.profit))
        for key, difference, test in tests:
            outcome = {"p_value": test.p_value, "p_adjusted": test.p_adjusted}
            names = {"a": pair.a, "b": pair.b, "figure": key, "verdict": str(test.verdict)}
            yield names | difference.to_dict() | outcome


def _curves(model: ModelResult, group: str | None, schema: pa.Schema) -> pa.Table:
    curves = model.curves()
    size = len(curves.threshold)
    columns: dict[str, Any] = {"model": [model.name] * size, "group": [group] * size}
    for name, values in vars(curves).items():
        numbers = np.full(size, np.nan) if values is None else values.astype(np.float64)
        columns[name] = pa.array(numbers, mask=np.isnan(numbers))
    return pa.table(columns, schema)


_ROWS: dict[str, Callable[[SampleResult], Iterator[Row]]] = {
    "figures": _figures,
    "thresholds": _thresholds,
    "comparisons": _comparisons,
    "deciles": partial(_parts, "deciles", "rate"),
    "grades": partial(_parts, "grades", "observed"),
}
