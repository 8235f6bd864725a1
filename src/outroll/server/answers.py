"""From rows to the answer, by the same steps as `outroll score`."""

from typing import Any

from outroll.messages.errors import InputError
from outroll.model.call_list.broken_columns import findings_of
from outroll.model.encoding import encode, match_columns
from outroll.model.explain.reasons import Reasons
from outroll.model.features import NOTATIONS, Feature, RawColumn
from outroll.model.novelty import Novelty
from outroll.model.trained import TrainedModel
from outroll.server.refusals import SERVER
from outroll.server.rows import NAME, Rows
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.conventions import new_conventions
from outroll.tables.cells.spelling.interpretation import first_row
from outroll.tables.names import matching
from outroll.tables.part import Part
from outroll.tables.table import Table

_CONVENTIONS = {"number": new_conventions(None).decimal, "date": new_conventions(None).date_order}


def answer(
    model: TrainedModel, rows: Rows, reasons: Reasons | None, states_decimal: bool
) -> dict[str, Any]:
    scorer, novelty = model._scorer, Novelty(model._scorer.features)
    part = rows.part.without(scorer.missing) if scorer.missing else rows.part
    table = Table([part], NAME)
    try:
        names = match_columns(scorer.features, table)
    except InputError as error:
        unclear = (name for name in model.columns if len(matching(name, table.columns)) != 1)
        raise error.within("in-request", column=next(unclear), row=None) from None
    reading, columns = novelty.read(table), list[RawColumn]()
    for feature, name in zip(scorer.features, names, strict=True):
        try:
            columns.append(next(reading))
            if feature.kind == "date" or (feature.kind == "number" and not states_decimal):
                _check_notation(feature, part, name, rows.lines is None)
        except InputError as error:
            number = rows.number_of(error.fields.get("row"))
            raise error.within("in-request", column=feature.column, row=number) from None
    values = encode(scorer.features, columns, len(table))
    scores = scorer.probabilities(values)
    scored: list[dict[str, Any]] = [
        {"probability": p, "label": model.positive if score >= model.threshold else model.negative}
        for p, score in zip(scorer.chances(values, scores).tolist(), scores.tolist(), strict=True)
    ]
    for row, uplift in zip(scored, scores.tolist() if scorer.is_uplift else (), strict=False):
        row["uplift"] = uplift
    for row, line in zip(scored, rows.lines or (), strict=False):
        row["line"] = line
    findings = [*rows.part.findings, *findings_of(scorer, novelty)]
    if reasons is not None:
        findings += reasons.findings
        for row, *texts in zip(scored, *reasons.of(table).values(), strict=True):
            row["reasons"] = [text for text in texts if text]
    return {
        "positive": model.positive,
        "threshold": model.threshold,
        "rows": scored,
        "findings": [one.to_dict() | {"message": one.spoken(SERVER)} for one in findings],
    }


def _check_notation(feature: Feature, part: Part, column: str, is_json: bool) -> None:
    """01/02/2024 must not be one day alone and another among other rows.

    So it has to come out as training wrote it. Where that is unknown, a CSV is a file of one
    writer and may settle it; rows of JSON may have come from anywhere.
    """
    kind = feature.kind
    if not arrow.is_text(part.cells(column).type):
        return
    doubtful = (part.as_dates if kind == "date" else part.as_numbers)(column).doubtful
    learnt = getattr(feature, "notation", None)
    if learnt is None and is_json and kind == "number":
        # Alone, 1.234 is a fraction and 1,234 is refused. Among other rows it must be the same.
        reading = part.as_numbers(column)
        if reading.other_values is None:
            return
        has_comma = arrow.matches(arrow.as_text(part.cells(column)), ",")
        if (row := first_row(has_comma & (reading.values != reading.other_values))) is None:
            learnt = NOTATIONS[kind].index("point")
        doubtful = doubtful if row is None else row
    is_as_learnt = learnt is not None and part.notation(column, kind) == learnt
    if doubtful is None or is_as_learnt or (learnt is None and not is_json):
        return
    ways, expected = _CONVENTIONS[kind].ways, learnt or 0
    raise InputError(
        "ambiguous-in-request" if learnt is None else "ambiguous-in-request.unlike-training",
        column=column,
        cell=part.describe(column, doubtful),
        way=ways[expected],
        other=ways[1 - expected],
        remedy=_CONVENTIONS[kind].remedy,
    )
