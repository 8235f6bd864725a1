"""Which columns hold the scores, in files that other tools export and in plain ones."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from outroll.messages.errors import Finding, InputError
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.labels import says_nothing
from outroll.tables.names import looks_like_id, matching, name_key
from outroll.tables.scores import azure, stated
from outroll.tables.scores.confidence import as_confidence, named_partner
from outroll.tables.scores.layout import Layout, ScoreColumn, are_probabilities
from outroll.tables.scores.levels import Levels, stored_levels
from outroll.tables.scores.predictions import is_named_like_predictions
from outroll.tables.table import Table

BY_ELIMINATION = "score-column.by-elimination"

_PREDICTED_LABEL = re.compile(
    r"scored labels?|predict(ed|ion)?([ _.]?(label|class))?|prediction ?\(.*\)|\.pred_class|"
    r"(y_?)?pred|pred[ _.](label|class)|_into_"
)
_SCORE_NAME = re.compile(
    r"scor|prob|pred|confiden|propens|risk|likelihood|logit|wahrscheinlich|^p$|^[yp]_?hat$"
)

_PROBABILITY_NAME = re.compile(
    r"prob(a|s?$|[ _.])|confiden|propens|wahrscheinlich|^p[01]?$|(^|[ _.])pd\d*($|[ _.])|^\.pred_"
)


def choose_scores(
    layout: Layout,
    named: list[str],
    *,
    others: tuple[str, ...] = (),
    orders: Mapping[str, Levels] | None = None,
    markers: Collection[str] = (),
) -> tuple[list[ScoreColumn], list[Finding]]:
    """The named score columns, or else the one that the layout points to.

    `others` are columns with another part to play, such as weights, and so no candidates.
    `orders` go by the table's own names of columns, as do `markers`, which are no probabilities.
    """
    columns = list(dict.fromkeys(map(layout.table.find, named)))
    if layout.has_label and layout.label in columns:
        raise InputError("label-as-score", column=layout.label)
    is_predicted = is_predicted_label(layout.label)
    findings = [Finding("predicted-label", column=layout.label)] if is_predicted else []
    if not columns:
        taken = {*matching(layout.label, layout.table.columns), *others}
        column, why = _recognise(layout, [c for c in layout.table.columns if c not in taken])
        columns = [column]
        findings.append(why)
    scores = []
    for column in columns:
        score, about = _score_column(layout, column, (orders or {}).get(column), column in markers)
        scores.append(score)
        findings += about
    return scores, findings


def _recognise(layout: Layout, free: list[str]) -> tuple[str, Finding]:
    exported, opposite = _exported(layout, free)
    if len(exported) == 1:
        return next(iter(exported.items()))
    if opposite and not exported:
        raise _only_other_class(layout, *next(iter(opposite.items())))
    if exported:
        raise _unclear(layout, list(exported))
    column, why = _plain(layout, free)
    said = stated.class_by_level(layout, column)
    if said and said.name != layout.classes.positive:
        raise _only_other_class(layout, column, said)
    return column, why


def _exported(
    layout: Layout, free: list[str]
) -> tuple[dict[str, Finding], dict[str, stated.Stated]]:
    """The columns that some tool gives for the positive class, and those of another class."""
    exported, opposite, confidences = {}, {}, {}
    for column in free:
        if name_key(column) == azure.SCORE_NAME:
            exported[column] = Finding("score-column.azure", column=column)
        elif named_partner(layout, column):
            confidences[column] = Finding("score-column.confidence", column=column)
        elif said := stated.class_by_name(layout, column) or stated.class_by_stars(layout, column):
            if said.name != layout.classes.positive:
                if name_key(column) != "p2":  # It may be the second of several models.
                    opposite[column] = said
            elif len(layout.sample(column)) or stated.class_by_stars(layout, column):
                exported[column] = Finding("score-column.stated", column=column, **said._asdict())
    return exported or confidences, opposite


def _plain(layout: Layout, free: list[str]) -> tuple[str, Finding]:
    numbers = [
        column
        for column in free
        if len(layout.sample(column))
        and not looks_like_id(column)
        and name_key(column) != "_level_"
    ]
    classes = [column for column in numbers if _holds_classes(layout, column)]
    by_name = [c for c in numbers if _SCORE_NAME.search(name_key(c)) and c not in classes]
    rivals = [
        c for c in numbers if not (c in classes and is_named_like_predictions(c, layout.label))
    ]
    if len(rivals) == 1 and (by_name or layout.could_be_probabilities(rivals[0])):
        return rivals[0], Finding(BY_ELIMINATION, column=rivals[0])
    if len(by_name) == 1 and layout.could_be_probabilities(by_name[0]):
        return by_name[0], Finding("score-column.by-name", column=by_name[0])
    candidates = by_name + [column for column in numbers if column not in by_name]
    if not candidates:
        candidates = [column for column in free if stored_levels(layout.table, column)]
        candidates = candidates or [
            c for c in free if is_predicted_label(c) and _names_classes(layout, c)
        ]
        if len(candidates) == 1:
            return candidates[0], Finding(BY_ELIMINATION, column=candidates[0])
    raise _unclear(layout, candidates)


def _holds_classes(layout: Layout, column: str) -> bool:
    keys = set(map(category_key, layout.classes))
    found = set(map(category_key, np.unique(layout.sample(column))[:3]))
    return found <= keys or found <= {"0", "1"}


def _names_classes(layout: Layout, column: str) -> bool:
    """Whether it holds the label's own words, as predicted classes do."""
    if len(layout.sample(column)) or layout.head.kind(column) != "text":
        return False
    found = {category_key(n) for n in layout.head.categories(column).names if not says_nothing(n)}
    return bool(found) and found <= set(map(category_key, layout.classes))


def _unclear(layout: Layout, candidates: list[str]) -> InputError:
    key = "unclear-scores" if candidates else "unclear-scores.none"
    return InputError(key, file=layout.table.name, columns=candidates or layout.table.columns)


def _only_other_class(layout: Layout, column: str, said: stated.Stated) -> InputError:
    return InputError("only-other-class", **stated.contradiction(layout, column, said))


def _score_column(
    layout: Layout, column: str, levels: Levels | None, is_marker: bool
) -> tuple[ScoreColumn, list[Finding]]:
    if levels is None and layout.table.is_vector(column):
        return _element(layout, column)
    if levels := levels or stored_levels(layout.table, column):
        return ScoreColumn(column, levels), [levels.finding(column)]
    if _names_classes(layout, column):
        words = layout.classes.negative, layout.classes.positive
        return ScoreColumn(column, Levels(words, lowest=0)), []
    as_it_is = ScoreColumn(column)
    if is_marker:
        return as_it_is, []
    if said := stated.stated_class(layout, column):
        is_one_model = name_key(column) == "p1" and not layout.column_named("p0", "predict")
        if said.name == layout.classes.positive or is_one_model:
            return as_it_is, []
        return as_it_is, [stated.other_class(layout, column, said)]
    if reading := as_confidence(layout, column):
        return reading
    is_azure = name_key(column) == azure.SCORE_NAME
    return as_it_is, azure.azure_findings(layout, column) if is_azure else []


def _element(layout: Layout, column: str) -> tuple[ScoreColumn, list[Finding]]:
    """MLlib numbers the classes 0 and 1, and gives their probabilities in that order."""
    positive = layout.classes.positive
    element = 0 if category_key(positive) in ("0", "false") else 1
    is_sure = {*map(category_key, layout.classes)} in ({"0", "1"}, {"false", "true"})
    key = "score-column.element" if is_sure else "score-of-other-class.element"
    finding = Finding(key, column=column, element=element, name=positive)
    return ScoreColumn(column, element=element), [finding]


def named_like_probabilities(table: Table, label: str) -> list[str]:
    """The columns that their names and first rows both show to be scores."""
    named = [c for c in table.columns if c != label and _SCORE_NAME.search(name_key(c))]
    return [column for column in named if are_probabilities(table.glance(column))]


def is_named_like_probabilities(column: str) -> bool:
    """Unlike "score" or "risk", such a name leaves no doubt."""
    return bool(_PROBABILITY_NAME.search(name_key(column)))


def is_predicted_label(column: str) -> bool:
    return bool(_PREDICTED_LABEL.fullmatch(name_key(column)) or re.fullmatch(r"I_\w+", column))
