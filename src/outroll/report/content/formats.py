"""Numbers as the terminal and the page spell them."""

from collections.abc import Iterable

from outroll.messages.numbers import money_text
from outroll.stats.intervals.estimate import Estimate, digits_apart

UNDEFINED = "–"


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


def threshold_text(threshold: float) -> str:
    """Every digit, so that typing it back flags the same rows."""
    return repr(threshold).removesuffix(".0")


def ends(figure: Estimate, digits: int = 3) -> str:
    if figure.low is None:
        return ""
    digits = digits_apart(figure, digits, "f")
    return f"{number(figure.low, digits)} to {number(figure.high, digits)}"


def short_threshold(threshold: float | None, about: str = "~") -> str:
    if threshold is None:
        return UNDEFINED
    exact = threshold_text(threshold)
    return exact if len(exact) <= 8 else about + threshold_text(float(f"{threshold:.4g}"))


def p_number(p_value: float | None) -> str:
    return "<0.001" if p_value is not None and p_value < 0.001 else number(p_value, 3)


def p_text(p_value: float | None) -> str:
    if p_value is None:
        return "no p-value"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def money_ends(figure: Estimate, signed: bool = False) -> str:
    return f"{money_text(figure.low, signed)} to {money_text(figure.high, signed)}"


def methods(figures: Iterable[Estimate]) -> str:
    return "; ".join(dict.fromkeys(figure.method for figure in figures if figure.method))
