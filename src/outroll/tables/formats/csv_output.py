"""CSV that a spreadsheet opens safely: text stays text, and numbers stay numbers."""

import codecs
import gzip
from collections.abc import Iterable
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from outroll.tables.values import arrow
from outroll.tables.values.conventions import DECIMAL_COMMAS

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
    for number, batch in enumerate(batches):
        if not number:
            # Cells such as 31.000 are kept as typed, so the file must keep their convention.
            commas = DECIMAL_COMMAS in (batch.schema.metadata or {})
            if commas:
                stream.write(codecs.BOM_UTF8)
                delimiter = delimiter.replace(",", ";")
            stream.write(
                _lines([arrow.from_texts([name]) for name in batch.column_names], delimiter)
            )
        for piece in batch.to_batches(max_chunksize=1 << 16):
            if piece.num_rows:
                stream.write(_lines(piece.columns, delimiter, commas))


def _lines(columns: list[pa.Array], delimiter: str, commas: bool = False) -> pa.Buffer:
    """Arrow's own writer quotes all text or none, and numbers kept as typed are text."""
    between, end = arrow.from_texts([delimiter, "\n"])
    nothing = pc.utf8_trim_whitespace(end)
    fields = [_fields(column, commas) for column in columns]
    fields[-1] = pc.binary_join_element_wise(fields[-1], end, nothing, null_handling="replace")
    lines = pc.binary_join_element_wise(*fields, between, null_handling="replace")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _fields(column: pa.Array, commas: bool) -> pa.Array:
    texts = arrow.in_one_piece(arrow.as_text(arrow.as_arrow(column))).cast(pa.string())
    if arrow.is_number(column.type):
        return pc.replace_substring(texts, ".", ",") if commas else texts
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
