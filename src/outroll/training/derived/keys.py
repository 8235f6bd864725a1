"""Finds the features, alone and together, whose rows share a booster's residuals."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from outroll.model.features import Floats
from outroll.training.derived.rates import Key
from outroll.training.splits import Index

_PAIRED, _STARTS = 12, 2
# In standard errors. Luck has a long tail here, since a few large groups make most of the sum.
_CLEAR = 6.0
# A further feature must make a key this much clearer.
_GROWTH = 1.02
_LEAST_SHARED = 0.02


class _Judge:
    def __init__(self, values: Floats, residuals: Floats, units: Index | None) -> None:
        self._values, self._residuals, self._units = values, residuals - residuals.mean(), units
        self._groups: dict[Key, Index] = {}

    def groups(self, key: Key) -> Index:
        if key not in self._groups:
            if len(key) == 1:
                own = np.unique(self._values[key[0]], return_inverse=True)[1]
            else:
                own = _crossed(self.groups(key[:-1]), self.groups(key[-1:]))
            self._groups[key] = own
        return self._groups[key]

    def clarity(self, key: Key) -> float:
        """How alike the residuals of two rows in a group are, each group counting about once."""
        groups, residuals = self.groups(key), self._residuals
        of_part = groups
        if self._units is not None:  # A customer's own rows say nothing of the others.
            parts = _crossed(groups, self._units)
            residuals, of_part = np.bincount(parts, residuals), np.zeros(parts.max() + 1, np.intp)
            of_part[parts] = groups
        sums, squares, fourths = (np.bincount(of_part, x) for x in _powers(residuals))
        weights = 1 / (np.bincount(of_part) + 10)
        variance = 2 * weights**2 @ (squares**2 - fourths)
        # As if there were ten more pairs, so that a handful cannot look sure.
        least = 0.4 * np.mean(residuals**2) ** 2 + 1e-300
        return float(weights @ (sums**2 - squares) / np.sqrt(max(variance, 0) + least))


def _powers(residuals: Floats) -> tuple[Floats, Floats, Floats]:
    squares = residuals * residuals
    return residuals, squares, squares * squares


def _crossed(first: Index, second: Index) -> Index:
    """Numbers the pairs that occur."""
    pairs = first * (second.max() + 1) + second
    if pairs.max() > 20 * len(pairs):
        return np.unique(pairs, return_inverse=True)[1]
    return (np.cumsum(np.bincount(pairs) > 0) - 1)[pairs]


def find_keys(
    values: Floats, lines: Sequence[int], residuals: Floats, units: Index | None, most: int
) -> list[Key]:
    """`lines` are the encoded features to build on, with the most useful first."""
    judge = _Judge(values, residuals, units)
    tried: list[Key] = [*((line,) for line in lines), *combinations(lines[:_PAIRED], 2)]
    clarity = {key: judge.clarity(key) for key in tried}
    ranked = sorted(clarity, key=lambda key: -clarity[key])
    finest = sorted(lines, key=lambda line: -judge.groups((line,)).max())
    who = [key for line in finest[:_STARTS] for key in _who_a_row_is(judge, line, lines)]
    clarity |= {key: judge.clarity(key) for key in who}
    path = [max(clarity, key=clarity.__getitem__)]
    while longer := [(*path[-1], line) for line in lines if line not in path[-1]]:
        clarity |= {key: judge.clarity(key) for key in longer}
        best = max(longer, key=clarity.__getitem__)
        if clarity[best] < max(_GROWTH * clarity[path[-1]], _CLEAR / 2):
            break
        path.append(best)
    clear = (
        tuple(sorted(key)) for key in (*path[:-3:-1], path[0], *ranked) if clarity[key] > _CLEAR
    )
    return list(dict.fromkeys(clear))[:most]


def _who_a_row_is(judge: _Judge, first: int, lines: Sequence[int]) -> Iterator[Key]:
    """Age, job and income may together name a respondent, though no two of them show it.

    So a key grows by the feature that its groups share most beyond chance, whatever the answers.
    """
    key: Key = (first,)
    rows = len(judge.groups((first,)))

    def alike(groups: Index) -> float:
        sizes = np.bincount(groups)
        return float(sizes @ (sizes - 1)) / rows**2

    chance = {line: alike(judge.groups((line,))) for line in lines if line != first}
    while chance and (before := alike(groups := judge.groups(key))) > 1 / rows:
        shared = {
            line: (alike(_crossed(groups, judge.groups((line,)))) / before - usual) / (1 - usual)
            for line, usual in chance.items()
        }
        if shared[best := max(shared, key=shared.__getitem__)] < _LEAST_SHARED:
            return
        del chance[best]
        yield (key := (*key, best))
