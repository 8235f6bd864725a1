"""Which columns become features. Only the training rows have a say."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from outroll.evaluation.trained.summary import LeftOut, Unfit
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.model.features import (
    NO_MOMENT,
    ClockFeature,
    DateFeature,
    DurationFeature,
    Feature,
)
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.names import looks_like_id
from outroll.tables.snapshots.headings import customer_column
from outroll.tables.table import Table
from outroll.training.features.amounts import date_feature, duration_feature, number_feature
from outroll.training.features.categories import (
    category_feature,
    sign_of_codes,
    words_among_numbers,
)
from outroll.training.features.texts import LearntText
from outroll.training.features.unix_time import holds_unix_time
from outroll.training.splits import Index, Mask

_KEY_OF_REASON = {
    Unfit.AN_ID: "id-column",
    Unfit.FREE_TEXT: "free-text",
    Unfit.TOO_MANY: "many-categories.left-out",
    Unfit.CONSTANT: "constant-column",
    Unfit.EMPTY: "constant-column.empty",
    Unfit.EARLIER_SCORES: "earlier-scores",
}

_SCORED = re.compile(
    r"(Scored Labels|Scored Probabilities|Correct|Rank|Expected Value|Uplift|Reason \d+)"
    r"( \(earlier\))*"
)

# How long the rows must reach to tell a part of the calendar from a few good and bad spells.
_DAYS_TO_RECUR = {"hour": 7, "weekday": 42, "day": 365, "month": 700}


@dataclass(frozen=True)
class Candidates:
    """The columns that may become features, and those that the user's options rule out."""

    columns: Sequence[str]
    keep: Collection[str]
    left_out: Sequence[LeftOut]
    ids: Sequence[str]  # those among `left_out` that name a row or a customer
    categories: Collection[str] = ()  # declared to be such, whatever they hold
    id: str | None = None  # the column that was asked to name the page's example rows
    time: str | None = None  # the column that says when a row happened, if it is among `columns`
    are_independent: bool = False  # the user has said so of the rows
    keeps_leaks: bool = False  # whether `keep` names them or not


@dataclass
class ColumnChoice:
    features: list[Feature] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def left_out_as(self, reason: Unfit) -> list[str]:
        return [entry.column for entry in self.left_out if entry.reason is reason]


def choose_features(
    table: Table,
    is_positive: Mask,
    candidates: Sequence[str],
    keep: Collection[str] = (),
    categories: Collection[str] = (),
    time: str | None = None,
    texts: Mapping[str, LearntText] | None = None,
    clusters: Index | None = None,
) -> ColumnChoice:
    """`keep` names the columns that are to be taken as they are: as no ID, and with no code
    for a missing value."""
    choice, texts = ColumnChoice(), texts or {}
    outcome: Feature | Unfit
    for column in candidates:
        if (text := texts.get(column)) and (text.is_telling or text.giveaway or column in keep):
            outcome = text
        elif column in categories:
            outcome = category_feature(table, column, True, choice.findings, clusters=clusters)
        else:
            outcome = feature_or_reason(
                table, is_positive, column, column in keep, choice.findings, clusters=clusters
            )
        if column == time:
            # Snapshots have so few dates that a weekday would only name one of them.
            outcome = Unfit.THE_TIME if customer_column(table.columns) else _what_recurs(outcome)
        if isinstance(outcome, Unfit):
            choice.left_out.append(LeftOut(column, outcome))
        else:
            choice.features.append(outcome)

    def worth_keeping(reason: Unfit) -> list[str] | None:
        if reason not in (Unfit.AN_ID, Unfit.EARLIER_SCORES):
            return None
        columns = choice.left_out_as(reason)
        return [one for one in columns if _keeping_helps(table, is_positive, one)] or None

    if not choice.features and (idle := [column for column in candidates if column in texts]):
        # The verdict, and no refusal, then says that they are no use.
        return choose_features(
            table, is_positive, candidates, [*keep, *idle], categories, time, texts, clusters
        )
    if not choice.features:
        reasons = [
            Message("unfit-column", column=out.column, reason_word=out.reason)
            for out in choice.left_out[:10]
        ]
        usable = worth_keeping(Unfit.AN_ID)
        raise InputError("no-features", file=table.name, reasons=reasons, usable_columns=usable)
    for reason, key in _KEY_OF_REASON.items():
        if columns := choice.left_out_as(reason):
            usable = worth_keeping(reason)
            choice.findings.append(Finding(key, columns=columns, usable_columns=usable))
    return choice


def _what_recurs(found: Feature | Unfit) -> Feature | Unfit:
    """Later rows lie beyond all positions in time. Hours, weekdays and seasons come round again."""
    if not isinstance(found, DateFeature):
        return Unfit.THE_TIME
    days = (found.high - found.low) / DAY
    parts = tuple(part for part in found.parts if days >= _DAYS_TO_RECUR.get(part, math.inf))
    return replace(found, parts=parts) if parts else Unfit.THE_TIME


def _keeping_helps(table: Table, is_positive: Mask, column: str) -> bool:
    try:
        return not isinstance(feature_or_reason(table, is_positive, column, True, []), Unfit)
    except InputError:
        return False


def feature_or_reason(
    table: Table,
    is_positive: Mask,
    column: str,
    kept: bool,
    findings: list[Finding],
    is_learnt: bool = True,
    clusters: Index | None = None,
) -> Feature | Unfit:
    """A column that is only compared, and so stored nowhere, may name its rare values."""
    if not kept and looks_like_id(column):
        # "Has ID" with its handful of answers is none.
        sample = table.sampled_texts(column, 500)
        if len(sample) < 50 or len(set(sample)) > 5:
            return Unfit.AN_ID
    if not kept and _SCORED.fullmatch(column) and "Scored Labels" in table.columns:
        return Unfit.EARLIER_SCORES
    try:
        kind = table.kind(column)
    except InputError as error:
        key = "unreadable-feature.learnt" if is_learnt else "unreadable-feature.compared"
        raise error.within(key, column=column) from None
    # Nanoseconds have too many digits to count as numbers.
    if kind in ("number", "text") and holds_unix_time(table, column, is_positive):
        return date_feature(table.without(NO_MOMENT), column, kept, findings, unix_time=True)
    if kind == "date":
        return date_feature(table, column, kept, findings, unix_time=False)
    if kind in ("duration", "clock"):
        return duration_feature(table, column, ClockFeature if kind == "clock" else DurationFeature)
    if kind == "text":
        findings += words_among_numbers(table, column)
    elif sign := sign_of_codes(table, column):
        findings.append(sign)
    else:
        return number_feature(table, column, kept, findings)
    return category_feature(table, column, kept, findings, is_learnt, clusters)
