"""Whether a file that is about to be replaced is a text table.

The reader cannot say: it makes a table of nearly any text, which here would cost someone her notes.
"""

import codecs
import gzip
import re
import zlib
from collections import Counter
from pathlib import Path

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 20, 300
# Control characters in the first line, or the start of JSON, markup, PDF, RTF or a script.
_OTHER_FORMAT = re.compile(
    r'[^\r\n]*[\x00-\x08\x0e-\x1f]|\s*(\{\s*["\\]|\[\s*[\[{"]|<[!?]|(?i:<html|<svg)|%PDF|#!)'
)
_QUOTED = re.compile(r'"[^"]*("|\Z)')
# The other lines may be a title or a total.
_LEAST_SHARE_OF_ROWS = 0.8


def is_text_table(path: Path) -> bool:
    text = _sample(path)
    if _OTHER_FORMAT.match(text):
        return False
    lines = [line for line in re.split(r"[\r\n]+", _QUOTED.sub("_", text)) if line.strip()]
    del lines[_SAMPLE_LINES:]
    if not lines or (len(lines) == 1 and " " in lines[0]):
        return False
    if any(_are_rows(lines, delimiter) for delimiter in ",;\t|"):
        return True
    # One column looks like any list of words, so the name must speak for it too.
    is_column = len(lines) > 1 and all(len(line.split()) == 1 for line in lines[1:])
    return is_column and path.suffix.lower() in (".csv", ".tsv")


def _sample(path: Path) -> str:
    with path.open("rb") as file:
        try:
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            start = (gzip.GzipFile(fileobj=file) if is_packed else file).read(_SAMPLE_BYTES)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            return ""
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = start.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    # The sample's last line may be cut short.
    return text.rpartition("\n")[0] or text if len(start) == _SAMPLE_BYTES else text


def _are_rows(lines: list[str], delimiter: str) -> bool:
    rows = [cells for line in lines if _is_row(cells := line.split(delimiter))]
    if len(rows) < _LEAST_SHARE_OF_ROWS * len(lines):
        return False
    # Some rows may have gained a note.
    widths = Counter(map(len, rows))
    return 2 * max(widths.values()) >= len(rows)


def _is_row(cells: list[str]) -> bool:
    """In prose and in code, a space or the line's end follows every comma and semicolon."""
    filled = [cell for cell in cells if cell.strip()]
    return any(not cell.startswith(" ") for cell in filled[1:])
