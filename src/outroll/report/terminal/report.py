"""An evaluation as terminal text: one screen, or in full."""

from collections.abc import Iterator
from itertools import chain

from rich.console import RenderableType
from rich.text import Text

from outroll.evaluation.assessment import Assessment, Kind
from outroll.messages.message import Message
from outroll.report.content.answers import answers
from outroll.report.content.next_step import next_step
from outroll.report.content.report import Report
from outroll.report.content.sections import sections
from outroll.report.content.tables.table import Table
from outroll.report.content.wording import Answer, best_model_verdict
from outroll.report.paper.contents import publication
from outroll.report.terminal import brief, opening
from outroll.report.terminal.screen import LINES, fitted, plain_text
from outroll.report.terminal.shapes import grid, laid_out, line, section

_LONGEST_WORD = len("Kolmogorov-Smirnov")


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
    said = list[Answer | None](answers(evaluation).values())
    said += [best_model_verdict(evaluation)] if evaluation.training else []
    yield from opening.in_full(said, opening.sample(evaluation), evaluation.findings)
    report = Report(evaluation)
    for one in sections(report):
        tables = [describe(report) for describe in one.stand_ins]
        tables += [describe(report, evaluation.best) for describe in one.of_model]
        tables += [describe(report) for describe in one.of_all]
        yield from map(laid_out, chain(*tables))
    if evaluation._kind is Kind.SCORES:
        yield from _to_publish(evaluation)
    if evaluation.requirements:
        yield opening.requirements(evaluation.requirements)


def _to_publish(evaluation: Assessment) -> Iterator[RenderableType]:
    text = publication(evaluation)
    for one in text.tables:
        title, kinds = f"To publish. {one.caption}", "t".ljust(len(one.header), "n")
        yield laid_out(Table(title, one.header, one.rows, kinds, one.notes), _LONGEST_WORD)
    references = [(f"[{number}]", paper) for number, paper in enumerate(text.references, 1)]
    listed = [Text(), grid(Table("", ["", ""], references, "nt"))] if references else []
    yield section("To publish. Methods", line(text.methods), *listed)
