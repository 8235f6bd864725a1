"""The rows inside a JSON document: as outroll asks for them, or as MLflow and KServe send them."""

from collections.abc import Sequence
from typing import Any

from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.messages.message import Message
from outroll.tables.names import matching

SHAPE = Message("json-shape")
OWN, SPLIT, INPUTS = "rows", "dataframe_split", "inputs"
LISTS = (OWN, "dataframe_records", "instances", INPUTS)
# Those clients send these beside the rows, and leave them empty unless asked to.
_OF_SETTINGS = ("params", "parameters")


def envelope_of(document: Any, columns: Sequence[str]) -> str | None:
    """The key that holds the rows. One row may have such a key too, beside the model's columns."""
    if not isinstance(document, dict):
        return None
    if isinstance(document.get(OWN), list):
        return OWN
    keys = [key for key in LISTS if isinstance(document.get(key), list)]
    keys += [key for key in (SPLIT, INPUTS) if isinstance(document.get(key), dict)]
    is_a_row = keys and all(matching(column, list(document)) for column in columns)
    return keys[0] if keys and not is_a_row else None


def rows_in(document: Any, envelope: str | None) -> list[Any]:
    if envelope is None:
        return document if isinstance(document, list) else [document]
    inside = document[envelope]
    if envelope == INPUTS and isinstance(inside, list) and any(map(_is_tensor, inside[:1])):
        raise InputError("bad-json.tensors", shape=SHAPE)
    others = [
        key
        for key, value in document.items()
        if key != envelope and (value or key not in _OF_SETTINGS)
    ]
    if others:
        raise InputError("bad-json.other-keys", names=few(others, 3), name=envelope)
    if isinstance(inside, list):
        return inside
    return _from_split(inside) if envelope == SPLIT else _from_columns(inside)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = next(a for (a, _), b in zip(pairs, [*found, None], strict=False) if a != b)
        raise InputError("bad-json.key-twice", column=key)
    return found


def _from_split(frame: dict[str, Any]) -> list[Any]:
    """Without the columns' names, their order could only be guessed."""
    columns, data = frame.get("columns"), frame.get("data")
    if not isinstance(columns, list) or not isinstance(data, list):
        raise InputError("bad-json.split")
    names = list(without_repeats([(str(name), None) for name in columns]))
    for number, values in enumerate(data, 1):
        if not isinstance(values, list) or len(values) != len(names):
            raise InputError("bad-json.split-row", row=number, count=len(names))
    return [dict(zip(names, values, strict=True)) for values in data]


def _from_columns(columns: dict[str, Any]) -> list[Any]:
    """Single values make one row."""
    lists = [values if isinstance(values, list) else [values] for values in columns.values()]
    if len(set(map(len, lists))) > 1:
        raise InputError("bad-json.uneven")
    return [dict(zip(columns, values, strict=True)) for values in zip(*lists, strict=True)]


def _is_tensor(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"shape", "datatype", "data"}
