"""The terminal's sections on several models and on groups."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from outroll.inference.estimate import Estimate
from outroll.report.formats import ends, number
from outroll.report.terminal.shapes import grid, line, section
from outroll.report.wording import money_text
from outroll.results.assessment import Evaluation
from outroll.results.comparisons import Comparison
from outroll.results.model_result import ModelResult
from outroll.text import quoted

CROSSINGS_NAMED = 3


def sections(evaluation: Evaluation) -> Iterator[RenderableType]:
    if len(evaluation.models) > 1:
        yield section("All models", *_overview({model.name: model for model in evaluation.models}))
        yield from _comparisons(evaluation)
    if evaluation.groups:
        yield from _groups(evaluation)


def _overview(models: dict[str, ModelResult], sizes: bool = False) -> list[RenderableType]:
    ranking, cutting = [], []
    for name, model in models.items():
        auc = "undefined" if model.auc.value is None else number(model.auc.value)
        counts = [f"{int(count):,}" for count in model.basis.totals[0]]
        last = counts if sizes else [number(model.average_precision.value, 3)]
        ranking.append((name, auc, ends(model.auc), model.dice.verdict, *last))
        rates = (number(model.metrics[key].value, 3) for key in ("recall", "fallout", "precision"))
        expected = model.money and (model.money.cross_fitted_gain or model.money.gain)
        worth = (
            (money_text(expected.value), model.money.verdict)
            if model.money and expected
            else ("", "")
        )
        cutting.append((name, f"{model.threshold:.4g}", *rates, *worth))
    last = ["positives", "negatives"] if sizes else ["avg. precision"]
    money = "gain" if any(model.money for model in models.values()) else ""
    return [
        grid(["", "AUC", "interval", "vs dice", *last], ranking, "lrrl" + "r" * len(last)),
        line(""),
        grid(["", "threshold", "recall", "fallout", "precision", money, ""], cutting, "lrrrrrl"),
    ]


def _comparisons(evaluation: Evaluation) -> Iterator[RenderableType]:
    best, everyone = evaluation.best.name, evaluation.comparisons
    pairs = [pair for pair in everyone if len(everyone) <= 6 or best in (pair.a, pair.b)]
    rest = "" if len(pairs) == len(everyone) else f" --json has all {len(everyone)} pairs."
    rows = [
        _tested(
            pair,
            number(pair.auc_difference.value),
            ends(pair.auc_difference),
            pair.p_adjusted,
            pair.verdict,
        )
        for pair in pairs
    ]
    header = ["first", "second", "lead", "interval", "p", "better"]
    yield section(
        "Differences in AUC",
        grid(header, rows, "llrrrl"),
        *(line(_dominance(pair)) for pair in pairs),
        line(f"{_methods([p.auc_difference for p in pairs])}Only p is Holm-adjusted.{rest}", "dim"),
    )
    profits = [(pair, pair.profit) for pair in pairs if pair.profit is not None]
    if profits:
        rows = [
            _tested(
                pair,
                money_text(test.difference.value),
                f"{money_text(test.difference.low)} to {money_text(test.difference.high)}",
                test.p_adjusted,
                test.verdict,
            )
            for pair, test in profits
        ]
        methods = _methods([test.difference for _, test in profits])
        yield section("Differences in profit", grid(header, rows, "llrrrl"), line(methods, "dim"))


def _tested(
    pair: Comparison, value: str, span: str, p: float | None, verdict: str
) -> Sequence[str]:
    p_text = "<0.001" if p is not None and p < 0.001 else number(p, 3)
    return pair.a, pair.b, value, span, p_text, {"a": "first", "b": "second"}.get(verdict, verdict)


def _methods(figures: Sequence[Estimate]) -> str:
    methods = dict.fromkeys(figure.method for figure in figures if figure.method)
    return f"Intervals: {'; '.join(methods)}. " if methods else ""


def _dominance(pair: Comparison) -> str:
    a, b = quoted(pair.a), quoted(pair.b)
    if pair.dominance == "same":
        return f"{a} and {b} have the same ROC curve."
    if pair.dominance != "cross":
        upper, lower = (a, b) if pair.dominance == "a" else (b, a)
        return f"The ROC curve of {upper} lies above that of {lower}."
    places = [f"{fallout:.3f}" for fallout in pair.crossings]
    if len(places) <= CROSSINGS_NAMED:
        return f"{a} and {b} cross at fallout {', '.join(places)}."
    return f"{a} and {b} cross {len(places)} times, at fallouts {places[0]} to {places[-1]}."


def _groups(evaluation: Evaluation) -> Iterator[RenderableType]:
    best, by = evaluation.best.name, quoted(evaluation.origin.get("by", "group"))
    members = {name: group.best for name, group in evaluation.groups.items()}
    yield section(f"{quoted(best)} by {by}", *_overview(members, sizes=True))
    gaps = [gap for gap in evaluation.gaps if gap.model == best]
    if gaps:
        rows = [
            (
                gap.metric.replace("auc", "AUC"),
                gap.a,
                gap.b,
                number(gap.difference.value, 3),
                ends(gap.difference),
                "undecided" if gap.verdict == "undecided" else "they differ",
            )
            for gap in gaps
        ]
        yield section(
            "Widest gaps between groups",
            grid(["", "highest", "lowest", "gap", "interval", ""], rows, "lllrrl"),
            line(_methods([gap.difference for gap in gaps]), "dim"),
        )
