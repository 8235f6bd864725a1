"""Which column says when each row happened. Its name suggests it, and the rows settle a doubt."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from outroll.engines.passes.rows import Rows
from outroll.messages.errors import InputError
from outroll.model.encoding import encode_table
from outroll.model.features import NO_MOMENT, Floats, read_seconds
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.names import name_words
from outroll.tables.table import Table
from outroll.training.auc_gap import AucGap
from outroll.training.features.columns import choose_features
from outroll.training.features.unix_time import holds_unix_time
from outroll.training.fitting.quick import quick_scores
from outroll.training.learners.base import TrainingSet
from outroll.training.splits import (
    Mask,
    Split,
    Timeline,
    enough_of_each_class,
    latest_share,
    stratified_folds,
    stratified_share,
)

_BIRTH = re.compile(r"birth|\bborn\b|\bdob\b|\bd o b\b|\bgeb\b|geburt|gebdat|naissance|nacimiento")
# When a customer came, last did something, or is due to.
_OF_A_CUSTOMER = re.compile(
    r"since|join|sign ?up|signed|regist|member|enrol|subscri|onboard|acqui|hire|anniversar|expir"
    r"|activat|install"
    r"|renew|\b(open(ed)?|start(ed)?|end(s|ed)?|first|last|latest|prev(ious)?|next|due|until|built"
    r"|added|founded|updated|modified)\b|^(dt|date) customer$|^customer (dt|date)$"
    r"|seit|eintritt|beitritt|anmeld|letzte|erste|depuis|desde|inscri"
)
_UNIT = (
    r"(date|datum|fecha|day|tag|time|timestamp|datetime|zeit(punkt|stempel)?|week|woche|kw|month"
    r"|monat|quarter|quartal|year|jahr|period|periode|wave|yyyymm)"
)
_HAPPENING = (
    r"(contact|call|order|transaction|txn|visit|campaign|mail(ing)?|se?nd|sent|offer|application"
    r"|event|obs(ervation)?|snapshot|as ?of|report(ing)?|reference|booking|admission|invoice|claim"
    r"|kontakt|anruf|bestell|auftrags?|antrags?|buchungs?|stich|besuchs?|rechnungs?|versand)(ed)?"
)
_OF_A_ROW = re.compile(rf"(({_UNIT}|{_HAPPENING}|of|at|on|de|dt|ts|am) ?)+")
_END_OF_PERIOD = re.compile(r"(week|month|quarter|year|period) (end|start|begin)\w*( date)?")
_QUARTER_OR_WEEK = re.compile(r"(?i)(\d{4})\W*[QW](\d\d?)|[QW](\d\d?)\W*(\d{4})")
# Up to here such a number is a place in the calendar, and no point in time.
_CYCLES = {"day": 31, "tag": 31, "month": 12, "monat": 12, "quarter": 4, "quartal": 4}

# A date that most rows lack, or that one class lacks far more often, is no time of a row.
_MOST_UNDATED, _UNEVENLY_UNDATED = 0.5, 0.2
# Dates that reach further than this are those of people or things, and no log of rows.
_LONGEST_LOG_YEARS, _LONGEST_UNNAMED_LOG_YEARS = 15, 7
_MOST_TRIED = 3
_TRIAL_ROWS = 4000
_PERIODS, _SPELLS, _ROWS_PER_PERIOD = 20, 200, 8
# Each of five tests may err this often on a date that means nothing.
_BY_CHANCE = 0.005
# The median of squared bends is 0.45 along any smooth curve.
_ERRATIC = 1.5
_GAP_THAT_MATTERS = 0.02


class _Meaning(IntEnum):
    ROW = 0
    DOUBT = 1
    CUSTOMER = 2


class Time(NamedTuple):
    timeline: Timeline
    in_doubt: bool
    is_followed: bool


def timeline_of(rows: Rows, column: str) -> Timeline | None:
    """NaN where a row has no time. None for a column that has no order."""
    table = rows.as_table()
    kind = table.kind(column)
    if kind in ("number", "text") and holds_unix_time(table, column, rows.is_positive):
        return Timeline(column, read_seconds(table.without(NO_MOMENT), column), are_dates=True)
    if kind == "date":
        return Timeline(column, read_seconds(table, column), are_dates=True)
    if kind == "text":
        times = _quarters_or_weeks(table, column)
    else:
        times = table.numbers(column) if kind == "number" else table.durations(column)
    return None if times is None else Timeline(column, times, are_dates=False)


def _quarters_or_weeks(table: Table, column: str) -> Floats | None:
    """2024-Q1 as 202401."""
    texts = [text for text in table.first(20).texts(column) if text]
    if not texts or not all(_QUARTER_OR_WEEK.fullmatch(text.strip()) for text in texts):
        return None
    categories = table.categories(column)
    found = map(_QUARTER_OR_WEEK.fullmatch, categories.names)
    keys = [100 * int(m[1] or m[4]) + int(m[2] or m[3]) if m else np.nan for m in found]
    return np.array([*keys, np.nan])[categories.codes]


def find_time(
    rows: Rows, columns: Sequence[str], traits: Collection[str], rng: np.random.Generator
) -> Time | None:
    """The first column to follow, or else the first in doubt. Of `traits` there is no doubt."""
    found = sorted(_candidates(rows, columns), key=lambda pair: pair[0])
    found = [pair for pair in found if pair[0] is _Meaning.ROW or pair[1].column not in traits]
    if not found:
        return None
    if found[0][0] is _Meaning.ROW:
        return Time(found[0][1], in_doubt=False, is_followed=True)
    # The rows that a random split would hold out have no say.
    some = np.flatnonzero(~stratified_share(rows, 0.3, rng))
    for meaning, timeline in found[:_MOST_TRIED]:
        if _changes_along(rows.take(some), timeline.take(some), meaning, columns, rng):
            return Time(timeline, in_doubt=True, is_followed=True)
    return Time(found[0][1], True, False) if found[0][0] is _Meaning.DOUBT else None


def _candidates(rows: Rows, columns: Sequence[str]) -> Iterator[tuple[_Meaning, Timeline]]:
    for column in columns:
        name = name_words(column)
        if _BIRTH.search(name) or not _may_be_time(rows.as_table().first(200), column, name):
            continue
        try:
            timeline = timeline_of(rows, column)
        except InputError:  # Choosing the features refuses it, if it is to be learnt from.
            continue
        if timeline is None:
            continue
        is_undated = ~np.isfinite(timeline.times)
        yes, no = (is_undated[side].mean() for side in (rows.is_positive, ~rows.is_positive))
        if is_undated.mean() > _MOST_UNDATED or abs(yes - no) > _UNEVENLY_UNDATED:
            continue
        meaning = _meaning(rows, timeline, name)
        if meaning is not None:
            times = np.where(is_undated, -np.inf, timeline.times)
            yield meaning, Timeline(column, times, timeline.are_dates)


def _may_be_time(head: Table, column: str, name: str) -> bool:
    """A glance that spares most columns a reading."""
    sizes = head.glance(column)
    return not len(sizes) or bool(_OF_A_ROW.fullmatch(name) or (sizes > 3e8).any())


def _meaning(rows: Rows, timeline: Timeline, name: str) -> _Meaning | None:
    times = timeline.times[np.isfinite(timeline.times)]
    is_of_a_row = _OF_A_ROW.fullmatch(name) or _END_OF_PERIOD.fullmatch(name)
    moves = _share_that_moves(rows.clusters, timeline.times)
    # A date that is the same in all of a customer's rows describes the customer.
    if times.min() == times.max() or (moves is not None and moves < 0.05 and not is_of_a_row):
        return None
    if timeline.are_dates:
        years = np.ptp(np.percentile(times, [5, 95])) / DAY / 365
        longest = _LONGEST_LOG_YEARS if is_of_a_row else _LONGEST_UNNAMED_LOG_YEARS
        if years > longest or (_OF_A_CUSTOMER.search(name) and not is_of_a_row):
            return _Meaning.CUSTOMER
        return _Meaning.ROW if is_of_a_row or (moves or 0) > 0.9 else _Meaning.DOUBT
    kind = rows.as_table().kind(timeline.column)
    if kind == "text":
        return _Meaning.CUSTOMER if _OF_A_CUSTOMER.search(name) else _Meaning.ROW
    unit = (name.split() or [""])[-1]
    if kind != "number" or not is_of_a_row or not re.fullmatch(_UNIT, unit) or (times % 1).any():
        return None
    if unit in ("time", "zeit") or times.max() <= _CYCLES.get(unit, 0):
        return None  # A time is mostly how long something took.
    if unit in ("year", "jahr") and np.ptp(times) > _LONGEST_LOG_YEARS:
        return _Meaning.CUSTOMER
    return _Meaning.DOUBT


def _share_that_moves(clusters: np.ndarray | None, times: Floats) -> float | None:
    """From one row of a customer to the next. None unless most rows have a next."""
    if clusters is None:
        return None
    order = np.argsort(clusters, kind="stable")
    are_pairs = np.diff(clusters[order]) == 0
    return float((np.diff(times[order])[are_pairs] != 0).mean()) if are_pairs.mean() > 0.5 else None


def _changes_along(
    rows: Rows,
    timeline: Timeline,
    meaning: _Meaning,
    columns: Sequence[str],
    rng: np.random.Generator,
) -> bool:
    """A customer's date may well shift the rate smoothly, as the length of a relationship does."""
    if meaning is _Meaning.CUSTOMER and not _rate_is_erratic(timeline.times, rows.is_positive):
        return False
    if meaning is _Meaning.DOUBT and _rate_moves(timeline.times, rows.is_positive):
        return True
    some = np.sort(rng.permutation(len(rows))[:_TRIAL_ROWS])
    rows, times = rows.take(some), timeline.times[some]
    halves = Split.at(latest_share(times, 0.5))
    if not enough_of_each_class(rows, halves, 10):
        return False
    try:
        features = choose_features(rows.as_table(), rows.is_positive, columns).features
    except InputError:
        return False
    values = encode_table(features, rows.as_table())
    training = TrainingSet.of(features, values, rows)
    if meaning is _Meaning.DOUBT and _skill_drifts(rows, training, times, rng):
        return True
    return _random_flatters(rows, training, halves, rng)


def _skill_drifts(
    rows: Rows, training: TrainingSet, times: Floats, rng: np.random.Generator
) -> bool:
    """Whether a fit to all periods ranks the early rows better than the late ones, or worse."""
    scores = np.zeros(len(rows))
    for fold in stratified_folds(rows, 2, rng):
        if not enough_of_each_class(rows, fold, 2):
            return False
        scores[fold.judge] = quick_scores(training, fold)
    ranks, places = (np.searchsorted(np.sort(one), one) for one in (scores, times))
    skill = (ranks - ranks.mean()) * (rows.is_positive - rows.is_positive.mean())
    drift = (skill - skill.mean()) * (places - places.mean())
    return bool(chdtrc(1, drift.sum() ** 2 / max(np.square(drift).sum(), 1e-9)) < _BY_CHANCE)


def _rate_is_erratic(times: Floats, is_positive: Mask) -> bool:
    counts, rates = _rates_by_period(times, is_positive, _PERIODS)
    if len(counts) < _PERIODS / 2:
        return False
    noise = is_positive.var() * np.convolve(1 / counts, [1, 4, 1], "valid")
    return bool(np.median(np.diff(rates, 2) ** 2 / noise) >= _ERRATIC)


def _rate_moves(times: Floats, is_positive: Mask) -> bool:
    """Steadily, from period to period, or in spells too short for those to show."""
    spread, chances = is_positive.var(), []
    for most in _SPELLS, _PERIODS:
        counts, rates = _rates_by_period(times, is_positive, most)
        if len(counts) < 2:
            return False
        apart = rates - is_positive.mean()
        chances.append(chdtrc(len(counts) - 1, counts @ apart**2 / spread))
    places = np.arange(len(counts)) - np.average(np.arange(len(counts)), weights=counts)
    chances.append(chdtrc(1, (counts @ (places * apart)) ** 2 / (counts @ places**2) / spread))
    return bool(min(chances) < _BY_CHANCE)


def _rates_by_period(times: Floats, is_positive: Mask, most: int) -> tuple[Floats, Floats]:
    count = min(most, len(times) // _ROWS_PER_PERIOD)
    edges = np.sort(times)[np.arange(1, count) * len(times) // max(count, 1)]
    periods = np.unique(np.searchsorted(edges, times), return_inverse=True)[1]
    counts = np.bincount(periods).astype(np.float64)
    return counts, np.bincount(periods, is_positive) / counts


def _random_flatters(
    rows: Rows, training: TrainingSet, halves: Split, rng: np.random.Generator
) -> bool:
    """Whether the later half is ranked clearly better from within than from the earlier half."""
    later, earlier = rows.take(halves.judge), rng.permutation(halves.fit)
    within, forward = np.zeros((2, len(later)))
    for turn, fold in enumerate(stratified_folds(later, 2, rng)):
        judged = halves.judge[fold.judge]
        splits = Split(halves.judge[fold.fit], judged), Split(earlier[turn::2], judged)
        if not all(enough_of_each_class(rows, split, 2) for split in splits):
            return False
        within[fold.judge], forward[fold.judge] = (quick_scores(training, s) for s in splits)
    gap = AucGap(later)
    lead = gap.between(gap.placements(within), gap.placements(forward), 1 - 2 * _BY_CHANCE)
    return lead.low is not None and lead.low > _GAP_THAT_MATTERS
