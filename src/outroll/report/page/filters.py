"""Numbers as the page's templates show them. assets/format.js does the same for those that move."""

from collections.abc import Callable
from typing import Any

from outroll.messages import numbers
from outroll.messages.text import quoted
from outroll.report.content.thresholds import threshold_label
from outroll.stats.intervals.estimate import Estimate


def with_minus(text: str) -> str:
    return text.replace("-", "−")


def decimal(value: float | None, digits: int = 3) -> str:
    return with_minus(numbers.number(value, digits))


def interval(figure: Estimate, style: str = "decimal") -> str:
    text = numbers.ends(figure) if style == "decimal" else numbers.span(figure, FILTERS[style])
    return with_minus(text) or numbers.UNDEFINED


def heading(title: str) -> str:
    return title if title == "p" else title[:1].upper() + title[1:]


FILTERS: dict[str, Callable[..., Any]] = {
    "amount": numbers.amount,
    "decimal": decimal,
    "exact": numbers.threshold_text,
    "heading": heading,
    "interval": interval,
    "its_threshold": threshold_label,
    "percent": numbers.percentage,
    "quoted": quoted,
    "rough_percent": numbers.rough_percentage,
    "span": numbers.span,
    "spelled": lambda value, style: FILTERS[style](value),
    "stated_percent": numbers.stated_percentage,
    "with_minus": with_minus,
}
