"""Whether the customers changed or their behaviour did, and what to do about it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outroll.frozen import Record, Word
from outroll.monitoring.drift.population import Population, Stability
from outroll.monitoring.performance.expected import Forecast
from outroll.monitoring.performance.performance import Performance, Standing
from outroll.monitoring.reference.chances import expit, logit
from outroll.monitoring.reference.reference import Reference

# Log-odds that are off by less than this are as good as right.
_TOLERATED = 0.1
# With a larger share of outcomes still to come, one class may just be learnt of sooner.
_MAY_BE_PENDING = 0.05


class Action(Word):
    NOTHING = "nothing"
    MOVE_THRESHOLD = "move the threshold"
    TRAIN_AGAIN = "train again"
    WAIT = "wait for outcomes"


class Cause(Word):
    CUSTOMERS = "customers"
    BEHAVIOUR = "behaviour"


@dataclass(frozen=True)
class Advice(Record):
    """`cause` is None where nothing changed, or the rows do not tell what did.

    Where they clearly differ, the odds of a positive are `odds` times those expected. A new
    `threshold` stands for the chance that the old one stood for. `period` is the one that the
    advice rests on, or None for all rows.
    """

    action: Action
    cause: Cause | None = None
    odds: float | None = None
    threshold: float | None = None
    period: str | None = None


def strict(confidence: float) -> float:
    """The level for a surprise in the number of positives, which is one alarm among several."""
    return 1 - (1 - confidence) / 5


def advise(
    reference: Reference,
    population: Population,
    performance: Performance | None,
    forecast: Forecast | None,
    confidence: float,
    pending: int,
) -> Advice:
    """`forecast` is for the rows of `performance`. `pending` more have no outcome yet."""
    has_moved = population.verdict is Stability.CHANGED
    customers = Cause.CUSTOMERS if has_moved else None
    if performance is None:
        is_calm = population.verdict is Stability.SAME
        return Advice(Action.NOTHING) if is_calm else Advice(Action.WAIT, customers)
    if performance.auc.value is None or reference.is_inverted:
        return Advice(Action.WAIT, customers)
    # Without the reference's outcomes, a forecast may have been wrong from the start.
    behaviour = Cause.BEHAVIOUR if reference.outcomes is not None else None
    offset = forecast and _surprise(forecast, performance.positives, strict(confidence))

    if performance.verdict is Standing.WORSE:
        if forecast is None or behaviour is None:
            return Advice(Action.TRAIN_AGAIN)
        foreseen, auc = forecast.figure("auc", confidence), float(performance.auc)
        if foreseen.low is not None and auc < foreseen.low:
            return Advice(Action.TRAIN_AGAIN, behaviour)
        # Only a fall that was foreseen, for the most part, is put down to the customers.
        is_explained = population.changed if population.columns else has_moved
        if not is_explained or float(foreseen) > (auc + float(performance.reference_auc)) / 2:
            return Advice(Action.TRAIN_AGAIN)
    if offset and pending > _MAY_BE_PENDING * (pending + performance.rows):
        return Advice(Action.WAIT, customers, math.exp(offset))
    if offset:
        moved = _moved_threshold(reference, offset)
        return Advice(Action.MOVE_THRESHOLD, behaviour, math.exp(offset), moved)
    is_open = performance.verdict is Standing.UNDECIDED
    return Advice(Action.WAIT if is_open else Action.NOTHING, customers)


def over_time(whole: Advice, periods: Sequence[tuple[Performance | None, Advice]]) -> Advice:
    """Many good months must not hide a bad one, unless a later one has clearly made up for it."""
    judged = [(found.verdict, advice) for found, advice in periods if found is not None]
    decided = [advice for verdict, advice in judged if verdict is not Standing.UNDECIDED]
    if decided and decided[-1].action is Action.TRAIN_AGAIN:
        return decided[-1]
    if whole.action is Action.TRAIN_AGAIN:
        return whole
    if judged and judged[-1][1].action is Action.MOVE_THRESHOLD:
        return judged[-1][1]
    has_moved = periods and periods[-1][1].cause is Cause.CUSTOMERS
    return periods[-1][1] if has_moved and whole.action is not Action.MOVE_THRESHOLD else whole


def _surprise(forecast: Forecast, positives: int, level: float) -> float | None:
    """How far the log-odds are off, if that is clearly more than is tolerated."""
    foreseen = forecast.figure("positives", level)
    assert foreseen.low is not None and foreseen.high is not None
    if foreseen.low <= positives <= foreseen.high:
        return None
    offset, low, high = map(forecast.offset, (positives, foreseen.low, foreseen.high))
    return None if low - _TOLERATED <= offset <= high + _TOLERATED else offset


def _moved_threshold(reference: Reference, offset: float) -> float | None:
    scale = reference.scale
    if scale is None or not reference.is_probability or not 0 < scale.threshold < 1:
        return None
    moved = float(expit(logit(np.array(scale.threshold)) - offset))
    return float(f"{moved:.2g}") if moved < 0.9 else 1 - float(f"{1 - moved:.2g}")
