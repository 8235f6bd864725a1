"""Cuts a column into a few bands that a person can name. Only the training rows set the cuts."""

import calendar
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from outroll.models.features import (
    WEEKDAYS,
    CategoryFeature,
    DateFeature,
    Feature,
    Floats,
    NumberFeature,
)
from outroll.training.design.splits import Index

# Fewer rows than this would tell of single customers, and nothing of a rate.
_FEWEST_ROWS = 10
_MOST_VALUES = 12
_MOST_CATEGORIES = 10
_ROWS_FOR_CUTS = 100_000
_SECONDS = (86_400, 21_600, 3600, 900, 60)
_NAMED_PARTS = {"weekday": WEEKDAYS, "month": tuple(calendar.month_name)}


@dataclass(frozen=True)
class Bands:
    subject: str  # the column, or a part of it such as "Joined (weekday)"
    count: int  # after these comes one more, for empty cells
    of_training: Index
    of_judged: Index
    # What to call a stretch of bands, from the first to the last. None if they have no order.
    stretch: Callable[[int, int], str] | None
    names: tuple[str, ...] = ()

    def name(self, members: tuple[int, ...]) -> str:
        if members == (self.count,):
            return "empty"
        if self.stretch is not None:
            return self.stretch(members[0], members[-1])
        return " or ".join(self.names[band] for band in members)


@dataclass(frozen=True)
class _Scale:
    shown: Callable[[float], str]
    roundest: Callable[[float, float], float]  # above the first value, and at most the second
    # The open bands at either end. None where a scale runs in a circle.
    ends: tuple[str, str] | None = ("under {}", "{} or more")


def ways_to_band(feature: Feature, training: Floats, judged: Floats) -> Iterator[Bands]:
    """Given the feature's slots. A date can be cut by time, and by each part of the calendar."""
    if isinstance(feature, CategoryFeature):
        yield _by_category(feature, training[0].astype(np.intp), judged[0].astype(np.intp))
    elif isinstance(feature, DateFeature):
        for part, *days in zip(feature.parts, training, judged, strict=True):
            subject = feature.column + f" ({part})" * (part != "time")
            yield _by_number(subject, _date_scale(part), *map(np.floor, days))
    else:
        yield _by_number(feature.column, _number_scale(feature), training[0], judged[0])


def _by_category(feature: CategoryFeature, training: Index, judged: Index) -> Bands:
    rows = np.bincount(training, minlength=feature.sizes[0])[: len(feature.names)]
    commonest = np.argsort(-rows, kind="stable")[:_MOST_CATEGORIES]
    named = sorted(
        commonest[rows[commonest] >= _FEWEST_ROWS].tolist(), key=feature.names.__getitem__
    )
    band_of = np.full(feature.sizes[0], len(named))
    band_of[named], band_of[-1] = np.arange(len(named)), len(named) + 1
    rest = "anything else" if named else "filled in"
    names = (*(feature.names[code].strip() for code in named), rest)
    return Bands(feature.column, len(names), band_of[training], band_of[judged], None, names)


def _by_number(subject: str, scale: _Scale, training: Floats, judged: Floats) -> Bands:
    sample = training[:: 1 + len(training) // _ROWS_FOR_CUTS]
    cuts = _cuts(sample[~np.isnan(sample)], scale.roundest)
    seen = np.concatenate([training, judged])
    seen = np.unique(seen[~np.isnan(seen)])
    are_whole = not (seen % 1).any()
    firsts = np.searchsorted(seen, [-np.inf, *cuts, np.inf])

    def stretch(first: int, last: int) -> str:
        lowest, highest = seen[firsts[first]], seen[firsts[last + 1] - 1]
        if lowest == highest:
            return scale.shown(lowest)
        if scale.ends is None:
            return f"{scale.shown(lowest)} to {scale.shown(highest)}"
        if first == 0:
            return scale.ends[0].format(scale.shown(cuts[last])) if cuts[last:] else "filled in"
        start = scale.shown(cuts[first - 1])
        if last == len(cuts):
            return scale.ends[1].format(start)
        end = scale.shown(cuts[last] - 1) if are_whole else f"under {scale.shown(cuts[last])}"
        return f"{start} to {end}"

    def bands(values: Floats) -> Index:
        return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values, "right"))

    return Bands(subject, len(cuts) + 1, bands(training), bands(judged), stretch)


def _cuts(numbers: Floats, roundest: Callable[[float, float], float]) -> list[float]:
    """Where each band but the first starts."""
    values, rows = np.unique(numbers, return_counts=True)
    below = np.cumsum(rows)[:-1]  # at each place between two values
    if len(values) <= _MOST_VALUES:
        wanted = values[1:].tolist()
    else:
        count = int(np.clip(len(numbers) // 100, 3, 8))
        wanted = []
        for band in range(1, count):
            targets = np.array([[band - 0.3], [band + 0.3]]) * len(numbers) / count
            first, last = np.abs(below - targets).argmin(axis=1)
            wanted.append(roundest(values[first], values[last + 1]))
    cuts, passed, fewest = [], 0, max(_FEWEST_ROWS, len(numbers) // 200)
    for cut in sorted(wanted):
        before = int(below[np.searchsorted(values, cut) - 1])
        if min(before - passed, len(numbers) - before) >= fewest:
            cuts.append(cut)
            passed = before
    return cuts


def _roundest(low: float, high: float, steps: tuple[float, ...] = ()) -> float:
    power = math.ceil(math.log10(max(abs(low), abs(high))))
    decimal = (digit * 10.0**p for p in range(power, max(power - 16, -300), -1) for digit in (5, 1))
    for step in (*steps, *decimal):
        # The multiple nearest the middle is inside if any is, but for one on the very edge.
        for multiple in round((low + high) / 2 / step), math.floor(high / step):
            if low < (cut := float(f"{multiple * step:.15g}")) <= high:
                return cut
    return high


def _roundest_day(low: float, high: float) -> float:
    starts = (np.datetime64(int(high), "D").astype(f"M8[{unit}]").astype("M8[D]") for unit in "YMD")
    return next(float(day) for day in (start.astype(np.int64) for start in starts) if day > low)


def _number_scale(feature: NumberFeature) -> _Scale:
    if feature.kind == "number":
        return _Scale(feature.shown_in_full, _roundest)
    roundest = partial(_roundest, steps=_SECONDS)
    if feature.kind == "clock":
        return _Scale(feature.shown, roundest, ("before {}", "{} or later"))
    return _Scale(feature.shown, roundest)


def _date_scale(part: str) -> _Scale:
    if part == "time":
        ends = "before {}", "{} or later"
        return _Scale(lambda day: str(np.datetime64(int(day), "D")), _roundest_day, ends)
    names = _NAMED_PARTS.get(part)
    return _Scale(lambda value: names[int(value)] if names else f"{value:.0f}", _roundest, None)
