"""Scores with a mark in front: a detection limit, as in <0.02, or Weka's star."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.fields import few
from outroll.messages.message import Message
from outroll.tables.table import Table

_BELOW, _ABOVE, STAR = r"^(<=?|≤)", r"^(>=?|≥)", r"^\*"
# A mark alone is a stray, and must not leave an empty cell behind.
_MARKED = r"^(?:[<>]=?|[≤≥*])\s*([^\s=].*\d.*|\d.*)$"
_MOST_WORDS = 50


class Limit(NamedTuple):
    sign: str
    value: float


class ColumnScores(NamedTuple):
    """The scores, NaN where missing, and how many cells lie beyond each limit."""

    scores: NDArray[np.float64]
    limits: Counter[Limit]

    @staticmethod
    def plain(scores: NDArray[np.float64]) -> "ColumnScores":
        return ColumnScores(scores, Counter())


def read_cells(table: Table, column: str, divisor: int = 1) -> ColumnScores:
    """`divisor` is for the cells without a % sign of their own."""
    try:
        return ColumnScores.plain(_in_units(table.numbers(column), table, column, divisor))
    except InputError:
        if (marked := _read_marked(table, column, divisor)) is None:
            raise
    return marked


def divided(scores: NDArray[Any] | float, divisor: int) -> NDArray[np.float64]:
    """0.7 / 100 is 0.007 here, so that rounded scores meet their thresholds."""
    scores = np.asarray(scores, np.float64)
    return np.where(
        np.round(scores, 10) == scores, np.round(scores / divisor, 14), scores / divisor
    )


def _in_units(
    scores: NDArray[np.float64], table: Table, column: str, divisor: int
) -> NDArray[np.float64]:
    if divisor == 1:
        return scores
    return np.where(table.matches(column, "%"), scores, divided(scores, divisor))


def limit_finding(name: str, limits: Counter[Limit], span: tuple[float, float]) -> Finding:
    """`span` is the lowest and the highest of the scores."""
    written = few((f"{sign}{value:.15g}" for sign, value in sorted(limits)), 5)
    is_inner = any(
        span[0] < _just_beyond(value, sign) if sign == "<" else span[1] > _just_beyond(value, sign)
        for sign, value in limits
    )
    key = "score-converted.inner-limits" if is_inner else "score-converted.limits"
    return Finding(key, column=name, count=limits.total(), values=written)


def _just_beyond(limits: NDArray[np.float64] | float, sign: str) -> NDArray[np.float64]:
    return np.nextafter(limits, -np.inf if sign == "<" else np.inf)


def _read_marked(table: Table, column: str, divisor: int) -> ColumnScores | None:
    """None if neither marks nor words are what keeps the column from being numbers."""
    import pyarrow.compute as pc

    from outroll.tables.cells.arrow import as_text, matches
    from outroll.tables.cells.spelling.conventions import new_conventions
    from outroll.tables.cells.spelling.numbers import without_missing
    from outroll.tables.part import Part, about_strays

    texts = without_missing(as_text(table.cells(column)))
    bare = pc.replace_substring_regex(texts, _MARKED, r"\1")
    way = table.notation(column, "number")
    conventions = new_conventions(None if way is None else ".,"[way], point_is_usual=False)
    part = Part([column], lambda _: bare, range(len(table)), table.where, conventions)
    reading = part.as_numbers(column)
    if len(reading.strays):
        is_scale = len(texts.unique()) <= _MOST_WORDS
        are_words = is_scale and not np.isfinite(reading.values).any()
        raise InputError(
            "stray-cell.words" if are_words else "stray-cell.score",
            order=Message("state-order", column=column) if is_scale else None,
            switch=True,
            **about_strays(column, reading, lambda row: texts[row].as_py(), table.where),
        )
    if not matches(texts, _MARKED).any():
        return None
    scores, limits = (
        _in_units(part.numbers(column), table, column, divisor).copy(),
        Counter[Limit](),
    )
    for sign, pattern in (("<", _BELOW), (">", _ABOVE)):
        beyond = matches(texts, pattern)
        for value, count in zip(*np.unique(scores[beyond], return_counts=True), strict=True):
            limits[Limit(sign, float(value))] = int(count)
        scores[beyond] = _just_beyond(scores[beyond], sign)
    return ColumnScores(scores, limits)
