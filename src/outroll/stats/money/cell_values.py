"""`value` as it was stated: for each cell a constant, plus a factor times a column."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.stats.tally.metrics import Matrix
from outroll.stats.tally.tally import Array

LARGEST = 1e30

_HOW = Message("bad-earnings.how")
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+−]?\d+)?"
_BRACKETED = r"\[(?:[^\]]|\]\])+\]"
_WORDS = r"[^\W\d][\w.]*(?: +[\w.]+)*"
_NAME = f"{_BRACKETED}|{_WORDS}"
_SUMMAND = re.compile(
    rf"\s*(?P<sign>[-+−]?)\s*(?:(?:(?P<before>{_NUMBER})\s*[*×]\s*)?(?P<name>{_NAME})"
    rf"(?:\s*[*×]\s*(?P<after>[-−]?{_NUMBER}))?|(?P<constant>{_NUMBER}))\s*"
)


@dataclass(frozen=True)
class Term:
    """`constant + factor * column`. A factor without a column is on an array from the caller."""

    constant: float = 0.0
    factor: float = 0.0
    column: str | None = None
    written: str = field(default="", compare=False, repr=False)

    def of(self, numbers: Mapping[str, Array]) -> Any:
        if self.column is None:
            return self.constant
        return self.constant + self.factor * np.asarray(numbers[self.column], np.float64)

    def __str__(self) -> str:
        """As `value` takes it."""
        if not self.factor:
            return _digits(self.constant)
        if self.column is None:
            return "an array"
        is_plain = re.fullmatch(_WORDS, self.column) and _as_number(self.column) is None
        name = self.column if is_plain else _in_brackets(self.column)
        factor = {1.0: "", -1.0: "-"}.get(self.factor, f"{_digits(self.factor)}*")
        constant = "+" * (self.constant > 0) + _digits(self.constant) if self.constant else ""
        return factor + name + constant


@dataclass(frozen=True)
class CellValues:
    """What a case earns in each cell of the matrix; a cost is negative."""

    tp: Term = Term()
    fp: Term = Term()
    fn: Term = Term()
    tn: Term = Term()

    @staticmethod
    def parse(given: str | Mapping[str, Any]) -> "CellValues":
        """Of an array in a mapping, only that it is there is kept; `arrays_in` gives it."""
        terms: dict[str, Term] = {}
        for name, stated in _pairs(given):
            cell = str(name).strip().lower()
            if cell not in Matrix._fields:
                raise InputError("bad-earnings.cell", name=str(name).strip(), how=_HOW)
            if cell in terms:
                raise InputError("bad-earnings.twice", cell_word=cell, how=_HOW)
            terms[cell] = Term(factor=1.0) if _is_array(stated) else _term(cell, stated)
        if not any(term.constant or term.factor for term in terms.values()):
            raise InputError("bad-earnings.worthless", how=_HOW)
        return CellValues(**terms)

    @property
    def terms(self) -> dict[str, Term]:
        return {cell: getattr(self, cell) for cell in Matrix._fields}

    @property
    def by_row(self) -> bool:
        return any(term.factor for term in self.terms.values())

    @property
    def has_arrays(self) -> bool:
        """If so, the values belong to the rows that they came with, and to no other table."""
        return any(term.factor and term.column is None for term in self.terms.values())

    @property
    def columns(self) -> tuple[str, ...]:
        named = (term.column for term in self.terms.values() if term.column is not None)
        return tuple(dict.fromkeys(named))

    @property
    def carried(self) -> tuple[str, ...]:
        """The cells whose values each row takes along: all, unless leaving earns nothing."""
        return ("tp", "fp") if self.fn == self.tn == Term() else Matrix._fields

    def doubts(self) -> Iterator[Finding]:
        """A mistake that earns more than the right answer is most often a cost without a minus."""
        for cell, right in ("fp", self.tn), ("fn", self.tp):
            wrong = self.terms[cell]
            if not (wrong.factor or right.factor) and wrong.constant > max(right.constant, 0):
                yield Finding(f"mistake-earns.{cell}", number=str(wrong))

    def check_unambiguous(self, names: Iterable[str]) -> None:
        """Refuse `Charges-2024` as a difference where the table has a column of that name."""
        for name in names:
            for cell, term in self.terms.items():
                bare = re.sub(_BRACKETED, "", term.written).casefold()
                whole = rf"(?<![\w.]){re.escape(name.casefold())}(?![\w.])"
                is_longer = term.column and term.column.casefold() in name.casefold()
                if is_longer and re.search("[-+−*×]", name) and re.search(whole, bare):
                    raise InputError(
                        "ambiguous-value",
                        cell_word=cell,
                        name=term.written,
                        column=name,
                        shorter_column=term.column,
                        bracketed_column=_in_brackets(name),
                    )

    def expected_gain(self, probabilities: Array, numbers: Mapping[str, Array]) -> Array:
        """What flagging each row is expected to earn over leaving it, given the `columns`."""
        if self.has_arrays:
            raise ValueError("Values from arrays have no columns to be worked out from.")
        return expected_gain(probabilities, *(term.of(numbers) for term in self.terms.values()))

    def to_dict(self) -> dict[str, dict[str, Any]]:
        return {
            cell: {"constant": term.constant, "factor": term.factor, "column": term.column}
            for cell, term in self.terms.items()
        }

    @staticmethod
    def from_dict(saved: Mapping[str, Mapping[str, Any]]) -> "CellValues":
        """Raises KeyError, TypeError or ValueError unless `to_dict` made it, without arrays."""
        terms = {}
        for cell in Matrix._fields:
            constant, factor = float(saved[cell]["constant"]), float(saved[cell]["factor"])
            column = saved[cell]["column"]
            is_named = isinstance(column, str) if factor else column is None
            if not (abs(constant) < LARGEST and abs(factor) < LARGEST and is_named):
                raise ValueError(f"the value of {cell} is not a constant and a factor on a column")
            terms[cell] = Term(constant, factor, column)
        return CellValues(**terms)

    def __str__(self) -> str:
        return ",".join(f"{cell}={term}" for cell, term in self.terms.items() if term != Term())


def expected_gain(probabilities: Array, tp: Any, fp: Any, fn: Any, tn: Any) -> Array:
    chances = np.asarray(probabilities, np.float64)
    return chances * (tp - fn) + (1 - chances) * (fp - tn)


def arrays_in(given: str | Mapping[str, Any] | None) -> dict[str, Any]:
    """The cells that were given an array, each with it."""
    pairs = given.items() if isinstance(given, Mapping) else ()
    return {str(name).strip().lower(): stated for name, stated in pairs if _is_array(stated)}


def _is_array(stated: Any) -> bool:
    is_sized = hasattr(stated, "__len__") and getattr(stated, "ndim", 1) > 0
    return is_sized and not isinstance(stated, str | bytes | Mapping)


def _pairs(given: str | Mapping[str, Any]) -> list[tuple[Any, Any]]:
    if isinstance(given, Mapping):
        return list(given.items())
    if _is_array(given):
        raise InputError("bad-earnings.array")
    parts = re.findall(f"(?:{_BRACKETED}|[^,])+", str(given))
    return [part.partition("=")[::2] for part in parts if part.strip()]


def _term(cell: str, stated: Any) -> Term:
    number = _as_number(stated)
    term = Term(number) if number is not None else None
    if term is None and isinstance(stated, str):
        term = _sum(stated.strip())
    if term is None or not (abs(term.constant) < LARGEST and abs(term.factor) < LARGEST):
        raise InputError("bad-earnings.term", cell_word=cell, name=str(stated), how=_HOW)
    return term


def _sum(text: str) -> Term | None:
    constant, factor, column, start = 0.0, 0.0, None, 0
    while start < len(text):
        part = _SUMMAND.match(text, start)
        if part is None or (start and not part["sign"]) or (part["name"] and column):
            return None
        numbers = (part[place] for place in ("before", "after", "constant") if part[place])
        amount = math.prod(float(number.replace("−", "-")) for number in numbers)
        amount *= -1.0 if part["sign"] in ("-", "−") else 1.0
        if name := part["name"]:
            factor, column = amount, name[1:-1].replace("]]", "]") if name[0] == "[" else name
        else:
            constant += amount
        start = part.end()
    return Term(constant, factor + 0.0, column if factor else None, text) if text else None


def _as_number(stated: Any) -> float | None:
    try:
        return float(str(stated).replace("−", "-"))
    except ValueError:
        return None


def _digits(number: float) -> str:
    return repr(number).removesuffix(".0")


def _in_brackets(name: str) -> str:
    return f"[{name.replace(']', ']]')}]"
