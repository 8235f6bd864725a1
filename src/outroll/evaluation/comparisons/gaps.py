"""The gaps between groups."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from outroll.evaluation.figures.point import estimate_metric
from outroll.evaluation.model_result import ModelResult
from outroll.frozen import Record
from outroll.stats.intervals.bootstrap import MatrixBootstrap
from outroll.stats.intervals.cells import ClusteredCells
from outroll.stats.intervals.estimate import Estimate, Side, mover, side_of_zero
from outroll.stats.tally.metrics import METRICS, Matrix
from outroll.stats.tally.outline import first_best
from outroll.stats.tally.tally import Array

GROUP_RATES = ("recall", "fallout", "precision", "flagged", "accuracy")


@dataclass(frozen=True)
class Gap(Record):
    """A group that is higher in a figure (a) less one that is lower (b).

    They are the highest and the lowest, unless only another pair clearly differs. The interval
    allows for having picked one of all pairs.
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
        if len(values) >= 2:
            gaps.append(
                _widest({g: by_group[g] for g in sorted(values, key=values.__getitem__)}, key)
            )
    return gaps


def _widest(ascending: Mapping[str, ModelResult], key: str) -> Gap:
    names, pairs = list(ascending), math.comb(len(ascending), 2)
    lowest = ascending[names[0]]
    confidence = 1 - (1 - lowest._basis.options.confidence) / pairs
    method = "MOVER" if pairs == 1 else "MOVER, Bonferroni"

    @cache
    def figure(name: str) -> Estimate:
        return _figure(ascending[name], key, confidence)

    def gap(b: str, a: str) -> Gap:
        correlation = _correlation(ascending[a], ascending[b], key)
        difference = mover(figure(a), figure(b), correlation, method)
        return Gap(lowest.name, key, a, b, difference, side_of_zero(difference))

    extreme = gap(names[0], names[-1])
    if extreme.verdict is not Side.UNDECIDED or pairs == 1:
        return extreme
    # A small group is easily the highest or lowest, and must not hide a gap between large ones.
    value, low, high = np.array([(f.value, f.low, f.high) for f in map(figure, names)], float).T
    least = value - value[:, None] - np.hypot(value - low, (high - value)[:, None])
    b, a = np.unravel_index(first_best(np.nan_to_num(least, nan=-9).ravel()), least.shape)
    clearest = gap(names[b], names[a])
    return clearest if clearest.verdict is Side.A else extreme


def _figure(model: ModelResult, key: str, confidence: float) -> Estimate:
    basis = model._basis.varied(confidence=confidence, drift=None)
    if key == "auc":
        return basis.auc_estimate()
    options = basis.options
    bootstrap = MatrixBootstrap(basis.cells_at(model._cutoff), options.seed, options.level)
    return estimate_metric(METRICS[key], bootstrap, options.prevalence)


def _correlation(a: ModelResult, b: ModelResult, key: str) -> float:
    """Groups that share clusters are not independent."""
    if a._basis.clustered is None:
        return 0.0
    first, second = _pull(a, key), _pull(b, key)
    norms = math.sqrt(np.square(first).sum() * np.square(second).sum())
    return float((first * second).sum()) / norms if norms > 1e-18 else 0.0


def _pull(model: ModelResult, key: str) -> Array:
    """What each cluster adds to a figure."""
    basis, rows, cells = model._basis, model._basis.clustered, model._basis.cells_at(model._cutoff)
    assert rows is not None and isinstance(cells, ClusteredCells)
    if key == "auc":
        return rows.clusters.influence(rows.placements - basis.auc).sum(axis=0)
    step = 1e-7 * cells.mass.sum()
    nudged = Matrix.of(cells.mass + step * np.eye(4).reshape(4, 2, 2))
    moved = METRICS[key].compute(nudged.restated(basis.options.prevalence))
    return cells.by_cluster((moved - float(model.metrics[key])) / step)
