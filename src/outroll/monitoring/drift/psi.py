"""The population stability index of two sets of counts, with its interval.

PSI = Σ (p − q) ln(p / q). Two samples of one population give about (K − 1)(1/n + 1/m) on K bands,
and PSI / (1/n + 1/m) is close to a noncentral chi-square, which is what the interval inverts.
"""

import math

import numpy as np

from outroll.stats.distributions import quantile
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.tally.tally import Array

METHOD = "noncentral chi-square"
# Past this the noncentral chi-square is a normal curve, and slow to invert.
_LARGE = 20_000
# Up to this many categories are never pooled.
_FEW_BANDS = 12
_ROWS_PER_BAND = 10
_LARGEST_POOL = 0.05


def stability_index(
    before: Array, now: Array, confidence: float, effect: float = 1.0
) -> tuple[Estimate, float]:
    """The corrected index, and the index as it is usually worked out.

    `effect` is how many times the variances exceed those of independent rows.
    """
    occupied = (before > 0) | (now > 0)
    m, n = float(before.sum()), float(now.sum())
    q, p = before[occupied] / m, now[occupied] / n
    # An empty band gets half a row, but never so much that it turns a fall into a rise.
    q, p = np.where(q > 0, q, np.minimum(0.5 / m, p)), np.where(p > 0, p, np.minimum(0.5 / n, q))
    logs = np.log(p / q)
    plain = float((p - q) @ logs)
    degrees, noise = max(len(p) - 1, 1), effect * (1 / n + 1 / m)
    value = max(plain - degrees * noise, 0.0)

    # Far from 0, and in thin bands, the index varies more than the chi-square knows.
    variance = effect * (_spread(p, logs - q / p) / n + _spread(q, logs + p / q) / m)
    scale = max(noise, variance / (4 * plain)) if plain > 0 else noise
    seen = degrees + (plain - degrees * noise) / scale
    low = _noncentrality(seen, degrees, confidence, -1)
    # Samples that agree better than chance allows are no better evidence than ordinary ones.
    high = _noncentrality(max(seen, degrees), degrees, confidence, 1)
    return estimate(value, low * scale, high * scale, METHOD), plain


def _spread(shares: Array, influence: Array) -> float:
    return float(shares @ np.square(influence - shares @ influence))


def _noncentrality(seen: float, degrees: int, confidence: float, side: int) -> float:
    if seen > _LARGE:
        return (math.sqrt(seen - degrees + 1) + side * quantile(confidence)) ** 2
    from scipy.special import chdtr, chndtrinc

    below = 0.5 - side * confidence / 2
    if seen <= 0 or chdtr(degrees, seen) <= below:
        return 0.0
    return float(chndtrinc(seen, degrees, below))


def pools(before: Array, now: Array, effect: float) -> Array:
    """For each code of a category, the band that it is compared in.

    Names with too few rows to compare are pooled. Both samples decide which, so neither is
    favoured. The last two codes, for other values and for empty cells, stay alone.
    """
    bands, both = np.arange(len(before)), (before + now) / (before.sum() + now.sum())
    if np.count_nonzero(both) <= _FEW_BANDS:
        return bands
    enough = min(_ROWS_PER_BAND * effect / min(before.sum(), now.sum()), _LARGEST_POOL)
    rare = np.flatnonzero(both[:-2] < enough)
    if len(rare):
        total, starts = both[rare].sum(), both[rare].cumsum() - both[rare]
        count = max(int(total / enough), 1)
        pool = np.minimum(starts * count / (total or 1), count - 1).astype(np.intp)
        bands[rare] = rare[np.searchsorted(pool, pool)]
    return bands


def allowing_for_unseen(before: Array, now: Array) -> Array:
    """A category's earlier counts, with room for the values that a small sample had to lack.

    By Good and Turing, they are about as common as all those that it has just once.
    """
    once = np.count_nonzero(before[:-2] == 1)
    unseen = min(once, now[-2] / now.sum() * before.sum() - before[-2])
    if unseen <= 0:
        return before
    counts = before.astype(np.float64)
    counts[:-2] *= 1 - unseen / counts[:-2].sum()
    counts[-2] += unseen
    return counts
