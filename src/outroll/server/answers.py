"""From rows to the answer, by the same steps as `outroll score`."""

import json
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from outroll.messages.errors import Finding, InputError
from outroll.model.call_list.broken_columns import findings_of
from outroll.model.encoding import encode, match_columns
from outroll.model.explain.reasons import Reasons
from outroll.model.features import NOTATIONS, Feature, Floats, RawColumn
from outroll.model.novelty import Novelty
from outroll.model.trained import Scorer, TrainedModel
from outroll.server.refusals import SERVER
from outroll.server.rows import NAME, Rows
from outroll.tables.cells import arrow
from outroll.tables.cells.spelling.conventions import new_conventions
from outroll.tables.cells.spelling.interpretation import first_row
from outroll.tables.names import matching
from outroll.tables.part import Part
from outroll.tables.table import Table

_CONVENTIONS = {"number": new_conventions(None).decimal, "date": new_conventions(None).date_order}
_FEWEST_ROWS, _SLICE_SECONDS = 32, 0.1


def answer(
    model: TrainedModel, rows: Rows, reasons: Reasons | None, states_decimal: bool
) -> Iterator[bytes]:
    """The JSON in pieces, each after a short stretch of work. Only the first can be refused."""
    table, values, findings = _read(model._scorer, rows, states_decimal)
    findings += reasons.findings if reasons else []
    yield b'{"positive": %s, "threshold": %s, "rows": [' % (
        _json(model.positive),
        _json(model.threshold),
    )
    start, size, predictions = 0, _FEWEST_ROWS, list[float]()
    while start < len(table):
        began, own = time.monotonic(), slice(start, start + size)
        scored = _scored(model, np.ascontiguousarray(values[:, own]))
        predictions += [row["probability"] for row in scored]
        for row, line in zip(scored, (rows.lines or [])[own], strict=False):
            row["line"] = line
        if reasons is not None:
            some = table if size >= len(table) and not start else table.take(own)
            for row, *texts in zip(scored, *reasons.of(some).values(), strict=True):
                row["reasons"] = [text for text in texts if text]
        piece = b", " * bool(start) + _json(scored)[1:-1]
        growth = _SLICE_SECONDS / max(time.monotonic() - began, _SLICE_SECONDS / 8)
        start, size = own.stop, max(_FEWEST_ROWS, int(size * growth))
        yield piece
    rest: dict[str, Any] = {"predictions": predictions} if rows.wants_predictions else {}
    rest["findings"] = [one.to_dict() | {"message": one.spoken(SERVER)} for one in findings]
    yield b"], " + _json(rest)[1:]


def _json(value: Any) -> bytes:
    return json.dumps(value, allow_nan=False).encode()


def _read(scorer: Scorer, rows: Rows, states_decimal: bool) -> tuple[Table, Floats, list[Finding]]:
    """All rows at once, since one may settle what 1.234 means in another."""
    novelty = Novelty(scorer.features)
    part = rows.part.without(scorer.missing) if scorer.missing else rows.part
    table = Table([part], NAME)
    try:
        names = match_columns(scorer.features, table)
    except InputError as error:
        needed = (feature.column for feature in scorer.features)
        unclear = (name for name in needed if len(matching(name, table.columns)) != 1)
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
    return table, values, [*rows.part.findings, *findings_of(scorer, novelty)]


def _scored(model: TrainedModel, values: Floats) -> list[dict[str, Any]]:
    scorer = model._scorer
    scores = scorer.probabilities(values)
    scored: list[dict[str, Any]] = [
        {"probability": p, "label": model.positive if score >= model.threshold else model.negative}
        for p, score in zip(scorer.chances(values, scores).tolist(), scores.tolist(), strict=True)
    ]
    for row, uplift in zip(scored, scores.tolist() if scorer.is_uplift else (), strict=False):
        row["uplift"] = uplift
    return scored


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
