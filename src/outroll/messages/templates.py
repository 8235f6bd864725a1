"""The placeholders of one sentence. CONTRIBUTING.md lists them."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from string import Formatter
from typing import Any, NamedTuple

from outroll.messages.voices import Remedy


class Slot(NamedTuple):
    """`{rows}`, `{auc:.3f}` or `{rows:row|rows}`."""

    field: str
    style: str


class Mention(NamedTuple):
    """`{--keep}`, `{do --missing $cell}`, `{--ignore ($column)}` or `{Undo --folds}`."""

    verb: str
    # Each option with its value as the template has it.
    settings: tuple[tuple[str, str], ...]

    @property
    def fields(self) -> list[str]:
        values = (one for _, written in self.settings for one in written.strip("()").split("|"))
        return [one[1:] for one in values if one.startswith("$")]

    def ways(self, fields: Mapping[str, Any], *, as_shown: bool = False) -> list[list[Remedy]]:
        """The alternatives that it offers. A value in brackets is carried, but not shown."""
        choices = [
            [Remedy(option, value) for value in self._values(written, fields, as_shown)]
            for option, written in self.settings
        ]
        # A switch whose field is False is not there to be set.
        ways = ([one for one in way if one.value is not False] for way in product(*choices))
        return [way for way in ways if way]

    def _values(self, written: str, fields: Mapping[str, Any], as_shown: bool) -> Iterator[Any]:
        if self.verb.lower() == "undo":
            yield None
        elif not written or (as_shown and written.startswith("(")):
            yield ...
        else:
            for one in written.strip("()").split("|"):
                yield fields[one[1:]] if one.startswith("$") else _literal(one)


class Sentence(NamedTuple):
    parts: tuple[str | Slot | Mention, ...]
    # From `{only terminal python}`. Empty for all fronts.
    fronts: tuple[str, ...]

    @property
    def mentions(self) -> list[Mention]:
        return [part for part in self.parts if isinstance(part, Mention)]

    @property
    def fields(self) -> set[str]:
        slots = {part.field.partition(".")[0] for part in self.parts if isinstance(part, Slot)}
        return slots.union(*(mention.fields for mention in self.mentions))


@cache
def parsed(template: str) -> Sentence:
    parts: list[str | Slot | Mention] = []
    fronts: list[str] = []
    for literal, name, style, _ in Formatter().parse(template):
        parts.append(literal)
        if name is None:
            continue
        if name.startswith("only "):
            fronts = name.split()[1:]
        elif "--" in name:
            verb, *settings = f" {name}{f':{style}' if style else ''}".split(" --")
            pairs = (setting.partition(" ") for setting in settings)
            parts.append(
                Mention(verb.strip(), tuple((a.replace("-", "_"), c) for a, _, c in pairs))
            )
        else:
            parts.append(Slot(name, style or ""))
    return Sentence(tuple(parts), tuple(fronts))


def _literal(written: str) -> Any:
    if written == "True":
        return True
    if written.removeprefix("-").replace(".", "", 1).isdecimal():
        return float(written) if "." in written else int(written)
    return written
