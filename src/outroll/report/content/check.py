"""A check's answers as plain sentences, for the terminal and the page alike. They name no flag."""

from collections.abc import Sequence

from outroll.messages.numbers import (
    rough_percentage,
    short_threshold,
)
from outroll.messages.text import listed, quoted
from outroll.monitoring.advice import Action, Cause
from outroll.monitoring.drift.population import Population, Stability
from outroll.monitoring.performance.own_rows import flatters
from outroll.monitoring.performance.performance import Performance, Standing
from outroll.monitoring.reference.reference import is_below_dice
from outroll.monitoring.survey.periods import NO_PERIOD
from outroll.monitoring.verdicts import Verdicts
from outroll.report.content.figures import counted
from outroll.report.content.wording import Answer, Tone


def tone_of(verdict: Stability | Standing) -> Tone:
    if verdict in (Stability.SAME, Standing.HOLDS):
        return Tone.GOOD
    return Tone.BAD if verdict in (Stability.CHANGED, Standing.WORSE) else Tone.UNDECIDED


def sample(check: Verdicts) -> str:
    sentences = [f"{counted(check.rows, 'new row')}, against {check.reference['name']}."]
    if check.positive_label is not None:
        sentences.append(f"The positive class is {quoted(check.positive_label)}.")
    if check.expected is not None and (flagged := check.expected.flagged) is not None:
        earlier = check.reference["flagged_share"]
        sentences.append(
            f"The threshold {short_threshold(check.threshold)} flags {flagged:,}, or "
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
        if unsure:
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


def performance_answer(check: Verdicts) -> Answer | None:
    """None where there is no score to judge."""
    found = check.performance
    if found is None:
        if check.population.score is None:
            return None
        detail = "Whether the model still works shows only once some are."
        if label := check.origin["label"]:
            detail = f"The new rows have none in a column {quoted(label)}. {detail}"
        return Answer(Tone.UNDECIDED, "No outcomes are in yet.", detail)
    worse = [
        one.name
        for one in check.periods
        if one.performance and one.performance.verdict is Standing.WORSE
    ]
    tone = tone_of(found.verdict)
    headline = {
        Standing.HOLDS: "The model still works.",
        Standing.WORSE: "The model has become worse.",
        Standing.UNDECIDED: "Undecided: the model may or may not have become worse.",
    }[found.verdict]
    detail = _aucs(found)
    if worse and found.verdict is not Standing.WORSE:
        tone, headline = Tone.BAD, f"The model was worse in {_periods(worse)}."
        detail = f"For all rows together: {detail[0].lower()}{detail[1:]}"
    elif found.verdict is Standing.UNDECIDED and flatters(check.findings):
        headline = "Undecided: these rows seem to be the model's own."
    if check.pending:
        detail += f" The outcome of {counted(check.pending, 'more row')} is not in yet."
    return Answer(tone, headline, detail)


def _aucs(found: Performance) -> str:
    if found.auc.value is None:
        return f"The {counted(found.rows, 'outcome')} so far are all of one class."
    if found.reference_auc.value is None:
        return f"Its AUC is {found.auc:.3f}, and the reference has no outcomes to compare with."
    change, margin = found.difference, f"{found.margin:g}"
    likely = f" (likely {change.low:+.3f} to {change.high:+.3f})" if change.low is not None else ""
    if is_below_dice(found.reference_auc):
        return f"Its AUC is {found.auc:.3f} and was {found.reference_auc:.3f}, below that of dice."
    is_open = change.low is None or change.low <= -found.margin
    meaning = {
        Standing.HOLDS: f" It has clearly not fallen by more than {margin}.",
        Standing.WORSE: "",
        Standing.UNDECIDED: f" A fall of more than {margin} cannot be ruled out." * is_open,
    }[found.verdict]
    return (
        f"Its AUC is {found.auc:.3f} and was {found.reference_auc:.3f}: a change of "
        f"{change:+.3f}{likely}.{meaning}"
    )


def advice_answer(check: Verdicts) -> Answer:
    advice = check.advice
    found = next(
        (p.performance for p in check.periods if p.name == advice.period), check.performance
    )
    there = "" if advice.period is None else f" in {advice.period}"
    if advice.action is Action.TRAIN_AGAIN:
        detail = "These rows do not tell whether the customers changed or their behaviour did."
        if advice.cause is Cause.BEHAVIOUR:
            detail = (
                "Behaviour has changed, or the way that outcomes are recorded: the model does "
                f"worse{there} than was expected of these very customers."
            )
        return Answer(Tone.BAD, "Train again, on recent rows.", detail)
    if advice.action is Action.MOVE_THRESHOLD:
        detail = (
            f"{'Behaviour has changed: positives' if advice.cause else 'Positives'} are clearly "
            f"{'commoner' if (advice.odds or 1) > 1 else 'rarer'}{there} than the scores say."
        )
        if check.population.verdict is Stability.CHANGED:
            detail += " The rows changed too, so first rule out a fault in the export."
        if advice.threshold is None:
            return Answer(Tone.BAD, "Choose the threshold again, on recent rows.", detail)
        detail += (
            f" A score of about {advice.threshold:g} now means what "
            f"{short_threshold(check.threshold)} did."
        )
        return Answer(Tone.BAD, f"Move the threshold to about {advice.threshold:g}.", detail)
    has_moved = advice.cause is Cause.CUSTOMERS
    if advice.action is Action.NOTHING:
        detail = "As far as these rows show, the model does what it did."
        if found is None:
            detail = "Check again when the outcomes are in."
        elif found.verdict is Standing.WORSE:
            detail = (
                "The customers changed, not their behaviour. They are harder to tell apart, and "
                "the model does as well as was expected of them. Make sure that the change is "
                "real, and no fault in the export."
            )
            return Answer(Tone.UNDECIDED, "Training again is unlikely to help.", detail)
        elif has_moved:
            detail = "The customers changed, and the model copes with them."
        return Answer(Tone.GOOD, "Nothing needs doing.", detail)
    return _waiting(check, found)


def _waiting(check: Verdicts, found: Performance | None) -> Answer:
    advice = check.advice
    has_moved = advice.cause is Cause.CUSTOMERS
    if flatters(check.findings):
        detail = "A model looks better on the rows that it was trained on than it is."
        return Answer(Tone.UNDECIDED, "Check again with rows that the model has not seen.", detail)
    if found is not None and is_below_dice(found.reference_auc):
        detail = "A check needs higher scores to mean the positive class."
        return Answer(Tone.UNDECIDED, "Check again with the other class as positive.", detail)
    if advice.odds is not None:
        detail = (
            f"So far positives are clearly {'commoner' if advice.odds > 1 else 'rarer'} than the "
            "scores say, but one outcome may just be learnt of sooner than the other."
        )
        return Answer(Tone.UNDECIDED, "Check again when all outcomes are in.", detail)
    if check.population.score is None:
        detail = "Without scores and outcomes, a check cannot tell whether a model still works."
        first = "Find out why the columns changed." if has_moved else "Check again with more rows."
        return Answer(Tone.UNDECIDED, first, detail)
    if found is not None and not has_moved:
        detail = "The outcomes show no clear fall, nor rule one out. Check again with more of them."
        if _is_unsettled_for_good(found):
            detail = (
                "The outcomes show no clear fall. More of them will hardly rule one out, since "
                "the reference's own AUC is too uncertain for so narrow a margin. A wider one "
                "would, or a model that was judged on more rows, as by cross-validation."
            )
        return Answer(Tone.UNDECIDED, "No reason to act so far.", detail)
    detail = (
        "First make sure that the change is real, and no fault in the export. "
        "A model may well cope with other customers."
        if has_moved
        else "So far there is no clear reason to act."
    )
    if found is not None and not check.pending:
        return Answer(Tone.UNDECIDED, "Check again with later rows.", detail)
    more = "more outcomes are" if found else "the outcomes are"
    return Answer(Tone.UNDECIDED, f"Check again when {more} in.", detail)


def _is_unsettled_for_good(found: Performance) -> bool:
    """Even the reference's very AUC, known exactly, would not be seen to hold."""
    past, now = found.reference_auc, found.auc
    if past.high is None or now.low is None:
        return False
    # While the new AUC is the less certain by far, more outcomes can still show a fall.
    return past.high - float(past) > max(found.margin, (float(now) - now.low) / 2)


def _periods(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{len(names)} periods, last in {names[-1]}"
