"""The policy that flags by expected value, as sums that any engine can take over its rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from outroll.stats.money.cell_values import expected_gain
from outroll.stats.tally.earnings import POWERS, foreseen, moment, sums_of
from outroll.stats.tally.entries import Entries
from outroll.stats.tally.metrics import Matrix, ratio
from outroll.stats.tally.outline import SLACK
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Amounts, Array, combined

# Of some rows and their scores. What it gives can be added up, and it can be pickled.
RowSum = Callable[[Entries, Array], Amounts]

# Who flags a row. The first two are the policy's flags, and the middle two agree.
POLICY_ONLY, BOTH, NEITHER, THRESHOLD_ONLY = PLACES = range(4)
_DIGIT_BITS = 13
# Fewer cases than this may well share one value by chance.
_FEWEST_ALIKE = 5


def gains_of(entries: Entries, scores: Array) -> Array:
    return expected_gain(scores, *(entries.quantities.get(cell, 0.0) for cell in Matrix._fields))


@dataclass(frozen=True)
class Overlap:
    """Flagging where the expected gain is `above` a bar, beside flagging at a threshold."""

    threshold: float
    above: float

    def places(self, scores: Array, gains: Array) -> Array:
        reached = scores >= self.threshold
        return np.where(gains > self.above, POLICY_ONLY + reached, NEITHER + reached)

    def __call__(self, entries: Entries, scores: Array) -> Amounts:
        # Widened, or a float32 score would meet a rounded threshold.
        scores = scores.astype(np.float64, copy=False)
        places = self.places(scores, gains_of(entries, scores))
        sides = [
            _if_all_were(is_positive, entries, chances).binned(places, len(PLACES))
            for is_positive, chances in ((True, scores), (False, 1 - scores))
        ]
        seen = entries.binned(places, len(PLACES))
        return Amounts(seen.channels | combined(np.stack, sides).channels)


@dataclass(frozen=True)
class Outlay:
    """What acting on the flagged rows of each class costs, as their `mass`."""

    threshold: float

    def __call__(self, entries: Entries, scores: Array) -> Amounts:
        flagged = entries.take(scores.astype(np.float64, copy=False) >= self.threshold)
        amounts = flagged.without_values().by_class()
        outlays = -(amounts.mass * flagged.quantities["fp"]).sum(axis=1)
        return Amounts({"cases": amounts.total().cases, "mass": outlays})


def _if_all_were(is_positive: bool, entries: Entries, chances: Array) -> Amounts:
    """The moments of each row's money in one class, times its chance to be of it.

    The policy seeks out large values, and few of those rows come true. The others show the tail.
    """
    amounts = Entries(np.full(len(entries), is_positive), entries.quantities).amounts()
    channels: dict[str, Array] = {}
    for kind in sums_of(amounts):
        own = [amounts.squares, *(amounts.channels[moment(kind, power)] for power in POWERS)]
        channels |= {moment(foreseen(kind), p): one * chances for p, one in enumerate(own)}
    return Amounts(channels)


def bar_for(total: Callable[[RowSum], Amounts], scales: Array, room: float) -> float:
    """The lowest bar, from 0 up, over which no more than `room` is flagged. Ties stay whole.

    Positive floats sort as their bits do, so a few passes find it digit by digit, without a sort.
    """
    prefix, slack = 0, SLACK * room
    for shift in range(63 // _DIGIT_BITS * _DIGIT_BITS, -1, -_DIGIT_BITS):
        masses = scales @ total(_Digits(prefix, shift)).mass
        from_top = np.cumsum(masses[::-1])
        fitting = int(np.searchsorted(from_top, room + slack, side="right"))
        if fitting == len(masses) and not prefix:
            return 0.0
        fitting = min(fitting, len(masses) - 1)
        room -= from_top[fitting - 1] if fitting else 0
        prefix = prefix << _DIGIT_BITS | len(masses) - 1 - fitting
    return float(np.uint64(prefix).view(np.float64))


@dataclass(frozen=True)
class _Digits:
    """The mass at each next digit, of the positive gains whose bits begin with `prefix`."""

    prefix: int
    shift: int

    def __call__(self, entries: Entries, scores: Array) -> Amounts:
        gains = gains_of(entries, scores)
        leading = gains.view(np.int64) >> self.shift
        within = (gains > 0) & (leading >> _DIGIT_BITS == self.prefix)
        digits = leading[within] - (self.prefix << _DIGIT_BITS)
        return entries.without_values().take(within).binned(digits, 1 << _DIGIT_BITS)


def spreads_of_values(entries: Entries, _: Array) -> Amounts:
    """For each cell's value, its sum and that of its squares in either class."""
    cases, channels = entries.without_values().amounts().cases, {}
    sides = np.stack([entries.is_positive, ~entries.is_positive]) * cases
    for cell in filter(entries.quantities.__contains__, Matrix._fields):
        value = entries.quantities[cell]
        channels[cell] = np.array([(sides * value**power).sum(axis=1) for power in (1, 2)])
    return Amounts(channels)


def known_in_hindsight(spreads: Amounts, cases: Array) -> str | None:
    """A cell whose value varies only where it came true, as the amount of a purchase does."""

    def varies(sums: Array, count: int) -> bool:
        mean, square = ratio(sums, count)
        return bool(square - mean**2 > 1e-10 * square)

    for cell, sums in spreads.channels.items():
        other = NEGATIVE if cell in ("tp", "fn") else POSITIVE
        is_flat = cases[other] >= _FEWEST_ALIKE and not varies(sums[:, other], cases[other])
        if is_flat and varies(sums.sum(axis=1), cases.sum()):
            return cell
    return None
