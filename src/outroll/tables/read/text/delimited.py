"""CSV and its relatives.

Arrow parses runs of lines that are all alike. A run with anything else in it (a short row, a line
break inside quotes) goes to Python's parser, which keeps count of the lines.
"""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from outroll.messages.errors import Finding, InputError
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.numbers import is_number
from outroll.tables.limits import MAX_COLUMNS, MAX_FIELD_CHARACTERS, check_width
from outroll.tables.options import ReadOptions
from outroll.tables.read.grid.blocks import FOOTER_ROWS, Block, table_rows, without_footer
from outroll.tables.read.grid.header import HEADER_SEARCH_ROWS, find_header
from outroll.tables.read.text.escapes import Escapes
from outroll.tables.read.text.lines import Lines

RUN_CHARACTERS = 4 << 20
# Python's parser hands on its rows at this many cells. A row costs as much as a few.
_GRID_CELLS, _A_ROW = 1 << 20, 4
# The last grid must hold the footer and a row above it.
_HELD_BACK = FOOTER_ROWS + 1
_Grid = tuple[list[arrow.Column], np.ndarray]
_DELIMITERS = "\t;,|"


class Delimited:
    def __init__(self, lines: Lines, start: str, options: ReadOptions) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))
        self._lines, self._place = lines, lines.place
        self._line = 1
        hint = re.match(r'"?sep=(.)"?[,;\t]*\n', start, re.IGNORECASE)
        if hint:
            start, self._line = start[hint.end() :], 2
        self.delimiter = options.delimiter or (hint[1] if hint else _find_delimiter(start))
        self._spaced = self.delimiter == " " or bool(
            re.search(
                re.escape(self.delimiter) + ' +"[^"\n' + self.delimiter + "]", start[:100_000]
            )
        )
        self._escapes = Escapes(self.delimiter, lines.read)
        start = self._usual(start)
        head, ends = self._head(start)
        self._findings = []
        if not options.no_header and _has_row_names(head, start, self.delimiter):
            head[0].insert(0, "")
            if not _starts_as_r_does(start):
                self._findings.append(Finding("row-names", file=lines.name))
        self._header = find_header(head, lines.name, options.no_header)
        skipped = ends[self._header.first_row - 1] if self._header.first_row else 0
        self._start = start.split("\n", skipped)[-1]
        self._line += skipped
        self._needed = max(self._header.columns) + 1
        usual = Counter(map(len, head[self._header.first_row :])).most_common(1)
        self.width = max(self._needed, usual[0][0] if usual else 0)
        check_width(self.width, lines.name)
        self._short_row: tuple[int, Finding] | None = None

    def blocks(self) -> Iterator[Block]:
        self._findings += self._header.findings
        text = self._start or self._next_run()
        self._start = ""
        while text:
            regular = self._parse_regular(text)
            block = None
            for columns, places in [regular] if regular else self._parse_irregular(text):
                if block is not None:
                    yield self._with_findings(block)
                block = table_rows(columns, places, self._header, self._place)
            assert block is not None
            if not (text := self._next_run()):
                block = without_footer(block, self._place)
            yield self._with_findings(block)

    def _with_findings(self, block: Block) -> Block:
        findings, self._findings = self._findings, []
        if self._short_row and self._short_row[0] in block.places:
            findings.append(self._short_row[1])
        return Block(block.cells, block.places, [*findings, *block.findings])

    def _next_run(self) -> str:
        """The next with anything in it."""
        while True:
            self._line = self._lines.count + 1
            if not (text := self._lines.read(RUN_CHARACTERS)).isspace():
                return self._usual(text)

    def _usual(self, text: str) -> str:
        """Only a run's last line can be so long that it must be refused before it is parsed."""
        last = text[text.rfind("\n", 0, -1) + 1 :]
        if len(last) > MAX_FIELD_CHARACTERS and last.count(self.delimiter) > MAX_COLUMNS:
            outside = re.finditer(r'(?:^|")([^"]*+)(?:"[^"]*+|$)', last)
            marks = sum(last.count(self.delimiter, *one.span(1)) for one in outside)
            check_width(marks + 1, self._lines.name)
        return self._escapes.undone(text)

    def _reader(self, lines: Iterator[str], strict: bool = False) -> Any:
        return csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self._spaced, strict=strict
        )

    def _head(self, text: str) -> tuple[list[list[str]], list[int]]:
        """The first rows, and the line on which each ends."""
        reader = self._reader(io.StringIO(text))
        rows, ends = [], [0]
        try:
            for row in itertools.islice(reader, HEADER_SEARCH_ROWS):
                if len(row) > MAX_COLUMNS:
                    check_width(sum(map(bool, row)), self._lines.name)
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:
            raise self._too_long(self._line + ends[-1]) from None
        return rows, ends[1:]

    def _parse_regular(self, text: str) -> _Grid | None:
        lines = self._lines.count + 1 - self._line
        # Arrow would fill out each blank line to the full width.
        if self._spaced or lines * max(self.width, 2) > len(text):
            return None
        if not (columns := self._split_by_arrow(text, lines)):
            return None
        for column in columns:
            if column.nbytes > MAX_FIELD_CHARACTERS + 4 * lines and (
                pc.max(pc.binary_length(column)).as_py() > MAX_FIELD_CHARACTERS
            ):
                return None
        return columns, np.arange(self._line, self._line + lines)

    def _split_by_arrow(self, text: str, lines: int) -> list[arrow.Column] | None:
        names = list(map(str, range(self.width)))
        try:
            grid = pa.csv.read_csv(
                pa.BufferReader(text.encode()),
                # After a fault in the text, Arrow's threads can deadlock and so hang the exit.
                pa.csv.ReadOptions(column_names=names, use_threads=False),
                pa.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values='"' in text,
                    ignore_empty_lines=False,
                ),
                pa.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if grid.num_rows != lines or "\n" in (grid.columns[-1][-1].as_py() or ""):
            return None
        return list(grid.columns)

    def _parse_irregular(self, text: str) -> Iterator[_Grid]:
        rows: list[list[str]] = []
        places: list[int] = []
        longest = 0
        for line, row in self._records(text):
            if len(row) != self.width:
                row = self._fitted(row, line)
            if len(rows) > _HELD_BACK and len(rows) * (len(row) - longest) > _GRID_CELLS:
                # So long a row would widen all the short ones before it.
                yield self._grid(rows[:-_HELD_BACK], places[:-_HELD_BACK])
                rows, places = rows[-_HELD_BACK:], places[-_HELD_BACK:]
            rows.append(row)
            places.append(line)
            longest = max(longest, len(row))
            is_full = len(rows) * (longest + _A_ROW) > _GRID_CELLS
            if is_full and line < self._lines.count - FOOTER_ROWS:
                grid = self._grid(rows, places)
                rows, places, longest = [], [], 0
                yield grid
        grid = self._grid(rows, places)
        del rows, places
        yield grid

    def _grid(self, rows: list[list[str]], places: list[int]) -> _Grid:
        """The columns that no row reaches share their room."""
        columns = list(map(arrow.from_texts, itertools.zip_longest(*rows)))
        columns += [pa.nulls(len(rows), pa.string())] * (self.width - len(columns))
        return columns, np.array(places, np.int64)

    def _records(self, text: str) -> Iterator[tuple[int, list[str]]]:
        """Each row with its first line. The last may run on past `text`, inside quotes."""
        if '"' not in text:
            text = text.rstrip("\n")
        lines = io.StringIO(text).readlines()
        reader = self._reader(itertools.chain(lines, self._further_lines()), strict=True)
        while (index := reader.line_num) < len(lines):
            line = self._line + index
            try:
                row = next(reader)
            except csv.Error as error:
                if "limit" in str(error):
                    raise self._too_long(line) from None
                if reader.line_num > index + 1 or "end of data" in str(error):
                    raise InputError("open-quote", place=self._place(line)) from None
                row = next(self._reader(iter([lines[index]])))  # Such as "Big" Joe.
            if reader.line_num > index + 1 and self._swallows_rows(row, reader.line_num - index):
                raise InputError("open-quote", place=self._place(line))
            if row:
                yield line, row

    def _further_lines(self) -> Iterator[str]:
        first, length = self._lines.count, 0
        for text in iter(self._lines.read, ""):
            if (length := length + len(text)) > RUN_CHARACTERS + 2 * MAX_FIELD_CHARACTERS:
                raise InputError(
                    "too-long.row", place=self._place(first), lines=self._lines.count - first
                )
            yield text

    def _swallows_rows(self, row: list[str], lines: int) -> bool:
        """Whether two stray quotes, such as ditto marks, have made one field of several rows."""
        pieces = self.delimiter.join(row).split("\n")
        whole = (piece.count(self.delimiter) == self.width - 1 for piece in pieces)
        return (lines > 2 or self.width > 3) and self.width > 1 and all(whole)

    def _fitted(self, row: list[str], line: int) -> list[str]:
        if extra := [cell for cell in row[self.width :] if cell.strip()]:
            raise InputError("under-no-heading.field", cell=extra[0], place=self._place(line))
        if len(row) < self._needed and not self._short_row and "".join(row).strip():
            found, needed = len(row), self._needed
            if self._lines.ends_abruptly and line == self._lines.count:
                raise InputError(
                    "damaged-file.cut", file=self._lines.name, row=line, found=found, needed=needed
                )
            finding = Finding("short-rows", place=self._place(line), found=found, needed=needed)
            self._short_row = line, finding
        return row[: self.width]

    def _too_long(self, line: int) -> InputError:
        return InputError("too-long.field", place=self._place(line), most=MAX_FIELD_CHARACTERS)


def _has_row_names(head: list[list[str]], text: str, delimiter: str) -> bool:
    """R's write.table starts each row with its name, and gives that column no heading."""
    rows = list(filter(None, head[1:]))
    fits = (
        len(rows) > 2
        and all(len(row) == len(head[0]) + 1 for row in rows)
        and 2 * sum(bool(row[-1]) for row in rows) > len(rows)
        and len({row[0] for row in rows}) == len(rows)
    )
    if not fits or _starts_as_r_does(text):
        return fits
    # Without R's quotes, the first line may be a title, and the extra field half a number.
    has_title = sum(map(is_number, rows[0][1:])) < min(sum(map(is_number, r[1:])) for r in rows[1:])
    if delimiter == ",":
        return not has_title and re.match(r'".*\n"', text) is not None
    return not has_title and len(head[0]) > 1


def _starts_as_r_does(text: str) -> bool:
    """With a quoted heading, and below it a row's number in quotes."""
    return re.match(r'".*\n"\d+"', text) is not None


def _find_delimiter(text: str) -> str:
    """The one that cuts the lines most evenly, and into the cleanest cells."""
    lines = list(itertools.islice(filter(str.strip, io.StringIO(text[: 1 << 20])), 100))
    merits = {mark: _merit(lines, mark) for mark in _DELIMITERS if mark in text}
    if any(merits.values()):
        return max(merits, key=merits.__getitem__)
    return " " if _merit(lines, " ") > 2.9 else ","


def _merit(lines: list[str], delimiter: str) -> float:
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    cells = [cell for row in rows for cell in row[:20]]
    unclean = sum(
        not is_number(cell.strip()) for cell in cells if re.search(r'[\t;,|]|^[^"]*"$', cell)
    )
    even = max(widths.values()) / len(rows)
    return widths.total() / len(rows) + even + 1 - unclean / len(cells)
