"""Scores from cross-validation vary more than those of one model on rows that it never saw.

Each row is judged by a fit to the others and helps to judge them in turn. So whatever a learner
has learnt from noise counts twice, and for pure noise the variance doubles.
"""

from outroll.evaluation.basis import Basis
from outroll.evaluation.trained.summary import TrainingSummary
from outroll.stats.distributions import quantile

FOR_NOISE = 2.0


def allowing_for_folds(basis: Basis, training: TrainingSummary | None) -> Basis:
    if training is None or not training.has_shared_folds:
        return basis
    aucs = {learner.name: learner.training_auc for learner in training.learners}
    fitted = aucs.get(basis.name, aucs[training.chosen])
    # What a learner gains on the rows it was fitted to, and loses on others, it owes to noise.
    noise = (fitted - basis.auc) / (fitted - 0.5) if fitted > 0.5 else 1.0
    # A lead that noise could give is taken for noise, and larger ones less and less so.
    p_value = min(max(basis.dice_test().p_value, 1e-15), 0.5)
    doubt = FOR_NOISE * (quantile(basis.options.confidence) / quantile(1 - p_value)) ** 2
    return basis.varied(inflation=min(1 + max(noise, doubt), FOR_NOISE))
