"""Permutation importance: how far the held-out AUC falls when one column is shuffled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from outroll.core.entries import Entries
from outroll.core.logistic import sigmoid
from outroll.engines.ranking import rank_for_placements
from outroll.engines.rows import Rows
from outroll.inference.clusters import Clusters
from outroll.inference.delong import difference_test
from outroll.inference.distributions import widened_confidence
from outroll.models.features import Floats, slot_ranges
from outroll.models.network import Network
from outroll.models.trained import Scorer
from outroll.models.trees import Trees
from outroll.results.cross_validated import FOR_NOISE
from outroll.results.training_summary import Importance
from outroll.training.splits import Index

# The AUC does not depend on the classes' shares, so each is thinned on its own.
_ROWS_PER_CLASS = 2_500
_SHUFFLED_ROWS = 5_000
_MOST_REPEATS = 10


@dataclass(frozen=True)
class JudgedPart:
    """Rows that `scorer` has not seen: their places among all judged rows, and their slots."""

    scorer: Scorer
    places: Index
    values: Floats


class _Shuffler:
    """Scores copies of some rows, each with one column taken from a random other row."""

    def __init__(self, part: JudgedPart, chosen: Index, repeats: int, rng: np.random.Generator):
        self.scorer, self.pool = part.scorer, part.values
        features = part.scorer.features
        self.slots = dict(zip((f.column for f in features), slot_ranges(features), strict=True))
        self.values = part.values.take(np.tile(chosen, repeats), axis=1)
        self.donors = np.resize(rng.permutation(len(part.places)), len(chosen) * repeats)
        rng.shuffle(self.donors)
        self.unshuffled = self.scorer.probabilities(self.values)
        predictor = self.scorer.predictor
        self.units = predictor.first_layer(self.values) if isinstance(predictor, Network) else None

    def without(self, column: str) -> Floats:
        slots, predictor = self.slots.get(column), self.scorer.predictor
        if slots is None or (isinstance(predictor, Trees) and not predictor.splits_on(slots)):
            return self.unshuffled
        own, borrowed = self.values[slots].copy(), self.pool[slots][:, self.donors]
        if isinstance(predictor, Network) and self.units is not None:
            # Only the change is worked out, or wide tables would cost the square of their width.
            units = self.units
            for slot, (new, old) in enumerate(zip(borrowed, own, strict=True), slots.start):
                units = units + (
                    predictor.contribution(slot, new) - predictor.contribution(slot, old)
                )
            return self.scorer.calibrated(sigmoid(predictor.finish(units)))
        self.values[slots] = borrowed
        scores = self.scorer.probabilities(self.values)
        self.values[slots] = own
        return scores


def permutation_importance(
    parts: Sequence[JudgedPart], rows: Rows, confidence: float, rng: np.random.Generator
) -> tuple[Importance, ...]:
    sampled = np.zeros(len(rows), bool)
    for side in rows.is_positive, ~rows.is_positive:
        sampled[rng.permutation(np.flatnonzero(side))[:_ROWS_PER_CLASS]] = True
    repeats = min(math.ceil(_SHUFFLED_ROWS / sampled.sum()), _MOST_REPEATS)
    shufflers = [_Shuffler(p, np.flatnonzero(sampled[p.places]), repeats, rng) for p in parts]
    sample = replace(rows, scores={}).take(
        np.concatenate([p.places[sampled[p.places]] for p in parts])
    )
    is_positive, weights = sample.is_positive, sample.weights
    if weights is not None:
        weights = weights / weights.max()
    entries = Entries(is_positive, {} if weights is None else {"weight": weights})
    totals = entries.totals()
    units = np.arange(len(sample)) if sample.clusters is None else sample.clusters
    clusters = Clusters(units, int(units.max()) + 1, is_positive, entries.amounts())

    def mean_placements(scores: list[Floats]) -> Floats:
        by_repeat = np.hstack([part.reshape(repeats, -1) for part in scores])
        ranked = (rank_for_placements(repeat, entries) for repeat in by_repeat)
        return np.mean([ranking.placements(totals) for ranking in ranked], axis=0)

    level = widened_confidence(confidence, FOR_NOISE if len(parts) > 1 else 1)
    before = mean_placements([shuffler.unshuffled for shuffler in shufflers])
    results = []
    for column in dict.fromkeys(column for shuffler in shufflers for column in shuffler.slots):
        lost = before - mean_placements([shuffler.without(column) for shuffler in shufflers])
        drop = float(np.average(lost, weights=is_positive * (1 if weights is None else weights)))
        variance, degrees, _ = clusters.spread(lost - drop)
        interval, _ = difference_test(drop, math.sqrt(variance), degrees, level, "", 1.0)
        results.append(Importance(column, drop, interval.low, interval.high))
    return tuple(sorted(results, key=lambda result: -result.value))
