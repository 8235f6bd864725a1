"""What a reader should know before acting on the figures."""

import math
import shlex
from collections.abc import Iterator

from outroll.evaluation.figures.worth import loses_to_nobody
from outroll.evaluation.findings.picking import beats_dice_by_luck, pays_by_luck
from outroll.evaluation.findings.thresholds import (
    no_better_threshold,
    rule_not_met,
    threshold_beside_scores,
    unstable_threshold,
)
from outroll.evaluation.model_result import DiceVerdict, ModelResult
from outroll.evaluation.sample_result import SampleResult
from outroll.messages.errors import Finding, Severity
from outroll.messages.numbers import percentage
from outroll.messages.text import printable, quoted
from outroll.stats.distributions import quantile
from outroll.stats.intervals.cells import FEWEST_RESAMPLED_CLUSTERS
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
_LONGEST_IN_A_FLAG = 24


def examine(
    sample: SampleResult, classes: Classes, is_trained: bool, picked: ModelResult
) -> Iterator[Finding]:
    best = sample.best
    if (values := best.basis.options.cell_values) is not None:
        yield from values.doubts()
    yield from _few_cases(best, classes)
    yield from _thin_restatement(best, classes)
    yield from _accuracy_trap(best, classes)
    for model in [best] if is_trained else sample.models:
        yield from threshold_beside_scores(model, model is best, len(sample.models) > 1)
    # After training the others are rejected candidates, and their faults are nobody's worry.
    for model in [best] if is_trained else sample.models:
        yield from _odd_scores(model, is_trained)
        yield from unstable_threshold(model)
        yield from no_better_threshold(model)
    for model in sample.models:
        yield from rule_not_met(model)
    for pair in sample.comparisons:
        if pair.auc_difference.se == 0:
            yield Finding(
                "same-ranking",
                f"{quoted(pair.a)} and {quoted(pair.b)} rank every pair alike, as far as the AUC "
                "can tell. Their difference is 0, and p = 1 by convention.",
                Severity.NOTE,
            )
    if best.money is not None and loses_to_nobody(best.money):
        yield Finding(
            "loses-money",
            best.terms.say(
                "Flagging so many with {} earns more than picking them by dice, but "
                "less than flagging nobody. Flag fewer, or use --threshold profit.",
                quoted(best.name),
            ),
        )
    if not is_trained:
        yield from _best_of_many(sample, picked)


def _few_cases(best: ModelResult, classes: Classes) -> Iterator[Finding]:
    basis = best.basis
    size, name = min(zip(basis.cells.class_sizes, classes, strict=True))
    unit = "row" if basis.clustered is None else "cluster"
    if best.auc.low is None:
        yield Finding(
            "few-cases",
            f"There is in effect only one {unit} of {quoted(name)}. The AUC's interval needs at "
            f"least two {unit}s of each class, so it is left out.",
        )
    elif size < FEW_CASES - 1e-6:
        is_simple = basis.clustered is None and not basis.totals.is_weighted
        amount = "There are only" if is_simple else "The sample is worth only about"
        cases = ("case" if basis.clustered is None else "cluster") + "s" * (round(size) != 1)
        intervals = "The intervals are wide and only approximate"
        if not basis.cells.can_be_resampled:
            intervals = f"Many intervals need {FEWEST_RESAMPLED_CLUSTERS} clusters and are left out"
        yield Finding(
            "few-cases",
            f"{amount} {size:.0f} {cases} of {quoted(name)}. {intervals}; "
            "collect more before relying on a figure.",
        )


def _thin_restatement(best: ModelResult, classes: Classes) -> Iterator[Finding]:
    share = best.basis.options.prevalence
    if not isinstance(share, float):
        return
    needed = (1 - share) / share / HEAVY_NEGATIVE
    if (size := best.basis.sampling.sizes[1]) < needed:
        yield Finding(
            "thin-restatement",
            best.terms.say(
                "At a prevalence of {:g}, precision hangs on rarer cases of {} than {:,.0f} can "
                "show. Average precision, and precision and money at high thresholds, may be far "
                "too high: go by the low ends of their intervals, or collect at least {:,.0f} such "
                "cases.",
                share,
                quoted(classes.negative),
                size,
                needed,
            ),
        )


def _accuracy_trap(best: ModelResult, classes: Classes) -> Iterator[Finding]:
    accuracy, (majority, free) = best.metrics["accuracy"], best.basis.majority(*classes)
    if (float(accuracy) if accuracy.low is None else accuracy.low) <= free:
        verdict = "no better" if float(accuracy) <= free else "not clearly better"
        # Where money set the threshold, accuracy was given up on purpose.
        is_meant = best.choice is not None and best.choice.rule == "profit"
        yield Finding(
            "accuracy-trap",
            f"Always answering {quoted(majority)} is right {percentage(free)} of the time. The "
            f"model's accuracy of {percentage(float(accuracy))} is {verdict}, so judge it by "
            + best.terms.say("recall, precision or money."),
            Severity.NOTE if is_meant else Severity.WARNING,
        )


def is_inverted(model: ModelResult) -> bool:
    return model.dice.verdict is DiceVerdict.WORSE or float(model.auc) < 0.3


def _odd_scores(model: ModelResult, is_trained: bool) -> Iterator[Finding]:
    name, scores = quoted(model.name), sorted(model.basis.as_given(model.basis.outline.scores))
    is_ours = is_trained or model.name in model.basis.options.own_thresholds
    if is_inverted(model):
        yield Finding("inverted-scores", _inversion(model, is_ours))
    hard = len(scores) == 2 and all(score.is_integer() for score in scores)
    if hard:
        yield Finding(
            "hard-labels",
            f"The scores in {name} look like predicted classes: they are only {scores[0]:g} and "
            f"{scores[1]:g}. If there are probabilities behind them, pass those.",
        )
    if model.auc.se == 0:
        cause = "all scores are equal" if len(scores) == 1 else "every cluster gives the same"
        if not 1e-9 < float(model.auc) < 1 - 1e-9:
            cause = "the classes do not overlap"
        yield Finding(
            "zero-variance",
            f"The AUC of {name} has zero variance, as {cause}. DeLong's interval is not "
            "informative then, so Newcombe's score interval is shown.",
        )
    if not hard and (fault := _miscalibration(model)):
        rest = f"That leaves the AUC as it is. For a measurement, add {_flag('--marker', model)}."
        if is_ours or model.grades or is_named_like_probabilities(model.name):
            rest = "The ranking, and so the AUC, is not affected."
        yield Finding(
            "miscalibrated", f"As probabilities, the scores of {name} are off: {fault}. {rest}"
        )


def _inversion(model: ModelResult, is_ours: bool) -> str:
    found = (
        f"{quoted(model.name)} gives the positive class the {'higher' if model.lower else 'lower'} "
        f"scores; reversed, its AUC would be {1 - float(model.auc):.3f}. Nothing was flipped."
    )
    if model.lower:
        return f"{found} Check --positive, or give it with --score and not --lower."
    if is_ours:
        return f"{found} Check --positive."
    return f"{found} Check --positive, or add {_flag('--lower', model)}."


def _flag(flag: str, model: ModelResult) -> str:
    name = printable(shlex.quote(model.name))
    return f"{flag} {name if len(name) <= _LONGEST_IN_A_FLAG else 'COL'}"


def _miscalibration(model: ModelResult) -> str | None:
    calibration = model.calibration
    if calibration is None:
        return None
    degrees = max(model.basis.cells.degrees, 1)
    limit = quantile(CALIBRATION_CONFIDENCE, degrees)
    intercept, slope = calibration.intercept, calibration.slope
    if intercept.se and abs(float(intercept)) > max(limit * intercept.se, NOTABLE_LOG_RATIO):
        said = sum(part.share * part.mean_score for part in calibration.bins)
        seen = sum(part.share * float(part.observed) for part in calibration.bins)
        return f"they average {said:.3g}, but {seen:.3g} of the cases are positive"
    if slope.se and abs(float(slope) - 1) > max(limit * slope.se, NOTABLE_LOG_RATIO):
        fault = "too extreme" if float(slope) < 1 else "too cautious"
        return f"they are {fault} (calibration slope {slope:.2f}, where 1 is right)"

    widen = quantile(1 - (1 - CALIBRATION_CONFIDENCE) / len(calibration.bins), degrees) / quantile(
        model.basis.options.confidence, degrees
    )
    for part in calibration.bins:
        seen, ends = float(part.observed), (part.observed.low, part.observed.high)
        end = ends[part.mean_score > seen]
        reach = math.inf if end is None else widen * abs(end - seen)
        room = min(part.mean_score, 1 - part.mean_score)
        notable = min(NOTABLE_GAP, NOTABLE_PART * room)
        if abs(part.mean_score - seen) > max(reach, notable) and part.share >= 0.02:
            style = f".{1 - math.floor(math.log10(max(room, 1e-7)))}f"
            return (
                f"of the cases scored about {part.mean_score:{style}}, {seen:{style}} are positive"
            )
    return None


def _best_of_many(sample: SampleResult, picked: ModelResult) -> Iterator[Finding]:
    count, best, name = len(sample.models), sample.best, quoted(sample.best.name)
    if count == 1:
        return
    leads = [best.terms.say("lead over dice")] * beats_dice_by_luck(best, picked)
    leads += ["gain"] * pays_by_luck(best, picked)
    if leads:
        yield Finding(
            "best-of-many",
            f"{name} was picked as the best of {count} on these same rows. Allowing for that, its "
            f"{' and its '.join(leads)} could be luck. Judge it alone on new rows.",
        )
    if unnamed := [one.text for one in best.basis.options.conditions if one.is_on_best]:
        other = next(model.name for model in sample.models if model is not best)
        yield Finding(
            "gate-on-best",
            f"--require judged {name}, the best of {count}, and says nothing of the others. To "
            f'judge a certain model, name it: --require "{other}:{unnamed[0]}".',
        )
