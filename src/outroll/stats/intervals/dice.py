"""Could dice have ranked the cases this well? A two-sided Mann-Whitney test and a band."""

import math
from typing import NamedTuple

import numpy as np

from outroll.stats.distributions import boundary, two_sided_p
from outroll.stats.intervals.clusters import Clusters
from outroll.stats.streams import Judging
from outroll.stats.tally.reduction import Summary, centred_ranks
from outroll.stats.tally.tally import Amounts, Array, Tally, running

# The normal curve serves from this many cases in the rarer class ...
NORMAL_FROM = 25
# ... if this many of them can be expected outside the largest tie.
NORMAL_FROM_UNTIED = 10
# With weights or clusters the variance comes from the cases seen, which takes more of them.
SPREAD_SEEN_FROM_UNTIED = 30
EXACT_UP_TO_STEPS = 2e7
PERMUTATIONS = 19_999


class Test(NamedTuple):
    p_value: float
    method: str


def independent_test(auc: float, summary: Summary, totals: Amounts, seed: int) -> Test:
    masses, sizes = totals.mass.astype(np.float64), totals.cases
    if not totals.is_even:
        variance = (summary.rank_deviations / masses**2).sum()
        test = Test(_normal_p(auc - 0.5, variance), "weighted rank test")
        return _mind_the_tie(test, summary.outline, masses**2 / totals.squares, seed)

    rare, common = sorted(map(int, sizes))
    total = rare + common
    distance = abs(auc - 0.5) * rare * common
    ties = summary.outline.amounts.cases.sum(axis=0)
    largest_tie = int(ties.max())
    if largest_tie == total:
        return Test(1.0, "Mann-Whitney, exact")
    if rare >= NORMAL_FROM and rare * (1 - largest_tie / total) >= NORMAL_FROM_UNTIED:
        variance = rare * common / 12 * (total + 1 - summary.tie_cubes / (total * (total - 1)))
        return Test(_normal_p(max(distance - 0.5, 0), variance), "Mann-Whitney, normal")
    if rare * rare * total * int(ties.clip(max=rare).sum()) <= EXACT_UP_TO_STEPS:
        return Test(_exact_p(ties, rare, distance), "Mann-Whitney, exact")
    return Test(_permutation_p(ties, rare, distance, seed), "Mann-Whitney, permutation")


def clustered_test(auc: float, clusters: Clusters, ranks: Array, outline: Tally, seed: int) -> Test:
    """Each cluster's share of AUC − 0.5 is as likely negative as positive if scores are dice."""
    positives, negatives = clusters.influence(ranks)
    variance = np.square(positives - negatives).sum()
    test = Test(_normal_p(auc - 0.5, variance), "clustered rank test")
    return _mind_the_tie(test, outline, clusters.effective_sizes(ranks), seed)


def _mind_the_tie(test: Test, outline: Tally, sizes: Array, seed: int) -> Test:
    """Where most cases tie, a small class can lie wholly in the tie by luck and show no spread.

    So a plain sample of the same effective `sizes` must also pass a permutation test.
    """
    shares = outline.amounts.mass / outline.amounts.mass.sum(axis=1, keepdims=True)
    sizes = np.floor(sizes + 0.5 + 1e-7).clip(1)
    pooled = np.floor(running((shares * sizes[:, None]).sum(axis=0)) + 0.5 + 1e-7)
    ties, rare = np.diff(pooled).astype(np.int64), int(sizes.argmin())
    untied = 1 - ties.max() / sizes.sum()
    if untied >= 0.5 or sizes[rare] * untied >= SPREAD_SEEN_FROM_UNTIED:
        return test
    mean_rank = (shares[rare] * (_doubled_ranks(ties) - sizes.sum() - 1)).sum() / 2
    drawn = int(sizes[rare])
    p_value = _permutation_p(ties, drawn, abs(mean_rank) * drawn, seed) if untied else 1.0
    return max(test, Test(p_value, f"{test.method}, permutation"), key=lambda t: t.p_value)


def band(sizes: Array, confidence: float) -> float:
    """How far recall strays from fallout, at most, along that share of dice-rolled ROC curves.

    This is the two-sample Kolmogorov-Smirnov limit with Stephens' small-sample correction.
    """

    def too_narrow(limit: float) -> bool:
        beyond = 2 * sum((-1) ** (k - 1) * math.exp(-2 * (k * limit) ** 2) for k in range(1, 40))
        return beyond > 1 - confidence

    root = math.sqrt(sizes.prod() / sizes.sum())
    return min(boundary(too_narrow, 0.2, 6.0) / (root + 0.12 + 0.11 / root), 1.0)


def pooled_ranks(tally: Tally) -> Array:
    """Each cell's mid-rank among all cases, from −0.5 at the bottom to 0.5 at the top."""
    sums = running(tally.amounts.mass)
    return centred_ranks(sums, sums[:, -1])


def _normal_p(distance: float, variance: float) -> float:
    return two_sided_p(distance / math.sqrt(variance)) if variance > 1e-26 else 1.0


def _doubled_ranks(ties: Array) -> Array:
    return 2 * np.cumsum(ties) - ties + 1


def _exact_p(ties: Array, drawn: int, distance: float) -> float:
    """Count the ways to draw the rare class from the ties, by its rank sum."""
    total = int(ties.sum())
    ways = np.zeros((drawn + 1, 2 * total * drawn + 1))
    ways[0, 0] = 1
    for size, rank in zip(ties.tolist(), _doubled_ranks(ties).tolist(), strict=True):
        before = ways.copy()
        for taken in range(1, min(size, drawn) + 1):
            ways[taken:, taken * rank :] += (
                float(math.comb(size, taken)) * before[:-taken, : -taken * rank]
            )
    away = np.abs(np.arange(ways.shape[1]) - drawn * (total + 1))
    return min(float(ways[drawn, away >= 2 * distance - 0.25].sum() / ways[drawn].sum()), 1.0)


def _permutation_p(ties: Array, drawn: int, distance: float, seed: int) -> float:
    """Draw the rare class at random. Only its few cases outside the largest tie need a place."""
    rng = Judging.PERMUTATIONS.rng(seed)
    total, largest = int(ties.sum()), int(ties.argmax())
    ranks = (_doubled_ranks(ties) - (total + 1)).astype(np.float64)
    others = np.delete(ties, largest).cumsum()
    untied = int(others[-1])
    if total < 10**9:
        outside = rng.hypergeometric(untied, total - untied, drawn, PERMUTATIONS)
    else:
        outside = rng.binomial(drawn, untied / total, PERMUTATIONS).clip(max=untied)

    places = np.empty((outside.max(), PERMUTATIONS), dtype=np.int64)
    for turn, place in enumerate(places):
        waiting = np.arange(PERMUTATIONS)
        while len(waiting):
            place[waiting] = rng.integers(untied, size=len(waiting))
            waiting = waiting[(places[:turn, waiting] == place[waiting]).any(axis=0)]
    placed = np.delete(ranks, largest)[np.searchsorted(others, places, side="right")]
    used = np.arange(len(places))[:, None] < outside
    sums = (placed * used).sum(axis=0) + (drawn - outside) * ranks[largest]
    extreme = np.count_nonzero(np.abs(sums) >= 2 * distance * (1 - 1e-12) - 0.25)
    return (1 + int(extreme)) / (1 + PERMUTATIONS)
