"""The verdicts that open a report, each under its question."""

from outroll.evaluation.assessment import Assessment, Kind
from outroll.messages.numbers import money_text
from outroll.report.content import uplift, wording
from outroll.report.content.rule import rule_verdict
from outroll.report.content.wording import Answer, MoneySpeller

WORTH = "Worth its cost?"


def answers(evaluation: Assessment, spell: MoneySpeller = money_text) -> dict[str, Answer]:
    """After training, a rule of thumb is the rival that counts, and not another learner."""
    best, is_trial = evaluation.best, evaluation._kind is Kind.UPLIFT
    words = uplift if is_trial else wording
    every = {
        "Does the contact change anything?": uplift.contact_verdict(evaluation)
        if is_trial
        else None,
        dice_question(evaluation): words.dice_verdict(evaluation, best),
        "Better than a rule of thumb?": rule_verdict(evaluation, spell),
        "Which model?": None if evaluation.training else wording.best_model_verdict(evaluation),
        "No worse than the reference?": wording.reference_verdict(evaluation),
        WORTH: words.money_verdict(evaluation, best, spell),
        "Flag by expected value?": wording.expected_value_verdict(best, spell),
    }
    return {question: answer for question, answer in every.items() if answer is not None}


def dice_question(evaluation: Assessment) -> str:
    return evaluation.best._terms.say("Better than {rolling_dice}?")
