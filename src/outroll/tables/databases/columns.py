"""The types of a result's columns, which some engines tell only value by value."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from outroll.tables.cells import arrow

MOST_DIGITS = 38
UTC_TIME = pa.timestamp("us", "UTC")
_KNOWN_TO_ARROW = (bool, int, float, str, bytes, Decimal, date, datetime, time, timedelta)


def from_rows(rows: Sequence[Sequence[Any]], names: list[str]) -> pa.Table:
    columns = zip(*rows, strict=True)
    return pa.Table.from_arrays(list(map(_from_values, columns)), names)


def _from_values(values: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) <= 1 and kinds.issubset(_KNOWN_TO_ARROW):
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return storable(pa.array(values))
    if kinds <= {int, float}:
        with suppress(pa.ArrowException):  # An integer that no float holds.
            return pa.array(values, pa.float64())
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, default=str, ensure_ascii=False)
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else str(value)


def storable(column: arrow.Column) -> arrow.Column:
    """In a type that Parquet holds and outroll reads. No result depends on a session's zone."""
    kind = column.type
    if pa.types.is_timestamp(kind) and kind.tz:
        return column.cast(pa.timestamp(kind.unit, "UTC"))
    if pa.types.is_interval(kind):
        spans = [
            one and (one.months, one.days, one.nanoseconds / 1e9) for one in column.to_pylist()
        ]
        return durations(spans)
    if pa.types.is_union(kind) or (pa.types.is_decimal(kind) and kind.precision > MOST_DIGITS):
        return arrow.as_text(column)
    return column


def durations(spans: Sequence[tuple[float, float, float] | None]) -> pa.Array:
    """From months, days and seconds. A month has 30 days, as it has in SQL's comparisons."""
    seconds = np.array([(30 * s[0] + s[1]) * 86_400 + s[2] if s else 0.0 for s in spans])
    whole = arrow.from_numpy(np.rint(seconds * 1e6).astype(np.int64)).cast(pa.duration("us"))
    return arrow.only(whole, np.array([span is not None for span in spans], np.bool_))


def cast_if_all_fit(column: arrow.Column, *kinds: pa.DataType) -> arrow.Column:
    """To the first type that holds every cell. One odd cell leaves all as they are, to be named."""
    for kind in kinds:
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return column.cast(kind)
    return column


def common_type(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    if one == other or pa.types.is_null(other):
        return one
    if pa.types.is_null(one):
        return other
    both = one, other
    if all(map(pa.types.is_decimal, both)):
        scale = max(kind.scale for kind in both)
        digits = scale + max(kind.precision - kind.scale for kind in both)
        return pa.decimal128(digits, scale) if digits <= MOST_DIGITS else pa.string()
    if all(pa.types.is_integer(kind) or pa.types.is_boolean(kind) for kind in both):
        return pa.int64()
    if all(arrow.is_number(kind) or pa.types.is_boolean(kind) for kind in both):
        return pa.float64()
    return pa.string()


def widened(column: arrow.Column, kind: pa.DataType) -> arrow.Column:
    """To a `common_type`."""
    if column.type == kind:
        return column
    if pa.types.is_boolean(column.type):  # It was stored as 0 and 1.
        column = column.cast(pa.int8())
    if arrow.is_text(kind) or (pa.types.is_decimal(column.type) and pa.types.is_floating(kind)):
        column = arrow.as_text(column)  # which rounds correctly
    return column.cast(kind, safe=False)
