"""What a reader should know before acting on the figures."""

import math
from collections.abc import Iterator

from outroll.evaluation.effects.effect import Effect
from outroll.evaluation.figures.worth import loses_to_nobody
from outroll.evaluation.findings.grades import failed_grades
from outroll.evaluation.findings.picking import beats_dice_by_luck, pays_by_luck
from outroll.evaluation.findings.thresholds import (
    no_better_threshold,
    rule_not_met,
    threshold_beside_scores,
    unstable_threshold,
)
from outroll.evaluation.model_result import DiceVerdict, ModelResult
from outroll.evaluation.sample_result import SampleResult
from outroll.evaluation.unranked import MatrixResult
from outroll.messages.errors import Finding, Severity
from outroll.messages.message import Message
from outroll.stats.distributions import quantile
from outroll.stats.intervals.cells import FEWEST_RESAMPLED_CLUSTERS
from outroll.stats.intervals.estimate import Side, side_of_zero
from outroll.tables.labels.labels import Classes
from outroll.tables.scores.exports import is_named_like_probabilities

FEW_CASES = 30
# Of all restated positives, the share that one negative row may outweigh.
HEAVY_NEGATIVE = 0.25
# Miscalibration is reported when it is both beyond chance and large enough to matter.
CALIBRATION_CONFIDENCE = 0.99
NOTABLE_LOG_RATIO = 0.1
NOTABLE_GAP = 0.05
# Near 0 or 1, a gap of this part of the way there is notable too.
NOTABLE_PART = 0.5
_LONGEST_REPEATED = 24


def examine(
    sample: SampleResult, classes: Classes, is_trained: bool, picked: ModelResult
) -> Iterator[Finding]:
    best = sample.best
    yield from _few_cases(best, classes)
    if best.effect is not None:
        yield from _of_a_trial(best, best.effect, classes)
        yield from () if is_trained else _best_of_many(sample, picked)
        return
    yield from _thin_restatement(best, classes)
    yield from _accuracy_trap(best, classes)
    if isinstance(best, MatrixResult):
        return
    for model in [best] if is_trained else sample.models:
        yield from threshold_beside_scores(model, model is best, len(sample.models) > 1)
    # After training the others are rejected candidates, and their faults are nobody's worry.
    for model in [best] if is_trained else sample.models:
        yield from _odd_scores(model, is_trained)
        yield from failed_grades(model.name, model.grades or (), model._basis.options)
        yield from unstable_threshold(model)
        yield from no_better_threshold(model)
    for model in sample.models:
        yield from rule_not_met(model)
    for pair in sample.comparisons:
        if pair.auc_difference.se == 0:
            yield Finding("same-ranking", a_name=pair.a, b_name=pair.b)
    if best.money is not None and loses_to_nobody(best.money):
        yield Finding("loses-money", name=best.name, terms=best._terms)
    if not is_trained:
        yield from _best_of_many(sample, picked)


def _few_cases(best: ModelResult, classes: Classes) -> Iterator[Finding]:
    basis = best._basis
    size, name = min(zip(basis.cells.class_sizes, classes, strict=True))
    is_clustered = basis.clustered is not None
    if best._auc.low is None:
        yield Finding("few-cases.one", name=name, is_clustered=is_clustered)
    elif size < FEW_CASES - 1e-6:
        intervals = Message("few-cases.wide")
        if not basis.cells.can_be_resampled:
            intervals = Message("few-cases.left-out", fewest=FEWEST_RESAMPLED_CLUSTERS)
        amount = Message(
            "few-cases.clusters" if is_clustered else "few-cases.cases", count=round(size)
        )
        is_simple = not is_clustered and not basis.totals.is_weighted
        yield Finding(
            "few-cases", name=name, is_simple=is_simple, amount=amount, intervals=intervals
        )


def _of_a_trial(best: ModelResult, effect: Effect, classes: Classes) -> Iterator[Finding]:
    if side_of_zero(effect.average) is Side.B and not best.undermined_by:
        yield Finding("contact-lowers", name=classes.positive, other_name=classes.negative)
    if best.money is not None and loses_to_nobody(best.money):
        yield Finding("loses-money", name=best.name, terms=best._terms)
    yield from rule_not_met(best)


def _thin_restatement(best: ModelResult, classes: Classes) -> Iterator[Finding]:
    share = best._basis.options.prevalence
    if not isinstance(share, float):
        return
    needed = (1 - share) / share / HEAVY_NEGATIVE
    if (size := best._basis.sampling.sizes[1]) < needed:
        yield Finding(
            "thin-restatement",
            prevalence=share,
            name=classes.negative,
            cases=size,
            needed=needed,
            terms=best._terms,
        )


def _accuracy_trap(best: ModelResult, classes: Classes) -> Iterator[Finding]:
    accuracy, (majority, free) = best.metrics["accuracy"], best._basis.majority(*classes)
    if (float(accuracy) if accuracy.low is None else accuracy.low) <= free:
        # Where money set the threshold, accuracy was given up on purpose.
        is_meant = best.choice is not None and best.choice.rule == "profit"
        yield Finding(
            "accuracy-trap",
            severity=Severity.NOTE if is_meant else None,
            name=majority,
            free_share=free,
            own_share=float(accuracy),
            is_behind=float(accuracy) <= free,
            terms=best._terms,
        )


def is_inverted(model: ModelResult) -> bool:
    return model.dice.verdict is DiceVerdict.WORSE or float(model.auc) < 0.3


def _odd_scores(model: ModelResult, is_trained: bool) -> Iterator[Finding]:
    name, scores = model.name, sorted(model._basis.as_given(model._basis.outline.scores))
    is_ours = is_trained or name in model._basis.options.own_thresholds
    if is_inverted(model):
        found = Finding(
            "inverted-scores", name=name, is_lower=model.lower, reversed_auc=1 - float(model.auc)
        )
        remedy = "theirs" if len(name) <= _LONGEST_REPEATED else "long-name"
        remedy = "lower" if model.lower else "ours" if is_ours else remedy
        yield found.within(f"inverted-scores.{remedy}", name=name)
    if hard := model._is_hard:
        yield Finding("hard-labels", name=name, low=scores[0], high=scores[1])
    if model.auc.se == 0:
        reason = "equal" if len(scores) == 1 else "clusters"
        if not 1e-9 < float(model.auc) < 1 - 1e-9:
            reason = "apart"
        yield Finding("zero-variance", name=name, reason=Message(f"zero-variance.{reason}"))
    if not hard and (fault := _miscalibration(model)):
        are_meant = is_ours or model.grades or is_named_like_probabilities(name)
        yield Finding(
            "miscalibrated" if are_meant else "miscalibrated.marker", name=name, fault=fault
        )


def _miscalibration(model: ModelResult) -> Message | None:
    calibration = model.calibration
    if calibration is None:
        return None
    degrees = max(model._basis.cells.degrees, 1)
    limit = quantile(CALIBRATION_CONFIDENCE, degrees)
    intercept, slope = calibration.intercept, calibration.slope
    if intercept.se and abs(float(intercept)) > max(limit * intercept.se, NOTABLE_LOG_RATIO):
        said = sum(part.share * part.mean_score for part in calibration.bins)
        seen = sum(part.share * float(part.observed) for part in calibration.bins)
        return Message("miscalibrated.level", said=said, seen=seen)
    if slope.se and abs(float(slope) - 1) > max(limit * slope.se, NOTABLE_LOG_RATIO):
        return Message("miscalibrated.slope", is_extreme=float(slope) < 1, slope=float(slope))

    widen = quantile(1 - (1 - CALIBRATION_CONFIDENCE) / len(calibration.bins), degrees) / quantile(
        model._basis.options.confidence, degrees
    )
    for part in calibration.bins:
        seen, ends = float(part.observed), (part.observed.low, part.observed.high)
        end = ends[part.mean_score > seen]
        reach = math.inf if end is None else widen * abs(end - seen)
        room = min(part.mean_score, 1 - part.mean_score)
        notable = min(NOTABLE_GAP, NOTABLE_PART * room)
        if abs(part.mean_score - seen) > max(reach, notable) and part.share >= 0.02:
            style = f".{1 - math.floor(math.log10(max(room, 1e-7)))}f"
            shown = format(part.mean_score, style), format(seen, style)
            return Message("miscalibrated.bin", said_number=shown[0], seen_number=shown[1])
    return None


def _best_of_many(sample: SampleResult, picked: ModelResult) -> Iterator[Finding]:
    count, best = len(sample.models), sample.best
    if count == 1:
        return
    leads = [Message("best-of-many.over-dice", terms=best._terms)] * beats_dice_by_luck(
        best, picked
    )
    leads += [Message("best-of-many.gain")] * pays_by_luck(best, picked)
    if leads:
        yield Finding("best-of-many", name=best.name, models=count, leads=leads)
    if unnamed := [one.text for one in best._basis.options.conditions if one.is_on_best]:
        other = next(model.name for model in sample.models if model is not best)
        named = f"{other}:{unnamed[0]}"
        yield Finding("gate-on-best", name=best.name, models=count, condition_name=named)
