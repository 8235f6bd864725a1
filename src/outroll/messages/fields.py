"""The fields of a message. The last word of a field's name gives its type."""

from collections.abc import Iterable
from numbers import Number
from typing import Any, NamedTuple

from outroll.messages.numbers import money_text, percentage
from outroll.messages.passwords import without_passwords
from outroll.messages.text import quoted

# What is shown in quotes, and a list of each. A `value` is a number from the table, or a text that
# ten rows share; a `cell` may be one customer's. A `name` is a model's or a class's, or was typed.
_QUOTED = {"column", "cell", "value", "name"}
# What is shown as it is: a path, a library's words, one of outroll's, a spelled number, a row.
_VERBATIM = {"file", "text", "word", "number", "row"}
_PLURALS = {f"{kind}s": kind for kind in {*_QUOTED, *_VERBATIM, "option"} - {"row"}}
# The types that a model file withholds, and those that a page without rows does.
PERSONAL = frozenset({"cell", "text"})
FROM_ROWS = PERSONAL | {"value"}
_MOST_LISTED = 40


class Few(NamedTuple):
    """The first items of a list, and how many more it has."""

    shown: tuple[Any, ...]
    more: int


def few(items: Iterable[Any], most: int = _MOST_LISTED) -> Few:
    items = list(items)
    return Few(tuple(map(plain, items[:most])), max(len(items) - most, 0))


def type_of(field: str) -> str:
    word = field.rpartition("_")[2]
    return _PLURALS.get(word, word)


def plain(value: Any) -> Any:
    """As a message keeps it: no password, no NumPy scalar, no list that can change or is long."""
    if type(value) is str:
        return without_passwords(value)
    if isinstance(value, list | tuple) and not isinstance(value, Few):
        return few(value)
    return plain(value.tolist()) if hasattr(value, "tolist") else value


def spelled(field: str, value: Any, style: str) -> str:
    """`style` is "bare" for no quotes, or a format for a number."""
    kind = type_of(field)
    if kind in _VERBATIM or style == "bare":
        return str(value)
    if kind in _QUOTED and not style:
        return quoted(value)
    if not isinstance(value, Number):
        raise TypeError(f"the name of the field {field!r} does not say what its text is")
    if style:
        return format(value, style)
    if kind in _FORMATS:
        return _FORMATS[kind](value)
    return format(value, "," if isinstance(value, int) else "g")


_FORMATS: dict[str, Any] = {"share": percentage, "money": money_text}
