"""Codes that merely read as numbers or dates: postcodes, versions, articles, diagnoses."""

import re
from dataclasses import dataclass, field

import pyarrow.compute as pc

from outroll.tables.cells import arrow

_HEADING = re.compile(
    r"(?i)(version|code|diagnos[ei]s?|nummer|(\b|_)(icd[-_ ]?\d*|dx|sku|article|artikel|no|nr))"
    r"\.?$"
)
# A postcode, two telephone numbers, an article such as 12E3, and a paragraph such as "3.".
_NUMBER_CODE = r"^'|^[-+(]?0\d|^\+\d[\d ]{6,}$|^\d{3} \d{3} \d{3}$|^\d+[eE]\d+$|^\d\d+[eE]|^\d+\.$"
# +49, (12) and 5- are signed numbers only in a column that is plainly one of amounts.
_ODD_SIGN = r"^(\+\d+|\(\d+\)|\d+-)$"
_AMOUNT = r"^[-−]|\d[.,]\d|[%\p{Sc}]|\pL\pL"
# An article such as 4711-01-02, and a version such as 2024.1.3.
_FAR_YEAR = r"(0\d|1[0-6]|2[3-9]|[3-9]\d)\d\d"
_DATE_CODE = rf"^{_FAR_YEAR}[-./]|^\d\d?[-./]\d\d?[-./]{_FAR_YEAR}$|^\d{{4}}\.(\d\.|\d\d\.\d$)"
# In a far year, these are how programs say "always" and "never".
_TURN_OF_THE_YEAR = r"12[-./]31|31[-./]12|0?1[-./]0?1\b"
# 10.11.12 is a date only in a column that also has the likes of 13.11.12 or 01.11.24.
_THREE_PAIRS = r"^\d\d?[-.]\d\d?[-.]\d\d$"
_PLAINLY_A_DAY = r"^(\d\d?[-.])?(1[3-9]|[23]\d)[-.]|^0\d\.\d\d\.[2-9]\d$"
_MOST_DECIMALS = 6


def is_named_as_code(column: str) -> bool:
    return _HEADING.search(column) is not None


def are_plain_whole_numbers(texts: arrow.Column) -> bool:
    return bool(arrow.matches(texts, r"^(0|-?[1-9]\d*)$").all())


@dataclass
class Lookalikes:
    """What a column's cells so far say for and against their being codes."""

    _has_code: bool = False
    _has_doubt: bool = False
    _is_vouched_for: bool = False
    # The numbers of decimals that cells have, and those of the cells that end in a zero.
    _decimals: set[int] = field(default_factory=set)
    _padded: set[int] = field(default_factory=set)

    @property
    def are_codes(self) -> bool:
        # Amounts have equally many decimals, or no needless ones but that of 3.0. So 1.10 beside
        # 1.9 is a version, and 250.0 beside 428 a diagnosis.
        is_uneven = max(self._padded, default=0) > 1 and len(self._decimals - {0}) > 1
        is_uneven = is_uneven or (1 in self._padded and 0 in self._decimals)
        return self._has_code or is_uneven or (self._has_doubt and not self._is_vouched_for)

    @property
    def fixed_decimals(self) -> int:
        """How many it takes to show 12.50 as it was typed; 0 where none are needed."""
        most = max(self._padded, default=0)
        return most if self._decimals - {0} == {most} and most <= _MOST_DECIMALS else 0

    def add_numbers(self, texts: arrow.Column, mark: str) -> None:
        self._has_code |= bool(arrow.matches(texts, _NUMBER_CODE).any())
        self._weigh(texts, _ODD_SIGN, _AMOUNT)
        # A sign, a unit or a thousands mark says amount, and a zero is written in any way.
        bare = texts.filter(arrow.from_numpy(arrow.matches(texts, rf"^\d+([{mark}]\d+)?$")))
        bare = bare.filter(arrow.from_numpy(arrow.matches(bare, "[1-9]")))
        fractions = pc.replace_substring_regex(bare, rf"^\d+[{mark}]?", "")
        lengths = arrow.to_numpy(pc.binary_length(fractions))
        self._decimals.update(lengths.tolist())
        self._padded.update(lengths[arrow.matches(fractions, "0$")].tolist())

    def add_dates(self, texts: arrow.Column) -> None:
        self._has_code |= bool(
            (arrow.matches(texts, _DATE_CODE) & ~arrow.matches(texts, _TURN_OF_THE_YEAR)).any()
        )
        self._weigh(texts, _THREE_PAIRS, _PLAINLY_A_DAY)

    def _weigh(self, texts: arrow.Column, doubt: str, proof: str) -> None:
        self._has_doubt |= bool(arrow.matches(texts, doubt).any())
        self._is_vouched_for |= bool(arrow.matches(texts, proof).any())
