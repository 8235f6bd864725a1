"""JSON Lines: one object a line. Values become text, and are read like cells of a CSV file."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from outroll.messages.errors import InputError
from outroll.tables.cells import arrow
from outroll.tables.limits import MAX_OBJECT_VALUES, check_width
from outroll.tables.names import tidy
from outroll.tables.read.text.delimited import RUN_CHARACTERS
from outroll.tables.read.text.json_cells import Objects, SparseColumn
from outroll.tables.read.text.lines import Lines

_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).raw_decode
_spelled = json.JSONEncoder(ensure_ascii=False).encode
_between_objects = re.compile(r"[\s,\[\]]*")


def is_json(start: str) -> bool:
    """Also after a line of something else, which is then refused by its number."""
    return re.match(r'([^,;\t\n]*\n)?\s*(\[\s*)?\{\s*("[^"]*"\s*:|\})', start) is not None


class JsonLines:
    """Also takes objects that are indented over several lines or wrapped in an array."""

    def __init__(self, lines: Lines, start: str) -> None:
        self._lines = lines
        self._text, self._line = start, 1
        # The column of each key so far.
        self._names: dict[str, str] = {}

    def runs(self) -> Iterator[Objects]:
        while self._text:
            objects = self._parse()
            if len(objects.places) and objects.names:
                yield objects

    def _parse(self) -> Objects:
        """The objects that begin in about one run of text."""
        text, line = self._text, self._line
        # A long line may hold an array of objects, or one object that is too large to build.
        reach = text[: RUN_CHARACTERS + MAX_OBJECT_VALUES]
        rows: dict[str, list[int]] = defaultdict(list)
        texts: dict[str, list[str]] = defaultdict(list)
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
            if not item.keys() <= self._names.keys():
                self._add_names(item)
            row = len(places)
            for key, value in item.items():
                if value is not None:
                    rows[key].append(row)
                    texts[key].append(value if type(value) is str else _spelled(value))
            places.append(line)
        self._line = line if rest else line + text.count("\n", start)
        self._text = rest or self._lines.read(RUN_CHARACTERS)
        # Keys that differ only in spaces are one column.
        columns: dict[str, list[SparseColumn]] = defaultdict(list)
        for key in filter(rows.__contains__, self._names):
            own = None if len(rows[key]) == len(places) else np.array(rows[key], np.int32)
            columns[self._names[key]].append(SparseColumn(arrow.from_texts(texts[key]), own))
        names = list(dict.fromkeys(self._names.values()))
        return Objects(columns, np.array(places, np.int64), names)

    def _add_names(self, keys: Iterable[str]) -> None:
        self._names |= {key: tidy(key) or "unnamed" for key in keys if key not in self._names}
        check_width(len(self._names), self._lines.name)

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


def _skip(text: str, position: int) -> int:
    gap = _between_objects.match(text, position)
    return gap.end() if gap else position
