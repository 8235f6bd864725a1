"""What the declaration of an option holds, and the simple checks that follow from it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

from outroll.messages.errors import InputError
from outroll.messages.voices import Remedy, Voice


class Control(NamedTuple):
    """How the app's form sets an option."""

    kind: Literal["tick", "choose", "type", "press"]
    label: str


class Range(NamedTuple):
    """Both ends are allowed. `wording` is the variant of "bad-value" that describes it."""

    least: float
    most: float
    wording: str = "number"


@dataclass(frozen=True)
class Option:
    name: str  # that of its flag, with underscores
    metavar: str | None  # None for a switch
    help: str
    verbs: tuple[str, ...]
    _: KW_ONLY
    type: Any = str  # of one value on the command line
    default: Any = None  # in Python
    choices: tuple[str, ...] = ()
    range: Range | None = None
    repeats: bool = False
    required: bool = False
    everyday: bool = False  # The help shows it first.
    group: str = ""
    control: Control | None = None
    keyword: str = ""  # where Python does not spell it as `name`
    per_verb: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # fields that differ

    @property
    def flag(self) -> str:
        return Voice().setting(Remedy(self.name))

    @property
    def as_typed(self) -> Any:
        """Its default on the command line."""
        if isinstance(self.default, tuple):
            return ",".join(f"{one:g}" for one in self.default)
        return self.default

    def for_verb(self, verb: str) -> "Option":
        fields = {"keyword": self.keyword or self.name, **self.per_verb.get(verb, {})}
        return replace(self, **fields)

    def checked(self, given: Any) -> Any:
        """Refuses what is not among its choices or in its range. A number takes its type."""
        if given is None and not (self.default or self.required):
            return self.default
        if self.choices and not (isinstance(given, str) and given in self.choices):
            raise self._refusal("choice", given, words=self.choices)
        if self.range is None:
            return bool(given) if self.type is bool else given
        least, most, wording = self.range
        is_number = isinstance(given, Integral if self.type is int else Real)
        if not (is_number and least <= given <= most):
            raise self._refusal(wording, given, least=least, most=most)
        return self.type(given)

    def _refusal(self, wording: str, given: Any, **fields: Any) -> InputError:
        return InputError(f"bad-value.{wording}", option=self.name, word=f"{given!r:.60}", **fields)
