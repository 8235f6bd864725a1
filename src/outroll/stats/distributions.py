"""Quantiles and tail areas."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist


def quantile(confidence: float, degrees: float = math.inf) -> float:
    """How many standard errors a two-sided interval reaches: Student's t, or the normal."""
    z = NormalDist().inv_cdf(0.5 + confidence / 2)
    if degrees > 200 * max(z * z, 1):
        # Fisher's expansion is exact to about 1e-12 here, and spares importing SciPy.
        terms = (
            (z**3 + z) / 4,
            (5 * z**5 + 16 * z**3 + 3 * z) / 96,
            (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        )
        return z + sum(term / degrees**power for power, term in enumerate(terms, 1))
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.5 + confidence / 2))


def two_sided_p(statistic: float, degrees: float = math.inf) -> float:
    if math.isinf(degrees):
        return math.erfc(abs(statistic) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(degrees, -abs(statistic)))


def beta_quantile(share: float, a: float, b: float) -> float:
    from scipy.special import betaincinv

    return float(betaincinv(a, b, share))


def widened_confidence(confidence: float, inflation: float) -> float:
    """The level at which to make intervals whose variances are that many times too small."""
    return confidence if inflation == 1 else 1 - two_sided_p(quantile(confidence) * inflation**0.5)


def widened_p(p_value: float, inflation: float) -> float:
    if inflation == 1 or p_value < 1e-300:
        return p_value
    return two_sided_p(NormalDist().inv_cdf(p_value / 2) / inflation**0.5)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment over the tests that could be made."""
    ranked = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, place) in enumerate(ranked):
        floor = adjusted[place] = max(floor, min(1.0, p * (len(ranked) - rank)))
    return adjusted


def boundary(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """The last point on the way from `inside` to `outside` at which a condition holds."""
    for _ in range(60):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def logit_interval(share: float, reach: float) -> tuple[float, float]:
    """The interval that reaches equally far to either side on the log-odds scale."""
    shrink = math.exp(-min(reach, 700))
    return share * shrink / (share * shrink + 1 - share), share / (share + (1 - share) * shrink)
