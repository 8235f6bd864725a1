"""A methods paragraph. Each sentence is there only if this run did what it says."""

from collections.abc import Iterator, Sequence

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.swaps import is_chosen_here
from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.trained.summary import TrainingSummary
from outroll.messages.numbers import amount, money_text, stated_percentage, threshold_text
from outroll.messages.text import quoted
from outroll.messages.voices import TERMINAL
from outroll.report.content import figures
from outroll.report.paper.intervals import Subject, described, interval_methods, joined
from outroll.report.paper.lines import (
    bound_subject,
    graded_models,
    lines,
    sample_size,
    shown_models,
)
from outroll.report.paper.references import Citations
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.thresholds.cross_fitting import FOLDS, REPEATS

_MOST_NAMED = 8
_RULES = {
    "youden": "to maximise Youden's index [youden]",
    "f1": "to maximise the F1 score",
    "profit": "to maximise profit",
}
_LEARNERS = {
    "boosted-trees": "gradient-boosted trees (LightGBM [ke])",
    "forest": "a random forest [breiman]",
    "tree": "a decision tree",
    "logistic": "logistic regression with an L2 penalty",
    "neural-net": "a neural network",
}
_CHANCE_TESTS = {
    "Mann-Whitney, normal": "Mann-Whitney test [mann] (normal approximation, corrected for ties "
    "and continuity)",
    "Mann-Whitney, exact": "exact Mann-Whitney test [mann]",
    "Mann-Whitney, permutation": "Mann-Whitney test [mann] by random permutations",
}


def methods(evaluation: Assessment) -> tuple[str, tuple[str, ...]]:
    """The paragraph, and the references in the order of their numbers."""
    writer = _Writer(evaluation)
    return " ".join(writer.sentences()), writer.citations.references


class _Writer:
    def __init__(self, evaluation: Assessment) -> None:
        self.evaluation, self.citations = evaluation, Citations()
        self.models, self.options = evaluation.models, evaluation.best._basis.options
        self._is_designed = bool({"weight", "cluster"} & set(evaluation.origin))

    def sentences(self) -> Iterator[str]:
        yield from self._sample()
        if self.evaluation.training is not None:
            yield from self._training(self.evaluation.training)
        yield from self._direction()
        yield from self._thresholds()
        yield from self._discrimination()
        yield from self._comparisons()
        yield from self._rule_of_thumb()
        yield from self._calibration()
        yield from self._grades()
        yield from self._money()
        yield from self._groups()
        yield from self._intervals()
        origin = self.evaluation.origin
        yield f"The analysis used outroll {origin['version']} with seed {origin['seed']}."

    def _say(self, text: str, *fields: object) -> str:
        return self.options.terms.say(self.citations.numbered(text), *fields)

    def _whose(self, models: Sequence[ModelResult]) -> str:
        """Nothing, if it is all of them."""
        return "" if len(models) == len(self.models) else f" of {_names(models)}"

    def _sample(self) -> Iterator[str]:
        evaluation, origin = self.evaluation, self.evaluation.origin
        yield self._say(
            "We evaluated {} on {}, of which {:,} were {} (the {positive_class}) and {:,} {}.",
            _names(self.models),
            sample_size(evaluation),
            evaluation.positives,
            quoted(evaluation.positive_label),
            evaluation.negatives,
            quoted(evaluation.negative_label),
        )
        yield from (
            one.spoken(TERMINAL) for one in evaluation.findings if one.code == "rows-dropped"
        )
        if "weight" in origin:
            yield (
                f"Rows were weighted by {quoted(origin['weight'])}, and variances allow for the "
                "weights but for no strata."
            )
        if "cluster" in origin:
            yield f"Intervals and tests allow for clustering by {quoted(origin['cluster'])}."
        if isinstance(self.options.prevalence, float):
            yield (
                "Figures that depend on the prevalence were restated for one of "
                f"{stated_percentage(self.options.prevalence)}."
            )

    def _training(self, training: TrainingSummary) -> Iterator[str]:
        if training.folds:
            yield (
                f"The scores come from cross-validation ({training.split}), with all of training "
                "repeated in each fold, so that no row was scored by a fit that had seen it."
            )
        else:
            yield (
                f"Models were fitted to {training.rows:,} training rows, {training.positives:,} of "
                f"them positive ({training.split})."
            )
        learners = [self._learner(one.name, training) for one in training.learners]
        columns = f"{len(training.features):,} column{'s' * (len(training.features) > 1)}"
        yield f"We trained {joined(learners)} on {columns}."
        if len(learners) > 1:
            chosen = "each fold's learner" if training.folds else quoted(training.chosen)
            kept = ", keeping the ensemble unless another was clearly better"
            yield (
                f"Within the training rows, {chosen} was chosen by its AUC in {training.validation}"
                f"{kept * bool(training.members)}."
            )
        is_blend = training.chosen == "ensemble" and bool(training.members)
        if training.calibrated and not is_blend:
            yield self._say(
                "The probabilities of {} were calibrated by Platt scaling [platt], fitted to "
                "scores of training rows that were left out of the fit.",
                quoted(training.chosen),
            )
        if training._drifts:
            yield (
                f"In a backtest, {len(training.backtest)} successive periods were each judged by a "
                "small model fitted to earlier rows. The variance between them, by the method of "
                "moments, widens the AUC's interval, its test against chance and the interval of "
                "any gain, by at least a quarter, to hold for one more period. "
                "The AUC's interval also covers the AUC "
                "among rows of about the same time, and what refitting may add. Other intervals "
                "describe the evaluated rows."
            )
        if training.has_shared_folds:
            also = f", and by {FOR_NOISE:g} for differences" * (len(self.models) > 1)
            yield (
                "As the folds share training rows, variances were multiplied by "
                f"{_span([model._basis.options.inflation for model in self.models])}{also}."
            )
        if training.refitted:
            yield "The final model was refitted to all rows; the figures are those of the hold-out."

    def _learner(self, name: str, training: TrainingSummary) -> str:
        if name == "ensemble" and training.members:
            return f"a weighted ensemble ({joined([one.name for one in training.members])})"
        return self._say(_LEARNERS[name]) if name in _LEARNERS else quoted(name)

    def _direction(self) -> Iterator[str]:
        lower = [model for model in self.models if model.lower]
        side = "below" if len(lower) == len(self.models) else "above"
        but = (
            f", or for {_names(lower)} one at or below it"
            if 0 < len(lower) < len(self.models)
            else ""
        )
        yield f"A score at or {side} the threshold counted as positive{but}."
        if any(one.code == "score-converted" for one in self.evaluation.findings):
            yield "Some scores were converted to numbers or to another scale before the analysis."

    def _thresholds(self) -> Iterator[str]:
        by_origin: dict[str, list[ModelResult]] = {}
        for model in self.models:
            by_origin.setdefault(self._threshold_origin(model), []).append(model)
        for origin, models in by_origin.items():
            subject = "Each threshold" if len(models) > 1 else "The threshold"
            yield f"{subject}{self._whose(models)} was {origin}."
        if missed := [model for model in self.models if model.choice and model.choice.shortfall]:
            yield f"No threshold of {_names(missed)} met the rule, so the closest was taken."
        if any(model.cross_fitted for model in self.models):
            yield (
                "As a threshold chosen on the evaluated rows is optimistic, its rule was also "
                f"cross-fitted ({FOLDS} folds, {REPEATS} times over): each fold was cut at the "
                "threshold that the others gave."
            )
        if bound := self.evaluation.best.at_bound:
            yield (
                f"The {bound_subject(self.evaluation.best, bound)} was interpolated on the "
                "empirical ROC curve, and its interval allows for estimating the threshold."
            )

    def _threshold_origin(self, model: ModelResult) -> str:
        options, at = self.options, threshold_text(model.threshold)
        if (choice := model.choice) is not None:
            how = self._say(_RULES.get(choice.rule, "by the rule {}"), choice.rule)
            rows = "evaluated rows" if model.cross_fitted else "training rows alone"
            return f"chosen on the {rows} {how}"
        if options.threshold is not None or model.name in options.cutoffs:
            return f"given as {at}"
        if model.name in options.own_thresholds:
            return "the one saved with the model"
        return f"{at}, the default for probabilities"

    def _discrimination(self) -> Iterator[str]:
        tests = dict.fromkeys(model.dice.method for model in self.models if model.dice.method)
        named = [f"the two-sided {self._say(_CHANCE_TESTS.get(t, t))}" for t in tests]
        yield (
            "Discrimination was measured by the area under the empirical ROC curve (AUC), with "
            "ties counted as half, and by the Gini (2 × AUC − 1), and was tested against chance "
            f"with {' or '.join(named)}."
        )
        if len(self.models) > 1 and self.evaluation.training is None:
            yield (
                f"As {quoted(self.evaluation.best.name)} was picked for the highest AUC on these "
                f"rows, the leading verdict was held to a Bonferroni level for "
                f"{len(self.models):,} scores; each score's own interval and p-value were not."
            )

    def _comparisons(self) -> Iterator[str]:
        pairs = self.evaluation.comparisons
        if not pairs:
            return
        if used := dict.fromkeys(filter(None, (pair.auc_difference.method for pair in pairs))):
            variances = " or ".join(self._say(described(method)) for method in used)
            yield f"AUCs were compared on the same rows by two-sided tests with {variances}."
        if not any(map(is_chosen_here, self.models)) and any(
            pair.at_thresholds.recall.p_value or pair.at_thresholds.specificity.p_value
            for pair in pairs
        ):
            yield self._say(
                "{Recall} and specificity were compared by McNemar's exact test [mcnemar]{}, which "
                "takes the thresholds as given.",
                " on the effective number of discordant pairs" * self._is_designed,
            )
        if tests := self.evaluation.non_inferiority:
            yield (
                f"Non-inferiority to {quoted(tests[0].reference)} was tested with a margin of "
                f"{tests[0].margin:g} in AUC, one-sided at {(1 - self.options.confidence) * 50:g}%."
            )
        if len(pairs) > 1:
            against = f", and those of non-inferiority for {len(tests):,} tests" * (len(tests) > 1)
            yield self._say(
                "The p-values of each kind of difference were adjusted by Holm's method [holm] for "
                "{:,} pairs{}; the intervals were not.",
                len(pairs),
                against,
            )

    def _rule_of_thumb(self) -> Iterator[str]:
        training = self.evaluation.training
        if training is None or training.rule is None:
            return
        where = "each fold's training rows" if training.folds else "the training rows"
        by = "by the AUC of its column" + " and by profit" * (training.rule.profit is not None)
        yield (
            f"The best rule on one column was found in {where}, and compared with "
            f"{quoted(self.evaluation.best.name)} on the same evaluated rows, {by}."
        )

    def _calibration(self) -> Iterator[str]:
        found = {model: model.calibration for model in self.models if model.calibration}
        if not found:
            return
        measures = [self._say("the Brier score [brier]")]
        if any(one.slope.value is not None for one in found.values()):
            measures.append(self._say("the logistic calibration slope and intercept [cox]"))
        measures.append("observed over expected events (O/E)")
        yield f"The probabilities{self._whose(list(found))} were assessed by {joined(measures)}."
        if knots := [len(one.curve["knots"]) for one in found.values() if one.curve]:
            yield self._say(
                "The integrated calibration index (ICI), E50 and E90 [austin] measure their "
                "distance from a smooth curve: a lightly penalised logistic regression on a "
                "restricted cubic spline in their log-odds, with {} knots.",
                _span(knots),
            )
        yield self._say("Net benefit was found by decision curve analysis [vickers].")

    def _grades(self) -> Iterator[str]:
        grades = [grade for model in graded_models(self.evaluation) for grade in model.grades or ()]
        if any(grade.p_value is not None for grade in grades):
            yield self._say(
                "In each grade of {}, the {mean_score} was tested against the {observed_rate} by "
                "the one-sided Jeffreys test [ecb]{}, with no adjustment for the number of grades.",
                quoted(self.evaluation.origin["grade"]),
                " on effective counts" * (self._is_designed or self.options.prevalence is not None),
            )

    def _money(self) -> Iterator[str]:
        if (money := self.evaluation.best.money) is None:
            return
        stated = ", ".join(f"{cell}={x:g}" for cell, x in money.values.to_dict().items() if x)
        cost = f", less a fixed cost of {money_text(money.fixed_cost)}" * bool(money.fixed_cost)
        rival = (
            "flagging as many at random"
            if self.options.limited
            else "the better of flagging everybody and nobody"
        )
        yield (
            f"Profit sums what each observation earns ({money.row_values or stated}), and gain is "
            f"its lead over {rival}{cost}."
        )
        if money.customers:
            yield (
                f"Sums of money were scaled from the evaluated rows to {money.customers:,} "
                f"customers{', but the fixed cost was not' * bool(money.fixed_cost)}."
            )

    def _groups(self) -> Iterator[str]:
        if groups := self.evaluation.groups:
            yield (
                f"Figures were also found for each of {amount(len(groups))} groups by "
                f"{quoted(self.evaluation.origin.get('by', 'group'))}, at the thresholds of the "
                "whole sample."
            )

    def _intervals(self) -> Iterator[str]:
        if clauses := interval_methods(self._subjects(), self.citations):
            yield (
                f"Two-sided {stated_percentage(self.options.confidence)} confidence intervals "
                f"came from {'; '.join(clauses)}. Where few rows bear on an interval it may be "
                "widened, for a rate to the exact binomial bound."
            )

    def _subjects(self) -> Iterator[Subject]:
        models, best = shown_models(self.evaluation), self.evaluation.best
        for line in lines(self.evaluation):
            cells = zip(models, line.cells, strict=True)
            yield line.subject, {m.name: cell for m, cell in cells if isinstance(cell, Estimate)}
        for model in graded_models(self.evaluation)[:1]:
            for grade in model.grades or ():
                yield "rates by grade", {model.name: grade.observed}
        if band := best.net_benefit_band:
            yield "net benefit", {best.name: Estimate(None, method=band["method"])}
        for gap in figures.gaps(self.evaluation, best).values():
            yield "gaps between groups", {best.name: gap.difference}


def _names(models: Sequence[ModelResult]) -> str:
    if len(models) > _MOST_NAMED:
        return f"{len(models):,} scores"
    return joined([quoted(model.name) for model in models])


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (min(values), max(values))))
