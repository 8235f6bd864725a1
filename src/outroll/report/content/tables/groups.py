"""The groups, the gaps between them, and whether the model goes by their column itself."""

from collections.abc import Iterator

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.model_result import ModelResult
from outroll.messages.message import Message
from outroll.messages.numbers import amount, ends, number
from outroll.messages.text import quoted
from outroll.report.content import figures
from outroll.report.content.report import Report
from outroll.report.content.tables.models import overview
from outroll.report.content.tables.table import Badge, Row, Table, methods, sentences
from outroll.report.content.thresholds import threshold_label
from outroll.report.content.wording import Tone, opening, subject
from outroll.stats.intervals.estimate import Side

_CLEAREST_GAP = "Where the widest gap is undecided and another is clear, that one is shown."


def every_group(report: Report) -> Iterator[Table]:
    evaluation, best = report.evaluation, report.evaluation.best
    title = (
        f"{opening(subject(evaluation, best))} by {quoted(evaluation.origin.get('by', 'group'))}"
    )
    members = {name: group.best for name, group in evaluation.groups.items()}
    ranking, cutting = overview(report, title, members, best)
    yield ranking
    yield cutting._replace(note=reliance(evaluation, best))


def gaps(report: Report, model: ModelResult) -> Iterator[Table]:
    found = figures.gaps(report.evaluation, model)
    if not found:
        return
    rows: list[Row] = [
        (
            *(title[0].upper() + title[1:], gap.a, gap.b),
            *(number(gap.difference.value, 3), ends(gap.difference)),
            Badge(gap.verdict, Tone.UNDECIDED) if gap.verdict is Side.UNDECIDED else "they differ",
        )
        for title, gap in found.items()
    ]
    which = _CLEAREST_GAP if len(report.evaluation.groups) > 2 else None
    yield Table(
        f"Widest gaps between groups at the model's own threshold, {threshold_label(model)}",
        ["", "higher", "lower", "gap", "interval", ""],
        rows,
        "tttnit",
        sentences(methods(gap.difference for gap in found.values()), which),
    )


def reliance(evaluation: Assessment, model: ModelResult, aside: str | None = None) -> str:
    """Empty for bare scores, which do not tell what they were made from.

    `aside` is said of the count, where there is one.
    """
    found = next((one for one in evaluation.reliance if one.model == model.name), None)
    if found is None:
        return ""
    column = quoted(found.column)
    if not found.learnt:
        return f"The model does not learn from {column}, but other columns may stand in for it."
    decisions = "held-out decisions" if evaluation.training else "decisions"
    return sentences(
        f"The model also learns from {column}: changing only that can turn "
        f"{amount(found.turned)} of {amount(found.rows)} {decisions}.",
        aside,
        Message("hint.ignore"),
    )
