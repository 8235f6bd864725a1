"""The verdicts as plain sentences, for the terminal and the page alike."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from outroll.evaluation.assessment import Assessment, Kind
from outroll.evaluation.causes import cause
from outroll.evaluation.comparisons.non_inferiority import ReferenceVerdict, may_be_within_margin
from outroll.evaluation.figures.policy import PolicyVerdict
from outroll.evaluation.figures.worth import Baseline, MoneyVerdict, loses_to_nobody
from outroll.evaluation.findings.findings import is_inverted
from outroll.evaluation.findings.picking import beats_dice_by_luck, pays_by_luck
from outroll.evaluation.findings.requirements import best_candidate
from outroll.evaluation.model_result import DiceVerdict, ModelResult
from outroll.evaluation.trained.summary import DesignKind, TrainingSummary
from outroll.evaluation.unranked import MatrixResult
from outroll.frozen import Word
from outroll.messages.numbers import (
    digits_apart,
    ends,
    money_text,
    number,
    p_text,
    percentage,
    span,
)
from outroll.messages.terms import Terms
from outroll.messages.text import LONGEST_QUOTED, listed, quoted
from outroll.report.content.names import short_names
from outroll.stats.intervals.estimate import Estimate, Side, shifted, side_of_zero

REFITTED = "The model to keep was then fitted again to all rows; the figures are the hold-out's."


# Spells a sum of money, with its plus sign or without.
MoneySpeller = Callable[[float | None, bool], str]


class Tone(Word):
    GOOD = "good"
    BAD = "bad"
    UNDECIDED = "undecided"


class Answer(NamedTuple):
    tone: Tone
    headline: str
    detail: str


def tone_of(verdict: Word) -> Tone:
    if verdict in (DiceVerdict.BETTER, MoneyVerdict.WORTH_IT, ReferenceVerdict.NOT_WORSE):
        return Tone.GOOD
    is_bad = verdict in (DiceVerdict.WORSE, MoneyVerdict.NOT_WORTH_IT, ReferenceVerdict.WORSE)
    return Tone.BAD if is_bad else Tone.UNDECIDED


def hold_out(training: TrainingSummary) -> str:
    """Which rows judge the model and why, and what that leaves open about the next period."""
    reason, periods = training.design.reason, len(training.backtest)
    if training.design.kind not in (DesignKind.TIME, DesignKind.PANEL):
        return reason
    if training.ways:
        return f"{reason} The verdicts hold for that period, and the next may differ."
    if periods < 2:
        return f"{reason} These are too few periods to show how much they differ."
    return f"{reason} The verdicts allow for how much {periods} periods differ."


def undermined(evaluation: Assessment, *models: ModelResult, so: str = "") -> str | None:
    """The headline of an undecided verdict, if a finding undermines one of its models."""
    for model in models:
        if model.undermined_by is not None:
            name = subject(evaluation, model)
            return f"Undecided: {cause(model.undermined_by, name)}{so and ', so '}{so}."
    return None


def subject(evaluation: Assessment, model: ModelResult) -> str:
    """To its reader, a trained model is the model, whichever learner made it."""
    is_the_one = evaluation.training is not None or isinstance(model, MatrixResult)
    if is_the_one and model.name == evaluation.best.name:
        return "the model"
    return quoted(_model_names(evaluation)[model.name])


def opening(words: str) -> str:
    """At the start of a sentence."""
    return words[0].upper() + words[1:]


def class_names(evaluation: Assessment) -> list[str]:
    if isinstance(evaluation.best, MatrixResult):
        return [evaluation.best._terms.positives, evaluation.best._terms.negatives]
    labels = evaluation.positive_label, evaluation.negative_label
    return list(map(quoted, short_names(labels, LONGEST_QUOTED).values()))


def dice_verdict(evaluation: Assessment, model: ModelResult) -> Answer:
    name, verdict, terms = subject(evaluation, model), model.dice.verdict, model._terms
    headline = f"{opening(name)} is {verdict} than {terms.dice}."
    if verdict is DiceVerdict.UNDECIDED:
        headline = f"Undecided: these rows cannot tell {name} from {terms.dice}."
    is_hard = model._is_hard and evaluation.training is None
    detail = (_of_classes if is_hard else _of_scores)(evaluation, model)
    return Answer(*with_doubts_of_dice(evaluation, model, headline), detail)


def with_doubts_of_dice(
    evaluation: Assessment, model: ModelResult, headline: str
) -> tuple[Tone, str]:
    if model.dice.verdict is DiceVerdict.UNDECIDED:
        return Tone.UNDECIDED, undermined(evaluation, model) or headline
    if model is evaluation.best and beats_dice_by_luck(model, evaluation._picked):
        name, dice = subject(evaluation, model), model._terms.dice
        return Tone.UNDECIDED, f"Undecided: {name} beats {dice}, but {_by_luck(evaluation)}."
    return tone_of(model.dice.verdict), headline


def _of_scores(evaluation: Assessment, model: ModelResult) -> str:
    yes, no = class_names(evaluation)
    return (
        f"Given one {yes} and one {no}, it puts them in the right order "
        f"{_likely_share(model.auc, ' of the time')}. {model._terms.Dice_manage} 50%; "
        f"{p_text(model.dice.p_value)}."
        f"{_half_decided(model)}{_gini(model)}{_without_dominant(evaluation, model)}"
    )


def _of_classes(evaluation: Assessment, model: ModelResult) -> str:
    yes, no = class_names(evaluation)
    found, alarms = (model.metrics[key] for key in ("recall", "fallout"))
    return (
        f"It flags {_likely_share(found, f' of the {yes}')}, "
        f"and {_likely_share(alarms, f' of the {no}')}. "
        f"{model._terms.Dice_flagging} as many would flag the same share of both; "
        f"{p_text(model.dice.p_value)}.{_half_decided(model)}"
    )


def _likely_share(figure: Estimate, of_what: str) -> str:
    percent = partial(percentage, digits=digits_apart(figure, 1, "%"))
    likely = "" if figure.low is None else f" (likely {span(figure, percent)})"
    return f"{percent(figure.value)}{of_what}{likely}"


def _without_dominant(evaluation: Assessment, model: ModelResult) -> str:
    dominant = evaluation.training.dominant if evaluation.training else None
    if dominant is None or model is not evaluation.best:
        return ""
    return (
        f" Without {quoted(dominant.column)}, the AUC is {dominant.auc_without:.3f} "
        f"and not {model.auc:.3f}."
    )


def _gini(model: ModelResult) -> str:
    if model._terms is not Terms.CREDIT:
        return ""
    likely = "" if model.gini.low is None else f" (likely {ends(model.gini)})"
    return f" The Gini is {number(model.gini.value, 3)}{likely}."


def _half_decided(model: ModelResult) -> str:
    p_value, level = model.dice.p_value, 1 - model._basis.options.confidence - 1e-12
    by_test = p_value is not None and p_value < level
    by_interval = side_of_zero(shifted(model._auc, -0.5)) is not Side.UNDECIDED
    if model.dice.verdict is DiceVerdict.UNDECIDED and by_test != by_interval:
        return " The test and the interval disagree, and a verdict needs both."
    return ""


def ranking_word(evaluation: Assessment) -> str:
    """The figure by which models are ranked. Of predicted classes, the AUC is that."""
    return {Kind.CLASSES: "balanced accuracy", Kind.UPLIFT: "Qini"}.get(evaluation._kind, "AUC")


def best_model_verdict(evaluation: Assessment) -> Answer | None:
    best, names = evaluation.best.name, _model_names(evaluation)
    ahead, behind, level, richer = (list[str]() for _ in range(4))
    for pair in evaluation.comparisons:
        if best in (pair.a, pair.b):
            side, rival = (Side.A, names[pair.b]) if pair.a == best else (Side.B, names[pair.a])
            {side: behind, Side.UNDECIDED: level}.get(pair.verdict, ahead).append(rival)
            if pair.profit is not None and pair.profit.verdict not in (side, Side.UNDECIDED):
                richer.append(rival)
    if not evaluation.comparisons:
        return None

    name, trained = quoted(names[best]), evaluation.training is not None
    top = round(evaluation.best._rank, 13)  # As where the best is picked.
    equal = [names[one.name] for one in evaluation.models if round(one._rank, 13) == top]
    equal = [] if trained else [one for one in equal if one != names[best]]
    detail = f"It has the highest {ranking_word(evaluation)}."
    if equal:
        detail = f"It shares the highest {ranking_word(evaluation)} with {listed(equal, 6)}."
    detail = "It was chosen on the training rows." if trained else detail
    tied = (model for model in evaluation.models if names[model.name] in level)
    doubt = undermined(evaluation, evaluation.best, *tied, so="no model is clearly best")
    # Unlike the verdicts on one model, these comparisons do not allow for other periods.
    is_in_time = evaluation.best._basis.options.drift is not None
    where = " in the held-out period" * is_in_time
    for rivals, sentence in (
        (ahead, " On these rows it is clearly behind {}."),
        (behind, " It is clearly ahead of {}" + f"{where}."),
        ([] if doubt else level, " These rows cannot tell it from {}."),
        (richer, " But {} clearly earns more, each at its threshold."),
    ):
        detail += sentence.format(listed(rivals, 6)) if rivals else ""
    if ahead:
        return Answer(Tone.BAD, f"{name} was chosen, but is not the best here.", detail)
    if level and doubt:
        return Answer(Tone.UNDECIDED, doubt, detail)
    if equal:
        rival = quoted(equal[0]) if len(equal) == 1 else f"{len(equal)} others"
        return Answer(Tone.UNDECIDED, f"{name} ties with {rival}.", detail)
    if level:
        lead = "was chosen" if trained else "leads"
        rival = quoted(level[0]) if len(level) == 1 else f"{len(level)} others"
        return Answer(Tone.UNDECIDED, f"{name} {lead}, and {rival} may be just as good.", detail)
    if richer:
        return Answer(Tone.UNDECIDED, f"{name} ranks best, but earns less.", detail)
    return Answer(Tone.GOOD, f"{name} is the best model{where}.", detail)


def reference_verdict(evaluation: Assessment) -> Answer | None:
    if not evaluation.non_inferiority:
        return None
    test = best_candidate(evaluation)
    name, reference, margin = quoted(test.model), quoted(test.reference), f"{test.margin:g}"
    headline = f"{name} is {test.verdict} than {reference}."
    if test.verdict is ReferenceVerdict.UNDECIDED:
        headline = f"Undecided: {name} may or may not be worse than {reference}."
        both = evaluation[test.model], evaluation[test.reference]
        headline = undermined(evaluation, *both, so="the comparison is unfair") or headline
    elif may_be_within_margin(test):
        headline = f"{name} is worse than {reference}, though perhaps by less than the margin."
    if is_inverted(evaluation[test.reference]):
        return Answer(
            Tone.UNDECIDED,
            f"The reference {reference} is upside down.",
            "Any model beats it, so the comparison says nothing.",
        )
    likely = f" (likely {ends(test.difference)})" if test.difference.low is not None else ""
    count = len(evaluation.non_inferiority)
    among = f", allowing for {count} candidates" if count > 1 else ""
    return Answer(
        tone_of(test.verdict),
        headline,
        f"Its AUC differs by {number(test.difference.value, 3)}{likely}. Against a fall of "
        f"{margin} or more, one-sided {p_text(test.p_adjusted)}{among}.",
    )


def money_headline(evaluation: Assessment, model: ModelResult) -> tuple[Tone, str]:
    money, name = model.money, subject(evaluation, model)
    assert money is not None
    if loses_to_nobody(money):
        against = f"against {model._terms.dice}, but flagging nobody earns more"
        return Tone.UNDECIDED, f"{opening(name)} is worth it {against}."
    if model is evaluation.best and pays_by_luck(model, evaluation._picked):
        return Tone.UNDECIDED, f"Undecided: {name} pays, but {_by_luck(evaluation)}."
    # Where no other threshold could do better, this one is beside the point.
    is_moot = model._is_hard or (
        model.choice.rule == "profit" if model.choice else bool(model.effect)
    )
    where = " at this threshold" * (not is_moot)
    undecided = f"Undecided: {name} may or may not pay{where}."
    return tone_of(money.verdict), {
        MoneyVerdict.WORTH_IT: f"{opening(name)} is worth it.",
        MoneyVerdict.NOT_WORTH_IT: f"{opening(name)} is not worth it{where}.",
        MoneyVerdict.UNDECIDED: undermined(evaluation, model, so="it may not pay") or undecided,
    }[money.verdict]


def money_verdict(
    evaluation: Assessment, model: ModelResult, spell: MoneySpeller = money_text
) -> Answer | None:
    money = model.money
    if money is None:
        return None
    tone, headline = money_headline(evaluation, model)
    cost = f" and costs {spell(money.fixed_cost, False)}" if money.fixed_cost else ""
    base = f"For {money.customers:,} customers it" if money.customers else "It"
    detail = (
        f"{base} earns {spell(money.profit.value, False)}{cost}, where {rival(model)} earns "
        f"{spell(money.baseline_profit, False)}: a gain of "
    )
    if money.cross_fitted_gain is None or model.undermined_by:
        detail += f"{likely_money(money.gain, spell)}."
    else:
        detail += (
            f"{spell(money.gain.value, True)}. The threshold was chosen on these rows, "
            f"so on as many new ones expect {likely_money(money.cross_fitted_gain, spell)}."
        )
    if money.least_share_caused is not None and tone is not Tone.BAD and money.gain > 0:
        yes, share = class_names(evaluation)[0], math.ceil(100 * money.least_share_caused - 1e-9)
        detail += (
            f" This pays if at least {share}% of the flagged {yes} would not have come anyway."
        )
    return Answer(tone, headline, detail)


def rival(model: ModelResult) -> str:
    """What its gain is measured against."""
    if model.money is None:
        return "no model"
    if model.money.baseline is Baseline.DICE:
        return f"picking as many {model._terms.by_dice}"
    return f"flagging {model.money.baseline}"


def expected_value_verdict(model: ModelResult, spell: MoneySpeller = money_text) -> Answer | None:
    """Where values vary by row: does it pay to flag by them, and not by the threshold?"""
    money = model.money
    if money is None:
        return None
    if money.expected_value_left_out is not None:
        headline = "Flagging by expected value was not judged."
        return Answer(Tone.UNDECIDED, headline, money.expected_value_left_out)
    if (policy := money.expected_value) is None:
        return None
    tone, headline = {
        PolicyVerdict.BETTER: (Tone.GOOD, "Flagging by expected value earns more."),
        PolicyVerdict.WORSE: (Tone.BAD, "Flagging by expected value earns less."),
        PolicyVerdict.UNDECIDED: (
            Tone.UNDECIDED,
            "Undecided: flagging by expected value may or may not earn more.",
        ),
    }[policy.verdict]
    if model.undermined_by and policy.verdict is PolicyVerdict.UNDECIDED:
        headline = f"Undecided: {cause(model.undermined_by, 'the model')}."
    is_limited = money.baseline is Baseline.DICE
    which = "up to as many, the most valuable first," if is_limited else "where it is positive"
    return Answer(
        tone,
        headline,
        f"Flagging {which} earns {spell(policy.profit.value, False)}. Against the threshold, "
        f"that is {likely_money(policy.adds, spell)}.",
    )


def _model_names(evaluation: Assessment) -> dict[str, str]:
    return short_names([model.name for model in evaluation.models], LONGEST_QUOTED)


def _by_luck(evaluation: Assessment) -> str:
    return f"so might the luckiest of {len(evaluation.models)}"


def likely_money(figure: Estimate, spell: MoneySpeller) -> str:
    value, low, high = (spell(sum_, True) for sum_ in (figure.value, figure.low, figure.high))
    return value if figure.low is None else f"{value} (likely {low} to {high})"
