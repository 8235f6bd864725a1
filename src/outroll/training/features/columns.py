"""Which columns become features. Only the training rows have a say."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from outroll.evaluation.trained.summary import LeftOut, Unfit
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.model.features import (
    DATE_PARTS,
    FEWEST_SHARING,
    LARGEST,
    NO_MOMENT,
    TRUTH_VALUES,
    CategoryFeature,
    ClockFeature,
    DateFeature,
    DurationFeature,
    Feature,
    Floats,
    NumberFeature,
    read_seconds,
)
from outroll.tables.cells import arrow
from outroll.tables.cells.categories import category_key, is_missing_word
from outroll.tables.cells.dotted_codes import with_zeros, zeros_count
from outroll.tables.cells.missing_codes import NO_CODES, missing_codes
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.cells.spelling.numbers import is_number
from outroll.tables.names import looks_like_id, looks_like_postcode
from outroll.tables.table import Table
from outroll.training.features.unix_time import holds_unix_time
from outroll.training.splits import Mask

_KEY_OF_REASON = {
    Unfit.AN_ID: "id-column",
    Unfit.FREE_TEXT: "free-text",
    Unfit.TOO_MANY: "many-categories.left-out",
    Unfit.CONSTANT: "constant-column",
    Unfit.EMPTY: "constant-column.empty",
    Unfit.EARLIER_SCORES: "earlier-scores",
}

_SCORED = re.compile(
    r"(Scored Labels|Scored Probabilities|Correct|Rank|Expected Value|Reason \d+)( \(earlier\))*"
)

# How long the rows must reach to tell a part of the calendar from a few good and bad spells.
_DAYS_TO_RECUR = {"hour": 7, "weekday": 42, "day": 365, "month": 700}

_FEW_VALUES = 30
_MOST_VALUES = 250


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
) -> ColumnChoice:
    """`keep` names the columns that are to be taken as they are: as no ID, and with no code
    for a missing value."""
    choice = ColumnChoice()
    for column in candidates:
        if column in categories:
            outcome = _category(table, column, True, choice.findings)
        else:
            outcome = feature_or_reason(table, is_positive, column, column in keep, choice.findings)
        if column == time:
            outcome = _what_recurs(outcome)
        if isinstance(outcome, Unfit):
            choice.left_out.append(LeftOut(column, outcome))
        else:
            choice.features.append(outcome)

    def worth_keeping(reason: Unfit) -> list[str] | None:
        if reason not in (Unfit.AN_ID, Unfit.EARLIER_SCORES):
            return None
        columns = choice.left_out_as(reason)
        return [one for one in columns if _keeping_helps(table, is_positive, one)] or None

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
) -> Feature | Unfit:
    """A column that is only compared, and so stored nowhere, may name its rare values."""
    if not kept and looks_like_id(column):
        # "Has ID" with its handful of answers is none.
        sample = _sampled_texts(table, column, 500)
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
        return _date(table.without(NO_MOMENT), column, kept, findings, unix_time=True)
    if kind == "date":
        return _date(table, column, kept, findings, unix_time=False)
    if kind in ("duration", "clock"):
        spread = _spread_of(table.durations(column))
        feature = ClockFeature if kind == "clock" else DurationFeature
        return spread if isinstance(spread, Unfit) else feature(column, *spread.summary)
    if kind == "text":
        findings += _words_among_numbers(table, column)
    elif sign := _sign_of_codes(table, column):
        findings.append(sign)
    else:
        return _number(table, column, kept, findings)
    return _category(table, column, kept, findings, is_learnt)


@dataclass(frozen=True)
class _Spread:
    present: Floats
    ascending_sample: Floats
    # The lowest and the highest value, and the median if no row is empty.
    summary: tuple[float, float, float | None]


def _spread_of(raw: Floats) -> _Spread | Unfit:
    finite = np.isfinite(raw)
    complete = bool(finite.all())
    present = np.clip(raw if complete else raw[finite], -LARGEST, LARGEST)
    if not len(present):
        return Unfit.EMPTY
    low, high = float(present.min()), float(present.max())
    if low == high and complete:
        return Unfit.CONSTANT
    spaced = np.sort(present[:: 1 + len(present) // 20_000])
    fill = float(spaced[len(spaced) // 2]) if complete else None
    return _Spread(present, spaced, (low, high, fill))


def _date(
    table: Table, column: str, kept: bool, findings: list[Finding], unix_time: bool
) -> Feature | Unfit:
    raw = read_seconds(table, column, as_written=True)
    codes = NO_CODES if kept else missing_codes(column, raw, is_date=True)
    spread = _spread_of(codes.taken_from(raw))
    if isinstance(spread, Unfit):
        return spread
    findings += codes.findings
    seconds = spread.ascending_sample.astype(np.int64)
    parts = tuple(name for name, part in DATE_PARTS.items() if np.ptp(part(seconds))) or ("time",)
    notation = table.notation(column, "date")
    return DateFeature(
        column, *spread.summary, parts, notation, unix_time, as_written=True, missing=codes.values
    )


def _number(table: Table, column: str, kept: bool, findings: list[Finding]) -> Feature | Unfit:
    raw = table.numbers(column)
    if infinite := np.count_nonzero(np.isinf(raw)):
        first = table.where(int(np.isinf(raw).argmax()))
        findings.append(Finding("infinite-values", column=column, rows=infinite, place=first))
    divisor = _divisor(raw)
    codes = NO_CODES if kept or divisor != 1 else missing_codes(column, raw, is_date=False)
    raw = codes.taken_from(raw)
    spread = _spread_of(raw if divisor == 1 else raw / divisor)
    if isinstance(spread, Unfit):
        return spread
    if not kept and (
        _are_serial_numbers(spread.present, spread.ascending_sample) or _run_along(spread.present)
    ):
        return Unfit.AN_ID
    findings += codes.findings
    # Not any row, since a column of percentages may write a bare 0.
    [largest] = table.take([int(np.nanargmax(np.abs(raw)))]).few_texts(column)
    notation, percent = table.notation(column, "number"), "%" in (largest or "")
    return NumberFeature(column, *spread.summary, notation, divisor, percent, missing=codes.values)


def _divisor(numbers: Floats) -> float:
    """1, unless the limit on a slot would make different values equal."""
    beyond = np.abs(numbers[(numbers > LARGEST) | (numbers < -LARGEST)])
    beyond = beyond[np.isfinite(beyond)]
    if not len(beyond) or not np.ptp(beyond):
        return 1.0
    return 10.0 ** math.ceil(math.log10(beyond.max() / LARGEST) + 10)


def _sampled_texts(table: Table, column: str, rows: int) -> list[str | None]:
    return table.take(slice(None, None, 1 + len(table) // rows)).texts(column)


def _sign_of_codes(table: Table, column: str) -> Finding | None:
    """Digits such as 01234 that keep coming back are a code, like a postcode, and no amount."""
    cells = table.cells(column)
    if looks_like_postcode(column) and not (np.nan_to_num(table.numbers(column)) % 1).any():
        sign = Finding("read-as-category.postcode", column=column)
    elif arrow.is_text(cells.type) and _are_padded(_sampled_texts(table, column, 2000)):
        sign = Finding("read-as-category.zeros", column=column)
    else:
        return None
    distinct, filled = pc.count_distinct(cells).as_py(), len(cells) - cells.null_count
    return sign if distinct <= max(_FEW_VALUES, filled / 2) else None


def _are_padded(sample: Sequence[str | None]) -> bool:
    texts = [text.strip() for text in sample if text and not is_missing_word(text)]
    return all(map(str.isdecimal, texts)) and any(t[0] == "0" and len(t) > 1 for t in texts)


def _are_serial_numbers(numbers: Floats, ascending_sample: Floats) -> bool:
    """Whole numbers so close together that measurements would repeat, and yet hardly any do."""
    if (ascending_sample % 1).any() or not np.diff(ascending_sample).all():
        return False
    ordered = np.sort(numbers)
    expected_repeats = len(ordered) ** 2 / (2 * (ordered[-1] - ordered[0] + 1))
    return bool(expected_repeats >= 10 and np.diff(ordered).all())


def _run_along(numbers: Floats) -> bool:
    """Whole numbers that rise with each row at a steady pace. Sorted amounts bunch somewhere."""
    if len(numbers) < 100 or not (np.diff(numbers[:100]) > 0).all() or (numbers % 1).any():
        return False
    steady = np.linspace(numbers[0], numbers[-1], len(numbers))
    off_pace = np.abs(numbers - steady).max() / np.ptp(numbers)
    return bool((np.diff(numbers) > 0).all() and off_pace < 2 / math.sqrt(len(numbers)))


def _words_among_numbers(table: Table, column: str) -> Iterator[Finding]:
    texts = {text.strip() for text in _sampled_texts(table, column, 5000) if text}
    texts = {text for text in texts if not is_missing_word(text)}
    words = sorted(text for text in texts if not is_number(text))
    if 0 < len(words) <= 3 and len(texts) > _FEW_VALUES:
        yield Finding("not-numbers", column=column, cells=words)


def _are_uneven_truths(names: Sequence[str]) -> bool:
    """True or blank, say, or 1, 0 and "unknown". A plain yes and no match anyway."""
    keys = set(map(category_key, names))
    if keys & {"true", "false"}:
        return len(keys) != 2 or not keys <= {"true", "false"}
    return keys > {"0", "1"} and not any(key[0].isdecimal() for key in keys - {"0", "1"})


def _category(
    table: Table, column: str, kept: bool, findings: list[Finding], is_learnt: bool = True
) -> Feature | Unfit:
    sample = _sampled_texts(table, column, 5000)
    texts = [text for text in sample if text]
    wordy = sum(" " in text.strip() for text in texts) > len(texts) / 2
    mostly_filled = len(texts) > 0.95 * len(sample)
    # Settled from the sample, so that millions of different texts are never tallied.
    if mostly_filled and len(texts) >= 10 and len(set(texts)) > 0.95 * len(texts):
        return Unfit.FREE_TEXT if wordy else Unfit.TOO_MANY if kept else Unfit.AN_ID

    categories, cells = table.typed_categories(column), table.cells(column)
    if exact := zeros_count(cells):
        categories = with_zeros(categories, cells)
    counts = np.bincount(categories.codes + 1, minlength=len(categories.names) + 1)
    empty, counts = int(counts[0]), counts[1:]
    if len(counts) + (empty > 0) < 2:
        return Unfit.EMPTY if empty else Unfit.CONSTANT

    commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES]
    is_named = counts[commonest] >= FEWEST_SHARING
    if len(counts) <= _FEW_VALUES:  # A yes or a no points to nobody.
        is_named |= [category_key(categories.names[code]) in TRUTH_VALUES for code in commonest]
        is_named |= not is_learnt
    common = np.sort(commonest[is_named])
    if counts[common].sum() < 0.1 * counts.sum():
        if mostly_filled:
            return Unfit.FREE_TEXT if wordy else Unfit.TOO_MANY
        common = common[:0]
    if len(counts) - len(common) > 1:
        key = "many-categories.pooled" if len(common) else "many-categories.filled-in"
        findings.append(Finding(key, column=column, count=len(counts), named=len(common)))
    names = tuple(categories.names[code] for code in common)
    truths = len(counts) <= _FEW_VALUES and _are_uneven_truths(names)
    return CategoryFeature(column, names, len(common) < len(counts), not empty, truths, exact)
