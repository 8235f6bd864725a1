"""Each purpose draws from a stream of its own, so that one option never shifts another's draws.

The numbers are fixed: another one would change every seeded result.
"""

from enum import IntEnum

import numpy as np


class _Stream(IntEnum):
    def rng(self, seed: int) -> "np.random.Generator":
        return np.random.default_rng([seed, self.value])


class Judging(_Stream):
    CELL_BOOTSTRAP = 1
    CLUSTER_POOLS = 2
    CLUSTER_BOOTSTRAP = 3
    UNSEEN_CASES = 4
    PERMUTATIONS = 5
    CROSS_FITTING = 6
    ROW_VALUES = 7
    UNSEEN_VALUES = 8
    CALIBRATION_CURVE = 20


class Training(_Stream):
    HOLD_OUT = 1
    VALIDATION = 2
    TRAINING_AUC_SAMPLE = 3
    LEARNERS = 4
    LEAK_SAMPLE = 5
    IMPORTANCE = 6
    RULE_OF_THUMB = 7
    LEARNING_CURVE = 8
    FAIRNESS = 9
    BACKTEST = 20
    DESIGN = 10
    COMPANION = 30
    TEXT = 31
    DERIVED = 32


class Checking(_Stream):
    SAMPLE = 1
    EXPECTED = 2
    MOVES = 3


class Listing(_Stream):
    CONTROL_GROUP = 1
