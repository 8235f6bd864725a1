"""Permutation importance: how far the held-out AUC falls when one column is shuffled."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.trained.summary import Importance
from outroll.model.baselines import Baselines
from outroll.model.encoding import encoded_ranges
from outroll.model.features import Floats
from outroll.stats.calibration.logistic import sigmoid
from outroll.stats.distributions import widened_confidence
from outroll.training.auc_gap import AucGap
from outroll.training.splits import Index
from outroll.training.trial import Trial

# The AUC does not depend on the classes' shares, so each is thinned on its own.
# The rarer class sets the precision, which more than four times as many others hardly raise.
_ROWS_PER_CLASS, _TIMES_THE_RARER = (1_000, 2_500), 4
_SHUFFLED_ROWS, _SHUFFLED_CELLS = 3_000, 150_000
_MOST_REPEATS = 10


class _Shuffler:
    """Scores copies of some rows, each with one column taken from a random other row."""

    def __init__(self, trial: Trial, chosen: Index, repeats: int, rng: np.random.Generator):
        self.scorer, features = trial.fit.scorer, trial.fit.scorer.features
        values = trial.values.take(np.tile(chosen, repeats), axis=1)
        donors = np.resize(rng.permutation(len(trial.places)), len(chosen) * repeats)
        rng.shuffle(donors)
        baselines = Baselines(encoded_ranges(features), trial.values[:, donors], one_each=True)
        shifts = self.scorer.predictor.shifts(values, baselines)
        columns: list[str | None] = [feature.column for feature in features]
        self.shifts = dict(zip(columns, shifts, strict=True))
        self.log_odds = np.tile(self.scorer.predictor.log_odds(values[:, : len(chosen)]), repeats)

    def without(self, column: str | None) -> Floats:
        # Rounded, so that rows which reach the same leaves by different sums still tie.
        log_odds = (self.log_odds + self.shifts.get(column, 0)).round(9)
        return self.scorer.calibrated(sigmoid(log_odds))


def permutation_importance(
    trials: Sequence[Trial], rows: Rows, confidence: float, rng: np.random.Generator
) -> tuple[Importance, ...]:
    sampled = np.zeros(len(rows), bool)
    sides = np.flatnonzero(rows.is_positive), np.flatnonzero(~rows.is_positive)
    most = np.clip(_TIMES_THE_RARER * min(map(len, sides)), *_ROWS_PER_CLASS)
    for side in sides:
        sampled[rng.permutation(side)[:most]] = True
    wanted = min(_SHUFFLED_ROWS, _SHUFFLED_CELLS / len(trials[0].values))
    repeats = min(math.ceil(wanted / sampled.sum()), _MOST_REPEATS)
    shufflers = [_Shuffler(t, np.flatnonzero(sampled[t.places]), repeats, rng) for t in trials]
    sample = replace(rows, scores={}).take(
        np.concatenate([t.places[sampled[t.places]] for t in trials])
    )
    gap = AucGap(sample)

    def mean_placements(column: str | None) -> Floats:
        by_repeat = np.hstack([one.without(column).reshape(repeats, -1) for one in shufflers])
        return np.mean([gap.placements(repeat) for repeat in by_repeat], axis=0)

    level = widened_confidence(confidence, FOR_NOISE if len(trials) > 1 else 1)
    before, results = mean_placements(None), []
    for column in dict.fromkeys(f.column for trial in trials for f in trial.fit.scorer.features):
        lost = gap.between(before, mean_placements(column), level)
        results.append(Importance(column, float(lost), lost.low, lost.high))
    return tuple(sorted(results, key=lambda result: -result.value))
