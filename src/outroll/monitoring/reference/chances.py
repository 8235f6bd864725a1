"""What each score came to in the reference: the chance of a positive, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from outroll.model.profile import Counts
from outroll.stats.tally.tally import Array

_NEAREST_TO_CERTAIN = 1e-6
_GRID = np.arange(-48, 49) / 4
_MOST_KNOTS = 12
# The prior's standard deviations: of the level, of the slope, and of the slope's change at a knot.
_LEVEL, _SLOPE, _BENDS = 10.0, 3.0, (0.4, 2.0)
# Beyond this many standard deviations, a score that is no probability is drawn in.
_FAR = 8.0
# The probability that the lowest of such scores may stand for.
_EDGE = 0.002


def expit(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(log_odds, -40, 40)))


def logit(shares: Array) -> Array:
    shares = np.clip(shares, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    return np.log(shares / (1 - shares))


@dataclass(frozen=True, eq=False)
class Scale:
    """Puts scores on a line, and cuts it into cells.

    The place of a probability is its log-odds. Other scores are standardised.
    """

    tops: Array
    # The mean and the standard deviation, for scores that are no probabilities.
    standard: tuple[float, float] | None
    # Cell i reaches up to edge i. No cell straddles a top or the threshold.
    edges: Array
    threshold: float

    @staticmethod
    def of(scores: Counts | None, is_probability: bool, threshold: float) -> "Scale":
        tops, standard, grid = np.array(scores.tops if scores else ()), None, expit(_GRID)
        if scores is not None and not is_probability:
            size, rows = np.abs(tops).max(), scores.rows[:-1]  # Squares of the tops may overflow.
            mean = np.average(tops / size, weights=rows)
            spread = np.sqrt(np.average(np.square(tops / size - mean), weights=rows)) or 1.0
            standard, grid = (mean * size, spread * size), (mean + spread * _GRID / 2) * size
        edges = np.unique([*tops, *grid, np.nextafter(threshold, -np.inf)])
        return Scale(tops, standard, edges, threshold)

    @property
    def is_flagged(self) -> Array:
        return np.append(self.edges >= self.threshold, True)

    def place(self, scores: Array) -> Array:
        if self.standard is None:
            return logit(scores)
        mean, spread = self.standard
        return _FAR * np.arcsinh((scores - mean) / spread / _FAR)


def chances_at(
    places: Array,
    past: Array,
    outcomes: Array,
    are_log_odds: bool,
    rng: np.random.Generator,
    count: int,
) -> tuple[Array, Array]:
    """The log-odds at `places`, and `count` draws of what they may be.

    `outcomes` has the reference's positives and negatives at the places `past`. Nobody knows
    whether the log-odds go with the score or with its rank, or how much they bend. So each way is
    fitted, and has its share of the draws by how well it does.
    """
    from scipy.special import ndtri

    rows = outcomes.sum(axis=0)
    ranks = ndtri((rows.cumsum() - rows / 2 + 0.5) / (rows.sum() + 1))
    lines = [(past, places, float(are_log_odds)), (ranks, np.interp(places, past, ranks), 0.0)]
    if not are_log_odds and (width := past[-1] - past[0]) > 0:
        # It may be a probability in disguise, such as one from 0 to 100.
        then, now = (((x - past[0]) / width).clip(0, 1) for x in (past, places))
        lines.append(
            (logit(_EDGE + then * (1 - 2 * _EDGE)), logit(_EDGE + now * (1 - 2 * _EDGE)), 0.0)
        )
    fits = [
        (_Curve.fit(then, outcomes, expected, bend), now)
        for then, now, expected in lines
        for bend in _BENDS
    ]
    evidence = np.array([curve.evidence for curve, _ in fits])
    shares = np.exp(evidence - evidence.max())
    shares /= shares.sum()
    central = shares @ [curve.log_odds(now) for curve, now in fits]
    counts = np.diff(np.rint(shares.cumsum() * count).astype(int), prepend=0)
    draws = [curve.draws(now, rng, own) for (curve, now), own in zip(fits, counts, strict=True)]
    return central, np.concatenate(draws)


@dataclass(frozen=True, eq=False)
class _Curve:
    """A logistic regression on a line with bends, in Laplace's approximation."""

    knots: Array
    coefficients: Array
    # Of the coefficients' covariance.
    root: Array
    # The logarithm of how likely the outcomes were under its prior.
    evidence: float

    @staticmethod
    def fit(places: Array, outcomes: Array, slope: float, bend: float) -> "_Curve":
        """`slope` is what the prior expects. More cases of the rarer class allow more bends."""
        positives, rows, totals = outcomes[0], outcomes.sum(axis=0), outcomes.sum(axis=1)
        count = int(np.clip(1.5 * totals.min() ** (1 / 3), 2, _MOST_KNOTS))
        mixed = (outcomes / totals[:, None]).mean(axis=0).cumsum()
        knots = np.unique(places[np.searchsorted(mixed, np.linspace(0.05, 0.95, count + 1))])
        design = _design(places, knots)
        precision = 1 / np.square([_LEVEL, _SLOPE, *[bend] * len(knots)])
        prior = np.array([0.0, slope, *[0.0] * len(knots)])

        def cost(at: Array) -> float:
            line = design @ at
            fit = rows @ np.logaddexp(0, line) - positives @ line
            return float(fit + precision @ np.square(at - prior) / 2)

        found = np.zeros(len(prior))
        found[0] = np.log(totals[0] / totals[1])
        for _ in range(100):
            chances = expit(design @ found)
            curvature = design.T * (rows * chances * (1 - chances)) @ design + np.diag(precision)
            pull = design.T @ (positives - rows * chances) - precision * (found - prior)
            step, now = np.linalg.solve(curvature, pull), cost(found)
            while np.abs(step).max() > 1e-6 and cost(found + step) > now:
                step /= 2
            found += step
            if np.abs(step).max() <= 1e-6:
                break
        lower = np.linalg.cholesky(curvature)
        evidence = np.log(precision).sum() / 2 - np.log(np.diag(lower)).sum() - cost(found)
        return _Curve(knots, found, np.linalg.inv(lower), float(evidence))

    def log_odds(self, places: Array) -> Array:
        return _design(places, self.knots) @ self.coefficients

    def draws(self, places: Array, rng: np.random.Generator, count: int) -> Array:
        errors = rng.standard_normal((count, len(self.coefficients))) @ self.root
        return (self.coefficients + errors) @ _design(places, self.knots).T


def _design(places: Array, knots: Array) -> Array:
    """Each bend points away from the middle, so that the slope is that of the middle."""
    middle = np.median(knots)
    bends = np.maximum((places[:, None] - knots) * np.where(knots < middle, -1, 1), 0)
    return np.column_stack([np.ones(len(places)), places - middle, bends])
