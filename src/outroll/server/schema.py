"""The OpenAPI document, made from the model's columns."""

from collections.abc import Sequence
from typing import Any

from outroll.model.explain.reasons import MOST_REASONS
from outroll.model.features import FEWEST_SHARING, CategoryFeature, Feature
from outroll.model.trained import TrainedModel
from outroll.server.envelopes import INPUTS, LISTS, SPLIT
from outroll.server.rows import MAX_ROWS
from outroll.version import __version__

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_EXAMPLES = 10
_REFUSALS = {
    "401": "The token is missing or wrong",
    "403": "The request was forwarded, or its Host header names another machine",
    "408": "The body stalled",
    "413": "The body is too large",
    "415": "The body is neither JSON nor CSV",
    "422": "The rows or an option cannot be used",
    "503": "The server is busy, or is stopping",
}


def openapi(model: TrainedModel, has_token: bool) -> Schema:
    rows = _list_of(_named("Row")) | {"minItems": 1, "maxItems": MAX_ROWS}
    split = _object({"columns": _list_of(_TEXT), "data": _list_of({"type": "array"})})
    envelopes = [_object({key: rows}) for key in LISTS] + [_object({SPLIT: split})]
    envelopes.append(_object({INPUTS: {"type": "object"}}))
    closed = [envelope | {"additionalProperties": False} for envelope in envelopes]
    body = {"anyOf": [*closed, rows, _named("Row")]}
    refusals = {status: _json(words, _named("Refusal")) for status, words in _REFUSALS.items()}
    del refusals["403" if has_token else "401"]
    score = {
        "operationId": "score",
        "summary": f"Each row's probability that {model.label} is {model.positive}",
        "parameters": [
            _query(
                "reasons",
                "How many reasons to give for each row",
                {"type": "integer", "minimum": 1, "maximum": MOST_REASONS},
            ),
            _query("decimal", "The decimal mark in texts", _TEXT | {"enum": [".", ","]}),
            _query("delimiter", "A CSV's delimiter, if it is not found", _TEXT),
        ],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": body}, "text/csv": {"schema": _TEXT}},
        },
        "responses": {"200": _json("The rows' scores, in order", _named("Scores")), **refusals},
    }
    health = {
        "operationId": "health",
        "responses": {"200": _json("The model is ready", _object({"status": {"const": "ok"}}))},
    }
    components: Schema = {"schemas": _schemas(model)}
    if has_token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        score["security"] = [{"token": []}]
    return {
        "openapi": "3.1.0",
        "info": {"title": f"outroll: {model.label}", "version": __version__},
        "paths": {"/score": {"post": score}, "/health": {"get": health}},
        "components": components,
    }


def _schemas(model: TrainedModel) -> dict[str, Schema]:
    share = {"type": "number", "minimum": 0, "maximum": 1}
    scores = {"probability": share, "label": _TEXT | {"enum": [model.positive, model.negative]}}
    if model._scorer.is_uplift:
        scores["uplift"] = share | {"minimum": -1, "description": "What a contact adds to it"}
    row = _object(
        scores,
        reasons=_list_of(_TEXT),
        line={"type": "integer", "description": "Where the row begins in a CSV"},
    )
    finding = {"code": _TEXT, "message": _TEXT, "severity": _TEXT | {"enum": ["warning", "note"]}}
    lists = {"rows": _list_of(row), "findings": _list_of(_object(finding))}
    where = {"column": {"type": ["string", "null"]}, "row": {"type": ["integer", "null"]}}
    option = _TEXT | {"description": "A parameter; `encoding` is the charset in Content-Type"}
    value = {"description": "Null where only the client knows it"}
    remedies = _list_of(_object({"option": option, "value": value}))
    features, profile = model._scorer.features, model._scorer.profile
    counts = [one.rows for one in profile.columns] if profile else [()] * len(features)
    columns = {one.column: _column(one, rows) for one, rows in zip(features, counts, strict=True)}
    return {
        "Row": _object(columns),
        "Scores": _object(
            {"positive": _TEXT, "threshold": {"type": "number"}, **lists},
            predictions=_list_of(share),
        ),
        "Refusal": _object({"error": _TEXT, "code": _TEXT, **where, "remedies": remedies}),
    }


def _column(feature: Feature, rows: Sequence[int]) -> Schema:
    """`rows` counts each of a category's names, where the model's file tells."""
    if isinstance(feature, CategoryFeature):
        about = "A category. One that training never met is scored too, with a finding."
        # The files of earlier releases also hold names that may be one customer's text.
        shared = [name for name, n in zip(feature.names, rows, strict=False) if n >= FEWEST_SHARING]
        return {"type": ["string", "null"], "description": about, "examples": shared[:_EXAMPLES]}
    if feature.kind == "text":
        return {"type": ["string", "null"], "description": "Free text."}
    low, high = feature.shown(feature.low), feature.shown(feature.high)
    about = f"A {feature.kind.replace('clock', 'time of day')}, in training from {low} to {high}."
    if feature.kind == "number":
        return {"type": ["number", "null"], "description": about}
    return {"type": ["string", "null"], "description": about, "examples": [high]}


def _object(required: dict[str, Any], **optional: Schema) -> Schema:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(description: str, schema: Schema) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _query(name: str, description: str, schema: Schema) -> Schema:
    return {"name": name, "in": "query", "description": description, "schema": schema}
