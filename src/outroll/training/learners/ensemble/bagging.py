"""Members that fit more closely stage by stage. One stage serves all folds, and all are kept."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from outroll.model.features import Floats
from outroll.training.learners.base import FitOptions, Fitted, TrainingSet
from outroll.training.learners.ensemble.folds import Fold, widened
from outroll.training.splits import Index

# A heat that takes less than this share off a member's loss is its last.
_WORTH_ANOTHER_HEAT = 0.003


@dataclass(frozen=True)
class Stage:
    work: int  # done so far, in the member's own unit
    log_odds: Floats  # of the unseen rows
    state: Any  # what `joined` needs
    noise: Any = None  # the variance that chance gives each row's probability, if it is known


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    # The work at which its heats end. From each, it goes on only if it counts.
    pauses: Sequence[int] = field(default=(), kw_only=True)
    # Fitting stops once this much work, and a fifth more, has brought no better validation loss.
    patience: ClassVar[int]
    # Whether it makes do with a wide table's shortlist.
    is_screened: ClassVar = True

    @property
    def memorises(self) -> bool:
        """Then it gets no lookups, or it would learn that a row differs from its group's rest."""
        return False

    def most_rows(self, work: int) -> float:
        """How many rows a fit at that stage, or each of its trees, draws from a larger table."""
        return math.inf

    def prepared(self, training: TrainingSet, folds: int) -> Self:
        """With whatever its folds share. That must not depend on the answers."""
        return self

    def stages(self, fold: Fold, options: FitOptions, only: int | None) -> Iterator[Stage]:
        """Each in turn, or just the one at which `only` so much work is done."""
        raise NotImplementedError

    def loss(self, stages: Sequence[Stage], rows: TrainingSet) -> float:
        log_odds = np.concatenate([stage.log_odds for stage in stages])
        return float(np.average(log_losses(log_odds, rows), weights=rows.weights))

    def joined(self, states: Sequence[Any], sizes: list[int]) -> Fitted:
        """Several fits as one. Its `original` gives log-odds."""
        raise NotImplementedError


@dataclass(frozen=True)
class _Fit:
    member: Member  # as it was prepared
    stage: Stage
    sizes: list[int]
    shortlist: Index | None


class Bag:
    """A member's fits, by the numbers of their folds."""

    def __init__(self, member: Member, training: TrainingSet, folds: int) -> None:
        self.member, self._training, self._folds = member, training, folds
        self._shared: Member | None = None
        self._fits: dict[int, _Fit] = {}
        self._heats: Generator[bool, None, None] | None = None

    def pilot(self, folds: Sequence[Fold], judged: TrainingSet, options: FitOptions) -> None:
        """Runs the first heat."""
        self._heats = self._in_heats(folds, judged, options)
        self.go_on(options)

    @property
    def may_go_on(self) -> bool:
        return self._heats is not None

    def go_on(self, _: FitOptions) -> None:
        """Runs a further heat, under the options of the first."""
        assert self._heats is not None
        if not next(self._heats, False):
            self.stop()

    def stop(self) -> None:
        """Settles for the best stage so far, and lets go of what further ones would need."""
        if self._heats is not None:
            self._heats.close()
        self._heats = None

    @property
    def most_rows(self) -> float:
        return self.member.most_rows(self._fits[0].stage.work)

    def follow(self, fold: Fold, number: int, options: FitOptions) -> None:
        """Fits a further fold to the chosen stage, or replaces the first."""
        self._fits[number] = next(self._course(fold, number, options, self._fits[0].stage.work))

    @property
    def log_odds(self) -> Floats:
        return np.concatenate([fit.stage.log_odds for _, fit in sorted(self._fits.items())])

    @cached_property
    def fitted(self) -> list[Fitted]:
        """Their mean log-odds are the member's."""
        fits = [fit for _, fit in sorted(self._fits.items())]
        if fits[0].shortlist is None:
            sizes = fits[0].sizes
            joined = fits[0].member.joined([fit.stage.state for fit in fits], sizes)
            return [widened(joined, np.arange(len(sizes)))]
        return [
            widened(fit.member.joined([fit.stage.state], fit.sizes), fit.shortlist)
            for fit in fits
            if fit.shortlist is not None
        ]

    def _in_heats(
        self, folds: Sequence[Fold], judged: TrainingSet, options: FitOptions
    ) -> Generator[bool, None, None]:
        """These folds advance together, and choose the stage: alone, each would flatter itself."""
        courses = [self._course(fold, n, options, None) for n, fold in enumerate(folds)]
        member, least, before = self.member, np.inf, np.inf
        for fits in zip(*courses, strict=True):
            work, loss = fits[0].stage.work, member.loss([fit.stage for fit in fits], judged)
            if not self._fits or loss < least:
                least, self._fits = loss, dict(enumerate(fits))
            elif work >= 1.2 * self._fits[0].stage.work + member.patience:
                return
            if work in member.pauses:
                has_peaked = self._fits[0].stage.work <= work / 2
                if has_peaked or least > before * (1 - _WORTH_ANOTHER_HEAT):
                    return
                yield True
                before = least

    def _course(
        self, fold: Fold, number: int, options: FitOptions, only: int | None
    ) -> Iterator[_Fit]:
        member = self.member
        lines = slice(fold.plain if member.memorises else None)
        shortlist = fold.shortlist if member.is_screened else None
        if shortlist is None:
            self._shared = self._shared or member.prepared(
                self._training.narrowed(lines), self._folds
            )
            member, fold = self._shared, fold.narrowed(lines)
        else:
            if member.memorises and shortlist[0] < fold.plain:
                shortlist = shortlist[shortlist < fold.plain]
            fold = fold.narrowed(shortlist)
            member = member.prepared(fold.seen, self._folds)
        options = replace(options, seed=(options.seed + number) % 2**31)
        for stage in member.stages(fold, options, only):
            yield _Fit(member, stage, fold.seen.sizes, shortlist)


def log_losses(log_odds: Floats, rows: TrainingSet) -> Floats:
    return np.logaddexp(0, np.where(rows.is_positive, -log_odds, log_odds))
