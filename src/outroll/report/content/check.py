"""A check's answers as plain sentences, for the terminal and the page alike. They name no flag."""

import math
from collections.abc import Sequence

from outroll.messages.numbers import (
    money_text,
    rough_percentage,
    short_threshold,
    span,
)
from outroll.messages.text import listed, quoted
from outroll.monitoring.advice import Reason
from outroll.monitoring.drift.population import Population, Stability
from outroll.monitoring.performance.performance import Doubt, Performance, Standing, beats_forecast
from outroll.monitoring.reference.reference import is_above_dice, is_below_dice, shows_skill
from outroll.monitoring.survey.periods import NO_PERIOD
from outroll.monitoring.verdicts import Verdicts
from outroll.report.content.figures import counted
from outroll.report.content.wording import Answer, MoneySpeller, Tone, likely_money

_DOUBTS = {
    Doubt.OWN_ROWS: "these rows seem to be the model's own",
    Doubt.FAILED_JOIN: "most outcomes could not be joined to their rows",
    Doubt.BROKEN_COLUMNS: "a column looks broken",
    Doubt.TOP_OF_LIST: "these rows are only the top of a list",
    Doubt.PENDING: "too many outcomes are not in yet",
}
# Where a larger fall in AUC cannot be ruled out, the outcomes tell next to nothing.
_HUGE_FALL = 0.15


def tone_of(verdict: Stability | Standing) -> Tone:
    if verdict in (Stability.SAME, Standing.HOLDS):
        return Tone.GOOD
    return Tone.BAD if verdict in (Stability.CHANGED, Standing.WORSE) else Tone.UNDECIDED


def or_lower(check: Verdicts) -> str:
    """What follows a threshold."""
    return " or lower" * check.lower


def sample(check: Verdicts) -> str:
    sentences = [f"{counted(check.rows, 'new row')}, against {check.reference['name']}."]
    if check.positive_label is not None:
        sentences.append(f"The positive class is {quoted(check.positive_label)}.")
    if check.expected is not None and (flagged := check.expected.flagged) is not None:
        earlier = check.reference["flagged_share"]
        threshold = short_threshold(check.threshold) + or_lower(check)
        sentences.append(
            f"The threshold {threshold} flags {flagged:,}, or "
            f"{rough_percentage(flagged / check.expected.rows)}"
            + ("." if earlier is None else f"; before, {rough_percentage(earlier)}.")
        )
    return " ".join(sentences)


def telling(check: Verdicts) -> tuple[str | None, Population]:
    """Where a change shows best: in the latest period, in all rows, or in an earlier period."""
    latest_first = [(one.name, one.population) for one in check.periods if one.name != NO_PERIOD]
    latest_first.reverse()
    whole = None, check.population
    places = [*latest_first[:1], whole, *latest_first[1:]]
    return next((place for place in places if place[1].verdict is Stability.CHANGED), whole)


def population_answer(check: Verdicts) -> Answer:
    if check._is_call_list:
        detail = "Its rows were picked by their scores. For that, check the whole table."
        return Answer(
            Tone.UNDECIDED, "A call list cannot show whether the customers changed.", detail
        )
    name, population = telling(check)
    score, columns, changed = population.score, population.columns, population.changed
    tone, every = tone_of(population.verdict), counted(len(columns), "column")
    if population.verdict is Stability.CHANGED:
        subjects = [f"{len(changed):,} of {every}"] * bool(changed)
        subjects += ["the score"] * (score is not None and score.verdict is Stability.CHANGED)
        headline = "The customers have changed."
        if check.population.verdict is not Stability.CHANGED:
            moved = [one.name for one in check.periods if one.population.verdict == "changed"]
            headline = f"The customers changed in {_periods(moved)}."
        detail = (
            f"{f'In {name} there' if name else 'There'} is a clear shift, large enough to matter, "
            f"in {' and '.join(subjects)}."
        )
        if columns and not changed and check.reference["kind"] == "table":
            headline = headline.replace("customers", "scores")
            detail += " No column clearly shows it, so see whether the scores are made as before."
    elif population.verdict is Stability.SAME:
        subjects = [f"the {every}"] * bool(columns) + ["the score"] * (score is not None)
        headline = "The customers are the same."
        detail = f"Any shift in {' or '.join(subjects)} is too small to matter."
    else:
        headline = "Undecided: the customers may or may not have changed."
        shifts = [*columns, *filter(None, [score])]
        unsure = [shift.column for shift in shifts if shift.verdict is Stability.UNDECIDED]
        detail = "Nothing that was compared has clearly changed, but not all could be compared."
        if check.advice.reason is Reason.BROKEN_COLUMNS:
            detail = "No shift is clear, but a column looks broken."
        elif unsure:
            detail = (
                "Nothing has clearly changed, but these rows cannot rule it out for "
                f"{listed(unsure, 3)}."
            )
    return Answer(tone, headline, detail)


def changes(check: Verdicts) -> list[str]:
    """What changed, the most telling first."""
    _, population = telling(check)
    shifts = [*population.changed, *filter(None, [population.score])]
    is_changed = population.verdict is Stability.CHANGED
    return [f"{s.summary}." for s in shifts if is_changed and s.verdict is Stability.CHANGED]


def performance_answer(check: Verdicts, money: MoneySpeller = money_text) -> Answer | None:
    """None where there is no score to judge."""
    found = check.performance
    if found is None:
        if check.population.score is None:
            return None
        if check.reference["is_uplift"]:
            detail = "The model tells what a contact changes, and only a control group shows that."
            return Answer(Tone.UNDECIDED, "A check cannot tell whether this model works.", detail)
        detail = "Whether the model still works shows only once some are."
        if label := check.origin["label"]:
            detail = f"The new rows have none in a column {quoted(label)}. {detail}"
        return Answer(Tone.UNDECIDED, "No outcomes are in yet.", detail)
    worse = [
        one.name
        for one in check.periods
        if one.performance and one.performance.verdict is Standing.WORSE
    ]
    tone, headline = tone_of(found.verdict), _headline(found)
    detail = " ".join(filter(None, [_aucs(found), _positives(found), _gain(found, money)]))
    if found.doubt is Doubt.TOP_OF_LIST:
        detail = _among_the_best(found)
    if worse and found.verdict is not Standing.WORSE:
        tone, headline = Tone.BAD, f"The model was worse in {_periods(worse)}."
        detail = f"For all rows together: {detail[0].lower()}{detail[1:]}"
    if check.pending and found.doubt is not Doubt.FAILED_JOIN:
        detail += f" The outcome of {counted(check.pending, 'more row')} is not in yet."
    return Answer(tone, headline, detail)


def _headline(found: Performance) -> str:
    if found.verdict is Standing.UNDECIDED:
        return _undecided(found)
    if found.verdict is Standing.HOLDS:
        has_worked = is_above_dice(found.reference_auc)
        return "The model still works." if has_worked else "The model works on these rows."
    parts, expected = found.parts, found.expected
    are_more = expected is not None and expected.positives < found.positives
    failures = {
        "does not pay": parts.money,
        "ranks worse than it did": parts.ranking,
        f"expects too {'few' if are_more else 'many'} positives": parts.positives,
        "fails in a grade": parts.grades,
    }
    *others, last = (words for words, part in failures.items() if part is Standing.WORSE)
    return f"The model {', '.join(others)}{' and ' * bool(others)}{last}."


def _undecided(found: Performance) -> str:
    """Says what is known."""
    change, past = found.difference, found.reference_auc
    if found.doubt is not None:
        return f"Undecided: {_DOUBTS[found.doubt]}."
    if found.auc.value is None or past.value is None or is_below_dice(past):
        return "Undecided: the ranking cannot be compared with the earlier one."
    if not is_above_dice(past) and not shows_skill(found.auc, past):
        return "The model has not been shown to be much better than dice, then or now."
    if found.parts.ranking is Standing.HOLDS:
        is_money = found.parts.money is Standing.UNDECIDED
        open_part = "it pays" if is_money else "it expects the right number of positives"
        return f"The model ranks as well as it did. It is undecided whether {open_part}."
    if change.low is None or change.low < -_HUGE_FALL or not is_above_dice(found.auc):
        return "Undecided: these outcomes cannot tell whether the model still works."
    if found.parts.positives is Standing.UNDECIDED and found.expected is not None:
        how = "more" if found.expected.positives < found.positives else "fewer"
        return f"Undecided: {how} positives came than were expected, which may be chance."
    fall = f"{math.ceil(-change.low * 100) / 100:g}"
    if change < -found.margin:
        return f"Undecided: the AUC may have fallen, by {fall} at most."
    return f"No sign of a fall; one of more than {fall} is ruled out."


def _aucs(found: Performance) -> str:
    if found.auc.value is None:
        return f"The {counted(found.rows, 'outcome')} so far are all of one class."
    if found.reference_auc.value is None:
        return f"Its AUC is {found.auc:.3f}, and the reference has no outcomes to compare with."
    change, both = found.difference, f"Its AUC is {found.auc:.3f} and was {found.reference_auc:.3f}"
    if is_below_dice(found.reference_auc):
        return f"{both}, below that of dice."
    likely = f" (likely {change.low:+.3f} to {change.high:+.3f})" if change.low is not None else ""
    return f"{both}: a change of {change:+.3f}{likely}."


def _among_the_best(found: Performance) -> str:
    """Against the forecast for these very rows. The earlier AUC and gain were those of all."""
    came = f"Positives: {found.positives:,} of {counted(found.rows, 'outcome')}."
    if (expected := found.expected) is None:
        return came
    likely = span(expected.positives, "{:,.0f}".format)
    came += (
        f" By how such scores did on held-out rows, {expected.positives:,.0f} were to be expected "
        f"(likely {likely}). The list's own figure is the plain sum of its probabilities."
    )
    if beats_forecast(found):
        came += " So many may also mean that the model was trained on these very outcomes."
    if found.auc.value is None or expected.auc.value is None:
        return came
    return (
        f"{came} Among them its AUC is {found.auc:.3f}, and {expected.auc:.3f} was to be expected."
    )


def _positives(found: Performance) -> str:
    """Only where they are not as expected."""
    expected = found.expected.positives if found.expected else None
    if expected is None or found.parts.positives is Standing.HOLDS:
        return ""
    if expected.low is None or expected.high is None:
        return ""
    if expected.low <= found.positives <= expected.high:
        return ""
    return f"It expected {counted(round(expected), 'positive')}, and {found.positives:,} came."


def _gain(found: Performance, money: MoneySpeller) -> str:
    if found.parts.money is None or found.gain.low is None:
        return ""
    plain = money(float(found.profit) - float(found.gain), False)
    gain = f"Without it you earn {plain}, so it gains {likely_money(found.gain, money)}."
    is_a_loss = found.parts.money is Standing.WORSE and found.gain.low > 0
    return f"{gain} But flagging nobody earns more." if is_a_loss else gain


def _periods(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{len(names)} periods, last in {names[-1]}"
