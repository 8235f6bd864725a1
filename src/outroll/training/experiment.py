"""Trains on each division's training rows, judges on the others, and sums it all up."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outroll.core.streams import Training
from outroll.decisions.rules import Rule
from outroll.engines.rows import Rows
from outroll.errors import Finding
from outroll.models.features import Floats, encode, encode_table, slot_ranges, slot_sizes
from outroll.models.novelty import Novelty
from outroll.models.reliance import reliance_on
from outroll.models.trained import Scorer
from outroll.results.judge import settle_threshold
from outroll.results.options import Options
from outroll.results.reliance import Reliance
from outroll.results.training_summary import (
    FoldResult,
    LeftOut,
    OddsRatio,
    TrainingSummary,
    Unfit,
    UsedColumn,
)
from outroll.tables.names import matching
from outroll.text import listed
from outroll.training import diagnosis, leaks
from outroll.training.columns import ColumnChoice, choose_features
from outroll.training.design.holdout import Division, HoldOut
from outroll.training.design.splits import Index, Mask, Split, validation_splits
from outroll.training.drivers import find_drivers
from outroll.training.effort import QUICK
from outroll.training.fitting import Recipe, quiet_and_repeatable
from outroll.training.importance import JudgedPart, permutation_importance
from outroll.training.learners.base import TrainingSet
from outroll.training.learners.catalogue import CHOSEN_PER_FOLD
from outroll.training.learners.ensemble.members import Ensemble
from outroll.training.learners.matrix import Logistic
from outroll.training.odds_ratios import odds_ratios
from outroll.training.profiling import Fitted, profile_of
from outroll.training.refit import refit
from outroll.training.selection import Selection, select
from outroll.training.validation import Validation, auc_of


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


@dataclass(frozen=True)
class Fit:
    """Everything that is learnt from one set of training rows."""

    columns: ColumnChoice
    selection: Selection
    splits: Sequence[Split]
    validation: str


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
        self._refits = refits and not self.is_folded
        fits = len(hold_out.divisions) + self.is_folded + self._refits
        self._report = lambda share: report(share / fits)

        first = hold_out.divisions[0]
        if self.is_folded:
            first = Division(hold_out.all_rows[0], hold_out.judged, hold_out.timeline)
        self._training = first.training
        self.final, values = self._fit(first)
        features = self.final.columns.features
        self._fitted = self._counted(
            self.final.selection.scorers[self.final.selection.chosen], first.training, values
        )
        self._odds_ratios = self._logistic_odds_ratios(values)
        self._leaks = leaks.leaky_features(
            features, values, first.training, Training.LEAK_SAMPLE.rng(recipe.seed)
        )
        if self.is_folded:
            self._trials = [self._try(part, *self._fit(part)) for part in hold_out.divisions]
        else:
            self._trials = [self._try(first, self.final, values)]
        choices = {trial.chosen for trial in self._trials}
        self.best = choices.pop() if choices == {self.final.selection.chosen} else CHOSEN_PER_FOLD

    def _fit(self, division: Division) -> tuple[Fit, Floats]:
        rows, recipe = division.training, self._recipe
        table, wanted = rows.as_table(), self._candidates
        columns = choose_features(
            table, rows.is_positive, wanted.columns, wanted.keep, wanted.categories, wanted.time
        )
        values = encode_table(columns.features, table)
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
        return Fit(columns, selection, splits, words), values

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

    def _auc_without(self, column: str) -> float:
        rows, final = self._training, self.final
        recipe = self._chosen_alone()
        is_needed = recipe.learners[final.selection.chosen].takes_frame
        used = tuple(f for f in final.columns.features if is_needed or f.column != column)
        values = encode_table(used, rows.as_table())
        if is_needed:  # A pipeline asks for the column by name, so it gets it shuffled.
            slots = slot_ranges(used)[[feature.column for feature in used].index(column)]
            order = Training.IMPORTANCE.rng(recipe.seed).permutation(len(rows))
            values[slots] = values[slots, order]
        training = TrainingSet(values, slot_sizes(used), rows.is_positive, rows.weights, used)
        if isinstance(recipe.learners[final.selection.chosen], Ensemble):
            recipe = replace(recipe, effort=QUICK)  # which is a hundredth off, and far from a leak
        [auc] = Validation(rows, training, final.splits, recipe, lambda _: None).aucs.values()
        return auc

    def _chosen_alone(self) -> Recipe:
        chosen = self.final.selection.chosen
        return replace(self._recipe, learners={chosen: self._recipe.learners[chosen]})

    def _logistic_odds_ratios(self, values: Floats) -> tuple[OddsRatio, ...]:
        rows, recipe, features = self._training, self._recipe, self.final.columns.features
        if Logistic.name not in recipe.learners:
            return ()
        training = TrainingSet(values, slot_sizes(features), rows.is_positive, rows.weights)
        with quiet_and_repeatable():
            return odds_ratios(features, training, rows.clusters, self._options.confidence)

    def _counted(self, scorer: Scorer, rows: Rows, values: Floats) -> Fitted:
        is_unjudged = self.is_folded or self._refits
        return Fitted.of(scorer, rows, values, self._options.prevalence, is_unjudged)

    def scorer_to_keep(self) -> Scorer:
        selection, fitted = self.final.selection, self._fitted
        scorer = selection.scorers[selection.chosen]
        if self._refits:
            declared = self._candidates.keep, self._candidates.categories
            wanted = scorer.features, *declared, self._chosen_alone()
            scorer, rows, values = refit(self._hold_out, *wanted, self._report)
            fitted = self._counted(scorer, rows, values)
        scores, prevalence = self.scored.scores[selection.chosen], self._options.prevalence
        return replace(scorer, profile=profile_of(fitted, self.scored, scores, prevalence))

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
        twins, twin_findings = diagnosis.summarise_twins(
            self._pooled([trial.is_twin for trial in self._trials]), scores, rows
        )
        parts = [
            JudgedPart(t.fit.selection.scorers[t.chosen], t.places, t.values) for t in self._trials
        ]
        folds = enumerate(self._trials if self.is_folded else (), 1)
        importance = permutation_importance(
            parts, rows, self._options.confidence, Training.IMPORTANCE.rng(recipe.seed)
        )
        features, judged = final.columns.features, self._hold_out.judged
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
            folds=tuple(_fold_result(n, trial, self._options, rows) for n, trial in folds),
            drivers=find_drivers(
                importance, features, self._training, judged, scores, self._options, positive
            ),
            odds_ratios=self._odds_ratios,
            members=final.selection.members,
            effort=recipe.effort.name,
            refitted=self._refits,
        )
        pairs = [(d.training.as_table(), d.judged.as_table()) for d in self._hold_out.divisions]
        held_out_auc = auc_of(scores, rows)
        assert held_out_auc is not None
        # A customer's code has a few rows a value.
        codes = final.columns.left_out_as(Unfit.TOO_MANY)
        result = final.selection.results[chosen]
        findings = [
            *self._leaks.values(),
            *leaks.dominant_feature(
                summary.importance, self._leaks, result.validation_auc, self._auc_without
            ),
            *twin_findings,
            *diagnosis.shared_ids([*self._ids, *codes], pairs, len(rows)),
            *diagnosis.overfitting_and_shift(result, held_out_auc, rows, final.selection.tuning),
            *final.columns.findings,
        ]
        if rows.table is not self._training.table:
            findings += self._trials[0].novelties
        if uncalibrated := [n for n in recipe.learners if recipe.calibrates(n) != recipe.calibrate]:
            message = f"Calibrated {listed(uncalibrated)}, which gives no probabilities of its own."
            findings.append(Finding("learner-calibrated", message))
        return summary, findings


def _fold_result(number: int, trial: _Trial, options: Options, judged: Rows) -> FoldResult:
    rows, name, scores = trial.division.judged, trial.chosen, trial.scores[trial.chosen]
    mass = len(judged) if judged.weights is None else float(judged.weights.sum())
    threshold = settle_threshold(trial.fit.selection.tuning, name, options, mass)
    cell = 2 * (scores < threshold) + ~rows.is_positive
    tp, fp, fn, tn = np.bincount(cell, rows.weights, 4).tolist()
    positives, auc = int(rows.is_positive.sum()), auc_of(scores, rows)
    return FoldResult(number, len(rows), positives, name, auc, threshold, tp, fp, fn, tn)
