"""The back-test of rating grades, on the new rows whose outcome is in."""

import math
from dataclasses import replace

from outroll.engines.passes.grade_sums import GradeSums
from outroll.evaluation.basis import Basis
from outroll.evaluation.figures.grades import Grade, grades_of
from outroll.monitoring.reference.reference import Reference
from outroll.monitoring.widening import stretched
from outroll.stats.distributions import widened_p


def back_test(reference: Reference, basis: Basis, sums: GradeSums) -> tuple[Grade, ...]:
    """As in `evaluate`. But the reference tells what the scores are, and of any clusters."""

    def widened(p_value: float) -> float:
        tail = widened_p(2 * min(p_value, 1 - p_value), reference.effect) / 2
        return tail if p_value < 0.5 else 1 - tail

    def of_reference(grade: Grade) -> Grade:
        p_value = grade.p_value if reference.is_probability else None
        return replace(
            grade,
            mean_score=grade.mean_score and reference.turned(grade.mean_score),
            observed=stretched(grade.observed, math.sqrt(reference.effect)),
            p_value=p_value and widened(p_value),
        )

    return tuple(map(of_reference, grades_of(basis, sums)))
