"""What the sections of a report hold. The terminal and the page each lay it out in their way."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.comparisons import Comparison
from outroll.evaluation.comparisons.gaps import Gap
from outroll.evaluation.figures.worth import Money
from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import Finding, Severity
from outroll.messages.terms import Terms
from outroll.stats.calibration.calibration import Calibration
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.tally.metrics import Metric, metric_table


class Figure(NamedTuple):
    short_title: str
    estimate: Estimate
    # What dice get, or how to read it.
    guide: float | str
    long_title: str = ""


def metrics(model: ModelResult) -> list[Metric]:
    """Every metric, titled and explained in the model's terms."""
    say = model.terms.say
    return [
        replace(one, title=say(one.title), meaning=say(one.meaning))
        for one in metric_table(model.basis.options.beta)
    ]


def leading_metrics(model: ModelResult) -> tuple[str, ...]:
    """The keys of the few that the field looks at first. A narrow table has the first two."""
    return {
        Terms.PLAIN: ("precision", "recall", "f1", "accuracy"),
        Terms.CLINICAL: ("recall", "specificity", "precision", "npv"),
        Terms.CREDIT: ("precision", "recall", "flagged"),
    }[model.terms]


def rates(model: ModelResult) -> tuple[str, ...]:
    """The keys of the rates in a table by threshold or by model."""
    if model.terms is Terms.CLINICAL:
        return "recall", "specificity", "precision"
    return "recall", "fallout", "specificity", "precision"


def ranking(model: ModelResult) -> list[Figure]:
    start, end = model.basis.options.fallout_range
    span, by_dice = f"{start:g} to {end:g}", (end**2 - start**2) / 2
    partial = model.terms.say("Partial AUC, fallout {}", span)
    return [
        Figure("AUC", model.auc, 0.5),
        Figure("Gini", model.gini, 0.0),
        Figure("Average precision", model.average_precision, model.basis.prevalence),
        Figure(f"Partial AUC ({span})", model.partial_auc, by_dice, partial),
        Figure("KS", model.ks, 0.0, "Kolmogorov-Smirnov"),
    ]


def probabilities(of: Calibration) -> list[Figure]:
    return [
        Figure("Brier score", of.brier, "mean squared error; lower is better"),
        Figure("Log loss", of.log_loss, "lower is better"),
        Figure("Slope", of.slope, "1 is right; under 1 is too extreme", "Calibration slope"),
        Figure(
            "Intercept", of.intercept, "0 is right; under 0 is too high", "Calibration intercept"
        ),
        Figure("ECE", of.ece, "mean gap between score and outcome", "Expected calibration error"),
    ]


def brier_parts(of: Calibration) -> str:
    return ", ".join(f"{key.replace('_', ' ')} {part:.4f}" for key, part in of.brier_parts.items())


def warnings(evaluation: Assessment) -> list[Finding]:
    """The findings to know before acting on the result."""
    return [one for one in evaluation.findings if one.severity is Severity.WARNING]


def notes(evaluation: Assessment) -> list[Finding]:
    return [one for one in evaluation.findings if one.severity is Severity.NOTE]


def row_word(evaluation: Assessment) -> str:
    counted = "cases" if "count" in evaluation.origin else "rows"
    return "held-out rows" if evaluation.training else counted


def expected_gain(money: Money) -> float | None:
    return (money.cross_fitted_gain or money.gain).value


def could_earn_more(money: Money) -> bool:
    return money.best_profit > float(money.profit) + 1e-9 * abs(money.best_profit)


def pairs(evaluation: Assessment, most: int) -> list[Comparison]:
    """All of them, or past that many only those with the best model."""
    best, every = evaluation.best.name, evaluation.comparisons
    return [pair for pair in every if len(every) <= most or best in (pair.a, pair.b)]


def gaps(evaluation: Assessment, model: ModelResult) -> dict[str, Gap]:
    """By the figure's title."""
    own = (gap for gap in evaluation.gaps if gap.model == model.name)
    return {"AUC" if gap.metric == "auc" else model.terms.say(gap.metric): gap for gap in own}


def by_method(figures: Mapping[str, Estimate]) -> dict[str, list[str]]:
    """The titles of the figures whose interval was made by each method."""
    titles: dict[str, list[str]] = {}
    for title, figure in figures.items():
        if figure.method:
            titles.setdefault(figure.method, []).append(title)
    return titles
