"""A retraining as terminal text."""

from pathlib import Path

from rich.console import RenderableType

from outroll.report.content import figures
from outroll.report.content import retraining as wording
from outroll.report.terminal import opening
from outroll.report.terminal.shapes import laid_out, paragraph, section
from outroll.training.retraining.verdict import Contest


def parts(
    contest: Contest, saved: Path | None, previous: Path | None, full: bool = False
) -> list[RenderableType]:
    shown = [
        opening.verdict(wording.answer(contest)),
        laid_out(wording.figures(contest)),
        paragraph(wording.sample(contest)),
    ]
    if warnings := figures.warnings(contest.findings):
        shown.append(section("Warnings", opening.findings(warnings)))
    if full and (notes := figures.notes(contest.findings)):
        shown.append(section("Notes", opening.findings(notes)))
    if contest.requirements:
        shown.append(opening.requirements(contest.requirements))
    if files := wording.files(contest, saved, previous):
        shown.append(paragraph(files))
    return shown
