"""Beside the ensemble a built-in learner is seldom chosen, so less is spent on a costly one."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.training.effort import Effort
from outroll.training.learners.base import Learner, TrainingSet
from outroll.training.learners.boosting import BoostedTrees
from outroll.training.learners.forests import COARSE, SingleTree
from outroll.training.learners.lightgbm_trees import rough_bins
from outroll.training.learners.matrix import NeuralNet
from outroll.training.learners.own import OwnLearner
from outroll.training.splits import Split, enough_of_each_class

# Up to so many cells, a learner is validated on every fold.
_CHEAP_CELLS = {NeuralNet.name: 0, BoostedTrees.name: 10_000}
_USUALLY_CHEAP_CELLS = 200_000


def as_a_rival(
    learner: Learner, rows: Rows, training: TrainingSet, splits: Sequence[Split], effort: Effort
) -> tuple[Learner, Sequence[Split]]:
    """The learner to fit, and the splits to validate it on. They judge the same rows in order."""
    is_cheap = training.values.size <= _CHEAP_CELLS.get(learner.name, _USUALLY_CHEAP_CELLS)
    if is_cheap or learner.parameters or isinstance(learner, OwnLearner):
        return learner, splits
    if isinstance(learner, BoostedTrees):
        learner = BoostedTrees(**rough_bins(training))
    elif isinstance(learner, NeuralNet):
        learner = NeuralNet(pace=2)
    elif isinstance(learner, SingleTree) and len(splits[0].fit) >= effort.large_rows:
        learner = SingleTree(COARSE)
    if len(splits) == 1:
        cheaper = [Split(splits[0].fit[::2], splits[0].judge)]
    else:
        cheaper = [
            Split(
                reduce(np.intersect1d, (split.fit for split in half)),
                np.concatenate([split.judge for split in half]),
            )
            for half in (splits[: len(splits) // 2], splits[len(splits) // 2 :])
        ]
    is_enough = all(enough_of_each_class(rows, split) for split in cheaper)
    return learner, cheaper if is_enough else splits
