"""One model's scores after the reduction: the common ground of all its figures."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from outroll.engines.base import Engine
from outroll.evaluation.settings.options import AucInterval, Options
from outroll.stats.distributions import quantile, two_sided_p
from outroll.stats.intervals import delong, dice
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.curve_bootstrap import CurveBootstrap
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.intervals.sampling import Sampling
from outroll.stats.tally.arms import has_arms
from outroll.stats.tally.metrics import Matrix, ratio
from outroll.stats.tally.outline import as_ends, coarse_ends
from outroll.stats.tally.probability_sums import LogitGrid
from outroll.stats.tally.reduction import Plan
from outroll.stats.tally.tally import Array
from outroll.stats.thresholds.bounds import Bound
from outroll.stats.thresholds.rules import Rule

BOOTSTRAP_STEPS = 128
HUNDREDTHS = np.arange(101) / 100

Span = tuple[float, float]
Scores = TypeVar("Scores", float, Array)


class Basis:
    """It keeps nothing of the engine but its archive, and is no part of the public interface.

    Here a higher score always means positive: those under `lower` are negated.
    """

    def __init__(
        self,
        engine: Engine,
        name: str,
        options: Options,
        threshold: float | Rule,
        whole: Span | None = None,
    ) -> None:
        """A group is given the lowest and highest score of the `whole`."""
        span = whole or engine.census.spans[name]
        self.name, self.options, self.span = name, options, span
        self.totals = engine.census.totals
        self.masses = self.totals.mass.astype(np.float64)
        self.cases = int(self.totals.cases.sum())
        self.bound = Bound.of(options.threshold, float(self.masses.sum()), options.prevalence)
        self.has_both_classes = bool(self.masses.all())
        self.is_lower, self.is_marker = name in options.scales.lower, name in options.scales.markers
        self.has_arms = has_arms(self.totals)
        self.is_probability = options.scales.has_probabilities(name, span) and not self.has_arms
        rules = [threshold] if isinstance(threshold, Rule) else []
        fixed = [] if isinstance(threshold, Rule) else [threshold]
        if options.values is not None:
            rules.append(self.profit_rule)
        self.plan = Plan(
            totals=self.totals,
            prevalence=options.prevalence,
            fallout_range=options.fallout_range,
            thresholds=np.unique([*fixed, *([*HUNDREDTHS] * self.is_probability)]),
            objectives=(
                *(rule.objective for rule in rules),
                *(self.bound.objectives if self.bound else ()),
            ),
            bins=options.bins,
            logit_grid=LogitGrid.spanning(*span) if self.is_probability else None,
        )
        self.summary = engine.summarise(name, self.plan)
        self.outline = self.summary.outline
        self.auc = self.share_of_pairs(self.summary.wins)
        self.archive, self.clustered = engine.archive(name), engine.clustered(name)

    def as_given(self, scores: Scores) -> Scores:
        """From here to the user's units, or back."""
        return self.options.scales.turned(self.name, scores)

    def varied(self, **options: float | None) -> "Basis":
        """The same scores under another `confidence` or `inflation`, or without `drift`."""
        other = copy(self)
        other.options = replace(self.options, **options)  # type: ignore[arg-type]
        return other

    @property
    def is_hard(self) -> bool:
        """Whether the scores look like predicted classes: two whole numbers."""
        return len(self.outline) == 2 and all(float(end).is_integer() for end in self.span)

    @property
    def prevalence(self) -> float:
        if isinstance(self.options.prevalence, float):
            return self.options.prevalence
        return float(self.restated_masses[0] / self.restated_masses.sum())

    @property
    def restated_masses(self) -> Array:
        return self.masses * self.plan.scales

    def majority(self, yes: str, no: str) -> tuple[str, float]:
        """The commoner of the two classes, and the accuracy of always answering it."""
        return (yes, self.prevalence) if self.prevalence > 0.5 else (no, 1 - self.prevalence)

    @property
    def profit_rule(self) -> Rule:
        return Rule("profit", "profit", None, None, self.options.prevalence, self.options.values)

    def share_of_pairs(self, pairs: float) -> float:
        return float(np.clip(ratio(pairs, self.masses.prod()), 0, 1))

    @cached_property
    def sampling(self) -> Sampling:
        of_rows, rows = Sampling.of_rows(self.outline.amounts), self.clustered
        return of_rows if rows is None else rows.clusters.sampling(of_rows, rows.placements)

    @cached_property
    def cells(self) -> Cells:
        if self.clustered is None:
            return Cells.of(self.outline.amounts, self.sampling)
        cell_of_row = np.searchsorted(-self.outline.scores, -self.clustered.scores)
        return self.clustered.clusters.cells(cell_of_row, len(self.outline), self.sampling)

    @cached_property
    def matrices(self) -> Matrix:
        """The confusion matrix at each of the outline's thresholds."""
        return self.cells.matrices()

    def is_exact(self, thresholds: Array | float) -> Array:
        """Whether the outline has the counts at each threshold."""
        outline, cuts = self.outline, self.outline.cut(thresholds)
        single_below = np.append(outline.distinct, 1)[cuts] == 1
        on_a_score = outline.scores[cuts - 1] == thresholds
        return single_below | on_a_score | np.isin(thresholds, self.plan.thresholds)

    def cells_at(self, threshold: float) -> Cells:
        if self.is_exact(threshold):
            return self.cells.split(self.outline.cut(threshold))
        if self.clustered is None:
            return Cells.of(self.archive.split_at(threshold), self.sampling)
        unflagged = (self.clustered.scores < threshold) * 1
        return self.clustered.clusters.cells(unflagged, 2, self.sampling)

    @cached_property
    def coarse_ends(self) -> Array:
        bounds = np.multiply(self.options.fallout_range, self.masses[1])
        edges = np.searchsorted(self.matrices.fp, bounds * (1 - 1e-12)).clip(0, len(self.outline))
        return as_ends(len(self.outline), coarse_ends(self.outline, BOOTSTRAP_STEPS), edges)

    def curve_bootstrap(self) -> CurveBootstrap:
        """Not kept, since its replicates take tens of megabytes."""
        padded = np.concatenate([[0], self.coarse_ends, self.coarse_ends[-1:]])
        return CurveBootstrap(self.cells.merge(padded), self.options.seed, self.options.level)

    @property
    def delong_name(self) -> str:
        if self.clustered is not None:
            return "Obuchowski"
        return "weighted DeLong" if self.totals.is_weighted else "DeLong"

    def auc_estimate(self) -> Estimate:
        auc, drift = self._auc_of_these_rows(), self.options.drift
        return drift.of_auc(auc, self.options.level) if drift else auc

    def _auc_of_these_rows(self) -> Estimate:
        if not self.has_both_classes:
            return Estimate(None)
        if self.clustered is None:
            deviations = np.array([part.around(self.auc) for part in self.summary.placements])
            spread = delong.independent_spread(deviations, self.totals)
        else:
            spread = self.clustered.clusters.spread(self.clustered.placements - self.auc)
        as_proc = self.options.auc_interval is AucInterval.NORMAL
        cells, confidence = self.cells, self.options.level
        found = delong.auc_interval(self.auc, spread, cells, confidence, as_proc, self.delong_name)
        if self.options.auc_interval is not AucInterval.BOOTSTRAP or not found.se:
            return found
        bootstrap = self.curve_bootstrap()
        found = replace(bootstrap.on_logit_scale(self.auc, bootstrap.areas()), se=found.se)
        return delong.allowing_for_unseen(found, cells, confidence)

    @property
    def dice_band(self) -> float:
        reach = quantile(self.options.level, max(self.sampling.degrees, 1))
        return dice.band(self.sampling.sizes, 1 - two_sided_p(reach))

    def dice_test(self) -> dice.Test:
        test, drift = self._dice_test_of_these_rows(), self.options.drift
        if drift is None:
            return test
        p_value = drift.auc.widened_p(test.p_value, self.auc - 0.5, self.options.level)
        return test._replace(p_value=p_value)

    def _dice_test_of_these_rows(self) -> dice.Test:
        if self.clustered is None:
            return dice.independent_test(self.auc, self.summary, self.totals, self.options.seed)
        tally = self.archive.whole_tally()
        ranks = dice.pooled_ranks(tally)[tally.cut(self.clustered.scores) - 1]
        clusters = self.clustered.clusters
        return dice.clustered_test(self.auc, clusters, ranks, self.outline, self.options.seed)
