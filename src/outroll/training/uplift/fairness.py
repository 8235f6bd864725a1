"""Was it a fair trial? Then nothing that was known before says who was contacted."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.figures.cross_validated import FOR_NOISE
from outroll.evaluation.trained.summary import Unfit
from outroll.evaluation.uplift.settling import UNFAIR_BY_CHANCE
from outroll.messages.errors import Finding, InputError
from outroll.model.encoding import encode_table, encoded_ranges
from outroll.model.features import Feature, Floats
from outroll.stats.distributions import widened_confidence
from outroll.stats.intervals.estimate import Side, side_of_zero
from outroll.stats.streams import Training
from outroll.stats.tally.arms import TREATMENT
from outroll.training.auc_gap import AucGap
from outroll.training.features.columns import feature_or_reason
from outroll.training.features.leaks import auc_alone, leaky_features
from outroll.training.learners.base import TrainingSet
from outroll.training.uplift.fitting import cross_fitted_scores, folds_by_arm

_MOST_ROWS = 100_000
_FEWEST_IN_AN_ARM = 10


def unfair_columns(
    rows: Rows, columns: Sequence[str], treatment: str, models: Collection[str], seed: int
) -> Iterator[Finding]:
    """Two signs: the columns predict the treatment, or what they say of the outcome does.

    The second sees a faint lean in just the direction that would pass for an effect.
    """
    rng = Training.FAIRNESS.rng(seed)
    rows = replace(rows, groups=None).take(np.sort(rng.permutation(len(rows))[:_MOST_ROWS]))
    arms = replace(rows, is_positive=rows.quantities[TREATMENT] > 0)
    folds = folds_by_arm(rows, 2, rng)
    sides = [own.is_positive[fold.fit] for own in (rows, arms) for fold in folds]
    if min(np.bincount(side, minlength=2).min() for side in sides) < _FEWEST_IN_AN_ARM // 2:
        return
    features = _features(rows, columns)
    leaks = leaky_features(features, encode_table(features, rows.as_table()), rows, rng)
    if not (features := [one for one in features if one.column not in leaks]):
        return
    values, gap = encode_table(features, rows.as_table()), AucGap(arms)

    def side(learnt: Rows, confidence: float) -> Side:
        scores = cross_fitted_scores(TrainingSet.of(features, values, learnt), folds, seed)
        return side_of_zero(
            gap.between(gap.placements(scores), np.full(len(rows), 0.5), confidence)
        )

    one_sided = widened_confidence(1 - 2 * UNFAIR_BY_CHANCE, FOR_NOISE)
    if side(arms, one_sided) is Side.A or side(rows, 1 - UNFAIR_BY_CHANCE) is not Side.UNDECIDED:
        telling = _most_telling(features, values, arms)
        yield Finding(
            "unfair-trial.columns", column=treatment, telling_column=telling, flatters=models
        )


def _features(rows: Rows, columns: Sequence[str]) -> list[Feature]:
    found, table = [], rows.as_table()
    for column in columns:
        with suppress(InputError):  # A column that cannot be read tells nothing.
            found.append(feature_or_reason(table, rows.is_positive, column, False, []))
    return [one for one in found if not isinstance(one, Unfit)]


def _most_telling(features: Sequence[Feature], values: Floats, arms: Rows) -> str:
    half = np.arange(len(arms)) % 2
    aucs = [
        max(
            auc_alone(*line, arms.is_positive, half)
            for line in zip(values[own], one.sizes, strict=True)
        )
        for one, own in zip(features, encoded_ranges(features), strict=True)
    ]
    return features[int(np.argmax(aucs))].column
