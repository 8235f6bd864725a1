"""How far each column's change moves the mean score."""

from collections.abc import Sequence

import numpy as np

from outroll.model.encoding import encoded_from, encoded_ranges, raw_values
from outroll.model.features import CategoryFeature
from outroll.model.profile import Counts
from outroll.model.trained import Scorer
from outroll.stats.streams import Checking
from outroll.stats.tally.tally import Array

# Many changed columns share so many scorings of a row.
_SCORINGS, _FEWEST_ROWS = 5000, 50
# A stored band is known by its top, which lies this far above its middle.
_HALF_A_BAND = 0.005


class Rewinding:
    """Gives a column the values that it had in training, rank for rank.

    So a column that has not changed stays as it is. `sample` has some of the new rows, encoded.
    """

    def __init__(self, scorer: Scorer, before: Sequence[Counts], sample: Array, seed: int) -> None:
        self._scorer, self._sample, self._seed = scorer, sample, seed
        parts = zip(scorer.features, encoded_ranges(scorer.features), before, strict=True)
        self._columns = {part[0].column: part for part in parts}
        self._moves: dict[str, float] = {}

    def scores(self, values: Array, columns: Sequence[str]) -> Array:
        """Of these encoded rows, with those columns put back."""
        rng, values = Checking.MOVES.rng(self._seed), values.copy()
        for feature, encoded, counts in map(self._columns.__getitem__, columns):
            now = np.sort(raw_values(feature, self._sample[encoded]))
            own = raw_values(feature, values[encoded])
            below, up_to = np.searchsorted(now, own, "left"), np.searchsorted(now, own, "right")
            places = (below + rng.random(len(own)) * (up_to - below)) / len(now)
            is_category = isinstance(feature, CategoryFeature)
            places = (places - _HALF_A_BAND * (not is_category)).clip(1e-9, 1 - 1e-9)
            bands = np.searchsorted(np.cumsum(counts.rows), places * sum(counts.rows))
            raw = bands.astype(float) if is_category else np.array([*counts.tops, np.nan])[bands]
            values[encoded] = encoded_from(feature, raw)
        return self._scorer.probabilities(values)

    def moves(self, columns: list[str]) -> dict[str, float]:
        """How far each one's change alone has moved the mean score."""
        if wanted := [column for column in columns if column not in self._moves]:
            rows = Checking.MOVES.rng(self._seed).permutation(self._sample.shape[1])
            some = self._sample.take(rows[: max(_SCORINGS // len(wanted), _FEWEST_ROWS)], axis=1)
            now = self._scorer.probabilities(some).mean()
            self._moves |= {one: float(now - self.scores(some, [one]).mean()) for one in wanted}
        return {column: self._moves[column] for column in columns}


def move_by_bands(before: Array, now: Array, mean_scores: Array) -> float:
    """Without a model: what the mean score would do if each band kept its own."""
    return float((now / now.sum() - before / before.sum()) @ mean_scores)
