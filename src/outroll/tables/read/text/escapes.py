r"""Quotes escaped with a backslash, as in "24\" monitor", which Spark and R's write.table write."""

import re
from collections.abc import Callable

from outroll.tables.limits import MAX_FIELD_CHARACTERS

_INSIDE_DOUBLED = r'(?:[^"]++|"")*+'
_INSIDE_ESCAPED = r'(?:[^"\\]++|\\.)*+'
_ESCAPE = re.compile(r'\\(["\\])')
_MORE_CHARACTERS = 1 << 16


class Escapes:
    r"""Rewrites such a file's quoted fields in the usual way, with the quotes doubled.

    In an ordinary file, \" ends a path such as "C:\data\". So a file is taken to escape its quotes
    only from a run of lines on that has fewer broken rows when it is read that way.
    """

    def __init__(self, delimiter: str, read: Callable[[int], str]) -> None:
        self._mark, self._read = re.escape(delimiter), read
        self._are_used = False
        # The parsers' own escape option would also take backslashes out of unquoted fields.
        self._quoted = re.compile(rf'(?s)"(?<![^\n{self._mark}]")({_INSIDE_ESCAPED})("|\Z)')

    def undone(self, text: str) -> str:
        """`text` starts with a row. Where it ends inside quotes, more is read."""
        # One character is found many times as fast as two.
        if not self._are_used and "\\" in text and '\\"' in text:
            escaped, doubled = (
                self._broken(text, way) for way in (_INSIDE_ESCAPED, _INSIDE_DOUBLED)
            )
            self._are_used = escaped < doubled
        if not self._are_used:
            return text
        # Outside quotes, inside them, and the closing quote if there is one, over and over.
        pieces = self._quoted.split(text)
        while len(pieces) > 1 and not pieces[-2] and len(pieces[-3]) < MAX_FIELD_CHARACTERS:
            if not (more := self._read(_MORE_CHARACTERS)):
                break
            pieces[-3:] = self._quoted.split(f'"{pieces[-3]}{more}')[1:]
        pieces[1::3] = [f'"{_with_doubled_quotes(inside)}' for inside in pieces[1::3]]
        return "".join(pieces)

    def _broken(self, text: str, inside: str) -> int:
        """How many lines belong to no well-formed row."""
        field = rf'(?:"{inside}"|[^"\n{self._mark}]*+)'
        row = rf"{field}(?:{self._mark}{field})*+\n"
        return sum(map(bool, re.findall(rf"(?s)(?:{row})++|([^\n]*\n)", text)))


def _with_doubled_quotes(inside: str) -> str:
    return _ESCAPE.sub(r"\1", inside).replace('"', '""') if "\\" in inside else inside
