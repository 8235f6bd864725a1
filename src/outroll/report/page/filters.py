"""Numbers as the page's templates show them. assets/format.js does the same for those that move."""

from collections.abc import Callable, Iterable
from typing import Any

from outroll.inference.estimate import Estimate
from outroll.report.formats import UNDEFINED, amount, number, threshold_text
from outroll.report.wording import money_text, p_text
from outroll.text import quoted

# The metrics that are not shown as percentages.
PLAIN_NUMBERS = ("mcc", "kappa", "lift", "lr_positive", "lr_negative")


def percent(share: float | None) -> str:
    """Only none shows as 0% and only all as 100%."""
    if share is None:
        return UNDEFINED
    if 0 < share < 0.001:
        return f"{share * 100:.2g}%" if share >= 1e-6 else "<0.0001%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"


def decimal(value: float | None, digits: int = 3) -> str:
    return number(value, digits).replace("-", "−")


def money(value: float | None, signed: bool = False) -> str:
    return money_text(value, signed).replace("-", "−")


def short_threshold(threshold: float | None) -> str:
    if threshold is None:
        return UNDEFINED
    exact = threshold_text(threshold)
    return exact if len(exact) <= 8 else f"≈{threshold:.4g}"


def interval(figure: Estimate, style: str = "decimal") -> str:
    spell = FILTERS[style]
    return UNDEFINED if figure.low is None else f"{spell(figure.low)} to {spell(figure.high)}"


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, 3)


def methods(figures: Iterable[Estimate]) -> str:
    return "; ".join(dict.fromkeys(figure.method for figure in figures if figure.method)) or "none"


FILTERS: dict[str, Callable[..., Any]] = {
    "amount": amount,
    "decimal": decimal,
    "exact": threshold_text,
    "interval": interval,
    "methods": methods,
    "money": money,
    "p_text": p_text,
    "p_value": p_value,
    "percent": percent,
    "quoted": quoted,
    "threshold": short_threshold,
}
