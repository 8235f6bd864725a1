"""The title and the currency that a user gives the page."""

from dataclasses import dataclass

from outroll.messages.errors import InputError
from outroll.messages.numbers import UNDEFINED, money_text
from outroll.messages.text import printable

LONGEST_TITLE, LONGEST_CURRENCY = 200, 8
# Beside a sum, these would read as part of the number.
_OF_NUMBERS = "0123456789+-−%"


@dataclass(frozen=True)
class Theme:
    title: str | None = None
    currency: str | None = None

    def __post_init__(self) -> None:
        if not _is_text(self.title, LONGEST_TITLE):
            raise InputError("unusable-title", name=str(self.title), most=LONGEST_TITLE)
        if not _is_text(self.currency, LONGEST_CURRENCY) or set(self.unit) & set(_OF_NUMBERS):
            raise InputError("unusable-currency", name=str(self.currency))

    @property
    def unit(self) -> str:
        return printable((self.currency or "").strip())

    @property
    def prefix(self) -> str:
        """What stands before the digits: €120, but CHF 120."""
        return self.unit + "\u00a0" * (self.unit[-1:].isalpha() or self.unit.endswith("."))

    def money(self, value: float | None, signed: bool = False) -> str:
        """As `money` in assets/format.js."""
        if value is None:
            return UNDEFINED
        sign = "−" if value < 0 else "+" * (signed and value > 0)
        size = abs(value)
        digits = money_text(size)
        if self.unit and 0.1 <= size < 100 and not float(size).is_integer():
            digits = f"{size:.2f}"
        # Without the joiner a line may break between the sign and the currency.
        return sign + "\u2060" * bool(sign and self.unit) + self.prefix + digits


def _is_text(given: object, longest: int) -> bool:
    return given is None or (isinstance(given, str) and 0 < len(given.strip()) <= longest)
