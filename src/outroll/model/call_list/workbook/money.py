"""Sums of money in a workbook: the format of their cells, and what was stated, in words."""

from outroll.messages.currency import before_digits
from outroll.messages.text import quoted
from outroll.stats.money.cell_values import CellValues, Term


def money_format(currency: str) -> str:
    literal = before_digits(currency).replace('"', r'"\""')
    return f'"{literal}"' * bool(literal) + "#,##0.00"


def values_in_words(values: CellValues, currency: str, positive: str) -> str:
    def said(term: Term) -> str:
        return _sum(term, before_digits(currency))

    yes = quoted(positive)
    if values.is_of_contact:
        earns, costs = said(values.tp - values.fp), said(Term() - values.fp)
        return f"Each {yes} earns {earns}, and each contact costs {costs}."
    return (
        f"With a contact, each {yes} is worth {said(values.tp)} and any other {said(values.fp)}. "
        f"Without, each {yes} is worth {said(values.fn)} and any other {said(values.tn)}."
    )


def _sum(term: Term, sign: str) -> str:
    parts = [
        (factor, f"{abs(factor):,.15g} × " * (abs(factor) != 1) + f"its {quoted(column)}")
        for column, factor in term.factors.items()
    ]
    if term.constant or not parts:
        size = abs(term.constant)
        digits = f"{size:,.2f}".removesuffix(".00") if round(size, 2) == size else f"{size:,.15g}"
        parts.append((term.constant, sign + digits))
    (number, first), *others = parts
    rest = (f" {'less' if by < 0 else 'plus'} {words}" for by, words in others)
    return "−" * (number < 0) + first + "".join(rest)
