"""Which rating grades fail their back-test."""

from collections.abc import Iterator, Sequence
from typing import Any

from outroll.evaluation.figures.grades import Grade
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import Finding, Severity
from outroll.messages.fields import few
from outroll.messages.numbers import percentage
from outroll.stats.distributions import holm

_MOST_NAMED = 6


def failing(grades: Sequence[Grade], confidence: float) -> list[Grade]:
    """Allowing for their number, since one sound grade in twenty fails a test of its own."""
    adjusted = holm([one.p_value for one in grades])
    pairs = zip(grades, adjusted, strict=True)
    return [one for one, p_value in pairs if p_value is not None and p_value < 1 - confidence]


def failed_grades(name: str, grades: Sequence[Grade], options: Options) -> Iterator[Finding]:
    def about(some: list[Grade]) -> dict[str, Any]:
        names = few([one.grade for one in some], _MOST_NAMED)
        return {"name": name, "failed": len(some), "grades": len(grades), "grade_names": names}

    if failed := failing(grades, options.confidence):
        worst = min(failed, key=lambda one: one.p_value or 0)
        yield Finding(
            "grade-fails",
            **about(failed),
            worst_name=worst.grade,
            said_number=percentage(worst.mean_score, 2),
            seen_number=percentage(worst.observed.value, 2),
            terms=options.terms,
        )
    elif doubtful := [one for one in grades if failing([one], options.confidence)]:
        yield Finding(
            "grade-fails.by-chance", severity=Severity.NOTE, **about(doubtful), terms=options.terms
        )
