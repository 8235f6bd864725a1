"""From encoded rows back to a frame, for a pipeline that selects its columns by name.

Folds, importance and reasons work on encoded features, so such a learner is shown what they say.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from outroll.model.encoding import encoded_ranges, raw_values
from outroll.model.features import CategoryFeature, DateFeature, DurationFeature, Feature, Floats
from outroll.tables.backends import backend_of, headings, native_frame
from outroll.tables.cells import arrow
from outroll.tables.names import tidy
from outroll.tables.table import Table

OTHER = "(other)"


@dataclass(frozen=True)
class FrameSource:
    """The table that is trained on, the columns that may be learnt from, and what was passed."""

    table: Table
    columns: Sequence[str]
    data: Any


@dataclass(frozen=True)
class Blank:
    """A column that is not learnt from. A pipeline gets its middle value in every row."""

    feature: Feature
    encoded: Floats  # of one row

    @staticmethod
    def of(feature: Feature, encoded: Floats) -> "Blank":
        filled = np.count_nonzero(~np.isnan(encoded[0]))
        return Blank(feature, encoded[:, [np.argsort(encoded[0])[filled // 2]]])


class DesignFrame:
    """Builds the frame. Types stay the table's, but dates and a file's numbers are read."""

    def __init__(
        self, features: Sequence[Feature], source: FrameSource, blanks: Iterable[Blank]
    ) -> None:
        learnt = {feature.column for feature in features}
        self._blanks = [blank for blank in blanks if blank.feature.column not in learnt]
        features = [*features, *(blank.feature for blank in self._blanks)]
        self._features, self._backend = features, backend_of(source.data)
        frame = source.data if hasattr(source.data, "shape") and self._backend else None
        own = [] if frame is None else [one for one in headings(frame) if isinstance(one, str)]
        self._headings = {tidy(heading): heading for heading in own}
        self._is_from_frame = frame is not None
        # A text's score is not what a pipeline means by that column.
        used = {feature.column: feature for feature in features if feature.kind != "text"}
        self._types, self._values = {}, {}
        for column in source.columns:
            cells, feature = source.table.cells(column), used.get(column)
            if isinstance(feature, CategoryFeature):
                self._values[column] = _value_of_each_code(feature, cells)
            elif feature is None and _is_constant(cells):
                self._values[column] = arrow.in_one_piece(cells[:1]).take([0])
            elif feature is None:
                continue
            is_whole = pa.types.is_integer(cells.type)
            self._types[column] = pa.float64() if is_whole and cells.null_count else cells.type
        self.columns = list(self._types)
        # To a step that selects by type, pandas' categories of numbers are no numbers.
        dtypes = dict(frame.dtypes) if frame is not None and self._backend == "pandas" else {}
        self._categorical = {
            name: _among(kind, self._values.get(column))
            for name, kind in dtypes.items()
            if kind.name == "category" and (column := tidy(str(name))) in self._types
        }

    def matrix(self, values: Floats) -> Any:
        zeros = np.zeros(values.shape[1], np.intp)
        if self._blanks:
            values = np.vstack([values, *(blank.encoded[:, zeros] for blank in self._blanks)])
        columns = {name: cells.take(zeros) for name, cells in self._values.items()}
        for feature, encoded in zip(self._features, encoded_ranges(self._features), strict=True):
            if (name := feature.column) not in self._types:
                continue
            if isinstance(feature, CategoryFeature):
                columns[name] = self._values[name].take(values[encoded.start].astype(np.intp))
            else:
                columns[name] = _amounts(feature, values[encoded], self._types[name])
            if (
                feature.kind == "number"
                and self._is_from_frame
                and arrow.is_text(self._types[name])
            ):
                columns[name] = arrow.as_text(columns[name])
        named = {self._headings.get(name, name): columns[name] for name in self.columns}
        frame = native_frame(pa.table(named), self._backend)
        for name in self._categorical.keys() & named.keys():
            kind, found = self._categorical[name], frame[name].astype("category")
            if found.isin(kind.categories).sum() == found.count():
                found = found.cat.set_categories(kind.categories, ordered=kind.ordered)
            frame[name] = found
        return frame


def _among(kind: Any, values: pa.Array | None) -> Any:
    """pandas' type lists every value, and a model keeps only those that it names."""
    if values is None:
        return kind
    return type(kind)(kind.categories[kind.categories.isin(values.to_pylist())], kind.ordered)


def _is_constant(cells: pa.ChunkedArray) -> bool:
    return pc.count_distinct(arrow.as_text(cells), mode="all").as_py() <= 1


def _value_of_each_code(feature: CategoryFeature, cells: pa.ChunkedArray) -> pa.Array:
    """As the table has it, since a pipeline may name its categories."""
    codes, distinct = arrow.encode(
        cells if not pa.types.is_nested(cells.type) else arrow.as_text(cells)
    )
    counts = np.bincount(codes + 1, minlength=len(distinct) + 1)[1:]
    names = arrow.as_text(distinct).to_pylist()
    # The commonest spelling comes last, and stays.
    place_of = {feature.key(names[place] or ""): place for place in np.argsort(counts).tolist()}
    places = [place_of.get(feature.key(name)) for name in feature.names]
    if pa.types.is_dictionary(cells.type):
        named = pa.array(sorted({place for place in places if place is not None}), pa.int32())
        indices = pc.index_in(pa.array([*places, None, None], pa.int32()), named)
        kept = distinct.take(named)
        return pa.DictionaryArray.from_arrays(indices, kept, ordered=cells.type.ordered)
    other = pa.array([OTHER if arrow.is_text(distinct.type) else None, None], distinct.type)
    return pa.concat_arrays([distinct.take(pa.array(places, pa.int32())), other])


def _amounts(feature: Any, encoded: Floats, stored: pa.DataType) -> pa.Array:
    numbers = raw_values(feature, encoded) * getattr(feature, "divisor", 1)
    gaps = np.isnan(numbers)
    if isinstance(feature, DateFeature) and not feature.unix_time:
        clock = pa.array(np.where(gaps, 0, numbers).astype(np.int64), pa.timestamp("s"), mask=gaps)
        if (zone := getattr(stored, "tz", None)) is None:
            return clock
        return pc.assume_timezone(clock, zone, ambiguous="earliest", nonexistent="latest")
    if isinstance(feature, DurationFeature) and pa.types.is_duration(stored):
        microseconds = np.rint(np.where(gaps, 0, numbers) * 1e6).astype(np.int64)
        return pa.array(microseconds, pa.duration("us"), mask=gaps)
    if pa.types.is_integer(stored) and not (gaps | (numbers % 1 != 0)).any():
        return pa.array(numbers.astype(np.int64))
    return pa.array(numbers, mask=gaps)
