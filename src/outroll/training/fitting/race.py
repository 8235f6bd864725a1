"""Fits the ensemble's members: all on the first folds, and further only those that may count."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.machine.threads import in_threads
from outroll.model.features import Floats
from outroll.model.predictors.blend import Blend
from outroll.model.predictors.derived import Derived, extended
from outroll.stats.calibration.logistic import sigmoid
from outroll.stats.streams import Training
from outroll.training.derived.rates import Plan, typical_of
from outroll.training.derived.scout import scout
from outroll.training.derived.search import find_plan, parts_of
from outroll.training.fitting.recipe import Recipe, Task, quiet_and_repeatable
from outroll.training.learners.base import Fitted, TrainingSet
from outroll.training.learners.boosting import BoostedTrees
from outroll.training.learners.ensemble.bagging import Bag, log_losses
from outroll.training.learners.ensemble.folds import Fold
from outroll.training.learners.ensemble.members import members_at
from outroll.training.learners.ensemble.weights import fit_weights
from outroll.training.splits import Index, Split

# The first folds are as many as it takes to judge so many rows of the rarer class.
_PILOT_ROWS = 250
# A member without a weight there drops out, if it is so many standard errors behind the best.
_BEHIND = 1.5
# After the first: as many as any member has pauses.
FURTHER_HEATS = 3


class Race:
    """Its steps give tasks, so that other learners' can run beside them."""

    def __init__(
        self, rows: Rows, training: TrainingSet, splits: Sequence[Split], recipe: Recipe
    ) -> None:
        rng, effort = Training.DERIVED.rng(recipe.seed), recipe.effort
        can_boost = BoostedTrees().obstacle() is None
        self._training, self._splits, parts = training, splits, parts_of(rows, rng)
        self.is_bagged = len(splits) > 1
        with quiet_and_repeatable():
            self.plan = (
                find_plan(rows, training, splits, parts, effort, rng) if can_boost else Plan()
            )
            most = effort.shortlist if can_boost else None
            self._fold = partial(
                fold_of, training, plan=self.plan, parts=parts, most=most, seed=recipe.learners_seed
            )
            self._folds = in_threads(self._fold, splits)
        self._whole, self._derivations = self.plan.fitted(training, parts)
        members = members_at(effort, recipe.learners_seed, len(splits[0].fit), can_boost)
        self.bags = {one.name: Bag(one, self._whole, len(splits)) for one in members}

        sides = np.cumsum([np.bincount(training.is_positive[s.judge], None, 2) for s in splits], 0)
        self._pilots = min(int((sides.min(axis=1) < _PILOT_ROWS).sum()) + 1, len(splits))
        self._judged = training.answers(np.concatenate([s.judge for s in splits[: self._pilots]]))

    def pilots(self) -> list[Task]:
        folds = self._folds[: self._pilots]
        return [
            Task(partial(bag.pilot, folds, self._judged), fits=len(folds))
            for bag in self.bags.values()
        ]

    def next_heat(self) -> list[Task]:
        """For the members that have a weight so far. The others wait, and may get one yet."""
        if not any(bag.may_go_on for bag in self.bags.values()):
            return []
        weighed = zip(self.bags.values(), self._weights(), strict=True)
        return [Task(bag.go_on) for bag, weight in weighed if weight and bag.may_go_on]

    def followers(self, wanted: str | None) -> list[Task]:
        """Ends the heats, and rules members out, but for the one that is `wanted` anyway."""
        for bag in self.bags.values():
            bag.stop()
        later = list(enumerate(self._folds))[self._pilots :]
        self._folds = []
        if later:
            stays = dict(zip(self.bags, self._may_count(), strict=True))
            self.bags = {n: bag for n, bag in self.bags.items() if stays[n] or n == wanted}
        return [
            Task(partial(bag.follow, fold, number))
            for bag in self.bags.values()
            for number, fold in later
        ]

    def refits(self, names: Sequence[str]) -> list[Task]:
        """A lone split's fit has missed some rows: the latest, or even most of a large table."""
        split = self._splits[0]
        if split.may_be_kept:  # A member that draws far fewer rows would gain nothing.
            names = [name for name in names if self.bags[name].most_rows > len(split.fit) * 2 / 3]
        if self.is_bagged or not names:
            return []
        every = np.arange(len(self._training))
        with quiet_and_repeatable():
            fold = self._fold(Split(every, every[:1]))
        return [Task(partial(self.bags[name].follow, fold, 0)) for name in names]

    def joined(self, weights: dict[str, float], intercept: float) -> Fitted:
        parts = [
            (weight / len(fits), fitted)
            for name, weight in weights.items()
            for fits in [self.bags[name].fitted]
            for fitted in fits
        ]

        def original(values: Floats) -> Floats:
            values = extended(values, self._derivations)
            own = (weight * fitted.original(values) for weight, fitted in parts)
            return sigmoid(sum(own, np.array(intercept)))

        blend = Blend(intercept, [(weight, fitted.predictor) for weight, fitted in parts])
        if not self.plan:
            return Fitted(blend, original)
        sizes = self._training.sizes
        typical = typical_of(self._whole.values[len(sizes) :])
        return Fitted(Derived(sizes, self._derivations, typical, blend), original)

    def _log_odds(self) -> Floats:
        return np.array([bag.log_odds for bag in self.bags.values()])

    def _weights(self) -> Floats:
        with quiet_and_repeatable():
            return fit_weights(self._log_odds(), self._judged, self.is_bagged).of_members

    def _may_count(self) -> list[bool]:
        rows = self._judged.with_unit_weights()
        losses = log_losses(self._log_odds(), rows) * (1 if rows.weights is None else rows.weights)
        behind = losses - losses[losses.mean(axis=1).argmin()]
        noise = behind.std(axis=1) / np.sqrt(len(rows))
        return ((self._weights() > 0) | (behind.mean(axis=1) <= _BEHIND * noise)).tolist()


def fold_of(
    training: TrainingSet, split: Split, plan: Plan, parts: Index, most: int | None, seed: int
) -> Fold:
    """Encodings and the shortlist come from its own rows, or they would flatter the others."""
    whole = len(split.fit) == len(training)
    seen = (training if whole else training.take(split.fit)).with_unit_weights()
    seen, derivations = plan.fitted(seen, parts[split.fit])
    unseen = extended(training.values.take(split.judge, axis=1), derivations)
    plain = len(training.sizes) + len(plan.arithmetic)
    if most is None or len(training.sizes) <= 2 * most:
        return Fold(seen, unseen, plain)
    gains = scout(seen, unseen[:, :0], seed).gains
    return Fold(seen, unseen, plain, np.sort(np.argsort(-gains, kind="stable")[:most]))
