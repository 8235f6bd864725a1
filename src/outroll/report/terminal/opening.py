"""What the short text and the full one both show: verdicts, sample, findings, requirements."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.padding import Padding

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.findings.requirements import Requirement
from outroll.evaluation.trained.summary import DesignKind
from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.messages.text import quoted
from outroll.report.content import sections, wording
from outroll.report.content.operating import reference_verdict
from outroll.report.content.wording import Answer, Tone
from outroll.report.terminal.shapes import grid, line

_COLOURS = {Tone.GOOD: "green", Tone.BAD: "red", Tone.UNDECIDED: "yellow"}


def answers(evaluation: Assessment) -> list[Answer]:
    best = evaluation.best
    every = (
        wording.dice_verdict(evaluation, best),
        wording.best_model_verdict(evaluation),
        reference_verdict(evaluation),
        wording.money_verdict(evaluation, best),
        wording.expected_value_verdict(best),
    )
    return [answer for answer in every if answer is not None]


def headline(answer: Answer) -> RenderableType:
    return line(answer.headline, f"bold {_COLOURS[answer.tone]}")


def verdict(answer: Answer) -> RenderableType:
    return Group(headline(answer), Padding(line(answer.detail), (0, 0, 0, 2), expand=False))


def sample(evaluation: Assessment) -> str:
    origin, prevalence = evaluation.origin, evaluation.best.basis.options.prevalence
    kind, say = sections.row_word(evaluation), evaluation.best.terms.say
    sentences = [
        f"{evaluation.rows:,} {kind}: {evaluation.positives:,} {quoted(evaluation.positive_label)} "
        f"({say('the positive class')}) and {evaluation.negatives:,} "
        f"{quoted(evaluation.negative_label)}."
    ]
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
    if prevalence is not None:
        sentences.append(
            say(
                "Counts are the sample's. Precision, money and the like are restated for "
                "{:g}% positives.",
                prevalence * 100,
            )
        )
    if evaluation.training is not None and evaluation.training.refitted:
        sentences.append(wording.REFITTED)
    return " ".join(sentences)


def findings(some: Iterable[Finding]) -> RenderableType:
    return grid(["", ""], [(finding.code, finding.message) for finding in some], "ll")


def requirements(some: Iterable[Requirement]) -> RenderableType:
    rows = [
        ("met" if one.met else "FAILED", one.condition, f"{quoted(one.model)}: {one.found}")
        for one in some
    ]
    return grid(["", "", ""], rows, "lll")
