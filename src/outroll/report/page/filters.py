"""Numbers as the page's templates show them. assets/format.js does the same for those that move."""

from collections.abc import Callable
from typing import Any

from outroll.messages import numbers
from outroll.messages.numbers import UNDEFINED, number, percentage
from outroll.messages.text import quoted
from outroll.report.content import formats
from outroll.report.content.thresholds import threshold_label
from outroll.stats.intervals.estimate import Estimate


def decimal(value: float | None, digits: int = 3) -> str:
    return number(value, digits).replace("-", "−")


def interval(figure: Estimate, style: str = "decimal") -> str:
    spell = FILTERS[style]
    return UNDEFINED if figure.low is None else f"{spell(figure.low)} to {spell(figure.high)}"


FILTERS: dict[str, Callable[..., Any]] = {
    "amount": numbers.amount,
    "decimal": decimal,
    "exact": numbers.threshold_text,
    "interval": interval,
    "methods": lambda figures: formats.methods(figures) or "none",
    "its_threshold": threshold_label,
    "p_text": numbers.p_text,
    "p_value": numbers.p_number,
    "percent": percentage,
    "quoted": quoted,
    "spelled": lambda value, style: FILTERS[style](value),
    "threshold": numbers.short_threshold,
}
