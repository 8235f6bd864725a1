"""Turns the scores whose heading names a unit, as in "PD (%)", into probabilities."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from outroll.engines.rows.request import Request
from outroll.engines.rows.scales import Scales
from outroll.messages.errors import Finding
from outroll.stats.tally.tally import Array
from outroll.tables.scores.cells import divided
from outroll.tables.scores.layout import Layout, ScoreColumn
from outroll.tables.scores.units import Evidence, Heading, Weighing, bare_scores


def as_probabilities(
    scores: Mapping[str, ScoreColumn | Array],
    scales: Scales,
    request: Request,
    layout: Layout | None,
    truth: Callable[[], Array],
) -> tuple[dict[str, ScoreColumn | Array], Scales, list[Finding]]:
    """`truth` gives the classes beside scores that are arrays."""
    converted, divisors, findings = dict(scores), {}, []
    is_weighted = "weight" in request.roles or "count" in request.roles
    for name, score in scores.items():
        title = score.name if isinstance(score, ScoreColumn) else name
        heading = Heading.with_unit(title, "grade" in request.roles)
        if heading is None or name in scales.markers:
            continue
        if (evidence := _evidence(score, layout, truth)) is None:
            continue
        divisor, more = heading.divisor(evidence, is_weighted)
        findings += more
        if divisor > 1:
            divisors[name] = divisor
            if isinstance(score, ScoreColumn):
                converted[name] = replace(score, divisor=divisor)
            else:
                converted[name] = divided(score, divisor)
    return converted, scales._replace(divisors=tuple(divisors.items())), findings


def _evidence(
    score: ScoreColumn | Array, layout: Layout | None, truth: Callable[[], Array]
) -> Evidence | None:
    if not isinstance(score, ScoreColumn):
        classes = truth()
        return Evidence.of(score, classes) if len(score) == len(classes) else None
    if layout is None or score != ScoreColumn(score.name):
        return None  # Words, vectors, confidences and saved models have their own scales.
    if layout.measured is None:  # The labels may be an array, or in another table.
        return Evidence.of(bare_scores(layout.table, score.name), layout.truth())
    evidence: Evidence = layout.of_all_rows(Weighing(score.name, layout.label, layout.rule))
    return evidence
