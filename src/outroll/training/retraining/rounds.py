"""Which new rows judge the two models, and which rows each challenger learns from."""

from dataclasses import dataclass, replace

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.trained.summary import Design, DesignKind
from outroll.messages.message import Message
from outroll.stats.streams import Training
from outroll.training import splits
from outroll.training.auc_gap import AucGap
from outroll.training.design.choosing import DEFAULT_TEST_SIZE, Choice
from outroll.training.fitting.quick import quick_scores
from outroll.training.learners.base import TrainingSet
from outroll.training.splits import Index, Mask, Split, Timeline

# Of each class: the fewest that can judge, and so many that one round is enough.
FEWEST, _PLENTY = 10, 400
_FOLDS, _TURNS_IN_TIME = 3, 2
_PERIODS, _RARE_ROWS_PER_PERIOD = 6, 20
_QUICK_ROWS = 20_000


@dataclass(frozen=True)
class Rounds:
    """Each round fits a challenger of its own. No row is judged twice."""

    design: Design
    splits: list[Split]
    # The timeline of all rows, where the rounds follow it.
    timeline: Timeline | None = None

    @property
    def judged(self) -> Index:
        return np.concatenate([split.judge for split in self.splits])

    @property
    def are_folds(self) -> bool:
        """Whether the rows that judge in one round are learnt from in the others."""
        return self.timeline is None and len(self.splits) > 1

    def parts(self, is_positive: Mask) -> Index:
        """For each judged row its round, or in time a period within that."""
        parts: list[Index] = []
        for split in self.splits:
            own = np.zeros(len(split.judge), np.intp)
            if self.timeline is not None:
                times, positives = self.timeline.times[split.judge], is_positive[split.judge].sum()
                rare = min(positives, len(own) - positives)
                count = min(_PERIODS // len(self.splits), rare // _RARE_ROWS_PER_PERIOD)
                for later in range(1, count):
                    own += splits.latest_share(times, later / count)
            parts.append(own + _PERIODS * len(parts))
        return np.unique(np.concatenate(parts), return_inverse=True)[1]


def can_judge(rows: Rows, eligible: Mask) -> bool:
    return min(splits.units_per_class(rows.take(eligible))) >= FEWEST


def rounds_for(choice: Choice, eligible: Mask, seed: int) -> Rounds:
    """By the design of all rows, with only the `eligible` ones held out.

    Where one hold-out would be too small to show a difference that matters, they take turns.
    """
    rows, timeline, places = choice.rows, choice.timeline, np.flatnonzero(eligible)
    fresh = rows.take(places)
    is_plenty = min(splits.units_per_class(fresh)) * DEFAULT_TEST_SIZE >= _PLENTY
    if timeline is not None:
        turns = 1 if is_plenty else _TURNS_IN_TIME
        periods = timeline.take(places).successive(fresh, turns, turns * DEFAULT_TEST_SIZE)
        later = [timeline.judging(rows, _marked(rows, places[one.judge])) for one in periods]
        usable = [
            one
            for one in later
            if splits.enough_of_each_class(rows, one, FEWEST // 2) and eligible[one.fit].any()
        ]
        if usable and usable[-1] is later[-1]:
            return Rounds(choice.design, usable, timeline)

    rng = Training.HOLD_OUT.rng(seed)
    if is_plenty:
        held_out = [places[splits.stratified_share(fresh, DEFAULT_TEST_SIZE, rng)]]
    else:
        held_out = [places[fold.judge] for fold in splits.stratified_folds(fresh, _FOLDS, rng)]
    dealt = [_around(rows, judged, timeline, eligible) for judged in held_out]
    return Rounds(_undated(choice) if timeline else _as_dealt(choice.design), dealt)


def _marked(rows: Rows, places: Index) -> Mask:
    return np.isin(np.arange(len(rows)), places)


def _around(rows: Rows, judged: Index, timeline: Timeline | None, eligible: Mask) -> Split:
    """In a panel a challenger knows the judged customers' past, as the live model does."""
    split = Split.at(_marked(rows, judged))
    apart = splits.without_judged_clusters(rows, split)
    if timeline is None or not timeline.is_panel:
        return apart
    is_past = ~eligible & (timeline.times < timeline.times[judged].min())
    return Split(np.union1d(apart.fit, np.flatnonzero(is_past)), judged)


def _as_dealt(design: Design) -> Design:
    return replace(design, kind=DesignKind.RANDOM) if design.kind is DesignKind.FOLDS else design


def _undated(choice: Choice) -> Design:
    design, who = choice.design, choice.design.cluster
    reason = Message("retraining.not-by-time", column=design.column, who_column=who)
    kind = DesignKind.RANDOM if choice.rows.clusters is None else DesignKind.CLUSTER
    return Design(kind, who, str(reason), who, design.in_doubt)


def earlier_rows_mislead(
    choice: Choice, training: TrainingSet, fit: Index, is_new: Mask, seed: int
) -> bool:
    """Whether, among the rows in `fit`, a quick model ranks the new ones clearly better if it
    learns from no earlier one."""
    rows, new, earlier = choice.rows, fit[is_new[fit]], fit[~is_new[fit]]
    if not len(earlier) or not len(new):
        return False
    fresh = rows.take(new)
    if choice.timeline is not None and np.ptp(choice.timeline.times[new]) > 0:
        inner = [replace(choice.timeline.take(new), gap=0).latest(fresh, 0.5)]
    else:
        inner = splits.stratified_folds(fresh, 2, Training.VALIDATION.rng(seed))
    if not all(splits.enough_of_each_class(fresh, split, FEWEST) for split in inner):
        return False

    def scores(besides: Index) -> np.ndarray:
        each = (Split(np.append(besides, new[one.fit]), new[one.judge]) for one in inner)
        return np.concatenate([quick_scores(training, one, seed, _QUICK_ROWS) for one in each])

    gap = AucGap(fresh.take(np.concatenate([split.judge for split in inner])))
    lead = gap.between(gap.placements(scores(earlier[:0])), gap.placements(scores(earlier)), 0.95)
    return lead.low is not None and lead.low > 0
