"""Members that fit more closely stage by stage. All folds advance together, and all are kept."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np

from outroll.model.features import Floats
from outroll.training.learners.base import FitOptions, Fitted, TrainingSet
from outroll.training.splits import Split


@dataclass(frozen=True)
class Stage:
    work: int  # done so far, in the member's own unit
    log_odds: Floats  # of the unseen rows
    state: Any  # what `joined` needs


@dataclass(frozen=True, eq=False)
class StagedMember:
    name: str
    # Fitting stops once this much work, and a fifth more, has brought no better validation loss.
    patience: ClassVar[int]
    thread_safe: ClassVar = True

    def prepared(self, training: TrainingSet) -> Self:
        """With whatever its folds share. That must not depend on the answers."""
        return self

    def stages(self, training: TrainingSet, unseen: Floats, options: FitOptions) -> Iterator[Stage]:
        raise NotImplementedError

    def joined(self, states: Sequence[Any], sizes: list[int]) -> Fitted:
        """The mean log-odds of several fits. Its `original` gives log-odds too."""
        raise NotImplementedError


def validate(
    member: StagedMember, training: TrainingSet, splits: Sequence[Split], options: FitOptions
) -> tuple[Floats, Callable[[FitOptions], Fitted]]:
    """The log-odds of the rows that the splits judge, and the way to the model to keep.

    One stage is chosen for all folds. A fold that stopped at its own best would flatter itself.
    """
    member = member.prepared(training)
    courses = [
        member.stages(
            training.take(split.fit).with_unit_weights(),
            training.values.take(split.judge, axis=1),
            replace(options, seed=(options.seed + fold) % 2**31),
        )
        for fold, split in enumerate(splits)
    ]
    judged = training.answers(np.concatenate([split.judge for split in splits]))
    least, best_number, best = np.inf, 0, None
    for number, stages in enumerate(zip(*courses, strict=True)):
        loss = log_loss(np.concatenate([stage.log_odds for stage in stages]), judged)
        if best is None or loss < least:
            least, best_number, best = loss, number, stages
        elif stages[0].work >= 1.2 * best[0].work + member.patience:
            break
    assert best is not None
    kept = [stage.state for stage in best] if len(splits) > 1 else []

    def fit(final: FitOptions) -> Fitted:
        if kept:
            return member.joined(kept, training.sizes)
        # A single split's fit has missed the latest rows, or most of a large table.
        course = member.stages(training.with_unit_weights(), training.values[:, :1], final)
        return member.joined([next(islice(course, best_number, None)).state], training.sizes)

    return np.concatenate([stage.log_odds for stage in best]), fit


def log_loss(log_odds: Floats, rows: TrainingSet) -> float:
    losses = np.logaddexp(0, np.where(rows.is_positive, -log_odds, log_odds))
    return float(np.average(losses, weights=rows.weights))
