"""An evaluation as terminal text: the verdicts first, then what they rest on."""

import io
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from outroll.report import sections, wording
from outroll.report.terminal import model, several, training
from outroll.report.terminal.shapes import WIDTH, grid, line, section
from outroll.report.wording import Tone
from outroll.results.assessment import Assessment
from outroll.text import quoted

_COLOURS = {Tone.GOOD: "green", Tone.BAD: "red", Tone.UNDECIDED: "yellow"}


def show(evaluation: Assessment, console: Console) -> None:
    for part in _parts(evaluation):
        console.print(part)


def as_text(evaluation: Assessment) -> str:
    text = io.StringIO()
    show(evaluation, Console(file=text, width=WIDTH, color_system=None, force_jupyter=False))
    return "\n".join(row.rstrip() for row in text.getvalue().splitlines())


def _parts(evaluation: Assessment) -> Iterator[RenderableType]:
    best = evaluation.best
    for verdict in (
        wording.dice_verdict(evaluation, best),
        wording.best_model_verdict(evaluation),
        wording.money_verdict(evaluation, best),
    ):
        if verdict is not None:
            yield line(verdict.headline, f"bold {_COLOURS[verdict.tone]}")
            yield Padding(line(verdict.detail), (0, 0, 0, 2), expand=False)
    yield Text()
    yield line(_sample(evaluation))
    if evaluation.findings:
        rows = [(finding.code, finding.message) for finding in evaluation.findings]
        yield section("Findings", grid(["", ""], rows, "ll"))
    yield from model.parts(evaluation)
    yield from several.parts(evaluation)
    if evaluation.training is not None:
        yield from training.parts(evaluation.training)
    if evaluation.requirements:
        checks = [
            (
                "met" if check.met else "FAILED",
                check.condition,
                f"{quoted(check.model)}: {check.found}",
            )
            for check in evaluation.requirements
        ]
        yield section("Requirements", grid(["", "", ""], checks, "lll"))


def _sample(evaluation: Assessment) -> str:
    origin, prevalence = evaluation.origin, evaluation.best.basis.options.prevalence
    kind = sections.row_word(evaluation)
    sentences = [
        f"{evaluation.rows:,} {kind}: {evaluation.positives:,} {quoted(evaluation.positive_label)} "
        f"(the positive class) and {evaluation.negatives:,} {quoted(evaluation.negative_label)}."
    ]
    for role, opening in (("weight", "Weighted by"), ("cluster", "Clustered by")):
        if role in origin:
            sentences.append(f"{opening} {quoted(origin[role])}.")
    if prevalence is not None:
        sentences.append(
            f"Counts are the sample's. Precision, money and the like are restated for "
            f"{prevalence * 100:g}% positives."
        )
    return " ".join(sentences)
