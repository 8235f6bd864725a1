"""Numbers as people write them: 0,397 and 39.7 % and (€1,234.50)."""

import math
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from outroll.tables.cells.arrow import (
    Column,
    encode,
    from_numpy,
    from_texts,
    matches,
    only,
    to_numpy,
)
from outroll.tables.cells.categories import MISSING_WORDS
from outroll.tables.cells.spelling.interpretation import Interpretation, first_row, weigh

READS_BOTH_WAYS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"

# Written so that Python and Arrow understand it alike.
_SPACES = " \u00a0\u202f\u2009"
_GAP = f"[{_SPACES}]*"
_CURRENCY = (
    "(?:US|[ACR])?[$]|[€£¥₹₩₽₺₪¢]|EUR|USD|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|CZK|BRL"
    "|Fr[.]|kr[.]?|zł|Kč"
)
_DRESSED = (
    rf"^'?(\(?)([-+−–]?){_GAP}(?:{_CURRENCY})?{_GAP}([-−–(]?)"
    rf"([.,]?[0-9](?:[0-9.,'’{_SPACES}]*[0-9])?[.,]?)(?:[eE]([-+]?[0-9]{{1,4}}))?"
    rf"(-?){_GAP}(?:(%)|{_CURRENCY})?(\)?)$"
)
_INFINITE = r"(?i)^[-+]?(inf|infinity|∞)$"
_ZERO = f"^(?:(?:{_CURRENCY}){_GAP}-|-{_GAP}(?:{_CURRENCY}))$"
_accountants_zero = re.compile(_ZERO).match
_dressed, _infinite = re.compile(_DRESSED).match, re.compile(_INFINITE).match


def _digits(mark: str, group: str) -> re.Pattern[str]:
    gap = f"[{group}'’{_SPACES}]"
    indian = r"|[1-9]\d?(,\d\d)+,\d{3}" if group == "," else ""
    return re.compile(rf"(\d*|[1-9]\d{{0,2}}({gap}\d{{3}})+{indian})([{mark}]\d*)?")


_CONVENTIONS = [
    (_digits(mark, group).fullmatch, str.maketrans(mark, ".", f"{group}'’{_SPACES}"))
    for mark, group in (".,", ",.")
]


def read_number(text: str) -> tuple[float, float]:
    """The value with a decimal point and with a decimal comma; NaN where it has none."""
    found = _dressed(text)
    if found is None and _accountants_zero(text):
        return 0.0, 0.0
    if found is None:
        value = (-math.inf if text[0] == "-" else math.inf) if _infinite(text) else math.nan
        return value, value
    opening, sign, inner_sign, digits, exponent, last_sign, percent, closing = found.groups()
    signs = opening + sign + inner_sign + last_sign
    if len(signs) > 1 or (signs == "(") != bool(closing):
        return math.nan, math.nan
    # A percentage moves the exponent: dividing by 100 would round a second time.
    power = int(exponent or 0) - (2 if percent else 0)
    minus = "" if signs in ("", "+") else "-"
    point, comma = (
        float(f"{minus}{digits.translate(bare)}e{power}")
        if fits(digits) and not (exponent and group in digits)
        else math.nan
        for (fits, bare), group in zip(_CONVENTIONS, ",.", strict=True)
    )
    return point, comma


def is_number(text: str) -> bool:
    return not all(map(math.isnan, read_number(text)))


def read_numbers(texts: Column) -> Interpretation:
    if (reading := _plain_numbers(texts)) is not None:
        return reading
    if (reading := _plain_numbers(texts[:100], cleaning=True)) is not None:
        reading = _plain_numbers(texts, cleaning=True)
    if reading is not None:
        return reading
    codes, distinct = encode(texts)
    distinct = without_missing(distinct)
    candidates = matches(distinct, _DRESSED) | matches(distinct, f"{_ZERO}|{_INFINITE}")
    values = np.full((len(distinct) + 1, 2), np.nan)
    if candidates.any():
        spellings = distinct.filter(from_numpy(candidates)).to_pylist()
        values[:-1][candidates] = list(map(read_number, spellings))
    filled = np.append(to_numpy(distinct.is_valid()), False)
    reading = weigh(values[codes, 0], values[codes, 1], filled[codes])
    percent = np.append(candidates & _holds(distinct, "%"), False)
    if not percent.any():
        return reading
    bare = ~percent[codes] & (np.abs(reading.values) > 1)
    return replace(reading, bare_percentage=first_row(bare))


def without_missing(texts: Column) -> Column:
    """Trimmed, with null for NA and the like."""
    texts = pc.utf8_trim_whitespace(texts)
    words = from_texts(sorted(MISSING_WORDS)).cast(texts.type)
    missing = to_numpy(pc.is_in(pc.ascii_lower(texts), words, skip_nulls=True))
    missing |= to_numpy(pc.binary_length(texts)) == 0
    return only(texts, ~missing) if missing.any() else texts


def _plain_numbers(texts: Column, cleaning: bool = False) -> Interpretation | None:
    """The usual column, of bare numbers with one kind of mark, at Arrow's speed."""
    if cleaning:
        texts = without_missing(texts)
    convention, found = 0, _decimals(texts)
    if found is None and cleaning and not _holds(texts, ".").any():
        convention, found = 1, _decimals(pc.replace_substring(texts, ",", "."))
    if found is None:
        return None
    numbers, has_mark, doubtful = found
    proving = has_mark & ~doubtful
    proofs = {convention: int(proving.argmax())} if proving.any() else {}
    if not doubtful.any():
        return Interpretation(numbers, proofs=proofs)
    rows, thousands = np.flatnonzero(doubtful), numbers.copy()
    thousands[rows] = np.round(numbers[rows] * 1000)
    first, second = (thousands, numbers) if convention else (numbers, thousands)
    return Interpretation(first, second, int(rows[0]), proofs)


def _decimals(texts: Column) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """The numbers, which of them have a point, and which could be thousands."""
    # A cast that fails is slow to do so.
    if _floats(texts[:100]) is None or (values := _floats(texts)) is None:
        return None
    marks, lengths = to_numpy(pc.find_substring(texts, "."), -1), to_numpy(pc.binary_length(texts))
    doubtful = (marks > 0) & (lengths - marks == 4)
    if doubtful.any():
        doubtful[doubtful] = matches(texts.filter(from_numpy(doubtful)), READS_BOTH_WAYS)
    return to_numpy(values, np.nan), marks >= 0, doubtful


def _holds(texts: Column, mark: str) -> np.ndarray:
    return to_numpy(pc.find_substring(texts, mark), -1) >= 0


def _floats(texts: Column) -> Column | None:
    try:
        return texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
