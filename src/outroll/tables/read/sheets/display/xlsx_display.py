"""What an .xlsx sheet shows, from its XML. Quick searches spare a plain sheet any closer look."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from xml.etree import ElementTree

from outroll.tables.read.sheets.display.code_formats import as_shown, is_for_codes
from outroll.tables.read.sheets.display.sheet_display import (
    LEAST_HEIGHT,
    LEAST_WIDTH,
    SUMMING_UP,
    Area,
    Display,
)
from outroll.tables.read.sheets.sheet_xml import (
    Places,
    column_number,
    has,
    members_by_sheet,
    xlsx_pieces,
)
from outroll.tables.read.sheets.usual_cells import UsualCells

_ATTRIBUTE = re.compile(rb"""([\w:]+)=["']([^"']*)""")
_HIDDEN_ROW = re.compile(rb"<row\s([^>]*?\b(?:hidden=.[1t]|ht=.0)[^>]*)")
_HINT_OF_HIDING = "hidden=.[1t]|ht=.0"
_HINT_OF_LAYOUT = f"{_HINT_OF_HIDING}|cols>|mergeCell"
_COLUMN = re.compile(rb"<col\s([^>]*)")
_MERGED = re.compile(rb"<mergeCell\s[^>]*?ref=.([A-Z]+)(\d+):([A-Z]+)(\d+)")
_CELL = rb"<c(?=[^>]*?\sr=.([A-Z]+)(\d+))"
_FORMULA = re.compile(
    _CELL + rb"([^>]*+)>\s*<f\b[^>]*?(?:/>|>([^<]*)</f>)\s*(<v\b[^>]*>|<is>)?([^<]*)"
)
_SUM_OR_NO_VALUE = re.compile(
    rb"<f\b[^>]*+(?:>=?\+?(?i:%s)\(|(?:(?<=/)>|>[^<]*+</f>)(?!<v>[^<]))" % SUMMING_UP.encode()
)
_STYLED_NUMBER = (
    _CELL + rb"(?=[^>]*?\ss=.(%s)\D)(?![^>]*?\st=.[^n])[^>]*+>\s*"
    rb"(?:<f\b[^>]*+>(?:[^<]*</f>)?\s*)?<v>(\d+(?:\.0*)?(?:\.\d+[eE]\+?\d\d?)?)<"
)
_HAS_TEXT = re.compile(rb"\st=.(?:str|inlineStr)")


def xlsx_display(archive: zipfile.ZipFile, sheet: str, usual: UsualCells | None) -> Display:
    display, formats, places = Display(), _code_formats(archive), Places()
    styles = b"|".join(formats)
    with_style, styled = rf"s=.(?:{styles.decode()})\D", re.compile(_STYLED_NUMBER % styles)
    # A program that cannot calculate asks Excel to, and may store 0 for each formula meanwhile.
    may_have_zeros = re.search(rb"fullCalcOnLoad=.[1t]", archive.read("xl/workbook.xml"))
    zeros: dict[int, list[int]] = defaultdict(list)
    calculated: set[int] = set()
    pieces: Iterable[bytes] = xlsx_pieces(archive, members_by_sheet(archive)[sheet])
    # Those show as they are, unless they may be a code, a total, or a stand-in for a value.
    if usual and not (formats or usual.have_ranges or (usual.have_formulas and may_have_zeros)):
        pieces = usual.others
    for piece in pieces:
        has_formulas = has(piece, "<f") and (may_have_zeros or _SUM_OR_NO_VALUE.search(piece))
        has_codes = formats and has(piece, with_style)
        piece = places.added(piece, to_cells=bool(has_formulas or has_codes))
        if has(piece, _HINT_OF_LAYOUT):
            _add_layout(display, piece)
        for letters, row, tag, formula, opening, value in (
            _FORMULA.findall(piece) if has_formulas else ()
        ):
            column = column_number(letters)
            if b":" in formula:
                display.add_formula(formula.decode(errors="replace"), int(row), column)
            if not value.strip() and not (opening and _HAS_TEXT.search(tag)):
                display.uncalculated[column].append(int(row))
            elif may_have_zeros and value == b"0":
                zeros[column].append(int(row))
            else:
                calculated.add(column)
        for letters, row, style, value in styled.findall(piece) if has_codes else ():
            if code := as_shown(float(value), formats[style]):
                display.codes[column_number(letters)][int(row)] = code
    for column in zeros.keys() - calculated:
        display.uncalculated[column] += zeros[column]
    return display


def _add_layout(display: Display, piece: bytes) -> None:
    may_hide = has(piece, _HINT_OF_HIDING)
    for row in map(_attributes, _HIDDEN_ROW.findall(piece) if may_hide else ()):
        if _is_hidden(row, b"ht", LEAST_HEIGHT):
            display.hidden_rows.append(range(int(row[b"r"]), int(row[b"r"]) + 1))
    for column in map(_attributes, _COLUMN.findall(piece) if b"cols>" in piece else ()):
        if _is_hidden(column, b"width", LEAST_WIDTH):
            display.hidden_columns.append(range(int(column[b"min"]), int(column[b"max"]) + 1))
    for left, top, right, bottom in _MERGED.findall(piece) if b"mergeCell" in piece else ():
        display.merged.append(
            Area(int(top), column_number(left), int(bottom), column_number(right))
        )


def _attributes(tag: bytes) -> dict[bytes, bytes]:
    return dict(_ATTRIBUTE.findall(tag))


def _is_hidden(attributes: dict[bytes, bytes], size: bytes, least: float) -> bool:
    is_marked = attributes.get(b"hidden") in (b"1", b"true")
    return is_marked or float(attributes.get(size, least)) < least


def _code_formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """By the number of the cell style. None of the built-in formats is for codes."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = {
        each.get("numFmtId"): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (formats.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % style: code for style, code in enumerate(used) if is_for_codes(code)}
