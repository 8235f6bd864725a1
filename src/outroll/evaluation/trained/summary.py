"""How a model was trained: what `train` adds to an evaluation. Field names are the JSON keys."""

from dataclasses import dataclass, field
from typing import Any

from outroll.evaluation.trained.drift import Drift
from outroll.frozen import Record, Word, to_json
from outroll.stats.intervals.estimate import Estimate


@dataclass(frozen=True)
class LearnerResult:
    """One learner's AUC inside the training rows, by which one is chosen."""

    name: str
    validation_auc: float
    training_auc: float  # on the very rows it was fitted to


@dataclass(frozen=True)
class FoldResult:
    """One fold, judged by a learner and threshold chosen on the other folds."""

    fold: int
    rows: int
    positives: int
    learner: str
    auc: float | None  # None when the fold holds one class
    threshold: float
    tp: float
    fp: float
    fn: float
    tn: float


@dataclass(frozen=True)
class PeriodResult:
    """One period of the backtest, judged by a quick model that knew only earlier rows."""

    period: str  # for people: "2024-03-04 to 2024-04-08"
    start: str
    rows: int
    positives: int
    auc: Estimate  # undefined when the period holds one class


@dataclass(frozen=True)
class Importance:
    """How far the chosen model's held-out AUC falls when one column is shuffled."""

    column: str
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Band:
    """The held-out rows with one value of a column, or with one stretch of values."""

    name: str
    rows: int
    rate: Estimate  # of positives
    mean_score: float


class Pattern(Word):
    DIFFERS = "differs"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Driver:
    """How the rate of positives runs along a column that matters. It proves no cause."""

    column: str
    subject: str  # what the bands are of: the column, or a part such as "Joined (weekday)"
    summary: str
    verdict: Pattern  # on the two rates that `summary` sets against each other
    bands: tuple[Band, ...]


@dataclass(frozen=True)
class OddsRatio:
    """From an ordinary logistic regression, with the other columns held still."""

    column: str
    term: str  # for people: "per 10", "'Europe' against 'Pacific'"
    ratio: Estimate


@dataclass(frozen=True)
class MemberShare:
    """A part of the ensemble, and its share of the summed weights."""

    name: str
    share: float


@dataclass(frozen=True)
class UsedColumn:
    column: str
    kind: str  # "number", "category", "date", "duration", "clock" or "text"


class Unfit(Word):
    """Why a column cannot be learnt from."""

    AN_ID = "an ID"
    FREE_TEXT = "free text"
    TOO_MANY = "too many different values"
    CONSTANT = "the same in every row"
    EMPTY = "empty"
    THE_TIME = "what the split goes by"
    EARLIER_SCORES = "written by an earlier scoring"
    A_LEAK = "a suspected leak"
    THE_CONTACT = "who was contacted"


@dataclass(frozen=True)
class LeftOut:
    column: str
    reason: str  # an Unfit, or the part that the user gave the column


@dataclass(frozen=True)
class Twins:
    """Held-out rows whose features also occur in training, and the AUC on the other rows."""

    share: float
    auc_without: float | None


@dataclass(frozen=True)
class Dominant:
    """The column that the model leans on, and the held-out AUC of a fit without it."""

    column: str
    auc_without: float


class RuleVerdict(Word):
    MODEL = "model"
    RULE = "rule"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class RuleCurve:
    """For the profit chart: the rule's column, cut from flagging nobody to flagging everybody."""

    cells: dict[str, list[float]]  # tp, fp, fn and tn at each cut, restated for any prevalence
    profits: list[float] | None
    place: int  # the rule's own cut


@dataclass(frozen=True)
class RuleOfThumb:
    """The best rule on one column of the training rows, judged on the held-out ones.

    `auc` and `qini` rank the rows by that column alone. Each difference is the model's figure
    less the rule's. The verdict goes by the profit, or without money by the other difference.
    """

    column: str
    words: str  # for people: "'orders' is 3 or more"; or "everybody", or "nobody"
    flagged: float  # the share of held-out rows
    auc: Estimate
    profit: Estimate | None
    verdict: RuleVerdict
    auc_difference: Estimate
    profit_difference: Estimate | None
    # With a control group. The difference is in the extra positives beyond those of dice.
    qini: Estimate | None = None
    effect_difference: Estimate | None = None
    # For the charts, and not in the JSON.
    curve: RuleCurve | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return to_json({key: part for key, part in vars(self).items() if key != "curve"})


@dataclass(frozen=True)
class CurvePoint:
    """The held-out AUC of a quick learner that was given so many of the training rows."""

    rows: int
    auc: Estimate


class Rise(Word):
    RISING = "rising"
    LEVEL = "level"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class MoreRows:
    """What the last doubling of the rows added to the quick learner's AUC."""

    verdict: Rise
    rise: Estimate


@dataclass(frozen=True)
class WayResult:
    """One way to learn the uplift, its Qini in validation, and its weight in the model."""

    name: str
    learner: str
    validation_qini: float | None
    weight: float


class DesignKind(Word):
    RANDOM = "random"
    TIME = "time"  # the latest rows are held out
    CLUSTER = "cluster"  # a customer's rows, or a row's copies, stay on one side
    PANEL = "panel"  # by time, with the same customers on both sides
    GIVEN = "given"  # a test table
    FOLDS = "folds"  # dealt at random


@dataclass(frozen=True)
class Design:
    """How the held-out rows were chosen, and why."""

    kind: DesignKind
    column: str | None = None  # the time's, or else the cluster's; None for copies
    reason: str = ""  # one sentence, for people
    cluster: str | None = None  # the column that says who a row is
    # The column reads two ways, and the rows decided.
    in_doubt: bool = False


@dataclass(frozen=True)
class TrainingSummary(Record):
    split: str  # for people: "shuffled 70/30 split, stratified"
    design: Design
    rows: int  # that the model was fitted to, before any refit
    positives: int
    validation: str  # for people: "5-fold cross-validation"
    chosen: str
    learners: tuple[LearnerResult, ...]
    normalize: str
    calibrated: bool
    features: tuple[UsedColumn, ...]
    left_out: tuple[LeftOut, ...]
    importance: tuple[Importance, ...]  # largest first
    twins: Twins
    dominant: Dominant | None
    folds: tuple[FoldResult, ...] = ()
    drivers: tuple[Driver, ...] = ()  # most important first
    odds_ratios: tuple[OddsRatio, ...] = ()
    members: tuple[MemberShare, ...] = ()  # of the ensemble, largest first
    effort: str = "normal"
    refitted: bool = False  # the model to keep was fitted again, to the held-out rows too
    backtest: tuple[PeriodResult, ...] = ()  # earliest first
    rule: RuleOfThumb | None = None
    learning_curve: tuple[CurvePoint, ...] = ()
    more_rows: MoreRows | None = None
    ways: tuple[WayResult, ...] = ()  # with a control group, in place of `learners`
    # What the backtest adds to each model's intervals.
    _drifts: dict[str, Drift] = field(default_factory=dict, repr=False, compare=False)

    @property
    def has_shared_folds(self) -> bool:
        """Whether each judged row also helped to judge the others. Successive periods do not."""
        return bool(self.folds) and self.design.kind not in (DesignKind.TIME, DesignKind.PANEL)

    def to_dict(self) -> dict[str, Any]:
        return to_json({key: part for key, part in vars(self).items() if key != "_drifts"})
