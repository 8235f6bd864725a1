"""A workbook's second sheet: what to expect of the list, and what made it."""

from collections.abc import Iterator, Sequence

from outroll.messages.errors import Finding
from outroll.messages.fields import PERSONAL
from outroll.messages.text import quoted
from outroll.model.call_list.control_group import GROUP
from outroll.model.call_list.options import ListOptions
from outroll.model.call_list.outcome import ScoringOutcome
from outroll.model.call_list.scored_columns import (
    CORRECT,
    EXPECTED_VALUE,
    LABELS,
    PROBABILITIES,
    RANK,
    UPLIFT,
    score_column,
)
from outroll.model.trained import TrainedModel
from outroll.tables.write.workbook_output import Fact
from outroll.version import __version__

_COUNT, _ABOUT, _MONEY = "#,##0", "#,##0.0", "#,##0.00"


def list_facts(model: TrainedModel, options: ListOptions, outcome: ScoringOutcome) -> list[Fact]:
    return [
        *_expected(model, options, outcome),
        Fact("How it was made"),
        Fact("Table", outcome.source),
        Fact("Ranked by", EXPECTED_VALUE if options.values else score_column(model)),
        Fact("Values", str(options.values or "none")),
        *_model(model, outcome),
        *_columns(model, options),
        *_findings(outcome.findings),
    ]


def held_out_facts(model: TrainedModel, outcome: ScoringOutcome) -> list[Fact]:
    return [
        Fact("These rows"),
        Fact("Held-out rows", outcome.scored.rows, _COUNT),
        Fact(UPLIFT, f"How much a contact raises the probability of {quoted(model.positive)}.")
        if model._scorer.is_uplift
        else Fact(CORRECT, f"Whether {LABELS} agrees with {quoted(model.label)}."),
        Fact("How they were scored"),
        *_model(model, outcome),
    ]


def _expected(model: TrainedModel, options: ListOptions, outcome: ScoringOutcome) -> Iterator[Fact]:
    is_uplift, written, flagged = model._scorer.is_uplift, outcome.written, outcome.flagged
    yes = "extra " * is_uplift + quoted(model.positive)
    yield Fact("What to expect")
    yield Fact("Rows on the list", written.rows, _COUNT)
    yield Fact(f"Expected {yes} on the list", written.positives, _ABOUT)
    if options.top is not None:
        yield Fact(f"Expected {yes} if dice picked it", outcome.by_dice, _ABOUT)
    if options.values is not None:
        yield Fact("Expected value of the list", written.value, _MONEY)
        yield Fact("Rows on it not expected to pay", written.unprofitable, _COUNT)
    if outcome.control_rows:
        yield Fact("Rows in the control group", outcome.control_rows, _COUNT)
        yield Fact(
            "The control group",
            f"It was drawn at random. Do not contact it. Later, put both sheets' rows in one table "
            f"with their outcomes, and the column {GROUP} shows what the contact changed.",
        )
    yield Fact("Rows scored", outcome.scored.rows, _COUNT)
    yield Fact("Rows that reach the threshold", flagged.rows, _COUNT)
    yield Fact(f"Expected {yes} among these", flagged.positives, _ABOUT)
    yield Fact(
        "Keep in mind",
        f"These are sums of the model's {'uplifts' if is_uplift else 'probabilities'}. They hold "
        "if the rows are like those it learnt from, and chance will move the real counts."
        + " They do not say what a call changes."
        * (not is_uplift),
    )


def _model(model: TrainedModel, outcome: ScoringOutcome) -> Iterator[Fact]:
    yield Fact("Threshold", outcome.threshold)
    if outcome.is_given:
        yield Fact("The model's own threshold", model.threshold)
    yield Fact("Model", model.learner)
    if model._sources:
        yield Fact("From", ", ".join(path.name for path in model._sources[:5]))
    yield Fact("Predicts", f"{quoted(model.label)} is {quoted(model.positive)}")
    if judged := _judged(model):
        yield Fact("On held-out rows", judged)
    yield Fact("Written by", f"outroll {__version__}")


def _judged(model: TrainedModel) -> str | None:
    """A model file may hold anything in `held_out`, which scoring does not depend on."""
    try:
        title, auc, dice = "AUC", model.held_out["auc"], model.held_out["dice"]
        if model._scorer.is_uplift:
            title, auc = "Qini", model.held_out["effect"]["qini"]
        likely = "" if auc["low"] is None else f" (likely {auc['low']:.3f} to {auc['high']:.3f})"
        verdict = "not told apart from dice" if dice == "undecided" else f"{dice} than dice"
        verdict += ". It then learnt from those rows too" * bool(model.held_out.get("refitted"))
        return f"{title} {auc['value']:.3f}{likely} on {model.held_out['rows']:,} rows: {verdict}"
    except (KeyError, TypeError, ValueError):
        return None


def _columns(model: TrainedModel, options: ListOptions) -> Iterator[Fact]:
    yes = quoted(model.positive)
    yield Fact("The columns")
    yield Fact(RANK, "1 is the best. Among equals, the earlier row of the table comes first.")
    is_uplift = model._scorer.is_uplift
    yield Fact(PROBABILITIES, f"The model's probability of {yes}{', if contacted' * is_uplift}.")
    if is_uplift:
        yield Fact(UPLIFT, "How much of that probability is owed to the contact.")
    if options.values is not None:
        yield Fact(EXPECTED_VALUE, "What acting on the row is expected to earn over leaving it.")
    if options.reasons is not None:
        yield Fact(
            "Reasons", "What moved the row's score most. They describe the model, not causes."
        )
    yield Fact(
        LABELS, f"{yes} where the {'uplift' if is_uplift else 'probability'} reaches the threshold."
    )


def _findings(findings: Sequence[Finding]) -> Iterator[Fact]:
    if findings:
        yield Fact("Findings")
        yield from (Fact(finding.code, str(finding.without(PERSONAL))) for finding in findings)
