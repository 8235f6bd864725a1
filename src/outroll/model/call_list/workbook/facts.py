"""A workbook's second sheet: what to expect of the list, and what made it."""

from collections.abc import Iterator, Sequence

from outroll.messages.errors import Finding, Severity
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
from outroll.model.call_list.workbook.answers import ROWS_SCORED, answers, outcome_heading
from outroll.model.call_list.workbook.money import money_format, values_in_words
from outroll.model.trained import TrainedModel
from outroll.tables.names import matching
from outroll.tables.write.workbook_output import Fact
from outroll.version import __version__

_COUNT, _ABOUT, _SHARE = "#,##0", "#,##0.0", "0.0#%"


def list_facts(
    model: TrainedModel, options: ListOptions, outcome: ScoringOutcome, carried: Sequence[str]
) -> list[Fact]:
    warnings = warnings_of(options, outcome)
    notes = [_told(one) for one in outcome.findings if one.severity is not Severity.WARNING]
    values = options.values and values_in_words(options.values, options.currency, model.positive)
    return [
        *[Fact("Warnings", is_warning=True)] * bool(warnings),
        *warnings,
        *_expected(model, options, outcome),
        *_afterwards(model, carried),
        *_columns(model, options),
        Fact("How it was made"),
        Fact("Table", outcome.source),
        Fact("Ranked by", EXPECTED_VALUE if options.values else score_column(model)),
        Fact("Values", values or "No amounts of money were given."),
        *_model(model, outcome),
        *[Fact("Notes")] * bool(notes),
        *notes,
    ]


def warnings_of(options: ListOptions, outcome: ScoringOutcome) -> list[Fact]:
    warnings = [Fact("Take care", text) for text in options.cautions]
    if count := outcome.written.unprofitable:
        text = f"A contact is not expected to pay where {EXPECTED_VALUE} is not above zero"
        warnings.append(Fact("Not all pay", f"{text}: in {count:,} of these rows."))
    return warnings + [_told(one) for one in outcome.findings if one.severity is Severity.WARNING]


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
        yield Fact("Expected value of the list", written.value, money_format(options.currency))
        yield Fact("Rows on it not expected to pay", written.unprofitable, _COUNT)
    if outcome.control_rows:
        yield Fact("Rows in the control group", outcome.control_rows, _COUNT)
        yield Fact(
            "The control group",
            "It was drawn at random. Do not contact it. Later, fill in the outcome of everyone on "
            "both sheets, reached or not, from your own records. Put all rows in one table, and "
            f"the column {GROUP} shows what the contact changed.",
        )
    yield Fact(ROWS_SCORED, outcome.scored.rows, _COUNT)
    yield Fact("Rows that reach the threshold", flagged.rows, _COUNT)
    yield Fact(f"Expected {yes} among these", flagged.positives, _ABOUT)
    yield Fact(
        "Keep in mind",
        f"These are sums of the model's {'uplifts' if is_uplift else 'probabilities'}. They hold "
        "if the rows are like those it learnt from, and chance will move the real counts."
        + " They do not say what a call changes."
        * (not is_uplift),
    )


def _afterwards(model: TrainedModel, carried: Sequence[str]) -> Iterator[Fact]:
    yield Fact("After each call")
    yield Fact(outcome_heading(model.label), "In this yellow column, choose what came of it.")
    for title, answer in zip(("Either", "Or"), answers(model), strict=True):
        yield Fact(title, answer, is_choice=True)
    yield Fact("Left empty", "Not called, not reached or not known yet. It never counts as a no.")
    if model._scorer.is_uplift:  # Only a control group can judge it.
        return
    way = "drop this workbook under Check in the app, or run: outroll check MODEL WORKBOOK"
    if not all(matching(column, carried) for column in model.columns):
        way = "check the table that was scored, with this workbook as its outcomes."
    yield Fact("Then", f"To see whether as many came as were expected, {way}")


def _model(model: TrainedModel, outcome: ScoringOutcome) -> Iterator[Fact]:
    yield Fact("Threshold", outcome.threshold, _SHARE)
    if outcome.is_given:
        yield Fact("The model's own threshold", model.threshold, _SHARE)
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
        return (
            f"On {model.held_out['rows']:,} rows that it had not seen, the model was {verdict}: "
            f"{title} {auc['value']:.3f}{likely}, where dice get {0.5 * (title == 'AUC'):g}."
            + " It then learnt from those rows too."
            * bool(model.held_out.get("refitted"))
        )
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
        LABELS,
        f"{yes} where the {'uplift' if is_uplift else 'probability'} reaches the threshold."
        + " It does not say whom to skip: the list goes by rank." * (options.top is not None),
    )


def _told(finding: Finding) -> Fact:
    return Fact(finding.code, str(finding.without(PERSONAL)))
