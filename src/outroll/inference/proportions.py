"""Wilson's interval, on the effective number of cases where there are weights or clusters."""

import math

import numpy as np

from outroll.core.tally import Array
from outroll.inference.cells import Cells
from outroll.inference.distributions import quantile
from outroll.inference.estimate import Estimate, estimate


def wilson(share: float, size: float, z: float) -> tuple[float, float]:
    pull = z * z / size
    reach = math.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = ((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return (0.0 if share == 0 else max(low, 0.0)), (1.0 if share == 1 else min(high, 1.0))


def proportion(cells: Cells, top: Array, bottom: Array, confidence: float) -> Estimate:
    """A share of mass. `top` and `bottom` hold a factor for each cell; zero leaves it out."""
    whole = float((cells.mass * bottom).sum())
    if not whole > 0:
        return Estimate(None)
    share = float((cells.mass * top).sum()) / whole
    if cells.degrees < 1:
        return estimate(share)
    variance = cells.variance((top - share * bottom) / whole)
    size = cells.size(bottom)
    if variance > 0 and 0 < share < 1:
        # Weights that happen to fall lightly on the few hits must not make the sample look larger.
        as_independent = whole**2 / float((cells.squares * np.square(bottom)).sum())
        size = min(share * (1 - share) / variance, as_independent)
    method = "Wilson" if math.isinf(cells.degrees) else "Wilson, cluster-robust"
    return estimate(share, *wilson(share, size, quantile(confidence, cells.degrees)), method)
