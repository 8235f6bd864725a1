"""Notices values such as -9999 that stand for a missing one, and would be learnt as amounts."""

import re
from collections.abc import Iterator

import numpy as np

from outroll.errors import Finding
from outroll.models.features import Floats
from outroll.text import quoted

# Runs of nines and their neighbours, and the ends of the integer types.
_CODE = re.compile(
    r"-?9+[6-9](\.9+)?|-?(7{3,}|8{3,})|-[1789]|-999\.25|-3276[78]|32767|65535"
    r"|-?214748364[78]|4294967295"
)
# Where the calendars of databases and spreadsheets begin and end.
_DAYS = re.compile(r"0001-01-01|1753-01-01|1899-12-3[01]|19[07]0-01-01|[2-9][09]99-.*")
_MOST_CODES = 4


def missing_code_findings(column: str, present: Floats, is_date: bool) -> Iterator[Finding]:
    """A code looks like one, and lies where none of the column's other values come near."""
    spell, pattern = (_day, _DAYS) if is_date else (_number, _CODE)
    suspects: list[float] = []
    rest = present
    for end in np.min, np.max:
        for _ in range(_MOST_CODES):
            if len(rest) and pattern.fullmatch(spell(value := float(end(rest)))):
                suspects.append(value)
                rest = rest[rest != value]
    if not suspects or not len(rest) or not np.ptp(rest):
        return
    low, high = float(rest.min()), float(rest.max())
    codes, count = [], 0
    for value in sorted(suspects):
        rows = int(np.count_nonzero(present == value))
        is_far = max(low - value, value - high) > high - low
        is_only_negative = value <= -99 and low >= 0
        if (is_far or is_only_negative) and (rows > 2 or abs(value) >= 999):
            codes.append(spell(value))
            count += rows
    if codes:
        yield Finding(
            "missing-code",
            f"{quoted(column)} is {' or '.join(codes)} in {count:,} of the training rows, and "
            f"otherwise lies between {spell(low)} and {spell(high)}. If that stands for a missing "
            f"value, say so with {' '.join(f'--missing {code}' for code in codes)}.",
        )


def _number(value: float) -> str:
    # Seven digits hide what 32-bit storage adds to -999.9.
    return f"{value:.15g}" if value.is_integer() else f"{value:.7g}"


def _day(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")
