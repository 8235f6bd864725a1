"""Wilson's interval and Jeffreys' test, on the effective number of cases."""

import math
from collections.abc import Iterator

import numpy as np

from outroll.stats.distributions import beta_quantile, quantile, two_sided_p
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, defined, estimate
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Array

# How much of an unseen case joins those that set the typical weight.
UNSEEN_SHARE = 0.5


def _wilson_low(share: float, size: float, z: float) -> float:
    hits, pull = share * size, z * z / size
    reach = math.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low = share * share / (share + pull / 2 + reach)
    if 0 < hits < z * z:
        # After a few hits Wilson's end is too high, so the exact one-sided bound stands in.
        low = min(low, beta_quantile(two_sided_p(z), hits, size - hits + 1))
    return low


def proportion(cells: Cells, top: Array, bottom: Array, confidence: float) -> Estimate:
    """A share of mass. `top` and `bottom` hold a factor for each cell; zero leaves it out.

    Hits and misses are each counted in cases of their own typical weight. So thirty light hits
    do not rule out one heavy miss, as in a case-control study they must not.
    """
    sides = top, bottom - top
    hits, misses = (float((cells.mass * side).sum()) for side in sides)
    if not hits + misses > 0:
        return Estimate(None)
    share = hits / (hits + misses)
    if cells.degrees < 1:
        return estimate(share)
    effect = _effect(cells, top, bottom, share)
    z = quantile(confidence, cells.degrees)
    low, high = (_least_share(cells, *pair, effect, z) for pair in (sides, sides[::-1]))
    method = "Wilson, cluster-robust" if cells.is_clustered else "Wilson"
    return estimate(share, low, 1 - high, method)


def rates(cells: Cells, scales: Array, confidence: float) -> list[Estimate]:
    """The share of positives in each cell, with the classes restated by `scales`."""
    return [proportion(cells, *sides, confidence) for sides in _each_cell(cells, scales)]


def jeffreys_p_values(cells: Cells, scales: Array, chances: Array) -> list[float | None]:
    """For each cell, the one-sided test that its share of positives is at most its chance.

    It is the chance's place in Beta(positives + ½, negatives + ½), on the effective counts.
    """
    from scipy.special import betainc, ndtri, stdtr

    if cells.degrees < 1:
        return [None] * len(chances)
    masses = cells.mass * scales[:, None]
    total = masses.sum(axis=0)
    shares = masses[POSITIVE] / total
    of_class = ratio(cells.squares.sum(axis=1), cells.mass.sum(axis=1))
    of_class = np.where(np.isnan(of_class), of_class[::-1], of_class)[:, None]
    weights = np.where(cells.mass > 0, ratio(cells.squares, cells.mass), of_class) * scales[:, None]
    sizes = total / (weights[POSITIVE] * (1 - chances) + weights[NEGATIVE] * chances)
    if cells.is_clustered:
        sides = zip(_each_cell(cells, scales), shares, strict=True)
        sizes /= [_effect(cells, top, bottom, share) for (top, bottom), share in sides]
    found = betainc(sizes * shares + 0.5, sizes * (1 - shares) + 0.5, chances)
    if math.isfinite(cells.degrees):
        found = stdtr(cells.degrees, ndtri(found))
    # The formula would reject a chance of 0 that came true.
    return [defined(p) for p in np.where((chances > 0) | (shares > 0), found, np.nan)]


def _each_cell(cells: Cells, scales: Array) -> Iterator[tuple[Array, Array]]:
    """The `top` and `bottom` that give one cell's share of positives."""
    for only in np.eye(cells.mass.shape[1]):
        yield np.outer(scales * [1, 0], only), np.outer(scales, only)


def _effect(cells: Cells, top: Array, bottom: Array, share: float) -> float:
    if share in (0, 1):
        return min(_cluster_effect(cells, bottom), _class_effect(cells))
    return _cluster_effect(cells, top - share * bottom)


def _least_share(cells: Cells, side: Array, other: Array, effect: float, z: float) -> float:
    masses = [float((cells.mass * part).sum()) for part in (side, other)]
    squares = [cells.unclustered_squares(part) * effect for part in (side, other)]
    if not masses[0]:
        return 0.0
    own = squares[0] / masses[0]
    # A few light cases on the other side do not show that the next one will be light.
    unseen = float((cells.sampling.unseen_mass * other.max(axis=1)).max()) or own
    rival = (squares[1] + UNSEEN_SHARE * unseen**2) / (masses[1] + UNSEEN_SHARE * unseen)
    rival = max(rival, squares[1] / masses[1] if masses[1] else 0)
    size = masses[0] / own + masses[1] / rival
    low = _wilson_low(masses[0] / own / size, size, z)
    return low * own / (low * own + (1 - low) * rival)


def _cluster_effect(cells: Cells, per_case: Array) -> float:
    """How many times clustering raises the variance of a sum; never taken as less than 1."""
    if not cells.is_clustered:
        return 1.0
    independent = cells.unclustered_squares(per_case)
    return max(cells.variance(per_case) / independent, 1.0) if independent else 1.0


def _class_effect(cells: Cells) -> float:
    """The same for the scores of a class. It stands in where a proportion shows no spread."""
    rows = ratio(cells.mass.sum(axis=1) ** 2, cells.squares.sum(axis=1))
    return max(float(np.nan_to_num(ratio(rows, cells.sampling.sizes)).max()), 1.0)
