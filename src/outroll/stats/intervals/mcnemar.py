"""The difference between two rates on the same cases (McNemar 1947; Bonett and Price 2012).

Cells hold what only the first flags, what only the second flags, and where they agree.
"""

import math

import numpy as np

from outroll.stats.distributions import quantile
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.tally.tally import POSITIVE, Array


def paired_rates(cells: Cells, kind: int, confidence: float) -> tuple[Estimate, float | None]:
    """The first's lead in the share of a class that it gets right, and the two-sided p-value."""
    is_own = (np.arange(2) == kind)[:, None]
    leads = is_own * np.array([1.0, -1.0, 0.0]) * (1 if kind == POSITIVE else -1)
    lead, mass = float((cells.mass * leads).sum()), float(cells.mass[kind].sum())
    if cells.degrees < 1 or cells.class_sizes[kind] < 1 + 1e-9:
        return estimate(lead / mass), None

    # Each way of disagreeing gets one unseen case.
    unseen = float(cells.sampling.unseen_mass[kind])
    total = mass + 2 * unseen
    centre, influence = lead / total, is_own * (leads - lead / total)
    # Clusters are never taken to lessen a variance.
    squares = max(cells.variance(influence), cells.unclustered_squares(influence))
    se = math.sqrt(squares + 2 * unseen**2 * (1 + centre**2)) / total
    reach = quantile(confidence, cells.degrees) * se
    method = "Bonett-Price, cluster-robust" if cells.is_clustered else "Bonett-Price"
    found = estimate(lead / mass, max(centre - reach, -1), min(centre + reach, 1), method)
    return found, _exact_p(cells, kind, leads)


def _exact_p(cells: Cells, kind: int, leads: Array) -> float:
    """With weights or clusters, on as many plain disagreements as would vary as much."""
    from scipy.special import betainc

    apart = np.sort(cells.mass[kind, :2])
    if not apart.any():
        return 1.0
    squares = max(cells.sum_of_squares(leads), cells.unclustered_squares(leads))
    fewer, more = apart * apart.sum() / squares
    return min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0)
