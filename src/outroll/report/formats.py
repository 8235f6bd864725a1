"""Numbers as the terminal and the page spell them."""

from outroll.inference.estimate import Estimate, digits_apart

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
