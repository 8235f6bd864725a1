"""Wilson's interval, on the effective number of cases where there are weights or clusters."""

import math

import numpy as np

from outroll.core.tally import Array
from outroll.inference.cells import Cells
from outroll.inference.distributions import quantile
from outroll.inference.estimate import Estimate, estimate

# Fewer cases than this say too little about what the next one will weigh.
TOO_FEW_TO_WEIGH = 2.5


def wilson(share: float, size: float, z: float) -> tuple[float, float]:
    pull = z * z / size
    reach = math.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = ((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return (0.0 if share == 0 else max(low, 0.0)), (1.0 if share == 1 else min(high, 1.0))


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
    hit_weight, miss_weight = (_case_weight(cells, side) for side in sides)
    if not hit_weight or not miss_weight:
        # One side's class is absent, as it can be in a group.
        hit_weight = miss_weight = hit_weight or miss_weight
    size = hits / hit_weight + misses / miss_weight
    effect = _cluster_effect(cells, top - share * bottom if 0 < share < 1 else bottom)
    ends = wilson(hits / hit_weight / size, size / effect, quantile(confidence, cells.degrees))
    low, high = (end * hit_weight / (end * hit_weight + (1 - end) * miss_weight) for end in ends)
    method = "Wilson" if math.isinf(cells.degrees) else "Wilson, cluster-robust"
    return estimate(share, low, high, method)


def _case_weight(cells: Cells, side: Array) -> float:
    masses, squares = float((cells.mass * side).sum()), float((cells.squares * side**2).sum())
    own = squares / masses if masses else 0.0
    if masses > TOO_FEW_TO_WEIGH * own:
        return own
    totals = cells.mass.sum(axis=1)
    of_class = cells.squares.sum(axis=1) / np.where(totals > 0, totals, 1)
    return max(own, float((of_class * side.max(axis=1)).max()))


def _cluster_effect(cells: Cells, per_case: Array) -> float:
    """How many times clustering raises the variance of a sum; never taken as less than 1."""
    if math.isinf(cells.degrees):
        return 1.0
    independent = float((cells.squares * per_case**2).sum())
    return max(cells.variance(per_case) / independent, 1.0) if independent else 1.0
