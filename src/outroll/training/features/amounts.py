"""The feature that a column of numbers, dates or durations makes, or why it makes none."""

import math
from dataclasses import dataclass

import numpy as np

from outroll.evaluation.trained.summary import Unfit
from outroll.messages.errors import Finding
from outroll.model.features import (
    DATE_PARTS,
    LARGEST,
    DateFeature,
    DurationFeature,
    Feature,
    Floats,
    NumberFeature,
    read_seconds,
)
from outroll.tables.cells.missing_codes import NO_CODES, missing_codes
from outroll.tables.table import Table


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


def duration_feature(table: Table, column: str, kind: type[DurationFeature]) -> Feature | Unfit:
    spread = _spread_of(table.durations(column))
    return spread if isinstance(spread, Unfit) else kind(column, *spread.summary)


def date_feature(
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


def number_feature(
    table: Table, column: str, kept: bool, findings: list[Finding]
) -> Feature | Unfit:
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
    """1, unless the limit on an encoded feature would make different values equal."""
    beyond = np.abs(numbers[(numbers > LARGEST) | (numbers < -LARGEST)])
    beyond = beyond[np.isfinite(beyond)]
    if not len(beyond) or not np.ptp(beyond):
        return 1.0
    return 10.0 ** math.ceil(math.log10(beyond.max() / LARGEST) + 10)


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
