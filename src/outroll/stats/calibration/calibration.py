"""Can the scores be read as probabilities?"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from outroll.frozen import Frozen, to_json
from outroll.stats.calibration.binning import binned_steps, crowded_end
from outroll.stats.calibration.logistic import fit_line
from outroll.stats.calibration.smoothing import Smoother
from outroll.stats.distributions import logit_interval, quantile
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.estimate import Estimate, estimate
from outroll.stats.intervals.proportions import proportion, rates
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.probability_sums import step_edges
from outroll.stats.tally.reduction import Plan, Summary
from outroll.stats.tally.tally import NEGATIVE, OUTCOME, POSITIVE, Array


@dataclass(frozen=True)
class ReliabilityBin:
    """The scores from `start` up to `end`; the last bin holds 1 too."""

    start: float
    end: float
    share: float
    mean_score: float
    observed: Estimate


@dataclass(frozen=True)
class Calibration(Frozen):
    """`intercept` is fitted with the slope held at 1. `notes` say why a figure is undefined."""

    brier: Estimate
    log_loss: Estimate
    slope: Estimate
    intercept: Estimate
    ece: Estimate
    # reliability − resolution + uncertainty + within_bins is the Brier score.
    brier_parts: dict[str, float]
    bins: tuple[ReliabilityBin, ...]
    notes: tuple[str, ...]
    observed_over_expected: Estimate
    _smoother: Smoother = field(repr=False, compare=False)

    @property
    def curve(self) -> dict[str, Any] | None:
        """The smoothed share of positives at some scores, with its pointwise band."""
        return self._smoother.curve

    @property
    def ici(self) -> Estimate:
        """The integrated calibration index: the mean distance between `curve` and the score."""
        return self._smoother.distances.mean

    @property
    def e50(self) -> Estimate:
        """The median of that distance."""
        return self._smoother.distances.median

    @property
    def e90(self) -> Estimate:
        """Its 90th percentile."""
        return self._smoother.distances.ninetieth

    def to_dict(self) -> dict[str, Any]:
        keys = (
            *("slope", "intercept", "ece", "brier_parts", "bins", "notes"),
            *("observed_over_expected", "ici", "e50", "e90", "curve"),
        )
        return to_json({key: getattr(self, key) for key in keys})


class Calibrator:
    """Figures come from sums over all rows, and their variances from the outline."""

    def __init__(
        self, summary: Summary, plan: Plan, cells: Cells, confidence: float, seed: int
    ) -> None:
        assert summary.probabilities is not None and plan.logit_grid is not None
        self.sums, self.grid, self.plan = summary.probabilities, plan.logit_grid, plan
        self.scores, self.cells, self.confidence = summary.outline.scores, cells, confidence
        self.scales = plan.scales
        self.total = float((plan.totals.mass * self.scales).sum())
        enough = cells.degrees >= 1 and cells.class_sizes.sum() > 2
        self.z = quantile(confidence, cells.degrees) if enough else math.nan
        self.method = cells.sandwich
        # The restated mass and summed score in each of the `step_edges`.
        self.steps = np.einsum("c,cij->ij", self.scales, [s.binned for s in self.sums])
        self.outline = summary.outline
        self.smoother = Smoother(summary.outline, plan, cells, self.z, seed)

    def result(self) -> Calibration:
        notes = []
        brier = self._mean([s.squared_error for s in self.sums], (OUTCOME - self.scores) ** 2, True)
        if self.sums[POSITIVE].certain[0] or self.sums[NEGATIVE].certain[1]:
            log_loss = Estimate(None)
            notes.append(
                "The log loss is infinite: a case scored exactly 0 or 1 went the other way."
            )
        else:
            chances = np.stack([self.scores, 1 - self.scores])
            losses = -np.log(np.where(chances > 0, chances, 1))
            log_loss = self._mean([s.log_loss for s in self.sums], losses, False)

        slope, intercept = self._line()
        if any(s.certain.any() for s in self.sums):
            notes.append("Slope and intercept leave out scores of exactly 0 or 1: no log-odds.")
        if slope.value is None:
            notes.append("There is no slope: the classes do not overlap, or scores barely differ.")

        if (
            self.plan.bins > 1
            and crowded_end(step_edges(self.plan.bins), self.steps[0]) is not None
        ):
            notes.append("Most scores lie near one end, so the bins are narrower there.")
        bins = self._bins()
        shares, said, seen = np.array([(b.share, b.mean_score, float(b.observed)) for b in bins]).T
        overall = float((shares * seen).sum())
        parts = {
            "reliability": float((shares * (said - seen) ** 2).sum()),
            "resolution": float((shares * (seen - overall) ** 2).sum()),
            "uncertainty": overall * (1 - overall),
        }
        explained = parts["reliability"] - parts["resolution"] + parts["uncertainty"]
        parts["within_bins"] = float(brier) - explained
        ece = estimate((shares * np.abs(said - seen)).sum())
        return Calibration(
            brier,
            log_loss,
            slope,
            intercept,
            ece,
            parts,
            bins,
            tuple(notes),
            self._observed_over_expected(),
            self.smoother,
        )

    def _observed_over_expected(self) -> Estimate:
        observed = float(self.plan.totals.mass[POSITIVE] * self.scales[POSITIVE])
        expected = float(self.steps[1].sum())
        if not expected > 1e-300 * self.total:
            return Estimate(None)
        value = observed / expected
        if not self.cells.mass.any(axis=1).all():
            every = self.scales[:, None] * np.ones_like(self.scores)
            rate = proportion(self.cells, every * OUTCOME, every, self.confidence)
            low, high = np.array([rate.low, rate.high], float) * self.total / expected
            return estimate(value, low, high, rate.method)
        fitted = value * self.scores
        se = self._se((OUTCOME - fitted) / observed)
        if not isinstance(self.plan.prevalence, float):
            se = max(se, self._expected_se(np.minimum(fitted, 1), np.array(1 / observed)))
        if not se > 1e-12:
            return estimate(value)
        # The score interval of a Poisson count with that relative error.
        half = self.z * se / 2
        factor = (math.hypot(1, half) + half) ** 2
        return estimate(value, value / factor, value * factor, self.method)

    def _se(self, per_case: Array) -> float:
        """The standard error of a sum over cases whose terms average zero."""
        if isinstance(self.plan.prevalence, float):
            # The stated prevalence fixes each class's total, so only spread within classes counts.
            masses = self.cells.mass
            per_case = per_case - ((masses * per_case).sum(axis=1) / masses.sum(axis=1))[:, None]
        return math.sqrt(self.cells.variance(per_case * self.scales[:, None]))

    def _mean(self, sums: list[float], per_case: Array, is_share: bool) -> Estimate:
        mean = float((self.scales * sums).sum()) / self.total
        se = self._se((per_case - mean) / self.total)
        reach = self.z * se
        if not reach > 1e-12 * mean or (is_share and mean >= 1):
            return estimate(mean)
        if is_share:
            low, high = logit_interval(mean, reach / (mean * (1 - mean)))
        else:
            factor = math.exp(min(reach / mean, 50))
            low, high = mean / factor, mean * factor
        unseen = self._unseen_loss(per_case - mean)
        high = max(high, mean + unseen + self.z * math.hypot(se, unseen))
        return estimate(mean, low, min(high, 1) if is_share else high, self.method)

    def _unseen_loss(self, excess: Array) -> float:
        """What one more case would add to a mean loss, if it were scored like the other class.

        A good model owes most of its loss to a few such cases, and a sample easily lacks them.
        """
        others = self.cells.mass[::-1]
        typical = np.nan_to_num(ratio((others * excess).sum(axis=1), others.sum(axis=1)))
        masses = self.cells.sampling.unseen_mass * self.scales
        return max(float((typical * masses / (self.total + masses)).max()), 0.0)

    def _expected_se(self, chances: Array, lever: Array) -> float:
        """What `_se` would give if every score had the errors that its fitted chance implies."""
        return math.sqrt((self.cells.expected_squares(self.scales, chances) * lever**2).sum())

    def _bins(self) -> tuple[ReliabilityBin, ...]:
        edges = step_edges(self.plan.bins)
        firsts, lasts = binned_steps(edges, self.steps, self.plan.bins)
        starts, ends = edges[firsts], np.append(edges, 1)[lasts + 1]
        masses, score_sums = np.add.reduceat(self.steps, firsts, axis=1)
        cells = self.cells.merge(self.outline.cut(starts[::-1]))
        observed = rates(cells, self.scales, self.confidence)[::-1]
        columns = starts, ends, masses / self.total, score_sums / masses
        return tuple(map(ReliabilityBin, *(column.tolist() for column in columns), observed))

    def _line(self) -> tuple[Estimate, Estimate]:
        """Cox's logistic regression of the outcome on the score's log-odds."""
        (yes_x, yes_mass), (no_x, no_mass) = (s.stand_ins() for s in self.sums)
        if not len(yes_x) or not len(no_x):
            return Estimate(None), Estimate(None)
        x = np.concatenate([yes_x, no_x])
        y = np.repeat([1.0, 0.0], [len(yes_x), len(no_x)])
        masses = np.concatenate([yes_mass * self.scales[POSITIVE], no_mass * self.scales[NEGATIVE]])

        has_odds = (self.scores > 0) & (self.scores < 1)
        inner = np.where(has_odds, self.scores, 0.5)
        cell_x = np.log(inner) - np.log(1 - inner) - self.grid.origin

        def figure(free_slope: bool) -> Estimate:
            line = fit_line(x, y, masses, free_slope, 0.0 if free_slope else self.grid.origin)
            if line is None or abs(line.slope) * self.grid.step > 0.25:
                return Estimate(None)
            value = line.slope if free_slope else line.level - self.grid.origin
            if self.cells.class_sizes.min() <= 1 + 1e-9:
                return estimate(value)
            chances, lever = line.chances(cell_x), line.lever(cell_x) * has_odds
            se = self._se((OUTCOME - chances) * lever)
            if not isinstance(self.plan.prevalence, float):
                # With few errors the sandwich runs small, so the model's own error is a floor.
                se = max(se, self._expected_se(chances, lever))
            se /= line.information
            return estimate(value, value - self.z * se, value + self.z * se, self.method, se)

        yes, no = (self.scores[(side > 0) & has_odds] for side in self.cells.mass)
        overlap = yes.max(initial=0) > no.min(initial=1) and no.max(initial=0) > yes.min(initial=1)
        return (figure(True) if overlap else Estimate(None)), figure(False)
