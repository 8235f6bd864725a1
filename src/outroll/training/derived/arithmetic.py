"""Finds sums, differences, products and ratios along which a booster's residuals change."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from outroll.model.features import Floats
from outroll.model.predictors.derived import OPERATIONS, Arithmetic
from outroll.training.splits import Index

# As many of the most useful numbers are paired as make so many candidates × rows.
_MOST_CELLS = 16_000_000
_RELATED, _LEAST_CORRELATION = 150, 0.8
_ROWS_FOR_CORRELATIONS = 2_000
_BANDS = 24
# Luck reaches this in about one of 5,000 candidates.
_CLEAR = 4.6
_SHORTLIST = 40


def find_arithmetic(
    values: Floats,
    numbers: Sequence[int],
    residuals: Floats,
    most: int,
    known: Sequence[Arithmetic],
) -> list[Arithmetic]:
    """`numbers` are the encoded features to build on, with the most useful first."""
    if len(numbers) < 2:
        return []
    cells = _MOST_CELLS // (4 if known else 1)  # The first round has seen most of them.
    leading = math.isqrt(2 * cells // (len(OPERATIONS) * max(len(residuals), 3_000)))
    tried = dict.fromkeys(_candidates(values, numbers, leading))
    candidates = [one for one in tried if one not in known]
    clarity = np.array([_clarity(_bands(one, values), residuals) for one in candidates])
    best = [candidates[at] for at in np.argsort(-clarity)[:_SHORTLIST] if clarity[at] > _CLEAR]
    bands = {one: _bands(one, values) for one in best}
    found: list[Arithmetic] = []
    while bands and len(found) < most:
        now = {one: _clarity(own, residuals) for one, own in bands.items()}
        if now[chosen := max(now, key=now.__getitem__)] < _CLEAR:
            break
        found.append(chosen)
        # What it explains is taken off, so that the next one adds something new.
        own = bands.pop(chosen)
        residuals = residuals - (np.bincount(own, residuals) / (np.bincount(own) + 1))[own]
    return found


def _candidates(values: Floats, numbers: Sequence[int], leading: int) -> Iterator[Arithmetic]:
    for pair in combinations(sorted(numbers[:leading]), 2):
        yield from (Arithmetic(operation, pair) for operation in OPERATIONS)
    # Trees are worst at what lies between two numbers that go together.
    ordered = sorted(numbers)
    ranks = values[ordered, :_ROWS_FOR_CORRELATIONS].argsort(kind="stable").argsort()
    alike = np.triu(np.corrcoef(ranks), 1).round(9)
    for place in np.argsort(-alike, axis=None, kind="stable")[:_RELATED].tolist():
        if alike.flat[place] >= _LEAST_CORRELATION:
            pair = ordered[place // len(alike)], ordered[place % len(alike)]
            yield from (Arithmetic(operation, pair) for operation in ("ratio", "difference"))


def _bands(candidate: Arithmetic, values: Floats) -> Index:
    """Values equal to a cut get a band of their own, and so do gaps."""
    [own] = candidate.of(values)
    sample = np.sort(own[:_ROWS_FOR_CORRELATIONS])
    cuts = np.unique(sample[len(sample) // _BANDS :: 1 + len(sample) // _BANDS])
    # Comparing with every cut is quicker than searching among so few.
    cuts = cuts[~np.isnan(cuts), np.newaxis]
    places = (own >= cuts).sum(axis=0, dtype=np.uint8) + (own > cuts).sum(axis=0, dtype=np.uint8)
    return np.where(np.isnan(own), 2 * len(cuts) + 1, places).astype(np.intp)


def _clarity(bands: Index, residuals: Floats) -> float:
    """In standard errors, how far the residuals of some stretch of bands lie from the rest."""
    residuals = residuals - residuals.mean()
    sums, squares = (
        np.append(0, np.bincount(bands, x).cumsum()) for x in (residuals, residuals**2)
    )
    inside = np.abs(squares[:, np.newaxis] - squares)
    # A few more rows of the usual size keep a stretch of tiny residuals from looking sure.
    variance = inside * (1 - inside / max(squares[-1], 1e-300)) + 20 * squares[-1] / len(bands)
    return float(np.sqrt(((sums[:, np.newaxis] - sums) ** 2 / (variance + 1e-300)).max()))
