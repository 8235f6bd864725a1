"""Both classes' scores in bars whose contents are exact."""

import math
from typing import NamedTuple

import numpy as np

from outroll.evaluation.basis import HUNDREDTHS, Basis
from outroll.stats.tally.tally import Array

BARS = 50
# A few far-off scores would squeeze all others into a sliver. The bulk leaves out this share at
# either end of each class, and a score is far off if it lies so many of the bulk's widths beyond.
BEYOND_BULK, FAR_OFF = 0.05, 1
# The chart closes in on the others if that makes them so many times as wide.
WORTHWHILE_ZOOM, WORTHWHILE_ZOOM_OF_PROBABILITIES = 2.5, 5


class Histogram(NamedTuple):
    """A bar runs from one edge up to the next. Its height is its share of a class, as (class, bar).

    If `trimmed`, the first and last bar also hold the scores beyond them.
    """

    edges: Array
    heights: Array
    trimmed: bool


def histogram(basis: Basis) -> Histogram:
    (low, high), (lowest, highest) = _near_span(basis), basis.span
    if basis.is_probability and WORTHWHILE_ZOOM_OF_PROBABILITIES * (high - low or 1) > 1:
        return _bars(basis, HUNDREDTHS[:: 100 // BARS], trimmed=False)
    if not basis.is_probability and not 0 < high - low < (highest - lowest) / WORTHWHILE_ZOOM:
        low, high = lowest, highest
    edges, outline = _edges(basis, low, high), basis.outline
    step = edges[1] - edges[0]
    if outline.distinct.max() > 1:
        # Counts are known at the outline's thresholds only, so the inner edges move onto those.
        nearest = outline.scores[(outline.cut(edges[1:-1]) - 1).clip(0)]
        close = np.abs(nearest - edges[1:-1]) < step / 2
        edges = np.unique([edges[0], *nearest[close], edges[-1]])
    return _bars(basis, edges, bool(lowest < edges[0] or edges[-1] < highest), step)


def _bars(basis: Basis, edges: Array, trimmed: bool, step: float = 1 / BARS) -> Histogram:
    """A bar that is not `step` wide is scaled, so that its area stands for its share."""
    outline = basis.outline
    above = basis.matrices.at(np.concatenate([[len(outline)], outline.cut(edges[1:-1]), [0]]))
    shares = -np.diff([above.tp, above.fp]) / basis.masses[:, None]
    return Histogram(edges, shares * (step / np.diff(edges)), trimmed)


def _near_span(basis: Basis) -> tuple[float, float]:
    """The lowest and highest of the scores that are not far off."""
    scores = basis.outline.scores
    ends = np.concatenate([_bulk(scores, cases) for cases in basis.outline.amounts.cases])
    if ends.min() == ends.max():  # Nearly all are one tie, which says nothing of the others.
        ends = _bulk(scores, np.ones(len(scores), int))
    low, high = float(ends.min()), float(ends.max())
    reach = FAR_OFF * (high - low)
    near = scores[(scores >= low - reach) & (scores <= high + reach)]
    return float(near[-1]), float(near[0])


def _bulk(scores: Array, cases: Array) -> Array:
    """Its two ends. Of five cases or more, at least one is left out at either."""
    total = int(cases.sum())
    beyond = math.ceil(BEYOND_BULK * total) if total >= 5 else 0
    return scores[np.searchsorted(np.cumsum(cases), [beyond + 1, total - beyond])]


def _edges(basis: Basis, low: float, high: float) -> Array:
    scores = basis.outline.scores
    size = max(abs(low), abs(high))
    rough = max(high / BARS - low / BARS, size * 1e-12, 1e-300) if high > low else size / 10 or 1
    if (scores == np.rint(scores)).all():
        rough = max(rough, 1)
    power = math.floor(math.log10(rough))
    digit = next(digit for digit in (1, 2, 5, 10) if digit * 10.0**power >= rough)
    step = digit * 10.0**power
    # Spelled in decimals, so that a score of 0.3 is not a hair under the edge 3 × 0.1.
    steps = range(math.floor(low / step) - 1, math.floor(high / step) + 3)
    edges = np.array([float(f"{count * digit}e{power}") for count in steps])
    edges = edges[np.isfinite(edges)]
    first, last = np.searchsorted(edges, [low, high], side="right")
    return edges[max(first - 1, 0) : last + 1]
