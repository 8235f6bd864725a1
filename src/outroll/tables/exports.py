"""Which columns hold the scores, in files that other tools export and in plain ones."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outroll.errors import Finding, InputError
from outroll.tables.labels import Classes, mark_labels
from outroll.tables.names import looks_like_id, name_key
from outroll.tables.table import Table
from outroll.tables.values.categories import category_key
from outroll.text import listed, quoted

# Columns whose name says which class they describe.
_CLASS_COLUMNS = [
    ("KNIME", r"p ?\((?:{label}|[^=]*)=(.+)\)"),
    ("RapidMiner", r"confidence ?\((.+)\)"),
    ("tidymodels", r"\.pred_(.+)"),
    ("Azure ML", r'scored probabilities(?:_| for class )"?(.+?)"?'),
    ("SAS", r"p_(?:{label})?(.+)"),
    ("PyCaret", r"prediction_score_(.+)"),
    ("H2O", r"p(-?\d+)"),
    ("", r"(?:prob|proba|probability|score|p)[ _.(]+(.+?)\)?"),
    ("", r"(.+)"),
]
_PREDICTED_LABEL = re.compile(
    r"scored labels?|predict(ed|ion)?([ _.]?(label|class))?|prediction ?\(.*\)|\.pred_class|"
    r"(y_?)?pred|pred[ _.](label|class)|_into_"
)
_SCORE_NAME = re.compile(
    r"scor|prob|pred|confiden|propens|risk|likelihood|logit|wahrscheinlich|^p$|^[yp]_?hat$"
)


@dataclass(frozen=True)
class ScoreColumn:
    name: str
    columns: list[str]
    """The score's column, then the predicted class's where the score belongs to that class."""
    classes: Classes | None = None

    def read(self, table: Table) -> NDArray[np.float64]:
        """Scores for the positive class, NaN where missing."""
        scores = table.numbers(self.columns[0])
        if self.classes is None:
            return scores
        column = self.columns[1]
        predicted = mark_labels(
            table.categories(column), self.classes, column=column, where=table.where
        )
        scores = np.where(predicted.is_positive, scores, _complement(scores))
        return scores if predicted.missing is None else np.where(predicted.missing, np.nan, scores)


def choose_scores(
    table: Table, label: str, classes: Classes, named: list[str], *, others: tuple[str, ...] = ()
) -> tuple[list[ScoreColumn], list[Finding]]:
    """The named score columns, or else the one that the layout points to.

    `others` are columns with another part to play, such as weights, and so no candidates.
    """
    label = table.find(label)
    columns = list(dict.fromkeys(map(table.find, named)))
    if label in columns:
        raise InputError(f"{quoted(label)} is the label, so it cannot also be a --score.")
    findings = _label_findings(table, label)
    if not columns:
        column, reason = _recognise(table, label, classes, {label, *map(table.find, others)})
        columns = [column]
        message = f"The scores are taken from {quoted(column)}, {reason}. --score names another."
        findings.append(Finding("score-column", message))
    scores = []
    for column in columns:
        score, about = _score_column(table, column, label, classes)
        scores.append(score)
        findings += about
    return scores, findings


def _column_named(table: Table, *names: str) -> str | None:
    return next((column for column in table.columns if name_key(column) in names), None)


def _described_class(column: str, label: str, classes: Classes) -> tuple[str, str] | None:
    """The class that a column's name says it is the probability of, and the tool that names so."""
    keys = {category_key(name): name for name in (classes.positive, classes.negative)}
    for tool, pattern in _CLASS_COLUMNS:
        found = re.fullmatch(pattern.format(label=re.escape(name_key(label))), name_key(column))
        if found and (name := keys.get(category_key(found[1]))) is not None:
            return name, tool
    if name_key(column) in ("p0", "p1"):  # H2O numbers the classes in sorted order.
        return _in_order(classes)[int(column.strip()[1])], "H2O"
    return None


def _in_order(classes: Classes) -> list[str]:
    names = [classes.positive, classes.negative]
    try:
        return sorted(names, key=float)
    except ValueError:
        return sorted(names, key=str.casefold)


def _recognise(table: Table, label: str, classes: Classes, taken: set[str]) -> tuple[str, str]:
    free = [column for column in table.columns if column not in taken]
    exported: dict[str, str] = {}
    opposite = []
    for column in free:
        if name_key(column) == "scored probabilities":
            exported[column] = "the column that Azure ML and outroll write"
        elif predicted_class_column(table, column):
            exported[column] = "PyCaret's score column"
        elif described := _described_class(column, label, classes):
            if described[0] != classes.positive:
                opposite.append(column)
            elif _holds_scores(table, column):
                tool = f" as {described[1]} names it" if described[1] else ""
                exported[column] = f"the probability of {quoted(classes.positive)}{tool}"
    # "p1" beside "p2" is one model of several, not a class.
    if _column_named(table, "p2") and not _column_named(table, "p0"):
        exported = {c: why for c, why in exported.items() if name_key(c) != "p1"}
        opposite = [column for column in opposite if name_key(column) not in ("p1", "p2")]
    if len(exported) == 1:
        return next(iter(exported.items()))
    if opposite and not exported:
        raise InputError(
            f"{quoted(opposite[0])} is the probability of {quoted(classes.negative)}, but the "
            f"positive class is {quoted(classes.positive)}, and no column describes that. Pass "
            f"--positive {quoted(classes.negative)}, or name a column with --score."
        )
    candidates = list(exported) or [c for c in free if _holds_scores(table, c)]
    if not exported:
        without_ids = [column for column in candidates if not looks_like_id(column)]
        by_name = [
            column
            for column in without_ids
            if _SCORE_NAME.search(name_key(column)) and not _holds_classes(table, column, classes)
        ]
        if len(without_ids) == 1 and (by_name or _could_be_probabilities(table, without_ids[0])):
            return without_ids[0], "the only column that could hold them"
        if len(by_name) == 1 and _could_be_probabilities(table, by_name[0]):
            return by_name[0], "the only column that is named like a score"
        candidates = by_name + [column for column in without_ids if column not in by_name]
    if not candidates:
        raise InputError(
            f"No column of {table.name} looks like scores: its columns are "
            f"{listed(table.columns)}. Name one with --score, or use `outroll train` to get some."
        )
    raise InputError(
        f"It is not clear which column of {table.name} holds the scores. "
        f"Name one or more with --score. The candidates are {listed(candidates)}."
    )


def _sample(table: Table, column: str) -> NDArray[np.float64]:
    values = table.glance(column)
    return values[np.isfinite(values)]


def _holds_scores(table: Table, column: str) -> bool:
    return len(_sample(table, column)) > 0


def _could_be_probabilities(table: Table, column: str) -> bool:
    values = _sample(table, column)
    return bool(((values >= 0) & (values <= 1)).all() and ((values > 0) & (values < 1)).any())


def _holds_classes(table: Table, column: str, classes: Classes) -> bool:
    keys = {category_key(classes.positive), category_key(classes.negative)}
    return all(category_key(value) in keys for value in np.unique(_sample(table, column))[:3])


def predicted_class_column(table: Table, column: str) -> str | None:
    """PyCaret's column of predicted classes, if `column` is the score that belongs to them."""
    if name_key(column) == "prediction_score":
        return _column_named(table, "prediction_label")
    return None


def _score_column(
    table: Table, column: str, label: str, classes: Classes
) -> tuple[ScoreColumn, list[Finding]]:
    as_it_is = ScoreColumn(column, [column])
    predicted = predicted_class_column(table, column)
    if column == "Score" and "Label" in table.columns and label != "Label":  # PyCaret 2.
        predicted = "Label" if (_sample(table, column) >= 0.5).all() else None
    if predicted is not None:
        return _pycaret(table, column, predicted, classes)
    if name_key(column) == "prediction_score" and (_sample(table, column) >= 0.5).all():
        message = (
            f"{quoted(column)} is never below 0.5. If PyCaret wrote it, it belongs to the "
            "predicted class, and without the column 'prediction_label' it cannot be converted."
        )
        return as_it_is, [Finding("score-of-other-class", message)]
    if name_key(column) == "scored probabilities":
        return as_it_is, _azure_findings(table, column, classes)
    described = _described_class(column, label, classes)
    several_models = name_key(column) == "p1" and not _column_named(table, "p0", "predict")
    if described and described[0] != classes.positive and not several_models:
        return as_it_is, [_other_class(column, classes, "by its name")]
    return as_it_is, []


def _pycaret(
    table: Table, column: str, predicted: str, classes: Classes
) -> tuple[ScoreColumn, list[Finding]]:
    scores = table.numbers(column)
    labels = mark_labels(table.categories(predicted), classes, column=predicted, where=table.where)
    # At threshold t, PyCaret's score is at least t where it says yes and above 1 − t where it says
    # no. A file that only borrows the names has its lowest scores there, and is left as it is.
    where_no = scores[~labels.is_positive & ~np.isnan(scores)]
    where_yes = scores[labels.is_positive & ~np.isnan(scores)]
    too_low = where_no.min(initial=1) + where_yes.min(initial=1) < 0.99
    if too_low or (len(where_no) and where_no.max() < min(0.5, where_yes.min(initial=1))):
        message = (
            f"{quoted(column)} is low where {quoted(classes.negative)} is predicted, so it is "
            f"read as the probability of {quoted(classes.positive)}, not converted as PyCaret's."
        )
        return ScoreColumn(column, [column]), [Finding("score-column", message)]
    message = (
        f"PyCaret's {quoted(column)} is the probability of the predicted class. It was converted: "
        f"1 − score where {quoted(predicted)} is {quoted(classes.negative)}."
    )
    return ScoreColumn(column, [column, predicted], classes), [Finding("score-converted", message)]


def _complement(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """1 − 0.7 is 0.3 here, so that rounded scores keep their ties and meet their thresholds."""
    exact = 1 - scores
    return np.where(np.round(scores, 12) == scores, np.round(exact, 12), exact)


def _azure_findings(table: Table, column: str, classes: Classes) -> list[Finding]:
    """The name does not say which class the column describes, but the predicted labels do."""
    predicted = _column_named(table, "scored labels")
    keys = {category_key(classes.positive), category_key(classes.negative)}
    if predicted is None or not keys >= set(map(category_key, table.categories(predicted).names)):
        if _in_order(classes)[1] == classes.positive:
            return []
        return [_other_class(column, classes, "if Azure ML wrote it, which takes the later name")]
    labels = mark_labels(table.categories(predicted), classes)
    scores = table.numbers(column)
    known = ~np.isnan(scores) if labels.missing is None else ~np.isnan(scores) & ~labels.missing
    scores, says_yes = scores[known], labels.is_positive[known]
    differs = says_yes != (scores >= 0.5)
    if says_yes.any() and not says_yes.all():
        reversed_ = scores[says_yes].mean() < scores[~says_yes].mean()
    else:
        reversed_ = differs.all() and (scores != 0.5).any()
    if reversed_:
        return [_other_class(column, classes, f"to judge by {quoted(predicted)}")]
    if not differs.any():
        return []
    count = int(differs.sum())
    if (scores[differs] == 0.5).all():
        reason = "their score is exactly 0.5, and Azure ML says yes above 0.5, outroll from 0.5 on"
    else:
        reason = "the file was labelled with another threshold, which --threshold can match"
    message = (
        f"At threshold 0.5, {quoted(predicted)} differs from outroll's prediction on {count:,} of "
        f"{len(scores):,} rows: {reason}."
    )
    return [Finding("predicted-labels-differ", message)]


def _other_class(column: str, classes: Classes, evidence: str) -> Finding:
    return Finding(
        "score-of-other-class",
        f"{quoted(column)} is the probability of {quoted(classes.negative)} ({evidence}), but the "
        f"positive class is {quoted(classes.positive)}. Scores are never flipped, so the figures "
        f"describe the model turned upside down. Pass --positive {quoted(classes.negative)}, "
        "or another --score.",
    )


def _label_findings(table: Table, label: str) -> list[Finding]:
    if not _PREDICTED_LABEL.fullmatch(name_key(label)) and not re.fullmatch(r"I_\w+", label):
        return []
    message = (
        f"{quoted(label)} looks like a model's predictions, not the true outcome. Judged against "
        "its own predictions, any model looks perfect. Pass the true outcome as --label."
    )
    return [Finding("predicted-label", message)]
