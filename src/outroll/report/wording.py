"""The verdicts as plain sentences, for the terminal and the page alike."""

from typing import TYPE_CHECKING, NamedTuple

from outroll.inference.estimate import Estimate, digits_apart
from outroll.results.model_result import ModelResult
from outroll.text import listed, quoted

if TYPE_CHECKING:
    from outroll.results.assessment import Evaluation


class Verdict(NamedTuple):
    # "good", "bad" or "undecided".
    tone: str
    headline: str
    detail: str


def p_text(p_value: float | None) -> str:
    if p_value is None:
        return "no p-value"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def money_text(amount: float | None, signed: bool = False) -> str:
    if amount is None:
        return "–"
    digits = f"{abs(amount):,.0f}" if abs(amount) >= 100 else f"{abs(amount):.3g}"
    return ("-" if amount < 0 else "+" if signed and amount > 0 else "") + digits


def dice_verdict(evaluation: "Evaluation", model: ModelResult) -> Verdict:
    name, auc = quoted(model.name), model.auc
    tone, headline = {
        "better": ("good", f"{name} is better than dice."),
        "worse": ("bad", f"{name} is worse than dice."),
        "undecided": ("undecided", f"Undecided: these rows cannot tell {name} from dice."),
    }[model.dice.verdict]
    percent = f".{digits_apart(auc, 1, '%')}%"
    likely = "" if auc.low is None else f" (likely {auc.low:{percent}} to {auc.high:{percent}})"
    return Verdict(
        tone,
        headline,
        f"Given one {quoted(evaluation.positive_label)} and one "
        f"{quoted(evaluation.negative_label)}, it puts them in the right order {auc:{percent}} "
        f"of the time{likely}. Dice manage 50%; {p_text(model.dice.p_value)}.",
    )


def best_model_verdict(evaluation: "Evaluation") -> Verdict | None:
    best = evaluation.best.name
    rivals: dict[str, list[str]] = {"behind": [], "ahead": [], "undecided": []}
    richer = []
    for pair in evaluation.comparisons:
        if best in (pair.a, pair.b):
            side, rival = ("a", pair.b) if pair.a == best else ("b", pair.a)
            place = {side: "behind", "undecided": "undecided"}.get(pair.verdict, "ahead")
            rivals[place].append(rival)
            if pair.profit is not None and pair.profit.verdict not in (side, "undecided"):
                richer.append(rival)
    if not any(rivals.values()):
        return None

    name, trained = quoted(best), evaluation.training is not None
    details = ["It was chosen on the training rows." if trained else "It has the highest AUC."]
    for place, opening in (
        ("ahead", "On these rows it is clearly behind"),
        ("behind", "It is clearly ahead of"),
        ("undecided", "These rows cannot tell it from"),
    ):
        if rivals[place]:
            details.append(f"{opening} {listed(rivals[place], 6)}.")
    if richer:
        details.append(f"But {listed(richer, 6)} clearly earns more, each at its threshold.")
    if rivals["ahead"]:
        return Verdict("bad", f"{name} was chosen, but is not the best here.", " ".join(details))
    if rivals["undecided"]:
        lead = "was chosen" if trained else "leads"
        return Verdict(
            "undecided", f"{name} {lead}; the best model is undecided.", " ".join(details)
        )
    if richer:
        return Verdict("undecided", f"{name} ranks best, but earns less.", " ".join(details))
    return Verdict("good", f"{name} is the best model.", " ".join(details))


def money_verdict(evaluation: "Evaluation", model: ModelResult) -> Verdict | None:
    money = model.money
    if money is None:
        return None
    name = quoted(model.name)
    tone, headline = {
        "worth it": ("good", f"{name} is worth it."),
        "not worth it": ("bad", f"{name} is not worth it at this threshold."),
        "undecided": ("undecided", f"Undecided: {name} may or may not pay at this threshold."),
    }[money.verdict]
    baseline = (
        "picking as many by dice" if money.baseline == "dice" else f"flagging {money.baseline}"
    )
    cost = f" and costs {money_text(money.fixed_cost)}" if money.fixed_cost else ""
    detail = (
        f"It earns {money_text(money.profit.value)}{cost}, where {baseline} earns "
        f"{money_text(money.baseline_profit)}: a gain of "
    )
    if money._loses_to_nobody:
        tone, headline = (
            "undecided",
            f"{headline[:-1]} against dice, but flagging nobody earns more.",
        )
    if money.cross_fitted_gain is None:
        return Verdict(tone, headline, f"{detail}{_likely_money(money.gain)}.")
    return Verdict(
        tone,
        headline,
        f"{detail}{money_text(money.gain.value, True)}. The threshold was chosen on these rows, "
        f"so on as many new ones expect {_likely_money(money.cross_fitted_gain)}.",
    )


def _likely_money(figure: Estimate) -> str:
    value, low, high = (money_text(x, True) for x in (figure.value, figure.low, figure.high))
    return value if figure.low is None else f"{value} (likely {low} to {high})"
