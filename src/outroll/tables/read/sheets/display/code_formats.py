"""Cell formats that show a whole number as a code: 00000, 000-0000, (###) ###-####."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

# Text in quotes, an escaped character, one that only takes room, a bracket, or any other.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[([^]]*)\]|(.)')
_CONDITION = re.compile(r"(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)")
_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
# Outside quotes these make a format one for amounts, fractions, dates or text.
_OF_ANOTHER_KIND = re.compile(r"[.,%/?@a-zA-Z]")
_PARTS_OF_A_CODE = set("-–()/")


class _Section(NamedTuple):
    """`texts` stand before, between and after the `digits`, each of which is 0 or #."""

    applies: Callable[[int], bool]
    digits: str
    texts: list[str]

    @property
    def is_code(self) -> bool:
        pads = "0" in self.digits[:-1] or self.texts[0].endswith("0")
        is_parted = not _PARTS_OF_A_CODE.isdisjoint("".join(self.texts[1:-1]))
        return bool(self.digits) and (pads or is_parted)

    def shown(self, number: int) -> str:
        places = len(self.digits)
        figures = str(number or "").zfill(len(self.digits.lstrip("#")))
        fill = [""] * (places - len(figures)) + list(figures[-places:])
        fill[0] = figures[:-places] + fill[0]
        return ("".join(map(operator.add, self.texts, fill)) + self.texts[-1]).strip()


def is_for_codes(cell_format: str) -> bool:
    return any(section.is_code for section in _sections(cell_format))


def as_shown(number: float, cell_format: str) -> str | None:
    """None unless the format makes a code of this number."""
    if number < 0 or not number.is_integer():
        return None
    section = next((one for one in _sections(cell_format) if one.applies(int(number))), None)
    return section.shown(int(number)) if section and section.is_code else None


@lru_cache(256)
def _sections(cell_format: str) -> list[_Section]:
    """Those that a number from zero up may take, in the order in which they are tried."""
    sections: list[_Section] = []
    condition, digits, texts, is_other = None, "", [""], False
    for quoted, escaped, bracket, bare in [*_TOKEN.findall(cell_format), ("", "", "", ";")]:
        if bare == ";":
            sections.append(_Section(_test_of(condition), "" if is_other else digits, texts))
            if condition is None:
                break
            condition, digits, texts, is_other = None, "", [""], False
        elif bare in ("0", "#"):
            digits += bare
            texts.append("")
        else:
            condition = _CONDITION.fullmatch(bracket) or condition
            is_other = is_other or bool(_OF_ANOTHER_KIND.match(bare))
            texts[-1] += quoted + escaped + bare
    return sections


def _test_of(condition: re.Match[str] | None) -> Callable[[int], bool]:
    if condition is None:
        return lambda number: True
    compare, bound = _COMPARISONS[condition[1]], float(condition[2])
    return lambda number: compare(number, bound)
