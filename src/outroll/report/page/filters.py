"""Numbers as the page's templates show them. assets/format.js does the same for those that move."""

from collections.abc import Callable
from functools import partial
from typing import Any

from outroll.inference.estimate import Estimate
from outroll.report import formats
from outroll.report.formats import UNDEFINED, number
from outroll.report.thresholds import threshold_label
from outroll.text import quoted


def percent(share: float | None) -> str:
    """Only none shows as 0% and only all as 100%."""
    if share is None:
        return UNDEFINED
    if 0 < share < 0.001:
        return f"{share * 100:.2g}%" if share >= 1e-6 else "<0.0001%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"


def decimal(value: float | None, digits: int = 3) -> str:
    return number(value, digits).replace("-", "−")


def interval(figure: Estimate, style: str = "decimal") -> str:
    spell = FILTERS[style]
    return UNDEFINED if figure.low is None else f"{spell(figure.low)} to {spell(figure.high)}"


FILTERS: dict[str, Callable[..., Any]] = {
    "amount": formats.amount,
    "decimal": decimal,
    "exact": formats.threshold_text,
    "interval": interval,
    "methods": lambda figures: formats.methods(figures) or "none",
    "its_threshold": partial(threshold_label, about="≈"),
    "p_text": formats.p_text,
    "p_value": formats.p_number,
    "percent": percent,
    "quoted": quoted,
    "spelled": lambda value, style: FILTERS[style](value),
    "threshold": partial(formats.short_threshold, about="≈"),
}
