"""A small booster that shows which encoded features count, and what they leave unexplained."""

from dataclasses import dataclass

import numpy as np

from outroll.model.features import Floats
from outroll.training.learners.base import FitOptions, TrainingSet
from outroll.training.learners.lightgbm_trees import Magnifier, grow, new_booster, rough_bins

_PARAMETERS = {"learning_rate": 0.2, "lambda_l2": 10, "max_bin": 63, "max_cat_to_onehot": 8}
_PARAMETERS |= {"cat_smooth": 20, "min_data_per_group": 20}
_TREES, _ROWS_A_LEAF, _LEAVES = 40, 200, (4, 24)
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Report:
    log_odds: Floats  # of the unseen rows
    gains: Floats  # for each encoded feature


def scout(training: TrainingSet, unseen: Floats, seed: int) -> Report:
    training = training.thinned(_MOST_ROWS, seed).with_unit_weights()
    parameters = _PARAMETERS | {"num_leaves": int(np.clip(len(training) // _ROWS_A_LEAF, *_LEAVES))}
    parameters |= rough_bins(training)
    magnifier = Magnifier(training)
    booster = new_booster(training, magnifier, parameters, FitOptions(seed, "none"))
    log_odds = grow(booster, _TREES, magnifier.matrix(unseen))
    return Report(log_odds, booster.feature_importance("gain"))
