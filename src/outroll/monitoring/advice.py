"""What to do: one table from facts to an action. The first row whose fact holds is the advice."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from outroll.frozen import Record, Word
from outroll.monitoring.drift.population import Population, Stability
from outroll.monitoring.facts import Outcomes
from outroll.monitoring.performance.performance import Doubt, Standing
from outroll.monitoring.reference.reference import Reference
from outroll.monitoring.trial import Trial


class Action(Word):
    NOTHING = "nothing"
    MOVE_THRESHOLD = "move the threshold"
    TRAIN_AGAIN = "train again"
    WAIT = "wait for outcomes"
    MEND = "mend the table"
    GIVE_VALUES = "give the values"
    STOP = "stop using the model"


class Reason(Word):
    INVERTED = "inverted scores"
    FAILED_JOIN = "failed join"
    BROKEN_COLUMNS = "broken columns"
    OWN_ROWS = "own rows"
    NO_OUTCOMES = "no outcomes"
    NEEDS_TRIAL = "only a trial can judge an uplift"
    LOST_CLASS = "a class has vanished"
    SWAPPED = "swapped outcomes"
    TOP_OF_LIST = "top of a list"
    LEAK = "a column gives the outcome away"
    UNRELATED = "unrelated outcomes"
    BETTER_MODEL = "a new model does better"
    MAY_DO_BETTER = "a new model may do better"
    PENDING = "pending outcomes"
    CANNOT_PAY = "no threshold pays"
    NO_SKILL = "no better than dice"
    BETTER_THRESHOLD = "another threshold does better"
    FAILED_GRADE = "a grade fails"
    UNKNOWN_AIM = "the threshold's aim is unknown"
    HARDER_CUSTOMERS = "harder customers"
    NO_BETTER_MODEL = "a new model does no better"
    NOT_COMPARED = "columns not compared"
    THRESHOLD_FITS = "the threshold fits"
    HOLDS = "all holds"
    NO_SIGN = "no sign of trouble"
    FEW_OUTCOMES = "too few outcomes"


class Cause(Word):
    CUSTOMERS = "customers"
    BEHAVIOUR = "behaviour"


@dataclass(frozen=True)
class Advice(Record):
    """An action, why, and the values that it takes.

    `cause` is None where nothing changed, or the rows do not tell what did. Where they clearly
    differ, the odds of a positive are `odds` times those expected. `threshold` is the one to move
    to, and `instead` is whom to flag without the model; beside the advice to train again, they
    serve until then. `columns` are those to mend, or those that may hold the outcomes. `period` is
    the one that the advice rests on, or None for all rows.
    """

    action: Action
    reason: Reason
    cause: Cause | None = None
    odds: float | None = None
    threshold: float | None = None
    instead: str | None = None
    columns: tuple[str, ...] = ()
    trial: Trial | None = None
    period: str | None = None


@dataclass(frozen=True, eq=False)
class Facts:
    """Those about the table. `outcomes` has the others, once any outcome is in."""

    reference: Reference
    population: Population
    doubt: Doubt | None
    broken_columns: tuple[str, ...]
    # Where the label is absent, columns that hold its classes.
    lookalikes: tuple[str, ...]
    outcomes: Outcomes | None

    @property
    def has_fallen(self) -> bool:
        return self.outcomes is not None and self.outcomes.has_fallen


_BY_TABLE: tuple[tuple[Callable[[Facts], object], Reason, Action], ...] = (
    (lambda f: f.reference.is_inverted, Reason.INVERTED, Action.MEND),
    (lambda f: f.doubt is Doubt.FAILED_JOIN, Reason.FAILED_JOIN, Action.MEND),
    (lambda f: f.broken_columns, Reason.BROKEN_COLUMNS, Action.MEND),
    (lambda f: f.reference.is_uplift, Reason.NEEDS_TRIAL, Action.WAIT),
    (lambda f: f.doubt is Doubt.OWN_ROWS and not f.has_fallen, Reason.OWN_ROWS, Action.WAIT),
    (lambda f: f.outcomes is None, Reason.NO_OUTCOMES, Action.WAIT),
)
_BY_OUTCOMES: tuple[tuple[Callable[[Outcomes], object], Reason, Action], ...] = (
    (lambda o: o.has_lost_a_class, Reason.LOST_CLASS, Action.MEND),
    (lambda o: o.are_swapped, Reason.SWAPPED, Action.MEND),
    (lambda o: o.found.doubt is Doubt.TOP_OF_LIST, Reason.TOP_OF_LIST, Action.WAIT),
    (lambda o: o.trial and o.trial.leaks, Reason.LEAK, Action.MEND),
    (lambda o: o.are_unrelated, Reason.UNRELATED, Action.MEND),
    (lambda o: o.training_helps, Reason.BETTER_MODEL, Action.TRAIN_AGAIN),
    (lambda o: o.training_may_help, Reason.MAY_DO_BETTER, Action.TRAIN_AGAIN),
    (lambda o: o.found.doubt is Doubt.PENDING, Reason.PENDING, Action.WAIT),
    (lambda o: o.has_one_class, Reason.FEW_OUTCOMES, Action.WAIT),
    (lambda o: o.cannot_pay, Reason.CANNOT_PAY, Action.STOP),
    (lambda o: o.has_no_skill, Reason.NO_SKILL, Action.STOP),
    (lambda o: o.found.parts.grades is Standing.WORSE, Reason.FAILED_GRADE, Action.TRAIN_AGAIN),
    (lambda o: o.better_threshold is not None, Reason.BETTER_THRESHOLD, Action.MOVE_THRESHOLD),
    (lambda o: o.needs_values, Reason.UNKNOWN_AIM, Action.GIVE_VALUES),
    (lambda o: o.has_fallen and not o.is_fall_foreseen, Reason.NO_BETTER_MODEL, Action.WAIT),
    (lambda o: o.reference.lacking, Reason.NOT_COMPARED, Action.MEND),
    (lambda o: not o.reference.is_complete, Reason.NOT_COMPARED, Action.WAIT),
    (lambda o: o.has_fallen, Reason.HARDER_CUSTOMERS, Action.NOTHING),
    (lambda o: o.found.verdict is Standing.WORSE, Reason.THRESHOLD_FITS, Action.NOTHING),
    (lambda o: o.found.verdict is Standing.HOLDS, Reason.HOLDS, Action.NOTHING),
    (lambda o: o.shows_no_trouble, Reason.NO_SIGN, Action.NOTHING),
    (lambda o: True, Reason.FEW_OUTCOMES, Action.WAIT),
)


def advise(facts: Facts) -> Advice:
    customers = Cause.CUSTOMERS if facts.population.verdict is Stability.CHANGED else None
    columns = {
        Reason.BROKEN_COLUMNS: facts.broken_columns,
        Reason.NO_OUTCOMES: facts.lookalikes,
        Reason.NOT_COMPARED: facts.reference.lacking,
    }
    for holds, reason, action in _BY_TABLE:
        if holds(facts):
            return Advice(action, reason, customers, columns=columns.get(reason, ()))
    outcomes = facts.outcomes
    assert outcomes is not None
    reason, action = next(row[1:] for row in _BY_OUTCOMES if row[0](outcomes))
    advice = Advice(action, reason, customers, columns=columns.get(reason, ()))
    return _with_values(advice, outcomes)


def _with_values(advice: Advice, outcomes: Outcomes) -> Advice:
    # Callers may note each sale, and leave the rest empty.
    if outcomes.offset is not None and not outcomes.is_pending:
        advice = replace(advice, odds=math.exp(outcomes.offset))
    if advice.reason in (Reason.LOST_CLASS, Reason.SWAPPED, Reason.TOP_OF_LIST):
        return advice
    if advice.reason is Reason.LEAK and outcomes.trial is not None:
        return replace(advice, columns=outcomes.trial.leaks)
    if outcomes.has_behaviour_changed:
        advice = replace(advice, cause=Cause.BEHAVIOUR)
    elif outcomes.found.verdict is Standing.WORSE and not outcomes.is_fall_foreseen:
        advice = replace(advice, cause=None)
    # A new model takes time and may not win, so a loss gets its stopgap.
    is_losing = advice.action is Action.TRAIN_AGAIN and outcomes.found.parts.money is Standing.WORSE
    if advice.action is Action.MOVE_THRESHOLD or is_losing:
        advice = replace(advice, threshold=outcomes.better_threshold)
    is_of_no_use = advice.reason is Reason.CANNOT_PAY or (is_losing and outcomes.cannot_pay)
    if is_of_no_use and outcomes.best is not None:
        everybody = outcomes.best.is_everybody_better
        advice = replace(advice, instead="everybody" if everybody else "nobody")
    return replace(advice, trial=outcomes.trial)
