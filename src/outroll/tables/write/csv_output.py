"""CSV that a spreadsheet opens safely: text stays text, and numbers stay numbers."""

import codecs
import gzip
from collections.abc import Iterable
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from outroll.machine.threads import one_behind
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.conventions import BYTE_ORDER_MARK, DECIMAL_COMMAS, DELIMITER

_FORMULA = r"^[ \n]*[=+@-]|^[\t\r]"
# Signed numbers, in any spelling that is read, lengths of time and lone dashes are harmless.
_NUMBER = (
    r"^ *[-+] ?([$€£¥]? ?[.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)? ?[%$€£¥]?"
    r"|\d+:\d\d(:\d\d(\.\d+)?)?|(?i:inf(inity)?)|[$€£¥]|-*) *$"
)
# With one apostrophe in front, @x' would read back as @x in single quotes.
_ENDS_IN_APOSTROPHE = r"""^[^'"]*'[\pZ\pC]*$"""
_HARMLESS = bytes(set(range(256)) - set(b'=+@-",;\t\r\n'))


def write_delimited(
    stream: IO[bytes] | gzip.GzipFile, batches: Iterable[pa.Table], delimiter: str
) -> None:
    """Where `delimiter` is a comma, the input's own takes its place."""
    commas: bool | None = None

    def write(batch: pa.Table) -> None:
        nonlocal commas, delimiter
        if commas is None:
            # Cells such as 31.000 are kept as typed, so the file must keep their convention.
            style = batch.schema.metadata or {}
            if (commas := DECIMAL_COMMAS in style) or BYTE_ORDER_MARK in style:
                stream.write(codecs.BOM_UTF8)
            if delimiter == ",":
                delimiter = style.get(DELIMITER, b";" if commas else b",").decode()
            headings = [arrow.from_texts([name]) for name in batch.column_names]
            stream.write(_lines(headings, delimiter))
        for piece in batch.to_batches(max_chunksize=1 << 16):
            if piece.num_rows:
                stream.write(_lines(piece.columns, delimiter, bool(commas)))

    one_behind(write, batches)


def _lines(columns: list[pa.Array], delimiter: str, commas: bool = False) -> pa.Buffer:
    """Arrow's own writer quotes all text or none, and numbers kept as typed are text."""
    fields = [_fields(column, commas) for column in columns]
    if delimiter == "|":  # A field with any of the other delimiters is in quotes already.
        fields = [pc.replace_substring_regex(one, r'^[^"]*\|[^"]*$', r'"\0"') for one in fields]
    between, end = arrow.from_texts([delimiter, "\n"])
    nothing = pc.utf8_trim_whitespace(end)
    fields[-1] = pc.binary_join_element_wise(fields[-1], end, nothing, null_handling="replace")
    lines = pc.binary_join_element_wise(*fields, between, null_handling="replace")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _fields(column: pa.Array, commas: bool) -> pa.Array:
    texts = arrow.in_one_piece(arrow.as_text(arrow.as_arrow(column))).cast(pa.string())
    if arrow.is_number(column.type):
        return pc.replace_substring(texts, ".", ",") if commas else texts
    return _safe(texts)


def _safe(texts: pa.Array) -> pa.Array:
    present = set(bytes(texts.buffers()[2] or b"").translate(None, _HARMLESS))
    if not present:
        return texts
    formulas = arrow.matches(texts, _FORMULA)
    if formulas.any():
        formulas &= ~arrow.matches(texts, _NUMBER)
    if formulas.any():
        for rows in (formulas, formulas & arrow.matches(texts, _ENDS_IN_APOSTROPHE)):
            guarded = pc.binary_replace_slice(texts, 0, 0, "'")
            texts = pc.if_else(arrow.from_numpy(rows), guarded, texts)
    # Semicolons too: a spreadsheet that splits on them would start a new cell there.
    if present & set(b'",;\t\r\n'):
        special = arrow.from_numpy(arrow.matches(texts, r'[",;\t\r\n]'))
        inside = pc.replace_substring(texts, '"', '""')
        quote = arrow.from_texts(['"'])[0]
        texts = pc.if_else(special, pc.binary_join_element_wise(quote, quote, inside), texts)
    return texts
