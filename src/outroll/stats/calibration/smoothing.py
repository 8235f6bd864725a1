"""The smooth calibration curve, and how far it lies from the scores (Austin and Steyerberg 2019).

The curve is a logistic regression on a restricted cubic spline in the scores' log-odds, fitted to
the outline. Scores that are right lie among its shapes, so smoothing does not bend them.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from outroll.frozen import to_json
from outroll.stats.calibration.logistic import sigmoid
from outroll.stats.calibration.spline import fit_terms, spline_terms
from outroll.stats.distributions import quantile, two_sided_p
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.streams import Judging
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.outline import as_ends, ladder_cuts
from outroll.stats.tally.reduction import Plan
from outroll.stats.tally.tally import OUTCOME, Array, Tally, running

# From so many cases of the rarer class on, the knots lie at these shares of the cases.
KNOT_SHARES = {
    0: (0.1, 0.5, 0.9),
    30: (0.05, 0.35, 0.65, 0.95),
    100: (0.05, 0.275, 0.5, 0.725, 0.95),
    400: (0.025, 0.1833, 0.3417, 0.5, 0.6583, 0.8167, 0.975),
}
# Of the stretch between the outer knots, the least between two.
KNOT_SPACING = 0.05
# A bend of this many log-odds is penalised as one standard error, which keeps small samples finite.
LIKELY_BEND = 2.0
# Log-odds beyond this, as naive Bayes gives them, would have all the leverage.
FARTHEST = 20.0
CURVE_POINTS = 41
DRAWS, DRAWN_STEPS = 400, 24
# How much of the fitted miscalibration is taken as true, in the search for an interval's lower end.
_PARTS_TRUE = np.array([0, 0.5, 1])


class Distances(NamedTuple):
    mean: Estimate
    median: Estimate
    ninetieth: Estimate


class _Spline(NamedTuple):
    knots: Array
    coefficients: Array
    # Times independent standard normal draws, this gives the coefficients' errors.
    spread: Array


@dataclass(frozen=True, eq=False)
class Smoother:
    """`z` is how many standard errors an interval reaches; NaN for none."""

    outline: Tally
    plan: Plan
    cells: Cells
    z: float
    seed: int

    @cached_property
    def curve(self) -> dict[str, Any] | None:
        if (spline := self._spline) is None:
            return None
        # Closer together towards 0 and 1, and without the few cases beyond either class's bulk.
        outer = [_percentiles(self._scores, side, (0.005, 0.995)) for side in self.cells.mass]
        first, last = float(np.min(outer)), float(np.max(outer))
        angles = np.linspace(math.asin(first**0.5), math.asin(last**0.5), CURVE_POINTS)
        scores = np.concatenate([[first], np.sin(angles[1:-1]) ** 2, [last]])
        terms = spline_terms(self._log_odds(scores), spline.knots)
        odds = terms @ spline.coefficients
        reach = self.z * np.linalg.norm(terms @ spline.spread, axis=1)
        # Beyond the last case of a class, as for a proportion without one, nothing rules out none.
        yes, no = (self._scores[side > 0] for side in self.cells.mass)
        method = None if math.isnan(self.z) else f"{self.cells.sandwich}, pointwise"
        points = {
            "score": scores,
            "observed": sigmoid(odds),
            "low": sigmoid(odds - reach * np.where(scores < yes.min(), np.inf, 1)),
            "high": sigmoid(odds + reach * np.where(scores > no.max(), np.inf, 1)),
            "knots": sigmoid(spline.knots),
        }
        return to_json(points) | {"method": method}

    @cached_property
    def distances(self) -> Distances:
        if (spline := self._spline) is None:
            return Distances(Estimate(None), Estimate(None), Estimate(None))
        odds = spline_terms(self._log_odds(self._scores), spline.knots) @ spline.coefficients
        values = _summaries(np.abs(sigmoid(odds) - self._scores), self._masses.sum(axis=0))
        if math.isnan(self.z) or not self.cells.can_be_resampled:
            return Distances(*map(estimate, values))
        method = "simulated from the curve's errors"
        mean, median, _ = zip(values, *self._ends(spline, values), strict=True)
        # The largest distances lie where the spline is stiffest, and no interval covers its bias.
        return Distances(estimate(*mean, method), estimate(*median, method), estimate(values[2]))

    def _ends(self, spline: _Spline, values: Array) -> tuple[Array, Array]:
        """Errors only ever add to a distance of 0, so plain percentiles would never hold it.

        The lower end is the least part of the fitted miscalibration that, with errors, could show
        as much as was found. The upper end is a percentile, plus one unseen case.
        """
        cases = running(self.outline.amounts.cases)
        count = len(self.outline)
        is_short = count <= 2 * DRAWN_STEPS
        cuts = np.arange(count) if is_short else ladder_cuts(cases, cases[:, -1], DRAWN_STEPS)
        ends = as_ends(count, cuts)
        starts, cells = np.append(0, ends[:-1]), self.cells.merge(ends)
        by_score = self._masses.sum(axis=0)
        masses = np.add.reduceat(by_score, starts)
        scores = np.add.reduceat(by_score * self._scores, starts) / masses
        said = self._log_odds(scores)
        terms = spline_terms(said, spline.knots)
        fault = terms @ spline.coefficients - said

        # Past 95% too few draws lie beyond an end, so the errors are stretched instead.
        stretch = max(self.z / quantile(0.95), 1)
        # The draws are around the fitted curve and not the true one, for which each tail is halved.
        level = 1 - two_sided_p(self.z / stretch) / 4
        normals = Judging.CALIBRATION_CURVE.rng(self.seed).standard_normal((DRAWS, terms.shape[1]))
        errors = stretch * normals @ (terms @ spline.spread).T
        drawn = cells.replicates(self.seed, DRAWS)
        if isinstance(self.plan.prevalence, float):
            drawn *= cells.mass.sum(axis=1, keepdims=True) / drawn.sum(axis=2, keepdims=True)
        drawn = masses * (self.plan.scales @ drawn / masses) ** stretch

        odds = said + _PARTS_TRUE[:, None] * fault
        true = _summaries(np.abs(sigmoid(odds) - scores), masses)
        shown = _summaries(np.abs(sigmoid(odds[:, None] + errors) - scores), drawn)
        most = np.maximum.accumulate(np.quantile(shown, level, axis=-1), axis=-1)
        # Merged cells give slightly other figures, so each end keeps its ratio to the exact one.
        exact = np.nan_to_num(ratio(values, true[:, -1]), nan=1)
        true[:, 0] = 0
        low = [np.interp(own[-1], highs, own) for own, highs in zip(true, most, strict=True)]
        unseen = (self.cells.sampling.unseen_mass * self.plan.scales).min() / masses.sum()
        return low * exact, np.minimum(most[:, -1] + values - true[:, -1] + unseen, 1)

    @cached_property
    def _spline(self) -> _Spline | None:
        """None unless the classes overlap."""
        cells, x = self.cells, self._log_odds(self._scores)
        yes, no = (x[side > 0] for side in cells.mass)
        if not len(yes) or not len(no) or yes.max() <= no.min() or no.max() <= yes.min():
            return None
        knots = self._knots(x)
        terms = spline_terms(x, knots)
        # In cases of the weight that each class typically has, at the chance in the whole sample.
        weights = self.plan.scales * cells.mass.sum(axis=1) / cells.sampling.sizes
        unit = weights @ self._masses.sum(axis=1)[::-1] / self._masses.sum()
        penalty = np.append([0, 0], np.full(len(knots) - 2, LIKELY_BEND**-2))
        if (fit := fit_terms(terms, self._masses / unit, penalty)) is None:
            return None
        coefficients, information = fit
        pulls = self._pulls(terms / unit, sigmoid(terms @ coefficients), penalty)
        inverse = np.linalg.inv(information)
        return _Spline(knots, coefficients, _root(inverse @ pulls @ inverse))

    def _pulls(self, terms: Array, chances: Array, penalty: Array) -> Array:
        """The covariance of what pulls on the coefficients.

        With few errors the sample's own runs small, so in no direction is it taken as less than
        the fitted chances imply.
        """
        cells, scales = self.cells, self.plan.scales
        expected = terms.T * cells.expected_squares(scales, chances) @ terms
        seen = cells.covariance(((OUTCOME - chances) * scales[:, None])[..., None] * terms)
        floor = _root(expected + np.diag(penalty))
        back = np.linalg.pinv(floor)
        sizes, directions = np.linalg.eigh(back @ np.nan_to_num(seen) @ back)
        return floor @ (directions * np.maximum(sizes, 1)) @ directions.T @ floor

    def _knots(self, x: Array) -> Array:
        """Both classes count alike, which puts the knots where a rare outcome happens."""
        cases = self.cells.sampling.sizes.min() + 1e-6
        shares = KNOT_SHARES[max(least for least in KNOT_SHARES if least <= cases)]
        alike = (self.cells.mass / self.cells.mass.sum(axis=1, keepdims=True)).sum(axis=0)
        first, *inner, last = _percentiles(x, alike, shares)
        if last - first < KNOT_SPACING * np.ptp(x):
            first, last = x.min(), x.max()
        knots, spacing = [first], KNOT_SPACING * (last - first)
        for knot in inner:
            if knots[-1] + spacing < knot < last - spacing:
                knots.append(knot)
        return np.array([*knots, last])

    @cached_property
    def _masses(self) -> Array:
        return self.cells.mass * self.plan.scales[:, None]

    @cached_property
    def _scores(self) -> Array:
        """A merged cell stands at its middle. It spans no more than a hundredth."""
        lowest = self.outline.scores
        highest = np.minimum(np.append(lowest[0], lowest[:-1]), lowest + 0.01)
        return np.where(self.outline.distinct > 1, (lowest + highest) / 2, lowest)

    def _log_odds(self, scores: Array) -> Array:
        """Exactly 0 stands at half the lowest other score, and 1 likewise."""
        inner = self._scores[(self._scores > 0) & (self._scores < 1)]
        least, most = inner.min(initial=0.5) / 2, (1 + inner.max(initial=0.5)) / 2
        scores = scores.clip(least, most)
        with np.errstate(divide="ignore"):
            return (np.log(scores) - np.log1p(-scores)).clip(-FARTHEST, FARTHEST)


def _summaries(distances: Array, masses: Array) -> Array:
    """The mean, median and 90th percentile along the last axis, stacked in front."""
    mean = (distances * masses).sum(axis=-1) / masses.sum(axis=-1)
    return np.stack([mean, *_percentiles(distances, masses, (0.5, 0.9))])


def _percentiles(values: Array, masses: Array, shares: tuple[float, ...]) -> list[Array]:
    """Along the last axis, the least values that have those shares of the mass at or below them."""
    order = np.argsort(values, axis=-1)
    below = np.take_along_axis(np.broadcast_to(masses, values.shape), order, -1).cumsum(axis=-1)
    places = [np.argmax(below >= (share - 1e-9) * below[..., -1:], axis=-1) for share in shares]
    chosen = np.take_along_axis(order, np.stack(places, axis=-1), -1)
    return list(np.moveaxis(np.take_along_axis(values, chosen, -1), -1, 0))


def _root(covariance: Array) -> Array:
    """The symmetric square root, which unlike eigenvectors has no arbitrary signs."""
    sizes, directions = np.linalg.eigh(covariance)
    return directions * np.sqrt(np.maximum(sizes, 0)) @ directions.T
