"""Parts the cells of an .xlsx sheet into those of their column's usual kind, and the others.

fastexcel loads a column as one type, which is right only for the cells of that type. The others,
such as headings, are kept as a small sheet of their own. Whatever the patterns here do not know
is among the others, so they decide the speed and never a value.
"""

import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field

import fastexcel

from outroll.tables.read.sheets import sheet_xml as xml

# A sheet of fewer bytes is as quickly loaded in all ways.
_LEAST_BYTES = 1 << 18
_SAMPLE_BYTES, _SAMPLE_ROWS = 1 << 18, 50
# Where rows take fewer bytes than this, most of them are gaps.
_A_ROW = 20
_STYLE = re.compile(rb' s="(\d+)"')
_FORMULA, _FORMULA_WITHOUT_RANGE = (
    rf"(?:<f[^<>]*/>|<f[^<>]*>[^{stops}]*</f>)?" for stops in ("<", "<:")
)
_RANGE = re.compile(rb"<f[^<>]*>[^<:]*:")
_FAR_BELOW_ZERO = r"(?i)>\s*-(?:\d{11}|[\d.]+e\+?\d|inf)"
_EMPTY_CELL = r'<c r="[^<>]*/>'
# One that is plainly in view.
_NEXT_ROW = r'</row><row r="\d+"(?: (?:[^h<>\s][^<>\s]*"|hidden="(?:0|false)"|ht="[1-9][\d.]*"))*>'


@dataclass
class UsualCells:
    # By column, counted from 1: the type that fastexcel is to load it as.
    kinds: dict[int, str]
    # By type: the pattern of such a cell, after its place.
    patterns: dict[str, str]
    have_formulas: bool
    # Such as A2:A9, in a formula.
    have_ranges: bool
    # The sheet's XML without them, once it has been gone through.
    others: list[bytes] = field(default_factory=list)

    @property
    def other_bytes(self) -> int:
        return sum(map(len, self.others))

    def taken_from(self, piece: bytes) -> tuple[range, bytes]:
        """The rows of those in a piece of the sheet, and what is left of it."""
        rows = xml.filled_rows(piece)
        if not 0 < len(rows) * _A_ROW <= len(piece):
            return range(0), piece
        start, pattern = piece.find(b"<c "), self._pattern(len(str(rows[-1])))
        # The first run is often all, and takes half the time where its start is known.
        rest = xml.without(piece[start:], f"^{pattern}")
        return rows, piece[:start] + (xml.without(rest, pattern) if b"<c" in rest else rest)

    def types(self, width: int) -> dict[int, str]:
        """For all columns. One that has no usual cells is loaded in the way that costs least."""
        # fastexcel panics where it is to make a date of a number far below zero.
        is_safe = not any(xml.has(piece, _FAR_BELOW_ZERO) for piece in self.others)
        kinds = {
            n: "string" if k == "datetime" and not is_safe else k for n, k in self.kinds.items()
        }
        return dict.fromkeys(range(1, width + 1), "boolean") | kinds

    def _pattern(self, digits: int) -> str:
        """Of a whole run of them, as each match takes time."""
        cells = [_EMPTY_CELL, _NEXT_ROW]
        for kind, pattern in self.patterns.items():
            columns = (column for column, usual in self.kinds.items() if usual == kind)
            if letters := b"|".join(map(xml.column_letters, columns)).decode():
                cells.append(rf'<c r="(?:{letters})\d{{1,{digits}}}"{pattern}')
        return f"(?:{'|'.join(cells)})+"


def usual_cells(content: bytes, archive: zipfile.ZipFile, sheet: str) -> UsualCells | None:
    """As the sheet's first rows suggest them. None where there is nothing to gain."""
    member = xml.members_by_sheet(archive)[sheet]
    if member not in archive.namelist() or archive.getinfo(member).file_size < _LEAST_BYTES:
        return None
    start = next(xml.xlsx_pieces(archive, member, _SAMPLE_BYTES))
    start = b"".join(start.rsplit(b"</row>", _SAMPLE_ROWS)[1:])
    styles = sorted({b"0", *_STYLE.findall(start)})
    have_formulas, have_ranges = b"<f" in start, bool(_RANGE.search(start))
    formula = _FORMULA if have_ranges else _FORMULA_WITHOUT_RANGE * have_formulas
    patterns = _patterns(*_styles_by_kind(content, archive, sheet, styles), formula)
    any_kind = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())
    cells = re.finditer(rf'<c r="([A-Z]{{1,3}})\d+"(?:{any_kind})'.encode(), start)
    counts = Counter((cell[1], str(cell.lastgroup)) for cell in cells)
    # The commonest comes last, and stays.
    kinds = {xml.column_number(letters): kind for (letters, kind), _ in counts.most_common()[::-1]}
    return UsualCells(kinds, patterns, have_formulas, have_ranges) if kinds else None


def _patterns(of_numbers: str, of_dates: str, formula: str) -> dict[str, str]:
    number, style = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d\d?)?", r'(?: s="\d+")?'
    text = rf't="(?:s|str)">{formula}<v>[^<]+</v>|t="inlineStr"><is><t[^<>]*>[^<]+</t></is>'
    return {
        "float": rf'(?: s="(?:{of_numbers})")?(?: t="n")?>{formula}<v>{number}</v></c>',
        # An earlier date may be a time of day, or a length of time.
        "datetime": rf' s="(?:{of_dates})"(?: t="n")?>{formula}<v>[1-9]\d{{4}}(?:\.\d+)?</v></c>',
        "boolean": rf'{style} t="b">{formula}<v>[01]</v></c>',
        "string": rf"{style} (?:{text})</c>",
    }


def _styles_by_kind(
    content: bytes, archive: zipfile.ZipFile, sheet: str, styles: list[bytes]
) -> tuple[str, str]:
    """Those of numbers and those of dates, as fastexcel reads a sheet with one cell in each."""
    rows = (b'<row><c s="%s"><v>1</v></c></row>' % style for style in styles)
    edits = {member: [b"<sst></sst>"] for member in xml.shared_string_members(archive)}
    edits[xml.members_by_sheet(archive)[sheet]] = [b"<worksheet><sheetData>", *rows, xml.XLSX_END]
    book = fastexcel.read_excel(xml.edited(content, edits))
    truths = book.load_sheet(sheet, header_row=None, dtypes="boolean", eager=True).column(0)
    pairs = list(zip(styles, truths.to_pylist(), strict=True))
    of_numbers = b"|".join(style for style, is_number in pairs if is_number)
    of_dates = b"|".join(style for style, is_number in pairs if not is_number)
    return of_numbers.decode(), of_dates.decode()
