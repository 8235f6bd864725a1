"""The curves through which smooth members see numbers. Outliers then bend no fit."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from outroll.model.features import Floats
from outroll.model.predictors.curved import Curve, sizes_through
from outroll.training.learners.base import TrainingSet

_KNOTS = 48
_ROWS_FOR_CURVES = 20_000
# Wide tables get fewer ramps and waves, so that all numbers together have no more than this.
_MOST_SHAPES = 400
_NOTHING = np.empty(0)


def fit_curves(training: TrainingSet, rank: bool, ramps: int, waves: int = 0) -> list[Curve]:
    """For each number its size and its rank, ramps and waves along its quantiles, and its gaps."""
    most = _MOST_SHAPES // max(training.sizes.count(0), 1)
    ramps, waves = min(ramps, most), min(waves, most)
    curves = []
    for index, (column, size) in enumerate(zip(training.values, training.sizes, strict=True)):
        if size:
            curves.append(Curve(index, _NOTHING, _NOTHING))
            continue
        present = column[~np.isnan(column)]
        sample = np.sort(present[:: 1 + len(present) // _ROWS_FOR_CURVES])
        is_apart = _zero_stands_apart(sample)
        sample = sample[sample > 0] if is_apart else sample
        knots = _quantiles(sample, _KNOTS) if len(sample) else np.zeros(1)
        raw = _shapes(sample, knots, rank, ramps, waves) if len(knots) > 1 else ()
        shapes = [heights - np.interp(sample, knots, heights).mean() for heights in raw]
        if is_apart:
            shapes = [np.append(0, heights) for heights in shapes] + [np.eye(1, len(knots) + 1)[0]]
            knots = np.append(0, knots)
        curves += [Curve(index, knots, heights) for heights in shapes]
        if len(present) < len(column) or len(knots) == 1:
            curves.append(Curve(index, knots[:1], np.zeros(1), if_missing=1.0))
    return curves


def curved(curves: list[Curve], rows: TrainingSet) -> TrainingSet:
    """Each column goes through its many curves in ascending order, which spares their searches."""
    values = np.empty((len(curves), len(rows)))
    for index, own in groupby(zip(curves, values, strict=True), lambda pair: pair[0].index):
        order = slice(None) if rows.sizes[index] else np.argsort(rows.values[index])
        ascending = rows.values[index, order]
        for curve, line in own:
            line[order] = curve.of(ascending)
    return replace(rows, values=values, sizes=sizes_through(curves, rows.sizes))


def _zero_stands_apart(ascending: Floats) -> bool:
    """A blood pressure of 0 is a gap, and no low one."""
    if not len(ascending) or ascending[0] != 0:
        return False
    rest = ascending[ascending > 0]
    values = np.unique(rest)
    return len(values) > 20 and bool(rest[len(rest) // 50] > 8 * np.median(np.diff(values)))


def _quantiles(ascending: Floats, steps: int) -> Floats:
    return np.unique(ascending[np.linspace(0, len(ascending) - 1, steps + 1).round().astype(int)])


def _shapes(
    ascending: Floats, knots: Floats, rank: bool, ramps: int, waves: int
) -> Iterator[Floats]:
    from scipy.special import ndtri

    def standardised(heights: Floats) -> Floats:
        seen = np.interp(ascending, knots, heights)
        return (heights - seen.mean()) / seen.std()

    deviations = standardised((knots - knots[0]) / np.ptp(knots))
    yield standardised(deviations / np.hypot(1, deviations / 3))
    if len(knots) == 2:
        return
    if rank:
        doubled = np.searchsorted(ascending, knots) + np.searchsorted(ascending, knots, "right")
        yield 0.7 * standardised(ndtri((doubled / 2 / len(ascending)).clip(0.005, 0.995)))
    if ramps > 1:
        edges = np.unique(knots[np.searchsorted(knots, _quantiles(ascending, ramps))])
        for low, high in pairwise(edges):
            yield (knots.clip(low, high) - low) / (high - low)
    for turns in range(2, min(waves + 2, len(knots))):
        yield np.cos(turns * np.linspace(0, np.pi, len(knots))) / 2
