"""Numbers as people read them. report/page/assets/format.js spells those that move on a page."""

from collections.abc import Callable
from typing import Protocol

UNDEFINED = "–"
# Sums of shares may miss 0 or 1 by so much.
_ROUNDING = 1e-12

Speller = Callable[[float], str]


class Interval(Protocol):
    """Its ends are None where a figure has no interval."""

    @property
    def low(self) -> float | None: ...

    @property
    def high(self) -> float | None: ...


def percentage(share: float | None, digits: int = 1) -> str:
    """Only none shows as 0% and only all as 100%."""
    if share is None:
        return UNDEFINED
    step = 1 / 10 ** (digits + 2)
    if 0 < share < step:
        return f"{share * 100:.2g}%" if share >= 1e-6 else "<0.0001%"
    if 1 - step / 2 <= share < 1 - _ROUNDING:
        return f">{1 - step:.{digits}%}"
    return f"{share:.{digits}%}"


def rough_percentage(share: float) -> str:
    """For the sentences on a shift: in whole percent, and in words near none and all."""
    if 1e-14 < share < 0.0095:
        return f"{share:.1%}" if share >= 0.0005 else "under 0.1%"
    return "over 99%" if 0.995 <= share < 1 - 1e-14 else f"{share:z.0%}"


def stated_percentage(share: float) -> str:
    """A share that was given and not measured, such as a confidence level: 95% or 99.5%."""
    short = f"{share * 100:g}%"
    return f"{share * 100:.15g}%" if short == "100%" else short


def number(value: float | None, digits: int = 4) -> str:
    """A figure that is not zero never shows as zero."""
    if value is None:
        return UNDEFINED
    if value and not 1e-6 <= abs(value) < 1e6:
        return f"{value:.1e}"
    while value and not round(value, digits):
        digits += 1
    return f"{value:.{digits}f}"


def amount(value: float) -> str:
    """A count, or a sum of weights."""
    if abs(value - round(value)) < 1e-9 * abs(value) or abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.3g}"


def money_text(amount: float | None, signed: bool = False) -> str:
    if amount is None:
        return UNDEFINED
    digits = f"{abs(amount):,.0f}" if abs(amount) >= 100 else f"{abs(amount):.3g}"
    return ("-" if amount < 0 else "+" if signed and amount > 0 else "") + digits


def p_number(p_value: float | None, digits: int = 3) -> str:
    least = 1 / 10**digits
    is_less = p_value is not None and p_value < least
    return f"<{least:.{digits}f}" if is_less else number(p_value, digits)


def p_text(p_value: float | None) -> str:
    if p_value is None:
        return "no p-value"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def threshold_text(threshold: float) -> str:
    """Every digit, so that typing it back flags the same rows."""
    return repr(float(threshold)).removesuffix(".0")


def short_threshold(threshold: float | None) -> str:
    """One that is rounded is marked so, since typing it back may flag other rows."""
    if threshold is None:
        return UNDEFINED
    exact = threshold_text(threshold)
    return exact if len(exact) <= 8 else "≈" + threshold_text(float(f"{threshold:.4g}"))


def span(interval: Interval, spell: Speller) -> str:
    """Its ends, as in "3% to 5%". It is empty where there are none."""
    low, high = interval.low, interval.high
    return "" if low is None or high is None else f"{spell(low)} to {spell(high)}"


def ends(interval: Interval, digits: int = 3) -> str:
    """The `span` of a plain figure."""
    digits = digits_apart(interval, digits, "f")
    return span(interval, lambda end: number(end, digits))


def digits_apart(interval: Interval, fewest: int, style: str) -> int:
    """Enough digits that a narrow interval does not print as certainty."""
    if interval.low == interval.high:
        return fewest
    for digits in range(fewest, 12):
        if f"{interval.low:.{digits}{style}}" != f"{interval.high:.{digits}{style}}":
            return digits
    return fewest
