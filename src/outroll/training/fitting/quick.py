"""One small, fast fit, for questions about the rows and not about the best model."""

from outroll.model.features import Floats
from outroll.training.effort import QUICK
from outroll.training.fitting.recipe import quiet_and_repeatable
from outroll.training.learners.base import FitOptions, Learner, TrainingSet
from outroll.training.learners.boosting import BoostedTrees
from outroll.training.learners.lightgbm_trees import rough_bins
from outroll.training.learners.matrix import Logistic
from outroll.training.splits import Split


def quick_scores(
    training: TrainingSet, split: Split, seed: int = 0, most: int | None = None, leaves: int = 8
) -> Floats:
    """The probabilities of the rows that `split` judges, from a fit to at `most` so many others."""
    learner: Learner = BoostedTrees(num_leaves=leaves, **rough_bins(training))
    learner = learner.with_parameters({"num_iterations": 25})
    if learner.obstacle():
        learner = Logistic()
    seen, unseen = training.take(split.fit), training.values.take(split.judge, axis=1)
    seen = seen.thinned(most or len(seen), seed)
    settings, options = learner.settings(len(seen))[:1], FitOptions(seed, "zscore", 1, QUICK)
    with quiet_and_repeatable():
        return learner.try_settings(seen.with_unit_weights(), unseen, settings, options)[0]
