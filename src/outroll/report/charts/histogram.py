"""Both classes' scores in bars whose contents are exact."""

import math
from typing import NamedTuple

import numpy as np

from outroll.core.tally import Array
from outroll.results.basis import HUNDREDTHS, Basis

BARS = 50
# A few far-off scores would squeeze all others into one bar.
OUTLYING_SHARE, OUTLYING_REACH = 0.005, 5


class Histogram(NamedTuple):
    """A bar runs from one edge up to the next. Its height is its share of a class, as (class, bar).

    If `trimmed`, the first and last bar also hold the scores beyond them.
    """

    edges: Array
    heights: Array
    trimmed: bool


def histogram(basis: Basis) -> Histogram:
    edges, trimmed = (HUNDREDTHS[:: 100 // BARS], False) if basis.is_probability else _edges(basis)
    outline, step = basis.outline, edges[1] - edges[0]
    if not basis.is_probability and outline.distinct.max() > 1:
        # Counts are known at the outline's thresholds only, so the inner edges move onto those.
        nearest = outline.scores[(outline.cut(edges[1:-1]) - 1).clip(0)]
        close = np.abs(nearest - edges[1:-1]) < step / 2
        edges = np.unique([edges[0], *nearest[close], edges[-1]])
    above = basis.matrices.at(np.concatenate([[len(outline)], outline.cut(edges[1:-1]), [0]]))
    shares = -np.diff([above.tp, above.fp]) / basis.masses[:, None]
    return Histogram(edges, shares * (step / np.diff(edges)), trimmed)


def _edges(basis: Basis) -> tuple[Array, bool]:
    scores, flagged = basis.outline.scores, basis.matrices.flagged[1:]
    low, high = basis.span
    bulk = np.searchsorted(flagged, flagged[-1] * np.array([1 - OUTLYING_SHARE, OUTLYING_SHARE]))
    bulk_low, bulk_high = scores[bulk].tolist()
    trimmed = 0 < OUTLYING_REACH * (bulk_high - bulk_low) < high - low
    if trimmed:
        low, high = bulk_low, bulk_high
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
    return edges[max(first - 1, 0) : last + 1], trimmed
