"""Tables of finished text, as they would stand in a paper."""

from collections.abc import Iterator
from dataclasses import dataclass

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.model_result import ModelResult
from outroll.frozen import Record
from outroll.messages.numbers import p_number, stated_percentage
from outroll.messages.terms import Terms
from outroll.messages.text import quoted
from outroll.report.paper.lines import (
    graded_models,
    lines,
    sample_size,
    shown_models,
    spelled,
)
from outroll.stats.intervals.estimate import Estimate


@dataclass(frozen=True)
class Table(Record):
    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    notes: str


def tables(evaluation: Assessment) -> tuple[Table, ...]:
    grades = (_grades(evaluation, model) for model in graded_models(evaluation))
    return _results(evaluation), *grades


def _results(evaluation: Assessment) -> Table:
    caption = (
        f"Results on {sample_size(evaluation)}: "
        f"{evaluation.positives:,} {quoted(evaluation.positive_label)} and "
        f"{evaluation.negatives:,} {quoted(evaluation.negative_label)}"
    )
    return Table(
        caption,
        ("Figure", *(model.name for model in shown_models(evaluation))),
        tuple(line.texts for line in lines(evaluation)),
        " ".join(_notes(evaluation)),
    )


def _notes(evaluation: Assessment) -> Iterator[str]:
    models, basis, terms = shown_models(evaluation), evaluation.best._basis, evaluation.best._terms
    yield _intervals(evaluation)
    yield "AUC: area under the ROC curve. LR: likelihood ratio."
    if terms is Terms.CLINICAL:
        yield "PPV and NPV: positive and negative predictive value."
    if any(model.calibration for model in models):
        yield (
            "ICI, E50 and E90: the mean, median and 90th percentile of the distance between the "
            "score and its smooth calibration curve."
        )
    if any(model.cross_fitted for model in models):
        yield (
            "A threshold chosen on these rows flatters the figures at it; the cross-fitted ones "
            "are what its rule should yield on new rows."
        )
    if basis.totals.is_weighted:
        yield "The four counts are sums of weights."
    if isinstance(prevalence := basis.options.prevalence, float):
        yield (
            f"Counts are the sample's; {terms.precision} and the like are restated for "
            f"{stated_percentage(prevalence)} {terms.positives}."
        )
    if len(models) < len(evaluation.models):
        yield f"Of {len(evaluation.models):,} models, {len(models)} are shown."
    if evaluation.training is not None and len(models) > 1:
        yield f"The chosen model is {quoted(evaluation.best.name)}."


def _grades(evaluation: Assessment, model: ModelResult) -> Table:
    terms, is_tested = model._terms, model._basis.is_probability
    rows = tuple(
        (
            grade.grade,
            f"{grade.rows:,}",
            f"{grade.positives:,}",
            spelled(Estimate(grade.mean_score), digits=4),
            spelled(grade.observed, digits=4),
            *[p_number(grade.p_value)] * is_tested,
        )
        for grade in model.grades or ()
    )
    mean = terms.Mean_score if is_tested else "Mean score"
    header = "Grade", "N", terms.Positives, mean, terms.Observed_rate, *["p"] * is_tested
    notes = [_intervals(evaluation)]
    if is_tested:
        notes.append(
            f"p: one-sided Jeffreys test; a small one says that the {terms.mean_score} is too low."
        )
    if model._basis.totals.is_weighted or model._basis.options.prevalence is not None:
        notes.append("The counts are the sample's, and the other figures the population's.")
    caption = f"{quoted(model.name)} by {quoted(evaluation.origin['grade'])}"
    return Table(caption, header, rows, " ".join(notes))


def _intervals(evaluation: Assessment) -> str:
    return f"In brackets: {stated_percentage(evaluation.confidence)} confidence intervals."
