"""From the two models' figures to replace, keep or undecided."""

from collections.abc import Collection
from dataclasses import dataclass

from outroll.evaluation.figures.worth import Baseline
from outroll.evaluation.findings.requirements import Requirement
from outroll.evaluation.trained.summary import Design
from outroll.frozen import Frozen, Record, Word
from outroll.messages.errors import Finding
from outroll.stats.intervals.estimate import Estimate, Side, side_of_zero

# Gains that are not worth a new model: in AUC, and as a share of the live model's profit.
SMALL_AUC, SMALL_PROFIT = 0.01, 0.05


class RetrainVerdict(Word):
    REPLACE = "replace"
    KEEP = "keep"
    UNDECIDED = "undecided"


class Reason(Word):
    AHEAD = "ahead"
    BEHIND = "behind"
    NO_GAIN = "no-gain"
    TOO_CLOSE = "too-close"
    RANKS_BETTER_ONLY = "ranks-better-earns-less"
    EARNS_MORE_ONLY = "earns-more-ranks-worse"
    # Without the live model's own rows, a challenger cannot show that training again is in vain.
    NEW_ROWS_ALONE = "new-rows-alone"
    BEHIND_ON_NEW_ROWS_ALONE = "behind-on-new-rows-alone"
    # These keep a challenger that is ahead from replacing the model,
    BROKEN_ROWS = "broken-rows"
    CHALLENGER_FLATTERED = "challenger-flattered"
    NOT_BETTER_THAN_DICE = "not-better-than-dice"
    REQUIREMENT = "requirement"
    # and this keeps the model from being confirmed.
    LIVE_FLATTERED = "live-flattered"


_VERDICTS = {
    Reason.AHEAD: RetrainVerdict.REPLACE,
    Reason.BEHIND: RetrainVerdict.KEEP,
    Reason.BEHIND_ON_NEW_ROWS_ALONE: RetrainVerdict.KEEP,
    Reason.NO_GAIN: RetrainVerdict.KEEP,
}
_ON_NEW_ROWS_ALONE = {
    Reason.BEHIND: Reason.BEHIND_ON_NEW_ROWS_ALONE,
    Reason.NO_GAIN: Reason.NEW_ROWS_ALONE,
    Reason.TOO_CLOSE: Reason.NEW_ROWS_ALONE,
}
_AGAINST_REPLACING = (
    Reason.BROKEN_ROWS,
    Reason.CHALLENGER_FLATTERED,
    Reason.NOT_BETTER_THAN_DICE,
    Reason.REQUIREMENT,
)


@dataclass(frozen=True)
class Contender(Record):
    """One model on the judged rows. `flagged` is the share that reach its own threshold."""

    learner: str
    threshold: float
    auc: Estimate
    flagged: float
    profit: Estimate | None


@dataclass(frozen=True)
class WithoutModel(Record):
    """The best way to do without either, and what that earns on the judged rows."""

    baseline: Baseline
    profit: float


@dataclass(frozen=True)
class RowCounts(Record):
    new: int
    earlier: int
    seen: int  # of the new ones: the live model knows them or their customers, so they judge not
    judged: int
    positives: int  # of the judged ones
    fitted: int  # that the challenger to keep has learnt from


@dataclass(frozen=True, eq=False, repr=False)
class Contest(Frozen):
    """Differences are the challenger's figure less the live model's.

    Money is for the judged rows, or for all `customers`.
    """

    live: Contender
    challenger: Contender
    auc_difference: Estimate
    profit_difference: Estimate | None
    without_model: WithoutModel | None
    reason: Reason
    design: Design
    rounds: int
    rows: RowCounts
    positive_label: str
    customers: int | None
    confidence: float
    findings: tuple[Finding, ...]
    requirements: tuple[Requirement, ...]

    @property
    def verdict(self) -> RetrainVerdict:
        return verdict_for(self.reason)

    @property
    def passed(self) -> bool:
        """Whether the verdict is the one that `require` names."""
        return all(one.met for one in self.requirements)


def verdict_for(reason: Reason) -> RetrainVerdict:
    return _VERDICTS.get(reason, RetrainVerdict.UNDECIDED)


def reason_for(
    auc: Estimate, profit: Estimate | None, live: Contender, doubts: Collection[Reason]
) -> Reason:
    """`auc` and `profit` are the challenger's leads."""
    found = _by_figures(auc, profit, live)
    verdict = verdict_for(found)
    if verdict is RetrainVerdict.REPLACE:
        return next((one for one in _AGAINST_REPLACING if one in doubts), found)
    if Reason.LIVE_FLATTERED in doubts:
        return Reason.LIVE_FLATTERED
    # Where neither model works, "keep" would be false comfort.
    stands = verdict is RetrainVerdict.KEEP and beats_dice(live)
    is_open = Reason.NOT_BETTER_THAN_DICE in doubts and not stands
    if is_open:
        return Reason.NOT_BETTER_THAN_DICE
    return _ON_NEW_ROWS_ALONE.get(found, found) if Reason.NEW_ROWS_ALONE in doubts else found


def beats_dice(model: Contender) -> bool:
    return model.auc.low is not None and model.auc.low > 0.5


def _by_figures(auc: Estimate, profit: Estimate | None, live: Contender) -> Reason:
    sides = side_of_zero(auc), Side.UNDECIDED if profit is None else side_of_zero(profit)
    if sides == (Side.A, Side.B):
        return Reason.RANKS_BETTER_ONLY
    if sides == (Side.B, Side.A):
        return Reason.EARNS_MORE_ONLY
    if Side.A in sides:
        return Reason.AHEAD
    if Side.B in sides:
        return Reason.BEHIND
    most = [(auc.high, SMALL_AUC)]
    if profit is not None and live.profit is not None:
        most.append((profit.high, SMALL_PROFIT * abs(float(live.profit))))
    is_small = all(high is not None and high <= limit for high, limit in most)
    return Reason.NO_GAIN if is_small else Reason.TOO_CLOSE
