"""Trains on each division's training rows, judges on the others, and sums it all up."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.judge import settle_threshold
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.reliance import Reliance
from outroll.evaluation.trained.summary import (
    DesignKind,
    Dominant,
    FoldResult,
    Importance,
    LeftOut,
    OddsRatio,
    TrainingSummary,
    Twins,
    Unfit,
    UsedColumn,
)
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.model.explain.reliance import reliance_on
from outroll.model.features import Feature, Floats, encode, encode_table, slot_ranges, slot_sizes
from outroll.model.novelty import Novelty
from outroll.model.trained import Scorer
from outroll.stats.streams import Training
from outroll.stats.thresholds.rules import Rule
from outroll.tables.names import matching
from outroll.training.design.holdout import Division, HoldOut
from outroll.training.design.identities import may_say_who
from outroll.training.diagnostics import diagnosis, repeats
from outroll.training.diagnostics.backtest import backtest
from outroll.training.diagnostics.drivers import find_drivers
from outroll.training.diagnostics.importance import JudgedPart, permutation_importance
from outroll.training.diagnostics.odds_ratios import odds_ratios
from outroll.training.effort import QUICK
from outroll.training.features import leaks
from outroll.training.features.columns import ColumnChoice, choose_features
from outroll.training.fitting import Recipe, quiet_and_repeatable
from outroll.training.learners.base import TrainingSet
from outroll.training.learners.catalogue import CHOSEN_PER_FOLD
from outroll.training.learners.ensemble.members import Ensemble
from outroll.training.learners.matrix import Logistic
from outroll.training.profiling import Fitted, profile_of
from outroll.training.refit import Refitted, refit
from outroll.training.selection import Selection, select
from outroll.training.splits import Index, Mask, Split, validation_splits
from outroll.training.validation import auc_of


@dataclass(frozen=True)
class Candidates:
    """The columns that may become features, and those that the user's options rule out."""

    columns: Sequence[str]
    keep: Collection[str]
    left_out: Sequence[LeftOut]
    ids: Sequence[str]  # those among `left_out` that name a row or a customer
    categories: Collection[str] = ()  # declared to be such, whatever they hold
    id: str | None = None  # the column that was asked to name the page's example rows
    time: str | None = None  # the column that says when a row happened, if it is among `columns`
    are_independent: bool = False  # the user has said so of the rows
    keeps_leaks: bool = False  # whether `keep` names them or not


@dataclass(frozen=True)
class Fit:
    """Everything that is learnt from one set of training rows."""

    columns: ColumnChoice
    selection: Selection
    splits: Sequence[Split]
    validation: str
    leaks: dict[str, Message]  # the evidence against each, whether it was left out or kept


@dataclass(frozen=True)
class _Trial:
    fit: Fit
    division: Division
    places: Index  # of its judged rows among all judged rows
    values: Floats
    scores: dict[str, Floats]
    is_twin: Mask
    novelties: list[Finding]

    @property
    def chosen(self) -> str:
        return self.fit.selection.chosen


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
        self._fitted = self._counted(
            self.final.selection.scorers[self.final.selection.chosen], first.training, values
        )
        self._odds_ratios = self._logistic_odds_ratios(values)
        if self.is_folded:
            self._trials = [self._try(part, *self._fit(part)) for part in hold_out.divisions]
        else:
            self._trials = [self._try(first, self.final, values)]
        choices = {trial.chosen for trial in self._trials}
        self.best = choices.pop() if choices == {self.final.selection.chosen} else CHOSEN_PER_FOLD

    def _fit(self, division: Division) -> tuple[Fit, Floats]:
        rows, recipe = division.training, self._recipe
        columns, values, leaky = self._columns(rows)
        if not self.is_folded:
            # A test file that cannot be read should say so before the slow part, not after.
            encode_table(columns.features, division.judged.as_table().take(slice(1)))
        # A threshold or calibration must come from fits about as large as the final one.
        has_rule = isinstance(self._options.threshold, Rule)
        may_sample = not has_rule and not any(map(recipe.calibrates, recipe.learners))
        splits, words = validation_splits(
            rows,
            division.timeline,
            may_sample,
            Training.VALIDATION.rng(recipe.seed),
            recipe.effort.folds,
        )
        bare = replace(rows, groups=None)
        selection = select(bare, tuple(columns.features), values, splits, recipe, self._report)
        return Fit(columns, selection, splits, words, leaky), values

    def _columns(self, rows: Rows) -> tuple[ColumnChoice, Floats, dict[str, Message]]:
        """What is learnt from these rows, its slots, and the evidence of any leaks."""
        table, wanted = rows.as_table(), self._candidates
        declared = wanted.keep, wanted.categories, wanted.time
        columns = choose_features(table, rows.is_positive, wanted.columns, *declared)
        values, rng = (
            encode_table(columns.features, table),
            Training.LEAK_SAMPLE.rng(self._recipe.seed),
        )
        leaky = leaks.leaky_features(columns.features, values, rows, rng)
        out = [name for name in leaky if not wanted.keeps_leaks and name not in wanted.keep]
        if not out:
            return columns, values, leaky
        if len(out) == len(columns.features):
            raise InputError("only-leaks", columns=out, evidence=leaky[out[0]])
        values = self._without(out, columns.features, values)[1]
        # Chosen anew, so that no finding speaks of a column that is gone.
        rest = [name for name in wanted.columns if name not in out]
        columns = choose_features(table, rows.is_positive, rest, *declared)
        columns.left_out += [LeftOut(name, Unfit.A_LEAK) for name in out]
        return columns, values, leaky

    def _without(
        self, columns: Collection[str], features: Sequence[Feature], values: Floats
    ) -> tuple[tuple[Feature, ...], Floats]:
        is_used = np.ones(len(values), bool)
        for feature, slots in zip(features, slot_ranges(features), strict=True):
            if feature.column in columns:
                is_used[slots] = False
                for learner in self._recipe.learners.values():
                    learner.blank(feature, values[slots])
        return tuple(one for one in features if one.column not in columns), values[is_used]

    def _try(self, division: Division, fit: Fit, training_values: Floats) -> _Trial:
        features, table = fit.columns.features, division.judged.as_table()
        novelty = Novelty(features, is_discreet=True)
        values = encode(features, novelty.read(table), len(table))
        return _Trial(
            fit,
            division,
            np.searchsorted(self._hold_out.judged.places, division.judged.places),
            values,
            {name: scorer.probabilities(values) for name, scorer in fit.selection.scorers.items()},
            diagnosis.have_twins(values, training_values),
            novelty.findings(),
        )

    def _dominant(self, importance: Sequence[Importance]) -> tuple[Dominant | None, list[Finding]]:
        final, chosen = self.final, self.final.selection.chosen
        if (column := leaks.suspect(importance, final.leaks)) is None:
            return None, []
        without = self._select_without(column, self._training, final)
        aucs = (one.results[chosen].validation_auc for one in (final.selection, without))
        if (finding := leaks.dominant_feature(column, *aucs)) is None:
            return None, []
        scores = []
        for trial in self._trials:
            if self.is_folded:
                without = self._select_without(column, trial.division.training, trial.fit)
            scorer = without.scorers[trial.chosen]
            values = encode_table(scorer.features, trial.division.judged.as_table())
            scores.append(scorer.probabilities(values))
        auc = auc_of(self._pooled(scores), self.scored)
        assert auc is not None
        return Dominant(column, auc), [finding]

    def _select_without(self, column: str, rows: Rows, fit: Fit) -> Selection:
        features, recipe = fit.columns.features, self._alone(fit.selection.chosen)
        if isinstance(recipe.learners[fit.selection.chosen], Ensemble):
            recipe = replace(recipe, effort=QUICK)  # which is a hundredth off, and far from a leak
        rest = self._without([column], features, encode_table(features, rows.as_table()))
        return select(replace(rows, groups=None), *rest, fit.splits, recipe, lambda _: None)

    def _alone(self, learner: str) -> Recipe:
        return replace(self._recipe, learners={learner: self._recipe.learners[learner]})

    def _repeats(self, twins: Twins) -> Iterable[Finding]:
        if self._candidates.are_independent or self._judges_later_rows():
            return ()
        parts = [
            repeats.Part(t.division, tuple(t.fit.columns.features), t.places, t.chosen)
            for t in self._trials
        ]
        # A customer's code has a few rows a value.
        codes = [*self._ids, *self.final.columns.left_out_as(Unfit.TOO_MANY)]
        wanted, table = self._candidates, self._training.as_table()
        names = (*wanted.columns, *(one.column for one in wanted.left_out))
        traits = (*wanted.keep, *wanted.categories)
        ids = [n for n in names if n not in traits and may_say_who(table, n, n in codes)]
        has_twins = twins.share >= repeats.LEAST_SHARE
        return repeats.flattering_repeats(
            parts, ids, has_twins, self.scored, self.best, self._recipe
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
        training = TrainingSet(values, slot_sizes(features), rows.is_positive, rows.weights)
        with quiet_and_repeatable():
            return odds_ratios(features, training, rows.clusters, self._options.confidence)

    def _counted(self, scorer: Scorer, rows: Rows, values: Floats) -> Fitted:
        return Fitted.of(scorer, rows, values, self._options.prevalence, self.is_folded)

    @cached_property
    def refitted(self) -> Refitted | None:
        if not self._refits:
            return None
        wanted, recipe = self._candidates, self._alone(self.final.selection.chosen)
        declared = self.final.columns.features, wanted.keep, wanted.categories
        return refit(self._hold_out, *declared, recipe, self._options, self._report)

    def scorer_to_keep(self) -> Scorer:
        if self.refitted is not None:
            return self.refitted.scorer
        selection, prevalence = self.final.selection, self._options.prevalence
        scores = self.scored.scores[selection.chosen]
        profile = profile_of(self._fitted, self.scored, scores, prevalence)
        return replace(selection.scorers[selection.chosen], profile=profile)

    def reliance_on(self, column: str, threshold: float) -> Reliance:
        parts = [(t.fit.selection.scorers[t.chosen], t.values) for t in self._trials]
        return reliance_on(column, self.best, parts, threshold)

    def _pooled(self, by_trial: list[np.ndarray]) -> np.ndarray:
        joined = np.concatenate(by_trial)
        pooled = np.empty_like(joined)
        pooled[np.concatenate([trial.places for trial in self._trials])] = joined
        return pooled

    @cached_property
    def _ids(self) -> list[str]:
        """The judged table's ID columns."""
        named = *self._candidates.ids, *self.final.columns.left_out_as(Unfit.AN_ID)
        return [name for name in named if matching(name, self._hold_out.judged.as_table().columns)]

    @cached_property
    def scored(self) -> Rows:
        """The judged rows, each scored by fits that never saw it."""
        trials = self._trials
        scores = {n: self._pooled([t.scores[n] for t in trials]) for n in self._recipe.learners}
        if self.best == CHOSEN_PER_FOLD:
            scores[self.best] = self._pooled([t.scores[t.chosen] for t in trials])
        id_column = self._candidates.id if self._candidates.id in self._ids else None
        return replace(self._hold_out.judged, scores=scores, id_column=id_column)

    def conclude(self, positive: str) -> tuple[TrainingSummary, list[Finding]]:
        recipe, final, rows = self._recipe, self.final, self.scored
        chosen, scores = final.selection.chosen, rows.scores[self.best]
        is_twin = self._pooled([trial.is_twin for trial in self._trials])
        twins = Twins(float(is_twin.mean()), auc_of(scores, rows, ~is_twin))
        parts = [
            JudgedPart(t.fit.selection.scorers[t.chosen], t.places, t.values) for t in self._trials
        ]
        folds = enumerate(self._trials if self.is_folded else (), 1)
        importance = permutation_importance(
            parts, rows, self._options.confidence, Training.IMPORTANCE.rng(recipe.seed)
        )
        dominant, leaning = self._dominant(importance)
        features, judged = final.columns.features, self._hold_out.judged
        periods = backtest(
            self._hold_out, rows, self.best, self.refitted, importance, self._options
        )
        summary = TrainingSummary(
            split=self._hold_out.words,
            design=self._hold_out.design,
            rows=len(self._training),
            positives=int(self._training.is_positive.sum()),
            validation=final.validation,
            chosen=chosen,
            learners=tuple(final.selection.results.values()),
            normalize=recipe.normalize,
            calibrated=recipe.calibrates(chosen) or isinstance(recipe.learners[chosen], Ensemble),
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
            drifts=periods.drifts,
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


def _fold_result(number: int, trial: _Trial, options: Options, judged: Rows) -> FoldResult:
    rows, name, scores = trial.division.judged, trial.chosen, trial.scores[trial.chosen]
    mass = len(judged) if judged.weights is None else float(judged.weights.sum())
    threshold = settle_threshold(trial.fit.selection.tuning, name, options, mass)
    cell = 2 * (scores < threshold) + ~rows.is_positive
    tp, fp, fn, tn = np.bincount(cell, rows.weights, 4).tolist()
    positives, auc = int(rows.is_positive.sum()), auc_of(scores, rows)
    return FoldResult(number, len(rows), positives, name, auc, threshold, tp, fp, fn, tn)
