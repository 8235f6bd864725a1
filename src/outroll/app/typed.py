"""Numbers as people type them. A browser's own number field may read 8,50 as 850."""

import math
import re

from outroll.messages.errors import InputError
from outroll.tables.cells.arrow import from_texts
from outroll.tables.cells.spelling.numbers import read_numbers


def typed_number(text: str, control: str) -> float | None:
    """With a point or a comma, as in a file. None if nothing is typed."""
    if not text.strip():
        return None
    reading = read_numbers(from_texts([text.strip()]))
    [number] = reading.values.tolist()
    if not math.isfinite(number):
        raise InputError("bad-amount", control_name=control, name=text)
    if reading.other_values is not None:
        small, large = sorted([number, float(reading.other_values[0])], key=abs)
        ways = {"large": large, "small_number": as_typed(small)}
        raise InputError("bad-amount.ambiguous", control_name=control, name=text, **ways)
    return float(number)


def typed_count(text: str, control: str) -> int | None:
    """A count has no fraction, so any mark in 2,588 parts the thousands."""
    if not text.strip():
        return None
    if not re.fullmatch(r"[0-9]{1,13}|[1-9][0-9]{0,2}([,.'’\s][0-9]{3}){1,4}", text.strip()):
        raise InputError("bad-amount.count", control_name=control, name=text)
    return int(re.sub("[^0-9]", "", text))


def as_typed(number: float) -> str:
    """What `typed_number` reads back. A fourth decimal keeps 1.234 from being a thousand."""
    text = f"{number:.15g}"
    return text + "0" * (text[-4:-3] == "." and "e" not in text and abs(number) >= 1)
