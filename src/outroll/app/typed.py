"""Numbers as people type them. A browser's own number field may read 8,50 as 850."""

import math
import re

from outroll.messages.errors import InputError
from outroll.tables.cells.arrow import from_texts
from outroll.tables.cells.spelling.numbers import read_numbers

# Languages by their decimal mark. Spanish has both, and so goes by its country.
_LANGUAGES = {
    ".": "en he hi ja ko ms th zh es-mx es-us",
    ",": "bg ca cs da de el es-ar es-es et fi fr hr hu id it lt lv nb nl no pl pt ro ru sk sl "
    "sr sv tr uk vi",
}
_MARKS = {name: mark for mark, names in _LANGUAGES.items() for name in names.split()}
_COUNTRIES_WITH_BOTH = {"ch", "li", "za"}
# A column's range speaks against a reading that lies so many times beyond it.
_FAR = 10


def decimal_mark(accept_language: str) -> str | None:
    """That of the browser's first language, if it has but one.

    English is what a browser comes with, so it settles nothing beside a language with a comma.
    """
    tags = [tag.partition(";")[0].strip().lower().split("-") for tag in accept_language.split(",")]
    marks = [
        None
        if _COUNTRIES_WITH_BOTH & {*rest}
        else _MARKS.get("-".join([language, *rest]), _MARKS.get(language))
        for language, *rest in tags
    ]
    return None if tags[0][0] == "en" and "," in marks else marks[0]


def readings(text: str) -> list[float]:
    """What it can mean, as in a file: nothing, one number, or a fraction and then thousands."""
    if not text.strip():
        return []
    reading = read_numbers(from_texts([text.strip()]))
    found = [*reading.values, *(() if reading.other_values is None else reading.other_values)]
    return sorted((float(one) for one in found if math.isfinite(one)), key=abs)


def settled(text: str, mark: str | None, span: tuple[float, float] | None = None) -> str:
    """With one reading, if a column's `span` or else the language's `mark` tells which it is."""
    if len(both := readings(text)) < 2:
        return text
    small, large = both
    digits = re.sub(r"^[^0-9]*|[^0-9]*$", "", text)
    clues = []
    if span and len(likely := [one for one in both if _is_near(one, *span)]) == 1:
        clues += likely
    if mark:
        clues.append(small if mark in digits else large)
    # Few would write forty as 40,000. One clue is too little to take it so.
    is_odd = digits.endswith("0") and clues[:1] == [small] and clues != [small, small]
    return as_typed(clues[0]) if clues and not is_odd else text


def _is_near(number: float, low: float, high: float) -> bool:
    return min(low / _FAR, low * _FAR) <= number <= max(high / _FAR, high * _FAR)


def choices(text: str) -> dict[str, str]:
    """If it reads two ways, each as it can be typed, and as it is offered."""
    if len(both := readings(text)) < 2:
        return {}
    small, large = both
    # Beside 1.234, the choice 1,234 would be the same riddle.
    thousands = f"{large:,.0f}" if large % 10 == 0 else f"{large:.0f}"
    return {as_typed(small): f"{small:g}", as_typed(large): thousands}


def typed_number(text: str, control: str) -> float | None:
    """None if nothing is typed."""
    if not text.strip():
        return None
    if offered := choices(text):
        small, large = offered.values()
        ways = {"small_number": small, "large_number": large}
        raise InputError("bad-amount.ambiguous", control_name=control, name=text, **ways)
    if not (found := readings(text)):
        raise InputError("bad-amount", control_name=control, name=text)
    return found[0]


def typed_count(text: str, control: str) -> int | None:
    """A count has no fraction, so any mark in 2,588 parts the thousands."""
    if not text.strip():
        return None
    if not re.fullmatch(r"[0-9]{1,13}|[1-9][0-9]{0,2}([,.'’\s][0-9]{3}){1,4}", text.strip()):
        raise InputError("bad-amount.count", control_name=control, name=text)
    return int(re.sub("[^0-9]", "", text))


def as_typed(number: float) -> str:
    """What `typed_number` reads back. A fourth decimal keeps 1.234 from being a thousand."""
    text = f"{number:.15g}"
    return text + "0" * (text[-4:-3] == "." and "e" not in text and abs(number) >= 1)
