"""The terminal's sections on several models and on groups."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.comparisons import Comparison
from outroll.evaluation.comparisons.pairs import Difference
from outroll.evaluation.model_result import ModelResult
from outroll.messages.message import Message
from outroll.messages.numbers import ends, money_text, number, p_number
from outroll.messages.terms import Terms
from outroll.messages.text import quoted
from outroll.report.content import sections
from outroll.report.content.formats import methods, money_ends
from outroll.report.content.groups import reliance
from outroll.report.content.operating import ALL_PAIRS_UP_TO, WINNERS
from outroll.report.content.outputs import JSON
from outroll.report.content.thresholds import threshold_label, with_direction
from outroll.report.content.wording import CLEAREST_GAP
from outroll.report.terminal.shapes import grid, line, section
from outroll.stats.intervals.estimate import Estimate, Side
from outroll.stats.tally.curves import Dominance

CROSSINGS_NAMED = 3


def parts(evaluation: Assessment) -> Iterator[RenderableType]:
    if len(evaluation.models) > 1:
        yield section("All models", *_overview({model.name: model for model in evaluation.models}))
        yield from _comparisons(evaluation)
    if evaluation.groups:
        yield from _groups(evaluation)


def _overview(
    models: dict[str, ModelResult], whole: ModelResult | None = None
) -> list[RenderableType]:
    """`whole` is given where these are its groups."""
    sizes, first = whole is not None, next(iter(models.values()))
    say, keys = first.terms.say, sections.rates(first)
    ranking, cutting = [], []
    for name, model in models.items():
        auc = "undefined" if model.auc.value is None else number(model.auc.value)
        counts = [f"{int(count):,}" for count in model.basis.totals.cases]
        last = counts if sizes else [number(model.average_precision.value, 3)]
        ranking.append((name, auc, ends(model.auc), model.dice.verdict, *last))
        rates = (number(model.metrics[key].value, 3) for key in keys)
        own = model.money
        worth = (money_text(sections.expected_gain(own)), own.verdict) if own else ("", "")
        cutting.append(
            (name, with_direction(model, threshold_label(whole or model)), *rates, *worth)
        )
    last = [say("positives"), say("negatives")] if sizes else ["avg. precision"]
    money = "gain" if any(model.money for model in models.values()) else ""
    return [
        grid(["", "AUC", "interval", say("vs dice"), *last], ranking, "lrrl" + "r" * len(last)),
        line(""),
        grid(["", "threshold", *map(say, keys), money, ""], cutting, f"lr{'r' * len(keys)}rl"),
    ]


def _comparisons(evaluation: Assessment) -> Iterator[RenderableType]:
    pairs, everyone = sections.pairs(evaluation, ALL_PAIRS_UP_TO), evaluation.comparisons
    in_json = Message("in-json.pairs", pairs=len(everyone), json=JSON)
    rest = "" if len(pairs) == len(everyone) else f" {in_json}"
    rows = [
        _tested(pair, number(pair.auc_difference.value), ends(pair.auc_difference), pair)
        for pair in pairs
    ]
    header = ["first", "second", "lead", "interval", "p", "better"]
    yield section(
        "Differences in AUC",
        grid(header, rows, "llrrrl"),
        *(line(_dominance(pair, evaluation.best.terms)) for pair in pairs),
        line(f"{_methods([p.auc_difference for p in pairs])}Only p is Holm-adjusted.{rest}", "dim"),
    )
    profits = [(pair, pair.profit) for pair in pairs if pair.profit is not None]
    if profits:
        rows = [
            _tested(pair, money_text(test.difference.value), money_ends(test.difference), test)
            for pair, test in profits
        ]
        note = _methods([test.difference for _, test in profits])
        yield section("Differences in profit", grid(header, rows, "llrrrl"), line(note, "dim"))


def _tested(
    pair: Comparison, value: str, span: str, test: Comparison | Difference
) -> Sequence[str]:
    return pair.a, pair.b, value, span, p_number(test.p_adjusted), WINNERS[test.verdict]


def _methods(figures: Sequence[Estimate]) -> str:
    return f"Intervals: {named}. " if (named := methods(figures)) else ""


def _dominance(pair: Comparison, terms: Terms) -> str:
    a, b = quoted(pair.a), quoted(pair.b)
    if pair.dominance is Dominance.SAME:
        return f"{a} and {b} have the same ROC curve."
    if pair.dominance is not Dominance.CROSS:
        upper, lower = (a, b) if pair.dominance is Dominance.A else (b, a)
        return f"The ROC curve of {upper} lies above that of {lower}."
    places = [f"{fallout:.3f}" for fallout in pair.crossings]
    if len(places) <= CROSSINGS_NAMED:
        return terms.say("{} and {} cross at fallout {}.", a, b, ", ".join(places))
    text = "{} and {} cross {} times, at fallouts {} to {}."
    return terms.say(text, a, b, len(places), places[0], places[-1])


def _groups(evaluation: Assessment) -> Iterator[RenderableType]:
    best, by = evaluation.best.name, quoted(evaluation.origin.get("by", "group"))
    members = {name: group.best for name, group in evaluation.groups.items()}
    yield section(f"{quoted(best)} by {by}", *_overview(members, evaluation.best))
    if said := reliance(evaluation, evaluation.best):
        yield line(str(said))
    if gaps := sections.gaps(evaluation, evaluation.best):
        rows = [
            (
                evaluation.best.terms.say(title),
                gap.a,
                gap.b,
                number(gap.difference.value, 3),
                ends(gap.difference),
                "undecided" if gap.verdict is Side.UNDECIDED else "they differ",
            )
            for title, gap in gaps.items()
        ]
        yield section(
            "Widest gaps between groups",
            grid(["", "higher", "lower", "gap", "interval", ""], rows, "lllrrl"),
            line(_methods([gap.difference for gap in gaps.values()]), "dim"),
            line(CLEAREST_GAP, "dim") if len(evaluation.groups) > 2 else None,
        )
