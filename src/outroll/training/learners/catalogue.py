"""The learners by name, and what `learners=` may hold."""

from collections.abc import Iterable, Mapping
from typing import Any

from outroll.messages.errors import Finding, InputError
from outroll.training.learners.base import Learner
from outroll.training.learners.boosting import BoostedTrees
from outroll.training.learners.ensemble.members import Ensemble
from outroll.training.learners.forests import Forest, SingleTree
from outroll.training.learners.frames import FrameSource
from outroll.training.learners.matrix import Logistic, NeuralNet
from outroll.training.learners.own import OwnLearner

BUILT_IN: dict[str, Learner] = {
    one.name: one() for one in (BoostedTrees, Forest, SingleTree, Logistic, NeuralNet, Ensemble)
}
# Under `folds`, the name for "in each fold, the learner chosen on the other folds".
CHOSEN_PER_FOLD = "chosen-per-fold"

LearnerChoice = str | Mapping[str, Any] | Iterable[str | Mapping[str, Any]] | None


def choose_learners(
    choice: LearnerChoice, frames: FrameSource | None = None
) -> tuple[dict[str, Learner], list[Finding]]:
    """Nothing means every built-in learner, and a dict joins them. A list is taken as it is.

    In a dict, a name has a classifier of the user's own, or a built-in learner's parameters.
    """
    by_default = not choice or isinstance(choice, Mapping)
    entries: list[Any]
    if by_default:
        entries = [*BUILT_IN, choice or {}]
    else:
        entries = list(choice) if isinstance(choice, list | tuple) else [choice]

    learners: dict[str, Learner] = {}
    for entry in entries:
        if isinstance(entry, Mapping):
            for name, given in entry.items():
                if isinstance(given, Mapping):
                    learner = _built_in(name).with_parameters(given)
                    learners[learner.name] = learner
                    continue
                if not isinstance(name, str) or name in (*BUILT_IN, *learners, CHOSEN_PER_FOLD):
                    raise InputError("learner-name-taken", name=str(name))
                learners[name] = OwnLearner(name, given, frames)
        elif isinstance(entry, str):
            learners.setdefault(_built_in(entry).name, _built_in(entry))
        else:
            raise InputError("unnamed-learner")
    if not learners:
        raise InputError("no-learner", words=list(BUILT_IN))

    problems = {name: problem for name, one in learners.items() if (problem := one.obstacle())}
    if problems and not by_default:
        raise InputError(next(iter(problems.values())))
    usable = {name: learner for name, learner in learners.items() if name not in problems}
    findings = [Finding("learner-skipped", obstacle=problem) for problem in problems.values()]
    if Ensemble.name in usable and (problem := BoostedTrees().obstacle()):
        findings = [Finding("learner-skipped.members", obstacle=problem)]
    own = (one for one in usable.values() if isinstance(one, OwnLearner))
    return usable, [*findings, *(doubt for one in own for doubt in one.doubts())]


def _built_in(name: object) -> Learner:
    if (learner := BUILT_IN.get(str(name).strip().lower())) is None:
        raise InputError("unknown-learner", name=str(name), words=list(BUILT_IN))
    return learner
