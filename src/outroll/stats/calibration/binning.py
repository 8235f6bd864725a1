"""Which scores share a bin of the reliability curve."""

import numpy as np

from outroll.stats.tally.tally import Array

# Bins of equal width are of no use once this share of the cases lies within `END` of 0 or of 1.
CROWD, END = 0.8, 0.1


def crowded_end(starts: Array, masses: Array) -> int | None:
    """0 or 1 if the scores crowd there, given the mass from each of some scores up to the next."""
    ends = masses[starts < END].sum(), masses[starts >= 1 - END].sum()
    return int(np.argmax(ends)) if max(ends) > (CROWD + 1e-9) * masses.sum() else None


def binned_steps(edges: Array, steps: Array, count: int) -> tuple[Array, Array]:
    """The first and the last step of each bin that has cases, of `count` bins at most.

    `steps` has the mass and the summed score from each of `edges` to the next. No outcome has a
    say, so the bins' intervals need not allow for the choice.
    """
    if count > 1 and crowded_end(edges, steps[0]) is not None:
        return _most_alike_joined(steps, count)
    firsts = np.searchsorted(edges, np.arange(count) / count)
    lasts = np.append(firsts[1:], len(edges)) - 1
    has_cases = np.add.reduceat(steps[0], firsts) > 0
    return firsts[has_cases], lasts[has_cases]


def _most_alike_joined(steps: Array, count: int) -> tuple[Array, Array]:
    """Joins the two neighbours whose scores their cases could least tell apart, over and over."""
    occupied = np.flatnonzero(steps[0])
    steps, firsts = steps[:, occupied] / steps[0].sum(), np.arange(len(occupied))
    while len(firsts) > count:
        masses, score_sums = np.add.reduceat(steps, firsts, axis=1)
        # On this scale a share of positives has the same variance at any size.
        angles = np.arcsin(np.sqrt(np.minimum(score_sums / masses, 1)))
        apart = np.diff(angles) ** 2 / (1 / masses[:-1] + 1 / masses[1:])
        firsts = np.delete(firsts, np.argmax(apart <= apart.min() * (1 + 1e-9)) + 1)
    return occupied[firsts], occupied[np.append(firsts[1:], len(occupied)) - 1]
