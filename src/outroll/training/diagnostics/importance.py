"""Permutation importance: how far the held-out AUC falls when one column is shuffled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.trained.summary import Importance
from outroll.model.baselines import StandIns
from outroll.model.features import Floats, slot_ranges
from outroll.model.trained import Scorer
from outroll.stats.calibration.logistic import sigmoid
from outroll.stats.distributions import widened_confidence
from outroll.training.auc_gap import AucGap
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
        self.scorer, features = part.scorer, part.scorer.features
        values = part.values.take(np.tile(chosen, repeats), axis=1)
        donors = np.resize(rng.permutation(len(part.places)), len(chosen) * repeats)
        rng.shuffle(donors)
        stand_ins = StandIns(slot_ranges(features), part.values[:, donors], one_each=True)
        shifts = self.scorer.predictor.shifts(values, stand_ins)
        columns: list[str | None] = [feature.column for feature in features]
        self.shifts = dict(zip(columns, shifts, strict=True))
        self.log_odds = np.tile(self.scorer.predictor.log_odds(values[:, : len(chosen)]), repeats)

    def without(self, column: str | None) -> Floats:
        # Rounded, so that rows which reach the same leaves by different sums still tie.
        log_odds = (self.log_odds + self.shifts.get(column, 0)).round(9)
        return self.scorer.calibrated(sigmoid(log_odds))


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
    gap = AucGap(sample)

    def mean_placements(column: str | None) -> Floats:
        by_repeat = np.hstack([one.without(column).reshape(repeats, -1) for one in shufflers])
        return np.mean([gap.placements(repeat) for repeat in by_repeat], axis=0)

    level = widened_confidence(confidence, FOR_NOISE if len(parts) > 1 else 1)
    before, results = mean_placements(None), []
    for column in dict.fromkeys(f.column for part in parts for f in part.scorer.features):
        lost = gap.between(before, mean_placements(column), level)
        results.append(Importance(column, float(lost), lost.low, lost.high))
    return tuple(sorted(results, key=lambda result: -result.value))
