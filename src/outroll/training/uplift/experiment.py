"""Learns the uplift on each division's training rows, and then once more on all rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.judge import settle_threshold
from outroll.evaluation.settings.options import Options
from outroll.evaluation.trained.reliance import Reliance
from outroll.evaluation.trained.summary import TrainingSummary, Twins, Unfit, UsedColumn
from outroll.messages.errors import Finding, InputError
from outroll.model.encoding import encode_table
from outroll.model.explain.reliance import reliance_on
from outroll.model.features import Floats
from outroll.model.trained import Scorer
from outroll.stats.tally.arms import TREATMENT
from outroll.training.design.holdout import HoldOut
from outroll.training.diagnostics.diagnosis import have_twins
from outroll.training.diagnostics.rule_of_thumb import judged_rule, pooled_rule
from outroll.training.features import leaks
from outroll.training.features.columns import Candidates
from outroll.training.features.texts import as_scored, encode_rows
from outroll.training.fitting.recipe import Recipe
from outroll.training.profiling import FittedRows, profile_of
from outroll.training.refit import Refitted
from outroll.training.splits import joined, units_per_class
from outroll.training.trial import columns_for
from outroll.training.uplift.fairness import unfair_columns
from outroll.training.uplift.fitting import fit_uplift

NAME = "uplift"
# Of each class in each arm of the training rows.
_FEWEST = 10


class UpliftExperiment:
    """An uplift is faint, so the model to keep always learns from the held-out rows too."""

    best = NAME
    tuning = None

    def __init__(
        self,
        hold_out: HoldOut,
        candidates: Candidates,
        recipe: Recipe,
        options: Options,
        report: Callable[[float], None],
        column: str,
    ) -> None:
        self._hold_out, self._candidates, self._recipe = hold_out, candidates, recipe
        self._column, divisions = column, hold_out.divisions
        self._report = lambda share: report(share / (len(divisions) + 1))
        self._options = options
        self._parts: list[tuple[Scorer, Floats]] = []
        places, rules, above, twins = [], [], [], []
        for division in divisions:
            self._check_arms(division.training)
            self._columns, values, self._leaks = columns_for(division, candidates, recipe)
            features = self._columns.features
            unseen = encode_table(features, division.judged.as_table())
            self._fit = fit_uplift(division.training, features, values, recipe, self._report)
            self._parts.append((self._fit.scorer, unseen))
            places.append(np.searchsorted(hold_out.judged.places, division.judged.places))
            mass = hold_out.judged.mass
            rules.append(judged_rule(features, division, (values, unseen), mass, options))
            above.append(self._fit.scorer.probabilities(unseen) - self._fit.average)
            twins.append(have_twins(unseen, as_scored(features, values)))
        self.rule, self._twins = pooled_rule(places, rules), float(np.concatenate(twins).mean())
        # Folds share one average effect: each one's own is low just where its rows' is high.
        scores = self._fit.average + np.concatenate(above)[np.argsort(np.concatenate(places))]
        if len(divisions) == 1:
            scores = self._fit.scorer.probabilities(unseen)
        self.scored = replace(hold_out.judged, scores={NAME: scores})
        self.refitted = self._refit()

    def options_to_judge(self, options: Options) -> Options:
        """The money or the average effect sets the threshold, and no outcome has a say."""
        is_free = options.threshold is None or getattr(options.threshold, "kind", "") == "profit"
        if len(self._hold_out.divisions) > 1 and self._hold_out.timeline is None:
            options = replace(options, inflation=FOR_NOISE)
        if not is_free:
            return options
        own = self._threshold(self._hold_out.divisions[-1].training, self._fit.average)
        return replace(options, threshold=None, own_thresholds={NAME: own})

    def scorer_to_keep(self) -> Scorer:
        return self.refitted.scorer

    def reliance_on(self, column: str, threshold: float) -> Reliance:
        return reliance_on(column, NAME, self._parts, threshold)

    def conclude(self, positive: str) -> tuple[TrainingSummary, list[Finding]]:
        columns, hold_out, recipe = self._columns, self._hold_out, self._recipe
        training = hold_out.divisions[-1].training
        summary = TrainingSummary(
            split=hold_out.words,
            design=hold_out.design,
            rows=len(training),
            positives=int(training.is_positive.sum()),
            validation=self._fit.validation,
            chosen=NAME,
            learners=(),
            normalize=recipe.normalize,
            calibrated=True,
            features=tuple(UsedColumn(one.column, one.kind) for one in columns.features),
            left_out=(*columns.left_out, *self._candidates.left_out),
            importance=(),
            twins=Twins(self._twins, None),
            dominant=None,
            effort=recipe.effort.name,
            refitted=True,
            ways=self._fit.ways,
        )
        telling = [*self._candidates.columns]
        if hold_out.timeline is not None and hold_out.timeline.column not in telling:
            telling.append(hold_out.timeline.column)
        unfair = (
            found
            for rows in hold_out.all_rows
            for found in unfair_columns(rows, telling, self._column, [NAME], recipe.seed)
        )
        findings = [*dict.fromkeys(unfair), *columns.findings]
        findings += leaks.leak_findings(self._leaks, columns.left_out_as(Unfit.A_LEAK))
        return summary, findings

    def _check_arms(self, rows: Rows) -> None:
        for arm in True, False:
            own = rows.take((rows.quantities[TREATMENT] > 0) == arm)
            if not len(own):
                raise InputError("no-arms.one", column=self._column, is_treated=not arm)
            if (fewest := min(units_per_class(own))) < _FEWEST:
                raise InputError("small-arm", is_treated=arm, count=fewest, needed=_FEWEST)

    def _refit(self) -> Refitted:
        tables, features, options = self._hold_out.all_rows, self._columns.features, self._options
        values = np.hstack([encode_rows(features, rows) for rows in tables])
        rows = joined(tables)
        fit = fit_uplift(rows, features, values, self._recipe, self._report)
        own = replace(rows, scores={NAME: fit.scorer.probabilities(values)})
        threshold = self._threshold(rows, fit.average)
        if isinstance(options.threshold, float) or options.limited:
            threshold = settle_threshold(own, NAME, options, self.scored.mass)
        fitted = FittedRows.of(fit.scorer, rows, values, None, is_unjudged=False)
        scorer = replace(fit.scorer, profile=profile_of(fitted, own, own.scores[NAME], None))
        return Refitted(scorer, threshold, own, np.nan)

    def _threshold(self, rows: Rows, average: float) -> float:
        """The uplift from which a usual row's contact pays, or else the average effect."""
        if (stated := self._options.cell_values) is None:
            return average
        if not stated.by_row:
            hit, miss = stated.tp.constant, stated.fp.constant
            return -miss / (hit - miss) if hit > miss else 1.0
        hits = rows.take(rows.is_positive)
        earns = np.average(hits.quantities["tp"] - hits.quantities["fp"], weights=hits.weights)
        costs = -np.average(rows.quantities["fp"], weights=rows.weights)
        return float(np.clip(costs / earns, -1, 1)) if earns > 0 else 1.0
