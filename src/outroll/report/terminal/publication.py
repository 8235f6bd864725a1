"""The terminal's sections for a paper."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from outroll.evaluation.assessment import Assessment
from outroll.report.paper.contents import publication
from outroll.report.terminal.shapes import grid, line, section

_LONGEST_WORD = len("Kolmogorov-Smirnov")


def parts(evaluation: Assessment) -> Iterator[RenderableType]:
    text = publication(evaluation)
    for table in text.tables:
        align = "l" + "r" * (len(table.header) - 1)
        yield section(
            f"To publish. {table.caption}",
            grid(table.header, table.rows, align, _LONGEST_WORD),
            line(table.notes, "dim"),
        )
    references = [(f"[{number}]", paper) for number, paper in enumerate(text.references, 1)]
    listed = [Text(), grid(["", ""], references, "rl")] if references else []
    yield section("To publish. Methods", line(text.methods), *listed)
