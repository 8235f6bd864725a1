"""The terminal's tables of calibration, deciles and grades."""

from collections.abc import Iterator

from rich.console import RenderableType

from outroll.evaluation.assessment import Assessment
from outroll.report.content import calibration
from outroll.report.terminal.shapes import grid, line, section


def parts(evaluation: Assessment) -> Iterator[RenderableType]:
    """Of the best model. Grades were asked for, so every model has its own."""
    tables = [*calibration.of_probabilities(evaluation.best), calibration.deciles(evaluation.best)]
    tables += [calibration.grades(model) for model in evaluation.models if model.grades]
    for title, header, rows, align, note in tables:
        yield section(title, grid(header, rows, align), line(note, "dim") if note else None)
