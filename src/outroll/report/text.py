"""Numbers and users' text as a terminal should show them."""

import unicodedata

from outroll.inference.estimate import Estimate, digits_apart

UNDEFINED = "–"


def plain(text: object) -> str:
    """The text with control and direction characters spelled out. Print it as `rich.text.Text`."""
    return "".join(
        char.encode("unicode_escape").decode() if _acts_on_terminal(char) else char
        for char in str(text)
    )


def _acts_on_terminal(char: str) -> bool:
    overrides_direction = "\u202a" <= char <= "\u202e" or "\u2066" <= char <= "\u2069"
    return overrides_direction or unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp")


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
