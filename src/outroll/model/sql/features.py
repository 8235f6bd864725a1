"""From the table's columns to the encoded features, as `read` and `encode` go."""

import math
import sys
from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from outroll.messages.message import Message
from outroll.model.features import (
    LARGEST,
    NANOSECOND_CYCLE,
    TRUTH_VALUES,
    CategoryFeature,
    DateFeature,
    Feature,
    NumberFeature,
)
from outroll.model.sql.categories import category_code
from outroll.model.sql.dialects import SQLITE
from outroll.model.sql.query import Query, Sql, case
from outroll.tables.cells import arrow
from outroll.tables.cells.categories import MISSING_WORDS
from outroll.tables.cells.missing import _numbers_among
from outroll.tables.cells.spelling.dates import _UNIX_SECONDS, DAY, read_dates

# For SQLite: an ISO date without its zone, and without the fraction that it would round up.
_AS_WRITTEN = """CASE WHEN x LIKE '____-__-_____:__:__%' THEN SUBSTRING(x, 1, 19)
    WHEN x LIKE '____-__-_____:__%' AND SUBSTRING(x, 17, 1) IN ('+', '-') THEN SUBSTRING(x, 1, 16)
    ELSE x END"""
_FROM_MARCH_OF_YEAR_0 = 719_468  # days before 1970
_WIDEST = (-LARGEST, LARGEST)

Limits = tuple[float, float]


class Encoded:
    """The encoded features by their index. A column is read only once something needs it."""

    def __init__(self, query: Query, features: Sequence[Feature], missing: Sequence[str]) -> None:
        self._query, self._features, self._missing = query, features, missing
        self._places = [(at, n) for at, one in enumerate(features) for n in range(len(one.sizes))]
        self._read: dict[int, list[Sql]] = {}
        # The one more that a part of an uplift may take.
        self.arm: Sql = None

    def value(self, index: int, limits: Limits = _WIDEST) -> Sql:
        """A number keeps to the `limits` of whoever asks first, which lie far beyond any split."""
        if index == len(self._places):
            return self.arm.copy()
        at, part = self._places[index]
        if at not in self._read:
            self._read[at] = _encoded(self._query, self._features[at], self._missing, limits)
        return self._read[at][part].copy()

    def may_be_null(self, index: int) -> bool:
        return index < len(self._places) and not self._features[self._places[index][0]].complete

    @property
    def used(self) -> list[Feature]:
        return [self._features[at] for at in sorted(self._read)]


def may_be_truths(feature: Feature) -> bool:
    return feature.kind == "number" and {feature.low, feature.high} <= {0, 1}  # type: ignore[union-attr]


def _encoded(query: Query, feature: Feature, missing: Sequence[str], limits: Limits) -> list[Sql]:
    if isinstance(feature, CategoryFeature):
        return [category_code(query, feature, missing)]
    if isinstance(feature, DateFeature):
        return _date_parts(query, feature, _moment(query, feature, missing))
    assert isinstance(feature, NumberFeature)
    if feature.kind == "number":
        return [_number(query, feature, missing, limits)]
    template = query.dialect.clock if feature.kind == "clock" else query.dialect.duration
    seconds = _read(query, feature, query.sql(template, x=query.column(feature.column)), missing)
    seconds = _cleaned(query, feature, seconds, (), feature.fill)
    if feature.kind == "duration":
        return [seconds]
    dial = [f"FLOOR({side}(x * step) * 1e9 + 5e-1) / 1e9" for side in ("SIN", "COS")]
    return [seconds, *(query.let(query.sql(one, x=seconds, step=math.tau / DAY)) for one in dial)]


def _read(query: Query, feature: Feature, value: Sql, missing: Sequence[str]) -> Sql:
    """Other databases stop at a cell that they cannot read, as scoring does. SQLite is made to."""
    if query.dialect is SQLITE:
        cell = query.column(feature.column)
        words = sorted(MISSING_WORDS | {code.strip().lower() for code in missing})
        is_stray = exp.Not(
            this=query.among(query.sql("LOWER(TRIM(x))", x=cell), [*map(query.text, words)])
        )
        said = str(Message("sql-header.stray", column=feature.column))
        path = query.sql("said || ' ' || x", said=said, x=cell)  # Its error quotes the faulty path.
        error = exp.Anonymous(this="JSON_EXTRACT", expressions=[query.text("{}"), path])
        value = query.sql("COALESCE(x, y)", x=value, y=case([(is_stray, error)], exp.Null()))
    return query.let(value)


def _number(query: Query, feature: NumberFeature, missing: Sequence[str], limits: Limits) -> Sql:
    cell, dialect = query.column(feature.column), query.dialect
    value = query.sql(dialect.number, x=cell)
    if may_be_truths(feature) and dialect.name != "duckdb":  # That one casts a boolean.
        text = query.sql(dialect.text, x=cell)
        word = query.sql("LOWER(LTRIM(RTRIM(x)))", x=text)
        sides = [[query.text(w) for w, side in TRUTH_VALUES.items() if side == n] for n in (0, 1)]
        branches = [(query.among(word, words), query.number(n)) for n, words in enumerate(sides)]
        value = case(branches, value if dialect is SQLITE else query.sql(dialect.number, x=text))
    value, codes = _read(query, feature, value, missing), _numbers_among(missing).tolist()
    if feature.divisor != 1:
        value = query.let(query.sql("x / y", x=value, y=feature.divisor))
        codes = [code / feature.divisor for code in codes]
    return _cleaned(query, feature, value, codes, feature.fill, limits)


def _cleaned(
    query: Query,
    feature: NumberFeature | DateFeature,
    value: Sql,
    codes: Sequence[float],
    fill: float | None,
    limits: Limits = _WIDEST,
) -> Sql:
    """With the fill, or else NULL, in place of a code for missing, NaN or an infinity."""

    def gaps(codes: Sequence[float]) -> list[tuple[Sql, Sql]]:
        return [(query.among(value, list(map(query.number, codes))), gap.copy())] if codes else []

    gap = exp.Null() if fill is None else query.number(fill)
    is_usual = query.sql("x BETWEEN low AND high", x=value, low=feature.low, high=feature.high)
    low, high = max(limits[0], -LARGEST), min(limits[1], LARGEST)
    branches = [
        *gaps(codes),
        (is_usual, value.copy()),
        *gaps(feature.missing if getattr(feature, "divisor", 1) == 1 else ()),
        (query.sql("ABS(x) <= y", x=value, y=sys.float_info.max), query.clipped(value, low, high)),
    ]
    return query.let(case(branches, gap))


def _moment(query: Query, feature: DateFeature, missing: Sequence[str]) -> Sql:
    cell, dialect = query.column(feature.column), query.dialect
    if feature.unix_time:
        count = _read(query, feature, query.sql(dialect.number, x=cell), missing)
        seconds = query.let(_unix_seconds(query, count))
    else:
        cell = query.sql(_AS_WRITTEN, x=cell) if dialect is SQLITE and feature.as_written else cell
        seconds = _read(query, feature, query.sql(dialect.moment, x=cell), missing)
    if feature.wraps:
        wrapped = "FLOOR(x - y * FLOOR(x / y + 5e-1))"
        seconds = query.let(query.sql(wrapped, x=seconds, y=NANOSECOND_CYCLE))
    dates = read_dates(arrow.from_texts(missing)).values if missing else np.empty(0, "M8[s]")
    codes = dates[~np.isnat(dates)].astype(np.int64).tolist()
    return _cleaned(query, feature, seconds, codes, feature.fill and math.trunc(feature.fill))


def _unix_seconds(query: Query, count: Sql) -> Sql:
    """A number's size tells its unit. One that fits none, such as 0 for "never", is a gap."""
    first, last = _UNIX_SECONDS
    branches = [
        (
            query.sql("x >= low AND x < high", x=count, low=first * ticks, high=last * ticks),
            query.sql("FLOOR(x / y)", x=count, y=ticks),
        )
        for ticks in (1, 1e3, 1e6, 1e9)
    ]
    return case(branches, exp.Null())


def _date_parts(query: Query, feature: DateFeature, seconds: Sql) -> list[Sql]:
    """By arithmetic, which no dialect's functions or first day of the week can upset."""

    def floor(value: Sql, size: int) -> Sql:
        return query.sql("FLOOR(x / y)", x=value, y=size)

    def rest(value: Sql, size: int) -> Sql:
        return query.sql("x - y * z", x=value, y=size, z=floor(value, size))

    def line(value: Sql, factor: int, constant: int) -> Sql:
        return query.sql("x * y + z", x=value, y=factor, z=constant)

    def plus(value: Sql, constant: int) -> Sql:
        return query.sql("x + y", x=value, y=constant)

    days = floor(seconds, DAY)
    parts = {
        "time": query.sql("x / y", x=seconds, y=DAY),
        "weekday": rest(plus(days, 3), 7),
        "hour": floor(rest(seconds, DAY), 3600),
    }
    if {"month", "day"} & set(feature.parts):
        # Years start in March. Four centuries have 146,097 days, four years 1,461, five months 153.
        quarters = line(days, 4, 4 * _FROM_MARCH_OF_YEAR_0 + 3)
        in_century = query.let(line(floor(rest(quarters, 146_097), 4), 4, 3))
        in_year = query.let(line(floor(rest(in_century, 1461), 4), 5, 2))
        parts["month"] = plus(rest(plus(floor(in_year, 153), 2), 12), 1)
        parts["day"] = plus(floor(rest(in_year, 153), 5), 1)
    return [query.let(parts[part]) for part in feature.parts]
