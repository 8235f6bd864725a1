"""Which of an evaluation's figures and findings a report shows, and what it calls them."""

from collections.abc import Iterable
from dataclasses import replace

from outroll.evaluation.assessment import Assessment, Kind
from outroll.evaluation.comparisons.gaps import Gap
from outroll.evaluation.figures.worth import Money
from outroll.evaluation.model_result import ModelResult
from outroll.messages.errors import Finding, Severity
from outroll.messages.terms import Terms
from outroll.stats.tally.metrics import Metric, metric_table


def metrics(model: ModelResult) -> list[Metric]:
    """Every metric, titled and explained in the model's terms."""
    say = model._terms.say
    return [
        replace(one, title=say(one.title), meaning=say(one.meaning))
        for one in metric_table(model._basis.options.beta)
    ]


def leading_metrics(model: ModelResult) -> tuple[str, ...]:
    """The keys of the few that the field looks at first. A narrow table has the first two."""
    return {
        Terms.PLAIN: ("precision", "recall", "f1", "accuracy"),
        Terms.CLINICAL: ("recall", "specificity", "precision", "npv"),
        Terms.CREDIT: ("precision", "recall", "flagged"),
    }[model._terms]


def rates(model: ModelResult) -> tuple[str, ...]:
    """The keys of the rates in a table by threshold or by model."""
    if model._terms is Terms.CLINICAL:
        return "recall", "specificity", "precision"
    return "recall", "fallout", "specificity", "precision"


def warnings(findings: Iterable[Finding]) -> list[Finding]:
    """The findings to know before acting on the result."""
    return [one for one in findings if one.severity is Severity.WARNING]


def notes(findings: Iterable[Finding]) -> list[Finding]:
    return [one for one in findings if one.severity is Severity.NOTE]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def row_word(evaluation: Assessment) -> str:
    counted = "cases" if "count" in evaluation.origin else "rows"
    return "held-out rows" if evaluation.training else counted


def expected_gain(money: Money) -> float | None:
    return (money.cross_fitted_gain or money.gain).value


def could_earn_more(money: Money) -> bool:
    if money.best_threshold is None:
        return False
    return money.best_profit > float(money.profit) + 1e-9 * abs(money.best_profit)


def gaps(evaluation: Assessment, model: ModelResult) -> dict[str, Gap]:
    """By the figure's title."""
    own = (gap for gap in evaluation.gaps if gap.model == model.name)
    ranked_by = "balanced accuracy" if evaluation._kind is Kind.CLASSES else "AUC"
    return {ranked_by if gap.metric == "auc" else model._terms.word(gap.metric): gap for gap in own}
