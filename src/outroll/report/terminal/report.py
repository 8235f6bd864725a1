"""An evaluation as terminal text: the verdicts first, then what they rest on."""

import io
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from outroll.report import wording as verdicts
from outroll.report.terminal import model as terminal_model
from outroll.report.terminal import several as terminal_several
from outroll.report.terminal.shapes import WIDTH, grid, line, section
from outroll.results.assessment import Evaluation
from outroll.text import quoted

_COLOURS = {"good": "green", "bad": "red", "undecided": "yellow"}


def show(evaluation: Evaluation, console: Console) -> None:
    for part in _parts(evaluation):
        console.print(part)


def as_text(evaluation: Evaluation) -> str:
    text = io.StringIO()
    show(evaluation, Console(file=text, width=WIDTH, color_system=None, force_jupyter=False))
    return "\n".join(row.rstrip() for row in text.getvalue().splitlines())


def _parts(evaluation: Evaluation) -> Iterator[RenderableType]:
    best = evaluation.best
    for verdict in (
        verdicts.dice_verdict(evaluation, best),
        verdicts.best_model_verdict(evaluation),
        verdicts.money_verdict(evaluation, best),
    ):
        if verdict is not None:
            yield line(verdict.headline, f"bold {_COLOURS[verdict.tone]}")
            yield Padding(line(verdict.detail), (0, 0, 0, 2), expand=False)
    yield Text()
    yield line(_sample(evaluation))
    if evaluation.findings:
        rows = [(finding.code, finding.message) for finding in evaluation.findings]
        yield section("Findings", grid(["", ""], rows, "ll"))
    yield from terminal_model.sections(evaluation)
    yield from terminal_several.sections(evaluation)
    if evaluation.training is not None:
        from outroll.report.terminal.training import training_sections

        yield from training_sections(evaluation.training)
    if evaluation.requirements:
        checks = [
            ("met" if check.met else "FAILED", check.condition, check.found)
            for check in evaluation.requirements
        ]
        yield section("Requirements", grid(["", "", ""], checks, "lll"))


def _sample(evaluation: Evaluation) -> str:
    origin, prevalence = evaluation.origin, evaluation.best._options.prevalence
    kind = "held-out rows" if evaluation.training else "cases" if "count" in origin else "rows"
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
