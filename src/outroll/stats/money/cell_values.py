"""Money as it was stated: for each cell a constant, plus factors times columns."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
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
    # Further factors, each with its column.
    more: tuple[tuple[float, str], ...] = ()

    @staticmethod
    def of_parts(constant: float, factors: Mapping[str, float], written: str = "") -> "Term":
        parts = [(factor, column) for column, factor in factors.items() if factor]
        factor, column = parts[0] if parts else (0.0, None)
        return Term(constant + 0.0, factor, column, written, tuple(parts[1:]))

    @property
    def factors(self) -> dict[str, float]:
        """By column."""
        first = {} if self.column is None else {self.column: self.factor}
        return first | {column: factor for factor, column in self.more}

    def of(self, numbers: Mapping[str, Array]) -> Any:
        parts = (by * np.asarray(numbers[name], np.float64) for name, by in self.factors.items())
        return sum(parts, self.constant)

    def __sub__(self, other: "Term") -> "Term":
        own, others = self.factors, other.factors
        factors = {name: _less(own.get(name, 0), others.get(name, 0)) for name in own | others}
        written = " ".join(filter(None, (self.written, other.written)))
        return Term.of_parts(_less(self.constant, other.constant), factors, written)

    def __str__(self) -> str:
        """As `value` takes it."""
        if self.factor and self.column is None:
            return "an array"
        summands = [_summand(factor, column) for column, factor in self.factors.items()]
        summands += [_digits(self.constant)] * bool(self.constant or not summands)
        return summands[0] + "".join(one if one[0] == "-" else f"+{one}" for one in summands[1:])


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
            term = Term(factor=1.0) if _is_array(stated) else _term(stated)
            if term is None:
                raise InputError("bad-earnings.term", cell_word=cell, name=str(stated), how=_HOW)
            terms[cell] = term
        if not any(term.constant or term.factor for term in terms.values()):
            raise InputError("bad-earnings.worthless", how=_HOW)
        values = CellValues(**terms)
        if doubt := next(values.doubts(), None):
            raise InputError(doubt.key, **doubt.fields)
        return values

    @staticmethod
    def stated(value: Any = None, earns: Any = None, costs: Any = None) -> "CellValues | None":
        """From four free cells, or from what a hit earns and what acting on any row costs."""
        if earns is None and costs is None:
            return None if value is None else CellValues.parse(value)
        if value is not None:
            raise InputError("money-stated-twice")
        if earns is None or costs is None:
            raise InputError("half-the-money.earns" if earns is None else "half-the-money.costs")
        earning, cost = _amount("earns", earns), _amount("costs", costs)
        if not (earning.factor or cost.factor) and earning.constant <= cost.constant:
            raise InputError("cannot-pay", earns_money=earning.constant, costs_money=cost.constant)
        # A hit was acted on too, so it bears the cost as well.
        return CellValues(tp=earning - cost, fp=Term() - cost)

    @property
    def is_of_contact(self) -> bool:
        """Whether it is just what a hit earns and what acting costs."""
        return self.fn == self.tn == Term()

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
        return tuple(dict.fromkeys(name for term in self.terms.values() for name in term.factors))

    @property
    def roles(self) -> dict[str, str]:
        """Each column of each cell, under a name of its own."""
        return {
            value_role(cell, place): column
            for cell, term in self.terms.items()
            for place, column in enumerate(term.factors)
        }

    @property
    def carried(self) -> tuple[str, ...]:
        """The cells whose values each row takes along: all, unless leaving earns nothing."""
        return ("tp", "fp") if self.is_of_contact else Matrix._fields

    def doubts(self) -> Iterator[Finding]:
        """A mistake that earns more than the right answer is most often a cost without a minus.

        Such values are refused, but a model file may hold them.
        """
        for cell, right in ("fp", self.tn), ("fn", self.tp):
            wrong = self.terms[cell]
            if not (wrong.factor or right.factor) and wrong.constant > right.constant:
                cost = _digits(-wrong.constant) if wrong.constant > 0 else None
                yield Finding(
                    f"mistake-earns.{cell}",
                    number=str(wrong),
                    right_number=str(right),
                    cost_number=cost,
                )

    def check_unambiguous(self, names: Iterable[str]) -> None:
        """Refuse `Charges-2024` as a difference where the table has a column of that name."""
        for name in names:
            for term in self.terms.values():
                bare = re.sub(_BRACKETED, "", term.written).casefold()
                whole = rf"(?<![\w.]){re.escape(name.casefold())}(?![\w.])"
                shorter = [one for one in term.factors if one.casefold() in name.casefold()]
                if shorter and re.search("[-+−*×]", name) and re.search(whole, bare):
                    raise InputError(
                        "ambiguous-value",
                        name=term.written,
                        column=name,
                        shorter_column=shorter[0],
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
            | ({"more": list(map(list, term.more))} if term.more else {})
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
            more = tuple((float(by), str(name)) for by, name in saved[cell].get("more", ()))
            terms[cell] = Term(constant, factor, column, more=more)
            if not (_is_finite(terms[cell]) and is_named and (factor or not more)):
                raise ValueError(f"the value of {cell} is not a constant and factors on columns")
        return CellValues(**terms)

    def __str__(self) -> str:
        return ",".join(f"{cell}={term}" for cell, term in self.terms.items() if term != Term())


def expected_gain(probabilities: Array, tp: Any, fp: Any, fn: Any, tn: Any) -> Array:
    chances = np.asarray(probabilities, np.float64)
    return chances * (tp - fn) + (1 - chances) * (fp - tn)


def value_role(cell: str, place: int) -> str:
    return f"{cell} {place + 1}" if place else cell


def is_value_role(role: str) -> bool:
    return role.partition(" ")[0] in Matrix._fields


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


def _amount(option: str, stated: Any) -> Term:
    if (term := None if _is_array(stated) else _term(stated)) is None:
        raise InputError("bad-earnings.amount", option=option, name=f"{stated!s:.60}")
    if max([term.constant, *term.factors.values()]) <= 0 and term != Term():
        raise InputError("bad-earnings.negative", option=option, name=str(stated))
    return term


def _term(stated: Any) -> Term | None:
    number = _as_number(stated)
    term = Term(number) if number is not None else None
    if term is None and isinstance(stated, str):
        term = _sum(stated.strip())
    return term if term is not None and _is_finite(term) else None


def _is_finite(term: Term) -> bool:
    return all(abs(one) < LARGEST for one in (term.constant, term.factor, *term.factors.values()))


def _sum(text: str) -> Term | None:
    constant, factors, start = 0.0, dict[str, float](), 0
    while start < len(text):
        part = _SUMMAND.match(text, start)
        if part is None or (start and not part["sign"]):
            return None
        numbers = (part[place] for place in ("before", "after", "constant") if part[place])
        amount = math.prod(float(number.replace("−", "-")) for number in numbers)
        amount *= -1.0 if part["sign"] in ("-", "−") else 1.0
        if name := part["name"]:
            column = name[1:-1].replace("]]", "]") if name[0] == "[" else name
            factors[column] = factors.get(column, 0.0) + amount
        else:
            constant += amount
        start = part.end()
    return Term.of_parts(constant, factors, text) if text else None


def _less(number: float, other: float) -> float:
    """In decimals, so that 0.3 less 0.1 reads 0.2."""
    return float(Decimal(repr(number)) - Decimal(repr(other)))


def _summand(factor: float, column: str) -> str:
    is_plain = re.fullmatch(_WORDS, column) and _as_number(column) is None
    times = {1.0: "", -1.0: "-"}.get(factor, f"{_digits(factor)}*")
    return times + (column if is_plain else _in_brackets(column))


def _as_number(stated: Any) -> float | None:
    try:
        return float(str(stated).replace("−", "-"))
    except ValueError:
        return None


def _digits(number: float) -> str:
    return repr(number).removesuffix(".0")


def _in_brackets(name: str) -> str:
    return f"[{name.replace(']', ']]')}]"
