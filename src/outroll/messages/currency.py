"""The sign or code that a user puts beside her sums of money."""

from outroll.messages.errors import InputError
from outroll.messages.text import printable

_LONGEST = 8
# Beside a sum, these would read as part of the number.
_OF_NUMBERS = set("0123456789+-−%")
# A name would read badly before the digits. Each may also end in "s".
_SIGNS = {
    "€": ("euro",),
    "$": ("dollar", "us dollar", "peso"),
    "£": ("pound", "sterling", "pound sterling", "pounds sterling"),
    "¥": ("yen", "yuan"),
    "₹": ("rupee",),
    "Fr.": ("franc", "franken"),
    "CHF": ("swiss franc",),
    "kr": ("krona", "kronor", "krone", "kroner"),
    "zł": ("zloty", "złoty"),
}
_BY_NAME = {name + s: sign for sign, names in _SIGNS.items() for name in names for s in ("", "s")}


def currency_unit(given: object) -> str:
    """Empty for None. A usual currency's name becomes its sign."""
    if given is None:
        return ""
    unit = given.strip() if isinstance(given, str) else ""
    unit = _BY_NAME.get(unit.lower(), unit)
    if not 0 < len(unit) <= _LONGEST or set(printable(unit)) & _OF_NUMBERS:
        raise InputError("unusable-currency", name=str(given))
    return printable(unit)


def before_digits(unit: str) -> str:
    """€120, but CHF 120."""
    return unit + "\u00a0" * (unit[-1:].isalpha() or unit.endswith("."))
