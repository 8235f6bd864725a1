"""Have the rows changed? The score and each column, against the reference."""

from collections import Counter
from collections.abc import Mapping, Sequence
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

# The index from which a change matters, by the credit industry's rule of thumb.
MATTERS = 0.1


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
    """`moves_score` is what the change does to the mean score, where there is one."""

    column: str
    psi: Estimate
    uncorrected_psi: float
    verdict: Stability
    summary: str
    moves_score: float | None
    bands: tuple[Band, ...]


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
    moves: Mapping[str, float],
) -> Population:
    """`bands` has the new rows' counts for each column, and then for each count of the score."""
    count = len(reference.columns)
    level = 1 - (1 - confidence) / (count + bool(reference.scores))
    columns = []
    for place, (banded, now) in enumerate(zip(reference.columns, bands, strict=False)):
        name = banded.feature.column
        move = moves.get(name)
        if reference.band_scores is not None:
            move = move_by_bands(banded.before, now, reference.band_scores[place])
        shift = _shift(banded, now, level, new_values.get(name, Counter()))
        columns.append(replace(shift, moves_score=move))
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
    before, compared = banded.before, now
    if banded.is_category:
        pools = psi.pools(before, now, banded.effect)
        before = np.bincount(pools, psi.allowing_for_unseen(before, now))
        compared = np.bincount(pools, now)
    index, plain = psi.stability_index(before, compared, level, banded.effect)
    assert index.low is not None and index.high is not None
    verdict = Stability.UNDECIDED
    if index.low > MATTERS or index.high < MATTERS:
        verdict = Stability.CHANGED if index.low > MATTERS else Stability.SAME
    words = Words(banded, now, new_values)
    shares = (counts / counts.sum() for counts in (banded.before, now))
    bands = tuple(
        Band(name, was, share)
        for name, was, share in zip(words.names, *map(np.ndarray.tolist, shares), strict=True)
        if was or share
    )
    return Shift(banded.feature.column, index, plain, verdict, words.summary(now), None, bands)
