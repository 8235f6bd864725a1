"""The terminal's sections at an operating point and against a reference."""

from collections.abc import Iterator

from rich.console import RenderableType

from outroll.evaluation.assessment import Assessment
from outroll.report.content import operating
from outroll.report.terminal.shapes import grid, line, section

_TABLES = (
    operating.against_reference,
    operating.at_bound,
    operating.at_thresholds,
    operating.to_settle,
)


def parts(evaluation: Assessment) -> Iterator[RenderableType]:
    names = {model.name: model.name for model in evaluation.models}
    for tables in _TABLES:
        for title, header, rows, align, note in tables(evaluation, names):
            yield section(title, grid(header, rows, align), line(note, "dim"))
