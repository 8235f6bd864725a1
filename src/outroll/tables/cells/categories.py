"""Columns of categories, and what makes two spellings the same category."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from outroll.tables.names import tidy

# Missing where a number, a date or a label is due; compared in lower case.
MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing", "k.a.", "<na>", "\\n"}
    | {"?", ".", "-", "--", "–", "—", "#n/a", "#nv", "(blank)", "(null)"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#wert!", "#bezug!", "#zahl!"}
)
# Missing among words too: programs write these, and nobody calls a category so.
_NEVER_A_CATEGORY = frozenset({"", "NaN", "nan", "NULL", "null", "<NA>", "\\N", "#N/A", "#NV"})

_WHOLE_NUMBER = re.compile(
    r"[-+]?(0,0+|(0|[1-9]\d*)(\.0+|,00?|,0{4,}|\.\d+[eE][-+]?\d\d?)?"
    r"|0[eE]-\d\d?|\d[eE]\+\d\d?)",  # Decimal types write 0E-10 and 1E+1.
    re.ASCII,
)
_PLAIN = re.compile(r"(?!0[eE]-)\w[-\w]*", re.ASCII)
# What outroll writes in front of a text that a spreadsheet would run as a formula.
_GUARD = re.compile(r"\s*''?(?=[ \n]*[=+@-]|[\t\r])")
_MOST_GUARDS = 10  # A cell of thousands would exhaust the stack.
_IN_QUOTES = re.compile(r"""=?(['"])([^'"]+)\1""")
_COMMA_FRACTION = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))", re.ASCII)


@dataclass(frozen=True)
class Categories:
    """`codes` index `names`; -1 is missing. Every name occurs, and they are sorted."""

    codes: NDArray[np.int32]
    names: list[str]
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Where the names are value labels: the name that each code's key stands for."""

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Categories":
        return replace(merge_spellings(self.codes[rows], self.names), aliases=self.aliases)

    def as_numbers(self, of_key: Mapping[str, float]) -> NDArray[np.float64] | None:
        """Each row's number by its key, NaN where it is blank. None if a value has no number."""
        keys = list(map(category_key, self.names))
        if not all(key in of_key or is_missing_word(key) for key in keys):
            return None
        return np.array([*(of_key.get(key, np.nan) for key in keys), np.nan])[self.codes]

    def meant(self, value: object) -> object:
        """The value label for a code. Anything else, a category's own name included, stays."""
        if value is None or not self.aliases:
            return value
        key = category_key(value)
        return value if key in map(category_key, self.names) else self.aliases.get(key, value)


def category_key(text: object) -> str:
    """Equal for spellings of one category: letter case, spaces, and 1 against 1.0 aside."""
    return _key_of(category_name(text))


def category_name(value: object, guards: int = _MOST_GUARDS) -> str:
    if type(value) is str and _PLAIN.fullmatch(value):
        return value
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    name = tidy(text)
    if enclosed := _IN_QUOTES.fullmatch(name):
        name = enclosed[2].strip()
    elif guards and (guard := _GUARD.match(text)):
        return category_name(text[guard.end() :], guards - 1)
    if not name.isdigit() and len(name) < 100 and _WHOLE_NUMBER.fullmatch(name):
        number = Decimal(name.replace(",", "."))
        if number == int(number):
            return str(int(number))
    return name


def is_missing_word(text: str) -> bool:
    return text.strip().lower() in MISSING_WORDS


def merge_spellings(codes: NDArray[np.integer], values: Sequence[object]) -> Categories:
    """Categories from codes into `values`. Each takes its commonest spelling; None is missing."""
    counts = count_codes(codes, len(values))
    spellings = [
        "" if value is None or not count else category_name(value)
        for value, count in zip(values, counts, strict=True)
    ]
    keys = [None if name in _NEVER_A_CATEGORY else _key_of(name) for name in spellings]
    chosen = {key: name for key, name in zip(keys, spellings, strict=True) if key is not None}
    if len(chosen) < len(keys) - keys.count(None):
        chosen = _commonest_spellings(keys, spellings, counts)
    ordered = _numbers_first(chosen)
    places: dict[str | None, int] = dict(zip(ordered, range(len(ordered)), strict=True))
    names = [chosen[key] for key in ordered]
    recoded = [places.get(key, -1) for key in keys]
    if recoded == list(range(len(values))):
        return Categories(codes.astype(np.int32, copy=False), names)
    return Categories(np.array([*recoded, -1], np.int32)[codes], names)


def shown_names(counts: Mapping[str, int]) -> dict[str, str]:
    """From how often each name is so spelled to each key's commonest spelling, in their order."""
    names = list(counts)
    chosen = _commonest_spellings(list(map(_key_of, names)), names, list(counts.values()))
    return {key: chosen[key] for key in _numbers_first(chosen)}


def join_categories(pieces: Sequence[Categories]) -> Categories:
    if len(pieces) == 1:
        return pieces[0]
    names: list[str] = []
    codes = []
    for piece in pieces:
        codes.append(np.where(piece.codes < 0, -1, piece.codes + len(names)))
        names += piece.names
    # Files that give a code different labels leave it without one.
    aliases = pieces[0].aliases if all(p.aliases == pieces[0].aliases for p in pieces) else {}
    return replace(merge_spellings(np.concatenate(codes), names), aliases=aliases)


def categories_of_numbers(values: NDArray[np.generic]) -> Categories:
    """Categories of a boolean, integer or float array. Labels, close together, need no sort."""
    if values.dtype == np.bool_:
        return merge_spellings(values.view(np.int8), ["False", "True"])
    if len(values):
        low, high = values.min().item(), values.max().item()
        if high - low < 1024 and abs(low) < 2**30:
            codes = values.astype(np.int32)
            if values.dtype.kind != "f" or np.array_equal(codes, values):
                if low:
                    codes -= int(low)
                return merge_spellings(codes, range(int(low), int(high) + 1))
    distinct, inverse = np.unique(values, return_inverse=True)
    if values.dtype.kind == "f":
        return merge_spellings(inverse, list(distinct))
    return Categories(inverse.astype(np.int32), list(map(str, distinct.tolist())))


def count_codes(codes: NDArray[np.integer], size: int) -> list[int]:
    if size <= 4:  # Several times as fast as bincount, which widens the codes first.
        return [int(np.count_nonzero(codes == code)) for code in range(size)]
    return np.bincount(codes.astype(np.intp) + 1, minlength=size + 1)[1:].tolist()


def _key_of(name: str) -> str:
    if "," in name and _COMMA_FRACTION.fullmatch(name):
        return name.replace(",", ".")
    return name.casefold()


def _commonest_spellings(
    keys: list[str | None], spellings: list[str], counts: list[int]
) -> dict[str, str]:
    totals: Counter[tuple[str, str]] = Counter()
    for key, name, count in zip(keys, spellings, counts, strict=True):
        if key is not None:
            totals[key, name] += count
    best_first = sorted(totals, key=lambda pair: (-totals[pair], pair[1].isupper(), pair[1]))
    return dict(reversed(best_first))


def _numbers_first(keys: Iterable[str]) -> list[str]:
    numbers: list[str] = []
    words: list[str] = []
    for key in sorted(keys):
        (numbers if key.removeprefix("-").replace(".", "", 1).isdecimal() else words).append(key)
    return sorted(numbers, key=float) + words
