"""JSON Lines: one object a line. Values become text, and are read like cells of a CSV file."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from outroll.messages.errors import InputError
from outroll.tables.cells import arrow
from outroll.tables.limits import MAX_COLUMNS, MAX_OBJECT_VALUES, check_width
from outroll.tables.names import tidy
from outroll.tables.read.text.delimited import RUN_CHARACTERS
from outroll.tables.read.text.json_cells import Cells, Objects
from outroll.tables.read.text.lines import Lines

_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).raw_decode
_keys_in = re.compile(r'"([^"]*+)"\s*:').findall
_between_objects = re.compile(r"[\s,\[\]]*")

# Each key's cells, and the line of each object.
_Parsed = tuple[dict[str, Cells], np.ndarray]


def is_json(start: str) -> bool:
    """Also after a line of something else, which is then refused by its number."""
    return re.match(r'([^,;\t\n]*\n)?\s*(\[\s*)?\{\s*("[^"]*"\s*:|\})', start) is not None


class JsonLines:
    """Also takes objects that are indented over several lines or wrapped in an array."""

    def __init__(self, lines: Lines, start: str) -> None:
        self._lines = lines
        self._text, self._line = start, 1
        self._names: dict[str, str] = {}
        # Of the last run that Arrow parsed.
        self._schema: pa.Schema | None = None

    def runs(self) -> Iterator[Objects]:
        while self._text:
            found, places = self._parse_regular() or self._parse()
            self._names |= {key: tidy(key) or "unnamed" for key in found if key not in self._names}
            check_width(len(self._names), self._lines.name)
            # Keys that differ only in spaces are one column.
            columns: dict[str, list[Cells]] = {name: [] for name in self._names.values()}
            for key in filter(found.__contains__, self._names):
                columns[self._names[key]].append(found[key])
            if len(places) and columns:
                filled = {name: cells for name, cells in columns.items() if cells}
                yield Objects(filled, places, list(columns))

    def _parse(self) -> _Parsed:
        """The objects that begin in about one run of text."""
        text, line = self._text, self._line
        # A long line may hold an array of objects, or one object that is too large to build.
        reach = text[: RUN_CHARACTERS + MAX_OBJECT_VALUES]
        rows: dict[str, list[int]] = defaultdict(list)
        texts: dict[str, list[str | None]] = defaultdict(list)
        places: list[int] = []
        start = end = 0
        rest = ""
        while (position := _skip(text, end)) < len(text):
            line += text.count("\n", start, position)
            start = position
            try:
                item, end = _decode(reach, start)
            except (json.JSONDecodeError, RecursionError) as error:
                if places and len(reach) < len(text):
                    rest = text[start:]
                    break
                unfinished = getattr(error, "pos", 0) == len(text) and places
                if unfinished and (more := self._lines.read(RUN_CHARACTERS)):
                    rest = text[start:] + more
                    break
                item, end = (
                    self._long_object(text, start, line) if len(reach) < len(text) else (None, 0)
                )
            if not isinstance(item, dict):
                raise InputError("broken-json", place=self._lines.place(line))
            check_width(len(item), self._lines.name)
            row = len(places)
            for key, value in item.items():
                rows[key].append(row)
                texts[key].append(_spelled(value))
            check_width(len(rows), self._lines.name)
            places.append(line)
        self._line = line if rest else line + text.count("\n", start)
        self._text = rest or self._lines.read(RUN_CHARACTERS)
        found = {
            key: Cells(
                arrow.from_texts(texts[key]),
                None if len(own) == len(places) else np.array(own, np.int32),
            )
            for key, own in rows.items()
        }
        return found, np.array(places, np.int64)

    def _long_object(self, text: str, start: int, line: int) -> tuple[Any, int]:
        """None if it is broken."""
        if text.count(",", start) > MAX_OBJECT_VALUES:
            raise InputError(
                "too-long.object", place=self._lines.place(line), most=MAX_OBJECT_VALUES
            )
        try:
            return _decode(text, start)
        except (json.JSONDecodeError, RecursionError):
            return None, start

    def _parse_regular(self) -> _Parsed | None:
        """At Arrow's speed, where each line has one flat object and each key one type."""
        text, line, lines = self._text, self._line, self._text.count("\n")
        if len(text) > RUN_CHARACTERS + MAX_OBJECT_VALUES:
            return None
        table = _with_keys(text, self._schema) if self._schema else None
        if table is None:
            table = _with_any_keys(text)
        if table is None or table.num_rows != lines or not _is_as_written(table):
            return None
        self._schema = table.schema
        self._text, self._line = self._lines.read(RUN_CHARACTERS), line + lines
        found = {key: Cells(table[key].cast(pa.string())) for key in table.column_names}
        return found, np.arange(line, line + lines)


def _is_dense(text: str, keys: int) -> bool:
    """Arrow gives every key a cell in every object."""
    return keys <= MAX_COLUMNS and 2 * keys * text.count("{") <= len(text)


def _with_keys(text: str, schema: pa.Schema) -> pa.Table | None:
    return _read(text, schema, "error") if _is_dense(text, len(schema)) else None


def _with_any_keys(text: str) -> pa.Table | None:
    if not _is_dense(text, len(set(_keys_in(text)))):
        return None
    try:
        first = json.loads(text[: text.index("\n")])
        # Left to itself, Arrow would rewrite texts that look like dates.
        schema = pa.schema((key, pa.string()) for key, item in first.items() if type(item) is str)
    except (ValueError, AttributeError, RecursionError):
        return None
    table = _read(text, schema, "infer")
    return (
        None if table is None else table.select(list(dict.fromkeys([*first, *table.column_names])))
    )


def _read(text: str, schema: pa.Schema, other_keys: str) -> pa.Table | None:
    options = pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior=other_keys)
    # As with CSV, a fault in the text could leave Arrow's threads to hang the exit.
    one_thread = pa.json.ReadOptions(use_threads=False)
    try:
        return pa.json.read_json(pa.BufferReader(text.encode()), one_thread, options)
    except pa.ArrowException:
        return None


def _is_as_written(table: pa.Table) -> bool:
    for column in table.itercolumns():
        if pa.types.is_nested(column.type) or arrow.is_date(column.type):
            return False
        if pa.types.is_floating(column.type) and (abs(arrow.to_numpy(column)) >= 2**53).any():
            return False  # Perhaps long integers, which Arrow has rounded.
    return True


def _skip(text: str, position: int) -> int:
    gap = _between_objects.match(text, position)
    return gap.end() if gap else position


def _spelled(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    return json.dumps(value, ensure_ascii=False)
