"""Cuts a column into a few bands that a person can name. Only the training rows set the cuts."""

import calendar
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from outroll.messages.numbers import Speller
from outroll.messages.text import quoted
from outroll.model.features import (
    WEEKDAYS,
    CategoryFeature,
    DateFeature,
    Feature,
    Floats,
    NumberFeature,
    texts_of,
)
from outroll.model.words import Terms
from outroll.tables.bands.cutting import (
    FEWEST_ROWS,
    bands_of,
    round_cuts,
    roundest,
    roundest_day,
    roundest_time,
)
from outroll.tables.bands.naming import AMOUNTS, EMPTY, TIMES, Sides, between_cuts
from outroll.tables.cells import arrow
from outroll.tables.table import Table
from outroll.training.features.texts import LearntText
from outroll.training.splits import Index

_MOST_BANDS = 8
_MOST_CATEGORIES = 10
_ROWS_FOR_CUTS = 100_000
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
            return EMPTY
        if self.stretch is not None:
            return self.stretch(members[0], members[-1])
        return " or ".join(self.names[band] for band in members)


class Axis(NamedTuple):
    subject: str
    shown: Speller
    roundest: Callable[[float, float], float] = roundest
    sides: Sides | None = AMOUNTS
    read: Callable[[Floats], Floats] = np.asarray


def ways_to_band(feature: Feature, training: Floats, judged: Floats) -> Iterator[Bands]:
    """Given its encoded rows. A date can be cut by time, and by each part of the calendar."""
    if isinstance(feature, CategoryFeature):
        yield _by_category(feature, training[0].astype(np.intp), judged[0].astype(np.intp))
        return
    for axis, *lines in zip(axes_of(feature), training, judged, strict=False):
        yield _by_number(axis, *map(axis.read, lines))


def axes_of(feature: NumberFeature | DateFeature) -> list[Axis]:
    """One for each of its first encoded features."""
    if isinstance(feature, DateFeature):
        return [_date_axis(feature.column, part) for part in feature.parts]
    if feature.kind == "number":
        return [Axis(feature.column, feature.shown_in_full)]
    if feature.kind == "text":  # Nobody can work its score out by hand, so only its gaps count.
        return [Axis(feature.column, feature.shown, read=lambda scores: scores * 0)]
    sides = TIMES if feature.kind == "clock" else AMOUNTS
    return [Axis(feature.column, feature.shown, roundest_time, sides)]


def _by_category(feature: CategoryFeature, training: Index, judged: Index) -> Bands:
    rows = np.bincount(training, minlength=feature.sizes[0])[: len(feature.names)]
    commonest = np.argsort(-rows, kind="stable")[:_MOST_CATEGORIES]
    named = sorted(
        commonest[rows[commonest] >= FEWEST_ROWS].tolist(), key=feature.names.__getitem__
    )
    band_of = np.full(feature.sizes[0], len(named))
    band_of[named], band_of[-1] = np.arange(len(named)), len(named) + 1
    rest = "anything else" if named else "filled in"
    names = (*(feature.names[code].strip() for code in named), rest)
    return Bands(feature.column, len(names), band_of[training], band_of[judged], None, names)


def by_words(feature: LearntText, training: Table, judged: Table) -> Bands:
    words = feature.telling_words
    names = (*(f"one with {quoted(word)}" for word in words), "any other")
    sides = (first_of(words, table, feature.column) for table in (training, judged))
    return Bands(feature.column, len(names), next(sides), next(sides), None, names)


def first_of(words: Sequence[str], table: Table, column: str) -> Index:
    """The first of these words that each text has. Then comes none of them, and then no text."""
    texts = texts_of(table, column)
    terms, place = Terms.of(texts), {word: number for number, word in enumerate(words)}
    of_word = [place.get(terms.spelled(word), len(words)) for word in range(len(terms.words))]
    found = len(words) + ~arrow.to_numpy(texts.is_valid())
    is_word = terms.terms < len(of_word)
    np.minimum.at(found, terms.rows[is_word], np.array(of_word, np.intp)[terms.terms[is_word]])
    return found


def _by_number(axis: Axis, training: Floats, judged: Floats) -> Bands:
    sample = training[:: 1 + len(training) // _ROWS_FOR_CUTS]
    values, rows = np.unique(sample[~np.isnan(sample)], return_counts=True)
    cuts = round_cuts(values, rows, _MOST_BANDS, axis.roundest)
    seen = np.concatenate([training, judged])
    stretch = between_cuts(cuts, np.unique(seen[~np.isnan(seen)]), axis.shown, axis.sides)
    of_training, of_judged = (bands_of(own, cuts, "cuts") for own in (training, judged))
    return Bands(axis.subject, len(cuts) + 1, of_training, of_judged, stretch)


def _date_axis(column: str, part: str) -> Axis:
    if part == "time":
        return Axis(
            column, lambda day: str(np.datetime64(int(day), "D")), roundest_day, TIMES, np.floor
        )
    names, subject = _NAMED_PARTS.get(part), f"{column} ({part})"
    return Axis(subject, lambda value: names[int(value)] if names else f"{value:.0f}", sides=None)
