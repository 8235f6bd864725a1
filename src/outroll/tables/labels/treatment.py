"""Which rows were contacted, and which are the control group."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.fields import few
from outroll.messages.places import Locator
from outroll.tables.cells.categories import Categories, category_key, is_missing_word
from outroll.tables.labels.labels import NO_WORDS, YES_WORDS
from outroll.tables.names import matching

# What the rows of a second kind of contact are marked with. They are left out.
OTHER_ARM = -1.0
MOST_ARMS = 5
_CONTROL = re.compile(
    r"(is )?(control|controls|ctrl|hold ?out|held out|placebo|kontroll(e|gruppe)?"
    r"|(no|not|non) (treatment|treated|contact(ed)?|e? ?mail(ed|ing)?|call(ed)?|offer|campaign)"
    r"|un ?(treated|contacted|mailed|called|exposed))"
    r"( (group|flag|flg))?"
)
_TREATMENT = re.compile(r"(is |was )?(treatment|treated|treat)( (group|flag|flg))?")


def _words(name: str) -> str:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", parted.casefold()))


def _is_control(name: str) -> bool:
    return bool(_CONTROL.fullmatch(_words(name)))


def _filled(names: Sequence[str]) -> list[str]:
    """Beside one other value, "None" is no gap but the lack of a contact."""
    kept = [name for name in names if not is_missing_word(name)]
    return [*kept, *(name for name in names if category_key(name) == "none" and len(kept) == 1)]


def _is_yes_or_no(names: Sequence[str]) -> bool:
    return {category_key(name) for name in names} <= YES_WORDS | NO_WORDS


def marks_control_group(column: str, names: Sequence[str]) -> bool:
    """Plainly so: by one of its few values, or by its heading over a yes and a no."""
    names = _filled(names)
    if not 2 <= len(names) <= MOST_ARMS:
        return False
    is_headed = _is_control(column) or bool(_TREATMENT.fullmatch(_words(column)))
    return sum(map(_is_control, names)) == 1 or (is_headed and _is_yes_or_no(names))


def named_treatment(given: str, columns: Sequence[str]) -> tuple[str, str | None]:
    """The column of COL or COL=VALUE, and the value. A heading may itself have an equals sign."""
    if "=" not in given or matching(given, columns):
        return given, None
    signs = [sign.start() for sign in re.finditer("=", given)]
    sign = next((at for at in reversed(signs) if matching(given[:at], columns)), signs[0])
    return given[:sign].strip(), given[sign + 1 :].strip()


@dataclass(frozen=True)
class Treatment:
    """It is settled from the first rows. One arm is None where those have only the other."""

    column: str
    treated: str | None
    control: str | None
    others: tuple[str, ...] = ()

    @staticmethod
    def settle(column: str, names: Sequence[str], value: str | None) -> "Treatment":
        names = _filled(names)
        if value is None:
            value = _conventional(column, names)
        treated = [n for n in names if value is not None and category_key(n) == category_key(value)]
        rest = [name for name in names if name not in treated]
        if len(rest) < 2:
            return Treatment(column, treated[0] if treated else value, rest[0] if rest else None)
        controls = list(filter(_is_control, rest))
        if not treated:
            raise InputError("no-arms.absent", column=column, name=value, cells=few(names, 8))
        if len(controls) != 1 or len(names) > MOST_ARMS:
            raise InputError("no-arms.many", column=column, cells=few(names, 8))
        return Treatment(
            column, treated[0], controls[0], tuple(n for n in rest if n != controls[0])
        )

    @property
    def findings(self) -> list[Finding]:
        if not self.others:
            return []
        return [
            Finding(
                "other-arms",
                column=self.column,
                names=self.others,
                treated_name=self.treated,
                control_name=self.control,
            )
        ]

    def mark(self, cells: Categories, where: Locator) -> NDArray[np.float64]:
        """1 for the treated, 0 for the control group, and NaN for an empty cell."""
        marks = dict.fromkeys(map(category_key, self.others), OTHER_ARM)
        for mark, name in enumerate((self.control, self.treated)):
            marks |= {} if name is None else {category_key(name): mark}
        known = [marks.get(category_key(name), np.nan) for name in cells.names]
        strangers = [
            code
            for code, name in enumerate(cells.names)
            if np.isnan(known[code]) and not is_missing_word(name)
        ]
        if strangers and None in (self.treated, self.control):
            known[strangers.pop(0)] = float(self.treated is None)
        if strangers:
            place, cell = (
                where(int((cells.codes == strangers[0]).argmax())),
                cells.names[strangers[0]],
            )
            raise InputError("no-arms.third", column=self.column, cell=cell, place=place)
        return np.array([*known, np.nan])[cells.codes]


def _conventional(column: str, names: Sequence[str]) -> str | None:
    """The treated value, or None if these rows are all of the control group."""
    is_control = [_is_control(name) or category_key(name) == "none" for name in names]
    if _is_yes_or_no(names):
        # Under a heading such as "Control", a yes is who was left alone.
        words = YES_WORDS if _is_control(column) else NO_WORDS
        is_control = [category_key(name) in words for name in names]
    rest = [name for name, is_it in zip(names, is_control, strict=True) if not is_it]
    named = [n for n in rest if _TREATMENT.fullmatch(_words(n)) or _is_yes_or_no([n])]
    if len(named) == 1 and len(names) <= 2:
        return named[0]
    if any(is_control) and len(rest) <= 1:
        return rest[0] if rest else None
    if not rest:
        raise InputError("no-arms.one", column=column, is_treated=False)
    offer = f"{column}={rest[-1]}" if len(names) <= MOST_ARMS else None
    raise InputError("no-arms.unnamed", column=column, cells=few(names, 8), offer_name=offer)
