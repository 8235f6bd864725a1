"""What results are made of: fixed words, dataclasses that no caller can change, and their JSON."""

import math
from dataclasses import is_dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any


class Word(StrEnum):
    """One of a few fixed answers. It compares and prints as its text, which is its JSON value."""

    __repr__ = str.__repr__


class Frozen:
    """Hands out its dicts and lists as copies. They stay plain, for pandas or `json` to take."""

    if not TYPE_CHECKING:  # A type checker would take any attribute to exist.

        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            return value if name.startswith("_") else _copied(value)


class Record(Frozen):
    """A result whose fields are its JSON keys."""

    def to_dict(self) -> dict[str, Any]:
        return to_json(vars(self))


def to_json(value: Any) -> Any:
    """Plain values only, with None for a number that is not finite."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return list(map(to_json, value))
    if isinstance(value, dict):
        return {key: to_json(part) for key, part in value.items()}
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "tolist"):
        return to_json(value.tolist())
    if is_dataclass(value):
        return to_json(vars(value))
    return str(value) if isinstance(value, Word) else value


def _copied(value: Any) -> Any:
    if type(value) is dict:
        return {key: _copied(part) for key, part in value.items()}
    return list(map(_copied, value)) if type(value) is list else value
