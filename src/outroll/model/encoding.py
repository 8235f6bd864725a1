"""How a table becomes the numbers that a learner sees.

Each feature gives one or more *encoded features*, so rows are a float64 array of shape (encoded
features, rows). An encoded number is the value or NaN; an encoded category is a code from 0 to its
size − 1.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.model.features import (
    DATE_PARTS,
    CategoryFeature,
    DateFeature,
    Feature,
    Floats,
    RawColumn,
)
from outroll.tables.cells.spelling.dates import DAY
from outroll.tables.names import in_its_place, matching
from outroll.tables.snapshots.headings import from_orders
from outroll.tables.table import Table


def encoded_sizes(features: Sequence[Feature]) -> list[int]:
    """For each encoded feature, how many codes it has; 0 for a number."""
    return [size for feature in features for size in feature.sizes]


def encoded_ranges(features: Sequence[Feature]) -> list[slice]:
    """The encoded features that each feature fills."""
    ends = np.cumsum([len(feature.sizes) for feature in features]).tolist()
    return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def raw_values(feature: Feature, encoded: Floats) -> Floats:
    """From a feature's encoded features back to its numbers, seconds or codes."""
    if not isinstance(feature, DateFeature):
        return encoded[0]
    return (
        np.rint(encoded[0] * DAY) if feature.has_position else _moments_like(feature.parts, encoded)
    )


def _moments_like(parts: Sequence[str], encoded: Floats) -> Floats:
    """The first moments since 1970 with these parts. The calendar comes round in 28 years."""
    days = np.arange(28 * 366) * DAY
    own: Floats = np.zeros(encoded.shape[1])
    known: NDArray[np.number] = np.zeros(len(days))
    for part, values in zip(parts, encoded, strict=True):
        if part != "hour":
            own, known = own * 32 + values, known * 32 + DATE_PARTS[part](days)
    keys, first = np.unique(known, return_index=True)
    hours = encoded[parts.index("hour")] if "hour" in parts else 0
    moments = days[first].take(np.searchsorted(keys, own), mode="clip") + hours * 3600.0
    return np.where(np.isnan(own), np.nan, moments)


def are_empty(feature: Feature, encoded: Floats) -> NDArray[np.bool_]:
    if isinstance(feature, CategoryFeature):
        return encoded[0] == feature.sizes[0] - 1
    return np.isnan(encoded[0])


def encoded_from(feature: Feature, raw: Floats) -> list[Floats]:
    """The reverse of `raw_values`."""
    return [raw] if isinstance(feature, CategoryFeature) else feature.encode(raw)


def match_columns(features: Sequence[Feature], table: Table) -> list[str]:
    """The table's spelling of each feature's column. One refusal names all that are absent."""
    absent = [feature.column for feature in features if not matching(feature.column, table.columns)]
    if absent:
        own = from_orders([feature.column for feature in features])
        if own and own <= set(absent):
            raise InputError("not-snapshots", file=table.name)
        instead = in_its_place(absent[0], table.columns, table.findings)
        has_others = len(table.columns) > len(features) - len(absent)
        if has_others and instead.key in ("columns-found", "columns-found.several"):
            found = Message("columns-found", columns=table.columns)
            instead = Message("columns-found.renamed", found=found, absent=len(absent))
        raise InputError("features-absent", file=table.name, columns=absent, instead=instead)
    return [table.find(feature.column) for feature in features]


def categories_among(features: Sequence[Feature], columns: Iterable[str]) -> list[str]:
    known = [feature.column for feature in features if feature.kind == "category"]
    return [column for column in columns if matching(column, known)]


def read_columns(features: Sequence[Feature], table: Table) -> Iterator[RawColumn]:
    columns = match_columns(features, table)
    return (feature.read(table, column) for feature, column in zip(features, columns, strict=True))


def encode(features: Sequence[Feature], columns: Iterable[RawColumn], rows: int) -> Floats:
    values = np.empty((len(encoded_sizes(features)), rows))
    for feature, raw, encoded in zip(features, columns, encoded_ranges(features), strict=True):
        for target, source in zip(values[encoded], feature.encode(raw), strict=True):  # type: ignore[arg-type]
            target[:] = source
    return values


def encode_table(features: Sequence[Feature], table: Table) -> Floats:
    return encode(features, read_columns(features, table), len(table))
