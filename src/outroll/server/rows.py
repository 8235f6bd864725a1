"""From a request's body to rows. It is never written to disk, and never unpacked."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from outroll.messages.errors import InputError
from outroll.messages.places import line_of, row_of
from outroll.model.features import Feature
from outroll.server.envelopes import OWN, SHAPE, envelope_of, rows_in, without_repeats
from outroll.tables.cells import arrow
from outroll.tables.cells.arrays import LARGEST_EXACT_INTEGER
from outroll.tables.cells.spelling.conventions import new_conventions
from outroll.tables.limits import MAX_FIELD_CHARACTERS
from outroll.tables.names import find_column, matching
from outroll.tables.options import ReadOptions
from outroll.tables.part import Part
from outroll.tables.read.files import is_packed_or_workbook
from outroll.tables.read.grid.blocks import join_blocks
from outroll.tables.read.text.delimited import RUN_CHARACTERS, Delimited
from outroll.tables.read.text.lines import Lines

NAME = "the request"
MAX_ROWS = 100_000


@dataclass(frozen=True)
class Rows:
    part: Part
    # In a CSV, where each row begins. Empty lines and totals are no rows.
    lines: list[int] | None = None
    # MLflow's and KServe's clients look for the key `predictions`.
    wants_predictions: bool = False

    def number_of(self, place: int | None) -> int | None:
        return place if place is None or self.lines is None else self.lines.index(place) + 1


def read_csv(body: bytes, options: ReadOptions) -> Rows:
    _check_not_packed(body)
    try:
        lines = Lines(io.BytesIO(body), NAME, options.encoding)
        reader, blocks, count = Delimited(lines, lines.read(RUN_CHARACTERS), options), [], 0
        for block in reader.blocks():
            blocks.append(block)
            _check_most(count := count + len(block.places))
    except InputError as error:
        if error.code == "not-text":  # Its usual words list the formats of files.
            raise InputError("not-text.body") from None
        # It may name a line, but that has not become a row.
        raise error.within("in-request", row=None) from None
    if not count:
        raise InputError("empty-request.csv")
    cells, places, findings = join_blocks(blocks)
    conventions = new_conventions(options.decimal, point_is_usual=reader.delimiter == ",")
    part = Part(cells.column_names, cells.column, places, line_of, conventions, findings)
    return Rows(part, places.tolist())


def read_json(body: bytes, features: Sequence[Feature], options: ReadOptions) -> Rows:
    if options.delimiter is not None:
        raise InputError("bad-query.not-for-json")
    _check_not_packed(body)
    document, columns = _document(body, options.encoding), [one.column for one in features]
    envelope = envelope_of(document, columns)
    if not (rows := rows_in(document, envelope)):
        raise InputError("empty-request.json", shape=SHAPE)
    _check_most(len(rows))
    keys_for: dict[tuple[str, ...], list[str]] = {}
    table = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise InputError("bad-json.no-object", row=number, shape=SHAPE)
        if (present := tuple(row)) not in keys_for:
            keys_for[present] = [_key(column, row, number) for column in columns]
        table.append([row[key] for key in keys_for[present]])
    by_column = zip(features, zip(*table, strict=True), strict=True)
    cells = {feature.column: _cells(feature, values) for feature, values in by_column}
    conventions = new_conventions(options.decimal)
    conventions.is_json = True
    part = Part(columns, cells.__getitem__, range(1, len(rows) + 1), row_of, conventions)
    return Rows(part, wants_predictions=envelope not in (None, OWN))


def _document(body: bytes, encoding: str | None) -> Any:
    try:
        text = body if encoding is None else body.decode(encoding).removeprefix("\ufeff")
        return json.loads(text, object_pairs_hook=without_repeats)
    except InputError:
        raise
    except RecursionError:
        raise InputError("bad-json.deep", shape=SHAPE) from None
    except ValueError as error:
        fault = str(error) if isinstance(error, json.JSONDecodeError) else None
        raise InputError("bad-json.invalid", text=fault, shape=SHAPE) from None


def _key(column: str, row: dict[str, Any], number: int) -> str:
    """Every row needs every key: a misspelt one must not be scored as an empty cell."""
    if column in row:
        return column
    if not matching(column, list(row)):
        raise InputError("key-missing", column=column, row=number)
    try:
        return find_column(column, list(row), f"row {number}")
    except InputError as error:
        raise error.within("in-request", column=column, row=number) from None


def _cells(feature: Feature, values: Sequence[Any]) -> pa.Array:
    """Texts, read like the cells of a file, so that no value's type hangs on the other rows."""
    is_number = feature.kind == "number"
    if is_number and all(map(_is_plain_number, values)):
        return arrow.from_numpy(np.array(values, np.float64))
    texts = []
    for number, value in enumerate(values, 1):
        if isinstance(value, list | dict) or len(text := _text(value)) > MAX_FIELD_CHARACTERS:
            most = MAX_FIELD_CHARACTERS
            raise InputError("no-single-value", column=feature.column, row=number, characters=most)
        # In a file 1.234 may be a thousand. As a JSON number it never is.
        texts.append(text + "0" * (is_number and type(value) is float and text[-4:-3] == "."))
    return arrow.from_texts(texts)


def _is_plain_number(value: Any) -> bool:
    is_exact = type(value) is int and abs(value) < LARGEST_EXACT_INTEGER
    return is_exact or value is None or type(value) is float


def _text(value: Any) -> str:
    if value is None or value != value:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def _check_not_packed(body: bytes) -> None:
    if is_packed_or_workbook(body):
        raise InputError("not-text.packed-body")


def _check_most(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError("request-too-large.rows", rows=MAX_ROWS)
