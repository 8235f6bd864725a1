"""The rule of thumb beside the model, and whether more rows would help, as plain sentences."""

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.trained.summary import Rise, RuleOfThumb, RuleVerdict, TrainingSummary
from outroll.messages.numbers import money_text, number, percentage
from outroll.messages.text import quoted
from outroll.report.content.wording import Answer, MoneySpeller, Tone, likely_money, undermined
from outroll.stats.intervals.estimate import Estimate

# The rule does about as well if the two can differ by no more than this part of the model's figure.
_ABOUT_AS_WELL = 0.2


def following(rule: RuleOfThumb) -> str:
    """As the subject of a sentence."""
    if rule.words in ("everybody", "nobody"):
        return f"Flagging {rule.words}"
    return f"Flagging where {rule.words}"


def rule_verdict(evaluation: Assessment, spell: MoneySpeller = money_text) -> Answer | None:
    if evaluation.training is None or (rule := evaluation.training.rule) is None:
        return None
    best, doing = evaluation.best, following(rule)
    figures = _figures(rule, best, spell)
    if rule.verdict is RuleVerdict.MODEL:
        return Answer(Tone.GOOD, "The model beats the best rule of thumb.", f"{doing} {figures}")
    if rule.verdict is RuleVerdict.RULE:
        return Answer(Tone.BAD, f"{doing} does better than the model.", f"That rule {figures}")
    if doubt := undermined(evaluation, best, so="a rule of thumb may do as well"):
        return Answer(Tone.UNDECIDED, doubt, f"{doing} {figures}")
    headline = f"Undecided: f{doing[1:]} may do as well."
    if _is_close(rule, best):
        headline = f"{doing} does about as well."
    return Answer(Tone.UNDECIDED, headline, f"That rule {figures}")


def _figures(rule: RuleOfThumb, model: ModelResult, spell: MoneySpeller) -> str:
    """They follow the rule as their subject."""
    said = f"flags {percentage(rule.flagged, 0)} of the rows."
    if rule.profit is not None and rule.profit_difference is not None:
        said = (
            f"earns {spell(rule.profit.value, False)}. Against that, the model gains "
            f"{likely_money(rule.profit_difference, spell)}."
        )
    elif rule.effect_difference is not None:
        more = _likely(rule.effect_difference, 0)
        said += f" Against that, the model's list adds {more} positives beyond those of dice."
    if rule.auc.value is None:
        return said
    lead = "" if rule.profit is not None else f": {_likely(rule.auc_difference, 3)}"
    alone = f"By {quoted(rule.column)} alone the AUC is {rule.auc:.3f}"
    return f"{said} {alone}, and the model's is {model.auc:.3f}{lead}."


def _is_close(rule: RuleOfThumb, model: ModelResult) -> bool:
    lead, own = rule.auc_difference, float(model.auc) - 0.5
    if rule.profit_difference is not None and model.money is not None:
        lead, own = rule.profit_difference, float(model.money.profit) - model.money.nobody
    if lead.low is None or lead.high is None:
        return False
    return max(lead.high, -lead.low) <= _ABOUT_AS_WELL * abs(own)


def more_rows(training: TrainingSummary) -> str:
    if (found := training.more_rows) is None:
        return ""
    said = {
        Rise.RISING: "It is still rising, so more rows would probably help.",
        Rise.LEVEL: "It has levelled off, so new columns would help more than new rows.",
        Rise.UNDECIDED: "These rows cannot tell whether it is still rising.",
    }[found.verdict]
    return f"{said} The last doubling changed the AUC by {_likely(found.rise, 3)}."


def _likely(figure: Estimate, digits: int) -> str:
    value, low, high = (_signed(x, digits) for x in (figure.value, figure.low, figure.high))
    return value if figure.low is None else f"{value} (likely {low} to {high})"


def _signed(value: float | None, digits: int) -> str:
    return number(None) if value is None else f"{value:+z,.{digits}f}"
