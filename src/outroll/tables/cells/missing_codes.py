"""Notices values such as -9999 that stand for a missing one, and would be learnt as amounts."""

import re
from typing import NamedTuple

import numpy as np

from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.tables.bands.cutting import Floats

# Runs of nines and their neighbours, and the ends of the integer types.
_CODE = re.compile(
    r"-?9+[6-9](\.9+)?|-?(7{3,}|8{3,})|-[1789]|-999\.25|-3276[78]|32767|65535"
    r"|-?214748364[78]|4294967295"
)
# Where the calendars of databases and spreadsheets begin and end.
_DAYS = re.compile(r"0001-01-01|1753-01-01|1899-12-3[01]|19[07]0-01-01|[2-9][09]99-.*")
_MOST_CODES = 4
# New rows may bring one of these although training had none.
_USUAL_NUMBERS = [sign * (10.0**digits - 1) for digits in range(2, 10) for sign in (1, -1)]
_USUAL_DAYS = np.array(["0001-01-01", "9999-12-31"], "M8[s]").astype(np.float64).tolist()
# They must then lie this many times the column's range beyond it.
_FAR_IF_UNSEEN = 10


class MissingCodes(NamedTuple):
    values: tuple[float, ...]
    findings: tuple[Finding, ...] = ()  # of those that training has

    def taken_from(self, raw: Floats) -> Floats:
        return np.where(np.isin(raw, self.values), np.nan, raw) if self.findings else raw


NO_CODES = MissingCodes(())


def missing_codes(column: str, raw: Floats, is_date: bool) -> MissingCodes:
    """A code looks like one, and lies where none of the column's other values come near."""
    spell, pattern = (_day, _DAYS) if is_date else (_number, _CODE)
    suspects: list[float] = []
    present = rest = raw[np.isfinite(raw)]
    for end in np.min, np.max:
        for _ in range(_MOST_CODES):
            if len(rest) and pattern.fullmatch(spell(value := float(end(rest)))):
                suspects.append(value)
                rest = rest[rest != value]
    if not len(rest) or rest.min() == rest.max():
        return NO_CODES
    low, high = float(rest.min()), float(rest.max())

    # Beside 19, 49 and 79.99, the 999 is a price too.
    are_prices = not is_date and (np.floor(rest[:1000]) % 10 == 9).mean() > 0.5

    def lies_apart(value: float, widths: float) -> bool:
        if are_prices and value > 0:
            return False
        is_only_negative = value <= -99 and low >= 0 and not is_date
        return is_only_negative or max(low - value, value - high) > widths * (high - low)

    rows = {value: int(np.count_nonzero(present == value)) for value in sorted(suspects)}
    seen = [v for v in rows if lies_apart(v, 1) and (rows[v] > 2 or abs(v) >= 999)]
    # A suspect that is no code is an ordinary value, and so part of the range.
    ordinary = [low, high, *(value for value in rows if value not in seen)]
    low, high = min(ordinary), max(ordinary)
    seen = [value for value in seen if not low <= value <= high]
    usual = _USUAL_DAYS if is_date else _USUAL_NUMBERS
    codes = tuple(sorted({*seen, *(v for v in usual if lies_apart(v, _FAR_IF_UNSEEN))}))
    if not seen:
        return MissingCodes(codes)
    finding = Finding(
        "missing-code",
        column=column,
        value=_either(*map(spell, seen)),
        rows=sum(rows[value] for value in seen),
        low_value=spell(low),
        high_value=spell(high),
    )
    return MissingCodes(codes, (finding,))


def _either(first: str, *rest: str) -> str | Message:
    return Message("either-code", first_value=first, second_value=_either(*rest)) if rest else first


def _number(value: float) -> str:
    # Seven digits hide what 32-bit storage adds to -999.9.
    return f"{value:.15g}" if value.is_integer() else f"{value:.7g}"


def _day(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")
