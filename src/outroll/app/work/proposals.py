"""Fills in what the user has not said yet. Each proposal stands on the form, for her to change."""

from dataclasses import replace
from typing import Any

from outroll.app.runs.settings import Settings
from outroll.app.work.likely_label import likely_label, usual_yes
from outroll.app.work.preview import Column, Preview
from outroll.engines.rows.reader import read_whole
from outroll.engines.rows.request import Request
from outroll.messages.errors import InputError
from outroll.model.call_list.scored_columns import UPLIFT
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.rules import BLANK, REST
from outroll.tables.labels.treatment import Treatment
from outroll.tables.names import looks_like_id, matching
from outroll.tables.scores.exports import (
    BY_ELIMINATION,
    is_predicted_label,
    named_like_probabilities,
)
from outroll.tables.table import Table


def proposed(settings: Settings, table: Table, preview: Preview) -> Settings:
    columns = preview.columns
    if settings.label not in columns:
        label = likely_label(preview)
        settings = replace(settings, label=label, positive=None, negative=None, drop_missing=None)
    if settings.label is not None:
        settings = _with_classes(settings, columns[settings.label], preview)
    settings = with_arms(settings, preview)
    scores = [name for name in settings.scores or () if name in columns and name != settings.label]
    has_scores = settings.has_scores
    if settings.scores is None and has_scores is not False:
        likely = _likely_scores(settings, table, preview) or [
            column.name
            for column in _like_the_label(settings, preview)
            if is_predicted_label(column.name)
        ]
        # Each class may have a column of its own.
        scores, has_scores = likely * bool(settings.positive), has_scores or bool(likely)
    order = [_order(one, settings.positive or "") for one in _like_the_label(settings, preview)]
    # What she said of a column that is not there now stays stored, for when it is back.
    present: dict[str, Any] = {
        name: [column for column in getattr(settings, name) if column in columns]
        for name in ("ignore", "keep", "category")
    }
    return replace(
        settings,
        **present,
        has_scores=bool(has_scores),
        scores=scores,
        order=[*filter(None, order)],
        reference=settings.reference if settings.reference in scores and scores[1:] else "",
    )


def _like_the_label(settings: Settings, preview: Preview) -> list[Column]:
    """The other columns that hold just its two answers, as another tool's predicted classes do."""
    if settings.label is None or len(answers := preview.columns[settings.label].answers) != 2:
        return []
    keys = set(map(category_key, answers))
    others = (column for column in preview.columns.values() if column.name != settings.label)
    return [column for column in others if set(map(category_key, column.answers)) == keys]


def _order(column: Column, positive: str) -> str | None:
    """As `order` takes it, with yes last. Words need none, and nor do 0 for no and 1 for yes."""
    no, yes = sorted(column.answers, key=lambda name: category_key(name) == category_key(positive))
    if not positive or column.kind == "text" or (no, yes) == ("0", "1"):
        return None
    words = ('"' + name.replace('"', '""') + '"' if "," in name else name for name in (no, yes))
    return f"{column.name}={','.join(words)}"


def _with_classes(settings: Settings, label: Column, preview: Preview) -> Settings:
    has_blanks = label.distinct <= 2 and sum(label.answers.values()) < preview.rows
    if settings.positive is None:
        settings = replace(settings, positive=usual_yes(label) or "")
    if settings.negative is None:
        is_blank = label.distinct == 1 and has_blanks and bool(settings.positive)
        settings = replace(settings, negative=REST if label.distinct > 2 else BLANK * is_blank)
    if settings.drop_missing is None:
        drops = (has_blanks or label.gaps > 0) and settings.negative != BLANK
        settings = replace(settings, drop_missing=drops)
    return settings


def with_arms(settings: Settings, preview: Preview) -> Settings:
    column = preview.columns.get(settings.treatment)
    if column is None or column.name == settings.label:
        return replace(settings, treatment="", treated=None)
    if settings.treated is not None:
        return settings
    try:
        treated = Treatment.settle(column.name, list(column.answers), None).treated
    except InputError:  # Which of "A" and "B" was contacted is never guessed.
        treated = None
    return replace(settings, treated=treated or "")


def _likely_scores(settings: Settings, table: Table, preview: Preview) -> list[str]:
    """What `evaluate` would take by itself, or else all columns that are named like scores."""
    if (label := settings.label) is None:
        return []
    if settings.treatment and (uplift := matching(UPLIFT, table.columns)):
        return uplift[:1]
    # Whether there are scores does not hang on which answer is yes.
    positive = settings.positive or next(iter(preview.columns[label].answers), None)
    request = Request(label, None, positive, True, {}, negative=settings.negative or None)
    try:
        _, reader, findings = read_whole(request, table)
    except InputError:
        return named_like_probabilities(table, label)
    # The one number among a table's words is more likely something to learn from.
    others = [c for c in table.columns if c not in (label, *reader.scores) and not looks_like_id(c)]
    if others and any(finding.key == BY_ELIMINATION for finding in findings):
        return named_like_probabilities(table, label)
    return list(reader.scores)
