"""JSON Lines: one object a line. Values become text, and are read like cells of a CSV file."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from outroll.errors import InputError
from outroll.tables.formats.blocks import Block
from outroll.tables.formats.delimited import RUN_CHARACTERS
from outroll.tables.formats.lines import Lines
from outroll.tables.limits import MAX_COLUMNS, check_width
from outroll.tables.names import tidy
from outroll.tables.values import arrow

_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).raw_decode
_between_objects = re.compile(r"[\s,\[\]]*")


def is_json(start: str) -> bool:
    """Also after a line of something else, which is then refused by its number."""
    return re.match(r'([^,;\t\n]*\n)?\s*(\[\s*)?\{\s*("[^"]*"\s*:|\})', start) is not None


class JsonLines:
    """Also takes objects that are indented over several lines or wrapped in an array."""

    def __init__(self, lines: Lines, start: str) -> None:
        self._lines = lines
        self._start = start

    def blocks(self) -> Iterator[Block]:
        keys: dict[str, None] = {}
        text, line = self._start, 1
        while text:
            lines = text.count("\n")
            if found := _parse_regular(text, lines):
                places = np.arange(line, line + lines)
                text, line = self._lines.read(RUN_CHARACTERS), line + lines
            else:
                objects, starts, text, line = self._parse(text, line)
                places = np.array(starts, np.int64)
                present = dict.fromkeys(key for item in objects for key in item)
                check_width(len(present), self._lines.name)
                found = {
                    key: arrow.from_texts([_spelled(item.get(key)) for item in objects])
                    for key in present
                }
            keys |= dict.fromkeys(found)
            check_width(len(keys), self._lines.name)
            columns: dict[str, arrow.Column] = {}
            for key in keys:
                name = tidy(key) or "unnamed"
                cells = found[key] if key in found else pa.nulls(len(places), pa.string())
                # Keys that differ only in spaces are one column.
                columns[name] = cells.fill_null(columns[name]) if name in columns else cells
            if len(places) and columns:
                table = pa.Table.from_arrays(list(columns.values()), names=list(columns))
                yield Block(table, places)

    def _parse(self, text: str, line: int) -> tuple[list[dict[str, Any]], list[int], str, int]:
        """The objects in `text` and their lines, then the text and line to go on with."""
        objects: list[dict[str, Any]] = []
        places: list[int] = []
        start = end = 0
        while (position := _skip(text, end)) < len(text):
            line += text.count("\n", start, position)
            start = position
            try:
                item, end = _decode(text, start)
            except (json.JSONDecodeError, RecursionError) as error:
                unfinished = getattr(error, "pos", 0) == len(text) and objects
                if unfinished and (more := self._lines.read(RUN_CHARACTERS)):
                    return objects, places, text[start:] + more, line
                item = None
            if not isinstance(item, dict):
                raise InputError(
                    f"There is no complete JSON object in {self._lines.place(line)}. "
                    "Correct that line; if the file is truncated, copy it again."
                )
            objects.append(item)
            places.append(line)
        line += text.count("\n", start)
        return objects, places, self._lines.read(RUN_CHARACTERS), line


def _parse_regular(text: str, lines: int) -> dict[str, arrow.Column] | None:
    """At Arrow's speed, where each line has one flat object and each key one type."""
    try:
        first = json.loads(text[: text.index("\n")])
        # Left to itself, Arrow would rewrite texts that look like dates.
        schema = pa.schema((key, pa.string()) for key, item in first.items() if type(item) is str)
        options = pa.json.ParseOptions(explicit_schema=schema)
        table = pa.json.read_json(pa.BufferReader(text.encode()), parse_options=options)
    except (ValueError, AttributeError, RecursionError, pa.ArrowException):
        return None
    if table.num_rows != lines or table.num_columns > MAX_COLUMNS:
        return None
    for column in table.itercolumns():
        if pa.types.is_nested(column.type) or arrow.is_date(column.type):
            return None
        if pa.types.is_floating(column.type) and (abs(arrow.to_numpy(column)) >= 2**53).any():
            return None  # Perhaps long integers, which Arrow has rounded.
    return {key: table[key].cast(pa.string()) for key in [*first, *table.column_names]}


def _skip(text: str, position: int) -> int:
    gap = _between_objects.match(text, position)
    return gap.end() if gap else position


def _spelled(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    return json.dumps(value, ensure_ascii=False)
