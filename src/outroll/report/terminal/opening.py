"""What the short text and the full one both show: verdicts, sample, findings, requirements."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.findings.requirements import Requirement
from outroll.evaluation.trained.summary import DesignKind
from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.messages.numbers import stated_percentage
from outroll.messages.text import quoted
from outroll.report.content import figures, uplift, wording
from outroll.report.content.tables.table import Table
from outroll.report.content.wording import Answer, Tone
from outroll.report.terminal.shapes import grid, line, paragraph, section

_COLOURS = {Tone.GOOD: "green", Tone.BAD: "red", Tone.UNDECIDED: "yellow"}


def headline(answer: Answer) -> RenderableType:
    return line(answer.headline, f"bold {_COLOURS[answer.tone]}")


def verdict(answer: Answer) -> RenderableType:
    return Group(headline(answer), Padding(line(answer.detail), (0, 0, 0, 2), expand=False))


def sample(evaluation: Assessment) -> str:
    origin, prevalence = evaluation.origin, evaluation.best._basis.options.prevalence
    kind, terms = figures.row_word(evaluation), evaluation.best._terms
    sentences = [
        f"{evaluation.rows:,} {kind}: {evaluation.positives:,} {quoted(evaluation.positive_label)} "
        f"(the {terms.positive_class}) and {evaluation.negatives:,} "
        f"{quoted(evaluation.negative_label)}."
    ]
    if evaluation.best.effect is not None:
        sentences.append(uplift.arms(evaluation))
    design = evaluation.training.design if evaluation.training else None
    if evaluation.training is not None and design is not None:
        sentences.append(wording.hold_out(evaluation.training))
        if design.in_doubt and design.kind not in (DesignKind.RANDOM, DesignKind.FOLDS):
            sentences.append(str(Message("hint.keep")))
    for role, opening in (("weight", "Weighted by"), ("cluster", "Clustered by")):
        if role in origin and not (
            role == "cluster" and design and design.kind is not DesignKind.GIVEN
        ):
            sentences.append(f"{opening} {quoted(origin[role])}.")
    if isinstance(prevalence, float):
        sentences.append(
            f"Counts are the sample's. {terms.Precision}, money and the like are restated for "
            f"{stated_percentage(prevalence)} {terms.positives}."
        )
    if evaluation.training is not None and evaluation.training.refitted:
        sentences.append(wording.REFITTED)
    return " ".join(sentences)


def in_full(
    some: Iterable[Answer | None], about_rows: str, found: Sequence[Finding]
) -> Iterator[RenderableType]:
    yield from map(verdict, filter(None, some))
    yield paragraph(about_rows)
    for title, shown in ("Warnings", figures.warnings(found)), ("Notes", figures.notes(found)):
        if shown:
            yield section(title, findings(shown))


def findings(some: Iterable[Finding]) -> RenderableType:
    return grid(Table("", ["", ""], [(one.code, one.message) for one in some], "tt"))


def requirements(some: Iterable[Requirement]) -> RenderableType:
    rows = [
        ("met" if one.met else "FAILED", one.condition, f"{quoted(one.model)}: {one.found}")
        for one in some
    ]
    return section("Requirements", grid(Table("", ["", "", ""], rows, "ttt")))
