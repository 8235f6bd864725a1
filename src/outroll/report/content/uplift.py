"""What a contact changes, as plain sentences."""

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.effects.effect import Effect
from outroll.evaluation.figures.worth import Baseline, MoneyVerdict
from outroll.evaluation.model_result import DiceVerdict, ModelResult
from outroll.messages.numbers import UNDEFINED, ends, money_text, number, p_text, percentage
from outroll.messages.text import quoted
from outroll.report.content import wording
from outroll.report.content.wording import Answer, MoneySpeller, Tone, likely_money
from outroll.stats.intervals.estimate import Estimate, Side, side_of_zero


def points(share: float | None) -> str:
    """A difference of two rates, in percentage points."""
    if share is None:
        return UNDEFINED
    return f"{100 * share:+z.{1 if abs(share) >= 0.005 else 2}f}"


def likely_points(figure: Estimate) -> str:
    likely = (
        "" if figure.low is None else f" (likely {points(figure.low)} to {points(figure.high)})"
    )
    return f"{points(figure.value)} points{likely}"


def effect_of(model: ModelResult) -> Effect:
    assert model.effect is not None
    return model.effect


def contact_verdict(evaluation: Assessment) -> Answer:
    best, yes = evaluation.best, wording.class_names(evaluation)[0]
    effect = effect_of(best)
    tone, headline = {
        Side.A: (Tone.GOOD, f"The contact makes {yes} more likely."),
        Side.B: (Tone.BAD, f"The contact makes {yes} less likely."),
        Side.UNDECIDED: (Tone.UNDECIDED, "Undecided: on average the contact may change nothing."),
    }[side_of_zero(effect.average)]
    if doubt := wording.undermined(evaluation, best, so="its effect is unknown"):
        tone, headline = Tone.UNDECIDED, doubt
    detail = (
        f"Against the control group, the rate of {yes} moves by {likely_points(effect.average)}."
    )
    return Answer(tone, headline, detail)


def dice_verdict(evaluation: Assessment, model: ModelResult) -> Answer:
    effect, name, terms = effect_of(model), wording.subject(evaluation, model), model._terms
    verdict = model.dice.verdict
    headline = f"{wording.opening(name)} is {verdict} than {terms.dice} at finding whom it changes."
    if verdict not in (DiceVerdict.BETTER, DiceVerdict.WORSE):
        headline = f"Undecided: these rows cannot tell {name} from {terms.dice}."
    tone, headline = wording.with_doubts_of_dice(evaluation, model, headline)
    detail = f"It flags {'nobody' if not effect.flagged_share else 'everybody'}."
    if 0 < effect.flagged_share < 1:
        detail = (
            f"It flags {percentage(effect.flagged_share, 0)}. Among these the effect is "
            f"{likely_points(effect.flagged)}, and among the others {points(effect.others.value)}."
        )
    likely = f" (likely {ends(effect.qini)})" if effect.qini.se else ""
    return Answer(
        tone,
        headline,
        f"{detail} Its Qini is {number(effect.qini.value, 3)}{likely}, where {terms.dice_get} 0; "
        f"{p_text(model.dice.p_value)}.",
    )


def pays_without_a_model(model: ModelResult) -> bool:
    """Contacting everybody clearly pays, and no list clearly earns more."""
    if model.money is None or model.effect is None or model.effect.everybody is None:
        return False
    is_open = model.money.verdict is not MoneyVerdict.WORTH_IT and not model.undermined_by
    is_free = model.money.baseline is not Baseline.DICE
    return is_open and is_free and side_of_zero(model.effect.everybody) is Side.A


def money_verdict(
    evaluation: Assessment, model: ModelResult, spell: MoneySpeller = money_text
) -> Answer | None:
    money, effect = model.money, effect_of(model)
    if money is None or not (effect.over_nobody and effect.over_everybody and effect.everybody):
        return None
    tone, headline = wording.money_headline(evaluation, model)
    base = f"For {money.customers:,} customers, c" if money.customers else "C"
    everybody = f"ontacting everybody changes the profit by {likely_money(effect.everybody, spell)}"
    if effect.flagged_share in (0, 1):
        why = "every" if effect.flagged_share else "no"
        if effect.flagged_share and tone is Tone.UNDECIDED and not model.undermined_by:
            headline = "Undecided: all rows are flagged, so they cannot show if choosing pays."
        return Answer(tone, headline, f"It expects {why} contact to pay. {base}{everybody}.")
    detail = (
        f"{base}ontacting those flagged earns {likely_money(effect.over_nobody, spell)} against "
        f"contacting nobody, and {likely_money(effect.over_everybody, spell)} against everybody."
    )
    if money.baseline is Baseline.DICE:
        detail += (
            f" As many picked {model._terms.by_dice} earn {spell(money.baseline_profit, True)}."
        )
    if money.fixed_cost:
        detail += f" The model costs {spell(money.fixed_cost, False)}."
    if money.cross_fitted_gain is not None and money.verdict is not MoneyVerdict.NOT_WORTH_IT:
        detail += (
            " The threshold was chosen on these rows, so on as many new ones expect a gain of "
            f"{likely_money(money.cross_fitted_gain, spell)}."
        )
    if pays_without_a_model(model):
        detail += f" Contacting everybody does pay: {likely_money(effect.everybody, spell)}."
    return Answer(tone, headline, detail)


def arms(evaluation: Assessment) -> str:
    effect, column = effect_of(evaluation.best), quoted(evaluation.origin["treatment"])
    value = f" ({quoted(name)})" if (name := evaluation.origin.get("treated")) else ""
    return (
        f"By {column}, {effect.treated['rows']:,} were contacted{value} and "
        f"{effect.control['rows']:,} are the control group."
    )
