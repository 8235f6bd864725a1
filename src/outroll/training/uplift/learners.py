"""Which learners the ways to an uplift are built from."""

from outroll.messages.errors import InputError
from outroll.training.learners.base import Learner
from outroll.training.learners.boosting import BoostedTrees
from outroll.training.learners.catalogue import BUILT_IN
from outroll.training.learners.ensemble.members import Ensemble
from outroll.training.learners.matrix import Logistic


def base_learners(learners: dict[str, Learner]) -> dict[str, Learner]:
    """The ways are an ensemble already, so that name stands for boosted trees and logistic."""
    if own := [name for name in learners if name not in BUILT_IN]:
        raise InputError("beside-treatment.learner", name=own[0])
    if Ensemble.name not in learners:
        return learners
    usual = {
        name: learners.get(name, BUILT_IN[name]) for name in (BoostedTrees.name, Logistic.name)
    }
    named = {} if len(learners) >= len(BUILT_IN) - 1 else learners
    return {
        n: one for n, one in (usual | named).items() if n != Ensemble.name and not one.obstacle()
    }
