"""A check as terminal text: one screen, or in full."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from outroll.messages.message import Message
from outroll.monitoring.verdicts import Verdicts
from outroll.report.content import check as wording
from outroll.report.content import figures
from outroll.report.content.advice import advice_answer
from outroll.report.content.outputs import FULL
from outroll.report.content.tables import check as tables
from outroll.report.terminal import opening
from outroll.report.terminal.screen import LINES, Block, fitted
from outroll.report.terminal.shapes import laid_out, line, paragraph, section


def parts(check: Verdicts, full: bool = False, step: Message | None = None) -> list[RenderableType]:
    """Either ends in the next `step`."""
    last = [] if step is None else [paragraph(f"Next: {step}")]
    if full:
        return [*_in_full(check), *last]
    return fitted([*_blocks(check), Block(last)], LINES)


def _blocks(check: Verdicts) -> Iterator[Block]:
    yield Block([opening.verdict(wording.population_answer(check))])
    if changes := wording.changes(check):
        yield Block([_some(changes, most) for most in (6, 3, 1)], rank=1)
    if answer := wording.performance_answer(check):
        yield Block([opening.verdict(answer)])
    yield Block([Group(opening.verdict(advice_answer(check)), Text())])
    yield Block([line(wording.sample(check))])
    if found := figures.warnings(check.findings):
        codes = list(dict.fromkeys(finding.code for finding in found))
        briefly = line(Message("in-full.warnings", code_words=codes, full=FULL))
        yield Block([section("Warnings", form) for form in (opening.findings(found), briefly)])
    if (forecast := tables.forecast(check)).rows:
        yield Block([laid_out(forecast)])
    if grades := next(tables.grades(check), None):
        briefly = line(Message("in-full.grades", grades=len(grades.rows), full=FULL))
        yield Block([laid_out(grades), briefly], rank=3)
    if periods := check.periods:
        yield Block([laid_out(tables.periods(periods, most)) for most in (24, 12, 6, 3)], rank=2)
    if check.requirements:
        yield Block([opening.requirements(check.requirements)])


def _in_full(check: Verdicts) -> Iterator[RenderableType]:
    answers = wording.population_answer, wording.performance_answer, advice_answer
    yield from opening.in_full(
        [one(check) for one in answers], wording.sample(check), check.findings
    )
    yield laid_out(tables.shifts(check))
    if check.performance and check.pending and check.expected:
        yield laid_out(tables.forecast(check, of_all=True))
    if (forecast := tables.forecast(check)).rows:
        yield laid_out(forecast)
    if check.performance:
        yield laid_out(tables.outcomes(check.performance))
    yield from map(laid_out, tables.grades(check))
    if check.periods:
        yield laid_out(tables.periods(check.periods, len(check.periods)))
        for period in check.periods:
            if changed := [f"{shift.summary}." for shift in period.population.changed]:
                yield section(f"What changed in {period.name}", *map(line, changed))
    if check.requirements:
        yield opening.requirements(check.requirements)


def _some(sentences: Sequence[str], most: int) -> RenderableType:
    shown: list[str | Message] = list(sentences)
    if len(shown) > most + 1:
        shown[most:] = [Message("in-full.changes", more=len(shown) - most, full=FULL)]
    return Padding(Group(*map(line, shown)), (0, 0, 0, 4), expand=False)
