"""What an .ods sheet shows, from its XML. Quick searches spare a plain sheet any closer look."""

import html
import re
import zipfile
from collections.abc import Iterator

from outroll.tables.read.sheets.display.sheet_display import SUMMING_UP, Area, Display
from outroll.tables.read.sheets.sheet_xml import ODS_ROW_OR_SHEET, ods_pieces, ods_sheet_name

_ATTRIBUTE = re.compile(rb"""([\w-]+)=(?:"([^"]*)"|'([^']*)')""")
_COLUMN = re.compile(rb"<table:table-column\s([^>]*)")
_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b")
# A style of less than about a point in height or width.
_NO_ROOM = re.compile(
    rb"<style:style\s([^>]*)>\s*<[^>]*(?:row-height|column-width)=."
    rb"(?:0(?:\.0*)?[a-z]|0\.0[0-3]\d*cm|0\.0[01]\d*in|0\.[0-3]\d*mm|0\.\d+pt)"
)
# Each cell holds the text that it shows. That of a code has a leading zero, or is parted.
_CODE = (
    rb"(?:[^<\d]*+(?<![.,])0[ /)-]*\d[\d ./()-]*|[^<\d]*+\d++(?:[-/]|\) ?)\d[\d ./()-]*)"
    rb"[^<\d]*</text:p>"
)
_NUMBER = rb"office:value=.\d+.(?: [^>]*)?>\s*<text:p>"
_SHOWS_A_CODE = re.compile(_NUMBER + _CODE)
_SHOWN = re.compile(rb">\s*<text:p>([^<]*)</text:p>")
_SUM_OR_NO_VALUE = re.compile(
    rb"""formula=(?:.(?:of:)?=\+?(?:%s)|"[^"]*+"(?![^>]*value-type))""" % SUMMING_UP.encode()
)


def ods_display(archive: zipfile.ZipFile, sheet: str) -> Display:
    display, tiny, row = Display(), set[bytes](), 1
    # Once a column has shown a code, its other numbers may be codes with no zero to pad.
    has_codes = any(map(_SHOWS_A_CODE.search, ods_pieces(archive)))
    coded: set[int] = set()
    is_wanted = False
    for piece in ods_pieces(archive):
        parts = ODS_ROW_OR_SHEET.split(piece)
        tiny.update(_attributes(tag)[b"name"] for tag in _NO_ROOM.findall(parts[0]))
        for tag, content in zip(parts[1::2], parts[2::2], strict=True):
            if not tag.startswith(b"<table:table-row"):
                if is_wanted := ods_sheet_name(tag) == sheet:
                    display.hidden_columns = list(_hidden_columns(content, tiny))
            elif is_wanted:
                rows = range(row, row + 1)
                if tiny or b"-repeated" in tag or b"visibility" in tag:
                    attributes = _attributes(tag)
                    rows = range(row, row + int(attributes.get(b"number-rows-repeated", 1)))
                    if _is_hidden(attributes, tiny):
                        display.hidden_rows.append(rows)
                if has_codes or b"-spanned=" in content or _SUM_OR_NO_VALUE.search(content):
                    _add_cells(display, content, rows, coded)
                row = rows.stop
    display.codes = {column: display.codes[column] for column in coded}
    return display


def _attributes(tag: bytes) -> dict[bytes, bytes]:
    return {name: double or single for name, double, single in _ATTRIBUTE.findall(tag)}


def _is_hidden(attributes: dict[bytes, bytes], tiny: set[bytes]) -> bool:
    is_marked = attributes.get(b"visibility") in (b"collapse", b"filter")
    return is_marked or attributes.get(b"style-name") in tiny


def _hidden_columns(content: bytes, tiny: set[bytes]) -> Iterator[range]:
    columns = range(1, 1)
    for attributes in map(_attributes, _COLUMN.findall(content)):
        columns = _following(columns, attributes)
        if _is_hidden(attributes, tiny):
            yield columns


def _following(columns: range, attributes: dict[bytes, bytes]) -> range:
    return range(columns.stop, columns.stop + int(attributes.get(b"number-columns-repeated", 1)))


def _add_cells(display: Display, content: bytes, rows: range, coded: set[int]) -> None:
    columns = range(1, 1)
    for cell in _CELL.split(content)[1:]:
        attributes = _attributes(cell.partition(b">")[0])
        columns = _following(columns, attributes)
        height = int(attributes.get(b"number-rows-spanned", 1))
        width = int(attributes.get(b"number-columns-spanned", 1))
        if height * width > 1:
            display.merged += [
                Area(row, columns[0], row + height - 1, columns[0] + width - 1) for row in rows
            ]
        if formula := attributes.get(b"formula"):
            for row in rows:
                display.add_formula(formula.decode(errors="replace"), row, columns[0])
            # One that gives "" has no type either, but an empty paragraph.
            if b"value-type" not in attributes and b"<text:p" not in cell:
                display.uncalculated[columns[0]] += rows
        if code := _digits_shown(cell, attributes):
            for column in columns:
                display.codes[column].update(dict.fromkeys(rows, code))
            if _SHOWS_A_CODE.search(cell):
                coded.update(columns)


def _digits_shown(cell: bytes, attributes: dict[bytes, bytes]) -> str | None:
    """A whole number's text, if that has the number's own digits and at most zeros before them."""
    value, shown = attributes.get(b"value", b""), _SHOWN.search(cell)
    if attributes.get(b"value-type") != b"float" or not value.isdigit() or not shown:
        return None
    text = html.unescape(shown[1].decode(errors="replace")).strip()
    return text if re.sub(r"\D", "", text).lstrip("0") == value.decode().lstrip("0") else None
