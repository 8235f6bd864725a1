"""A message is data: a key of the catalogue, and typed fields. Each front turns it into text."""

from collections.abc import Callable, Iterator, Set
from copy import copy
from dataclasses import dataclass
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, Self, TypeVar

from outroll.messages.catalogue import ENGLISH
from outroll.messages.fields import Few, plain, spelled, type_of
from outroll.messages.templates import Mention, Sentence, Slot, parsed
from outroll.messages.voices import TERMINAL, Remedy, Voice, current_voice


@dataclass(frozen=True, init=False, eq=False)
class Message:
    """`key` is the code, or the code and a variant: "new-gaps.never"."""

    code: str
    key: str
    _given: tuple[tuple[str, Any], ...]

    def __init__(self, key: str, /, **fields: Any) -> None:
        vars(self).update(code=key.partition(".")[0], key=key, _given=_kept(fields))

    @property
    def fields(self) -> dict[str, Any]:
        """Its own, and then those of the messages inside it."""
        found = {name: value for name, value in self._given if not _inside(value)}
        for _, value in self._given:
            for inner in _inside(value):
                found = inner.fields | found
        return {name: list(v.shown) if isinstance(v, Few) else v for name, v in found.items()}

    @property
    def remedies(self) -> list[Remedy]:
        """The settings that it proposes, in the order of its text."""
        given = dict(self._given)
        found = [one for value in given.values() for m in _inside(value) for one in m.remedies]
        for sentence in map(parsed, ENGLISH.entries[self.key][1:]):
            if self._has_fields_of(sentence):
                for option, value in _proposed(sentence, given):
                    values = value.shown if isinstance(value, Few) else [value]
                    found += [Remedy(option, one) for one in values]
        return list(dict.fromkeys(found))

    def within(self, key: str, /, **fields: Any) -> Self:
        """With the same code, as the `{cause}` of a longer message."""
        cause = Message(self.key, **dict(self._given))
        return self._with(key=key, _given=_kept({"cause": cause} | fields))

    def mapped(self, types: Set[str], change: Callable[[Any], Any]) -> Self:
        """With every field of those types changed, at any depth."""

        def changed(name: str, value: Any) -> Any:
            if isinstance(value, Message):
                return value.mapped(types, change)
            if _inside(value):
                return value._replace(shown=tuple(changed(name, one) for one in value.shown))
            return change(value) if value is not None and type_of(name) in types else value

        return self._with(_given=tuple((name, changed(name, v)) for name, v in self._given))

    def without(self, types: Set[str]) -> Self:
        """With the fields of those types withheld."""
        return self.mapped(types, lambda _: ...)

    def spoken(self, voice: Voice) -> str:
        cause, *remedies = map(parsed, voice.catalogue.entries[self.key])
        said = [cause, *(one for one in remedies if self._is_said(one, voice))]
        return " ".join(filter(None, (self._sentence(one, voice) for one in said)))

    def __str__(self) -> str:
        return self.spoken(current_voice())

    def __eq__(self, other: object) -> bool:
        """Figures that differ in digits which are not shown make no other message."""
        return isinstance(other, Message) and self.spoken(TERMINAL) == other.spoken(TERMINAL)

    def __hash__(self) -> int:
        return hash(self.spoken(TERMINAL))

    def _with(self, **changes: Any) -> Self:
        changed = copy(self)
        vars(changed).update(changes)
        return changed

    def _has_fields_of(self, sentence: Sentence) -> bool:
        given = dict(self._given)
        is_filled = all(given[name] is not None for name in sentence.fields)
        return is_filled and all(mention.ways(given) for mention in sentence.mentions)

    def _is_said(self, sentence: Sentence, voice: Voice) -> bool:
        if sentence.fronts and voice.front not in sentence.fronts:
            return False
        given = dict(self._given)
        return self._has_fields_of(sentence) and all(map(voice.offers, _proposed(sentence, given)))

    def _sentence(self, sentence: Sentence, voice: Voice) -> str:
        given = dict(self._given)

        def said(part: str | Slot | Mention) -> str:
            if isinstance(part, Slot):
                return _filled(part, attrgetter(part.field)(SimpleNamespace(**given)), voice)
            return part if isinstance(part, str) else _mentioned(part, given, voice)

        return "".join(map(said, sentence.parts)).strip()


Said = TypeVar("Said", bound=Message)


def _kept(fields: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, plain(value)) for name, value in fields.items())


def _inside(value: Any) -> list[Message]:
    parts = value.shown if isinstance(value, Few) else [value]
    return [part for part in parts if isinstance(part, Message)]


def _proposed(sentence: Sentence, given: dict[str, Any]) -> Iterator[Remedy]:
    for mention in sentence.mentions:
        for way in mention.ways(given):
            yield from way


def _mentioned(mention: Mention, given: dict[str, Any], voice: Voice) -> str:
    if not mention.verb:
        return voice.settings(mention.ways(given, as_shown=True))
    action = voice.action(mention.ways(given))
    return action[0].upper() + action[1:] if mention.verb.istitle() else action


def _filled(slot: Slot, value: Any, voice: Voice) -> str:
    if value is None:
        return ""
    if value is ...:
        return voice.phrase("say-withheld")
    if "|" in slot.style:
        count = len(value.shown) + value.more if isinstance(value, Few) else value
        return slot.style.split("|")[count != 1]
    if isinstance(value, Message):
        return value.spoken(voice)
    if type_of(slot.field) == "option" and not isinstance(value, Few):
        return voice.setting(Remedy(value))
    if not isinstance(value, Few):
        return value if "." in slot.field else spelled(slot.field, value, slot.style)
    joint = slot.style if slot.style in ("and", "or", "sentences", "lines") else ""
    item = slot._replace(style="") if joint else slot
    parts = [_filled(item, one, voice) for one in value.shown]
    if joint in ("and", "or") and not value.more:
        return voice.series(parts, joint)
    listed = {"sentences": " ", "lines": "\n"}.get(joint, ", ").join(parts)
    return voice.phrase("say-more", listed, value.more) if value.more else listed
