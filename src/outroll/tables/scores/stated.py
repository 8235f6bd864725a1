"""Which class a file says that a probability is of: by the column's name, or beside it."""

import re
from typing import Any, NamedTuple

import numpy as np

from outroll.messages.errors import Finding
from outroll.messages.message import Message
from outroll.tables.cells.categories import category_key
from outroll.tables.names import name_key
from outroll.tables.scores.cells import STAR
from outroll.tables.scores.layout import Layout
from outroll.tables.scores.predictions import predicted_sides

_CLASS_COLUMNS = [
    ("KNIME", r"p ?\((?:{label}|[^=]*)=(.+)\)"),
    ("KNIME", r"p ?\((?:{label}|[^=]*)=(.+?)\).+"),  # With a suffix, which tells models apart.
    ("RapidMiner", r"confidence ?\((.+)\)"),
    ("tidymodels", r"\.pred_(.+)"),
    ("Azure ML", r'scored probabilities(?:_| for class )"?(.+?)"?'),
    ("SAS", r"p_(?:{label})?(.+)"),
    ("SAS", r"[ix]p_(.+)"),
    ("PyCaret", r"prediction_score_(.+)"),
    ("H2O", r"p(-?\d+)"),
    ("", r"(?:prob|proba|probability|score|p)[ _.(]+(.+?)\)?"),
    ("", r"(.+)"),
]


class Stated(NamedTuple):
    name: str
    # Such as "as KNIME names it".
    evidence: Message


def class_by_name(layout: Layout, column: str) -> Stated | None:
    keys = {category_key(name): name for name in layout.classes}
    label = re.escape(name_key(layout.label))
    for tool, pattern in _CLASS_COLUMNS:
        found = re.fullmatch(pattern.format(label=label), name_key(column))
        if found and (name := keys.get(category_key(found[1]))) is not None:
            if category_key(name) == "1" and _is_numbered(layout, column):
                return None
            key = "class-evidence.tool" if tool else "class-evidence.name"
            return Stated(name, Message(key, tool_word=tool))
    if name_key(column) in ("p0", "p1") and not layout.column_named("p2"):
        name = in_order(layout)[int(column.strip()[1])]
        return Stated(name, Message("class-evidence.tool", tool_word="H2O"))
    return None


def class_by_stars(layout: Layout, column: str) -> Stated | None:
    """Weka stars a class's probability in the rows where it predicts that class."""
    if (predicted := layout.column_named("predicted")) is None:
        return None
    if not (starred := layout.head.matches(column, STAR)).any():
        return None
    predictions = layout.head.typed_categories(predicted)
    codes = np.unique(predictions.codes[starred])
    if len(codes) > 1 or codes[0] < 0:
        return None
    return _stated(layout, predictions.names[codes[0]], Message("class-evidence.stars"))


def class_by_level(layout: Layout, column: str) -> Stated | None:
    """SAS lets the user name the probability, and writes its class in the column _LEVEL_."""
    level = layout.column_named("_level_")
    if level is None or not layout.could_be_probabilities(column):
        return None
    names = layout.head.typed_categories(level).names
    if len(names) != 1:
        return None
    sides = predicted_sides(layout.head, level, layout.classes)
    name = names[0] if sides is None else layout.classes[int((sides == 0).any())]
    return _stated(layout, name, Message("class-evidence.level", column=level))


def stated_class(layout: Layout, column: str) -> Stated | None:
    ways = (class_by_name, class_by_stars, class_by_level)
    return next(filter(None, (way(layout, column) for way in ways)), None)


def in_order(layout: Layout) -> list[str]:
    """The classes as H2O and Azure ML number them."""
    names = [layout.classes.negative, layout.classes.positive]
    if not layout.rule.names_the_negative:
        return names
    try:
        return sorted(names, key=float)
    except ValueError:
        return sorted(names, key=str.casefold)


def other_class(layout: Layout, column: str, stated: Stated) -> Finding:
    return Finding("score-of-other-class", **contradiction(layout, column, stated))


def contradiction(layout: Layout, column: str, stated: Stated) -> dict[str, Any]:
    """The fields of a message on a column that is not of the positive class."""
    positive, negative = layout.classes
    can_be_named = stated.name != negative or layout.rule.names_the_negative
    remedy = Message(
        "mend-class.positive" if can_be_named else "mend-class.score", name=stated.name
    )
    return {"column": column, **stated._asdict(), "positive_name": positive, "remedy": remedy}


def _stated(layout: Layout, name: str, evidence: Message) -> Stated | None:
    """Under a comparison, a value of the label is no class."""
    spelled = {category_key(own): own for own in layout.classes}.get(category_key(name))
    if spelled is None and layout.rule.comparison is not None:
        return None
    return Stated(spelled or name, evidence)


def _is_numbered(layout: Layout, column: str) -> bool:
    """p1 beside p2 is one model of several, and SAS's IP_1 beside IP_2 is the first level."""
    stem, digit = name_key(column)[:-1], name_key(column)[-1:]
    if digit != "1" or layout.column_named(stem + "0"):
        return False
    if stem != "p" and (layout.rule.is_open or "2" in layout.classes):
        return False
    return layout.column_named(stem + "2") is not None
