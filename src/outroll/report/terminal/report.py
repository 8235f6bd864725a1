"""An evaluation as terminal text: one screen, or in full."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from outroll.evaluation.assessment import Assessment
from outroll.messages.message import Message
from outroll.report.content import sections
from outroll.report.content.next_step import next_step
from outroll.report.terminal import (
    brief,
    calibration,
    model,
    opening,
    operating,
    publication,
    several,
    training,
)
from outroll.report.terminal.screen import LINES, fitted, plain_text
from outroll.report.terminal.shapes import line, section


def parts(
    evaluation: Assessment,
    full: bool = False,
    step: Message | str | None = None,
    lines: int = LINES,
) -> list[RenderableType]:
    """The short text ends in `step`, if the caller knows better what comes next."""
    if full:
        return list(_in_full(evaluation))
    return fitted(brief.blocks(evaluation, step or next_step(evaluation)), lines)


def as_text(evaluation: Assessment, full: bool = False) -> str:
    return plain_text(parts(evaluation, full))


def _in_full(evaluation: Assessment) -> Iterator[RenderableType]:
    yield from map(opening.verdict, opening.answers(evaluation))
    yield Text()
    yield line(opening.sample(evaluation))
    for title, some in ("Warnings", sections.warnings), ("Notes", sections.notes):
        if found := some(evaluation):
            yield section(title, opening.findings(found))
    yield from model.parts(evaluation)
    yield from calibration.parts(evaluation)
    yield from several.parts(evaluation)
    yield from operating.parts(evaluation)
    if evaluation.training is not None:
        yield from training.parts(evaluation.training)
    yield from publication.parts(evaluation)
    if evaluation.requirements:
        yield section("Requirements", opening.requirements(evaluation.requirements))
