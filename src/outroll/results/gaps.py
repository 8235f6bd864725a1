"""The gaps between groups."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from outroll.core.metrics import METRICS, Matrix
from outroll.core.tally import Array
from outroll.frozen import Record
from outroll.inference.bootstrap import MatrixBootstrap
from outroll.inference.cells import ClusteredCells
from outroll.inference.estimate import Estimate, Side, estimate, side_of_zero
from outroll.results.model_result import ModelResult
from outroll.results.point import estimate_metric

GROUP_RATES = ("recall", "fallout", "precision", "flagged", "accuracy")


@dataclass(frozen=True)
class Gap(Record):
    """The group highest in a figure (a) less the lowest (b).

    The interval allows for having picked the widest of all pairs.
    """

    model: str
    metric: str
    a: str
    b: str
    difference: Estimate
    verdict: Side


def widest_gaps(by_group: Mapping[str, ModelResult]) -> list[Gap]:
    """For one model, seen in each group."""
    gaps = []
    for key in ("auc", *GROUP_RATES):
        figures = {g: (m.auc if key == "auc" else m.metrics[key]) for g, m in by_group.items()}
        # Rounded, so that equal shares stay in the groups' order however they were summed.
        values = {g: round(f.value, 12) for g, f in figures.items() if f.value is not None}
        if len(values) < 2:
            continue
        b, *_, a = sorted(values, key=values.__getitem__)
        difference = _difference(by_group[a], by_group[b], key, math.comb(len(values), 2))
        gaps.append(Gap(by_group[a].name, key, a, b, difference, side_of_zero(difference)))
    return gaps


def _difference(a: ModelResult, b: ModelResult, key: str, pairs: int) -> Estimate:
    """Combine the two intervals by Zou and Donner's method of variance estimates recovery."""
    confidence = 1 - (1 - a.basis.options.confidence) / pairs
    (first, first_pull), (second, second_pull) = (_figure(m, key, confidence) for m in (a, b))
    difference = float(first) - float(second)
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return estimate(difference)
    correlation = 0.0
    if first_pull is not None and second_pull is not None:
        # Groups that share clusters are not independent.
        norms = math.sqrt(np.square(first_pull).sum() * np.square(second_pull).sum())
        correlation = float((first_pull * second_pull).sum()) / norms if norms > 1e-18 else 0.0

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    low = difference - reach(float(first) - first.low, second.high - float(second))
    high = difference + reach(first.high - float(first), float(second) - second.low)
    return estimate(difference, low, high, "MOVER" if pairs == 1 else "MOVER, Bonferroni")


def _figure(model: ModelResult, key: str, confidence: float) -> tuple[Estimate, Array | None]:
    """A figure at another confidence and, if rows are clustered, each cluster's pull on it."""
    basis = model.basis
    if key == "auc":
        rows = basis.clustered
        pull = rows.clusters.influence(rows.placements - basis.auc).sum(axis=0) if rows else None
        return basis.auc_estimate(confidence), pull
    cells, metric, options = basis.cells_at(model.threshold), METRICS[key], basis.options
    bootstrap = MatrixBootstrap(cells, options.seed, confidence)
    figure = estimate_metric(metric, bootstrap, options.prevalence)
    if not isinstance(cells, ClusteredCells):
        return figure, None
    step = 1e-7 * cells.mass.sum()
    nudged = Matrix.of(cells.mass + step * np.eye(4).reshape(4, 2, 2))
    moved = metric.compute(nudged.restated(None if metric.within_classes else options.prevalence))
    return figure, cells.by_cluster((moved - float(figure)) / step)
