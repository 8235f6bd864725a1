"""Finds the table in a grid of cells: past title rows and empty columns, with or without header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from outroll.messages.errors import Finding, InputError
from outroll.messages.fields import few
from outroll.messages.message import Message
from outroll.tables.cells.categories import is_missing_word
from outroll.tables.cells.spelling.dates import is_date
from outroll.tables.cells.spelling.numbers import is_number
from outroll.tables.limits import check_width
from outroll.tables.names import distinct_names, numbered, tidy

HEADER_SEARCH_ROWS = 1000
_TITLE_ROWS = 50
_SAMPLE_ROWS = 30
_UNIT = re.compile(
    r"[-–=_:]+|\(.*\)|\[.*\]|(in )?([%$€£¥]|EUR|USD|GBP|CHF|k?g|[ckm]?m|°C|years|days|Jahre|Tage)"
)
# Under its header, Orange gives each column's type or its values, and then its role.
_ORANGE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_ORANGE_ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|[^=\s]+=\S*)( +|$))*")


@dataclass(frozen=True)
class Header:
    first_row: int
    """Where the data begin."""
    columns: dict[int, str]
    """The names of the columns in use, by position."""
    headings: dict[int, str]
    """The header's cells, by which a repeat of it further down is known. May be empty."""
    findings: list[Finding]


def find_header(head: Sequence[Sequence[str]], name: str | Message, no_header: bool) -> Header:
    """`head` is the first rows of the grid, empty ones included."""
    rows = {
        index: cells
        for index, row in enumerate(head)
        if (cells := {place: cell for place, raw in enumerate(row) if (cell := raw.strip())})
    }
    if not rows:
        raise InputError("empty-file", file=name)
    check_width(max(map(len, rows.values())), name)
    if not no_header and _is_from_orange(head):
        return _orange_header(head, name)
    body = _Body(list(rows.values()))
    start, is_header = _first_row(rows, body)
    above = [row for index, row in rows.items() if index < start and len(row) >= body.width]
    findings = []
    above = [row for row in above if not body.is_note(row)]
    if sum(map(body.is_data, above)) > 1:
        findings.append(
            Finding("rows-skipped.above", file=name, cells=few(rows[start].values(), 3))
        )
    used = sorted({place for index, row in rows.items() if index >= start for place in row})
    if no_header or not is_header:
        places = range(used[0], used[-1] + 1)
        columns = dict(zip(places, numbered(len(places)), strict=True))
        if not no_header:
            findings.append(Finding("no-header", file=name))
        return Header(start, columns, {}, findings)
    headings = rows[start]
    # Cells to the right of the header's end belong to no column: such rows are refused later.
    used = [place for place in used if place < len(head[start])]
    names, repeats = distinct_names(
        [tidy(headings.get(place, "")).removesuffix(" 00:00:00") for place in used], name
    )
    first_row = start + 1
    if (below := rows.get(first_row)) and body.are_units(below):
        first_row += 1
        findings.append(Finding("rows-skipped.units", file=name, cells=few(below.values(), 3)))
    if _comes_back(headings, [row for index, row in rows.items() if index >= first_row]):
        findings.append(Finding("header-like-data", file=name, cells=few(headings.values(), 3)))
    if all(map(_is_figure, headings.values())):
        headings = {}  # A row of data may equal this header.
    return Header(first_row, dict(zip(used, names, strict=True)), headings, findings + repeats)


def _comes_back(headings: dict[int, str], rows: list[dict[int, str]]) -> bool:
    """Whether most headings are words that their columns hold too, repeats of the header aside."""

    def is_repeat(row: dict[int, str]) -> bool:
        # It may have a byte-order mark in front, where files were joined.
        return list(map(tidy, row.values())) == list(headings.values())

    words = (pair for pair in headings.items() if not _is_figure(pair[1]))
    found = sum(
        any(row.get(place) == word and not is_repeat(row) for row in rows) for place, word in words
    )
    return 2 * found > len(headings)


def _is_from_orange(head: Sequence[Sequence[str]]) -> bool:
    if len(head) < 4 or len(head[0]) != len(head[1]):
        return False
    types, roles = head[1], head[2]
    return (
        any(cell in _ORANGE_TYPES for cell in types)
        and all(cell in _ORANGE_TYPES or " " in cell or not cell for cell in types)
        and all(map(_ORANGE_ROLE.fullmatch, roles))
        # Single letters may be data, but then no numbers stand below them.
        and (
            any(len(cell) > 1 for cell in roles)
            or any(
                kind in ("c", "continuous") and _is_figure(cell)
                for kind, cell in zip(types, head[3], strict=False)
            )
        )
    )


def _orange_header(head: Sequence[Sequence[str]], name: str | Message) -> Header:
    names, repeats = distinct_names(list(map(tidy, head[0])), name)
    return Header(
        3, dict(enumerate(names)), {}, [Finding("rows-skipped.orange", file=name), *repeats]
    )


class _Body:
    """What the rows of data look like, judged well below any title."""

    def __init__(self, rows: list[dict[int, str]]) -> None:
        sample = rows[min(len(rows) // 2, _TITLE_ROWS) :][:_SAMPLE_ROWS]
        self.width = sorted(map(len, sample))[len(sample) // 2]
        self.figures: set[int] = set()
        self.repeated: dict[int, Counter[str]] = {}
        for place in {place for row in sample for place in row}:
            cells = [row[place] for row in sample if not is_missing_word(row.get(place, ""))]
            if 2 * sum(map(_is_figure, cells)) > len(cells):
                self.figures.add(place)
            else:
                self.repeated[place] = Counter(row.get(place, "").lower() for row in rows[:200])

    def is_wide(self, row: dict[int, str]) -> bool:
        return len(row) >= min(2, self.width) and 2 * len(row) >= self.width

    def words_over_figures(self, row: dict[int, str]) -> int:
        cells = (row.get(place, "") for place in self.figures)
        return sum(not is_missing_word(cell) and not _is_figure(cell) for cell in cells)

    def has_figures(self, row: dict[int, str]) -> bool:
        return any(_is_figure(row.get(place, "")) for place in self.figures)

    def recurs(self, row: dict[int, str]) -> bool:
        return any(
            seen[row[place].lower()] > 1 for place, seen in self.repeated.items() if place in row
        )

    def is_note(self, row: dict[int, str]) -> bool:
        """Whether the row is the like of "Exported, 2024-03-01"."""
        return len(row) == 2 and not _is_figure(row[min(row)]) and not self.recurs(row)

    def are_units(self, row: dict[int, str]) -> bool:
        """Whether the row only gives units, or rules a line under the header."""
        looks_so = all(_UNIT.fullmatch(cell) for cell in row.values())
        return looks_so and not self.has_figures(row) and not self.recurs(row)

    def is_data(self, row: dict[int, str]) -> bool:
        if not self.has_figures(row) or self.words_over_figures(row):
            return False
        # pandas numbers its columns, and other tools name them after years or classes.
        figures = [cell for cell in row.values() if _is_figure(cell)]
        if len(figures) > 1 and figures == list(map(str, range(len(figures)))):
            return self.recurs(row)
        return self.recurs(row) or all(
            _is_figure(cell) or len(self.repeated.get(place, ())) > 0.5 * self._height(place)
            for place, cell in row.items()
        )

    def _height(self, place: int) -> int:
        return self.repeated[place].total() if place in self.repeated else 0


def _first_row(rows: dict[int, dict[int, str]], body: _Body) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    wide = [index for index in list(rows)[:_TITLE_ROWS] if body.is_wide(rows[index])]
    start = wide[0] if wide else next(iter(rows))
    for index in wide:
        row = rows[index]
        if body.has_figures(row) and body.is_data(row) and len(row) >= body.width:
            follows = [rows.get(index + step) for step in (1, 2)]
            if all(other and not body.words_over_figures(other) for other in follows):
                break
        # Notes above the header may be as wide as it is. The last row of plain words wins.
        plain_words = not any(_is_figure(cell) or is_missing_word(cell) for cell in row.values())
        if len(row) > len(rows[start]) and body.words_over_figures(row):
            if not body.has_figures(row) or not body.recurs(row):
                start = index
        elif plain_words and body.words_over_figures(row) and not body.recurs(row):
            fits = len(row) >= len(rows[start]) or len(row) >= body.width
            # Right under a full header of three or more, it is rather a bad row of data.
            fits &= index > start + 1 or len(rows[start]) < max(3, body.width)
            if fits and row != rows[start] and not body.are_units(row):
                start = index
    return start, not body.is_data(rows[start])


def _is_figure(cell: str) -> bool:
    return any(map(str.isdigit, cell[:40])) and (is_number(cell) or is_date(cell))
