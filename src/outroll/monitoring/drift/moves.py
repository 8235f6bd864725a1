"""How far each column's change moves the mean score."""

import numpy as np

from outroll.model.encoding import encoded_ranges, raw_values
from outroll.model.features import CategoryFeature
from outroll.model.profile import Counts
from outroll.model.trained import Scorer
from outroll.stats.streams import Checking
from outroll.stats.tally.tally import Array

# Every other percentile. The ends are left out, where one outlier would stand for many rows.
_PLACES = np.arange(1, 50) / 50


def moves_of_model(
    scorer: Scorer, before: tuple[Counts, ...], values: Array, wanted: list[str], seed: int
) -> dict[str, float]:
    """In some new rows, a column takes the values that it has now, and then those that it had.

    The two differ rank for rank, so a column that has not changed moves nothing.
    """
    features, rows = scorer.features, values.shape[1]
    # Enough rows that each place has some, and all places equally many.
    count = len(_PLACES) * max(rows // len(_PLACES), 4)
    rng = Checking.MOVES.rng(seed)
    base = values[:, np.resize(rng.permutation(rows), count)]
    places, moves = np.resize(_PLACES, count), {}
    for feature, slots, counts in zip(features, encoded_ranges(features), before, strict=True):
        if feature.column not in wanted:
            continue
        now = np.sort(raw_values(feature, values[slots]))[(np.ceil(places * rows) - 1).astype(int)]
        bands = np.searchsorted(np.cumsum(counts.rows), places * sum(counts.rows) - 1e-9)
        both = np.hstack([base, base])
        if isinstance(feature, CategoryFeature):
            both[slots] = np.append(now, bands)
        else:
            both[slots] = feature.encode(np.append(now, np.array([*counts.tops, np.nan])[bands]))
        scores = scorer.probabilities(both)
        moves[feature.column] = float(scores[:count].mean() - scores[count:].mean())
    return moves


def move_by_bands(before: Array, now: Array, mean_scores: Array) -> float:
    """Without a model: what the mean score would do if each band kept its own."""
    return float((now / now.sum() - before / before.sum()) @ mean_scores)
