"""One model's scores after the fold: the common ground of all its figures."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from outroll.core.fold import Plan
from outroll.core.metrics import Matrix, ratio
from outroll.core.outline import as_ends, coarse_ends
from outroll.core.probability_sums import LogitGrid
from outroll.core.tally import Array, mass, row_amounts, running
from outroll.decisions.rules import Rule
from outroll.engines.base import Engine
from outroll.engines.memory import MemoryEngine
from outroll.inference import delong, dice
from outroll.inference.bootstrap import CurveBootstrap
from outroll.inference.cells import Cells
from outroll.inference.clusters import Clusters
from outroll.inference.estimate import Estimate
from outroll.results.options import Options

BOOTSTRAP_STEPS = 128
HUNDREDTHS = np.arange(101) / 100


class Basis:
    def __init__(
        self, engine: Engine, name: str, options: Options, threshold: float | Rule, span: Array
    ) -> None:
        """`span` is the lowest and highest score; for a group, those of all the groups."""
        self.engine, self.name, self.options = engine, name, options
        self.totals = engine.census.totals
        self.masses = mass(self.totals).astype(np.float64)
        self.has_both_classes = bool(self.masses.all())
        self.is_probability = is_probability(span)
        rules = [threshold] if isinstance(threshold, Rule) else []
        fixed = [] if isinstance(threshold, Rule) else [threshold]
        if options.values is not None:
            rules.append(self.profit_rule)
        bin_edges = np.arange(options.bins) / options.bins
        self.plan = Plan(
            totals=self.totals,
            prevalence=options.prevalence,
            fallout_range=options.fallout_range,
            thresholds=np.unique([*fixed, *([*HUNDREDTHS, *bin_edges] * self.is_probability)]),
            objectives=tuple(rule.objective for rule in rules),
            bins=options.bins,
            logit_grid=LogitGrid.spanning(*span) if self.is_probability else None,
        )
        self.summary = engine.summarise(name, self.plan)
        self.outline = self.summary.outline
        self.auc = self.share_of_pairs(self.summary.wins)

        self.clusters = None
        if isinstance(engine, MemoryEngine) and (rows := engine.rows).clusters is not None:
            amounts = row_amounts(len(rows), rows.weights, rows.counts)
            codes, count = rows.clusters.astype(np.intp), engine.cluster_count
            self.clusters = Clusters(codes, count, rows.is_positive.copy(), amounts)
            self._row_scores = rows.scores[name].astype(np.float64)

    @property
    def prevalence(self) -> float:
        return self.options.prevalence or float(self.masses[0] / self.masses.sum())

    @property
    def profit_rule(self) -> Rule:
        return Rule("profit", "profit", None, None, self.options.prevalence, self.options.values)

    def share_of_pairs(self, pairs: float) -> float:
        return float(np.clip(ratio(pairs, self.masses.prod()), 0, 1))

    @cached_property
    def cells(self) -> Cells:
        if self.clusters is None:
            return Cells.of(self.outline.amounts)
        cell_of_row = np.searchsorted(-self.outline.scores, -self._row_scores)
        return self.clusters.cells(cell_of_row, len(self.outline))

    @cached_property
    def matrices(self) -> Matrix:
        """The confusion matrix at each of the outline's thresholds."""
        return Matrix.along(running(self.cells.mass))

    def is_exact(self, thresholds: Array | float) -> Array:
        """Whether the outline has the counts at each threshold."""
        outline, cuts = self.outline, self.outline.cut(thresholds)
        single_below = np.append(outline.distinct, 1)[cuts] == 1
        on_a_score = outline.scores[cuts - 1] == thresholds
        return single_below | on_a_score | np.isin(thresholds, self.plan.thresholds)

    def cells_at(self, threshold: float) -> Cells:
        if self.is_exact(threshold):
            return self.cells.split(self.outline.cut(threshold))
        if self.clusters is None:
            return Cells.of(self.engine.split_at(self.name, threshold))
        return self.clusters.cells(~self.row_flags(threshold) * 1, 2)

    @cached_property
    def coarse_ends(self) -> Array:
        bounds = np.multiply(self.options.fallout_range, self.masses[1])
        edges = np.searchsorted(self.matrices.fp, bounds * (1 - 1e-12)).clip(0, len(self.outline))
        return as_ends(len(self.outline), coarse_ends(self.outline, BOOTSTRAP_STEPS), edges)

    def curve_bootstrap(self) -> CurveBootstrap:
        """Not kept, since its replicates take tens of megabytes."""
        padded = np.concatenate([[0], self.coarse_ends, self.coarse_ends[-1:]])
        return CurveBootstrap(self.cells.merge(padded), self.options.seed, self.options.confidence)

    def row_flags(self, threshold: float) -> Array:
        """Which rows are flagged; for clustered rows only, like `row_placements`."""
        return self._row_scores >= threshold

    @cached_property
    def row_placements(self) -> Array:
        """Each row's placement less the AUC."""
        assert isinstance(self.engine, MemoryEngine)
        return self.engine.placements(self.name) - self.auc

    @property
    def delong_name(self) -> str:
        if self.clusters is not None:
            return "Obuchowski"
        return "DeLong" if len(self.totals) == 1 else "weighted DeLong"

    def auc_estimate(self, confidence: float) -> Estimate:
        if not self.has_both_classes:
            return Estimate(None)
        if self.clusters is None:
            deviations = np.array([part.around(self.auc) for part in self.summary.placements])
            spread = delong.independent_spread(deviations, self.totals)
        else:
            spread = self.clusters.spread(self.row_placements)
        plain = self.options.auc_interval == "normal"
        sizes = self.cells.class_sizes
        found = delong.auc_interval(self.auc, spread, sizes, confidence, plain, self.delong_name)
        if self.options.auc_interval != "bootstrap" or not found.se:
            return found
        bootstrap = replace(self.curve_bootstrap(), confidence=confidence)
        return replace(bootstrap.around(self.auc, bootstrap.areas()), se=found.se)

    def dice_test(self) -> dice.Test:
        if self.clusters is None:
            return dice.independent_test(self.auc, self.summary, self.totals, self.options.seed)
        tally = self.engine.whole_tally(self.name)
        ranks = dice.pooled_ranks(tally)[tally.cut(self._row_scores) - 1]
        return dice.clustered_test(self.auc, self.clusters, ranks, self.outline, self.options.seed)


def is_probability(span: Array) -> bool:
    return bool(span[0] >= 0 and span[1] <= 1)
