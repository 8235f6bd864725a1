"""The title and the currency that a user gives the page."""

from dataclasses import dataclass

from outroll.messages.currency import before_digits, currency_unit
from outroll.messages.errors import InputError
from outroll.messages.numbers import UNDEFINED, money_text

LONGEST_TITLE = 200


@dataclass(frozen=True)
class Theme:
    title: str | None = None
    currency: str | None = None

    def __post_init__(self) -> None:
        if not _is_text(self.title, LONGEST_TITLE):
            raise InputError("unusable-title", name=str(self.title), most=LONGEST_TITLE)
        currency_unit(self.currency)

    @property
    def unit(self) -> str:
        return currency_unit(self.currency)

    @property
    def prefix(self) -> str:
        return before_digits(self.unit)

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
