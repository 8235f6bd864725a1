"""The rows inside a JSON document: as outroll asks for them, or as MLflow and KServe send them."""

from collections.abc import Sequence
from typing import Any

from outroll.messages.errors import InputError
from outroll.messages.fields import few
from outroll.messages.message import Message
from outroll.tables.names import matching

SHAPE = Message("json-shape")
OWN, SPLIT = "rows", "dataframe_split"
LISTS = (OWN, "dataframe_records", "instances")
# Those clients send these beside the rows, and leave them empty unless asked to.
_OF_SETTINGS = ("params", "parameters")


def envelope_of(document: Any, columns: Sequence[str]) -> str | None:
    """The key that holds the rows. One row may have such a key too, beside the model's columns."""
    if not isinstance(document, dict):
        return None
    if isinstance(document.get(OWN), list):
        return OWN
    keys = [key for key in LISTS if isinstance(document.get(key), list)]
    keys += [SPLIT] * isinstance(document.get(SPLIT), dict)
    is_a_row = keys and all(matching(column, list(document)) for column in columns)
    return keys[0] if keys and not is_a_row else None


def rows_in(document: Any, envelope: str | None) -> list[Any]:
    if envelope is None:
        return document if isinstance(document, list) else [document]
    others = [
        key
        for key, value in document.items()
        if key != envelope and (value or key not in _OF_SETTINGS)
    ]
    if others:
        raise InputError("bad-json.other-keys", names=few(others, 3), name=envelope)
    return _from_split(document[SPLIT]) if envelope == SPLIT else list(document[envelope])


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
