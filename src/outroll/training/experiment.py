"""Trains on each division's training rows, judges on the others, and sums it all up."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.comparisons.against_rule import Applied
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.reliance import Reliance
from outroll.evaluation.trained.summary import (
    DesignKind,
    FoldResult,
    OddsRatio,
    TrainingSummary,
    Twins,
    Unfit,
    UsedColumn,
)
from outroll.messages.errors import Finding
from outroll.model.encoding import encode
from outroll.model.explain.reliance import reliance_on
from outroll.model.features import Floats
from outroll.model.novelty import Novelty
from outroll.model.trained import Scorer
from outroll.stats.streams import Training
from outroll.tables.names import matching
from outroll.training.companion import companion_of
from outroll.training.design.holdout import Division, HoldOut
from outroll.training.design.identities import may_say_who
from outroll.training.diagnostics import diagnosis, repeats
from outroll.training.diagnostics.backtest import backtest
from outroll.training.diagnostics.dominance import dominant_column
from outroll.training.diagnostics.drivers import find_drivers
from outroll.training.diagnostics.importance import permutation_importance
from outroll.training.diagnostics.learning_curve import learning_curve
from outroll.training.diagnostics.odds_ratios import odds_ratios
from outroll.training.diagnostics.rule_of_thumb import judged_rule, pooled_rule
from outroll.training.features import leaks
from outroll.training.features.columns import Candidates
from outroll.training.features.texts import as_scored
from outroll.training.fitting.recipe import Recipe, quiet_and_repeatable
from outroll.training.fitting.validation import auc_of
from outroll.training.learners.base import TrainingSet
from outroll.training.learners.catalogue import CHOSEN_PER_FOLD
from outroll.training.learners.ensemble.members import Ensemble
from outroll.training.learners.matrix import Logistic
from outroll.training.profiling import FittedRows, profile_of
from outroll.training.refit import Refitted, refit, threshold_for_rows
from outroll.training.trial import Fit, Trial, fit_division, pooled


class Experiment:
    """With one division, its fit is the `final` one. With folds, all rows are fitted once more."""

    def __init__(
        self,
        hold_out: HoldOut,
        candidates: Candidates,
        recipe: Recipe,
        options: Options,
        report: Callable[[float], None],
        refits: bool,
    ) -> None:
        self._hold_out, self._candidates = hold_out, candidates
        self._recipe, self._options = recipe, options
        self.is_folded = len(hold_out.divisions) > 1
        self._refits = hold_out.timeline is not None or (refits and not self.is_folded)
        fits = len(hold_out.divisions) + self.is_folded + self._refits
        self._report = lambda share: report(share / fits)

        first = hold_out.divisions[0]
        if self.is_folded:
            first = Division(hold_out.all_rows[0], hold_out.judged, hold_out.timeline)
        self._training = first.training
        self.final, values = self._fit(first)
        self._counts = FittedRows.of(
            self.final.scorer, first.training, values, options.prevalence, self.is_folded
        )
        self._odds_ratios = self._logistic_odds_ratios(values)
        if self.is_folded:
            self._trials = [self._try(part, *self._fit(part)) for part in hold_out.divisions]
        else:
            self._trials = [self._try(first, self.final, values)]
        choices = {trial.fit.chosen for trial in self._trials}
        self.best = choices.pop() if choices == {self.final.chosen} else CHOSEN_PER_FOLD

    def _fit(self, division: Division) -> tuple[Fit, Floats]:
        return fit_division(division, self._candidates, self._recipe, self._options, self._report)

    def _try(self, division: Division, fit: Fit, training_values: Floats) -> Trial:
        features, table = fit.columns.features, division.judged.as_table()
        novelty = Novelty(features, is_discreet=True)
        values = encode(features, novelty.read(table), len(table))
        mass = self._hold_out.judged.mass
        return Trial(
            fit,
            division,
            np.searchsorted(self._hold_out.judged.places, division.judged.places),
            values,
            {name: scorer.probabilities(values) for name, scorer in fit.selection.scorers.items()},
            diagnosis.have_twins(values, as_scored(features, training_values)),
            novelty.findings(),
            judged_rule(features, division, (training_values, values), mass, self._options),
        )

    def _repeats(self, twins: Twins) -> Iterable[Finding]:
        if self._candidates.are_independent or self._judges_later_rows():
            return ()
        # A customer's code has a few rows a value.
        codes = [*self._ids, *self.final.columns.left_out_as(Unfit.TOO_MANY)]
        wanted, table = self._candidates, self._training.as_table()
        names = (*wanted.columns, *(one.column for one in wanted.left_out))
        traits = (*wanted.keep, *wanted.categories)
        ids = [n for n in names if n not in traits and may_say_who(table, n, n in codes)]
        has_twins = twins.share >= repeats.LEAST_SHARE
        return repeats.flattering_repeats(
            self._trials, ids, has_twins, self.scored, self.best, self._recipe
        )

    def _judges_later_rows(self) -> bool:
        """Whether it is a panel, whose model may well know the customers that it will meet."""
        training, judged = self._training, self._hold_out.judged
        if training.table is judged.table:
            return self._hold_out.design.kind is DesignKind.PANEL
        sides, time = (training.as_table(), judged.as_table()), self._candidates.time
        dates = [f.column for f in self.final.columns.features if f.kind == "date"]
        dates += [time] if time and matching(time, sides[1].columns) else []
        return any(diagnosis.are_later(column, *sides) for column in dates)

    def _logistic_odds_ratios(self, values: Floats) -> tuple[OddsRatio, ...]:
        rows, recipe, features = self._training, self._recipe, self.final.columns.features
        if Logistic.name not in recipe.learners:
            return ()
        training = TrainingSet.of(features, values, rows)
        with quiet_and_repeatable():
            return odds_ratios(features, training, rows.clusters, self._options.confidence)

    @cached_property
    def refitted(self) -> Refitted | None:
        if not self._refits:
            return None
        wanted, recipe = self._candidates, self._recipe.alone(self.final.chosen)
        declared = self.final.columns.features, wanted.keep, wanted.categories
        return refit(self._hold_out, *declared, recipe, self._options, self._report)

    @property
    def tuning(self) -> Rows | None:
        """The rows that a rule is settled on, unless those are the judged ones."""
        return None if self.is_folded else self.final.selection.tuning

    def options_to_judge(self, options: Options) -> Options:
        return options

    def scorer_to_keep(self) -> Scorer:
        if self.refitted is not None:
            return self.refitted.scorer
        scores = self.scored.scores[self.final.chosen]
        profile = profile_of(self._counts, self.scored, scores, self._options.prevalence)
        return replace(self.final.scorer, profile=profile)

    def with_companion(self, kept: Scorer, threshold: float) -> Scorer:
        fits = self.final, self.refitted, self._trials
        companion = companion_of(kept, threshold, *fits, self._hold_out, self._options)
        return replace(kept, companion=companion)

    @cached_property
    def rule(self) -> Applied:
        """With folds, each has a rule of its own. The commonest one is named."""
        return pooled_rule([one.places for one in self._trials], [one.rule for one in self._trials])

    def reliance_on(self, column: str, threshold: float) -> Reliance:
        parts = [(t.fit.scorer, t.values) for t in self._trials]
        return reliance_on(column, self.best, parts, threshold)

    @cached_property
    def _ids(self) -> list[str]:
        """The judged table's ID columns."""
        named = *self._candidates.ids, *self.final.columns.left_out_as(Unfit.AN_ID)
        return [name for name in named if matching(name, self._hold_out.judged.as_table().columns)]

    @cached_property
    def scored(self) -> Rows:
        """The judged rows, each scored by fits that never saw it."""
        trials = self._trials
        scores = {n: pooled(trials, [t.scores[n] for t in trials]) for n in self._recipe.learners}
        if self.best == CHOSEN_PER_FOLD:
            scores[self.best] = pooled(trials, [t.scores[t.fit.chosen] for t in trials])
        id_column = self._candidates.id if self._candidates.id in self._ids else None
        return replace(self._hold_out.judged, scores=scores, id_column=id_column)

    def conclude(self, positive: str) -> tuple[TrainingSummary, list[Finding]]:
        recipe, final, rows, trials = self._recipe, self.final, self.scored, self._trials
        chosen, scores = final.chosen, rows.scores[self.best]
        is_twin = pooled(trials, [trial.is_twin for trial in trials])
        twins = Twins(float(is_twin.mean()), auc_of(scores, rows, ~is_twin))
        folds = enumerate(self._trials if self.is_folded else (), 1)
        rng = Training.IMPORTANCE.rng(recipe.seed)
        importance = permutation_importance(trials, rows, self._options.confidence, rng)
        dominant, leaning = dominant_column(importance, final, self._training, trials, rows, recipe)
        features, judged = final.columns.features, self._hold_out.judged
        periods = backtest(
            self._hold_out,
            rows,
            self.best,
            self.refitted,
            importance,
            self.rule.column,
            self._options,
        )
        curve, more_rows = learning_curve(trials, rows, self._options)
        summary = TrainingSummary(
            split=self._hold_out.words,
            design=self._hold_out.design,
            rows=len(self._training),
            positives=int(self._training.is_positive.sum()),
            validation=final.validation,
            chosen=chosen,
            learners=tuple(final.selection.results.values()),
            normalize=recipe.normalize,
            calibrated=recipe.calibrates(chosen) or chosen == Ensemble.name,
            features=tuple(UsedColumn(f.column, f.kind) for f in features),
            left_out=(*final.columns.left_out, *self._candidates.left_out),
            importance=importance,
            twins=twins,
            dominant=dominant,
            folds=tuple(_fold_result(n, trial, self._options, rows) for n, trial in folds),
            drivers=find_drivers(
                importance, features, self._training, judged, scores, self._options, positive
            ),
            odds_ratios=self._odds_ratios,
            members=final.selection.members,
            effort=recipe.effort.name,
            refitted=self._refits,
            backtest=periods.periods,
            learning_curve=curve,
            more_rows=more_rows,
            _drifts=periods.drifts,
        )
        held_out_auc = auc_of(scores, rows)
        assert held_out_auc is not None
        result = final.selection.results[chosen]
        findings = [
            *self._repeats(twins),
            *leaks.leak_findings(final.leaks, final.columns.left_out_as(Unfit.A_LEAK)),
            *leaning,
            *diagnosis.overfitting_and_shift(result, held_out_auc, rows, final.selection.tuning),
            *final.columns.findings,
        ]
        if rows.table is not self._training.table:
            findings += self._trials[0].novelties
        if uncalibrated := [n for n in recipe.learners if recipe.calibrates(n) != recipe.calibrate]:
            findings.append(Finding("learner-calibrated", names=uncalibrated))
        return summary, findings


def _fold_result(number: int, trial: Trial, options: Options, judged: Rows) -> FoldResult:
    rows, name = trial.division.judged, trial.fit.chosen
    scores = trial.scores[name]
    threshold = threshold_for_rows(trial.fit.selection, judged, options)
    cell = 2 * (scores < threshold) + ~rows.is_positive
    tp, fp, fn, tn = np.bincount(cell, rows.weights, 4).tolist()
    positives, auc = int(rows.is_positive.sum()), auc_of(scores, rows)
    return FoldResult(number, len(rows), positives, name, auc, threshold, tp, fp, fn, tn)
