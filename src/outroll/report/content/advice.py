"""A check's advice in words: a headline for each reason, what speaks for it, and the next step."""

from collections.abc import Mapping, Sequence
from typing import Any

from outroll.messages.message import Message
from outroll.messages.numbers import short_threshold
from outroll.messages.shell import shell_line, shell_word
from outroll.messages.text import listed, quoted
from outroll.messages.voices import TERMINAL, Remedy
from outroll.monitoring.advice import Action, Advice, Cause, Reason
from outroll.monitoring.drift.population import Stability
from outroll.monitoring.performance.performance import Performance, Standing
from outroll.monitoring.trial import Tried
from outroll.monitoring.verdicts import Verdicts
from outroll.report.content.check import or_lower
from outroll.report.content.wording import Answer, Tone

_EXPORT = "Make sure that the change is real, and no fault in the export."
_TRAIN = "Train again, on recent rows."
_OUTCOMES = "See whether the outcomes are right."
# How the new rows are read and priced.
_ALSO_FOR_RETRAIN = (
    *("label", "earns", "costs", "value", "missing", "sheet", "hidden"),
    *("delimiter", "decimal", "dates", "encoding", "no_header", "table", "query"),
)

# For each reason its tone, its headline, and what is always said of it.
_WORDS = {
    Reason.INVERTED: (
        Tone.UNDECIDED,
        "Say which way the scores run, or take the other class as positive.",
        "As they were read, they rank the earlier rows worse than dice.",
    ),
    Reason.FAILED_JOIN: (
        Tone.BAD,
        "Mend the IDs, so that the outcomes find their rows.",
        "Most IDs of each table are not in the other. Write them alike in both.",
    ),
    Reason.BROKEN_COLUMNS: (
        Tone.BAD,
        "Mend {columns} before you use these scores.",
        "This looks like a fault in the export. If it is meant, the model must learn it anew.",
    ),
    Reason.OWN_ROWS: (
        Tone.UNDECIDED,
        "Check again with rows that the model has not seen.",
        "A model looks better on the rows that it was trained on than it is.",
    ),
    Reason.NO_OUTCOMES: (Tone.UNDECIDED, "Check again when the outcomes are in.", ""),
    Reason.NEEDS_TRIAL: (
        Tone.UNDECIDED,
        "Keep a control group in the next campaign, and evaluate the model on its results.",
        "So far only the customers are judged, and not the model.",
    ),
    Reason.LOST_CLASS: (
        Tone.BAD,
        _OUTCOMES,
        "One class has all but vanished{there}. Either the export is broken, or something grave "
        "has happened. Do not use the model until you know which.",
    ),
    Reason.SWAPPED: (
        Tone.BAD,
        _OUTCOMES,
        "They are just what was expected{there}, but with the two classes swapped.",
    ),
    Reason.TOP_OF_LIST: (
        Tone.UNDECIDED,
        "Check again with outcomes of lower scores too.",
        "Among the best rows alone, any model ranks worse than among all, and gains little over "
        "calling them all. Pass the whole table, or a random part of it. For that, also call some "
        "who are picked at random.",
    ),
    Reason.LEAK: (
        Tone.BAD,
        "See how {columns} was filled in.",
        "In these rows it gives the outcome away, as if it was changed once that was known.",
    ),
    Reason.UNRELATED: (
        Tone.BAD,
        _OUTCOMES,
        "Neither the model nor a quick new one can foretell them{there}, as if they stood beside "
        "the wrong rows. If they are right, stop using the model.",
    ),
    Reason.BETTER_MODEL: (Tone.BAD, _TRAIN, ""),
    Reason.MAY_DO_BETTER: (Tone.BAD, _TRAIN, ""),
    Reason.PENDING: (
        Tone.UNDECIDED,
        "Check again when all outcomes are in.",
        "Those that are in may be unlike the others, as when one class is learnt of sooner. "
        "Leave out rows that will never have one, if they are like the rest.",
    ),
    Reason.CANNOT_PAY: (
        Tone.BAD,
        "Stop using the model, and flag {instead}.",
        "No threshold is likely to earn more than that{there}.",
    ),
    Reason.NO_SKILL: (
        Tone.BAD,
        "Stop using the model.",
        "It has hardly beaten dice so far, if at all. Look for more telling columns.",
    ),
    Reason.BETTER_THRESHOLD: (Tone.BAD, "Move the threshold to {threshold}.", ""),
    Reason.FAILED_GRADE: (
        Tone.BAD,
        "Estimate the grades' probabilities again, on recent rows.",
        "At least one grade has clearly more positives{there} than its scores say.",
    ),
    Reason.UNKNOWN_AIM: (
        Tone.UNDECIDED,
        "Say what a hit earns and what acting costs.",
        "Only then can a check tell whether the threshold still fits, and where it belongs.",
    ),
    Reason.NO_BETTER_MODEL: (
        Tone.UNDECIDED,
        "Keep the model for now, and check again with more rows.",
        "Make sure that the outcomes are recorded as before.",
    ),
    Reason.NOT_COMPARED: (
        Tone.UNDECIDED,
        "Check again with every column compared.",
        "A column that was not compared may have changed unnoticed.",
    ),
    Reason.HARDER_CUSTOMERS: (
        Tone.UNDECIDED,
        "Keep the model.",
        "These customers are harder to tell apart, and it does as well as was expected of them. "
        + _EXPORT,
    ),
    Reason.THRESHOLD_FITS: (
        Tone.UNDECIDED,
        "Keep the threshold.",
        "No other is clearly better, but do not read the scores as chances.",
    ),
    Reason.HOLDS: (
        Tone.GOOD,
        "Nothing needs doing.",
        "As far as these rows show, the model does what it should.",
    ),
    Reason.NO_SIGN: (
        Tone.UNDECIDED,
        "No reason to act.",
        "Nothing has clearly failed, and a large fall is ruled out.",
    ),
    Reason.FEW_OUTCOMES: (
        Tone.UNDECIDED,
        "Check again with more outcomes.",
        "Nothing has clearly failed, but these are too few to vouch for the model.",
    ),
}


def advice_answer(check: Verdicts) -> Answer:
    advice = check.advice
    if advice.reason is Reason.NO_OUTCOMES:
        return _without_outcomes(check)
    found = next(
        (p.performance for p in check.periods if p.name == advice.period), check.performance
    )
    tone, headline, always = _WORDS[advice.reason]
    there = "" if advice.period is None else f" in {advice.period}"
    fields = {
        "there": there,
        "columns": listed(advice.columns, 3),
        "instead": advice.instead,
        "threshold": f"{advice.threshold or 0:.15g}{or_lower(check)}",
    }
    sentences = [always.format(**fields)]
    if found is not None and advice.action is not Action.MEND:
        sentences = [_cause(advice, there), _tried(advice), *sentences, _more(check, found)]
    return Answer(tone, headline.format(**fields), " ".join(filter(None, sentences)))


def _without_outcomes(check: Verdicts) -> Answer:
    """Speaks of the customers only."""
    advice, (tone, headline, _) = check.advice, _WORDS[Reason.NO_OUTCOMES]
    detail = "So far only the customers are judged, and not the model."
    if check.population.score is None:
        detail = "Without scores and outcomes, a check cannot tell whether a model still works."
        headline = {
            Stability.CHANGED: "Find out why the columns changed.",
            Stability.SAME: "Add scores and outcomes, to judge a model.",
            Stability.UNDECIDED: "Check again with more rows, and all columns.",
        }[check.population.verdict]
    elif advice.columns:
        headline = "Name the column of outcomes, if there is one."
        detail += f" They may be in {' or '.join(map(quoted, advice.columns[:3]))}."
    elif check._is_call_list:
        detail = "Fill them in, and save the list."
    elif advice.cause is Cause.CUSTOMERS:
        detail = f"{_EXPORT} A model may well cope with other customers."
    return Answer(tone, headline, detail)


def _cause(advice: Advice, there: str) -> str:
    if advice.odds is not None:
        how = "commoner" if advice.odds > 1 else "rarer"
        return f"Positives are clearly {how}{there} than the scores say."
    if advice.cause is Cause.BEHAVIOUR:
        return f"Behaviour has changed: the model does worse{there} than these customers explain."
    return f"This rests on the rows{there}." if there else ""


def _tried(advice: Advice) -> str:
    if (trial := advice.trial) is None or advice.reason is Reason.FAILED_GRADE:
        was_due = advice.reason in (Reason.MAY_DO_BETTER, Reason.HARDER_CUSTOMERS)
        return "Whether a new model does better could not be tried." * was_due
    aucs = f"an AUC of {trial.auc:.3f} against {trial.model_auc:.3f}"
    if trial.tried is Tried.COLUMNS_PUT_BACK:
        put_back = "With the changed numbers put back on their old scale"
        return f"{put_back}, the model gets {aucs}, which a new one could learn. {_EXPORT}"
    if advice.reason is Reason.BETTER_MODEL:
        return f"A quick model, fitted to some of these rows, beats it on the others: {aucs}."
    if advice.reason is Reason.MAY_DO_BETTER:
        return f"A quick model of these rows gets {aucs}, and a full one may do better."
    if advice.reason in (Reason.BETTER_THRESHOLD, Reason.THRESHOLD_FITS, Reason.UNKNOWN_AIM):
        return "A quick model of these rows is not clearly worth the change."
    return f"A quick model of these rows is not clearly worth the change: {aucs}."


def _more(check: Verdicts, found: Performance) -> str:
    advice = check.advice
    if advice.reason is Reason.BETTER_THRESHOLD:
        was = short_threshold(check.threshold)
        why = f"A score of {advice.threshold:g} now means what {was} did."
        if found.parts.money is not None:
            why = f"The new threshold earns more on these rows than {was} does."
        return f"{why} {_EXPORT}" if check.population.verdict is Stability.CHANGED else why
    if advice.action is Action.TRAIN_AGAIN and advice.threshold is not None:
        return f"Until a new model replaces it, the threshold {advice.threshold:g} earns more."
    if advice.action is Action.TRAIN_AGAIN and advice.instead is not None:
        return f"Until a new model replaces it, flagging {advice.instead} earns more."
    if advice.reason is Reason.FEW_OUTCOMES and found.reference_auc.value is None:
        return "It also takes a reference with its outcomes."
    is_open = found.parts.ranking is Standing.UNDECIDED
    if advice.reason in (Reason.NO_SIGN, Reason.FEW_OUTCOMES) and is_open and _stays_open(found):
        return "The earlier AUC is itself too uncertain to rule out a small fall."
    return ""


def _stays_open(found: Performance) -> bool:
    """Even the reference's very AUC, known exactly, would not be seen to hold."""
    past, now = found.reference_auc, found.auc
    if past.high is None or now.low is None:
        return False
    # While the new AUC is the less certain by far, more outcomes can still show a fall.
    return past.high - float(past) > max(found.margin, (float(now) - now.low) / 2)


def next_step(
    check: Verdicts, reference: str, tables: Sequence[str], given: Mapping[str, Any]
) -> Message | None:
    """For the command line, whose arguments these are. None where no command can follow it."""
    advice, is_model = check.advice, check.reference["kind"] == "model"
    model = shell_word(reference)
    if advice.action is Action.TRAIN_AGAIN and is_model:
        flags = _flags(given)
        has_outcomes = not any(given.get(f"outcomes{one}") for one in ("", "_table", "_query"))
        key = "after-check.retrain" if has_outcomes else "after-check.join-and-retrain"
        new = shell_line(tables) if has_outcomes else "TABLE"
        return Message(key, model_file=model, file=reference, table_word=" ".join([new, *flags]))
    if advice.action is Action.MOVE_THRESHOLD:
        return Message("after-check.threshold", threshold_number=f"{advice.threshold:.15g}")
    if advice.action is Action.GIVE_VALUES:
        return Message("after-check.values")
    if advice.reason is Reason.NEEDS_TRIAL:
        return Message("after-check.trial", file=reference)
    if advice.reason is Reason.NO_OUTCOMES and advice.columns:
        return Message("after-check.label", column=advice.columns[0])
    if advice.reason is Reason.BROKEN_COLUMNS and is_model:
        return Message("after-check.ignore", column=advice.columns[0])
    return None


def _flags(given: Mapping[str, Any]) -> list[str]:
    flags = []
    for name in _ALSO_FOR_RETRAIN:
        stated = given.get(name)
        values = stated if isinstance(stated, list | tuple) else [stated]
        flags += [TERMINAL.setting(Remedy(name, value)) for value in values if value]
    return flags
