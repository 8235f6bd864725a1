"""How a model was trained: what `train` adds to an evaluation. Field names are the JSON keys."""

from dataclasses import dataclass

from outroll.frozen import Record, Word


@dataclass(frozen=True)
class LearnerResult:
    """One learner's AUC inside the training rows. The highest `validation_auc` is chosen."""

    name: str
    validation_auc: float
    training_auc: float  # on the very rows it was fitted to


@dataclass(frozen=True)
class FoldResult:
    """One fold of `--folds`, judged by a learner and threshold chosen on the other folds."""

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
class Importance:
    """How far the chosen model's held-out AUC falls when one column is shuffled."""

    column: str
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class UsedColumn:
    column: str
    kind: str  # "number", "category", "date", "duration" or "clock"


class Unfit(Word):
    """Why a column cannot be learnt from."""

    AN_ID = "an ID"
    FREE_TEXT = "free text"
    TOO_MANY = "too many different values"
    CONSTANT = "the same in every row"
    EMPTY = "empty"
    EARLIER_SCORES = "written by an earlier scoring"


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
class TrainingSummary(Record):
    split: str  # for people: "shuffled 70/30 split, stratified"
    rows: int  # that the saved model was fitted to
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
    folds: tuple[FoldResult, ...] = ()
