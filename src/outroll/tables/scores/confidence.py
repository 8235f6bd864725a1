"""A confidence that belongs to the predicted class, and so is high for sure negatives too.

Tools name it in many ways. It is told by what it is: never under 0.5, beside a predicted class.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.fields import few
from outroll.tables.cells.categories import category_key, is_missing_word
from outroll.tables.names import name_key
from outroll.tables.scores import azure
from outroll.tables.scores.cells import read_cells
from outroll.tables.scores.layout import Layout, ScoreColumn
from outroll.tables.scores.predictions import (
    Pairing,
    Span,
    Spans,
    is_named_like_predictions,
    predicted_sides,
)

_CONFIDENCE_NAME = re.compile(r"\bconf\b|confiden|konfidenz|certain")
# What is left of a name without these tells one model from another.
_ROLE_WORDS = re.compile(r"pred[a-z]*|conf[a-z]*|prob[a-z]*|scored?|labels?|class|[\W_]")
_FIRST_GLANCE_ROWS = 100
_CLEAR_LEAN = 1

Reading = tuple[ScoreColumn, list[Finding]]


def named_partner(layout: Layout, column: str) -> str | None:
    """The column of predicted classes, if `column` is named as PyCaret or KNIME names theirs."""
    key = name_key(column)
    if key == "prediction_score":
        return layout.column_named("prediction_label")
    if "(confidence)" in key:
        return layout.column_named(name_key(key.replace("(confidence)", "")))
    return None


def as_confidence(layout: Layout, column: str) -> Reading | None:
    """How to read a column that may be a confidence. None if nothing suggests that it is."""
    if (predicted := named_partner(layout, column)) is not None:
        return _by_name(layout, Pairing(column, predicted, layout.classes))
    first = Span.of(layout.sample(column))
    certain, is_named = 100 if first.high > 1 else 1, _is_named_confidence(column)
    if not _is_upper_half(first, certain):
        # A model that is cut elsewhere than at 0.5 may have less confidence than that.
        could_be = is_named and 0 <= first.low <= first.high <= certain
        if could_be and (named := _class_columns(layout, column)[0]):
            return _by_name(
                layout, Pairing(column, _partner(layout, column, named), layout.classes)
            )
        return None
    named, others = _class_columns(layout, column)
    is_suspect = bool(named or (others and certain == 1)) or is_named
    is_suspect |= name_key(column) == "prediction_score"
    alone = Pairing(column, None, layout.classes)
    if not is_suspect or not _is_upper_half(layout.spans(alone).whole, certain):
        return None
    if not named:
        return _beside_unnamed(layout, column, others)
    pairing = Pairing(column, _partner(layout, column, named), layout.classes)
    return _by_values(layout, pairing, certain)


def _is_named_confidence(column: str) -> bool:
    return _CONFIDENCE_NAME.search(name_key(column).replace("_", " ")) is not None


def _is_upper_half(span: Span, certain: float) -> bool:
    return certain / 2 <= span.low <= span.high <= certain


def _by_name(layout: Layout, pairing: Pairing) -> Reading:
    _, yes, no = layout.spans(pairing)
    # At threshold t, the confidence is at least t where yes is predicted and above 1 − t where no
    # is. A file that only borrows the names has its lowest scores there, and is left as it is.
    certain = 100 if max(yes.high, no.high) > 2 else 1
    lowest_yes = min(yes.low / certain, 1)
    too_low = min(no.low / certain, 1) + lowest_yes < 0.99
    if too_low and layout.rule.is_open and no.high > yes.low:
        raise InputError("unclear-confidence.several-classes", **pairing.fields)
    if too_low or (not no.is_empty and no.high / certain < min(0.5, lowest_yes)):
        return _left_as_it_is(pairing)
    return _converted(pairing, certain)


def _by_values(layout: Layout, pairing: Pairing, certain: float) -> Reading | None:
    spans = layout.spans(pairing)
    if spans.no.is_empty:  # Both readings are the same.
        return None
    if name_key(pairing.score) == azure.SCORE_NAME and not _overlap(spans):
        return None
    if _is_named_confidence(pairing.score):
        return _converted(pairing, certain)
    if _is_cut(spans):
        return _left_as_it_is(pairing)
    if source := _other_source(layout, pairing):
        why = Finding("score-column.follows-another", source_column=source, **pairing.fields)
        return ScoreColumn(pairing.score), [why]
    lean = _lean_where_no(layout, pairing)
    if lean <= -_CLEAR_LEAN:
        return _converted(pairing, certain)
    if lean >= _CLEAR_LEAN:
        why = Finding("score-column.rises-where-no", **pairing.fields)
        return ScoreColumn(pairing.score), [why]
    raise InputError("unclear-confidence", half=certain / 2, **pairing.fields)


def _lean_where_no(layout: Layout, pairing: Pairing) -> float:
    """How the score goes with the label where no is predicted, in standard errors.

    A probability of yes rises with it there, and a confidence in no falls.
    """
    truth, scores, says_no = _known_rows(layout, pairing)
    truth, scores = truth[says_no], scores[says_no]
    if len(truth) < 2 or not np.ptp(truth) or not np.ptp(scores):
        return 0.0
    return float(np.corrcoef(truth, scores)[0, 1] * np.sqrt(len(truth) - 1))


def _known_rows(layout: Layout, pairing: Pairing) -> tuple[NDArray[Any], ...]:
    """The label, the score and whether no is predicted, in the first rows that have all three."""
    rows = len(layout.head)
    truth, scores = layout.truth()[:rows], read_cells(layout.table, pairing.score).scores[:rows]
    sides = pairing.sides(layout.head)
    known = ~np.isnan(truth + scores + sides)
    return truth[known], scores[known], sides[known] == 0


def _is_cut(spans: Spans) -> bool:
    """Whether the prediction is the score cut at a threshold."""
    return not (spans.yes.is_empty or spans.no.is_empty) and spans.no.high <= spans.yes.low


def _other_source(layout: Layout, pairing: Pairing) -> str | None:
    """The probability behind the predictions, unless the score is that one's confidence."""
    scores = layout.table.glance(pairing.score)
    sides = pairing.sides(layout.head)[: len(scores)]
    for column in layout.beside_label:
        if column in pairing.columns or not layout.could_be_probabilities(column):
            continue
        other = layout.table.glance(column)
        if _is_cut(Spans.of(other, sides)):
            says_no = (sides == 0) & ~np.isnan(other + scores)
            return None if _falls(scores[says_no], other[says_no]) else column
    return None


def _falls(scores: NDArray[np.float64], rising: NDArray[np.float64]) -> bool:
    """Whether the scores only ever go down as the other column goes up."""
    in_turn = scores[np.lexsort((-scores, rising))]
    return len(np.unique(rising)) > 1 and bool((np.diff(in_turn) <= 0).all())


def _overlap(spans: Spans) -> bool:
    return spans.no.high > spans.yes.low and spans.yes.high > spans.no.low


def _converted(pairing: Pairing, certain: float) -> Reading:
    score = ScoreColumn(pairing.score, pairing=pairing, certain=certain)
    return score, [Finding("score-converted.confidence", certain=certain, **pairing.fields)]


def _left_as_it_is(pairing: Pairing) -> Reading:
    return ScoreColumn(pairing.score), [Finding("score-column.low-where-no", **pairing.fields)]


def _class_columns(layout: Layout, score: str) -> tuple[list[str], list[str]]:
    """The columns that hold predicted classes by their names, and others with both classes."""
    named, others = [], []
    glanced = layout.table.first(_FIRST_GLANCE_ROWS)
    for column in layout.beside_label:
        if column == score:
            continue
        if is_named_like_predictions(column, layout.label) and not _is_the_truth(layout, column):
            if _holds_some_classes(layout, column):
                named.append(column)
        elif predicted_sides(glanced, column, layout.classes) is not None:
            sides = predicted_sides(layout.head, column, layout.classes)
            if sides is not None and (sides == 0).any():
                others.append(column)
    return named, others


def _is_the_truth(layout: Layout, column: str) -> bool:
    """PyCaret 2 calls its predictions "Label", and others a copy of the outcome."""
    if name_key(column) != "label":
        return False
    sides = predicted_sides(layout.head, column, layout.classes)
    return sides is not None and np.array_equal(sides, layout.truth()[: len(sides)], equal_nan=True)


def _holds_some_classes(layout: Layout, column: str) -> bool:
    """The label's own, or a pair in another spelling, which must not pass unnoticed."""
    names = layout.head.typed_categories(column).names
    keys = {category_key(name) for name in names if not is_missing_word(name)}
    if not keys or any(re.fullmatch(r"-?\d*[.,]\d+(e.*)?", key) for key in keys):
        return False
    is_ours = predicted_sides(layout.head, column, layout.classes) is not None
    return is_ours or len(keys) == 2 or category_key(layout.classes.positive) in keys


def _partner(layout: Layout, score: str, named: list[str]) -> str:
    def model(column: str) -> str:
        return _ROLE_WORDS.sub("", name_key(column))

    own = named if len(named) == 1 else [c for c in named if model(c) == model(score)]
    if len(own) == 1:
        return own[0]
    about = Pairing(score, None, layout.classes).fields
    raise InputError("unclear-confidence.partners", columns=named, **about)


def _beside_unnamed(layout: Layout, score: str, others: list[str]) -> Reading:
    """Any yes/no column could be the prediction, so nothing is converted on a guess."""
    likely = [column for column in others if _acts_as_prediction(layout, score, column)]
    about = Pairing(score, None, layout.classes).fields
    about["columns"] = few(likely or others, 5)
    if likely:
        raise InputError("unclear-confidence.unnamed", **about)
    key = "score-of-other-class.beside-classes" if others else "score-of-other-class.alone"
    return ScoreColumn(score), [Finding(key, **about)]


def _acts_as_prediction(layout: Layout, score: str, column: str) -> bool:
    """It agrees with the label, and where it says no, the higher scores are the negatives'."""
    pairing = Pairing(score, column, layout.classes)
    truth, _, says_no = _known_rows(layout, pairing)
    if not says_no.any():
        return False
    agrees = says_no.all() or truth[~says_no].mean() > truth[says_no].mean()
    return bool(agrees and _lean_where_no(layout, pairing) < -1e-9)
