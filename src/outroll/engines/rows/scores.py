"""Each model's scores, as the caller gave them: columns of the table, arrays or estimators."""

from collections.abc import Mapping

from outroll.engines.rows.estimators import EstimatorScores
from outroll.engines.rows.request import Request, score_names
from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.stats.tally.tally import Array
from outroll.tables.labels.rules import LabelRule
from outroll.tables.names import matching
from outroll.tables.scores.exports import choose_scores
from outroll.tables.scores.layout import Layout, ScoreColumn
from outroll.tables.scores.levels import Levels, array_scores
from outroll.tables.table import Table


def choose_models(
    request: Request,
    rule: LabelRule,
    head: Table | None,
    layout: Layout | None,
    titles: Mapping[str, str],
) -> tuple[dict[str, ScoreColumn | Array], list[Finding]]:
    """There is a `layout` if the label is a named column."""
    given, findings, ordered = request.scores, [], set()

    def levels_of(name: str, among: list[str]) -> Levels | None:
        own = [key for key in request.orders if matching(key, among) == [name]]
        if len(own) > 1:
            raise InputError("order-twice", name=name)
        ordered.update(own)
        return request.orders[own[0]] if own else None

    def named(names: list[str]) -> list[ScoreColumn]:
        if layout is None:
            raise InputError("needs-data.label")
        table = layout.table
        orders = {
            c: levels for c in map(table.find, names) if (levels := levels_of(c, table.columns))
        }
        markers = [c for c in map(table.find, names) if request.scales.covers(c, table.columns)]
        columns, more = choose_scores(
            layout, names, others=tuple(titles.values()), orders=orders, markers=markers
        )
        findings.extend(more)
        return columns

    scores: dict[str, ScoreColumn | Array] = {}
    if head is not None and (names := score_names(given)) is not None:
        if names or not request.saved:
            scores |= {column.name: column for column in named(names)}
    else:
        for name, values in (given := _by_name(given)).items():
            if head is not None and isinstance(values, str):
                scores[name] = named([values])[0]
            else:
                if isinstance(values, EstimatorScores):
                    values = values.scores(name, rule, titles.get("label"))
                levels = levels_of(name, list(given))
                called = Message("scores-of", name=name)
                scores[name], more = array_scores(values, name, called, levels)
                findings += more
    if twice := [name for name in request.saved if name in scores]:
        raise InputError("same-name.saved", name=twice[0])
    scores = {**request.saved, **scores}
    if unused := [name for name in request.orders if name not in ordered]:
        raise InputError("order-unused", name=unused[0], names=list(scores))
    return scores, findings


def _by_name(given: object) -> dict[str, object]:
    if given is None or (isinstance(given, Mapping) and not given):
        raise InputError("no-scores-given")
    if not isinstance(given, Mapping):
        name = getattr(given, "name", None)
        return {name if isinstance(name, str) and name else "score": given}
    by_name = {str(name): values for name, values in given.items()}
    if len(by_name) < len(given):
        raise InputError("same-name.models")
    return by_name
