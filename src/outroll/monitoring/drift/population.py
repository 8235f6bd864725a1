"""Have the rows changed? The score and each column, against the reference."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outroll.frozen import Record, Word
from outroll.monitoring.drift import psi
from outroll.monitoring.drift.moves import move_by_bands
from outroll.monitoring.drift.sentences import Words
from outroll.monitoring.reference.banded import Banded
from outroll.monitoring.reference.reference import Reference
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.tally.tally import Array
from outroll.tables.bands.cutting import DOMINANT, FEWEST_ROWS

# The index from which a change matters, by the credit industry's rule of thumb.
MATTERS = 0.1
# Rows are strangers as far as a band holds over so many times its earlier share.
_TIMES_FOR_STRANGERS, _STRANGERS_THAT_MATTER = 3, 0.1
_MOST_BANDS = 250


class Stability(Word):
    CHANGED = "changed"
    SAME = "same"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Band(Record):
    """The shares of the reference's rows and of the new ones."""

    name: str
    before: float
    now: float


@dataclass(frozen=True)
class Shift(Record):
    """`moves_score` is what the change does to the mean score. A model tells it of clear ones."""

    column: str
    psi: Estimate
    uncorrected_psi: float
    verdict: Stability
    summary: str
    moves_score: float | None
    bands: tuple[Band, ...]

    @property
    def has_strangers(self) -> bool:
        """Whether many rows are of a kind that was rare or unknown."""
        excess = (band.now - _TIMES_FOR_STRANGERS * band.before for band in self.bands)
        share = sum(max(own, 0) for own in excess)
        return self.verdict is Stability.CHANGED and share > _STRANGERS_THAT_MATTER


@dataclass(frozen=True)
class Population(Record):
    """The intervals hold all together. Changed columns come first, by how they move the score."""

    verdict: Stability
    matters: float
    score: Shift | None
    columns: tuple[Shift, ...]

    @property
    def changed(self) -> tuple[Shift, ...]:
        return tuple(shift for shift in self.columns if shift.verdict is Stability.CHANGED)


def compare(
    reference: Reference,
    bands: Sequence[Array],
    confidence: float,
    new_values: Mapping[str, Counter[str]],
    moves_of: Callable[[list[str]], Mapping[str, float]],
) -> Population:
    """`bands` has the new rows' counts for each column, and then for each count of the score."""
    count = len(reference.columns)
    level = 1 - (1 - confidence) / (count + bool(reference.scores))
    columns = []
    for place, (banded, now) in enumerate(zip(reference.columns, bands, strict=False)):
        name = banded.feature.column
        shift = _shift(banded, now, level, new_values.get(name, Counter()))
        if reference.band_scores is not None:
            move = move_by_bands(banded.before, now, reference.band_scores[place])
            shift = replace(shift, moves_score=move)
        columns.append(shift)
    moves = moves_of([one.column for one in columns if one.verdict is Stability.CHANGED])
    columns = [
        replace(one, moves_score=moves[one.column]) if one.column in moves else one
        for one in columns
    ]
    columns.sort(key=_prominence)

    pairs = zip(reference.scores, bands[count:], strict=True)
    scores = [_shift(banded, now, level, Counter()) for banded, now in pairs]
    score = min(scores, key=lambda shift: (shift.psi.value, shift.psi.high), default=None)
    if score is not None:
        score = replace(score, column=getattr(reference.score_column, "name", "score"))
    judged = [*columns, *([score] if score and reference.has_own_scores else [])]
    verdicts, verdict = {shift.verdict for shift in judged}, Stability.UNDECIDED
    if Stability.CHANGED in verdicts:
        verdict = Stability.CHANGED
    elif verdicts == {Stability.SAME} and reference.is_complete:
        verdict = Stability.SAME
    return Population(verdict, MATTERS, score, tuple(columns))


def undecided(population: Population) -> Population:
    """For rows that were picked, whose shifts say nothing of the customers."""

    def left(shift: Shift) -> Shift:
        return replace(shift, verdict=Stability.UNDECIDED)

    score, columns = population.score and left(population.score), map(left, population.columns)
    return Population(Stability.UNDECIDED, population.matters, score, tuple(columns))


def misfit(reference: Reference, bands: Sequence[Array]) -> float:
    """How far the new rows lie from the reference's, as about twice a log-likelihood."""
    total = 0.0
    for banded, now in zip((*reference.columns, *reference.scores[:1]), bands, strict=False):
        shares = (banded.before + 0.5) / (banded.before + 0.5).sum()
        total -= 2 * float(now @ np.log(shares)) / banded.effect
    return total


def _prominence(shift: Shift) -> tuple[bool, float, float]:
    is_changed = shift.verdict is Stability.CHANGED
    return not is_changed, -abs(shift.moves_score or 0) * is_changed, -float(shift.psi)


def _shift(banded: Banded, now: Array, level: float, new_values: Counter[str]) -> Shift:
    banded, now = banded.without_idle_ends(now)
    index, plain = _index(banded, now, level)
    assert index.low is not None and index.high is not None
    verdict = Stability.UNDECIDED
    if index.low > MATTERS or index.high < MATTERS:
        verdict = Stability.CHANGED if index.low > MATTERS else Stability.SAME
    words = Words(banded, now, new_values)
    bands = _bands(words.names, banded.before, now)
    return Shift(banded.feature.column, index, plain, verdict, words.summary(now), None, bands)


def _index(banded: Banded, now: Array, level: float) -> tuple[Estimate, float]:
    before, effect = banded.before, banded.effect
    if banded.is_category:
        pools = psi.pools(before, now, effect)
        before = np.bincount(pools, psi.allowing_for_unseen(before, now))
        return psi.stability_index(before, np.bincount(pools, now), level, effect)
    found = psi.stability_index(before, now, level, effect)
    # In a column that is mostly 0 or empty, all that it tells may lie in the few other rows.
    others = before <= DOMINANT * before.sum()
    if others.all() or min(before[others].sum(), now[others].sum()) < FEWEST_ROWS:
        return found
    among_others = psi.stability_index(before[others], now[others], level, effect)
    is_hidden = (found[0].low or 0) <= MATTERS < (among_others[0].low or 0)
    return among_others if is_hidden else found


def _bands(names: Sequence[str], before: Array, now: Array) -> tuple[Band, ...]:
    """Of very many categories, the commonest, and then the others as one."""
    shares = np.array([before / before.sum(), now / now.sum()])
    places = np.flatnonzero(shares.any(axis=0))
    rest = places[np.argsort(-shares.max(axis=0)[places], kind="stable")][_MOST_BANDS:]
    shown = np.setdiff1d(places, rest) if len(rest) else places
    bands = [Band(names[place], *shares[:, place].tolist()) for place in shown]
    if len(rest):
        bands.append(Band(f"{len(rest):,} other values", *shares[:, rest].sum(axis=1).tolist()))
    return tuple(bands)
