"""Intervals for an AUC and for the difference of two (DeLong, DeLong and Clarke-Pearson 1988)."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from outroll.stats.distributions import (
    beta_quantile,
    boundary,
    logit_interval,
    quantile,
    two_sided_p,
)
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, estimate, mover, reaching_over
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.tally import Amounts, Array

# Below this a variance is the rounding error of summed weights.
ZERO_VARIANCE = 1e-26
# In cases of the rarer class, placed wholly wrong.
FEW_ERRORS = 5


class Spread(NamedTuple):
    """A variance and its degrees of freedom. Both are NaN if a class has fewer than two cases."""

    variance: float
    degrees: float
    # See `unseen_share`.
    unseen: float = 0.0


def unseen_share(variances: Array, sizes: Array) -> float:
    """What two unseen cases would add, per unit of squared deviation, to a class with no spread.

    Ten positives that all lie in one large tie do not show that the eleventh will.
    """
    return float((2 / sizes[variances < ZERO_VARIANCE] ** 2).sum())


def welch_degrees(variances: Array, sizes: Array) -> float:
    shares = ratio(variances, variances.sum())
    return max(float(np.nan_to_num(1 / (shares**2 / (sizes - 1)).sum(), nan=1)), 1.0)


def independent_spread(deviations: Array, totals: Amounts) -> Spread:
    """From each class's summed squared deviations of placements, weighted by squared weights."""
    masses = totals.mass.astype(np.float64)
    sizes = ratio(masses**2, totals.squares)
    if not (sizes > 1 + 1e-9).all():
        return Spread(math.nan, math.nan)
    variances = deviations / masses**2 * sizes / (sizes - 1)
    return Spread(
        float(variances.sum()), welch_degrees(variances, sizes), unseen_share(variances, sizes)
    )


def model_variance(auc: float, sizes: Array) -> float:
    """The variance that Hanley and McNeil's model gives an AUC, in Newcombe's symmetric form."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return float(auc * (1 - auc) * (1 + (sizes.mean() - 1) * shape) / sizes.prod())


def auc_interval(
    auc: float, spread: Spread, cells: Cells, confidence: float, as_proc: bool, name: str
) -> Estimate:
    """On the logit scale with Welch's t, or with the normal curve as pROC has it."""
    if math.isnan(spread.variance):
        return estimate(auc)
    z, sizes = quantile(confidence), cells.class_sizes
    if spread.variance < ZERO_VARIANCE or auc in (0, 1):

        def plausible(true: float) -> bool:
            return (auc - true) ** 2 <= z * z * model_variance(true, sizes)

        ends = boundary(plausible, auc, 0.0), boundary(plausible, auc, 1.0)
        found = estimate(auc, *ends, "Newcombe score", 0.0)
        return found if as_proc else allowing_for_unseen(found, cells, confidence)
    se = math.sqrt(spread.variance)
    if as_proc:
        return estimate(auc, max(auc - z * se, 0), min(auc + z * se, 1), f"{name}, normal", se)
    # An unseen case may be placed anywhere from 0 to 1.
    widened = math.sqrt(spread.variance + spread.unseen * ((auc - 0.5) ** 2 + 1 / 12))
    degrees = min(spread.degrees, cells.degrees)
    reach = quantile(confidence, degrees) * widened / (auc * (1 - auc))
    method = f"{name}, logit with Welch's t" + (", widened" if spread.unseen else "")
    found = estimate(auc, *logit_interval(auc, reach), method, se)
    return allowing_for_unseen(found, cells, confidence)


def allowing_for_unseen(auc: Estimate, cells: Cells, confidence: float) -> Estimate:
    """Near 1, a sample easily lacks the few misplaced cases that set the true AUC.

    So each class gets one more case, placed anywhere, and the interval must reach as far towards
    0.5 as that of a beta distribution with the resulting mean and variance.
    """
    assert auc.low is not None and auc.high is not None and auc.se is not None
    unseen = cells.sampling.unseen_mass
    shares, lead = unseen / (cells.mass.sum(axis=1) + unseen), abs(float(auc) - 0.5)
    errors = 0.5 - lead * float((1 - shares).prod())
    variance = auc.se**2 + float(np.square(shares).sum()) * (lead**2 + 1 / 12)
    size = max(errors * (1 - errors) / variance - 1, 1e-3)
    tail = two_sided_p(quantile(confidence, cells.degrees)) / 2
    most_errors = beta_quantile(1 - tail, errors * size, (1 - errors) * size)
    if float(auc) >= 0.5:
        return replace(auc, low=min(auc.low, 1 - most_errors))
    return replace(auc, high=max(auc.high, most_errors))


def difference_test(
    difference: float,
    se: float,
    degrees: float,
    confidence: float,
    method: str,
    limit: float,
    against: float = 0.0,
) -> tuple[Estimate, float | None]:
    """A difference that cannot pass ±`limit`, with its interval, and a test `against` a value."""
    if math.isnan(se) or degrees < 1:
        return estimate(difference), None
    reach = quantile(confidence, degrees) * se
    ends = max(difference - reach, -limit), min(difference + reach, limit)
    p_value = two_sided_p((difference - against) / se, degrees) if se > 0 else 1.0
    return estimate(difference, *ends, method, se), p_value


def paired_test(
    a: float,
    b: float,
    spread: Spread,
    cells: Cells,
    confidence: float,
    as_proc: bool,
    name: str,
    against: float = 0.0,
) -> tuple[Estimate, float | None]:
    difference, variance, method = a - b, spread.variance, f"paired {name}"
    sizes, degrees = cells.class_sizes, cells.degrees
    if variance < ZERO_VARIANCE and abs(difference) < 1e-12:
        difference = variance = 0.0
    elif variance < ZERO_VARIANCE:
        # A handful of rows can agree on a difference by luck; no spread is no proof.
        variance, method = 2 * model_variance((a + b) / 2, sizes), "Hanley-McNeil, unpaired"
    elif spread.unseen and not as_proc:
        widened = math.sqrt(variance + spread.unseen * (difference**2 + 1 / 6))
        method += ", widened"
        found, p_value = difference_test(
            difference, widened, degrees, confidence, method, 1.0, against
        )
        return replace(found, se=math.sqrt(variance)), p_value
    return difference_test(
        difference, math.sqrt(variance), degrees, confidence, method, 1.0, against
    )


def allowing_for_few_errors(
    difference: Estimate, a: Estimate, b: Estimate, cells: Cells
) -> Estimate:
    """Where an AUC rests on a few misplaced cases, the normal curve fits a difference badly.

    The interval must then also hold what follows from the two AUCs' own lopsided intervals.
    """
    errors = min(min(float(auc), 1 - float(auc)) for auc in (a, b)) * cells.sampling.sizes.min()
    if not difference.se or a.se is None or b.se is None or errors >= FEW_ERRORS:
        return difference
    shared = (a.se**2 + b.se**2 - difference.se**2) / 2
    correlation = float(np.clip(shared / (a.se * b.se), -1, 1)) if a.se and b.se else 0.0
    return reaching_over(difference, mover(a, b, correlation, ""))
